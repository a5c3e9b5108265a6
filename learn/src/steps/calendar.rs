//! A date as columns of numbers and categories, which the other steps treat as they do any other.

use chrono::{DateTime, Datelike, Timelike, Utc};

use super::{DatePart, Fit, Step};

const SECONDS_IN_A_DAY: f64 = 86_400.0;

pub(crate) const DROP: Step = Step::new("drop", "Dates are left out", Fit::Dates(&[])).online();

pub(crate) const STEP: Step = Step::new(
    "calendar",
    "The time and the day of the month as numbers; the month, weekday and hour as categories",
    Fit::Dates(&[
        DatePart { categories: None, of: |seconds| seconds / SECONDS_IN_A_DAY },
        DatePart { categories: None, of: |seconds| part(seconds, Datelike::day) },
        DatePart { categories: Some(12), of: |seconds| part(seconds, Datelike::month0) },
        DatePart { categories: Some(7), of: |seconds| part(seconds, weekday) },
        DatePart { categories: Some(24), of: |seconds| part(seconds, Timelike::hour) },
    ]),
);

fn weekday(date: &DateTime<Utc>) -> u32 {
    date.weekday().num_days_from_monday()
}

/// NaN for a gap, and for a time beyond the calendar.
fn part(seconds: f64, of: fn(&DateTime<Utc>) -> u32) -> f64 {
    let date = DateTime::from_timestamp(seconds.floor() as i64, 0).filter(|_| !seconds.is_nan());
    date.map_or(f64::NAN, |date| f64::from(of(&date)))
}
