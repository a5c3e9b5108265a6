//! What a program sees: columns from memory, provenance, kinds of error and the wording of options.

use std::path::Path;

use bakeoff_data::{
    FileOptions, Keys, ReadErrorKind, ReadOptions, Values, Vocabulary, read, read_columns,
    read_file, table_name,
};

use crate::{CLEAN, assert_same, categories, dataset, options, read_with, text, try_read};

fn texts<const N: usize>(cells: [&str; N]) -> Values {
    Values::Texts(cells.map(|cell| (!cell.is_empty()).then(|| text(cell))).to_vec())
}

#[test]
fn columns_in_memory_give_the_data_set_of_their_file() {
    let columns = vec![
        (text("age"), Values::Numbers(vec![31.0, 45.0, f64::NAN, 27.0, 52.0, 38.0])),
        (text("rate"), Values::Numbers(vec![1250.5, -0.25, 3.125, 7.0, 0.1, 12.75])),
        (text("city"), texts(["São Paulo", "Rio", "Rio", "", "São Paulo", "Rio"])),
        (text("left"), texts(["no", "yes", "no", "no", "yes", "no"])),
    ];
    assert_same(&read_columns(columns, options!()).unwrap().0, &dataset(CLEAN));
}

#[test]
fn columns_in_memory_keep_their_types_and_are_checked() {
    let read = |x| {
        read_columns(vec![(text("x"), x), (text("y"), Values::Numbers(vec![0.0, 1.0]))], options!())
    };
    let (found, _) = read(texts(["NA", "07"])).unwrap();
    assert_eq!(categories(&found, 0), ["07", "na"]);
    assert_eq!(found.classes, ["0", "1"]);
    assert_eq!(categories(&read(texts(["a", "a "])).unwrap().0, 0), ["a", "\"a \""]);
    let infinite = read(Values::Numbers(vec![1.0, f64::INFINITY])).unwrap_err();
    assert!(infinite.to_string().starts_with("row 2, column 1 (\"x\"): \"inf\""), "{infinite}");
    assert_eq!(read(texts(["a"])).unwrap_err().kind(), ReadErrorKind::Malformed);
}

#[test]
fn provenance_numbers_rows_as_the_file_does() {
    let file = "t,x,y\n9,1,a\n\n7,2,\n5,3,b\n# note\n9,1,a\n5,4,a\n20,5,b\n";
    let (_, summary) = read_with(file, options!(order_by: text("t"), drop_duplicates: true));
    assert_eq!(summary.provenance().rows, [3, 5, 1, 6]);
    assert_eq!(summary.provenance().time_ranks, Some(vec![0, 0, 1, 2]));
    assert_eq!(read_with(file, options!()).1.provenance().time_ranks, None);
}

#[test]
fn an_error_has_a_kind() {
    let kind = |file: &[u8], options: &FileOptions| try_read(file, options).unwrap_err().kind();
    let clean = CLEAN.as_bytes();
    assert_eq!(kind(b"", options!()), ReadErrorKind::Empty);
    assert_eq!(kind(b"a,b\n\xe9,1\n", options!()), ReadErrorKind::Encoding);
    assert_eq!(kind(b"a;b\n1.500;x\n2.500;y\n", options!()), ReadErrorKind::Ambiguous);
    assert_eq!(kind(clean, options!(numeric: [text("city")])), ReadErrorKind::InvalidValue);
    assert_eq!(kind(clean, options!(quote: text("ab"))), ReadErrorKind::InvalidOption);
    assert_eq!(kind(clean, options!(target: text("rate"))), ReadErrorKind::UnsuitableTarget);
    let absent = read_file(Path::new("no/such/file"), options!()).unwrap_err();
    assert_eq!(absent.kind(), ReadErrorKind::Io(std::io::ErrorKind::NotFound));
}

#[test]
fn each_interface_names_the_options_in_its_own_words() {
    struct Keywords;
    impl Vocabulary for Keywords {
        fn option(&self, key: &str) -> String {
            format!("{key}=...")
        }

        fn setting(&self, key: &str, value: &str) -> String {
            format!("{key}={value:?}")
        }
    }
    let error = try_read(CLEAN.replace("45", "old"), options!()).unwrap_err();
    assert!(error.worded(&Keywords).ends_with("categorical=\"age\" or drop=\"age\""));
    let (_, summary) = read_with(CLEAN, options!(drop: [text("age")], missing: [text("008")]));
    assert!(summary.worded(&Keywords).contains("\"age\" (drop=...)"));
    assert!(summary.warnings_worded(&Keywords)[0].starts_with("missing=\"008\" matches no"));
    assert_eq!(summary.warnings, summary.warnings_worded(&Keys));
    assert!(summary.warnings[0].starts_with("`missing = \"008\"`"));
}

#[test]
fn options_serialise_to_the_keys_that_are_set() {
    let options = options!(header: false, exact_labels: true, numeric: [text("a")]);
    let keys = serde_json::json!({"header": false, "exact_labels": true, "numeric": ["a"]});
    assert_eq!(serde_json::to_value(options).unwrap(), keys);
}

#[test]
fn a_table_is_named_without_its_endings() {
    for (path, name) in [
        ("iris/train.csv.gz", "iris/train"),
        ("a.b.tsv.BZ2", "a.b"),
        ("a.zip", "a"),
        ("a.arff.xz", "a"),
        ("heart_scale", "heart_scale"),
        ("-", "stdin"),
    ] {
        assert_eq!(table_name(Path::new(path)), Path::new(name));
    }
}

#[test]
fn the_released_interface_reads_the_same_data_set() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, CLEAN).unwrap();
    let released = ReadOptions { drop: vec![text("age")], ..ReadOptions::default() };
    let expected = read_with(CLEAN, options!(drop: [text("age")])).0;
    assert_same(&read(file.path(), &released).unwrap().0, &expected);
}
