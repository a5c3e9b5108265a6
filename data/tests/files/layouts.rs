//! What surrounds and interrupts a table of text is told from its rows.

use crate::{
    CLEAN, assert_refused, assert_same, assert_says, categories, column, dataset, names, options,
    read_with, text,
};

const ROWS: &str = "0.5,no\n1.5,yes\n2.5,no\n3.5,yes\n4.5,no\n5.5,yes\n";

#[test]
fn comments_are_no_rows_even_with_the_width_of_one() {
    let clean = dataset(format!("a,y\n{ROWS}"));
    let interrupted = ROWS.replace("2.5", "# moved, at noon\n#\n2.5");
    for file in [
        format!("# site: north, plot 4\na,y\n{ROWS}"),
        format!("#site,north\n# more\na,y\n{ROWS}"),
        format!("{}a,y\n{ROWS}", "# a; b; c\n".repeat(150)),
        format!("a,y\n{interrupted}# end\n"),
    ] {
        let (found, summary) = read_with(file, options!());
        assert_same(&found, &clean);
        assert_says(&summary, "(see `comment`)");
    }
    assert_refused(format!("a,y\n{interrupted}"), options!(comment: text("none")), &["line 5"]);
    let marked = format!("% one, two\na,y\n% three\n{ROWS}");
    assert_same(&read_with(&marked, options!(comment: text("%"))).0, &clean);
    assert_refused(marked + "% four\n7\n", options!(comment: text("%")), &["line 11"]);
}

#[test]
fn a_header_or_a_value_may_start_with_a_hash() {
    assert_eq!(names(&dataset(format!("# made, today\n# a,y\n{ROWS}"))), ["# a"]);
    assert_eq!(names(&dataset(format!("#,y\n{ROWS}"))), ["#"]);
    let colours = "colour,y\n#f00,a\n#0f0,b\nnone,a\n#00f,b\n";
    assert_eq!(dataset(colours).labels.len(), 4);
    assert_refused(colours.replace("#00f,b", "#00f"), options!(), &["line 5"]);
}

#[test]
fn the_lines_above_the_table_can_be_counted_out() {
    let file = format!("\"Who; left; why\nsome,more,words,here\n{CLEAN}");
    assert_same(&read_with(&file, options!(skip: 2)).0, &dataset(CLEAN));
    assert_refused(file.replace("45", "old"), options!(skip: 2), &["line 5, column 1"]);
    assert_refused(format!("Who left\n{CLEAN}"), options!(skip: 0), &["line 2"]);
}

#[test]
fn a_repeated_header_is_left_out() {
    let (found, summary) = read_with(format!("a,y\n{ROWS}\u{feff}a,y\n{ROWS}"), options!());
    assert_same(&found, &dataset(format!("a,y\n{ROWS}{ROWS}")));
    assert_says(&summary, "1 repeated header left out, first at line 8");
    let words = format!("colour,y\n{}", "red,a\nblue,b\n".repeat(3));
    assert_eq!(dataset(words.repeat(2)).labels.len(), 12);
    assert_eq!(dataset("red,a\nblue,b\n".repeat(6)).labels.len(), 12);
}

#[test]
fn a_first_row_whose_label_occurs_nowhere_else_is_a_header_or_a_question() {
    let body: String = ROWS.lines().map(|row| format!("0.25,{row}\n")).collect();
    assert_eq!(names(&dataset(format!("402.5,400,y\n{body}"))), ["402.5", "400"]);
    assert_refused(format!("400,y\n{ROWS}"), options!(), &["line 1", "`header = true`"]);
    assert_eq!(dataset(format!("0.25,1.75,maybe\n{body}")).classes.len(), 3);
}

#[test]
fn a_header_one_cell_short_leaves_the_first_column_unnamed() {
    let body = "leaf,4,1.5\nrock,5,2.5\nleaf,6,3.5\n";
    let (found, summary) = read_with(format!("a,b\n{body}"), options!(target: text("1")));
    assert_eq!((names(&found), column(&found, 0)), (vec!["a", "b"], vec![4.0, 5.0, 6.0]));
    assert_says(&summary, "no name for the first column");
    assert_refused(format!("3,0.5\n{body}"), options!(target: text("1")), &["line 2", "3 cells"]);
}

#[test]
fn space_means_any_run_of_spaces_and_tabs() {
    let (found, _) = read_with("1\t5\ta\n2\t\t6 \tb\n", options!(separator: text("space")));
    assert_eq!(column(&found, 1), [5.0, 6.0]);
}

#[test]
fn single_quotes_around_cells_are_quotes() {
    let quoted = |line: &str| format!("'{}'\n", line.replace(',', "','"));
    let (found, summary) = read_with(CLEAN.lines().map(quoted).collect::<String>(), options!());
    assert_same(&found, &dataset(CLEAN));
    assert_says(&summary, "single quotes around cells (see `quote`)");
    let file = "x,y\n'a, b',no\n'it''s',yes\n";
    assert_eq!(categories(&dataset(file), 0), ["a, b", "it's"]);
    assert_eq!(categories(&dataset("x,y\n'80s,no\n'90s,yes\n"), 0), ["'80s", "'90s"]);
    let (kept, _) = read_with("x,y\n'a',no\n'b',yes\n", options!(quote: text("none")));
    assert_eq!(categories(&kept, 0), ["'a'", "'b'"]);
}

#[test]
fn stray_quotes_never_swallow_rows_in_silence() {
    let tabs = "a\tnote\ty\n1\t\"so so\tno\n2\tfine\tyes\n3\tpipe 5\"\tno\n4\tfine\tyes\n";
    for file in [text(tabs), tabs.replace('\t', ",")] {
        assert_refused(&file, options!(), &["line 2", "3 lines", "`quote = \"none\"`"]);
        assert_eq!(read_with(&file, options!(quote: text("none"))).0.labels.len(), 4);
        assert_eq!(read_with(&file, options!(quote: text("\""))).0.labels.len(), 2);
    }
    let address = "a,note,y\n1,\"12 High St, Flat 2\nLeeds, UK\",no\n2,none,yes\n";
    let (found, summary) = read_with(address, options!());
    assert_eq!(found.labels.len(), 2);
    assert_says(&summary, "quotes that span lines in 1 row, first at line 2");
}

#[test]
fn a_whole_name_wins_over_a_list() {
    let file = "\"distance, km\",distance,km,b,y\n1,2,3,4,no\n5,6,7,8,yes\n";
    for (drop, left) in [
        ("distance, km", &["distance", "km", "b"][..]),
        ("b,distance, km", &["distance", "km"]),
        ("km,distance,4", &["distance, km"]),
    ] {
        assert_eq!(names(&read_with(file, options!(drop: [text(drop)])).0), left);
    }
}
