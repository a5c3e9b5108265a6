//! Decides what each remaining column is: numbers, categories, dates, text, or nothing to learn from.

use std::collections::HashSet;

use super::column::ColumnView;
use super::dates::ParsedDates;
use super::error::{Refusal, refusal};
use super::levels::ParsedCategories;
use super::message::{Message, message, option, setting};
use super::missing::{Absence, looks_missing};
use super::notes::Notes;
use super::numbers::is_number;
use super::numeric::ParsedNumbers;
use super::raw::Declared;
use super::roles::Asked;
use super::schema::{Contents, Feature, Levels, NumberStyle};
use super::selection::Selection;
use super::text::{fold, trim};
use super::warnings::Labels;
use super::{Summary, dates, free_text, units, warnings};
use crate::{Column, DateColumn, TextColumn};

/// What pandas calls an index that has no name, in Parquet and after a trip through CSV.
const INDEX_NAMES: [&str; 2] = ["__index_level_0__", "Unnamed: 0"];

#[derive(Default)]
pub(super) struct Features {
    pub columns: Vec<FeatureColumn>,
    /// How each of those was read.
    pub learnt: Vec<Feature>,
    pub dates: Vec<DateFeature>,
    pub texts: Vec<TextColumn>,
}

pub(super) struct FeatureColumn {
    /// Its place in the table.
    pub index: usize,
    pub reading: Reading,
    pub column: Column,
    pub values: Vec<f64>,
}

/// How a column's cells became its values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    Plain,
    /// A blank is the opposite of the only mark.
    Ticks,
    /// The categories stand in for free text.
    FreeText,
}

pub(super) struct DateFeature {
    /// Its place in the table.
    pub index: usize,
    pub format: String,
    pub column: DateColumn,
}

pub(super) fn read(
    selection: &mut Selection,
    labels: &[u32],
    summary: &mut Summary,
) -> Result<Features, Refusal> {
    let (mut features, labels) = (Features::default(), Labels::new(labels));
    let columns = &selection.table.columns;
    let first_named = columns.iter().position(|column| !column.name.is_empty()).unwrap_or(0);
    let (width, target) = (columns.len(), selection.roles.target);
    for index in (0..width).filter(|&index| index != target) {
        let column = selection.column(index);
        let is_asked_for = column.asked != Asked::Nothing;
        let reason =
            match (selection.roles.other_use(index), selection.table.columns[index].excluded) {
                (Some(key), _) => option(key),
                (None, Some(reason)) if !is_asked_for => reason.into(),
                _ if *column.declared() == Declared::Unusable => {
                    return Err(refusal!(
                        Unsupported,
                        column.title(),
                        " holds neither numbers nor text; pass ",
                        setting("drop", &column.name()),
                    ));
                }
                _ if column.present().next().is_none() => message!("no values"),
                _ if !is_asked_for && dates::holds_dates(&column) => {
                    match ParsedDates::read_feature(&column, &mut summary.notes) {
                        Ok(dates) => {
                            let (name, seconds) = (column.name(), dates.seconds(&column));
                            let (format, column) =
                                (dates.format.into(), DateColumn { name, seconds });
                            features.dates.push(DateFeature { index, format, column });
                            continue;
                        }
                        // Most models do without dates, so this is no reason to stop.
                        Err(refusal) => {
                            summary.notes.warn(refusal.message);
                            message!("dates that cannot be read")
                        }
                    }
                }
                _ if !is_asked_for && is_row_index(&column, index < first_named) => {
                    message!("a row index, unless ", option("numeric"), " names it")
                }
                _ => {
                    let (feature, contents) = typed(&column, &mut summary.notes)?;
                    let is_ticks = feature.reading == Reading::Ticks;
                    features.learnt.push(Feature::new(&column, contents, is_ticks));
                    summary.notes.warn(warnings::suspect_feature(&column, &feature, &labels));
                    summary.notes.warn(warnings::huge_number(&column, &feature));
                    if feature.reading == Reading::FreeText {
                        let values = free_text::values(&column);
                        features.texts.push(TextColumn { column: features.columns.len(), values });
                    }
                    features.columns.push(feature);
                    selection.release(index);
                    continue;
                }
            };
        summary.dropped.push((column.name(), reason));
    }
    match (&features.columns[..], features.dates.first()) {
        ([], Some(date)) => Err(refusal!(
            Empty,
            "only dates are left to predict the target from, and most models do not read them; add \
             another column, or pass ",
            setting("categorical", &date.column.name),
        )),
        ([], None) => Err(refusal!(
            Empty,
            "no column is left to predict the target from; check ",
            option("drop")
        )),
        _ => Ok(features),
    }
}

/// An unnamed column, ahead of the named ones, in which no value repeats.
fn is_row_index(column: &ColumnView, precedes_names: bool) -> bool {
    let mut seen = HashSet::new();
    let value = |row: usize| column.absence(row).is_none().then(|| column.spelling(row));
    INDEX_NAMES.contains(&column.name().as_str())
        || precedes_names && (0..column.len()).all(|row| seen.insert(value(row)))
}

fn typed(column: &ColumnView, notes: &mut Notes) -> Result<(FeatureColumn, Contents), Refusal> {
    let (index, name) = (column.index, column.name());
    let numbers = if column.holds_names() { None } else { ParsedNumbers::read(column)? };
    if let Some(feature) = ticks(column, numbers.as_ref().map(|numbers| &numbers.values[..])) {
        notes.guess_for(name, "a blank for the opposite of the only mark", setting("missing", ""));
        let contents = match column.present().next().filter(|_| numbers.is_none()) {
            Some(row) => Contents::Categories(Levels::new(
                column,
                vec![String::new(), column.spelling(row).into()],
            )),
            None => Contents::Numbers(NumberStyle::of(column)),
        };
        return Ok((feature, contents));
    }
    if let Some(numbers) = numbers {
        let values = numbers.noted(column, notes);
        let contents = Contents::Numbers(NumberStyle::of(column));
        let column = Column { name, categories: None };
        return Ok((FeatureColumn { index, reading: Reading::Plain, column, values }, contents));
    }
    if column.asked == Asked::Nothing && !matches!(column.declared(), Declared::Nominal(_)) {
        notes.warn(numbers_as_strings(column).or_else(|| units::read_as_categories(column)));
    }
    let ParsedCategories { codes, levels } = ParsedCategories::read(column, notes);
    let is_text = free_text::is_held_by(column, levels.len());
    let (keys, spellings) = levels.into_iter().map(|level| (level.key, level.spelling)).unzip();
    let (reading, contents) = match Levels::new(column, spellings) {
        levels if is_text => (Reading::FreeText, Contents::Text(levels)),
        levels => (Reading::Plain, Contents::Categories(levels)),
    };
    let column = Column { name, categories: Some(keys) };
    Ok((FeatureColumn { index, reading, column, values: codes }, contents))
}

/// A column of one mark, such as `x` or 1, and blanks. Were those missing, imputing would tick
/// every row.
fn ticks(column: &ColumnView, numbers: Option<&[f64]>) -> Option<FeatureColumn> {
    let may_tick = matches!(column.declared(), Declared::Nothing | Declared::Strings);
    if !may_tick || column.entries(Some(Absence::Blank)).next().is_none() {
        return None;
    }
    let first = column.spelling(column.present().next()?);
    let mark = fold(&first);
    let merges = !column.selection.options.exact_labels && !column.declared().is_names();
    let is_mark = column.memoized(|row| match numbers {
        Some(numbers) => numbers[row] == 1.0,
        None => column.spelling(row) == first || merges && fold(&column.spelling(row)) == mark,
    });
    let value = |row| match column.absence(row) {
        None => 1.0,
        Some(Absence::Blank) => 0.0,
        Some(_) => f64::NAN,
    };
    column.present().all(is_mark).then(|| FeatureColumn {
        index: column.index,
        reading: Reading::Ticks,
        column: Column {
            name: column.name(),
            categories: numbers.is_none().then(|| vec!["(blank)".to_owned(), mark.clone()]),
        },
        values: (0..column.len()).map(value).collect(),
    })
}

fn numbers_as_strings(column: &ColumnView) -> Option<Message> {
    let mut cells = column.words().map(|(cell, _)| trim(cell)).filter(|cell| !looks_missing(cell));
    let holds_numbers = cells.next().is_some_and(is_number) && cells.all(is_number);
    (*column.declared() == Declared::Strings && holds_numbers).then(|| {
        message!(
            column.title(),
            " stores digits as strings, so they are read as categories; for numbers, pass ",
            setting("numeric", &column.name()),
        )
    })
}
