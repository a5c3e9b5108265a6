//! How much a score from one split owes to the luck of its test rows, by the jackknife.
//!
//! From counts, rows are left out one at a time, which takes them to be independent. From
//! predictions, they are left out in blocks, which also serves measures of scores, and allows for
//! rows that resemble their neighbours in time or the others of their group.

use std::collections::HashMap;

use bakeoff_shared::FoldPredictions;
use bakeoff_shared::learn::{
    Costs, Measure, MeasureValues, Prediction, Scores, confusion, select_rows,
};

use crate::confusion::ConfusionMatrix;
use crate::stats::{self, MIN_RESAMPLES, Test};

const BLOCKS: usize = 30;

/// A score's standard error.
#[derive(Clone, Copy, Debug)]
pub(super) struct RowError {
    error: f64,
    freedom: usize,
}

/// The variance of each measure of one prediction.
pub(crate) struct BlockVariances {
    variances: MeasureValues,
    freedom: usize,
}

impl RowError {
    /// `counts` has each row `repetitions` times.
    pub(super) fn of_counts(
        measure: Measure,
        counts: &ConfusionMatrix,
        repetitions: u64,
    ) -> Option<Self> {
        let score =
            |(rows, rest): (u64, ConfusionMatrix)| Some((rows as f64, rest.score(measure)?));
        let without: Vec<_> = counts.without_each_row().map(score).collect::<Option<_>>()?;
        let error = (jackknife_variance(&without) * repetitions as f64).sqrt();
        let cases = match counts.minority() {
            0 => counts.total(),
            minority => minority,
        };
        let cases = (cases / repetitions) as usize;
        (cases >= MIN_RESAMPLES).then(|| Self { error, freedom: cases - 1 })
    }

    pub(super) fn largest(errors: impl IntoIterator<Item = Self>) -> Option<Self> {
        errors.into_iter().max_by(|a, b| a.error.total_cmp(&b.error))
    }

    pub(super) fn margin(self) -> Option<f64> {
        Some(self.error * stats::critical_value(self.freedom)?)
    }

    pub(super) fn test(self, difference: f64) -> Option<Test> {
        Test::student(difference, self.error, self.freedom)
    }
}

impl BlockVariances {
    /// `groups` and `weights` have an item for each row of the file. `None` if too few blocks bear on
    /// the measures.
    pub(crate) fn new(
        measures: impl Iterator<Item = Measure>,
        predictions: &FoldPredictions,
        groups: Option<&[u32]>,
        weights: Option<&[f64]>,
        costs: Option<&Costs>,
    ) -> Option<Self> {
        let FoldPredictions { truth, prediction, .. } = predictions;
        let classes = prediction.scores.values().ncols();
        let largest =
            ConfusionMatrix::new(confusion(truth, &prediction.labels, classes))?.largest_class();
        let (block_of, blocks) = deal(&predictions.rows, groups)?;
        let mut has_minority = vec![false; blocks];
        for (&block, &class) in block_of.iter().zip(truth) {
            has_minority[block] |= class as usize != largest;
        }
        let informative = match has_minority.iter().filter(|&&has| has).count() {
            0 => blocks,
            some => some,
        };
        if informative < MIN_RESAMPLES {
            return None;
        }

        let measures: Vec<Measure> = measures.collect();
        let score_without = |block: usize| -> MeasureValues {
            let rest: Vec<usize> = (0..truth.len()).filter(|&row| block_of[row] != block).collect();
            let (prediction, truth) = (select(prediction, &rest), pick(truth, &rest));
            let weights: Option<Vec<f64>> = weights.and_then(|all| {
                rest.iter().map(|&at| all.get(predictions.rows[at] as usize).copied()).collect()
            });
            let score = |measure: Measure| {
                measure.of_costed(&prediction, &truth, weights.as_deref(), costs)
            };
            measures.iter().map(|&measure| (measure, score(measure))).collect()
        };
        let without: Vec<MeasureValues> = (0..blocks).map(score_without).collect();
        let variance = |&measure: &Measure| {
            let scores: Option<Vec<_>> =
                without.iter().map(|of| Some((1.0, of[measure]?))).collect();
            (measure, scores.map(|scores| jackknife_variance(&scores)))
        };
        Some(Self { variances: measures.iter().map(variance).collect(), freedom: informative - 1 })
    }

    pub(super) fn error(&self, measure: Measure) -> Option<RowError> {
        Some(RowError { error: self.variances[measure]?.sqrt(), freedom: self.freedom })
    }
}

/// Each row's block, and the number of blocks. A block is a run of rows, or of whole groups.
fn deal(rows: &[u32], groups: Option<&[u32]>) -> Option<(Vec<usize>, usize)> {
    let mut places = HashMap::new();
    let place = |&row: &u32| {
        let case = groups.map_or(Some(row), |groups| groups.get(row as usize).copied())?;
        let next = places.len();
        Some(*places.entry(case).or_insert(next))
    };
    let place_of: Vec<usize> = rows.iter().map(place).collect::<Option<_>>()?;
    let blocks = BLOCKS.min(places.len());
    Some((place_of.iter().map(|place| place * blocks / places.len()).collect(), blocks))
}

/// From the scores with one part left out, each with the number of parts that give it.
fn jackknife_variance(without: &[(f64, f64)]) -> f64 {
    let parts: f64 = without.iter().map(|(parts, _)| parts).sum();
    let centre = without.iter().map(|(parts, score)| parts * score).sum::<f64>() / parts;
    let squares = without.iter().map(|(parts, score)| parts * (score - centre).powi(2));
    squares.sum::<f64>() * (parts - 1.0) / parts
}

fn select(prediction: &Prediction, rows: &[usize]) -> Prediction {
    let scores = match &prediction.scores {
        Scores::Probabilities(all) => Scores::Probabilities(select_rows(all.view(), rows)),
        Scores::Decisions(all) => Scores::Decisions(select_rows(all.view(), rows)),
    };
    Prediction { labels: pick(&prediction.labels, rows), scores }
}

fn pick(classes: &[u32], rows: &[usize]) -> Vec<u32> {
    rows.iter().map(|&row| classes[row]).collect()
}
