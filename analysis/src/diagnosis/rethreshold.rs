//! What a model would have scored with a threshold that suits the measure.
//!
//! The test rows are dealt into parts, and each part is decided by the rule that is best on the
//! others. So no row is scored by a threshold that was chosen on it.

use bakeoff_shared::FoldPredictions;
use bakeoff_shared::learn::{Costs, DecisionRule, Measure, Prediction, Scores};
use bakeoff_shared::learn::{select_rows, weighted_confusion};
use ndarray::{Axis, concatenate};

use super::PredictedFile;

const PARTS: usize = 5;
/// A rule learns from about this many scores at most.
const MOST_SCORES: usize = 40_000;

/// The measure with such rules, less the measure as it is. `None` where no rule can be fitted.
pub(super) fn change(
    measure: Measure,
    costs: Option<&Costs>,
    file: PredictedFile,
    folds: &[FoldPredictions],
) -> Option<f64> {
    let classes = folds.first()?.classes();
    if classes > 2 && measure != Measure::COST {
        return None;
    }
    let rows = TestRows::pooled(file, folds)?;
    let mut decided = rows.labels.clone();
    for part in 0..PARTS {
        let (own, others): (Vec<_>, Vec<_>) =
            (0..rows.truth.len()).partition(|&row| rows.parts[row] == part);
        if own.is_empty() {
            continue;
        }
        let (others, weights) = rows.thinned(&others, classes);
        let (scores, truth) =
            (rows.scores(&others), Vec::from_iter(others.iter().map(|&row| rows.truth[row])));
        let rule = match costs.filter(|_| measure == Measure::COST) {
            Some(costs) => DecisionRule::fit(costs, &scores, &truth, Some(&weights)),
            None => DecisionRule::fit_to_measure(measure, &scores, &truth, Some(&weights)),
        };
        let labels = rule?.apply(Prediction::highest(rows.scores(&own))).labels;
        for (row, label) in own.into_iter().zip(labels) {
            decided[row] = label;
        }
    }
    let score = |labels: &[u32]| {
        measure
            .of_cells(&weighted_confusion(&rows.truth, labels, classes, Some(&rows.weights)), costs)
    };
    Some(score(&decided)? - score(&rows.labels)?)
}

/// Those of all a task's folds.
struct TestRows {
    truth: Vec<u32>,
    labels: Vec<u32>,
    scores: Scores,
    weights: Vec<f64>,
    parts: Vec<usize>,
}

impl TestRows {
    /// A part is made of whole folds, or in a single split of whole groups.
    fn pooled(file: PredictedFile, folds: &[FoldPredictions]) -> Option<Self> {
        let views: Vec<_> =
            folds.iter().map(|fold| fold.prediction.scores.values().view()).collect();
        let scores = concatenate(Axis(0), &views).ok()?;
        let is_probable =
            |fold: &FoldPredictions| matches!(fold.prediction.scores, Scores::Probabilities(_));
        let kind =
            if folds.iter().all(is_probable) { Scores::Probabilities } else { Scores::Decisions };
        let rows = || {
            folds
                .iter()
                .enumerate()
                .flat_map(|(k, fold)| fold.rows.iter().map(move |&row| (k, row)))
        };
        let part = |(fold, row): (usize, u32)| {
            let group = file.dataset.groups.as_ref().map_or(row, |groups| groups[row as usize]);
            (if folds.len() > 1 { fold } else { group as usize }) % PARTS
        };
        Some(Self {
            truth: folds.iter().flat_map(|fold| &fold.truth).copied().collect(),
            labels: folds.iter().flat_map(|fold| &fold.prediction.labels).copied().collect(),
            scores: kind(scores),
            weights: rows().map(|(_, row)| file.weight(row)).collect(),
            parts: rows().map(part).collect(),
        })
    }

    fn scores(&self, rows: &[usize]) -> Scores {
        match &self.scores {
            Scores::Probabilities(all) => Scores::Probabilities(select_rows(all.view(), rows)),
            Scores::Decisions(all) => Scores::Decisions(select_rows(all.view(), rows)),
        }
    }

    /// Every nth row of a large class, with n times its weight. A rare class keeps all its rows.
    fn thinned(&self, rows: &[usize], classes: usize) -> (Vec<usize>, Vec<f64>) {
        let (mut sizes, mut seen) = (vec![0_usize; classes], vec![0_usize; classes]);
        for &row in rows {
            sizes[self.truth[row] as usize] += 1;
        }
        let most = (MOST_SCORES / (classes * classes)).max(10);
        let keep = |&row: &usize| {
            let class = self.truth[row] as usize;
            let stride = sizes[class].div_ceil(most);
            seen[class] += 1;
            seen[class].is_multiple_of(stride).then(|| (row, stride as f64 * self.weights[row]))
        };
        rows.iter().filter_map(keep).unzip()
    }
}

#[cfg(test)]
mod tests {
    use bakeoff_shared::data::Dataset;
    use ndarray::Array2;

    use super::*;

    /// In balanced accuracy, of two folds whose rows are a negative and a positive with these scores.
    fn change_of(scores: [[f64; 2]; 2]) -> Option<f64> {
        let fold = |first: u32, [low, high]: [f64; 2]| {
            let probabilities = ndarray::array![[1.0 - low, low], [1.0 - high, high]];
            FoldPredictions::new(
                vec![first, first + 1],
                vec![0, 1],
                Prediction::most_probable(probabilities),
            )
        };
        let (features, labels) = (Array2::zeros((4, 0)), vec![0, 1, 0, 1]);
        let dataset = &Dataset { features, labels, columns: vec![], classes: vec![], groups: None };
        let file = PredictedFile { source: "", dataset, weights: None, row_numbers: &[] };
        change(Measure::BALANCED_ACCURACY, None, file, &[fold(0, scores[0]), fold(2, scores[1])])
    }

    #[test]
    fn a_threshold_gains_only_what_carries_over_to_other_rows() {
        assert_eq!(change_of([[0.1, 0.3], [0.1, 0.3]]), Some(0.5));
        // Each fold's own threshold would be perfect, and the other's is useless.
        assert_eq!(change_of([[0.1, 0.2], [0.3, 0.4]]), Some(0.0));
    }
}
