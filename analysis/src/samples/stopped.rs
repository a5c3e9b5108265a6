//! The samples of a campaign that stops models once they are beaten.
//!
//! Hard cells and close rivals have the most repetitions, so a plain mean would lean towards them.
//! Here each cell is a stratum of equal weight. Two models are compared on the repetitions that they
//! share, with the intervals and tests of the stopping rule, which hold wherever it stopped.

use bakeoff_shared::learn::Measure;
use bakeoff_shared::{Interval, Unseen, sequential_p};

use super::{Basis, Design, Samples};
use crate::paired::Paired;
use crate::stats::{Estimate, LEVEL, Test, mean, snap, variance};

/// One model's values by cell, then by data set. All models have the same places.
#[derive(Clone, Default)]
pub(super) struct Runs(Vec<Vec<Option<f64>>>);

/// Runs as one plain sample whose mean has the same value and the same variance.
struct Equivalent {
    n: u32,
    mean: f64,
    squares: f64,
}

impl Samples<'_> {
    /// Adds the later repetitions of the cells to the samples of their first round.
    pub(super) fn with_later_rounds(mut self, paired: &Paired) -> Self {
        let (table, measure) = (paired.table, paired.quantity.measure());
        let (Some(races), Some(measure)) = (&table.races, measure) else { return self };
        let all = Runs::of_models(paired, measure);
        let means = Runs::means(&all, measure);
        for ((sample, runs), mean) in self.models.iter_mut().zip(all).zip(means) {
            (sample.mean, sample.runs) = (mean.unwrap_or(sample.mean), runs);
        }
        let cells = table.cells_of(&paired.datasets);
        let design = Design::Stopped {
            cells: cells.len(),
            datasets: cells.iter().map(|&cell| table.by_cell[cell].len()).sum(),
            first_round: races.rule.first_round(),
        };
        let unseen = Unseen::of(measure, table.costs.as_ref().map(|costs| &costs.table));
        Self { design, basis: Basis::Stopped(unseen), ..self }
    }
}

impl Runs {
    pub(super) fn of_models(paired: &Paired, measure: Measure) -> Vec<Self> {
        let cells = paired.table.cells_of(&paired.datasets);
        let datasets = || cells.iter().map(|&cell| paired.table.by_cell[cell].iter());
        let models = paired.models.iter().map(|model| {
            Self(datasets().map(|own| own.map(|&d| model.value(measure, d)).collect()).collect())
        });
        models.collect()
    }

    /// Each model's mean over the cells.
    ///
    /// A model that stopped early met only the first draws of its cell, which may have been easy or
    /// hard. The model that ran longest shows which, and a regression on it takes that luck out.
    pub(super) fn means(all: &[Self], measure: Measure) -> Vec<Option<f64>> {
        let longest = |cell: usize| {
            all.iter().map(|runs| &runs.0[cell]).max_by_key(|run| run.iter().flatten().count())
        };
        let guides: Vec<_> = (0..all.first().map_or(0, |runs| runs.0.len())).map(longest).collect();
        let [least, most] = measure.range();
        let of_model = |runs: &Self| {
            let cells = runs.0.iter().zip(&guides);
            mean(cells.filter_map(|(own, &guide)| Some(guided(own, guide?)?.clamp(least, most))))
        };
        all.iter().map(of_model).collect()
    }

    pub(super) fn minus(&self, other: &Self) -> Self {
        self.combined(other, |own, other| snap(own - other))
    }

    /// The mean of some models, where they all have a value.
    pub(super) fn average<'a>(all: impl Iterator<Item = &'a Self>) -> Self {
        let next = |(mean, before): (Self, f64), runs: &Self| match before {
            0.0 => (runs.clone(), 1.0),
            _ => (mean.combined(runs, |mean, x| mean + (x - mean) / (before + 1.0)), before + 1.0),
        };
        all.fold((Self::default(), 0.0), next).0
    }

    pub(super) fn estimate(&self, unseen: Unseen) -> Option<Estimate> {
        let Equivalent { n, mean, squares } = self.equivalent()?;
        let interval = Interval::sequential(n, mean, squares, unseen, LEVEL);
        Some(Estimate {
            mean,
            interval: interval.radius.is_finite().then(|| [interval.low(), interval.high()]),
            n: self.0.iter().flatten().flatten().count(),
        })
    }

    /// Of a zero mean.
    pub(super) fn test(&self, unseen: Unseen) -> Option<Test> {
        let Equivalent { n, mean, squares } = self.equivalent()?;
        Some(Test::new(mean, sequential_p(n, mean, squares, unseen)))
    }

    /// The p-value of a mean as far from zero as `margin`, or further.
    pub(super) fn equivalence_p(&self, unseen: Unseen, margin: f64) -> Option<f64> {
        let Equivalent { n, mean, squares } = self.equivalent()?;
        Some(sequential_p(n, (margin - mean.abs()).max(0.0), squares, unseen))
    }

    /// For one cell, it is that cell's own sample.
    fn equivalent(&self) -> Option<Equivalent> {
        let (mut means, mut reciprocals, mut variances) = (Vec::new(), 0.0, 0.0);
        for run in &self.0 {
            let values: Vec<f64> = run.iter().flatten().copied().collect();
            let Some(own) = mean(values.iter().copied()) else { continue };
            means.push(own);
            reciprocals += 1.0 / values.len() as f64;
            variances += variance(&values).unwrap_or(0.0) / values.len() as f64;
        }
        let (mean, cells) = (mean(means.iter().copied())?, means.len() as f64);
        let n = (cells * cells / reciprocals).round();
        Some(Equivalent { n: n as u32, mean, squares: variances / (cells * cells) * n * (n - 1.0) })
    }

    fn combined(&self, other: &Self, by: impl Fn(f64, f64) -> f64) -> Self {
        let cells = self.0.iter().zip(&other.0).map(|(own, other)| {
            own.iter().zip(other).map(|(&own, &other)| Some(by(own?, other?))).collect()
        });
        Self(cells.collect())
    }
}

/// The regression estimate of what the mean of `own` would be over all the data sets of `guide`.
fn guided(own: &[Option<f64>], guide: &[Option<f64>]) -> Option<f64> {
    let plain = mean(own.iter().flatten().copied())?;
    let shared = || guide.iter().zip(own).filter_map(|(&x, &y)| x.zip(y));
    let Some(centre) = mean(shared().map(|(x, _)| x)) else { return Some(plain) };
    let spread: f64 = shared().map(|(x, _)| (x - centre).powi(2)).sum();
    let covariation: f64 = shared().map(|(x, y)| (x - centre) * (y - plain)).sum();
    // A slope from a few draws can be wild, so it is held between no link and a like model's.
    let slope = if spread > 1e-12 { (covariation / spread).clamp(0.0, 1.0) } else { 0.0 };
    Some(plain + slope * (mean(guide.iter().flatten().copied())? - centre))
}
