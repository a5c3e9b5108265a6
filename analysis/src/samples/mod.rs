//! What the tests and the intervals see. A model's values always have the mean that is reported for
//! it, so the quantity that is tested is the one that is estimated. Where models were [stopped] early,
//! its runs take their place in that, and its values, which are of the first round, give only ranks.

mod equivalence;
mod folds;
mod one_file;
mod one_pass;
mod reach;
mod stopped;
mod suite;

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};

use bakeoff_shared::Unseen;
use bakeoff_shared::learn::Measure;
use serde::{Serialize, Serializer};

use crate::paired::Paired;
use crate::quantity::Quantity;
use crate::stats::{self, Correction, Estimate, LEVEL, MIN_PAIRS, Test};
use crate::table::ModelResults;
pub(crate) use folds::FoldValues;
pub(crate) use one_file::MAX_FOLDS_WORTH_REPEATING;
pub(crate) use one_pass::BlockVariances;
use one_pass::RowError;
use reach::Reach;
use stopped::Runs;

/// An interval reaches at least as far as this many test rows could move its mean: after no mistake
/// in n rows, a rate of 3/n is still plausible.
const INTERVAL_ROWS: u64 = 3;

/// Paired values of one quantity.
pub(crate) struct Samples<'t> {
    pub(crate) quantity: Quantity,
    pub(crate) design: Design,
    pub(crate) basis: Basis,
    pub(crate) models: Vec<Sample<'t>>,
}

/// One model's part of [`Samples`].
pub(crate) struct Sample<'t> {
    pub(crate) name: &'t str,
    pub(crate) mean: f64,
    pub(crate) values: Vec<f64>,
    /// Empty unless models were stopped early.
    runs: Runs,
    /// What would bring its mean level with guessing, if it is worse than that.
    to_chance: f64,
    reach: Reach<'t>,
    row_error: Option<RowError>,
}

/// What the values are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case", tag = "kind")]
pub(crate) enum Design {
    /// One for each unit.
    Independent,
    /// One for each fold or hold-out of a single file.
    Resampled { test_ratio: f64 },
    /// One for each pass over a single file in its own order.
    Ordered,
    /// One for each score of a single data set that was made elsewhere, on splits that are not known.
    Given,
    /// One for each data set of the first round. `datasets` counts the later ones too.
    Stopped { cells: usize, datasets: usize, first_round: u32 },
}

impl Design {
    /// The number of data sets, where that is more than the values show.
    pub(crate) fn datasets(self) -> Option<usize> {
        match self {
            Self::Stopped { datasets, .. } => Some(datasets),
            Self::Independent | Self::Resampled { .. } | Self::Ordered | Self::Given => None,
        }
    }

    /// The test that compares two models.
    pub(crate) fn test_name(self) -> &'static str {
        match self {
            Self::Independent => "Wilcoxon signed-rank test",
            Self::Resampled { .. } | Self::Ordered | Self::Given => {
                "Nadeau-Bengio corrected t-test"
            }
            Self::Stopped { .. } => "sequential test",
        }
    }
}

/// Where the uncertainty of a mean comes from, which decides what can be tested.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Basis {
    /// The spread of independent units.
    Units,
    /// The spread of one file's resamples.
    Resamples(Correction),
    /// The rows of one split, and their number. They show nothing of other training rows, so models are not tested.
    TestRows(Option<u64>),
    /// The spread within cells, whose repetitions ended when they were decided.
    Stopped(Unseen),
    /// Nowhere: there is no interval, and no test.
    Lacking(Lack),
}

/// Why the resamples of a file show nothing of how a measure varies.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Lack {
    /// Only this many rows lie outside the largest class.
    MinorityRows(u64),
    /// Only this many groups have a row outside the largest class.
    MinorityGroups(u64),
    /// Fewer than two folds bear on the measure.
    Folds,
    /// The file's entries are split in unlike ways, so their resamples are not of one kind.
    OneWayToSplit,
    /// A search has come no further than a rung, which is a single fold.
    FullTest,
}

/// The mean of another measure over the paired data sets, for each model that has one.
pub(crate) fn means<'t>(paired: &Paired<'t>, measure: Measure) -> HashMap<&'t str, f64> {
    let means = match paired.table.races {
        Some(_) => Runs::means(&Runs::of_models(paired, measure), measure),
        None => paired.models.iter().map(|model| paired.mean(model, measure)).collect(),
    };
    paired
        .models
        .iter()
        .zip(means)
        .filter_map(|(model, mean)| Some((&*model.name, mean?)))
        .collect()
}

impl<'t> Samples<'t> {
    /// Of the paired data sets, and of any later rounds of their cells.
    pub(crate) fn of(paired: &Paired<'t>) -> Self {
        Self::of_listed(paired).with_later_rounds(paired)
    }

    /// Of the paired data sets alone, as is right when they are not whole cells.
    pub(crate) fn of_listed(paired: &Paired<'t>) -> Self {
        if paired.is_one_file() {
            return one_file::samples(paired);
        }
        let columns = paired.models.iter().map(|model| paired.column(model, paired.units()));
        Self::of_units(paired, columns.collect())
    }

    /// From a column of independent values for each of the models.
    pub(crate) fn of_units(paired: &Paired<'t>, columns: Vec<Vec<f64>>) -> Self {
        let sample = |(&model, values): (&&'t ModelResults, Vec<f64>)| {
            let mean = stats::mean(values.iter().copied())?;
            Some(Sample {
                name: &model.name,
                mean,
                values,
                runs: Runs::default(),
                to_chance: 0.0,
                reach: Reach::default(),
                row_error: None,
            })
        };
        Self {
            quantity: paired.quantity,
            design: Design::Independent,
            basis: Basis::Units,
            models: paired.models.iter().zip(columns).filter_map(sample).collect(),
        }
    }

    /// One sample for each named group of places in `models`: the mean of theirs.
    pub(crate) fn averaged(&self, groups: &BTreeMap<&'t str, Vec<usize>>) -> Self {
        let average = |(&name, places): (&&'t str, &Vec<usize>)| {
            let members = || places.iter().map(|&place| &self.models[place]);
            let value = |at: usize| stats::mean(members().map(|member| member.values[at]));
            let row_errors = members().map(|member| member.row_error).collect::<Option<Vec<_>>>();
            Some(Sample {
                name,
                mean: stats::mean(members().map(|member| member.mean))?,
                values: (0..self.len()).map(value).collect::<Option<_>>()?,
                runs: Runs::average(members().map(|member| &member.runs)),
                to_chance: stats::mean(members().map(|member| member.to_chance))?,
                reach: Reach::farthest(members().map(|member| &member.reach)),
                row_error: row_errors.and_then(RowError::largest),
            })
        };
        Self { models: groups.iter().filter_map(average).collect(), ..*self }
    }

    /// The number of values that each model has.
    pub(crate) fn len(&self) -> usize {
        self.models.first().map_or(0, |sample| sample.values.len())
    }

    /// Puts the best mean first, and equal ones in order of name.
    pub(crate) fn sort(&mut self) {
        let sign = self.quantity.sign();
        let merit = |sample: &Sample| stats::snap(sign * sample.mean);
        self.models.sort_by(|a, b| merit(b).total_cmp(&merit(a)).then_with(|| a.name.cmp(b.name)));
    }

    /// A model's mean, with the interval that the basis allows.
    pub(crate) fn estimate(&self, sample: &Sample) -> Estimate {
        if let Basis::Stopped(unseen) = self.basis
            && let Some(plain) = sample.runs.estimate(unseen)
        {
            let interval =
                plain.interval.map(|ends| ends.map(|end| end - plain.mean + sample.mean));
            return Estimate { mean: sample.mean, interval, ..plain }.within(self.quantity.range());
        }
        let (mean, [down, up]) = (sample.mean, sample.reach.of(INTERVAL_ROWS));
        let margin = match sample.row_error {
            Some(error) => error.margin(),
            None => self.correction().and_then(|by| stats::margin(&sample.values, by)),
        };
        let interval = margin.map(|margin| [mean - margin.max(down), mean + margin.max(up)]);
        Estimate { mean, interval, n: sample.values.len() }.within(self.quantity.range())
    }

    /// The mean of a − b where neither failed, with the interval that the basis allows.
    pub(crate) fn estimate_difference(&self, a: &Sample, b: &Sample) -> Option<Estimate> {
        if let Basis::Stopped(unseen) = self.basis {
            return a.runs.minus(&b.runs).estimate(unseen);
        }
        let finished =
            a.values.iter().zip(&b.values).filter(|(a, b)| a.is_finite() && b.is_finite());
        let differences = &finished.map(|(a, b)| stats::snap(a - b)).collect::<Vec<_>>();
        match self.correction() {
            Some(correction) => Estimate::corrected(differences, correction),
            None => Some(Estimate { interval: None, ..Estimate::of(differences)? }),
        }
    }

    /// The paired t-test of a − b, or the sequential test, as the basis allows, if there is enough to tell.
    pub(crate) fn t_test(&self, a: &Sample, b: &Sample) -> Option<Test> {
        let differences = stats::differences(&a.values, &b.values);
        match self.basis {
            Basis::Units => stats::paired_t_test(&differences),
            Basis::Stopped(unseen) => a.runs.minus(&b.runs).test(unseen),
            Basis::Resamples(correction) if differences.len() >= stats::MIN_RESAMPLES => {
                let test = stats::t_test(&differences, correction)?;
                Some(if test.p < LEVEL { second_look(test, [a, b], correction) } else { test })
            }
            Basis::Resamples(_) | Basis::TestRows(_) | Basis::Lacking(_) => None,
        }
    }

    /// Tests a model against `levels`, one for each unit, if there is enough to tell.
    pub(crate) fn test_against(&self, sample: &Sample, levels: &[f64]) -> Option<Test> {
        let &level = levels.first()?;
        let test = match self.basis {
            Basis::Units if levels.len() >= MIN_PAIRS => {
                return Some(stats::wilcoxon(&stats::differences(&sample.values, levels)));
            }
            Basis::Resamples(correction) if self.len() >= stats::MIN_RESAMPLES => {
                let levels = vec![level; self.len()];
                stats::t_test(&stats::differences(&sample.values, &levels), correction)?
            }
            Basis::TestRows(_) => sample.row_error?.test(stats::snap(sample.mean - level))?,
            Basis::Units | Basis::Resamples(_) | Basis::Stopped(_) | Basis::Lacking(_) => {
                return None;
            }
        };
        let gap = sample.mean - level;
        Some(test.resting_on(reach::rows_to_close(gap, [&sample.reach, &Reach::default()])))
    }

    fn correction(&self) -> Option<Correction> {
        match self.basis {
            Basis::Units => Some(Correction::NONE),
            Basis::Resamples(correction) => Some(correction),
            Basis::TestRows(_) | Basis::Stopped(_) | Basis::Lacking(_) => None,
        }
    }
}

impl Serialize for Basis {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Units => serializer.serialize_str("datasets"),
            Self::Resamples(_) => serializer.serialize_str("resamples"),
            Self::TestRows(_) => serializer.serialize_str("test_rows"),
            Self::Stopped(_) => serializer.serialize_str("stopped_repetitions"),
            Self::Lacking(_) => serializer.serialize_none(),
        }
    }
}

/// Doubts a significant difference on one file in three ways.
///
/// 1. The luck of the file also acts through the training rows, which all folds share, and their
///    spread does not show it. Twice the correction covers that in the simulations.
/// 2. A score below chance is no evidence against a model.
/// 3. The difference may rest on a few test rows.
fn second_look(test: Test, [a, b]: [&Sample; 2], correction: Correction) -> Test {
    let (gap, lift) = (a.mean - b.mean, a.to_chance - b.to_chance);
    let lift = if lift * gap < 0.0 { lift.clamp(-gap.abs(), gap.abs()) } else { 0.0 };
    let lifted = a.values.iter().zip(&b.values).map(|(a, b)| stats::snap(a - b + lift));
    let wider = correction.doubled();
    let cautious_p = stats::t_test(&lifted.collect::<Vec<_>>(), wider).map_or(1.0, |test| test.p);
    Test { cautious_p, ..test }.resting_on(reach::rows_to_close(gap, [&a.reach, &b.reach]))
}
