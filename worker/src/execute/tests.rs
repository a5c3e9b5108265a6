//! Whole tasks, from a recipe or a table to an outcome.

use std::sync::Arc;
use std::time::Duration;

use bakeoff_data::{Column, Dataset, Population, Recipe};
use bakeoff_learn::{Cancel, Context, IdleThreads, Metric, ModelSpec};
use bakeoff_shared::{ContentHash, Curves, DatasetId, Evaluation, ModelDef, Origin, Outcome};
use bakeoff_shared::{Protocol, Scored, Task, TaskId, Times};

use super::{Executor, partition};

fn recipe() -> Recipe {
    Recipe { points: 202, noise: 5.0, ..Recipe::default() }
}

fn task(model: &str, recipe: Recipe, evaluation: Evaluation) -> Task {
    let outside = ModelSpec { family: model.to_owned(), ..ModelSpec::default() };
    let spec = ModelSpec::builtin(model).unwrap_or(outside);
    let model = Arc::new(ModelDef { name: model.to_owned(), spec, python: None });
    let origin = Origin::Generated(recipe);
    Task { id: TaskId([0; 16]), dataset: DatasetId([1; 16]), origin, evaluation, model }
}

fn under(protocol: Protocol) -> Evaluation {
    Evaluation { protocol, ..Evaluation::default() }
}

fn on_file(model: &str, evaluation: Evaluation) -> Task {
    let origin = Origin::File { content: ContentHash([0; 32]), scale: true };
    Task { origin, ..task(model, recipe(), evaluation) }
}

/// A numeric column with gaps, and a categorical one that gives the class away.
fn file() -> Dataset {
    let mut file = Population::new(&recipe(), 0).sample();
    let categories = Some(vec!["no".to_owned(), "yes".to_owned()]);
    file.columns[1] = Column { name: "answer".to_owned(), categories };
    file.features.column_mut(0).iter_mut().step_by(5).for_each(|value| *value = f64::NAN);
    file.features.column_mut(1).iter_mut().zip(&file.labels).for_each(|(x, &y)| *x = y.into());
    file
}

fn outcome(task: &Task, file: Option<Dataset>) -> Option<Outcome> {
    Executor::new(None).run(task, file.map(Arc::new), &Context::default())
}

fn scored(outcome: Option<Outcome>) -> Scored {
    match outcome {
        Some(Outcome::Ok(scored)) => *scored,
        other => panic!("{other:?}"),
    }
}

fn assert_fails(outcome: Option<Outcome>, cause: &str) {
    assert!(matches!(&outcome, Some(Outcome::Failed(text)) if text.contains(cause)), "{outcome:?}");
}

fn tested(scored: &Scored) -> u64 {
    scored.folds.iter().flat_map(|fold| &fold.confusion).sum()
}

fn accuracy(scored: &Scored) -> Option<f64> {
    Metric::Accuracy.of_labels(&scored.folds[0].confusion)
}

#[test]
fn each_protocol_trains_and_tests_on_the_rows_that_it_should() {
    let fresh = Evaluation { test_points: Some(1000), ..Evaluation::default() };
    for (evaluation, trained, tests) in [
        (under(Protocol::Holdout), vec![151], 51),
        (under(Protocol::TimeOrdered), vec![151], 51),
        (under(Protocol::Kfold), vec![161, 161, 162, 162, 162], 202),
        (under(Protocol::Prequential), vec![202], 202),
        (fresh, vec![202], 1000),
    ] {
        let scored = scored(outcome(&task("nb", recipe(), evaluation), None));
        assert!(scored.folds.iter().map(|fold| fold.n_train).eq(trained), "{evaluation:?}");
        assert_eq!(tested(&scored), tests);
        assert!(scored.times.train > 0.0 && scored.times.test > 0.0);
        assert!(scored.facts.r_value.is_some() && scored.facts.bayes_error.is_some());
        assert!(scored.curves.roc.is_empty());
    }
}

#[test]
fn a_result_does_not_depend_on_what_ran_before() {
    let first = task("nb_tuned", recipe(), Evaluation::default());
    let tasks = [
        first.clone(),
        task("rf", recipe(), Evaluation::default()),
        task("nb", recipe(), under(Protocol::Kfold)),
        Task { dataset: DatasetId([2; 16]), ..first.clone() },
        first,
    ];
    let timeless = |outcome| Scored { times: Times::default(), ..scored(outcome) };
    let mut executor = Executor::new(None);
    for task in &tasks {
        assert_eq!(
            timeless(executor.run(task, None, &Context::default())),
            timeless(outcome(task, None))
        );
    }
}

#[test]
fn bayes_has_no_regret_and_errs_as_often_as_the_distribution_says() {
    let evaluation = Evaluation { test_points: Some(10_000), ..Evaluation::default() };
    let scored =
        scored(outcome(&task("bayes", Recipe { noise: 30.0, ..recipe() }, evaluation), None));
    assert_eq!(accuracy(&scored), scored.bayes_accuracy);
    assert!((1.0 - accuracy(&scored).unwrap() - scored.facts.bayes_error.unwrap()).abs() < 0.02);
}

#[test]
fn label_noise_reaches_training_rows_only() {
    let noisy = task("tree", Recipe { label_noise: 0.4, ..recipe() }, Evaluation::default());
    let clean = task("tree", recipe(), Evaluation::default());
    let seen = |task: &Task| partition(task.dataset, &task.origin, &task.evaluation, None).unwrap();
    let ((noisy_rows, splits), (clean_rows, _)) = (seen(&noisy), seen(&clean));
    let flipped = |rows: &[usize]| {
        rows.iter().filter(|&&row| noisy_rows.labels[row] != clean_rows.labels[row]).count()
    };
    assert!(flipped(&splits[0].train) > 40 && flipped(&splits[0].test) == 0);

    let (noisy, clean) = (scored(outcome(&noisy, None)), scored(outcome(&clean, None)));
    let positives = |scored: &Scored| scored.folds[0].confusion[2..].iter().sum::<u64>();
    assert_eq!(positives(&noisy), positives(&clean));
    assert!(accuracy(&noisy) < accuracy(&clean));
}

#[test]
fn a_file_is_preprocessed_and_gets_curves_and_importance_by_its_own_columns() {
    let evaluation = Evaluation { importance: true, ..under(Protocol::Kfold) };
    let scored = scored(outcome(&on_file("logistic", evaluation), Some(file())));
    assert_eq!((accuracy(&scored), scored.facts.r_value), (Some(1.0), Some(0.0)));
    assert_eq!((scored.curves.roc.len(), scored.curves.roc[1]), (Curves::MAX_POINTS, [0.0, 1.0]));
    assert_eq!(scored.bayes_accuracy, None);
    let [(_, idle), (name, telling)] = &scored.importance[..] else { panic!("two columns") };
    assert!(name == "answer" && *telling > 0.4 && idle.abs() < 0.01);
}

#[test]
fn accuracy_over_time_ends_at_the_accuracy() {
    let scored =
        scored(outcome(&on_file("perceptron", under(Protocol::Prequential)), Some(file())));
    let line = &scored.curves.accuracy_over_time;
    assert!(line.len() <= Curves::MAX_POINTS && accuracy(&scored) > Some(0.9));
    assert_eq!(line.last(), Some(&[202.0, accuracy(&scored).unwrap() as f32]));
}

#[test]
fn what_cannot_run_fails_with_its_cause() {
    let fresh = Evaluation { test_points: Some(10), ..under(Protocol::Kfold) };
    assert_fails(outcome(&task("nb", recipe(), fresh), None), "`test_points`");
    assert_fails(
        outcome(&task("rf", recipe(), under(Protocol::Prequential)), None),
        "one row at a time",
    );
    assert_fails(
        outcome(&task("oracle", recipe(), Evaluation::default()), None),
        "no model `oracle`",
    );
    assert_fails(
        outcome(&on_file("bayes", Evaluation::default()), Some(file())),
        "true distribution",
    );
}

#[test]
fn a_panic_is_a_failure_with_its_message() {
    let mut broken = file();
    broken.labels.fill(7);
    let task = on_file("nb", Evaluation::default());
    assert_fails(outcome(&task, Some(broken)), "panicked: index out of bounds");
}

#[test]
fn a_late_task_times_out_and_a_cancelled_one_has_no_outcome() {
    let task = task("gbdt_tuned", recipe(), Evaluation::default());
    let cancel = Cancel::default();
    let context = |timeout| Context::new(cancel.clone(), timeout, IdleThreads::default());
    let late = Executor::new(None).run(&task, None, &context(Some(Duration::from_micros(100))));
    assert!(matches!(late, Some(Outcome::Timeout(_))), "{late:?}");
    cancel.cancel();
    assert_eq!(Executor::new(None).run(&task, None, &context(None)), None);
}
