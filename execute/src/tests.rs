//! Whole tasks, from a recipe or a table to an outcome.

use std::sync::{Arc, Barrier, Mutex, mpsc};
use std::time::Duration;

use bakeoff_data::{Column, Dataset, Population, Recipe};
use bakeoff_learn::{Cancel, Context, IdleThreads, LearnerSpec, Measure, PipelineSpec};
use bakeoff_shared::{
    ContentHash, Curves, DatasetId, Evaluation, FactTimes, Keep, NamedModel, Origin,
};
use bakeoff_shared::{Phase, Protocol, TaskId, TaskOutcome, TaskResult, TaskSpec, Times};

use crate::{DataCache, NoOutcome, TaskRunner, partition};

fn runner() -> TaskRunner {
    TaskRunner::new(None, Arc::default())
}

fn timeless(outcome: Option<TaskOutcome>) -> TaskResult {
    TaskResult { times: Times::default(), fact_times: FactTimes::default(), ..scored(outcome) }
}

fn recipe() -> Recipe {
    Recipe { points: 202, noise: 5.0, ..Recipe::default() }
}

fn task(model: &str, recipe: Recipe, evaluation: Evaluation) -> TaskSpec {
    let outside = PipelineSpec::new(LearnerSpec::from_family(model.to_owned(), None));
    let model = Arc::new(NamedModel::new(model, PipelineSpec::builtin(model).unwrap_or(outside)));
    let keep = Keep { predictions: true, ..Keep::default() };
    let origin = Origin::Generated(recipe);
    TaskSpec {
        id: TaskId([0; 16]),
        dataset: DatasetId([1; 16]),
        repetition: 0,
        origin,
        supplement: None,
        evaluation,
        rung: None,
        model,
        keep,
    }
}

fn under(protocol: Protocol) -> Evaluation {
    Evaluation { protocol, ..Evaluation::default() }
}

fn on_file(model: &str, evaluation: Evaluation) -> TaskSpec {
    let origin = Origin::File { content: ContentHash([0; 32]), scale: true };
    TaskSpec { origin, ..task(model, recipe(), evaluation) }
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

fn outcome(task: &TaskSpec, file: Option<Dataset>) -> Option<TaskOutcome> {
    runner().run(task, file.map(Arc::new), &Context::default(), &drop).ok()
}

fn scored(outcome: Option<TaskOutcome>) -> TaskResult {
    match outcome {
        Some(TaskOutcome::Ok(scored)) => *scored,
        other => panic!("{other:?}"),
    }
}

fn assert_fails(outcome: Option<TaskOutcome>, cause: &str) {
    assert!(
        matches!(&outcome, Some(TaskOutcome::Failed(text)) if text.contains(cause)),
        "{outcome:?}"
    );
}

fn tested(scored: &TaskResult) -> u64 {
    scored.folds.iter().flat_map(|fold| &fold.confusion).sum()
}

fn accuracy(scored: &TaskResult) -> Option<f64> {
    Measure::ACCURACY.of_counts(&scored.folds[0].confusion)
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
        TaskSpec { dataset: DatasetId([2; 16]), ..first.clone() },
        first,
    ];
    let mut runner = runner();
    for task in &tasks {
        assert_eq!(
            timeless(runner.run(task, None, &Context::default(), &drop).ok()),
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
    let seen =
        |task: &TaskSpec| partition(task.dataset, &task.origin, &task.evaluation, None).unwrap();
    let ((noisy_rows, splits), (clean_rows, _)) = (seen(&noisy), seen(&clean));
    let flipped = |rows: &[usize]| {
        rows.iter().filter(|&&row| noisy_rows.labels[row] != clean_rows.labels[row]).count()
    };
    assert!(flipped(&splits[0].train) > 40 && flipped(&splits[0].test) == 0);

    let (noisy, clean) = (scored(outcome(&noisy, None)), scored(outcome(&clean, None)));
    let positives = |scored: &TaskResult| scored.folds[0].confusion[2..].iter().sum::<u64>();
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
    let late = runner().run(&task, None, &context(Some(Duration::from_micros(100))), &drop);
    assert!(matches!(late, Ok(TaskOutcome::Timeout(_))), "{late:?}");
    cancel.cancel();
    assert_eq!(runner().run(&task, None, &context(None), &drop), Err(NoOutcome::Cancelled));
}

#[test]
fn threads_prepare_a_data_set_once_and_a_files_overlap_once_for_all_repetitions() {
    let (cache, phases) = (Arc::<DataCache>::default(), Mutex::new(Vec::new()));
    let (note, all_done) = (|phase| phases.lock().unwrap().push(phase), Barrier::new(4));
    let overlap_times = std::thread::scope(|scope| {
        let thread = |repetition| {
            let mut runner = TaskRunner::new(None, cache.clone());
            let context = Context::default();
            runner
                .run(&task("nb", recipe(), Evaluation::default()), None, &context, &note)
                .unwrap();
            all_done.wait();
            let dataset = DatasetId([repetition; 16]);
            let task = TaskSpec { dataset, ..on_file("nb", Evaluation::default()) };
            scored(runner.run(&task, Some(Arc::new(file())), &context, &drop).ok())
                .fact_times
                .overlap
        };
        [0, 1, 2, 3].map(|at| scope.spawn(move || thread(at))).map(|thread| thread.join().unwrap())
    });
    let count = |wanted| phases.lock().unwrap().iter().filter(|&&phase| phase == wanted).count();
    assert_eq!([Phase::Overlap, Phase::BayesError].map(count), [1, 1]);
    assert!(overlap_times[0].is_some() && overlap_times == [overlap_times[0]; 4]);
}

#[test]
fn a_lone_tasks_folds_run_on_an_idle_thread_to_the_same_bits() {
    let task = on_file("rf", Evaluation { importance: true, ..under(Protocol::Kfold) });
    let (idle, (sender, arrivals)) = (IdleThreads::default(), mpsc::channel());
    let (owner, arrivals) = (std::thread::current().id(), Mutex::new(arrivals));
    // The task's own thread stops after its first fold, until another has finished the last.
    let wait_for_help = |phase| match phase {
        Phase::Folds { done: 5, .. } => sender.send(std::thread::current().id()).unwrap(),
        Phase::Folds { done: 1.., .. } if std::thread::current().id() == owner => {
            let helper = arrivals.lock().unwrap().recv_timeout(Duration::from_secs(60));
            assert_ne!(helper.unwrap(), owner);
        }
        _ => {}
    };
    let context = Context::new(Cancel::default(), None, idle.clone());
    let helped =
        idle.lend_while(|| runner().run(&task, Some(Arc::new(file())), &context, &wait_for_help));
    assert_eq!(timeless(helped.ok()), timeless(outcome(&task, Some(file()))));
}

#[test]
fn the_facts_can_be_cancelled_and_the_bayes_error_left_out() {
    let mut task = task("nb", recipe(), Evaluation::default());
    for stop_at in [Phase::Overlap, Phase::BayesError] {
        let (cancel, last) = (Cancel::default(), Mutex::new(None));
        let context = Context::new(cancel.clone(), None, IdleThreads::default());
        let on_phase = |phase| {
            *last.lock().unwrap() = Some(phase);
            if phase == stop_at {
                cancel.cancel();
            }
        };
        assert_eq!(runner().run(&task, None, &context, &on_phase), Err(NoOutcome::Cancelled));
        assert_eq!(*last.lock().unwrap(), Some(stop_at));
    }
    task.keep.bayes_error = false;
    let result = scored(outcome(&task, None));
    assert_eq!((result.facts.bayes_error, result.fact_times.bayes), (None, None));
    assert!(result.fact_times.overlap.is_some());
}
