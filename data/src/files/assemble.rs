//! Builds a data set from a table: picks the rows, orders them and counts what it did.

use std::collections::{HashMap, HashSet};
use std::hash::{Hash, Hasher};

use ndarray::Array2;

use super::column::{ColumnView, Selection};
use super::error::{Refusal, refusal};
use super::features::{self, FeatureColumn};
use super::levels::ParsedCategories;
use super::message::option;
use super::notes::Notes;
use super::numeric::ParsedNumbers;
use super::raw::RawTable;
use super::roles::Asked;
use super::target::TargetColumn;
use super::{FileOptions, Provenance, Summary, dates, missing, warnings};
use crate::{Dataset, Keys};

pub(super) fn dataset(
    mut table: RawTable,
    options: &FileOptions,
) -> Result<(Dataset, Summary), Refusal> {
    // Separators at the ends of lines must not make an empty column the default target.
    while table.columns.pop_if(|column| column.is_blank()).is_some() {}
    if table.lines.is_empty() || table.columns.is_empty() {
        return Err(refusal!(Empty, "it has no rows of data"));
    }
    let mut summary = Summary {
        format: std::mem::take(&mut table.format),
        notes: std::mem::take(&mut table.notes),
        ..Summary::default()
    };
    let mut labelled = LabelledRows::read(&table, options, &mut summary)?;
    drop(table);

    let mut rows: Vec<usize> = (0..labelled.target.labels.len()).collect();
    if let Some(times) = &labelled.times {
        rows.sort_by_key(|&row| times[row]);
    }
    let mut seen = HashSet::with_capacity(rows.len());
    rows.retain(|&row| {
        seen.insert(RowKey { labelled: &labelled, row }) || !options.drop_duplicates
    });
    summary.duplicates = labelled.target.labels.len() - seen.len();
    summary.duplicates_dropped = options.drop_duplicates;

    labelled.target.labels = rows.iter().map(|&row| labelled.target.labels[row]).collect();
    labelled.target.put_positive_second(options.positive.as_deref())?;
    summary.classes =
        labelled.target.classes.iter().cloned().zip(labelled.target.counts()).collect();
    summary.notes.shorten_warnings();
    summary.notes.warn(warnings::rare_classes(&summary.classes));
    summary.warnings = summary.warnings_worded(&Keys);

    let LabelledRows { features, target, groups, times, table_rows } = labelled;
    summary.provenance = Provenance::new(
        rows.iter().map(|&row| table_rows[row]),
        times.map(|times| rows.iter().map(|&row| times[row]).collect()),
    );
    let dataset = Dataset {
        features: Array2::from_shape_fn((rows.len(), features.len()), |(row, column)| {
            features[column].values[rows[row]]
        }),
        columns: features.into_iter().map(|feature| feature.column).collect(),
        labels: target.labels,
        classes: target.classes,
        groups: groups.map(|groups| numbered_as_met(rows.iter().map(|&row| groups[row]))),
    };
    describe(&dataset, &mut summary);
    Ok((dataset, summary))
}

/// The labelled rows, in the file's order.
struct LabelledRows {
    features: Vec<FeatureColumn>,
    target: TargetColumn,
    groups: Option<Vec<u32>>,
    /// Each row's rank in the column to order by.
    times: Option<Vec<usize>>,
    /// Each row's index in the table.
    table_rows: Vec<usize>,
}

impl LabelledRows {
    fn read(
        table: &RawTable,
        options: &FileOptions,
        summary: &mut Summary,
    ) -> Result<Self, Refusal> {
        let selection = Selection::new(table, options)?;
        let (roles, notes) = (&selection.roles, &mut summary.notes);
        missing::report(&selection, notes)?;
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
        summary.unlabelled = table.lines.len() - selection.rows.len();
        let target = TargetColumn::read(&column, notes)?;
        Ok(Self {
            groups: roles.group.map(|index| groups(&selection.column(index), notes)).transpose()?,
            times: roles.order.map(|index| times(&selection.column(index), notes)).transpose()?,
            features: features::read(&selection, &target.labels, summary)?,
            target,
            table_rows: selection.rows,
        })
    }
}

fn require_values(column: &ColumnView, key: &'static str) -> Result<(), Refusal> {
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
    Ok(ranks(&dates::read(column, notes)?, Ord::cmp))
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

/// Equal to its duplicates: the rows with its features, label, group and time.
struct RowKey<'a> {
    labelled: &'a LabelledRows,
    row: usize,
}

impl RowKey<'_> {
    fn words(&self) -> impl Iterator<Item = u64> {
        let LabelledRows { features, target, groups, times, .. } = self.labelled;
        (features.iter().map(|feature| feature.values[self.row].to_bits()))
            .chain([target.labels[self.row].into()])
            .chain(groups.iter().map(|groups| groups[self.row].into()))
            .chain(times.iter().map(|times| times[self.row] as u64))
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
