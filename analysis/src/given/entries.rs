//! The scores of a table one by one, whatever its layout.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use bakeoff_shared::data::TextCells;

use super::cell::Written;
use super::layout::{Layout, Names};
use super::names::{self, quoted};
use super::{Reading, ScoreError};
use crate::words::list;

pub(super) struct Entry {
    pub(super) dataset: String,
    pub(super) model: String,
    fold: String,
    pub(super) score: Option<f64>,
    pub(super) deviation: Option<f64>,
    pub(super) is_percent: bool,
    pub(super) row: usize,
    pub(super) column: usize,
}

/// By data set, model and fold.
pub(super) type Entries = BTreeMap<String, BTreeMap<String, BTreeMap<String, Entry>>>;

/// `file` names the data set, if there is just one.
pub(super) fn read(
    reading: &mut Reading,
    layout: &Layout,
    file: &str,
) -> Result<Vec<Entry>, ScoreError> {
    let rows = reading.rows_of_scores(layout);
    let cells =
        || rows.iter().flat_map(|&row| layout.scores.iter().map(move |&(column, _)| (row, column)));
    let written =
        || cells().filter_map(|(row, column)| Written::of(&reading.cells.rows[row][column]));
    let (comma, has_asides) =
        (has_decimal_comma(reading, written()), written().any(|it| it.has_aside));

    // Names that differ only in their spelling are one, as it was first spelled.
    let mut spellings = [HashMap::new(), HashMap::new()];
    let mut entries = Vec::new();
    for &row in &rows {
        let texts = &reading.cells.rows[row];
        let fold =
            layout.folds.iter().map(|&column| &*texts[column]).collect::<Vec<_>>().join("\t");
        for &(column, deviations) in &layout.scores {
            let [dataset, model] = [(0, layout.dataset), (1, layout.model)].map(|(kind, names)| {
                let name = reading.name(names, row, column, file)?;
                Ok(spellings[kind].entry(names::folded(name)).or_insert(name).to_string())
            });
            let number = |text: &str| reading.number(text, comma, row, column);
            let written = Written::of(&texts[column]);
            let apart =
                deviations.and_then(|column| Written::of(&texts[column])).map(|it| it.score);
            entries.push(Entry {
                dataset: dataset?,
                model: model?,
                fold: fold.clone(),
                score: written.as_ref().map(|it| number(it.score)).transpose()?,
                deviation: written
                    .as_ref()
                    .and_then(|it| it.deviation.or(apart))
                    .map(number)
                    .transpose()?,
                is_percent: written.is_some_and(|it| it.is_percent),
                row,
                column,
            });
        }
    }
    if has_asides {
        reading.notes.push("What follows a score in brackets is not used.".to_owned());
    }
    reading.leave_out_empty(&mut entries, |entry| &entry.model);
    reading.leave_out_empty(&mut entries, |entry| &entry.dataset);
    reading.leave_out_empty(&mut entries, |entry| &entry.fold);
    if entries.is_empty() {
        return Err(ScoreError("it holds no scores".into()));
    }
    Ok(entries)
}

pub(super) fn by_dataset(reading: &Reading, entries: Vec<Entry>) -> Result<Entries, ScoreError> {
    let mut all = Entries::new();
    for entry in entries {
        let folds =
            all.entry(entry.dataset.clone()).or_default().entry(entry.model.clone()).or_default();
        if let Some(first) = folds.get(&entry.fold) {
            let [folds, datasets] =
                ["fold_column", "dataset_column"].map(|it| reading.vocabulary.option(it));
            return Err(ScoreError(format!(
                "{}: {} already has a score on {}, in {}; remove one, or name the column that tells \
                 them apart with {folds} or {datasets}",
                reading.place(entry.row, entry.column),
                quoted(&entry.model),
                quoted(&entry.dataset),
                reading.line(first.row)
            )));
        }
        folds.insert(entry.fold.clone(), entry);
    }
    Ok(all)
}

/// `None` if no score shows which mark is meant.
fn has_decimal_comma<'c>(
    reading: &Reading,
    scores: impl Iterator<Item = Written<'c>>,
) -> Option<bool> {
    let mut shown = scores.filter_map(|written| match TextCells::readings(written.score) {
        // A workbook's own numbers have an exponent, and say nothing of its text.
        _ if written.score.contains('e') => None,
        [Some(_), None] => Some(false),
        [None, Some(_)] => Some(true),
        _ => None,
    });
    reading.options.file.decimal.as_ref().map(|mark| mark == ",").or_else(|| shown.next())
}

impl Reading<'_> {
    pub(super) fn place(&self, row: usize, column: usize) -> String {
        format!("{}, {}", self.line(row), self.column(column))
    }

    /// Not those of another metric, those that sum up the others, or the rule under a header.
    fn rows_of_scores(&mut self, layout: &Layout) -> Vec<usize> {
        let named = [layout.dataset, layout.model].into_iter().filter_map(|names| match names {
            Names::Column(column) => Some(column),
            Names::Header | Names::File => None,
        });
        let named: Vec<usize> = named.chain(layout.folds.iter().copied()).collect();
        let (mut rows, mut summaries) = (Vec::new(), BTreeSet::new());
        for (row, texts) in self.cells.rows.iter().enumerate() {
            let is_rule = texts.iter().all(|text| text.chars().all(|letter| "-:".contains(letter)));
            let is_other =
                layout.metric_column.is_some_and(|at| Some(&texts[at]) != layout.metric.as_ref());
            match named.iter().map(|&column| &texts[column]).find(|name| names::is_summary(name)) {
                _ if is_rule || is_other => {}
                Some(summary) => summaries.extend([quoted(summary)]),
                None => rows.push(row),
            }
        }
        if !summaries.is_empty() {
            self.notes.push(format!(
                "Left out, as rows that sum up the others: {}.",
                list(summaries, "and")
            ));
        }
        rows
    }

    fn name<'n>(
        &'n self,
        names: Names,
        row: usize,
        column: usize,
        file: &'n str,
    ) -> Result<&'n str, ScoreError> {
        let (name, place) = match names {
            Names::File => return Ok(file),
            Names::Column(at) => (self.cells.rows[row][at].as_str(), Some(at)),
            Names::Header => (names::without_mean(&self.cells.header[column]), None),
        };
        match place {
            _ if !name.is_empty() => Ok(name),
            Some(at) => Err(ScoreError(format!("{}: the name is missing", self.place(row, at)))),
            None => Err(ScoreError(format!(
                "{} has no name; give it one, or leave it out with {}",
                self.column(column),
                self.vocabulary.option("drop")
            ))),
        }
    }

    fn number(
        &self,
        text: &str,
        comma: Option<bool>,
        row: usize,
        column: usize,
    ) -> Result<f64, ScoreError> {
        let refusal = |cause: String| {
            let cell = quoted(&self.cells.rows[row][column]);
            ScoreError(format!("{}: {cell} {cause}", self.place(row, column)))
        };
        let option = |name| self.vocabulary.option(name);
        let number = match (TextCells::readings(text), comma) {
            ([Some(_), Some(_)], None) if text.contains(',') => {
                return Err(refusal(format!(
                    "can be read in two ways; pass {}",
                    option("decimal")
                )));
            }
            ([point, comma], Some(true)) => comma.or(point),
            ([point, comma], _) => point.or(comma),
        };
        number.filter(|number| number.abs() < 1e15).ok_or_else(|| {
            refusal(format!(
                "is not a score; mend it, leave its column out with {}, or say what that names with {} or {}",
                option("drop"),
                option("model_column"),
                option("dataset_column")
            ))
        })
    }

    /// The models, data sets or folds that have no score at all, such as a heading or a row of units.
    fn leave_out_empty(&mut self, entries: &mut Vec<Entry>, name: fn(&Entry) -> &String) {
        let scored = entries.iter().filter(|entry| entry.score.is_some());
        let scored: BTreeSet<&String> = scored.map(name).collect();
        let empty: BTreeSet<String> =
            entries.iter().map(name).filter(|it| !scored.contains(it)).cloned().collect();
        if !empty.is_empty() {
            entries.retain(|entry| !empty.contains(name(entry)));
            let names =
                empty.iter().map(|name| if name.trim().is_empty() { "a blank" } else { name });
            self.notes.push(format!("Left out, for having no score: {}.", list(names, "and")));
        }
    }
}
