//! Each format gives what the same table gives as CSV.

use crate::{CLEAN, assert_refused, assert_same, assert_says, dataset, options, read_with, text};

const XLSX: &[u8] = include_bytes!("fixtures/people.xlsx");
const PARQUET: &[u8] = include_bytes!("fixtures/people.parquet");

const ARFF_HEADER: &str = "\
% Who left
@RELATION people

@ATTRIBUTE 'age'\tINTEGER
@attribute rate real % a month
@attribute city { Rio, 'São Paulo', unused }
@attribute left {no,yes}
@data
";

#[test]
fn dense_and_sparse_arff_match_csv() {
    let dense = "31,1250.5,'São Paulo',no\n45, -0.25, Rio, yes % moved\n?,3.125,Rio,no\n\
                 % a comment\n27 7 ? no\n52,0.1,\"São Paulo\",yes\n38,12.75,Rio,no\n";
    let sparse = "{0 31,1 1250.5,2 'São Paulo'}\n{0 45, 1 -0.25, 3 yes}\n{0 ?,1 3.125}\n\
                  {0 27,1 7,2 ?}\n{0 52,1 0.1,2 'São Paulo',3 yes}\n{ 0 38,1 12.75 }\n";
    for rows in [dense, sparse] {
        assert_same(&dataset(format!("{ARFF_HEADER}{rows}")), &dataset(CLEAN));
    }
}

#[test]
fn a_bad_arff_row_is_refused_with_its_line() {
    for (row, cause) in [
        ("1,2,Rio", "3 values for 4 attributes"),
        ("1,2,Lima,no", "\"Lima\" is not a value"),
        ("1,2,'Rio,no", "never closed"),
        ("1,two,Rio,no", "\"two\" is not a finite number"),
        ("{4 1}", "index below 4"),
        ("{0 1", "expected }"),
        ("{0 1}, {0.5}", "follows the row"),
    ] {
        assert_refused(
            format!("{ARFF_HEADER}1,2,Rio,yes\n{row}\n"),
            options!(),
            &["line 10", cause],
        );
    }
}

#[test]
fn keel_names_its_target_and_has_ranges() {
    let keel = "@relation r\n@attribute Class{a, b}\n@attribute u real[0.1, 1.0]\n\
                @attribute v integer [0,9]\n@inputs u, v\n@outputs Class\n@data\n\
                a, 0.5, <null>\nb, 0.25, 3\n";
    assert_same(&dataset(keel), &dataset("u,v,Class\n0.5,,a\n0.25,3,b\n"));
}

#[test]
fn libsvm_fills_in_zeros_and_counts_from_zero_or_one() {
    let expected = dataset("x1,x2,x3,y\n0,0,0,-1\n0.5,0,2,+1\n0,-1,0,-1\n");
    assert_eq!(expected.classes, ["-1", "+1"]);
    assert_same(&dataset("-1\n+1 1:0.5 3:2 \n-1 2:-1 # note\n"), &expected);
    assert_same(&dataset("# made by hand\n-1\n+1 qid:7 0:0.5 2:2\n-1 1:-1\n"), &expected);
    assert_refused("1 1:2\n0 1:2 3\n", options!(), &["line 2", "index:value"]);
    assert_refused("1 1:2\n0 1:2 1:3\n", options!(), &["line 2", "twice"]);
}

#[test]
fn a_workbook_is_read_from_the_sheet_that_holds_a_table() {
    let (found, summary) = read_with(XLSX, options!());
    assert_same(&found, &dataset(CLEAN));
    assert_says(&summary, "sheet \"People\"");
    assert_says(&summary, "1 row above the table skipped (see `skip`)");
    assert_refused(XLSX, options!(sheet: text("Staff")), &["no sheet \"Staff\"", "\"People\""]);
}

#[test]
fn parquet_matches_csv_once_its_nested_column_is_dropped() {
    assert_refused(PARQUET, options!(), &["column 1", "`drop = \"tags\"`"]);
    assert_same(&read_with(PARQUET, options!(drop: [text("tags")])).0, &dataset(CLEAN));
}

#[test]
fn stored_dates_order_the_rows() {
    for (file, drop) in [(XLSX, "1"), (PARQUET, "tags")] {
        let (dataset, _) = read_with(file, options!(order_by: text("day"), drop: [text(drop)]));
        assert_eq!(dataset.features.column(1).to_vec(), [12.75, 0.1, 7.0, 3.125, -0.25, 1250.5]);
    }
}

#[test]
fn a_cut_or_foreign_binary_file_is_named_as_such() {
    assert_refused(&XLSX[..900], options!(), &["not a readable xlsx"]);
    assert_refused(&PARQUET[..900], options!(), &["not a readable Parquet"]);
    assert_refused(b"\xd0\xcf\x11\xe0\xa1\xb1", options!(), &["save it as xlsx"]);
}
