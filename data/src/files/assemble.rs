//! Builds a data set from a table: picks the rows, orders them and counts what it did.

use std::collections::{HashMap, HashSet};
use std::hash::{Hash, Hasher};
use std::path::Path;

use ndarray::Array2;

use super::column::{ColumnView, Selection};
use super::dates::ParsedDates;
use super::error::{Refusal, refusal};
use super::features::{self, DateFeature, Features};
use super::levels::ParsedCategories;
use super::message::option;
use super::notes::Notes;
use super::numeric::ParsedNumbers;
use super::raw::{RawTable, check_size};
use super::roles::Asked;
use super::target::TargetColumn;
use super::{FileOptions, Provenance, ReadError, Summary, raw_table, shown};
use super::{dates, missing, test_file, warnings, weights};
use crate::{Dataset, DateColumn, Keys, Supplement, TextColumn};

/// Errors name `path`, unless they are about the test file.
pub(super) fn dataset(
    mut table: RawTable,
    path: Option<&Path>,
    options: &FileOptions,
) -> Result<(Dataset, Summary), ReadError> {
    let refuse = |refusal| ReadError::new(path, refusal);
    // Separators at the ends of lines must not make an empty column the default target.
    while table.columns.pop_if(|column| column.is_blank()).is_some() {}
    if table.lines.is_empty() || table.columns.is_empty() {
        return Err(refuse(refusal!(Empty, "it has no rows of data")));
    }
    let mut summary = Summary {
        format: std::mem::take(&mut table.format),
        notes: std::mem::take(&mut table.notes),
        ..Summary::default()
    };
    let selection = Selection::new(&table, options).map_err(refuse)?;
    let mut labelled = LabelledRows::read(&selection, &mut summary).map_err(refuse)?;
    let own_rows = selection.rows.len();
    if let Some(path) = &options.test {
        let test = raw_table(path, options)?;
        summary.unlabelled_tests = test_file::append(&mut labelled, &selection, &test)
            .map_err(|refusal| ReadError::new(Some(shown(path)), refusal))?;
        check_size(labelled.table_rows.len(), labelled.features.columns.len()).map_err(refuse)?;
    }
    drop(table);
    arrange(labelled, own_rows, options, summary).map_err(refuse)
}

/// Any rows after the first `own_rows` are a test file's. They all stay, in their order.
fn arrange(
    labelled: LabelledRows,
    own_rows: usize,
    options: &FileOptions,
    mut summary: Summary,
) -> Result<(Dataset, Summary), Refusal> {
    let mut rows: Vec<usize> = (0..own_rows).collect();
    if let Some(times) = &labelled.times {
        rows.sort_by_key(|&row| times[row]);
    }
    let mut seen = HashSet::with_capacity(rows.len());
    rows.retain(|&row| {
        seen.insert(RowKey { labelled: &labelled, row }) || !options.drop_duplicates
    });
    summary.duplicates = own_rows - seen.len();
    summary.duplicates_dropped = options.drop_duplicates;
    let kept = rows.len();
    rows.extend(own_rows..labelled.table_rows.len());

    let LabelledRows { features, mut target, groups, times, weights, table_rows } = labelled;
    target.labels = picked(target.labels, &rows);
    target.put_positive_second(options.positive.as_deref(), kept)?;
    summary.classes = target.classes.iter().cloned().zip(target.counts(kept)).collect();
    summary.notes.shorten_warnings();
    summary.notes.warn(warnings::rare_classes(&summary.classes));
    summary.warnings = summary.warnings_worded(&Keys);

    summary.provenance = Provenance::new(
        rows.iter().map(|&row| table_rows[row]),
        times.map(|times| picked(times, &rows)),
    );
    let Features { columns, dates, texts } = features;
    let date = |DateFeature { column, .. }| DateColumn {
        seconds: picked(column.seconds, &rows),
        ..column
    };
    let text = |text: TextColumn| TextColumn { values: picked(text.values, &rows), ..text };
    summary.supplement = Supplement {
        dates: dates.into_iter().map(date).collect(),
        texts: texts.into_iter().map(text).collect(),
        weights: weights.map(|weights| picked(weights, &rows)),
        test_rows: options.test.is_some().then_some(rows.len() - kept),
    };
    let dataset = Dataset {
        features: Array2::from_shape_fn((rows.len(), columns.len()), |(row, column)| {
            columns[column].values[rows[row]]
        }),
        columns: columns.into_iter().map(|feature| feature.column).collect(),
        labels: target.labels,
        classes: target.classes,
        groups: groups.map(|groups| numbered_as_met(rows.iter().map(|&row| groups[row]))),
    };
    describe(&dataset, &mut summary);
    Ok((dataset, summary))
}

/// No row may come twice.
fn picked<T: Default>(mut values: Vec<T>, rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| std::mem::take(&mut values[row])).collect()
}

/// The labelled rows, in the file's order.
pub(super) struct LabelledRows {
    pub features: Features,
    pub target: TargetColumn,
    pub groups: Option<Vec<u32>>,
    /// Each row's rank in the column to order by.
    pub times: Option<Vec<usize>>,
    pub weights: Option<Vec<f64>>,
    /// Each row's index in its table.
    pub table_rows: Vec<usize>,
}

impl LabelledRows {
    fn read(selection: &Selection, summary: &mut Summary) -> Result<Self, Refusal> {
        let (roles, notes) = (&selection.roles, &mut summary.notes);
        missing::report(selection, notes)?;
        let column = selection.column(roles.target);
        if selection.rows.is_empty() {
            let title = column.title();
            return Err(refusal!(
                UnsuitableTarget,
                "the target, {title}, has no values; choose another with ",
                option("target"),
            ));
        }
        summary.target = column.title();
        summary.unlabelled = selection.table.lines.len() - selection.rows.len();
        let target = TargetColumn::read(&column, notes)?;
        Ok(Self {
            groups: roles.group.map(|index| groups(&selection.column(index), notes)).transpose()?,
            times: roles.order.map(|index| times(&selection.column(index), notes)).transpose()?,
            weights: roles
                .weight
                .map(|index| weights::read(&selection.column(index), notes))
                .transpose()?,
            features: features::read(selection, &target.labels, summary)?,
            target,
            table_rows: selection.rows.clone(),
        })
    }
}

pub(super) fn require_values(column: &ColumnView, key: &'static str) -> Result<(), Refusal> {
    match column.absences.iter().position(Option::is_some) {
        Some(row) => Err(refusal!(
            InvalidValue,
            column.place(row),
            ": ",
            option(key),
            " needs a value in every row; fill it in or remove the row",
        )),
        None => Ok(()),
    }
}

fn groups(column: &ColumnView, notes: &mut Notes) -> Result<Vec<u32>, Refusal> {
    require_values(column, "group")?;
    Ok(ParsedCategories::read(column, notes).codes.into_iter().flatten().collect())
}

fn times(column: &ColumnView, notes: &mut Notes) -> Result<Vec<usize>, Refusal> {
    require_values(column, "order_by")?;
    let is_dated = column.selection.options.date_format.is_some() || dates::holds_dates(column);
    if (!is_dated || column.asked == Asked::Numbers)
        && let Some(numbers) = ParsedNumbers::read(column)?
    {
        return Ok(ranks(&numbers.noted(column, notes), f64::total_cmp));
    }
    Ok(ranks(&ParsedDates::read(column, notes)?.instants, Ord::cmp))
}

/// How many values come before each.
fn ranks<T: Copy>(values: &[T], compare: fn(&T, &T) -> std::cmp::Ordering) -> Vec<usize> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(compare);
    values
        .iter()
        .map(|value| sorted.partition_point(|other| compare(other, value).is_lt()))
        .collect()
}

fn numbered_as_met(codes: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut numbers = HashMap::new();
    let number = |code| {
        let next = numbers.len() as u32;
        *numbers.entry(code).or_insert(next)
    };
    codes.map(number).collect()
}

fn describe(dataset: &Dataset, summary: &mut Summary) {
    summary.rows = dataset.labels.len();
    let name = |text: &TextColumn| dataset.columns[text.column].name.clone();
    summary.text_columns = summary.supplement.texts.iter().map(name).collect();
    summary.groups = dataset.groups.iter().flatten().max().map(|&last| last as usize + 1);
    for (column, values) in dataset.columns.iter().zip(dataset.features.columns()) {
        match &column.categories {
            Some(categories) => summary.categorical_columns.push(categories.len()),
            None => summary.numeric_columns += 1,
        }
        match values.iter().filter(|value| value.is_nan()).count() {
            0 => {}
            missing => summary.missing.push((column.name.clone(), missing)),
        }
    }
}

/// Equal to its duplicates: the rows with its features, label, group, time and weight.
struct RowKey<'a> {
    labelled: &'a LabelledRows,
    row: usize,
}

impl RowKey<'_> {
    fn words(&self) -> impl Iterator<Item = u64> {
        let LabelledRows { features, target, groups, times, weights, .. } = self.labelled;
        (features.columns.iter().map(|feature| feature.values[self.row].to_bits()))
            .chain([target.labels[self.row].into()])
            .chain(groups.iter().map(|groups| groups[self.row].into()))
            .chain(times.iter().map(|times| times[self.row] as u64))
            .chain(weights.iter().map(|weights| weights[self.row].to_bits()))
    }
}

impl PartialEq for RowKey<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.words().eq(other.words())
    }
}

impl Eq for RowKey<'_> {}

impl Hash for RowKey<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for word in self.words() {
            state.write_u64(word);
        }
    }
}
