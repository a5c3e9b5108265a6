//! Builds a data set from a table: picks the rows, orders them and counts what it did.

use std::collections::HashMap;
use std::path::Path;

use ndarray::Array2;

use super::column::ColumnView;
use super::dates::ParsedDates;
use super::error::{Refusal, refusal};
use super::features::{self, DateFeature, FeatureColumn, Features};
use super::levels::ParsedCategories;
use super::message::option;
use super::notes::Notes;
use super::numeric::ParsedNumbers;
use super::raw::{RawTable, check_size};
use super::roles::Asked;
use super::selection::Selection;
use super::target::TargetColumn;
use super::{FileOptions, Provenance, ReadError, Schema, Summary, raw_table, shown};
use super::{dates, duplicates, missing, test_file, warnings, weights};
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
    if table.columns.len() == 1 {
        return Err(refuse(refusal!(
            Empty,
            "it has only one column; if there are more, say what is between them with ",
            option("separator"),
        )));
    }
    let mut summary = Summary {
        format: std::mem::take(&mut table.format),
        notes: std::mem::take(&mut table.notes),
        checksum: table.checksum.take(),
        ..Summary::default()
    };
    let mut selection = Selection::new(table, options).map_err(refuse)?;
    let mut labelled = LabelledRows::read(&mut selection, &mut summary).map_err(refuse)?;
    let own_rows = selection.rows.len();
    let schema = Schema::learn(&selection, &mut labelled);
    if let Some(path) = &options.test {
        let test = raw_table(path, options)?;
        summary.unlabelled_tests = test_file::append(&mut labelled, &selection, &schema, test)
            .map_err(|refusal| ReadError::new(Some(shown(path)), refusal))?;
        check_size(labelled.table_rows.len(), labelled.features.columns.len()).map_err(refuse)?;
    }
    drop(selection);
    arrange(labelled, own_rows, options, schema, summary).map_err(refuse)
}

/// Any rows after the first `own_rows` are a test file's. They all stay, in their order.
fn arrange(
    labelled: LabelledRows,
    own_rows: usize,
    options: &FileOptions,
    mut schema: Schema,
    mut summary: Summary,
) -> Result<(Dataset, Summary), Refusal> {
    let mut rows: Vec<usize> = (0..own_rows).collect();
    if let Some(times) = &labelled.times {
        rows.sort_by_key(|&row| times[row]);
    }
    let is_duplicate = duplicates::find(&labelled, own_rows);
    summary.duplicates = is_duplicate.iter().filter(|&&is_duplicate| is_duplicate).count();
    if options.drop_duplicates {
        rows.retain(|&row| !is_duplicate[row]);
    }
    summary.duplicates_dropped = options.drop_duplicates;
    let kept = rows.len();
    rows.extend(own_rows..labelled.table_rows.len());

    let LabelledRows { features, mut target, groups, times, weights, table_rows } = labelled;
    target.labels = picked(target.labels, &rows);
    let positive = target.put_positive_second(options.positive.as_deref(), kept)?;
    schema.settle_classes(&target.classes, positive);
    summary.schema = Some(schema);
    summary.classes = target.classes.iter().cloned().zip(target.counts(kept)).collect();
    summary.notes.shorten_warnings();
    summary.notes.warn(warnings::rare_classes(&summary.classes));
    summary.warnings = summary.warnings_worded(&Keys);

    summary.provenance = Provenance::new(
        rows.iter().map(|&row| table_rows[row]),
        times.map(|times| picked(times, &rows)),
    );
    let Features { columns, dates, texts, .. } = features;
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
        splits: None,
    };
    let (features, gaps) = by_rows(&columns, &rows);
    let dataset = Dataset {
        features,
        columns: columns.into_iter().map(|feature| feature.column).collect(),
        labels: target.labels,
        classes: target.classes,
        groups: groups.map(|groups| numbered_as_met(rows.iter().map(|&row| groups[row]))),
    };
    describe(&dataset, gaps, &mut summary);
    Ok((dataset, summary))
}

/// The features of `rows`, and how many gaps each column has in them.
fn by_rows(columns: &[FeatureColumn], rows: &[usize]) -> (Array2<f64>, Vec<usize>) {
    // Rows are put together a few at a time, in the cache.
    const TILE_VALUES: usize = 1 << 15;
    let (width, height) = (columns.len(), (TILE_VALUES / columns.len()).max(16).min(rows.len()));
    let (mut tile, mut gaps) = (vec![0.0; height * width], vec![0; width]);
    let mut values = Vec::with_capacity(rows.len() * width);
    for rows in rows.chunks(height) {
        for (index, (column, gaps)) in columns.iter().zip(&mut gaps).enumerate() {
            let (column, mut own_gaps) = (&column.values[..], 0);
            for (tile_row, &row) in tile.chunks_exact_mut(width).zip(rows) {
                tile_row[index] = column[row];
                own_gaps += usize::from(column[row].is_nan());
            }
            *gaps += own_gaps;
        }
        values.extend_from_slice(&tile[..rows.len() * width]);
    }
    let features = Array2::from_shape_vec((rows.len(), width), values);
    (features.expect("it has a value for each row and column"), gaps)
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
    fn read(selection: &mut Selection, summary: &mut Summary) -> Result<Self, Refusal> {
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
    match (0..column.len()).find(|&row| column.absence(row).is_some()) {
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
    Ok(ParsedCategories::read(column, notes).indices())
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

pub(super) fn describe(dataset: &Dataset, gaps: Vec<usize>, summary: &mut Summary) {
    summary.rows = dataset.labels.len();
    let name = |text: &TextColumn| dataset.columns[text.column].name.clone();
    summary.text_columns = summary.supplement.texts.iter().map(name).collect();
    summary.groups = dataset.groups.iter().flatten().max().map(|&last| last as usize + 1);
    for (column, gaps) in dataset.columns.iter().zip(gaps) {
        match &column.categories {
            Some(categories) => summary.categorical_columns.push(categories.len()),
            None => summary.numeric_columns += 1,
        }
        if gaps > 0 {
            summary.missing.push((column.name.clone(), gaps));
        }
    }
}
