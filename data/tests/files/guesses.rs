//! Each guess about a cell of text is printed, and an option overrules it.

use crate::{assert_refused, assert_says, categories, column, dataset, options, read_with, text};

/// A file with these cells as its feature.
fn file_of<T: std::fmt::Display>(cells: impl IntoIterator<Item = T>) -> String {
    let rows = cells.into_iter().zip(["a", "b"].iter().cycle());
    rows.fold(text("x,y\n"), |file, (cell, label)| format!("{file}\"{cell}\",{label}\n"))
}

#[test]
fn spellings_are_merged_unless_labels_are_exact() {
    let file = "x,y\nBB,Yes\nBb,yes\nbb,no\nbb,no\n";
    let (merged, summary) = read_with(file, options!());
    assert_eq!((categories(&merged, 0).len(), merged.classes.len()), (1, 2));
    assert_says(&summary, "read \"BB\" as \"bb\", \"Bb\" as \"bb\"; `exact_labels` keeps");
    let (exact, _) = read_with(file, options!(exact_labels: true));
    assert_eq!(categories(&exact, 0), ["BB", "Bb", "bb"]);
    assert_eq!(exact.classes, ["no", "Yes", "yes"]);
}

#[test]
fn codes_are_text_once_they_are_called_categories() {
    let file = "x,y\n1,1.1\n2,1.10\n3,1.2\n";
    assert_says(&read_with(file, options!()).1, "read \"1.10\" as \"1.1\"");
    for options in [options!(categorical: [text("y")]), options!(exact_labels: true)] {
        assert_eq!(read_with(file, options).0.classes, ["1.1", "1.10", "1.2"]);
    }
    let classes = |file| read_with(file, options!(categorical: [text("y")])).0.classes;
    assert_eq!(classes("x,y\n1,007\n2,010\n"), ["007", "010"]);
    assert_eq!(classes("x,y\n1,10.0\n2,2.0\n3,1.0\n"), ["1", "2", "10"]);
}

#[test]
fn the_usual_spellings_of_missing_can_be_replaced() {
    let file = "x,y\nNA,EU\n-,NA\n?,EU\nk,AS\n";
    let (found, summary) = read_with(file, options!());
    assert_eq!(found.labels.len(), 3);
    assert_says(&summary, "\"?\", \"NA\" for a missing value (see `exact_missing`)");
    let (exact, _) = read_with(file, options!(exact_missing: true, missing: [text("-")]));
    assert_eq!(exact.classes, ["AS", "EU", "NA"]);
    assert_eq!(categories(&exact, 0), ["?", "k", "na"]);
}

#[test]
fn a_missing_number_matches_however_it_is_written() {
    let missing = options!(missing: [text("-999")]);
    for cells in [["1.5", "-999.0"], ["1,5", "-999,00"], ["1.5", "-9.99e2"], ["$1.50", "-$999.00"]]
    {
        let (found, summary) = read_with(file_of(cells), missing);
        assert_eq!(format!("{:?}", column(&found, 0)), "[1.5, NaN]");
        assert!(!summary.warnings.concat().contains("matches no cell"));
    }
    let (found, summary) = read_with(file_of(["1.5", "-999,000"]), missing);
    assert_eq!(column(&found, 0), [1.5, -999_000.0]);
    assert_says(&summary, "`missing = -999` matches no cell");
    let codes = options!(missing: [text("1.1")], categorical: [text("x")]);
    assert_eq!(categories(&read_with(file_of(["1.1", "1.10"]), codes).0, 0), ["1.10"]);
}

#[test]
fn money_keeps_its_sign() {
    for cells in [
        ["$10.50", "-$1,200.25"],
        ["$10.50", "($1,200.25)"],
        ["₹10.50", "₹-1,200.25"],
        ["R$ 10,50", "-R$ 1.200,25"],
        ["10,50 €", "-1 200,25 €"],
    ] {
        let (found, summary) = read_with(file_of(cells), options!());
        assert_eq!(column(&found, 0), [10.5, -1200.25], "{cells:?}");
        assert_says(&summary, "numbers with the unit");
        assert_says(&summary, "in \"x\" (see `decimal`)");
    }
}

#[test]
fn many_amounts_of_one_unit_are_numbers_and_a_few_draw_a_warning() {
    let weights = |count| file_of((0..count).map(|kilos| format!("{kilos} kg")));
    let (many, summary) = read_with(weights(40), options!());
    assert_eq!(column(&many, 0)[39], 39.0);
    assert_says(&summary, "the unit \"kg\" in \"x\" (see `categorical`)");
    let (few, summary) = read_with(weights(4), options!());
    assert_eq!(categories(&few, 0).len(), 4);
    assert_says(&summary, "such as \"0 kg\", and is read as categories");

    let numeric = options!(numeric: [text("x")]);
    assert_eq!(column(&read_with(weights(4), numeric).0, 0), [0.0, 1.0, 2.0, 3.0]);
    let mixed = weights(40).replace("39 kg", "39 lb");
    assert_says(&read_with(&mixed, options!()).1, "give them all one unit");
    assert_refused(mixed, numeric, &["line 41", "\"39 lb\""]);
    let ranks = read_with(file_of(["1st", "2nd", "3rd"]), options!()).1;
    assert!(!ranks.warnings.concat().contains("unit"));
}

#[test]
fn a_blank_beside_a_single_mark_is_a_value() {
    for mark in ["v", "1"] {
        let file = file_of([mark, "", "NA", mark]);
        let (found, summary) = read_with(&file, options!());
        assert_eq!(format!("{:?}", column(&found, 0)), "[1.0, 0.0, NaN, 1.0]");
        assert_says(&summary, "a blank for the opposite of the only mark in \"x\"");
        assert!(column(&read_with(&file, options!(missing: [text("")])).0, 0)[1].is_nan());
    }
    for cells in [["v", "", "o"], ["5", "", "5"]] {
        assert!(column(&dataset(file_of(cells)), 0)[1].is_nan(), "{cells:?}");
    }
    assert_refused("x,y\n1,x\n2,\n", options!(), &["if its blanks are a class"]);
}
