//! One table, saved in many ways, is one data set.

use std::io::Write;

use crate::{CLEAN, assert_refused, assert_same, dataset, options, read_with, text};

fn each_line(change: impl Fn(usize, &str) -> String) -> String {
    CLEAN.lines().enumerate().map(|(number, line)| change(number, line) + "\n").collect()
}

#[test]
fn the_clean_file_gives_these_values_and_this_summary() {
    let (dataset, summary) = read_with(CLEAN, options!());
    let columns: Vec<_> = dataset.features.columns().into_iter().map(|c| format!("{c}")).collect();
    let rates = "[1250.5, -0.25, 3.125, 7, 0.1, 12.75]";
    assert_eq!(columns, ["[31, 45, NaN, 27, 52, 38]", rates, "[1, 0, 0, NaN, 1, 0]"]);
    assert_eq!(dataset.columns[2].categories, Some(vec![text("rio"), text("são paulo")]));
    assert_eq!(dataset.labels, [0, 1, 0, 0, 1, 0]);
    assert_eq!(
        summary.to_string(),
        r#"Format    text separated by ',', with a header
Rows      6
Features  3 (2 numeric, 1 categorical)
Missing   2 values: 1 in "age", 1 in "city"
Target    column 4 ("left")
Classes   no: 4, yes: 2
Positive  yes"#
    );
}

#[test]
fn separators_line_ends_and_quotes_make_no_difference() {
    for spelling in [
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " | "),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",,\n"),
        CLEAN.replace('\n', "\n\n  \n,,,\n"),
        CLEAN.replace("no\n", "no,\n"),
        format!("\u{feff}{}", CLEAN.trim_end()),
        each_line(|_, line| format!("\"{}\"", line.replace(',', "\",\""))),
        each_line(|_, line| format!("\"{}\"", line.replace(',', "\", \""))),
        each_line(|_, line| format!("  \"{}\"", line.replace(',', "\"   \""))).replace("\"\"", "?"),
    ] {
        assert_same(&dataset(spelling), &dataset(CLEAN));
    }
}

#[test]
fn what_surrounds_the_table_makes_no_difference() {
    let numbered = |name: &str| {
        each_line(
            |row, line| if row == 0 { format!("{name}{line}") } else { format!("{row},{line}") },
        )
    };
    for spelling in [
        format!("Who left\n\n{CLEAN}"),
        format!("Who left,,,\nExported,2024-03-01,,\n,,,\n{CLEAN}"),
        format!("# a, b, c, d, e\n{CLEAN}"),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        format!("{CLEAN}Total,1273.225,,\n"),
        numbered(","),
        numbered("Unnamed: 0,"),
        numbered(""),
    ] {
        assert_same(&dataset(spelling), &dataset(CLEAN));
    }
}

#[test]
fn the_spelling_of_values_makes_no_difference() {
    for spelling in [
        CLEAN.replace("\n,3", "\n?,3").replace(",,", ",NA,"),
        CLEAN.replace("31,", "3.1e1,").replace("45,", "45.0,").replace('-', "−"),
        CLEAN.replace("1250.5", "\"1,250.5\""),
        CLEAN.replace("12.75,Rio,no", "12.75, RIO ,No "),
        CLEAN.replacen("São Paulo", "Sa\u{303}o\u{a0} Paulo", 1),
        each_line(|row, line| if row == 0 { text(line) } else { line.replacen(',', ",$", 1) }),
    ] {
        assert_same(&dataset(spelling), &dataset(CLEAN));
    }
}

#[test]
fn without_a_header_only_the_names_differ() {
    let (_, body) = CLEAN.split_once('\n').unwrap();
    assert_same(&dataset(body), &dataset(format!("x1,x2,x3,x4\n{body}")));
    assert_eq!(dataset("a,x\nb,y\na,y\nb,x\n").labels.len(), 4);
    assert_eq!(dataset("colour,class\na,x\nb,y\na,y\nb,x\n").labels.len(), 4);
}

#[test]
fn numbers_that_count_up_are_names() {
    assert_eq!(dataset("id,1,2,grade\n7,5,5,0\n8,4,4,1\n").columns[1].name, "1");
    assert_eq!(dataset("0,1,2,3,4\n7,5,5,3,0\n8,4,4,3,1\n").labels.len(), 2);
}

#[test]
fn text_may_be_gzipped_or_in_a_named_or_marked_encoding() {
    let mut gzipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzipped.write_all(CLEAN.as_bytes()).unwrap();
    let gzipped = gzipped.finish().unwrap();
    assert_same(&dataset(&gzipped), &dataset(CLEAN));
    assert_refused(&gzipped[..gzipped.len() - 9], options!(), &["cannot read it"]);

    let utf16: Vec<_> =
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_same(&dataset(&utf16), &dataset(CLEAN));
    assert_refused(&utf16[2..], options!(), &["line 1", "`encoding"]);

    let (legacy, ..) = encoding_rs::WINDOWS_1252.encode(CLEAN);
    assert_refused(&legacy, options!(), &["line 2 is not UTF-8", "`encoding"]);
    assert_same(&read_with(&legacy, options!(encoding: text("windows-1252"))).0, &dataset(CLEAN));
}

#[test]
fn a_number_that_reads_two_ways_follows_the_other_columns_or_the_option() {
    let unclear = "a;b;c\n1.500;2;x\n2.250;3;y\n";
    assert_refused(unclear, options!(), &["line 2, column 1", "\"1.500\"", "`decimal"]);
    assert_eq!(read_with(unclear, options!(decimal: text(","))).0.features[[0, 0]], 1500.0);
    assert_eq!(dataset(unclear.replace(";2;", ";2,5;")).features[[0, 0]], 1500.0);
    assert_eq!(dataset(unclear.replace(";2;", ";2.5;")).features[[0, 0]], 1.5);
    assert_eq!(dataset(unclear.replace(';', ",")).features[[0, 0]], 1.5);
}
