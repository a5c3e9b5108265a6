//! The Rust interface, as a program would use it.

use std::num::NonZeroUsize;

use bakeoff::{CampaignSpec, CancellationToken, Control, DataSpec, Error, Event, Measure, Results};
use bakeoff::{Run, Selection, StoreError, SweepSpec, Values};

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
