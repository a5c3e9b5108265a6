//! Measures of predicted labels, from their confusion matrix.

use super::mean;
use crate::Metric;

/// Counts pairs of a true and a predicted class: row-major, with a row for each true class.
pub fn confusion(truth: &[u32], predicted: &[u32], classes: usize) -> Vec<u64> {
    let mut counts = vec![0; classes * classes];
    for (&truth, &predicted) in truth.iter().zip(predicted) {
        counts[truth as usize * classes + predicted as usize] += 1;
    }
    counts
}

/// One class against the rest.
#[derive(Clone, Copy)]
struct Class {
    hits: f64,
    actual: f64,
    predicted: f64,
}

impl Class {
    fn precision(self) -> f64 {
        ratio(self.hits, self.predicted)
    }

    fn recall(self) -> f64 {
        ratio(self.hits, self.actual)
    }

    fn f1(self) -> f64 {
        ratio(2.0 * self.hits, self.actual + self.predicted)
    }

    fn auc(self, total: f64) -> Option<f64> {
        let others = total - self.actual;
        let specificity = (others - (self.predicted - self.hits)) / others;
        (self.actual > 0.0 && others > 0.0).then(|| (self.recall() + specificity) / 2.0)
    }
}

fn ratio(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 0.0 } else { part / whole }
}

impl Metric {
    /// The measure of a [`confusion`] matrix; `None` if it is undefined there, or needs scores.
    pub fn of_labels(self, confusion: &[u64]) -> Option<f64> {
        let count = confusion.len().isqrt();
        let total = confusion.iter().map(|&cell| cell as f64).sum::<f64>();
        if total == 0.0 {
            return None;
        }
        let class = |c: usize| Class {
            hits: confusion[c * count + c] as f64,
            actual: (0..count).map(|other| confusion[c * count + other] as f64).sum(),
            predicted: (0..count).map(|other| confusion[other * count + c] as f64).sum(),
        };
        let classes = || (0..count).map(class);
        let sum = |term: fn(Class) -> f64| classes().map(term).sum::<f64>();
        let macro_mean = |measure: fn(Class) -> f64| {
            mean(classes().filter(|class| class.actual + class.predicted > 0.0).map(measure))
        };
        let of_positive = |measure: fn(Class) -> f64| {
            if count == 2 { Some(measure(class(1))) } else { macro_mean(measure) }
        };
        let hits = sum(|class| class.hits);
        let error_rate = (total - hits) / total;
        let chance = || sum(|class| class.actual * class.predicted);
        let square = total * total;
        match self {
            Self::Accuracy => Some(hits / total),
            Self::BalancedAccuracy => {
                mean(classes().filter(|class| class.actual > 0.0).map(Class::recall))
            }
            Self::Precision => of_positive(Class::precision),
            Self::Recall => of_positive(Class::recall),
            Self::F1 => of_positive(Class::f1),
            Self::MacroF1 => macro_mean(Class::f1),
            Self::Kappa => {
                (chance() < square).then(|| (hits * total - chance()) / (square - chance()))
            }
            Self::Mcc => {
                let actual = square - sum(|class| class.actual * class.actual);
                let predicted = square - sum(|class| class.predicted * class.predicted);
                Some(ratio(hits * total - chance(), (actual * predicted).sqrt()))
            }
            Self::LabelAuc if count == 2 => class(1).auc(total),
            Self::LabelAuc => mean(classes().filter_map(|class| class.auc(total))),
            Self::LabelRmse => Some(error_rate.sqrt()),
            Self::LabelMse => Some(error_rate),
            Self::LabelLogLoss => Some(-libm::log(f64::EPSILON) * error_rate),
            Self::RocAuc | Self::PrAuc | Self::LogLoss | Self::Brier => None,
        }
    }
}
