//! What a campaign will cost, from the times of a sample of its tasks.
//!
//! Each model's tasks are drawn with chances in proportion to the size of their data. Its seconds
//! for each value in the sample, times the values in all its tasks, then estimate its total without
//! bias, whatever the true growth of its time (Hansen and Hurwitz's estimator).

mod sample;
mod timing;

use std::num::NonZeroUsize;
use std::time::Duration;

use bakeoff_shared::learn::mean;

use crate::{Control, Result, Run};
use sample::Stratum;
use timing::Timing;

/// The share by which the same work takes more or less time from one run to the next.
const DRIFT: f64 = 0.15;

/// The CPU time of a whole campaign on this machine, in seconds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    pub cpu_seconds: f64,
    /// The least that is likely.
    pub low: f64,
    /// The most that is likely. `None` if some model is [unfinished](Self::unfinished).
    pub high: Option<f64>,
    /// The tasks that were timed.
    pub timed: usize,
    /// The models of which no task ended in the time allowed. They count for what they had used.
    pub unfinished: Vec<String>,
    /// The longest of the tasks that were timed.
    pub longest_task: f64,
}

impl Run {
    /// Times a sample of the tasks for at most `time`, and writes nothing.
    pub fn estimate(&self, time: Duration, control: &mut Control) -> Result<Estimate> {
        let strata = sample::draw(self.loaded.campaign.plan(), self.loaded.campaign.named_models());
        let timings = timing::time(self, &strata, time, control)?;
        Ok(Estimate::of(&strata, &timings))
    }
}

impl Estimate {
    /// How long `cpu_seconds` of these tasks take by the clock, if every core is kept busy.
    pub fn wall_seconds(&self, cpu_seconds: f64, cores: NonZeroUsize) -> f64 {
        (cpu_seconds / cores.get() as f64).max(self.longest_task.min(cpu_seconds))
    }

    /// `timings` has those of each stratum.
    fn of(strata: &[Stratum], timings: &[Vec<Timing>]) -> Self {
        let (mut parts, mut unfinished) = (Vec::new(), Vec::new());
        let (mut rates_of_models, mut untimed_size) = (Vec::new(), 0.0);
        for (stratum, timings) in strata.iter().zip(timings) {
            let rates = rates(timings);
            match mean(rates.iter().copied()) {
                Some(rate) => rates_of_models.push(rate),
                None => untimed_size += stratum.size,
            }
            parts.extend(Part::of(&rates, stratum.size));
            if !timings.is_empty() && timings.iter().all(|timing| !timing.is_whole) {
                unfinished.push(stratum.model.clone());
            }
        }
        // The models that had no turn are taken to be like those that had.
        parts.extend(Part::of(&rates_of_models, untimed_size));

        let total = parts.iter().fold(0.0, |sum, part| sum + part.seconds);
        let margin = parts.iter().fold(0.0, |sum, part| part.margin.hypot(sum));
        let factor = 1.0 + DRIFT + if total > 0.0 { margin / total } else { 0.0 };
        let all = || timings.iter().flatten();
        let timed = all().filter(|timing| timing.is_whole).count();
        Self {
            cpu_seconds: total,
            low: total / factor,
            high: (unfinished.is_empty() && timed > 0).then_some(total * factor),
            timed,
            unfinished,
            longest_task: all().map(|timing| timing.seconds).fold(0.0, f64::max),
        }
    }
}

/// Seconds for each value. A task that was cut off tells nothing unless it was already a slow one.
fn rates(timings: &[Timing]) -> Vec<f64> {
    let rate = |timing: &Timing| timing.seconds / timing.size;
    let usual = mean(timings.iter().filter(|timing| timing.is_whole).map(rate));
    timings.iter().filter(|&it| it.is_whole || Some(rate(it)) > usual).map(rate).collect()
}

/// One model's share of the total.
struct Part {
    seconds: f64,
    margin: f64,
}

impl Part {
    fn of(rates: &[f64], size: f64) -> Option<Self> {
        let (rate, n) = (mean(rates.iter().copied())?, rates.len() as f64);
        let margin = if rates.len() == 1 {
            rate
        } else {
            let variance = rates.iter().map(|own| (own - rate).powi(2)).sum::<f64>() / (n - 1.0);
            // Close to Student's 95% quantile, from three values on.
            (2.0 + 4.0 / (n - 1.0)) * (variance / n).sqrt()
        };
        Some(Self { seconds: rate * size, margin: margin * size })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn estimate(timings: &[&[(f64, bool)]]) -> Estimate {
        let stratum =
            |model: usize| Stratum { model: model.to_string(), size: 1000.0, draws: Vec::new() };
        let timing = |&(seconds, is_whole): &(f64, bool)| Timing { seconds, size: 10.0, is_whole };
        let timings: Vec<Vec<_>> =
            timings.iter().map(|own| own.iter().map(timing).collect()).collect();
        Estimate::of(&(0..timings.len()).map(stratum).collect::<Vec<_>>(), &timings)
    }

    #[test]
    fn the_sample_is_scaled_up_and_its_spread_widens_the_range() {
        let steady = estimate(&[&[(5.0, true), (5.0, true), (0.1, false)], &[(2.5, true); 3]]);
        assert_eq!((steady.cpu_seconds, steady.timed), (750.0, 5));
        assert_eq!(steady.high, Some(750.0 * (1.0 + DRIFT)));
        let erratic = estimate(&[&[(2.5, true), (7.5, true)], &[(2.5, true); 3]]);
        assert!(erratic.cpu_seconds == 750.0 && erratic.low < steady.low / 2.0);
    }

    #[test]
    fn a_model_that_never_ends_leaves_no_upper_bound_and_one_with_no_turn_is_like_the_rest() {
        let estimate = estimate(&[&[(2.5, true)], &[(7.5, false)], &[]]);
        assert_eq!((estimate.cpu_seconds, estimate.high), (1500.0, None));
        assert_eq!(estimate.unfinished, ["1"]);
    }

    #[test]
    fn no_number_of_cores_is_faster_than_the_longest_task() {
        let estimate = estimate(&[&[(5.0, true)]]);
        let on = |cores| estimate.wall_seconds(500.0, NonZeroUsize::new(cores).expect("some"));
        assert_eq!([on(10), on(1000)], [50.0, 5.0]);
    }
}
