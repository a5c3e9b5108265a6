//! Specs and their checks, searches, cut-points and importance.

use std::sync::Mutex;

use ndarray::{Array2, ArrayView2, array};

use super::{Fit, Predict, Table, spec};
use crate::Setting::{Choice, Fixed, LogUniform, Uniform};
use crate::Value::{Float, Int};
use crate::measures::{Ranking, Truth};
use crate::trees::Limits;
use crate::tuning::search;
use crate::{
    Context, Error, Estimator, Learner, Measure, Method, Model, Params, PipelineSpec, Threshold,
};
use crate::{Prediction, Result, Seed, Training, Value, permutation_importance};

fn knob(params: &Params, name: &str) -> f64 {
    params.get(name).as_f64().unwrap()
}

fn run(
    spec: &PipelineSpec,
    seed: u64,
    score: impl Fn(&Params) -> Result<Vec<f64>> + Sync,
) -> Result<Params> {
    let score = |candidates: &[Params]| Ok(candidates.iter().map(&score).collect());
    search(spec, &score, Seed(seed), &Context::default()).map(|(winner, _)| winner)
}

fn grid(values: std::ops::Range<i64>) -> PipelineSpec {
    let mut spec = spec("toy", &[("a", Choice(values.map(Int).collect()))]);
    spec.search.method = Method::Grid;
    spec
}

fn candidates(spec: &PipelineSpec) -> Vec<Params> {
    let tried = Mutex::new(Vec::new());
    let note = |params: &Params| {
        tried.lock().unwrap().push(params.clone());
        Ok(vec![0.0])
    };
    run(spec, 0, note).unwrap();
    tried.into_inner().unwrap()
}

#[test]
fn a_checked_spec_has_one_spelling() {
    let checked = |family, name, value| spec(family, &[(name, Fixed(value))]).checked().unwrap();
    assert_eq!(checked("logistic", "C", Int(5)), checked("logistic", "C", Float(5.0)));
    assert_eq!(checked("rf", "n_estimators", Int(5)), checked("rf", "n_estimators", Float(5.0)));
    assert_eq!(checked("logistic", "C", Int(1)), spec("logistic", &[]));
}

#[test]
fn every_tree_model_takes_1_for_one_feature_and_1_point_0_for_all() {
    for family in ["tree", "rf", "extra_trees", "gbdt", "hgb"] {
        let tried = |value| {
            let spec = spec(family, &[("max_features", Fixed(value))]).checked().unwrap();
            Limits::new(&spec.base_params()).unwrap().features_tried(10)
        };
        assert_eq!([Int(1), Float(1.0), Int(3), Float(0.5)].map(tried), [1, 10, 3, 5], "{family}");
    }
}

#[test]
fn a_bad_spec_is_refused_with_the_cause() {
    let cause = |name, setting| spec("logistic", &[(name, setting)]).checked().unwrap_err().message;
    assert!(cause("max_itre", Fixed(Int(5))).contains("did you mean `max_iter`"));
    assert!(cause("c", Fixed(Int(5))).contains("did you mean `C`"));
    assert!(cause("penalty", Fixed(Int(5))).contains("`penalty`; it takes C, tol"));
    assert!(cause("C", Choice(vec![Int(1), Int(0)])).contains("above 0, not 0.0"));
    assert!(cause("C", Choice(vec![])).contains("empty list"));
    assert!(cause("C", Fixed(Float(f64::NAN))).contains("finite"));
    assert!(cause("C", Uniform(2.0, 1.0)).contains("below its second"));
    assert!(cause("C", LogUniform(0.0, 1.0)).contains("above 0"));
    assert!(cause("max_iter", Uniform(10.0, 20.0)).contains("list the values"));
    for (name, cause) in [("nb", "nothing to search"), ("nb_tuned", "cannot cover a range")] {
        let mut spec = spec(name, &[]);
        spec.search.method = Method::Grid;
        assert!(spec.checked().unwrap_err().message.contains(cause));
    }
}

#[test]
fn only_untuned_nb_and_perceptron_learn_online() {
    let mut names = PipelineSpec::builtin_names();
    names.retain(|name| spec(name, &[]).learns_online());
    assert_eq!(names, ["nb", "perceptron"]);
}

#[test]
fn random_candidates_fill_their_ranges_evenly() {
    let mut spec = spec("toy", &[("a", LogUniform(1e-4, 1.0)), ("b", Uniform(2.0, 4.0))]);
    spec.search.candidates = 1000;
    let tried = candidates(&spec);
    let below = |name, limit| tried.iter().filter(|params| knob(params, name) < limit).count();
    assert_eq!(
        [below("a", 1e-4), below("a", 1.0), below("b", 2.0), below("b", 4.0)],
        [0, 1000, 0, 1000]
    );
    assert!(below("a", 1e-2).abs_diff(500) < 50 && below("b", 2.5).abs_diff(250) < 50);
}

#[test]
fn every_method_tries_each_combination_of_short_lists_once() {
    for method in [Method::Grid, Method::Random, Method::Tpe] {
        let list = |length| Choice((0..length).map(Int).collect());
        let mut spec = spec("toy", &[("a", list(4)), ("b", list(5))]);
        spec.search.method = method;
        let mut tried: Vec<_> =
            candidates(&spec).iter().map(|p| (5.0 * knob(p, "a") + knob(p, "b")) as u8).collect();
        tried.sort_unstable();
        assert!(tried.into_iter().eq(0..20), "{method:?}");
    }
}

#[test]
fn the_first_best_wins_and_a_loss_is_minimised() {
    let mut spec = grid(0..5);
    let score = |params: &Params| Ok(vec![[0.5, 0.9, 0.1, 0.9, 0.1][knob(params, "a") as usize]]);
    assert_eq!(knob(&run(&spec, 0, score).unwrap(), "a"), 1.0);
    spec.search.objectives = vec![Measure::LOG_LOSS];
    assert_eq!(knob(&run(&spec, 0, score).unwrap(), "a"), 2.0);
}

#[test]
fn a_failed_candidate_loses_and_a_search_fails_when_all_do() {
    let score = |params: &Params| match knob(params, "a") {
        a if a < 2.0 => Ok(vec![a]),
        a => Err(Error::Failed(format!("{a} is too many"))),
    };
    assert_eq!(knob(&run(&grid(0..4), 0, score).unwrap(), "a"), 1.0);
    assert!(run(&grid(2..4), 0, score).unwrap_err().to_string().ends_with("2 is too many"));
    assert_eq!(run(&grid(0..4), 0, |_| Err(Error::TimedOut)), Err(Error::TimedOut));
}

#[test]
fn several_objectives_record_the_pareto_set_and_pick_its_nearest_to_the_ideal() {
    let mut spec = grid(0..4);
    spec.search.objectives = vec![Measure::RECALL, Measure::BRIER];
    let scores = [[0.9, 0.4], [0.7, 0.3], [0.8, 0.2], [0.5, 0.1]];
    let score = |params: &Params| Ok(scores[knob(params, "a") as usize].to_vec());
    let score = |candidates: &[Params]| Ok(candidates.iter().map(score).collect());
    let (winner, pareto) = search(&spec, &score, Seed(0), &Context::default()).unwrap();
    assert_eq!(knob(&winner, "a"), 2.0);
    assert!(pareto.iter().map(|(_, scores)| scores).eq([&scores[0], &scores[2], &scores[3]]));
}

#[test]
fn tpe_gets_much_nearer_an_optimum_than_random_search() {
    let mut spec = grid(0..3);
    spec.settings.extend([("b".into(), Uniform(0.0, 1.0)), ("c".into(), Uniform(0.0, 1.0))]);
    spec.search.candidates = 50;
    let loss = |p: &Params| 0.1 * knob(p, "a") + (knob(p, "b") - 0.3).hypot(knob(p, "c") - 0.8);
    let mut total_loss = |method| -> f64 {
        spec.search.method = method;
        (0..20).map(|seed| loss(&run(&spec, seed, |p| Ok(vec![-loss(p)])).unwrap())).sum()
    };
    let (tpe, random) = (total_loss(Method::Tpe), total_loss(Method::Random));
    assert!(tpe < 0.6 * random, "{tpe} against {random}");
}

#[test]
fn each_rule_cuts_midway_between_the_scores_where_it_peaks() {
    let scores = array![8.0, 7.0, 6.0, 5.0, 4.0, 3.0];
    let truth = Truth { labels: &[1, 1, 0, 1, 1, 0], weights: None };
    let ranking = Ranking::new(scores.view(), truth, 1).unwrap();
    assert!((ranking.youden_cut() - 6.5).abs() < 1e-12);
    assert!((ranking.f1_cut() - 3.5).abs() < 1e-12);
}

#[test]
fn a_cut_point_recovers_a_minority_that_the_default_rule_ignores() {
    let mut table = Table::boxes(400, 2);
    table.y.iter_mut().skip(1).step_by(4).for_each(|label| *label = 0);
    let mut spec = spec("logistic", &[("C", Fixed(Float(1e-4)))]);
    let recall =
        |spec: &PipelineSpec| Measure::RECALL.of(&table.predict(spec).unwrap(), table.truth());
    assert_eq!(recall(&spec), Some(0.0));
    spec.cut_point = Some(Threshold::Youden);
    assert!(recall(&spec) > Some(0.6));
    let fitted = table.fit(Estimator::new(&spec).unwrap(), &Context::default()).unwrap();
    assert!(matches!(fitted.params.get("cut_point"), Value::Float(0.2..0.3)));
    assert!(Table::boxes(30, 3).predict(&spec).unwrap_err().to_string().contains("two classes"));
}

#[test]
fn an_outside_learner_s_bad_scores_are_a_failure_with_its_cause() {
    for (columns, score, cause) in [(2, f64::NAN, "not finite"), (1, 1.0, "of 2 classes")] {
        let answer = move |x: ArrayView2<f64>| {
            Prediction::most_probable(Array2::from_elem((x.nrows(), columns), score))
        };
        let fit = move |_: Training| Ok(Box::new(Predict(answer)) as Box<dyn Model>);
        let build = |_: &Params| Ok(Box::new(Fit(fit)) as Box<dyn Learner>);
        let failure =
            Table::boxes(40, 2).fit(Estimator::external(&grid(0..2), &build), &Context::default());
        assert!(failure.is_err_and(|error| error.to_string().contains(cause)));
    }
}

#[test]
fn only_the_informative_column_is_important() {
    let (table, spec, context) = (Table::boxes(800, 2), spec("nb", &[]), Context::default());
    let fitted = table.fit(Estimator::new(&spec).unwrap(), &context).unwrap();
    let importance = |context| {
        permutation_importance(&fitted, table.test_rows(), table.truth(), Seed(0), context)
    };
    let losses = importance(&context).unwrap();
    assert!(losses[0] > 0.3 && losses[1..].iter().all(|loss| loss.abs() < 0.02), "{losses:?}");
    assert_eq!(importance(&Context::with_idle_threads(2)), Ok(losses));
}
