//! What a file declares beats what we would guess.

use crate::{
    assert_refused, assert_same, assert_says, categories, column, dataset, names, options,
    read_with, text,
};

const TYPED: &[u8] = include_bytes!("fixtures/typed.parquet");

fn arff(attributes: [&str; 2], rows: &str) -> String {
    let [x, y] = attributes;
    format!("@relation r\n@attribute x {x}\n@attribute y {y}\n@data\n{rows}")
}

#[test]
fn declared_values_stay_apart() {
    let file = arff(["{hid,hId,hOd}", "{RR,Rr,rr}"], "hid,RR\nhId,Rr\nhOd,rr\nhid,rr\n");
    let (found, summary) = read_with(&file, options!());
    assert_eq!(found.classes, ["RR", "Rr", "rr"]);
    assert_eq!(categories(&found, 0), ["hId", "hid", "hod"]);
    assert_eq!(summary.warnings.len(), 1, "only the rare classes: {:?}", summary.warnings);
    assert_eq!(read_with(&file, options!(positive: text("rr"))).0.labels, [0, 0, 1, 1]);
    assert_refused(format!("{file}hid,rR\n"), options!(), &["line 9", "\"rR\" is not a value"]);
    assert_eq!(dataset(arff(["real", "{1.1,1.10}"], "1,1.1\n2,1.10\n")).classes, ["1.1", "1.10"]);
}

#[test]
fn another_spelling_of_one_declared_value_is_that_value() {
    let found = dataset(arff(["real", "{no,yes}"], "1,no\n2,YES\n3,yes\n4,yes\n"));
    assert_eq!((found.classes, found.labels), (vec![text("yes"), text("no")], vec![1, 0, 0, 0]));
}

#[test]
fn only_a_bare_question_mark_is_missing_among_declared_values() {
    let found = dataset(arff(["string", "{EU,NA,'?'}"], "'?',EU\n?,NA\nnull,'?'\nz,?\n"));
    assert_eq!(found.classes, ["?", "EU", "NA"]);
    assert_eq!(categories(&found, 0), ["?", "null"]);
    assert_eq!(format!("{:?}", column(&found, 0)), "[0.0, NaN, 1.0]");
}

#[test]
fn a_decimal_mark_leaves_stored_numbers_alone() {
    let comma = options!(decimal: text(","));
    assert_eq!(
        column(&read_with(arff(["real", "{a,b}"], "1.234,a\n2.5,b\n"), comma).0, 0),
        [1.234, 2.5]
    );
    assert_eq!(column(&read_with("1.0 1:1.234\n0.0 1:2.000\n", comma).0, 0), [1.234, 2.0]);
    assert_same(&read_with(TYPED, comma).0, &dataset(TYPED));
}

#[test]
fn parquet_keeps_its_types() {
    let (found, summary) = read_with(TYPED, options!(missing: [text("-999")]));
    assert_eq!(format!("{:?}", column(&found, 0)), "[1.234, 2.5, NaN, 4.125]");
    assert_eq!(format!("{:?}", column(&found, 1)), "[1.25, 2.0, NaN, -0.125]");
    assert_eq!(categories(&found, 2), ["02134", "10001", "2134"]);
    assert_eq!(categories(&found, 3), ["?", "NA", "na"]);
    assert_eq!(found.classes, ["01", "02"]);
    assert_says(&summary, "stores digits as strings, so they are read as categories");
    assert_says(&summary, "stay apart, even \"NA\" and \"na\"");

    let (asked, _) = read_with(TYPED, options!(numeric: [text("zip")], group: text("account")));
    assert_eq!(column(&asked, 2), [2134.0, 2134.0, 10001.0, 2134.0]);
    assert_eq!(asked.groups.unwrap(), [0, 1, 0, 2], "codes past 2^53 stay apart");
}

#[test]
fn an_index_of_pandas_is_neither_target_nor_feature_until_it_is_named() {
    let (found, summary) = read_with(TYPED, options!());
    assert_eq!(names(&found), ["dose", "price", "zip", "region", "account"]);
    assert_says(&summary, "\"site\" (pandas's index), \"day\" (pandas's index)");
    let (found, _) = read_with(TYPED, options!(categorical: [text("site")], order_by: text("day")));
    assert_eq!((names(&found)[5], column(&found, 0)[0]), ("site", 4.125));
}

#[test]
fn dates_are_read_in_their_declared_format() {
    for (format, [first, second]) in [
        ("", ["2024-01-02T10:00:00", "2024-02-01T09:00:00"]),
        ("\"dd/MM/yyyy\"", ["02/01/2024", "01/02/2024"]),
        ("MM/dd/yy", ["01/02/24", "02/01/24"]),
        ("yyyyMMdd", ["20240102", "20240201"]),
        ("'HH:mm'", ["09:30", "10:00"]),
        ("\"EEE d MMM yyyy 'at' h a\"", ["Tue 2 Jan 2024 at 11 AM", "Tue 2 Jan 2024 at 1 PM"]),
        (
            "\"yyyy-MM-dd'T'HH:mm:ss.SSSZ\"",
            ["2024-01-02T10:00:00.250+0500", "2024-01-02T06:00:00.000+0000"],
        ),
    ] {
        let file = format!(
            "@relation r\n@attribute t date {format}\n@attribute x real\n@attribute y {{a,b}}\n\
             @data\n'{second}',2,a\n'{first}',1,b\n"
        );
        assert_eq!(
            column(&read_with(&file, options!(order_by: text("t"))).0, 0),
            [1.0, 2.0],
            "{format}"
        );
        assert_eq!(names(&dataset(&file)), ["x"], "{format}");
    }
    let months = dataset(arff(["{2024-01,2024-02}", "{a,b}"], "2024-01,a\n2024-02,b\n"));
    assert_eq!(categories(&months, 0), ["2024-01", "2024-02"]);
}

#[test]
fn keel_features_are_its_inputs() {
    let keel = |roles: &str| {
        let attributes =
            "@attribute y {a,b}\n@attribute u real\n@attribute v real\n@attribute z {c,d}";
        read_with(
            format!("@relation r\n{attributes}\n{roles}\n@data\na,1,2,c\nb,3,4,d\n"),
            options!(),
        )
    };
    let (found, summary) = keel("@inputs v\n@outputs y");
    assert_eq!((names(&found), &*found.classes[0]), (vec!["v"], "a"));
    assert_says(&summary, "\"u\" (not among the @inputs)");
    assert_eq!(names(&keel("@outputs y, z").0), ["u", "v"]);
    assert_eq!(keel("@inputs u, v, z").0.classes, ["a", "b"]);
    let (found, summary) = keel("@inputs u, w\n@outputs y");
    assert_eq!(names(&found), ["u", "v", "z"]);
    assert_says(&summary, "@inputs is ignored, as it names \"w\"");
}
