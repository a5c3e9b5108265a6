//! What is wrong or doubtful in a file is reported, with its place.

use bakeoff_data::{FileOptions, read_file};

use crate::{CLEAN, assert_refused, options, read_with, text};

#[test]
fn a_ragged_row_is_reported_by_its_line_in_the_file() {
    let short = CLEAN.replace("27,7,,no", "\n\n27,7,no").replace('\n', "\r\n");
    assert_refused(short, options!(), &["line 7, column 4", "3 cells, but line 1 has 4"]);
    assert_refused(CLEAN.replace("0.1", "0,1"), options!(), &["line 6, column 5", "5 cells"]);
    assert_refused(CLEAN.replace("Rio,yes", "Rio,\"yes"), options!(), &["line 3", "never closed"]);
}

#[test]
fn a_word_among_numbers_is_reported_and_can_be_settled() {
    let stray = CLEAN.replace("45", "old");
    assert_refused(&stray, options!(), &["line 3, column 1 (\"age\")", "`missing = \"old\"`"]);
    assert!(read_with(&stray, options!(missing: [text("old")])).0.features[[1, 0]].is_nan());
    assert_eq!(
        read_with(&stray, options!(categorical: [text("age")])).1.categorical_columns,
        [5, 2]
    );
    for cell in ["inf", "1e999", "#DIV/0!", "\"4,5\"", "45%"] {
        assert_refused(CLEAN.replace("12.75", cell), options!(), &["line 7, column 2"]);
    }
}

#[test]
fn a_first_row_that_is_half_a_header_is_a_question() {
    let file = "9,old,3,a\n1,2,3,a\n4,5,6,b\n7,8,9,b\n";
    assert_refused(file, options!(), &["line 1", "`header"]);
    assert_eq!(read_with(file, options!(header: true)).0.columns[1].name, "old");
    assert_refused(file, options!(header: false), &["line 1, column 2", "\"old\""]);
}

#[test]
fn a_target_that_holds_no_classes_is_refused() {
    assert_refused(
        CLEAN,
        options!(target: text("rate")),
        &["line 2, column 2", "continuous", "`threshold`"],
    );
    assert_refused(CLEAN.replace("yes", "NO"), options!(), &["column 4", "single value"]);
    assert_refused("x,y\n1,0\n2,1\n3,yes\n4,0\n", options!(), &["line 4, column 2", "\"yes\""]);
    let names: String = (0..12).map(|row| format!("{row},name{row}\n")).collect();
    assert_refused(format!("x,y\n{names}"), options!(), &["identifier"]);
}

#[test]
fn a_file_with_nothing_to_learn_from_is_refused() {
    assert_refused("", options!(), &["empty"]);
    assert_refused("a,b\n", options!(), &["no rows"]);
    assert_refused("a,b\n1,\n2,?\n", options!(), &["has no values"]);
    assert_refused("x:y\n1:a\n2:b\n", options!(), &["only one column", "`separator`"]);
    assert_refused("x,y\n,a\n,b\n", options!(), &["no column is left"]);
    assert_refused("day,y\n2024-01-01,a\n2024-01-02,b\n", options!(), &["only dates are left"]);
}

#[test]
fn a_file_past_the_limits_is_refused_before_it_is_expanded() {
    assert_refused("1 1:1\n0 18446744073709551615:1\n", options!(), &["limit is 100000"]);
    assert_refused("1 99999:1\n".repeat(501), options!(), &["allows 500 rows"]);
    assert_refused("a,".repeat(100_001), options!(), &["limit is 100000"]);
    let huge = tempfile::NamedTempFile::new().unwrap();
    huge.as_file().set_len(2 << 30).unwrap();
    assert!(read_file(huge.path(), options!()).unwrap_err().to_string().contains("1 GiB"));
}

#[test]
fn identifiers_leaks_and_merged_labels_draw_warnings_and_honest_columns_none() {
    let row = |i: usize| {
        let left = i.is_multiple_of(3);
        let (fee, status) = if left { (100 + i, "closed") } else { (i % 7, "open") };
        let label = if i == 9 {
            "YES"
        } else if left {
            "yes"
        } else {
            "no"
        };
        format!("{i},p{i},{fee},{status},{}.5,c{},{label}\n", i * 37 % 61, i % 4)
    };
    let file =
        format!("n,name,fee,status,size,kind,left\n{}", (0..60).map(row).collect::<String>());
    assert_eq!(
        read_with(file, options!()).1.warnings,
        [
            r#"column 7 ("left"): read "YES" as "yes"; `exact_labels` keeps them apart"#,
            r#"column 1 ("n") looks like an identifier; consider `drop = "n"`"#,
            r#"column 2 ("name") looks like an identifier; consider `drop = "name"`"#,
            r#"column 3 ("fee") gives away the target on its own; consider `drop = "fee"`"#,
            r#"column 4 ("status") gives away the target on its own; consider `drop = "status"`"#,
        ]
    );
}

#[test]
fn a_number_too_large_to_square_is_named_with_its_place() {
    let file = "a,b,y\n1,7,no\n2,-1e308,yes\n4,1e100,no\n3,5,yes\n";
    let huge = |options: &FileOptions| {
        let mut warnings = read_with(file, options).1.warnings.into_iter();
        warnings.find(|warning| warning.contains("too large"))
    };
    assert!(huge(options!()).unwrap().starts_with(r#"line 3, column 2 ("b"): -1e308 is too"#));
    assert_eq!(huge(options!(missing: [text("-1e308")])), None);
}

#[test]
fn warnings_about_many_columns_are_cut_short() {
    let file: String = (0..20).map(|row| format!("{},", row % 2).repeat(31) + "\n").collect();
    let warnings = read_with(file, options!()).1.warnings;
    assert_eq!(warnings[19..], ["11 more warnings about columns are not shown"]);
}
