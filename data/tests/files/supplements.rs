//! What is kept beside a data set: dates, free text, weights, and the rows of a test file.

use bakeoff_data::{Dataset, FileOptions, ReadError, Summary};

use crate::{assert_refused, assert_same, assert_says, categories, column, names, options};
use crate::{read_with, text, try_read};

const DAY: f64 = 86_400.0;

fn with_test(
    training: &str,
    test: &str,
    options: &FileOptions,
) -> Result<(Dataset, Summary), ReadError> {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let (path, mut options) = (folder.path().join("later.csv"), options.clone());
    std::fs::write(&path, test).expect("room for it");
    options.test = Some(path);
    try_read(training, &options)
}

#[test]
fn dates_follow_their_rows_and_leave_the_data_set_as_it_is() {
    let file = "n,x,day,y\n3,1,1970-01-03,a\n1,2,,b\n4,9,1970-01-09,\n2,3,1970-01-02 00:01,a\n";
    let (dataset, summary) = read_with(file, options!(order_by: text("n")));
    let without = options!(order_by: text("n"), drop: vec![text("day")]);
    assert_same(&dataset, &read_with(file, without).0);
    let seconds = &summary.supplement().dates[0].seconds;
    assert!(seconds[0].is_nan());
    assert_eq!(seconds[1..], [DAY + 60.0, 2.0 * DAY]);
    assert_says(&summary, "Dates     \"day\": calendar features");
    assert!(read_with(file, without).1.supplement().is_empty());
}

#[test]
fn dates_that_can_be_read_in_two_ways_are_left_out_until_a_format_is_given() {
    let file = "x,day,y\n1,01/02/1970,a\n2,01/03/1970,b\n";
    let (_, summary) = read_with(file, options!());
    assert!(summary.supplement().is_empty());
    assert_says(&summary, "could be 1970-02-01 or 1970-01-02");
    let (_, summary) = read_with(file, options!(date_format: text("%m/%d/%Y")));
    assert_eq!(summary.supplement().dates[0].seconds, [DAY, 2.0 * DAY]);
}

#[test]
fn a_time_may_name_utc_as_bigquery_does() {
    let file = "x,at,y\n1,1970-01-02 00:00:07 UTC,a\n2,1970-01-03 00:00:00.5 UTC,b\n";
    assert_eq!(read_with(file, options!()).1.supplement().dates[0].seconds, [DAY + 7.0, 2.0 * DAY]);
}

#[test]
fn the_format_of_dates_may_be_that_of_the_test_file_alone() {
    let (training, test) =
        ("x,day,y\n1,1970-01-01,a\n2,1970-01-02,b\n", "x,day,y\n3,03/01/1970,a\n");
    let error = with_test(training, test, options!()).unwrap_err().to_string();
    assert!(error.contains("date_format"), "{error}");
    let (_, summary) = with_test(training, test, options!(date_format: text("%d/%m/%Y"))).unwrap();
    assert_eq!(summary.supplement().dates[0].seconds, [0.0, DAY, 2.0 * DAY]);
}

#[test]
fn free_text_is_kept_as_written_and_is_not_called_an_identifier() {
    let row = |n: usize| format!("Parcel {n} came Late,ships in {} days,{}\n", n % 3, n % 2);
    let file = format!("note,terms,y\n{}", (0..40).map(row).collect::<String>());
    let (dataset, summary) = read_with(&file, options!());
    let [note] = &summary.supplement().texts[..] else { panic!("{summary}") };
    assert_eq!((note.column, &*note.values[7]), (0, "Parcel 7 came Late"));
    assert_eq!(summary.warnings, Vec::<String>::new());

    let (as_categories, summary) = read_with(&file, options!(categorical: vec![text("note")]));
    assert_same(&dataset, &as_categories);
    assert!(summary.supplement().is_empty());
}

#[test]
fn weights_are_no_feature_and_must_be_numbers_from_zero() {
    let weighted = options!(weight: text("w"));
    let (dataset, summary) = read_with("x,w,y\n1,2.5,a\n2,0,b\n", weighted);
    assert_eq!(names(&dataset), ["x"]);
    assert_eq!(summary.supplement().weights, Some(vec![2.5, 0.0]));
    for (first, second, cause) in [
        ("1", "-1", "line 3, column 2 (\"w\"): `weight` needs a number from 0"),
        ("1", "", "needs a value in every row"),
        ("heavy", "light", "not \"heavy\""),
        ("0", "0", "is 0 in every row"),
    ] {
        assert_refused(format!("x,w,y\n1,{first},a\n2,{second},b\n"), weighted, &[cause]);
    }
    assert_refused("x,y\n1,0\n2,1\n", options!(weight: text("y")), &["is the target"]);
}

#[test]
fn a_test_file_is_read_as_its_training_file_was() {
    let training = "rate;city;vip;day;left\n\
                    1,5;Rio;x;13/01/1970;no\n2,25;Lima;;14/01/1970;no\n3;Rio;;15/01/1970;Yes\n";
    // Alone, it would have another minority, an unclear decimal mark and unclear dates.
    let test = "left;day;extra;City;vip;rate\n\
                yes.;02/01/1970;1;RIO;;1.250\n;;2;;;\nYes;03/01/1970;3;Oslo;;2\nYes;;4;oslo;x;\n";
    let (dataset, summary) = with_test(training, test, options!()).unwrap();
    assert_eq!(dataset.classes, ["no", "Yes"]);
    assert_eq!(dataset.labels, [0, 0, 1, 1, 1, 1]);
    assert_eq!(column(&dataset, 0)[..5], [1.5, 2.25, 3.0, 1250.0, 2.0]);
    assert_eq!(categories(&dataset, 1), ["lima", "rio", "Oslo"]);
    assert_eq!(column(&dataset, 1)[3..], [1.0, 2.0, 2.0]);
    assert_eq!(column(&dataset, 2)[3..], [0.0, 0.0, 1.0]);
    assert_eq!(summary.supplement().dates[0].seconds[3..5], [DAY, 2.0 * DAY]);
    assert_eq!(summary.provenance().rows, [1, 2, 3, 1, 3, 4]);
    assert!(summary.supplement().fits(&dataset));
    assert_says(&summary, "Test      3 rows of another file; 1 with no label left out");
}

#[test]
fn a_test_file_that_does_not_match_is_refused_by_name() {
    for (test, cause) in [
        (
            "x,z,y\n1,2,a\n1,2,c\n",
            "later.csv: line 3, column 3 (\"y\"): the training file has no class \"c\"",
        ),
        ("x,y\n1,a\n2,b\n", "later.csv: it lacks the training file's column \"z\""),
        ("x,z\n1,2\n2,3\n", "lacks the training file's column \"y\""),
        ("x,z,y\n1,2,a\n1,two,b\n", "\"two\" is not a number"),
    ] {
        let error = with_test("x,z,y\n1,2,a\n3,4,b\n", test, options!()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_sparse_test_file_may_leave_out_its_first_and_last_features() {
    let (dataset, _) = with_test("1 0:5 2:7\n0 1:6\n", "0 1:8\n", options!()).unwrap();
    assert_eq!(dataset.features.row(2).to_vec(), [0.0, 8.0, 0.0]);
}
