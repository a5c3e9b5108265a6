//! The options that say what columns and classes are for.

use crate::{CLEAN, assert_refused, dataset, options, read_with, text};

#[test]
fn a_column_is_found_by_name_before_position() {
    let file = "3,b,c\nx,1,p\ny,2,q\nx,3,q\n";
    let classes = |target| read_with(file, options!(target: text(target), header: true)).0.classes;
    assert_eq!(classes("3"), ["x", "y"]);
    assert_eq!(classes("1"), ["x", "y"]);
    assert_eq!(classes(" C"), ["q", "p"]);
    assert_refused(CLEAN, options!(target: text("lefft")), &["did you mean \"left\"?"]);
    assert_refused(CLEAN, options!(drop: [text("9")]), &["`drop`", "from 1 to 4"]);
    assert_refused(CLEAN, options!(drop: [text("left")]), &["is the target"]);
    assert_refused(
        CLEAN.replace("rate", "age"),
        options!(drop: [text("age")]),
        &["columns 1 and 2"],
    );
}

#[test]
fn the_positive_class_is_second_and_by_default_the_minority() {
    assert_eq!(dataset("x,y\n1,a\n2,b\n3,b\n").classes, ["b", "a"]);
    let (named, _) = read_with(CLEAN, options!(positive: text("NO")));
    assert_eq!(
        (named.classes, named.labels),
        (vec![text("yes"), text("no")], vec![1, 0, 1, 1, 0, 1])
    );
    assert_refused(CLEAN, options!(positive: text("maybe")), &["\"no\", \"yes\""]);
}

#[test]
fn numbered_classes_sort_by_value_and_one_can_stand_against_the_rest() {
    let file = "x,y\n1,10\n2,2\n3,2.0\n4,1\n5,1\n6,10\n";
    assert_eq!(dataset(file).classes, ["1", "2", "10"]);
    let (_, summary) = read_with(file, options!(positive: text("2.0")));
    assert_eq!(summary.classes, [(text("not 2"), 4), (text("2"), 2)]);
}

#[test]
fn a_threshold_includes_its_own_value_and_unlabelled_rows_are_counted() {
    let (dataset, summary) = read_with(CLEAN, options!(target: text("age"), threshold: 45.0));
    assert_eq!(dataset.labels, [0, 1, 0, 1, 0]);
    assert_eq!(dataset.classes, ["below", "at-least-45"]);
    assert!(summary.to_string().contains("5; 1 with no label left out"));
    assert_refused(CLEAN, options!(target: text("age"), threshold: 99.0), &["from 27 to 52"]);
    assert_refused(CLEAN, options!(threshold: 1.0), &["needs a target of numbers"]);
}

#[test]
fn duplicates_are_counted_and_removed_on_request() {
    let file = format!("{CLEAN},3.1250,rio,no\n45,-0.25,Rio,no\n");
    let (_, kept) = read_with(&file, options!());
    let (_, removed) = read_with(&file, options!(drop_duplicates: true));
    assert!(kept.to_string().contains("8; 1 duplicate kept"));
    assert!(removed.to_string().contains("7; 1 duplicate removed"));
}

#[test]
fn the_group_and_the_order_are_not_features() {
    let file = "who,t,x,y\nbo,10,1,a\nal,9,2,b\nBo,-1,3,a\ncy,9,4,b\n";
    let (dataset, _) = read_with(file, options!(group: text("who"), order_by: text("t")));
    assert_eq!(dataset.features.as_slice().unwrap(), [3.0, 2.0, 4.0, 1.0]);
    assert_eq!(dataset.groups.unwrap(), [0, 1, 2, 0]);
    assert_refused(file.replace("al", ""), options!(group: text("who")), &["line 3", "`group`"]);
}

fn dated([first, second, third]: [&str; 3]) -> String {
    format!("day;x;y\n{third};3;a\n{first};1;b\n{second};2;a\n")
}

#[test]
fn dates_are_ordered_in_any_format_that_fits_them_all() {
    for days in [
        ["2023-12-31", "2024-01-02", "2024-02-01"],
        ["31/12/2023", "02/01/2024", "01/02/2024"],
        ["12/31/2023", "1/2/2024", "2/1/2024"],
        ["31.12.2023", "02.01.2024", "01.02.2024"],
        ["31 Dec 2023", "2 January 2024", "1 Feb 2024"],
        ["2023-12", "2024-01", "2024-02"],
        ["1/13/2024 12:30 AM", "1/13/2024 9:00 AM", "1/13/2024 1:00:05 PM"],
        ["2024-01-01T10:00:00+05:00", "2024-01-01T06:00:00.5Z", "2024-01-01 02:00:00-05:00"],
    ] {
        let (ordered, _) = read_with(dated(days), options!(order_by: text("day")));
        assert_eq!(ordered.features.as_slice().unwrap(), [1.0, 2.0, 3.0], "{days:?}");
        assert_eq!(dataset(dated(days)).columns.len(), 1, "{days:?} is no feature");
    }
}

#[test]
fn dates_that_read_two_ways_need_their_format() {
    let file = dated(["01/01/2024", "02/01/2024", "01/02/2024"]);
    assert_refused(
        &file,
        options!(order_by: text("day")),
        &["line 2", "2024-02-01 or 2024-01-02", "`date_format"],
    );
    let (dataset, _) =
        read_with(&file, options!(order_by: text("day"), date_format: text("%m/%d/%Y")));
    assert_eq!(dataset.features.as_slice().unwrap(), [1.0, 3.0, 2.0]);
    let wrong = dated(["2024-01-01", "2024-02-30", "2024-03-01"]);
    assert_refused(wrong, options!(order_by: text("day")), &["line 4", "not a date"]);
}
