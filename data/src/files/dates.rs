//! Dates, in the one format that fits a whole column.

use chrono::format::{Parsed, StrftimeItems, parse};
use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};

use super::column::ColumnView;
use super::error::{Refusal, refusal};
use super::message::{option, setting};
use super::notes::Notes;
use super::raw::{Declared, StoredValue};
use super::text::trim;

/// No date in one of these can be read in another way.
pub(super) const UNMISTAKABLE: [&str; 7] =
    ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %B %Y", "%d-%B-%Y", "%B %d, %Y", "%B %d %Y"];
#[rustfmt::skip]
const DATES: [&str; 20] = [
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d",
    "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y", "%m.%d.%Y",
    "%d/%m/%y", "%m/%d/%y", "%y/%m/%d", "%d.%m.%y",
    "%d %B %Y", "%d-%B-%Y", "%d-%B-%y", "%B %d, %Y", "%B %d %Y",
    "%Y-%m", "%B %Y",
];
#[rustfmt::skip]
const TIMES: [&str; 7] = [
    "%H:%M:%S%.f", "%H:%M", "%H:%M:%S%.f %#z", "%H:%M %#z", "%H:%M:%S%.f UTC",
    "%I:%M:%S %p", "%I:%M %p",
];

/// In UTC, if the cell has an offset. A time may follow whatever `format` describes.
fn instant(cell: &str, format: &str) -> Option<NaiveDateTime> {
    let mut parsed = Parsed::new();
    let rest = chrono::format::parse_and_remainder(&mut parsed, cell, StrftimeItems::new(format));
    let rest = rest.ok()?;
    if !rest.is_empty() {
        let time = rest.strip_prefix([' ', 'T'])?;
        parsed = TIMES.iter().find_map(|format| {
            let mut with_time = parsed.clone();
            parse(&mut with_time, time, StrftimeItems::new(format)).ok().map(|()| with_time)
        })?;
    }
    // What the format leaves out is the same for all rows, so any value keeps their order.
    let has_year = parsed.year().or(parsed.year_mod_100()).is_some();
    if !has_year && parsed.isoyear().is_none() && parsed.timestamp().is_none() {
        parsed.set_year(2000).ok()?;
    }
    if parsed.ordinal().is_none() && parsed.weekday().is_none() && parsed.timestamp().is_none() {
        parsed.set_month(parsed.month().unwrap_or(1).into()).ok()?;
        parsed.set_day(parsed.day().unwrap_or(1).into()).ok()?;
    }
    // `%Y` also takes the 01 of 01/02/03 for a year.
    let date: NaiveDate = parsed.to_naive_date().ok().filter(|date| date.year() >= 1000)?;
    let time = match parsed.hour_mod_12() {
        Some(_) => {
            parsed.set_minute(parsed.minute().unwrap_or(0).into()).ok()?;
            parsed.to_naive_time().ok()?
        }
        None => NaiveTime::MIN,
    };
    date.and_time(time).checked_sub_signed(TimeDelta::seconds(parsed.offset().unwrap_or(0).into()))
}

fn instant_at(column: &ColumnView, row: usize, format: &str) -> Option<NaiveDateTime> {
    match column.stored(row) {
        StoredValue::Instant(instant) => Some(instant),
        _ => instant(trim(&column.spelling(row)), format),
    }
}

/// Whether the file says so, or says nothing against it and most of the first values are dates.
pub(super) fn holds_dates(column: &ColumnView) -> bool {
    match column.declared() {
        Declared::Dates(_) => return true,
        Declared::Numbers | Declared::Nominal(_) | Declared::Unusable => return false,
        Declared::Nothing | Declared::Strings => {}
    }
    let sample: Vec<_> = column.present().take(20).collect();
    let is_date = |&&row: &&usize| {
        column.spelling(row).parse::<f64>().is_err()
            && DATES.iter().any(|format| instant_at(column, row, format).is_some())
    };
    2 * sample.iter().filter(is_date).count() > sample.len()
}

/// A column's dates, and the format that gave them.
pub(super) struct ParsedDates<'a> {
    /// Of the rows that have a value.
    pub instants: Vec<NaiveDateTime>,
    pub format: &'a str,
}

impl<'a> ParsedDates<'a> {
    /// In the format that the user or the file gives, or else in the one that fits.
    pub(super) fn read(column: &ColumnView<'a>, notes: &mut Notes) -> Result<Self, Refusal> {
        match &column.selection.options.date_format {
            Some(format) => Self::in_one_of(column, &[format]),
            None => Self::read_unaided(column, notes),
        }
    }

    /// As [`Self::read`], but the user's format may be meant for another column.
    pub(super) fn read_feature(
        column: &ColumnView<'a>,
        notes: &mut Notes,
    ) -> Result<Self, Refusal> {
        Self::read(column, notes).or_else(|refusal| match column.selection.options.date_format {
            Some(_) => Self::read_unaided(column, notes),
            None => Err(refusal),
        })
    }

    fn read_unaided(column: &ColumnView<'a>, notes: &mut Notes) -> Result<Self, Refusal> {
        if let Declared::Dates(Some(format)) = column.declared() {
            return Self::in_one_of(column, &[format]);
        }
        let dates = Self::in_one_of(column, &DATES)?;
        if column.texts().next().is_some() {
            let choice = format!("dates as {}", dates.format);
            notes.guess_for(column.name(), choice, option("date_format"));
        }
        Ok(dates)
    }

    /// Refuses a column that two formats fit with different meanings.
    fn in_one_of(column: &ColumnView, formats: &[&'a str]) -> Result<Self, Refusal> {
        let rows: Vec<_> = column.present().collect();
        let (mut fitting, mut furthest) = (None, 0);
        for &format in formats {
            let instant = column.memoized(|row| instant_at(column, row, format));
            let instants: Vec<_> = rows.iter().copied().map_while(instant).collect();
            if instants.len() < rows.len() {
                furthest = furthest.max(instants.len());
            } else if let Some(Self { instants: others, format: first }) = &fitting {
                if let Some(at) = (0..rows.len()).find(|&at| instants[at] != others[at]) {
                    let (one, other) = (others[at].date(), instants[at].date());
                    return Err(refusal!(
                        Ambiguous,
                        column.place(rows[at]),
                        ": ",
                        column.shown(rows[at]),
                        " could be {one} or {other}; pass ",
                        setting("date_format", first),
                        " or ",
                        setting("date_format", format),
                    ));
                }
            } else {
                fitting = Some(Self { instants, format });
            }
        }
        fitting.ok_or_else(|| {
            refusal!(
                InvalidValue,
                column.place(rows[furthest]),
                ": ",
                column.shown(rows[furthest]),
                " is not a date in the column's format; correct it, or give the format, as in ",
                setting("date_format", "%d/%m/%Y"),
            )
        })
    }

    /// For each row of the column: seconds since 1970, or NaN.
    pub(super) fn seconds(&self, column: &ColumnView) -> Vec<f64> {
        let mut seconds = vec![f64::NAN; column.len()];
        for (row, instant) in column.present().zip(&self.instants) {
            seconds[row] = instant.and_utc().timestamp() as f64;
        }
        seconds
    }
}

/// [`ParsedDates::seconds`] of a column in the first of `formats` that fits it, and that format.
pub(super) fn seconds_in(
    column: &ColumnView,
    formats: &[&str],
) -> Result<(Vec<f64>, String), Refusal> {
    let read = |format: &&str| {
        ParsedDates::in_one_of(column, &[format])
            .map(|dates| (dates.seconds(column), dates.format.to_owned()))
    };
    formats[1..].iter().fold(read(&formats[0]), |found, format| {
        found.or_else(|first| read(format).map_err(|_| first))
    })
}
