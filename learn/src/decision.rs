//! What becomes of a learner's scores: a calibration and a cut-point, both fitted out of fold.

use ndarray::{Array2, ArrayView1};

use crate::measures::{Ranking, Truth};
use crate::prepared::Classes;
use crate::steps::calibrate::{Curve, FitCurve, ScoreKind, ScoredRow};
use crate::{CutPoint, Prediction, Scores};

/// A model's answer for training rows that it did not learn from.
#[derive(Clone)]
pub(crate) struct OutOfFold<'a> {
    pub(crate) prediction: Prediction,
    pub(crate) truth: Truth<'a>,
    /// The classes that the model learnt from.
    pub(crate) classes: Classes,
}

impl OutOfFold<'_> {
    /// A constant answer, or the score of an unknown class, is not on the learner's scale.
    fn tells_of(&self, class: u32) -> bool {
        self.classes.present.len() > 1 && self.classes.present.contains(&class)
    }
}

/// The default leaves a prediction as it is.
#[derive(Default)]
pub(crate) struct Decision {
    calibration: Option<Calibration>,
    pub(crate) threshold: Option<f64>,
}

impl Decision {
    /// `classes` are those of all the training rows.
    pub(crate) fn fit(
        calibrate: Option<FitCurve>,
        cut_point: Option<CutPoint>,
        classes: &Classes,
        folds: &[OutOfFold],
    ) -> Self {
        let calibration = calibrate.map(|fit| Calibration::fit(fit, classes, folds.iter()));
        let mut decision = Self { calibration, threshold: None };
        decision.threshold = cut_point.and_then(|rule| decision.best_threshold(rule, folds));
        decision
    }

    /// `None` if the pooled rows are all of one class.
    fn best_threshold(&self, rule: CutPoint, folds: &[OutOfFold]) -> Option<f64> {
        let (mut scores, mut labels, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        for fold in folds.iter().filter(|fold| fold.tells_of(1)) {
            let prediction = self.apply(fold.prediction.clone());
            for (row, label, weight) in fold.truth.rows() {
                scores.push(prediction.scores.values()[[row, 1]]);
                labels.push(label);
                weights.push(weight);
            }
        }
        let truth = Truth { labels: &labels, weights: Some(&weights) };
        Some(Ranking::new(ArrayView1::from(&scores), truth, 1)?.cut_point(rule))
    }

    pub(crate) fn apply(&self, mut prediction: Prediction) -> Prediction {
        if let Some(calibration) = &self.calibration {
            prediction = calibration.apply(&prediction.scores);
        }
        if let Some(threshold) = self.threshold {
            let positive = prediction.scores.values().column(1);
            prediction.labels =
                positive.iter().map(|&score| u32::from(score > threshold)).collect();
        }
        prediction
    }
}

/// As scikit-learn's `CalibratedClassifierCV(ensemble=False)`: a curve for the second class of two,
/// or else one for each class against the rest, whose results are scaled to add up to 1.
pub(crate) struct Calibration {
    present: Vec<u32>,
    curves: Vec<(u32, Curve)>,
}

impl Calibration {
    pub(crate) fn fit<'a>(
        fit: FitCurve,
        classes: &Classes,
        folds: impl Iterator<Item = &'a OutOfFold<'a>> + Clone,
    ) -> Self {
        let present = classes.present.clone();
        let curve = |&class: &u32| {
            let (mut rows, mut kind) = (Vec::new(), ScoreKind::Decision);
            for fold in folds.clone().filter(|fold| fold.tells_of(class)) {
                if let Scores::Probabilities(_) = fold.prediction.scores {
                    kind = ScoreKind::Probability;
                }
                let scores = fold.prediction.scores.values().column(class as usize);
                rows.extend(fold.truth.rows().map(|(row, label, weight)| ScoredRow {
                    score: scores[row],
                    is_member: label == class,
                    weight,
                }));
            }
            // With no score to go by, the class gets an even share.
            let even = 1.0 / present.len() as f64;
            (class, if rows.is_empty() { Box::new(move |_| even) } else { fit(rows, kind) })
        };
        let curves = present[usize::from(present.len() == 2)..].iter().map(curve).collect();
        Self { present, curves }
    }

    pub(crate) fn apply(&self, scores: &Scores) -> Prediction {
        let scores = scores.values();
        let mut probabilities = Array2::zeros(scores.dim());
        for (scores, mut row) in scores.rows().into_iter().zip(probabilities.rows_mut()) {
            let mut sum = 0.0;
            for (class, curve) in &self.curves {
                row[*class as usize] = curve(scores[*class as usize]);
                sum += row[*class as usize];
            }
            if let [first, _] = self.present[..] {
                row[first as usize] = 1.0 - sum;
            } else if sum > 0.0 {
                row /= sum;
            } else {
                for &class in &self.present {
                    row[class as usize] = 1.0 / self.present.len() as f64;
                }
            }
        }
        Prediction::most_probable(probabilities)
    }
}
