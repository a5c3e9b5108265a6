//! The numbers that a task gives: its measures and its times.

use bakeoff_shared::Times;
use bakeoff_shared::learn::{Direction, Measure, MeasureValues};
use serde::{Serialize, Serializer};

use crate::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quantity {
    Measure(Measure),
    TrainTime,
    TestTime,
    TotalTime,
}

impl Quantity {
    pub(crate) const TIMES: [Self; 3] = [Self::TrainTime, Self::TestTime, Self::TotalTime];

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        Measure::all().map(Self::Measure).chain(Self::TIMES)
    }

    /// Above every [`Self::index`].
    pub(crate) const PLACES: usize = Measure::PLACES + Self::TIMES.len();

    /// Its place in [`Quantity::all`]. Measures that are not built in come after those.
    pub(crate) fn index(self) -> usize {
        match self {
            Self::Measure(measure) if measure.index() < Measure::COUNT => measure.index(),
            Self::Measure(measure) => measure.index() + Self::TIMES.len(),
            Self::TrainTime => Measure::COUNT,
            Self::TestTime => Measure::COUNT + 1,
            Self::TotalTime => Measure::COUNT + 2,
        }
    }

    pub(crate) fn of(self, measures: &MeasureValues, times: Option<Times>) -> Option<f64> {
        let value = match self {
            Self::Measure(measure) => measures[measure],
            Self::TrainTime => times.map(|times| times.train),
            Self::TestTime => times.map(|times| times.test),
            Self::TotalTime => times.map(|times| times.train + times.test),
        };
        value.filter(|value| value.is_finite())
    }

    /// `None` for a time.
    pub(crate) fn measure(self) -> Option<Measure> {
        match self {
            Self::Measure(measure) => Some(measure),
            Self::TrainTime | Self::TestTime | Self::TotalTime => None,
        }
    }

    pub(crate) fn is_time(self) -> bool {
        self.measure().is_none()
    }

    fn direction(self) -> Direction {
        self.measure().map_or(Direction::Lower, Measure::direction)
    }

    /// 1 where more is better and −1 where less is, so that `sign * value` is always to be maximised.
    pub(crate) fn sign(self) -> f64 {
        match self.direction() {
            Direction::Higher => 1.0,
            Direction::Lower => -1.0,
        }
    }

    /// The least and the most that it can be.
    pub(crate) fn range(self) -> [f64; 2] {
        self.measure().map_or([0.0, f64::INFINITY], Measure::range)
    }

    /// Its label, with what a reader must know of its direction.
    pub(crate) fn title(self) -> String {
        match self.direction() {
            Direction::Higher => self.label().to_owned(),
            Direction::Lower => format!("{} (lower is better)", self.label()),
        }
    }

    pub(crate) fn format(self, value: f64) -> String {
        if self.is_time() { words::seconds(value) } else { words::score(value) }
    }

    /// Its name in the JSON.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Measure(measure) => measure.name(),
            Self::TrainTime => "train_s",
            Self::TestTime => "test_s",
            Self::TotalTime => "total_s",
        }
    }

    /// As it is written inside a sentence.
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Measure(measure) => measure.label(),
            Self::TrainTime => "training time",
            Self::TestTime => "test time",
            Self::TotalTime => "total time",
        }
    }
}

impl From<Measure> for Quantity {
    fn from(measure: Measure) -> Self {
        Self::Measure(measure)
    }
}

impl Serialize for Quantity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
