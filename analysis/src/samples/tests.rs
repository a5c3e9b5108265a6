//! What a ranking says of one file, from counts and predictions whose answer is known.

use bakeoff_shared::learn::Measure;
use bakeoff_shared::{DatasetId, FoldPredictions, FoldRow, Protocol};

use crate::testing::{Dice, add_folds, counted, fold, on_file, prediction, table};
use crate::{Ranking, Table};

fn one_repetition(protocol: Protocol, models: [(&str, Vec<FoldRow>); 2]) -> Table {
    let mut table = table(protocol);
    for (model, folds) in models {
        add_folds(&mut table, on_file("file", 0, model, 0.0), folds);
    }
    table
}

fn rank(table: &Table, measure: Measure) -> Ranking {
    Ranking::overall(table, measure, None)
}

/// A fold for each row that these counts have.
fn leave_one_out(counts: [usize; 4]) -> Vec<FoldRow> {
    let of_cell = |cell: usize| counted([0, 1, 2, 3].map(|at| u64::from(at == cell)));
    (0..4).flat_map(|cell| vec![of_cell(cell); counts[cell]]).collect()
}

#[track_caller]
fn assert_close(interval: Option<[f64; 2]>, expected: [f64; 2], tolerance: f64) {
    let is_close = |end: usize| (interval.unwrap()[end] - expected[end]).abs() <= tolerance;
    assert!(is_close(0) && is_close(1), "{interval:?} is not {expected:?}");
}

#[test]
fn folds_of_one_class_do_not_crown_the_baseline() {
    let models =
        [("fair", leave_one_out([144, 36, 4, 16])), ("majority", leave_one_out([180, 0, 20, 0]))];
    let ranking = rank(&one_repetition(Protocol::Kfold, models), Measure::BALANCED_ACCURACY);
    let verdict = ranking.verdict();
    assert!(
        verdict.starts_with("fair has the best mean balanced accuracy, 0.800, and beats every")
    );
    assert_eq!(ranking.beats_guessing(), Some(true));
    // The jackknife gives (3.2/19² + 28.8/179²)/4. The correction doubles it, and t₁₉ is 2.093.
    assert_close(ranking.models()[0].interval(), [0.8 - 0.146, 0.8 + 0.146], 0.0005);
    assert_close(ranking.models()[1].interval(), [0.5, 0.5], 1e-12);
}

#[test]
fn uneven_folds_give_the_baseline_no_spread_that_it_does_not_have() {
    let sizes = [[30, 0], [0, 10], [20, 5], [25, 0], [5, 15]];
    let models = [
        ("perfect", sizes.map(|[no, yes]| counted([no, 0, 0, yes])).into()),
        ("majority", sizes.map(|[no, yes]| counted([no, 0, yes, 0])).into()),
    ];
    let ranking = rank(&one_repetition(Protocol::Kfold, models), Measure::BALANCED_ACCURACY);
    assert_close(ranking.models()[1].interval(), [0.5, 0.5], 1e-12);
    // Three of the 30 positives might have been missed.
    assert_close(ranking.models()[0].interval(), [0.95, 1.0], 1e-12);
}

#[test]
fn noise_does_not_beat_a_baseline_that_pooling_has_sunk() {
    // Left out, each row makes its own class the smaller one, so the baseline is always wrong.
    let models =
        [("noise", leave_one_out([14, 16, 15, 15])), ("majority", leave_one_out([0, 30, 30, 0]))];
    let ranking = rank(&one_repetition(Protocol::Kfold, models), Measure::BALANCED_ACCURACY);
    let leader = ranking.leader().unwrap();
    assert_eq!((leader.name(), leader.mean()), ("majority", 0.5));
    assert_eq!((ranking.level_with_leader().count(), ranking.beats_guessing()), (1, Some(false)));
    assert!(ranking.to_string().contains("as if it had named the largest class"));
}

#[test]
fn a_score_below_chance_is_no_evidence() {
    let models =
        [("unlucky", leave_one_out([5, 25, 25, 5])), ("lucky", leave_one_out([17, 13, 13, 17]))];
    let table = one_repetition(Protocol::Kfold, models);
    for measure in [Measure::BALANCED_ACCURACY, Measure::F1, Measure::LABEL_RMSE] {
        let verdict = rank(&table, measure).verdict();
        assert!(verdict.contains("no two models can be told apart"), "{verdict}");
    }
}

#[test]
fn a_difference_that_five_rows_would_undo_is_not_significant() {
    let models = [("a", vec![counted([10, 0, 0, 10]); 5]), ("b", vec![counted([9, 1, 0, 10]); 5])];
    let ranking = rank(&one_repetition(Protocol::Kfold, models), Measure::ACCURACY);
    assert!(ranking.method().unwrap().contains("p = 0.062"), "{ranking}");
}

#[test]
fn where_the_folds_cannot_tell_there_is_no_p_value_and_no_interval() {
    let rare = [("a", leave_one_out([40, 10, 1, 2])), ("b", leave_one_out([50, 0, 3, 0]))];
    let mut confined = vec![counted([15, 5, 0, 0]); 4];
    confined.push(counted([10, 0, 5, 5]));
    for (models, reason) in [
        (rare, "5 rows outside the largest class, not 3"),
        ([("a", confined.clone()), ("b", confined)], "the folds do not show how"),
    ] {
        let ranking = rank(&one_repetition(Protocol::Kfold, models), Measure::BALANCED_ACCURACY);
        assert!(!ranking.is_tested() && ranking.models()[0].interval().is_none());
        assert!(ranking.verdict().contains(reason), "{ranking}");
    }
}

#[test]
fn one_pass_has_the_binomial_interval_of_its_test_rows() {
    for protocol in [Protocol::Holdout, Protocol::TimeOrdered, Protocol::Prequential] {
        let models = [
            ("a", vec![counted([24_000, 6_000, 2_000, 8_000])]),
            ("majority", vec![counted([30_000, 0, 10_000, 0])]),
        ];
        let ranking = rank(&one_repetition(protocol, models), Measure::ACCURACY);
        // 1.96 · √(0.8 · 0.2 / 40,000)
        assert_close(ranking.models()[0].interval(), [0.8 - 0.00392, 0.8 + 0.00392], 1e-5);
        assert!(!ranking.is_tested() && ranking.beats_guessing() == Some(true));
        let text = ranking.to_string();
        assert!(text.contains("95% interval (test rows)") && text.contains("the 40,000 test rows"));
    }
}

#[test]
fn test_rows_of_one_class_are_not_ranked_by_a_class_wise_measure() {
    let models = [("a", vec![counted([4, 2, 0, 0])]), ("majority", vec![counted([6, 0, 0, 0])])];
    let table = one_repetition(Protocol::TimeOrdered, models);
    let ranking = rank(&table, Measure::BALANCED_ACCURACY);
    assert!(ranking.leader().is_none() && ranking.to_string().contains("all of one class"));
    assert_eq!(rank(&table, Measure::ACCURACY).models().len(), 2);
}

/// One pass over 600 rows, in runs of `run` that are all alike. The true AUC is 7/8 and the true
/// accuracy 3/4.
fn pass_with_predictions(seed: u64, run: usize) -> Table {
    let mut dice = Dice::new(seed);
    let mut draw = |_| {
        let class = dice.below(2) as u32;
        vec![(class, (0.5 * f64::from(class) + dice.unit()) / 1.5); run]
    };
    let (truth, scores): (Vec<u32>, Vec<f64>) = (0..600 / run).flat_map(&mut draw).unzip();
    let mut table = table(Protocol::TimeOrdered);
    add_folds(&mut table, on_file("file", 0, "a", 0.0), vec![fold(100, &truth, &scores)]);
    assert!(rank(&table, Measure::ROC_AUC).models()[0].interval().is_none());
    let predictions = FoldPredictions::new((0..600).collect(), truth, prediction(&scores));
    assert_eq!(table.wants_predictions("file"), [DatasetId([0; 16])]);
    table.add_predictions(DatasetId([0; 16]), "a", &predictions, None, None);
    table
}

#[test]
fn intervals_from_predictions_cover_the_truth_even_when_neighbours_are_alike() {
    for run in [1, 5] {
        let tables: Vec<Table> = (0..100).map(|seed| pass_with_predictions(seed, run)).collect();
        for (measure, truth) in [(Measure::ROC_AUC, 0.875), (Measure::ACCURACY, 0.75)] {
            let intervals: Vec<[f64; 2]> =
                tables.iter().map(|t| rank(t, measure).models()[0].interval().unwrap()).collect();
            let covered = intervals.iter().filter(|&&[low, high]| low < truth && truth < high);
            assert!(covered.count() >= 91, "{measure:?} in runs of {run}");
            assert!(intervals.iter().all(|[low, high]| high - low < 0.12 * (run as f64).sqrt()));
        }
    }
}
