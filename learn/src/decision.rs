//! What becomes of a learner's scores: a calibration and a cut-point, both fitted out of fold.

use ndarray::Array2;

use crate::measures::{Ranking, Truth};
use crate::prepared::Classes;
use crate::steps::calibrate::{Curve, FitCurve, ScoreKind, ScoredRow};
use crate::stored::{Adjustment, require};
use crate::{Costs, DecisionRule, Prediction, Result, Scores, Threshold};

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
    pub(crate) rule: Option<DecisionRule>,
}

impl Decision {
    /// `classes` are those of all the training rows.
    pub(crate) fn fit(
        calibrate: Option<FitCurve>,
        cut_point: Option<Threshold>,
        costs: Option<&Costs>,
        classes: &Classes,
        folds: &[OutOfFold],
    ) -> Self {
        let calibration = calibrate.map(|fit| Calibration::fit(fit, classes, folds.iter()));
        let decision = Self { calibration, rule: None };
        Self { rule: cut_point.and_then(|at| decision.rule_for(at, costs, folds)), ..decision }
    }

    /// For a `cut_point` that is not learnt.
    pub(crate) fn stated(cut_point: Option<Threshold>, costs: Option<&Costs>) -> Self {
        let decision = Self::default();
        Self { rule: cut_point.and_then(|at| decision.rule_for(at, costs, &[])), ..decision }
    }

    /// `None` if there is nothing to learn it from, as when the rows are all of one class.
    fn rule_for(
        &self,
        cut_point: Threshold,
        costs: Option<&Costs>,
        folds: &[OutOfFold],
    ) -> Option<DecisionRule> {
        let by_ranking = |cut: fn(&Ranking) -> f64| {
            let (scores, labels, weights) = self.pooled(folds)?;
            let truth = Truth { labels: &labels, weights: Some(&weights) };
            Some(DecisionRule::above(cut(&Ranking::of_positives(&scores, truth)?)))
        };
        match cut_point {
            Threshold::Own => None,
            Threshold::At(score) => Some(DecisionRule::above(score)),
            Threshold::Youden => by_ranking(Ranking::youden_cut),
            Threshold::F1 => by_ranking(Ranking::f1_cut),
            Threshold::ExpectedCost => costs.map(DecisionRule::by_expected_cost),
            Threshold::Cost => {
                let (scores, labels, weights) = self.pooled(folds)?;
                DecisionRule::fit(costs?, &scores, &labels, Some(&weights))
            }
        }
    }

    /// The calibrated scores, the classes and the weights of all the folds' rows.
    fn pooled(&self, folds: &[OutOfFold]) -> Option<(Scores, Vec<u32>, Vec<f64>)> {
        let (mut scores, mut labels, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        let (mut kind, mut classes): (fn(_) -> _, _) = (Scores::Probabilities, None);
        // A constant answer is not on the learner's scale.
        for fold in folds.iter().filter(|fold| fold.classes.present.len() > 1) {
            let prediction = self.apply(fold.prediction.clone());
            for (row, label, weight) in fold.truth.rows() {
                scores.extend(prediction.scores.values().row(row));
                labels.push(label);
                weights.push(weight);
            }
            if let Scores::Decisions(_) = prediction.scores {
                kind = Scores::Decisions;
            }
            classes = Some(prediction.scores.values().ncols());
        }
        let scores = Array2::from_shape_vec((labels.len(), classes?), scores).ok()?;
        Some((kind(scores), labels, weights))
    }

    pub(crate) fn apply(&self, mut prediction: Prediction) -> Prediction {
        if let Some(calibration) = &self.calibration {
            prediction = calibration.apply(&prediction.scores);
        }
        match &self.rule {
            Some(rule) => rule.apply(prediction),
            None => prediction,
        }
    }

    pub(crate) fn stored(&self) -> Vec<Adjustment> {
        let Self { calibration, rule } = self;
        let curves = |it: &Calibration| it.curves.iter().map(|(_, curve)| curve.clone()).collect();
        let calibration = calibration.as_ref().map(curves).map(Adjustment::Calibration);
        calibration.into_iter().chain(rule.as_ref().map(DecisionRule::stored)).collect()
    }

    /// The training rows had `classes`, of the data set's `total`.
    pub(crate) fn load(stored: Vec<Adjustment>, classes: &Classes, total: usize) -> Result<Self> {
        let mut decision = Self::default();
        for adjustment in stored {
            match adjustment {
                Adjustment::Calibration(curves) => {
                    decision.calibration = Some(Calibration::load(curves, classes)?);
                }
                Adjustment::CutPoint(threshold) => {
                    decision.rule = Some(DecisionRule::above(threshold))
                }
                Adjustment::Cheapest { costs, tempering } => {
                    decision.rule = Some(DecisionRule::load_cheapest(&costs, tempering, total)?);
                }
            }
        }
        require(decision.rule.as_ref().is_none_or(|rule| rule.suits(total)), "the cut-point")?;
        Ok(decision)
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
            (class, if rows.is_empty() { Curve::Constant(even) } else { fit(rows, kind) })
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
                row[*class as usize] = curve.at(scores[*class as usize]);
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

    fn load(curves: Vec<Curve>, Classes { present, .. }: &Classes) -> Result<Self> {
        let curved = &present[usize::from(present.len() == 2)..];
        let is_empty = |curve: &Curve| matches!(curve, Curve::Isotonic(pools) if pools.is_empty());
        require(curves.len() == curved.len() && !curves.iter().any(is_empty), "the calibration")?;
        Ok(Self { present: present.clone(), curves: curved.iter().copied().zip(curves).collect() })
    }
}
