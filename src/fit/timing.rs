//! How long choosing and refitting will take, so that a search can leave time for them.

use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Duration;

use super::files_of;
use super::trials::{Trial, Trials, is_eligible};
use crate::{Campaign, Results};

/// The most of a budget that is kept for refitting the best model, and for the other leaders.
const MOST_FOR_BEST: f64 = 0.6;
const MOST_FOR_OTHERS: f64 = 0.1;
/// The time to read one cell of a file back from its database.
const SECONDS_PER_CELL: f64 = 3e-8;
/// Time grows as the rows to a power: the least, the usual one, and the most.
const EXPONENTS: [f64; 3] = [1.05, 1.15, 2.0];
/// The growth of a shorter fit says more about the machine than about the model.
const SHORTEST_TIMED: f64 = 0.01;
/// By how much an estimate may be short.
const MARGIN: f64 = 1.15;
/// What a further thread adds to the speed of a fit.
const THREAD_GAIN: f64 = 0.6;

/// Whether running the campaign could give [`Results::fit`] anything to choose.
pub(crate) fn has_candidates(campaign: &Campaign) -> bool {
    let mut models = campaign.named_models().iter();
    files_of(campaign).next().is_some()
        && models.any(|model| is_eligible(model) && !model.pipeline.is_baseline())
}

/// How long [`Results::fit`] should be left, of a budget of `whole`. `None` while there is nothing to
/// choose.
pub(crate) fn time_to_fit(
    database: &Path,
    whole: Duration,
    threads: NonZeroUsize,
) -> Option<Duration> {
    let results = Results::open(database).ok()?;
    let source = files_of(results.campaign()).next()?;
    let (trials, file) =
        (Trials::read(&results, source, threads).ok()?, results.campaign().file(source)?);
    let most = MOST_FOR_BEST * whole.as_secs_f64();
    let evidence = trials.evidence(most)?;
    let learners = || evidence.first_trials().filter(|trial| !trial.is_baseline());
    learners().next()?;
    let mut leaders = trials.leaders(learners(), most).map(|trial| trials.seconds(trial));
    let best = leaders.next().unwrap_or(most);
    let others = leaders.sum::<f64>().min(MOST_FOR_OTHERS * whole.as_secs_f64());
    let reading = SECONDS_PER_CELL * (file.rows * file.columns) as f64;
    Duration::try_from_secs_f64(reading + evidence.seconds_to_select() + best + others).ok()
}

/// How long one model would take to fit on `rows`, by its trials. It carries on the slowest growth
/// that they have shown, since noise can make any one step look steep.
pub(super) fn refit_seconds<'a>(
    rows: usize,
    threads: NonZeroUsize,
    trials: impl DoubleEndedIterator<Item = &'a Trial>,
) -> Option<f64> {
    let mut trials = trials.rev();
    let last = trials.next()?;
    let exponents = trials.filter(|it| it.train_rows <= last.train_rows / 2.0).map(|smaller| {
        (last.seconds / smaller.seconds).ln() / (last.train_rows / smaller.train_rows).ln()
    });
    let [least, usual, most] = EXPONENTS;
    let exponent = match last.seconds < SHORTEST_TIMED {
        true => least,
        false => exponents.reduce(f64::min).map_or(usual, |it| it.clamp(least, most)),
    };
    let speed = 1.0 + THREAD_GAIN * (threads.get() - 1) as f64;
    Some(MARGIN * last.seconds * (rows as f64 / last.train_rows).powf(exponent) / speed)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::{DatasetId, ModelChoice};

    /// Each is the training rows and the seconds that they took.
    fn estimate(timings: &[(f64, f64)], rows: usize) -> f64 {
        let model = Arc::new(ModelChoice::from("nb").resolve().expect("it is built in"));
        let trial = |&(train_rows, seconds): &(f64, f64)| Trial {
            model: model.clone(),
            position: 0,
            dataset: DatasetId([0; 16]),
            level: 0,
            score: 0.0,
            folds: 1,
            train_rows,
            test_rows: 1,
            seconds,
        };
        let trials: Vec<_> = timings.iter().map(trial).collect();
        refit_seconds(rows, NonZeroUsize::MIN, trials.iter()).unwrap_or(f64::NAN) / MARGIN
    }

    #[test]
    fn a_refits_time_follows_steady_growth_and_not_one_slow_step() {
        let quadratic = [(1e3, 0.1), (4e3, 1.6), (16e3, 25.6)];
        assert!((estimate(&quadratic, 32_000) - 102.4).abs() < 1e-6);
        let linear_but_for_noise = [(1e3, 0.1), (4e3, 0.2), (16e3, 1.6)];
        assert!((3.2..3.4).contains(&estimate(&linear_but_for_noise, 32_000)));
    }
}
