//! Parquet, one row group at a time. A column keeps its type even when all of it is NULL.

use std::io::Write;
use std::mem::take;
use std::sync::Arc;

use bakeoff_coordinator::{Cell, ColumnType, RESULT_COLUMNS, Reader};
use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::parser::parse_message_type;

const GROUP_ROWS: usize = 65_536;

pub(super) fn write(
    reader: &Reader,
    filter: Option<&str>,
    out: impl Write + Send,
) -> anyhow::Result<()> {
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut file = SerializedFileWriter::new(
        out,
        Arc::new(parse_message_type(&schema())?),
        Arc::new(properties),
    )?;
    let mut columns: Vec<Column> =
        RESULT_COLUMNS.iter().map(|&(_, kind)| Column::new(kind)).collect();
    reader.for_each_record(filter, |cells| {
        if columns[0].present.len() == GROUP_ROWS {
            write_group(&mut file, &mut columns)?;
        }
        columns.iter_mut().zip(cells).try_for_each(|(column, &cell)| column.push(cell))
    })?;
    write_group(&mut file, &mut columns)?;
    file.close()?;
    Ok(())
}

fn schema() -> String {
    let field = |(name, kind): &(&str, ColumnType)| match kind {
        ColumnType::Integer => format!("OPTIONAL INT64 {name};"),
        ColumnType::Real => format!("OPTIONAL DOUBLE {name};"),
        ColumnType::Text => format!("OPTIONAL BYTE_ARRAY {name} (STRING);"),
    };
    format!("message results {{ {} }}", RESULT_COLUMNS.iter().map(field).collect::<String>())
}

fn write_group(
    file: &mut SerializedFileWriter<impl Write + Send>,
    columns: &mut [Column],
) -> anyhow::Result<()> {
    let mut group = file.next_row_group()?;
    for column in columns {
        if let Some(writer) = group.next_column()? {
            column.drain_into(writer)?;
        }
    }
    group.close()?;
    Ok(())
}

struct Column {
    /// Without the NULLs.
    values: Values,
    /// Parquet's definition levels: 1 for a value, and 0 for NULL.
    present: Vec<i16>,
}

enum Values {
    Integers(Vec<i64>),
    Reals(Vec<f64>),
    Texts(Vec<ByteArray>),
}

impl Column {
    fn new(kind: ColumnType) -> Self {
        let values = match kind {
            ColumnType::Integer => Values::Integers(Vec::new()),
            ColumnType::Real => Values::Reals(Vec::new()),
            ColumnType::Text => Values::Texts(Vec::new()),
        };
        Self { values, present: Vec::new() }
    }

    fn push(&mut self, cell: Cell) -> anyhow::Result<()> {
        self.present.push(i16::from(cell != Cell::Null));
        match (&mut self.values, cell) {
            (_, Cell::Null) => {}
            (Values::Integers(values), Cell::Integer(integer)) => values.push(integer),
            (Values::Reals(values), Cell::Real(real)) => values.push(real),
            (Values::Texts(values), Cell::Text(text)) => values.push(text.into()),
            _ => anyhow::bail!("the database is damaged: {cell:?} is in a column of another type"),
        }
        Ok(())
    }

    fn drain_into(&mut self, mut writer: SerializedColumnWriter) -> parquet::errors::Result<()> {
        let present = take(&mut self.present);
        let levels = Some(&present[..]);
        match &mut self.values {
            Values::Integers(values) => {
                writer.typed::<Int64Type>().write_batch(&take(values), levels, None)?
            }
            Values::Reals(values) => {
                writer.typed::<DoubleType>().write_batch(&take(values), levels, None)?
            }
            Values::Texts(values) => {
                writer.typed::<ByteArrayType>().write_batch(&take(values), levels, None)?
            }
        };
        writer.close()
    }
}
