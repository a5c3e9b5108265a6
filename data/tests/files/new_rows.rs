//! Rows to predict are read by the training file's schema, some at a time.

use std::ops::ControlFlow;
use std::path::Path;

use bakeoff_data::ReadErrorKind::InvalidValue;
use bakeoff_data::{Dataset, FileOptions, NewRows, NewRowsSummary, ReadError, Schema, Summary};

use crate::{CLEAN, options, read_with, text, zipped};

const GAP: f64 = f64::NAN;
const PARQUET: &[u8] = include_bytes!("fixtures/people.parquet");

#[derive(Default)]
struct Rows {
    /// The bits of each row's features, and then of its dates.
    numbers: Vec<Vec<u64>>,
    labels: Vec<Option<u32>>,
    parts: Vec<NewRows>,
    summary: NewRowsSummary,
}

fn bits<'a>(values: impl IntoIterator<Item = &'a f64>) -> Vec<u64> {
    values.into_iter().map(|value| if value.is_nan() { GAP } else { *value }.to_bits()).collect()
}

fn read_rows(schema: &Schema, path: &Path, given: &FileOptions) -> Result<Rows, ReadError> {
    let mut all = Rows::default();
    all.summary = schema.read_rows(path, given, &[], &mut |part| {
        let first = all.labels.len();
        for (at, row) in part.features.rows().into_iter().enumerate() {
            all.numbers.push(bits(row.iter().chain(part.dates.iter().map(|dates| &dates[at]))));
            all.labels.push(None);
        }
        for (row, &label) in part.truth.iter().flat_map(|it| it.rows.iter().zip(&it.labels)) {
            all.labels[first + row] = Some(label);
        }
        all.parts.push(part);
        ControlFlow::Continue(())
    })?;
    Ok(all)
}

pub(crate) fn assert_schema_gives_the_same(path: &Path, dataset: &Dataset, summary: &Summary) {
    let (schema, supplement) = (summary.schema().expect("a schema"), summary.supplement());
    let stored = serde_json::to_string(schema).expect("JSON");
    assert!(schema.is_consistent() && *schema == serde_json::from_str(&stored).expect("a schema"));
    let again = match read_rows(schema, path, options!()) {
        // Training passes over a footnote for having no label, but a row to predict needs none.
        Err(error) if error.kind() == InvalidValue && summary.to_string().contains("no label") => {
            return;
        }
        again => again.unwrap_or_else(|error| panic!("{error}\n{stored}")),
    };
    let texts = |at: usize| Vec::from_iter(again.parts.iter().flat_map(|part| &part.texts[at]));
    let texts: Vec<_> = (0..supplement.texts.len()).map(texts).collect();
    for at in 0..dataset.labels.len() - supplement.test_rows.unwrap_or(0) {
        let row = summary.provenance().rows[at] as usize - 1;
        let dates = supplement.dates.iter().map(|dates| &dates.seconds[at]);
        let expected = bits(dataset.features.row(at).into_iter().chain(dates));
        assert_eq!(again.numbers[row], expected, "row {row} by {stored}");
        assert_eq!(again.labels[row], Some(dataset.labels[at]), "row {row} by {stored}");
        assert!(supplement.texts.iter().zip(&texts).all(|(a, b)| a.values[at] == *b[row]));
    }
}

fn apply_with(
    training: impl AsRef<[u8]>,
    options: &FileOptions,
    new: impl AsRef<[u8]>,
    given: &FileOptions,
) -> Result<Rows, ReadError> {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    std::fs::write(&file, new).expect("room for it");
    read_rows(read_with(training, options).1.schema().expect("a schema"), file.path(), given)
}

fn apply(training: impl AsRef<[u8]>, new: impl AsRef<[u8]>) -> Result<Rows, ReadError> {
    apply_with(training, options!(), new, options!())
}

#[track_caller]
fn assert_rows<const N: usize>(read: Result<Rows, ReadError>, expected: &[[f64; N]]) {
    let found = read.unwrap_or_else(|error| panic!("{error}")).numbers;
    let shown = Vec::from_iter(found.iter().flatten().copied().map(f64::from_bits));
    assert!(found == Vec::from_iter(expected.iter().map(bits)), "{shown:?}");
}

#[track_caller]
fn assert_refused(read: Result<Rows, ReadError>, phrase: &str) {
    let message = read.err().expect("a refusal").to_string();
    assert!(message.contains(phrase), "{message}");
}

#[test]
fn one_row_is_read_as_many_were() {
    let training = "rate;zip;price;vip;day;y\n1,5;a1;$3;x;13/01/1970;no\n2;007;$4;;14/01/1970;yes\n3;b;$5;;15/01/1970;no\n";
    let new = "Day;extra;VIP;price;zip;rate\n02/01/1970;what;;7;007;1.250\n";
    assert_rows(apply(training, new), &[[1250.0, 0.0, 7.0, 0.0, 86_400.0]]);
    let resaved = "rate,zip,price,vip,day\n1.250,7,$7,X,1970-01-02\n";
    for day in ["1970-01-02", "2 Jan 1970"] {
        let read = apply(training, resaved.replace("1970-01-02", day));
        assert_rows(read, &[[1.25, 3.0, 7.0, 1.0, 86_400.0]]);
    }
    assert_refused(apply(training, resaved.replace("1970-01-02", "01/31/1970")), "is not a date");
}

#[test]
fn another_decimal_mark_is_taken_only_on_proof() {
    let training = "a,b,y\n0.5,1.5,no\n2.5,3.5,yes\n";
    assert_rows(apply(training, "a;b\n0,25;1,250\n"), &[[0.25, 1.25]]);
    assert_rows(apply(training, "a\tb\n2\t1.250\n"), &[[2.0, 1.25]]);
    assert_refused(apply(training, "a;b\n2;1,250\n"), "may have decimals or be thousands");
    let told = apply_with(training, options!(), "a;b\n2;1,250\n", options!(decimal: text(",")));
    assert_rows(told, &[[2.0, 1.25]]);
    // Far below, and so in another part of the file.
    let mixed = format!("a;b\n{}1;2,5\n", "0.5;1.5\n".repeat(300_000));
    assert_refused(
        apply(training, mixed),
        "line 300002, column 2 (\"b\"): \"2,5\" is not a number",
    );
}

#[test]
fn missing_marks_and_categories_keep_their_meaning() {
    let training = "n,code,land,y\n1,1,NA,a\n-9,2,DE,b\n3,2,FR,a\n";
    let new = "n,code,land\n-9.0,2.0,NA\nNA,3,de \n";
    let options = options!(missing: vec![text("-9")], categorical: vec![text("code")]);
    let read = apply_with(training, options, new, options!());
    assert_eq!(read.as_ref().unwrap().summary.unseen, [(text("code"), 1)]);
    assert_rows(read, &[[GAP, 1.0, GAP], [GAP, 2.0, 0.0]]);
    let declared = "@relation r\n@attribute land {DE,NA}\n@attribute y {a,b}\n@data\nNA,a\nDE,b\n";
    assert_rows(apply(declared, "land\nNA\n?\nnew land\n"), &[[1.0], [GAP], [2.0]]);
}

#[test]
fn formats_can_be_mixed() {
    let expected = apply(CLEAN, CLEAN).unwrap();
    let (workbook, packed) = (include_bytes!("fixtures/people.xlsx"), zipped(&[("p", PARQUET)]));
    let extra = options!(drop: vec![text("tags")]);
    for (other, options) in [(PARQUET, extra), (workbook, options!()), (&packed, extra)] {
        let trained_on_other =
            apply_with(other, options, "age,rate,city,day,left\n45,-0.25,Rio,,yes\n", options!())
                .unwrap();
        assert_eq!(trained_on_other.numbers[0][..3], expected.numbers[1]);
        assert_eq!(trained_on_other.labels, [expected.labels[1]]);
        let read = apply(CLEAN, other).unwrap();
        assert_eq!((&read.numbers, &read.labels), (&expected.numbers, &expected.labels));
    }
}

#[test]
fn columns_without_names_go_by_position() {
    let (training, options) =
        ("a,1,10\nb,2,20\na,3,30\n", options!(target: text("1"), header: false));
    for new in ["b,5,50\n", "5,50\n", "x3,x2\n50,5\n"] {
        assert_rows(apply_with(training, options, new, options!()), &[[5.0, 50.0]]);
    }
    assert_refused(apply_with(training, options, "5\n", options!()), "with the target or without");
    assert_refused(
        apply(CLEAN, "1,2,Rio\n"),
        "lacks the training file's columns \"age\", \"rate\"",
    );
    let told = apply_with(CLEAN, options!(), "1,2,Rio\n", options!(header: false));
    assert_rows(told, &[[1.0, 2.0, 0.0]]);
}

#[test]
fn a_long_file_comes_in_parts_that_no_row_or_line_end_is_lost_between() {
    let row = |n: usize| format!("{n},\"a note\r\non é, \"\"{n}\"\"\r\n\",{n}.5,Rio\r\n");
    let header = "age,note,rate,city\r\n";
    let rows: String = (0..150_000).map(row).collect();
    let file = format!("A title\r\n{header}{rows}{header},,,\r\n");
    let read = apply(CLEAN, &file).unwrap();
    assert!(read.parts.len() > 2 && read.summary.empty_rows == 1);
    let expected: Vec<_> = (0..150_000).map(|n| [f64::from(n), f64::from(n) + 0.5, 0.0]).collect();
    assert_rows(Ok(read), &expected);
    assert_refused(apply(CLEAN, file + "old,,1,Rio"), "line 450005, column 1 (\"age\"): \"old\"");
}

#[test]
fn a_header_alone_has_no_rows_and_nothing_at_all_is_refused() {
    let read = apply(CLEAN, "city,rate,age\n").unwrap();
    assert_eq!((read.parts.len(), read.summary.rows), (1, 0));
    assert_refused(apply(CLEAN, ""), "it is empty");
}

#[test]
fn a_target_that_is_unknown_or_unreadable_stops_nothing() {
    let read = apply(CLEAN, "age,rate,city,left\n1,2,,YES\n1,2,,maybe\n1,2,,?\n").unwrap();
    assert_eq!((read.labels, read.summary.unseen_classes), (vec![Some(1), None, None], 1));
    let split = options!(threshold: 2.0);
    let read = apply_with("x,y\n1,1\n2,3\n", split, "x,y\n1,high\n", options!()).unwrap();
    assert!(read.summary.rows == 1 && read.summary.unreadable_truth.is_some());
}
