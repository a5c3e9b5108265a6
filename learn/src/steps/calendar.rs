//! A date as columns of numbers and categories, which the other steps treat as they do any other.

use chrono::{DateTime, Datelike, Timelike, Utc};

use super::{Fit, Step};
use crate::stored::DatePart::{self, DayOfMonth, Days, Hour, Month, Weekday};

const SECONDS_IN_A_DAY: f64 = 86_400.0;

pub(crate) const DROP: Step = Step::new("drop", "Dates are left out", Fit::Dates(&[])).online();

pub(crate) const STEP: Step = Step::new(
    "calendar",
    "The time and the day of the month as numbers; the month, weekday and hour as categories",
    Fit::Dates(&[Days, DayOfMonth, Month, Weekday, Hour]),
);

impl DatePart {
    /// `None` if it is numeric.
    pub(super) fn categories(self) -> Option<usize> {
        match self {
            Days | DayOfMonth => None,
            Month => Some(12),
            Weekday => Some(7),
            Hour => Some(24),
        }
    }

    /// From seconds since 1970. NaN stays NaN.
    pub(super) fn of(self, seconds: f64) -> f64 {
        match self {
            Days => seconds / SECONDS_IN_A_DAY,
            DayOfMonth => part(seconds, Datelike::day),
            Month => part(seconds, Datelike::month0),
            Weekday => part(seconds, weekday),
            Hour => part(seconds, Timelike::hour),
        }
    }
}

fn weekday(date: &DateTime<Utc>) -> u32 {
    date.weekday().num_days_from_monday()
}

/// NaN for a gap, and for a time beyond the calendar.
fn part(seconds: f64, of: fn(&DateTime<Utc>) -> u32) -> f64 {
    let date = DateTime::from_timestamp(seconds.floor() as i64, 0).filter(|_| !seconds.is_nan());
    date.map_or(f64::NAN, |date| f64::from(of(&date)))
}
