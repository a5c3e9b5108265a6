//! The features that steps make of categories, gaps, dates and text.

use ndarray::{Array2, ArrayView1, array, s};

use super::fixture::{assert_close, cases, matrix, parse, steps_fixture};
use super::{Seen, Table, spec};
use crate::StepKind::{Dates, Encode, Impute, Scale, Text};
use crate::{Context, Estimator, Examples, Extras, Measure, Model, Preprocessing, Seed};

const GAP: f64 = f64::NAN;

fn unscaled(categories: &[Option<usize>]) -> Preprocessing {
    Preprocessing { categories: categories.to_vec(), scale: false }
}

/// Two classes in turn.
fn alternating(x: Array2<f64>, trains: usize) -> Table {
    Table { y: (0..x.nrows() as u32).map(|row| row % 2).collect(), x, classes: 2, trains }
}

fn assert_same(ours: &Array2<f64>, expected: Array2<f64>) {
    assert_eq!(format!("{ours}"), format!("{expected}"));
}

#[test]
fn native_steps_keep_gaps_and_number_categories_by_the_training_rows() {
    let x = array![[1., 4.], [GAP, 2.], [3., 2.], [GAP, GAP], [GAP, 0.], [5., 4.]];
    let (table, file) = (alternating(x, 4), unscaled(&[None, Some(5)]));
    let examples = Examples { preprocessing: Some(&file), ..table.examples() };
    for scale in ["standard", "robust"] {
        let steps = [(Impute, "native"), (Encode, "native"), (Scale, scale)];
        let seen = Seen::of(&steps, &examples, Extras::default(), 4);
        assert_same(&seen.train, array![[-1., 1.], [GAP, 0.], [1., 0.], [GAP, GAP]]);
        assert_same(&seen.test, array![[GAP, GAP], [3., 1.]]);
        assert_eq!(seen.categories, [None, Some(2)]);
    }
}

#[test]
fn indicators_match_and_mark_a_missing_category_too() {
    let case = steps_fixture("indicator");
    let table = alternating(matrix(&case["x"]), 12);
    let seen = Seen::of(&[(Impute, "indicator")], &table.examples(), Extras::default(), 12);
    assert_close("indicator", seen.test.view(), &matrix(&case["test"]), 1e-12);

    let (table, file) = (alternating(array![[0.], [GAP], [0.], [GAP]], 3), unscaled(&[Some(1)]));
    let examples = Examples { preprocessing: Some(&file), ..table.examples() };
    let seen = Seen::of(&[(Impute, "indicator")], &examples, Extras::default(), 3);
    assert_eq!(seen.train, array![[1., 0.], [1., 1.], [1., 0.]]);
}

#[test]
fn target_encoding_matches_and_in_time_order_reads_only_earlier_labels() {
    for (table, case) in cases(&steps_fixture("target"), 60) {
        let file = unscaled(&[Some(9)]);
        let examples = Examples { preprocessing: Some(&file), ordered: true, ..table.examples() };
        let seen = Seen::of(&[(Encode, "target")], &examples, Extras::default(), 60);
        assert_close("test", seen.test.view(), &matrix(&case["test"]), 1e-12);
        let out_of_fold = matrix(&case["out_of_fold"]);
        assert_close("folds", seen.train.slice(s![10.., ..]), &out_of_fold, 1e-12);
        // Nothing comes before the first rows, so they are like the unseen category.
        assert!(seen.train.rows().into_iter().take(10).all(|row| row == seen.test.row(5)));
    }
}

#[test]
fn an_encoding_that_reads_labels_tells_a_row_nothing_of_its_own_nor_its_groups() {
    // Each group of four has a class, and a category and a word that no other has.
    let groups: Vec<_> = (0..200).map(|row| row / 4).collect();
    let y: Vec<_> = groups.iter().map(|group| group % 2).collect();
    let x = Array2::from_shape_fn((200, 1), |(row, _)| f64::from(groups[row]));
    let texts: Vec<_> = groups.iter().map(|group| format!("id{group}")).collect();
    let (table, file) = (Table { x, y, classes: 2, trains: 200 }, unscaled(&[Some(50)]));
    let extras = Extras { texts: &[&texts], ..Extras::default() };
    let gaps_between_classes = |groups| {
        let examples = Examples { preprocessing: Some(&file), groups, ..table.examples() };
        let Seen { train, y, .. } =
            Seen::of(&[(Encode, "target"), (Text, "target")], &examples, extras, 200);
        let signs: Vec<_> = y.iter().map(|&label| f64::from(label) * 2.0 - 1.0).collect();
        [0, train.ncols() - 1].map(|at| train.column(at).dot(&ArrayView1::from(&signs)) / 100.0)
    };
    assert!(gaps_between_classes(None).iter().all(|&gap| gap > 0.3));
    assert!(gaps_between_classes(Some(&groups)).iter().all(|gap| gap.abs() < 1e-12));
}

#[test]
fn calendar_parts_match_pandas_and_a_gap_is_one_in_each() {
    let case = steps_fixture("calendar");
    // Training on every month, weekday and hour in order, and equally often, makes codes of them.
    let hours = (0..24 * 7).map(|hour| f64::from(hour % 24 + 24 * (4 + hour % 7)) * 3600.0);
    let mut seconds: Vec<_> = hours.collect();
    let trains = seconds.len();
    seconds.extend(parse::<Vec<f64>>(&case["seconds"]).into_iter().chain([GAP]));
    let table = alternating(Array2::zeros((seconds.len(), 0)), trains);
    let extras = Extras { dates: &[&seconds], ..Extras::default() };
    let steps = [(Dates, "calendar"), (Impute, "native"), (Encode, "native")];
    let seen = Seen::of(&steps, &table.examples(), extras, trains);
    assert_eq!(seen.categories, [None, None, Some(1), Some(7), Some(24)]);
    let parts = matrix(&case["parts"]);
    for (ours, theirs) in [(1, 0), (3, 2), (4, 3)] {
        assert_eq!(seen.test.slice(s![..4, ours]), parts.column(theirs));
    }
    assert_eq!(seen.test[[2, 0]], -25_508.0);
    assert!(seen.test.row(4).iter().all(|value| value.is_nan()));

    // Trained on February, December, March and December, the commonest month has the first code.
    let table = alternating(Array2::zeros((4, 0)), 4);
    let extras = Extras { dates: &[&seconds[trains..trains + 4]], ..Extras::default() };
    assert_eq!(
        Seen::of(&steps, &table.examples(), extras, 4).train.column(2),
        array![1., 0., 2., 0.]
    );
}

#[test]
fn word_counts_match_in_some_order() {
    let case = steps_fixture("text");
    let texts: Vec<String> = parse(&case["texts"]);
    let table = alternating(Array2::zeros((8, 0)), 6);
    let extras = Extras { texts: &[&texts], ..Extras::default() };
    let Seen { train, test, .. } = Seen::of(&[(Text, "hash")], &table.examples(), extras, 6);
    let sorted = |counts: Array2<f64>| {
        let mut words: Vec<_> = counts.columns().into_iter().map(|c| c.to_string()).collect();
        words.sort();
        words
    };
    assert_eq!(
        sorted(ndarray::concatenate![ndarray::Axis(0), train, test]),
        sorted(matrix(&case["counts"]))
    );
}

/// On texts of ten words, each of which `pick` draws for the row's class.
fn texts_auc(step: &str, pick: impl Fn(u32, &mut crate::seed::Rng) -> usize) -> f64 {
    let table = alternating(Array2::zeros((3000, 0)), 2400);
    let mut rng = Seed(5).rng();
    let mut text = |&label| (0..10).map(|_| format!("w{} ", pick(label, &mut rng))).collect();
    let texts: Vec<String> = table.y.iter().map(&mut text).collect();
    let extras = Extras { texts: &[&texts], ..Extras::default() };
    let (spec, context) =
        (spec("nb", &[("var_smoothing", 1.0.into())]).step(Text, step), Context::default());
    let fitted = Estimator::new(&spec).unwrap().fit_with(
        &table.examples(),
        extras,
        &table.training_rows(),
        Seed(0),
        &context,
    );
    let test = Vec::from_iter(2400..3000);
    let prediction = fitted.unwrap().predict_rows(table.x.view(), extras, &test, &context);
    Measure::ROC_AUC.of(&prediction.unwrap(), table.truth()).unwrap()
}

#[test]
fn telling_words_are_counted_though_hundreds_are_more_frequent() {
    // Each of 40 words is in about 25 rows of the second class, and each of 400 in about 55 rows.
    let auc = texts_auc("hash", |label, rng| {
        if label == 1 && rng.unit() < 0.085 { 400 + rng.below(40) } else { rng.below(400) }
    });
    assert!(auc > 0.72, "{auc}");
}

#[test]
fn many_faint_words_add_up() {
    let pick = |label: u32, rng: &mut crate::seed::Rng| {
        2 * rng.below(1000) + usize::from(rng.unit() < [0.25, 0.75][label as usize])
    };
    let (counted, all) = (texts_auc("hash", pick), texts_auc("target", pick));
    assert!(all > 0.9 && counted < 0.85, "{all} against {counted}");
}

#[test]
fn dates_and_text_change_nothing_unless_a_step_reads_them_and_then_they_have_importance() {
    let mut table = Table::boxes(400, 2);
    table.x.column_mut(0).fill(0.0);
    // The class is told by a Monday in some rows, and by a word in the others.
    let told = |row: usize, by: usize| table.y[row] == 1 && row / 2 % 2 == by;
    let day = |row: usize| (7 * row + if told(row, 0) { 4 } else { 5 }) as f64 * 86_400.0;
    let dates: Vec<_> = (0..400).map(day).collect();
    let texts: Vec<_> =
        (0..400).map(|row| if told(row, 1) { "refund" } else { "" }.to_owned()).collect();
    let extras = Extras { dates: &[&dates], texts: &[&texts], ..Extras::default() };
    let (examples, test, context) =
        (table.examples(), Vec::from_iter(300..400), Context::default());
    let fit = |spec| {
        Estimator::new(spec)
            .unwrap()
            .fit_with(&examples, extras, &table.training_rows(), Seed(2), &context)
            .unwrap()
    };

    let plain = spec("logistic", &[]);
    assert!(!plain.uses_dates() && !plain.uses_text());
    assert_eq!(fit(&plain).predict(table.test_rows(), &context), table.predict(&plain));
    let importance = fit(&plain).importance(&examples, extras, &test, Seed(3), &context).unwrap();
    let of_table = crate::permutation_importance(
        &fit(&plain),
        table.test_rows(),
        table.truth(),
        Seed(3),
        &context,
    );
    assert_eq!(importance, [of_table.unwrap(), vec![0.0; 2]].concat());

    let reading = plain.clone().step(Dates, "calendar").step(Text, "hash");
    assert!(reading.uses_dates() && reading.uses_text());
    let fitted = fit(&reading);
    let importance = fitted.importance(&examples, extras, &test, Seed(3), &context).unwrap();
    let matters: Vec<_> = importance.iter().map(|&loss| loss > 0.15).collect();
    assert_eq!(matters, [false, false, false, true, true], "{importance:?}");
    let error = fitted.predict(table.test_rows(), &context).unwrap_err();
    assert_eq!(error.to_string(), "the model reads date column 1, which these rows lack");
}
