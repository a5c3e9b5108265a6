//! Dates, in the one format that fits a whole column.

use chrono::format::{Parsed, StrftimeItems, parse};
use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};

use super::column::ColumnView;
use super::error::{Refusal, refusal};
use super::message::{option, setting};
use super::notes::Notes;
use super::raw::{Declared, StoredValue};
use super::text::trim;

#[rustfmt::skip]
const DATES: [&str; 20] = [
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d",
    "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y", "%m.%d.%Y",
    "%d/%m/%y", "%m/%d/%y", "%y/%m/%d", "%d.%m.%y",
    "%d %B %Y", "%d-%B-%Y", "%d-%B-%y", "%B %d, %Y", "%B %d %Y",
    "%Y-%m", "%B %Y",
];
const TIMES: [&str; 6] =
    ["%H:%M:%S%.f", "%H:%M", "%H:%M:%S%.f %#z", "%H:%M %#z", "%I:%M:%S %p", "%I:%M %p"];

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

/// Refuses a column that two formats fit with different meanings.
pub(super) fn read(column: &ColumnView, notes: &mut Notes) -> Result<Vec<NaiveDateTime>, Refusal> {
    let given = match (&column.selection.options.date_format, column.declared()) {
        (Some(format), _) | (None, Declared::Dates(Some(format))) => Some(format.as_str()),
        (None, _) => None,
    };
    let mut fitting: Option<(&str, Vec<NaiveDateTime>)> = None;
    let mut furthest = 0;
    for format in given.map_or(DATES.to_vec(), |format| vec![format]) {
        let dates: Vec<_> =
            (0..column.len()).map_while(|row| instant_at(column, row, format)).collect();
        if dates.len() < column.len() {
            furthest = furthest.max(dates.len());
        } else if let Some((first, others)) = &fitting {
            if let Some(row) = (0..dates.len()).find(|&row| dates[row] != others[row]) {
                let (one, other) = (others[row].date(), dates[row].date());
                return Err(refusal!(
                    Ambiguous,
                    column.place(row),
                    ": ",
                    column.shown(row),
                    " could be {one} or {other}; pass ",
                    setting("date_format", first),
                    " or ",
                    setting("date_format", format),
                ));
            }
        } else {
            fitting = Some((format, dates));
        }
    }
    let Some((format, dates)) = fitting else {
        return Err(refusal!(
            InvalidValue,
            column.place(furthest),
            ": ",
            column.shown(furthest),
            " is not a date in the column's format; correct it, or give the format, as in ",
            setting("date_format", "%d/%m/%Y"),
        ));
    };
    if given.is_none() && column.texts().next().is_some() {
        notes.guess_for(column.name(), format!("dates as {format}"), option("date_format"));
    }
    Ok(dates)
}
