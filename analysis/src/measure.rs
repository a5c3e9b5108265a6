//! The numbers that a row holds: its metrics, its regret and its times.

use bakeoff_shared::Row;
use bakeoff_shared::learn::{Metric, Named};
use serde::{Serialize, Serializer};

use crate::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Measure {
    Metric(Metric),
    Regret,
    TrainTime,
    TestTime,
    TotalTime,
}

impl Measure {
    pub(crate) const COUNT: usize = Metric::ALL.len() + 4;
    pub(crate) const TIMES: [Self; 3] = [Self::TrainTime, Self::TestTime, Self::TotalTime];

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        Metric::ALL.iter().map(|&metric| metric.into()).chain([Self::Regret]).chain(Self::TIMES)
    }

    /// Its place in [`Measure::all`].
    pub(crate) fn index(self) -> usize {
        match self {
            Self::Metric(metric) => metric as usize,
            Self::Regret => Metric::ALL.len(),
            Self::TrainTime => Metric::ALL.len() + 1,
            Self::TestTime => Metric::ALL.len() + 2,
            Self::TotalTime => Metric::ALL.len() + 3,
        }
    }

    pub(crate) fn of(self, row: &Row) -> Option<f64> {
        match self {
            Self::Metric(metric) => row.metrics[metric as usize],
            Self::Regret => row.regret,
            Self::TrainTime => row.times.map(|times| times.train),
            Self::TestTime => row.times.map(|times| times.test),
            Self::TotalTime => row.times.map(|times| times.train + times.test),
        }
    }

    /// 1 where more is better and −1 where less is, so that `sign * value` is always to be maximised.
    pub(crate) fn sign(self) -> f64 {
        if matches!(self, Self::Metric(metric) if metric.higher_is_better()) { 1.0 } else { -1.0 }
    }

    /// The least and the most that it can be.
    pub(crate) fn bounds(self) -> [f64; 2] {
        match self {
            Self::Metric(Metric::Kappa | Metric::Mcc) | Self::Regret => [-1.0, 1.0],
            Self::Metric(Metric::LabelLogLoss | Metric::LogLoss | Metric::Brier) => {
                [0.0, f64::INFINITY]
            }
            Self::Metric(_) => [0.0, 1.0],
            Self::TrainTime | Self::TestTime | Self::TotalTime => [0.0, f64::INFINITY],
        }
    }

    /// What a title must add to its name.
    pub(crate) fn direction(self) -> &'static str {
        if self.sign() < 0.0 { " (lower is better)" } else { "" }
    }

    pub(crate) fn is_time(self) -> bool {
        Self::TIMES.contains(&self)
    }

    pub(crate) fn format(self, value: f64) -> String {
        if self.is_time() { words::seconds(value) } else { words::score(value) }
    }

    /// Its column in the `results` view.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Metric(metric) => metric.name(),
            Self::Regret => "regret",
            Self::TrainTime => "train_s",
            Self::TestTime => "test_s",
            Self::TotalTime => "total_s",
        }
    }

    /// As it is written inside a sentence.
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Metric(Metric::BalancedAccuracy) => "balanced accuracy",
            Self::Metric(Metric::F1) => "F1",
            Self::Metric(Metric::MacroF1) => "macro F1",
            Self::Metric(Metric::Mcc) => "MCC",
            Self::Metric(Metric::LabelAuc) => "label AUC",
            Self::Metric(Metric::LabelRmse) => "label RMSE",
            Self::Metric(Metric::LabelMse) => "label MSE",
            Self::Metric(Metric::LabelLogLoss) => "label log-loss",
            Self::Metric(Metric::RocAuc) => "ROC AUC",
            Self::Metric(Metric::PrAuc) => "PR AUC",
            Self::Metric(Metric::LogLoss) => "log-loss",
            Self::Metric(Metric::Brier) => "Brier score",
            Self::TrainTime => "training time",
            Self::TestTime => "test time",
            Self::TotalTime => "total time",
            Self::Metric(_) | Self::Regret => self.name(),
        }
    }
}

impl From<Metric> for Measure {
    fn from(metric: Metric) -> Self {
        Self::Metric(metric)
    }
}

impl Serialize for Measure {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
