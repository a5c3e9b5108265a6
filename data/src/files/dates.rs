//! Dates, in the one format that fits a whole column.

use chrono::format::{Parsed, StrftimeItems, parse};
use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};

use super::Problem;
use super::column::View;
use super::text::quoted;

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
    if parsed.day().is_none() && parsed.month().is_some() {
        parsed.set_day(1).ok()?;
    }
    // `%Y` also takes the 01 of 01/02/03 for a year.
    let date: NaiveDate = parsed.to_naive_date().ok().filter(|date| date.year() >= 1000)?;
    let time = match parsed.hour_mod_12() {
        Some(_) => parsed.to_naive_time().ok()?,
        None => NaiveTime::MIN,
    };
    date.and_time(time).checked_sub_signed(TimeDelta::seconds(parsed.offset().unwrap_or(0).into()))
}

/// Whether most of the column's first values are dates.
pub(super) fn holds_dates(column: &View) -> bool {
    let sample: Vec<_> = column.present().take(20).collect();
    let is_date = |cell: &str| {
        cell.parse::<f64>().is_err() && DATES.iter().any(|format| instant(cell, format).is_some())
    };
    2 * sample.iter().filter(|(_, cell)| is_date(cell)).count() > sample.len()
}

/// Refuses a column that two formats fit with different meanings.
pub(super) fn read(column: &View, format: Option<&str>) -> Result<Vec<NaiveDateTime>, Problem> {
    let mut fitting: Option<(&str, Vec<NaiveDateTime>)> = None;
    let mut furthest = 0;
    for format in format.map_or(DATES.to_vec(), |format| vec![format]) {
        let dates: Vec<_> = column.cells().map_while(|cell| instant(cell?, format)).collect();
        if dates.len() < column.len() {
            furthest = furthest.max(dates.len());
        } else if let Some((first, others)) = &fitting {
            if let Some(row) = (0..dates.len()).find(|&row| dates[row] != others[row]) {
                return Err(format!(
                    "{}: {} could be {} or {}; pass --date-format '{first}' or '{format}'",
                    column.place(row),
                    quoted(column.raw(row)),
                    others[row].date(),
                    dates[row].date(),
                ));
            }
        } else {
            fitting = Some((format, dates));
        }
    }
    fitting.map(|(_, dates)| dates).ok_or_else(|| {
        format!(
            "{}: {} is not a date in the column's format; correct it, or give the format, as in \
             --date-format '%d/%m/%Y'",
            column.place(furthest),
            quoted(column.raw(furthest)),
        )
    })
}
