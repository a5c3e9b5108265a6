//! The statistics against SciPy, on the cases that `fixtures/make_scipy.py` draws.

use serde::Deserialize;

use super::*;

#[derive(Deserialize)]
struct Fixture {
    differences: Vec<Differences>,
    friedman: Vec<Columns>,
    points: Vec<Points>,
}

#[derive(Deserialize)]
struct Differences {
    values: Vec<f64>,
    wilcoxon: f64,
    t: f64,
    interval: [f64; 2],
    corrected: f64,
    quartiles: [f64; 3],
}

#[derive(Deserialize)]
struct Columns {
    columns: Vec<Vec<f64>>,
    ranks: Vec<f64>,
    statistic: f64,
    p: f64,
}

#[derive(Deserialize)]
struct Points {
    x: Vec<f64>,
    y: Vec<f64>,
    tau_b: f64,
    slope: f64,
    margin: f64,
}

fn fixture() -> Fixture {
    serde_json::from_str(include_str!("../../fixtures/scipy.json")).unwrap()
}

#[track_caller]
fn assert_close(ours: &[f64], theirs: &[f64]) {
    let close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-9 * b.abs() + 1e-14;
    assert!(
        ours.len() == theirs.len() && ours.iter().zip(theirs).all(close),
        "{ours:?} is not {theirs:?}"
    );
}

#[test]
fn wilcoxon_matches_with_and_without_ties_and_zeros() {
    for case in fixture().differences {
        assert_close(&[wilcoxon(&case.values).p], &[case.wilcoxon]);
    }
}

#[test]
fn four_wins_are_no_more_telling_for_twenty_ties() {
    let differences = [[0.01; 4].as_slice(), &[0.0; 20]].concat();
    assert_eq!(wilcoxon(&differences).p, 0.125);
    assert_eq!(adjust(&[paired_t_test(&differences).unwrap()])[0].p, 0.125);
}

#[test]
fn t_tests_intervals_and_quartiles_match() {
    for mut case in fixture().differences {
        let resampled = Correction { test_ratio: 0.25, ..Correction::NONE };
        let p = [Correction::NONE, resampled]
            .map(|correction| t_test(&case.values, correction).unwrap().p);
        assert_close(&p, &[case.t, case.corrected]);
        assert_close(&Estimate::of(&case.values).unwrap().extent(), &case.interval);
        case.values.sort_by(f64::total_cmp);
        assert_close(
            &[0.25, 0.5, 0.75].map(|share| quantile(&case.values, share)),
            &case.quartiles,
        );
    }
}

#[test]
fn friedman_and_its_ranks_match() {
    for case in fixture().friedman {
        let test = friedman(&case.columns).unwrap();
        assert_close(&[test.statistic, test.p], &[case.statistic, case.p]);
        assert_close(&mean_ranks(&case.columns), &case.ranks);
    }
}

#[test]
fn kendall_and_the_slope_match() {
    for case in fixture().points {
        // A missing value on either side drops its pair.
        let x = Ordinal::new([f64::NAN, 9.0].iter().chain(&case.x).copied());
        let y = Ordinal::new([9.0, f64::NAN].iter().chain(&case.y).copied());
        assert_close(&[kendall_tau_b(&x, &y).unwrap()], &[case.tau_b]);
        let points: Vec<[f64; 2]> = case.x.iter().zip(&case.y).map(|(&x, &y)| [x, y]).collect();
        assert_close(
            &slope(&points).unwrap().extent(),
            &[case.slope - case.margin, case.slope + case.margin],
        );
    }
}

#[test]
fn holm_steps_down_and_keeps_the_order() {
    assert_close(&holm(&[0.04, 0.01, 0.03, 0.005, 0.6]), &[0.09, 0.04, 0.09, 0.025, 0.6]);
    assert_close(&holm(&[0.7, 0.8]), &[1.0, 1.0]);
}

#[test]
fn a_family_is_decided_by_its_cautious_p_values() {
    let mut dice = crate::testing::Dice::new(1);
    for _ in 0..2000 {
        let tests = [0; 5].map(|_| {
            let p = 0.1 * dice.unit().powi(3);
            Test { cautious_p: p + 0.03 * dice.unit().powi(3), ..Test::new(1.0, p) }
        });
        let cautious = holm(&tests.map(|test| test.cautious_p));
        for (adjusted, cautious) in adjust(&tests).iter().zip(cautious) {
            assert_eq!(adjusted.p_holm < LEVEL, cautious < LEVEL, "{tests:?}");
        }
    }
}

#[test]
fn values_that_never_vary_give_an_answer_where_scipy_gives_nan() {
    assert_eq!(wilcoxon(&[0.0; 20]).p, 1.0);
    assert_eq!(t_test(&[0.0; 20], Correction::NONE).unwrap().p, 1.0);
    assert_eq!(t_test(&[0.5; 20], Correction::NONE).unwrap().p, 0.0);
    assert_eq!(friedman(&vec![vec![0.5; 20]; 3]).unwrap().p, 1.0);
    assert_eq!(kendall_tau_b(&Ordinal::new([1.0; 3]), &Ordinal::new([1.0, 2.0, 3.0])), None);
}

#[test]
fn rounding_error_does_not_break_a_tie() {
    assert_eq!(differences(&[0.3, 0.8, 0.1 + 0.2], &[0.2, 0.7, 0.3]), [0.1, 0.1, 0.0]);
}
