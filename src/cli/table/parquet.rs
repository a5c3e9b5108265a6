//! Parquet, one row group at a time. A column keeps its type even when all of it is NULL.

use std::io::Write;
use std::mem::take;
use std::sync::Arc;

use bakeoff_store::{ColumnType, ColumnValue};
use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;

use super::{Columns, Sink, TableWriter};

const GROUP_ROWS: usize = 65_536;

pub(super) struct Parquet {
    file: SerializedFileWriter<Sink>,
    columns: Vec<ColumnBuffer>,
}

impl Parquet {
    pub(super) fn new(sink: Sink, columns: &Columns) -> parquet::errors::Result<Self> {
        let field = |(name, kind): &(String, ColumnType)| {
            let (physical, logical) = match kind {
                ColumnType::Integer => (Physical::INT64, None),
                ColumnType::Real => (Physical::DOUBLE, None),
                ColumnType::Text => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
            };
            let field = Type::primitive_type_builder(name, physical).with_logical_type(logical);
            field.with_repetition(Repetition::OPTIONAL).build().map(Arc::new)
        };
        let fields = columns.iter().map(field).collect::<Result<_, _>>()?;
        let schema = Type::group_type_builder("results").with_fields(fields).build()?;
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        Ok(Self {
            file: SerializedFileWriter::new(sink, Arc::new(schema), Arc::new(properties))?,
            columns: columns.iter().map(|&(_, kind)| ColumnBuffer::new(kind)).collect(),
        })
    }

    fn write_group(&mut self) -> parquet::errors::Result<()> {
        let mut group = self.file.next_row_group()?;
        for column in &mut self.columns {
            if let Some(writer) = group.next_column()? {
                column.drain_into(writer)?;
            }
        }
        group.close().map(drop)
    }
}

impl TableWriter for Parquet {
    fn push(&mut self, row: &[ColumnValue]) -> anyhow::Result<()> {
        if self.columns[0].present.len() == GROUP_ROWS {
            self.write_group()?;
        }
        self.columns.iter_mut().zip(row).try_for_each(|(column, &cell)| column.push(cell))
    }

    fn finish(mut self: Box<Self>) -> anyhow::Result<()> {
        self.write_group()?;
        Ok(self.file.into_inner()?.flush()?)
    }
}

struct ColumnBuffer {
    /// Without the NULLs.
    values: Buffered,
    /// Parquet's definition levels: 1 for a value, and 0 for NULL.
    present: Vec<i16>,
}

enum Buffered {
    Integers(Vec<i64>),
    Reals(Vec<f64>),
    Texts(Vec<ByteArray>),
}

impl ColumnBuffer {
    fn new(kind: ColumnType) -> Self {
        let values = match kind {
            ColumnType::Integer => Buffered::Integers(Vec::new()),
            ColumnType::Real => Buffered::Reals(Vec::new()),
            ColumnType::Text => Buffered::Texts(Vec::new()),
        };
        Self { values, present: Vec::new() }
    }

    fn push(&mut self, cell: ColumnValue) -> anyhow::Result<()> {
        self.present.push(i16::from(cell != ColumnValue::Null));
        match (&mut self.values, cell) {
            (_, ColumnValue::Null) => {}
            (Buffered::Integers(values), ColumnValue::Integer(integer)) => values.push(integer),
            (Buffered::Reals(values), ColumnValue::Real(real)) => values.push(real),
            (Buffered::Texts(values), ColumnValue::Text(text)) => values.push(text.into()),
            _ => anyhow::bail!("the database is damaged: {cell:?} is in a column of another type"),
        }
        Ok(())
    }

    fn drain_into(&mut self, mut writer: SerializedColumnWriter) -> parquet::errors::Result<()> {
        let present = take(&mut self.present);
        let levels = Some(&present[..]);
        match &mut self.values {
            Buffered::Integers(values) => {
                writer.typed::<Int64Type>().write_batch(&take(values), levels, None)?
            }
            Buffered::Reals(values) => {
                writer.typed::<DoubleType>().write_batch(&take(values), levels, None)?
            }
            Buffered::Texts(values) => {
                writer.typed::<ByteArrayType>().write_batch(&take(values), levels, None)?
            }
        };
        writer.close()
    }
}
