//! The measures of a prediction, as scikit-learn defines them. Of two classes, the second is the
//! positive one; of more, each is set against the rest and the results are averaged.

mod labels;
mod ranking;
mod scores;

pub use labels::confusion;
pub(crate) use ranking::Ranking;
pub use scores::MeanCurves;

crate::named! {
    /// The measures of a prediction, in the order of the `results` view.
    pub enum Metric {
        Accuracy = "accuracy",
        BalancedAccuracy = "balanced_accuracy",
        Precision = "precision",
        Recall = "recall",
        F1 = "f1",
        MacroF1 = "macro_f1",
        Kappa = "kappa",
        Mcc = "mcc",
        LabelAuc = "label_auc",
        LabelRmse = "label_rmse",
        LabelMse = "label_mse",
        LabelLogLoss = "label_log_loss",
        RocAuc = "roc_auc",
        PrAuc = "pr_auc",
        LogLoss = "log_loss",
        Brier = "brier",
    }
}

impl Metric {
    pub fn higher_is_better(self) -> bool {
        use Metric::{Brier, LabelLogLoss, LabelMse, LabelRmse, LogLoss};
        !matches!(self, LabelRmse | LabelMse | LabelLogLoss | LogLoss | Brier)
    }
}

/// `None` if there are no values.
pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0), |(sum, n), value| (sum + value, n + 1));
    (count > 0).then(|| sum / f64::from(count))
}
