//! Files that are long enough to be read in runs and batches.

use std::sync::Arc;

use bakeoff_data::{Dataset, Values, read_columns};
use parquet::data_type::{ByteArray, ByteArrayType, DataType, DoubleType, FloatType, Int64Type};
use parquet::file::properties::{WriterProperties, WriterVersion};
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;

use crate::{assert_refused, assert_same, assert_says, column, dataset, options, read_with, text};

const ROWS: usize = 9_000;
const WORDS: [&str; 4] = ["a", "b, c", "d \"e\"", "a name that is rather long"];

fn real(row: usize) -> Option<f64> {
    (row % 11 != 3).then(|| (row as f64 - 4_000.0).powi(3) / 7e6)
}

fn short(row: usize) -> Option<f64> {
    (row % 7 != 2).then(|| (row * 37 % 9_973) as f64 / 100.0)
}

/// It is empty for more than a run at first.
fn whole(row: usize) -> Option<i64> {
    (row > 300).then(|| (row * row % 1_009) as i64 - 500)
}

fn word(row: usize) -> Option<&'static str> {
    (row % 13 != 5).then(|| WORDS[row / 3 % 50 % WORDS.len()])
}

fn label(row: usize) -> Option<i64> {
    Some((row % 3) as i64)
}

fn expected() -> Dataset {
    let numbers = |of: &dyn Fn(usize) -> Option<f64>| {
        Values::Numbers((0..ROWS).map(|row| of(row).unwrap_or(f64::NAN)).collect())
    };
    let columns = vec![
        (text("real"), numbers(&real)),
        (text("short"), numbers(&short)),
        (text("whole"), numbers(&|row| whole(row).map(|it| it as f64))),
        (text("word"), Values::Texts((0..ROWS).map(|row| word(row).map(text)).collect())),
        (text("label"), numbers(&|row| label(row).map(|it| it as f64))),
    ];
    read_columns(columns, options!()).expect("a table").0
}

#[test]
fn rows_keep_their_cells_among_comments_and_repeated_headers() {
    let header = "real,short,whole,word,label";
    let mut lines = vec![text(header)];
    for row in 0..ROWS {
        let cells = [
            real(row).map(|it| if row % 2 == 0 { format!("{it:.18e}") } else { it.to_string() }),
            short(row).map(|it| format!("{it:6}")),
            whole(row).map(|it| format!("{it:+}")),
            word(row).map(|it| format!("\"{}\"", it.replace('"', "\"\""))),
            label(row).map(|it| it.to_string()),
        ];
        lines.push(cells.map(Option::unwrap_or_default).join(","));
        lines.extend(["", "# a remark", ",,,,", header].get(row % 1_500).copied().map(text));
    }
    for end in ["\n", "\r\n", "\r"] {
        let (found, summary) = read_with(lines.join(end), options!());
        assert_same(&found, &expected());
        assert_says(&summary, "6 repeated headers left out, first at line 9");
    }
    lines[5_000] = text("1,oops,3,a,1");
    assert_refused(lines.join("\n"), options!(), &["line 5001, column 2", "oops"]);
}

#[test]
fn a_late_cell_settles_what_the_marks_above_it_mean() {
    let file = |last: &str| {
        let rows = (0..500).map(|row| format!("{}.250;{}\n", 1 + row % 9, row % 2));
        format!("x;y\n{}{last};1\n", rows.collect::<String>())
    };
    assert_eq!(column(&dataset(file("0.5")), 0)[400], 5.25);
    assert_eq!(column(&dataset(file("0,5")), 0)[400], 5_250.0);
    let (names, _) = read_with(file("1.25"), options!(categorical: [text("x")]));
    assert_eq!(crate::categories(&names, 0)[..3], ["1.25", "1.250", "2.250"]);
}

#[test]
fn parquet_keeps_its_gaps_across_batches_pages_and_row_groups() {
    fn write<T: DataType>(
        group: &mut SerializedRowGroupWriter<&mut Vec<u8>>,
        cells: impl Iterator<Item = Option<T::T>> + Clone,
    ) -> parquet::errors::Result<()> {
        let levels: Vec<i16> = cells.clone().map(|cell| cell.is_some().into()).collect();
        let mut column = group.next_column()?.expect("a column in the schema");
        column.typed::<T>().write_batch(&Vec::from_iter(cells.flatten()), Some(&levels), None)?;
        column.close()
    }
    let schema = "message table { optional double real; optional float short; optional int64 whole;
                  optional binary word (UTF8); optional int64 label; }";
    let paged =
        || WriterProperties::builder().set_write_batch_size(70).set_data_page_row_count_limit(70);
    for properties in [
        WriterProperties::builder(),
        paged().set_writer_version(WriterVersion::PARQUET_2_0),
        paged().set_dictionary_enabled(false),
        // The dictionary is given up after the first page.
        paged().set_dictionary_page_size_limit(1),
    ] {
        let (schema, mut file) = (Arc::new(parse_message_type(schema).unwrap()), Vec::new());
        let mut writer =
            SerializedFileWriter::new(&mut file, schema, Arc::new(properties.build())).unwrap();
        for rows in [0..100, 100..ROWS] {
            let mut group = writer.next_row_group().unwrap();
            write::<DoubleType>(&mut group, rows.clone().map(real)).unwrap();
            write::<FloatType>(&mut group, rows.clone().map(|row| Some(short(row)? as f32)))
                .unwrap();
            write::<Int64Type>(&mut group, rows.clone().map(whole)).unwrap();
            let words = rows.clone().map(|row| word(row).map(ByteArray::from));
            write::<ByteArrayType>(&mut group, words).unwrap();
            write::<Int64Type>(&mut group, rows.map(label)).unwrap();
            group.close().unwrap();
        }
        writer.close().unwrap();
        assert_same(&dataset(file), &expected());
    }
}
