//! The Rust interface, as a program would use it.

use std::num::NonZeroUsize;
use std::time::Duration;

use bakeoff::{CampaignSpec, CancellationToken, Control, DataSpec, Error, Event, Measure, Results};
use bakeoff::{FitOptions, FittedModel, Run, Selection, StoreError, SweepSpec, Values};

use crate::harness::Folder;

fn control<'a>() -> Control<'a> {
    Control::new().threads(NonZeroUsize::MIN)
}

#[test]
fn columns_in_memory_give_typed_results_and_a_database_that_stands_alone() {
    let x: Vec<_> = (0..40).map(|at| f64::from(at * 37 % 41)).collect();
    let class = |&x: &f64| Some(if x > 25.0 { "high" } else { "low" }.to_owned());
    let y = Values::Texts(x.iter().map(class).collect());
    let data = DataSpec::columns("mine", vec![("x".into(), Values::Numbers(x)), ("y".into(), y)]);
    let campaign = CampaignSpec::new("c").data(data).models(["tree", "majority"]).build().unwrap();
    let folder = Folder::new();
    let results = Run::new(campaign, folder.path("c.db")).wait(&mut control()).unwrap();

    let (mut stored, mut counted) = (Vec::new(), Vec::new());
    results.for_each_task(|task| stored.push(task.measures[Measure::G_MEAN])).unwrap();
    let count = |task: &bakeoff::TaskPredictions| {
        assert_eq!(task.classes, ["low", "high"]);
        counted.push(Measure::G_MEAN.of(&task.folds[0].prediction, &task.folds[0].truth));
        Ok::<_, Error>(())
    };
    results.for_each_prediction(&Selection::default(), &mut control(), count).unwrap();
    assert!(stored == counted && stored[0] > Some(0.8) && stored[1] == Some(0.0), "{stored:?}");
    folder.ok("verify c.db");
}

/// Forty rows with weights. The class follows `x` loosely, and `plan` says nothing.
fn weighted(folder: &Folder) -> Results {
    let numbers = |of: fn(u32) -> u32| Values::Numbers((0..40).map(|at| of(at).into()).collect());
    let plans = (0..40).map(|at| Some(["basic", "gold"][at % 2].to_owned()));
    let columns = [
        ("x", numbers(|at| at)),
        ("plan", Values::Texts(plans.collect())),
        ("w", numbers(|at| 1 + at % 4)),
        ("y", numbers(|at| u32::from(at + at * 7 % 20 > 34))),
    ];
    let mut data = DataSpec::columns("mine", columns.map(|(name, it)| (name.into(), it)).into());
    data.options.weight = Some("w".into());
    let campaign = CampaignSpec::new("c").data(data).models(["logistic", "nb"]).repetitions(3);
    Run::new(campaign.build().unwrap(), folder.path("c.db")).wait(&mut control()).unwrap()
}

#[test]
fn filters_add_up_and_narrow_the_predictions_whose_weights_give_back_the_scores() {
    let folder = Folder::new();
    let results = weighted(&folder).filtered("model = 'nb' -- alone").unwrap();
    let results = results.filtered("repetition = 0 OR repetition = 2").unwrap();
    let (mut stored, mut scored) = (Vec::new(), Vec::new());
    results.for_each_task(|task| stored.push(task.measures[Measure::BRIER])).unwrap();
    let score = |task: &bakeoff::TaskPredictions| {
        let (fold, weights) = (&task.folds[0], task.weights(&task.folds[0]));
        scored.push(Measure::BRIER.of_weighted(&fold.prediction, &fold.truth, weights.as_deref()));
        Ok::<_, Error>(())
    };
    results.for_each_prediction(&Selection::default(), &mut control(), score).unwrap();
    assert!(stored.len() == 2 && stored[0].is_some() && stored == scored, "{stored:?} {scored:?}");
}

#[test]
fn a_chosen_model_predicts_every_row_of_columns_in_memory_and_warns_of_unseen_categories() {
    let folder = Folder::new();
    let (model, _) = weighted(&folder).fit(&FitOptions::default(), &mut control()).unwrap();
    model.save(folder.path("m")).unwrap();
    let model = FittedModel::load(folder.path("m")).unwrap();
    assert_eq!(model.params().count(), model.recipe().members.len());

    let plans = Values::Texts(vec![Some("platinum".into()), None, Some("gold".into())]);
    let columns =
        vec![("plan".into(), plans), ("x".into(), Values::Numbers(vec![0.0, f64::NAN, 39.0]))];
    let mut warnings = Vec::new();
    let mut control = control().observe(|event| {
        if let Event::Warning(warning) = event {
            warnings.push(warning.to_owned());
        }
    });
    let labels = model.predict_columns(columns, &mut control).unwrap().labels;
    drop(control);
    let named: Vec<_> = labels.iter().map(|&label| &*model.classes()[label as usize]).collect();
    assert!(matches!(named[..], ["0", _, "1"]), "{named:?}");
    assert!(matches!(&warnings[..], [only] if only.contains("\"plan\"")), "{warnings:?}");
}

#[test]
fn a_budget_ends_a_run_that_could_never_give_anything_to_fit() {
    let campaign =
        CampaignSpec::new("c").sweep(SweepSpec::new("s")).models(["rf"]).repetitions(1_000_000);
    let folder = Folder::new();
    let run = Run::new(campaign.build().unwrap(), folder.path("c.db"));
    let results = run.budget(Duration::ZERO).leaving_time_to_fit().wait(&mut control()).unwrap();
    assert!(results.counts().unwrap().pending > 0);
}

#[test]
fn a_run_that_its_observer_cancels_resumes() {
    let campaign =
        CampaignSpec::new("c").sweep(SweepSpec::new("s")).models(["rf"]).repetitions(1_000_000);
    let folder = Folder::new();
    let run_a_while = |run: Run| {
        let (cancel, mut kept) = (CancellationToken::new(), 0);
        let mut control = control().cancel_on(cancel.clone()).observe(|event| match event {
            Event::Started(found) => kept = found.kept,
            Event::Progress(status) if status.counts.done > kept => cancel.cancel(),
            _ => {}
        });
        let Err(Error::Cancelled { pending, total }) = run.wait(&mut control) else {
            panic!("not cancelled")
        };
        drop(control);
        (kept, total - pending)
    };
    let (_, done) = run_a_while(Run::new(campaign.build().unwrap(), folder.path("c.db")));
    let (kept, more) = run_a_while(Run::resume(folder.path("c.db")).unwrap());
    assert!(done > 0 && kept == done && more > done);
}

#[test]
fn errors_can_be_matched() {
    let missing = Results::open(Folder::new().path("absent.db")).err();
    assert!(matches!(missing, Some(Error::Database { cause: StoreError::Missing(_), .. })));
}
