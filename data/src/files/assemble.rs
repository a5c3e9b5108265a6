//! Builds a data set from a table: picks the rows, orders them and counts what it did.

use std::collections::{HashMap, HashSet};
use std::hash::{Hash, Hasher};

use ndarray::Array2;

use super::column::{Selection, View};
use super::features::{self, Feature};
use super::roles::Roles;
use super::table::{Cells, Table};
use super::target::Target;
use super::{FileOptions, Problem, Provenance, Summary, dates, warnings};
use crate::Dataset;

pub(super) fn dataset(
    mut table: Table,
    options: &FileOptions,
) -> Result<(Dataset, Summary), Problem> {
    // Separators at the ends of lines must not make an empty column the default target.
    while table.columns.pop_if(|column| Cells::is_blank(column)).is_some() {}
    if table.lines.is_empty() || table.columns.is_empty() {
        return Err("it has no rows of data".into());
    }
    let mut summary = Summary::default();
    let mut parts = Parts::read(&table, options, &mut summary)?;
    drop(table);

    let mut rows: Vec<usize> = (0..parts.target.labels.len()).collect();
    if let Some(times) = &parts.times {
        rows.sort_by_key(|&row| times[row]);
    }
    let mut seen = HashSet::with_capacity(rows.len());
    rows.retain(|&row| seen.insert(Row { parts: &parts, row }) || !options.drop_duplicates);
    summary.duplicates = parts.target.labels.len() - seen.len();
    summary.duplicates_dropped = options.drop_duplicates;

    parts.target.labels = rows.iter().map(|&row| parts.target.labels[row]).collect();
    parts.target.put_positive_second(options.positive.as_deref())?;
    summary.classes = parts.target.classes.iter().cloned().zip(parts.target.counts()).collect();
    warnings::shorten(&mut summary.warnings);
    summary.warnings.extend(warnings::rare_classes(&summary.classes));

    let Parts { features, target, groups, times, table_rows } = parts;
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
struct Parts {
    features: Vec<Feature>,
    target: Target,
    groups: Option<Vec<u32>>,
    /// Each row's rank in the column to order by.
    times: Option<Vec<usize>>,
    /// Each row's index in the table.
    table_rows: Vec<usize>,
}

impl Parts {
    fn read(table: &Table, options: &FileOptions, summary: &mut Summary) -> Result<Self, Problem> {
        let roles = Roles::new(table, options)?;
        let selection = Selection::new(table, roles.target, options)?;
        let column = selection.column(roles.target);
        if selection.rows.is_empty() {
            return Err(format!(
                "the target, {}, has no values; choose another with --target",
                column.title()
            ));
        }
        summary.format.clone_from(&table.format);
        summary.target = column.title();
        summary.unlabelled = table.lines.len() - selection.rows.len();
        let is_categorical = roles.categorical.contains(&roles.target);
        let target = Target::read(&column, is_categorical, options, &mut summary.warnings)?;
        Ok(Self {
            groups: roles.group.map(|index| groups(&selection.column(index))).transpose()?,
            times: roles.order.map(|index| times(&selection.column(index), options)).transpose()?,
            features: features::read(&selection, &roles, &target.labels, summary)?,
            target,
            table_rows: selection.rows,
        })
    }
}

fn require_values(column: &View, flag: &str) -> Result<(), Problem> {
    match column.cells().position(|cell| cell.is_none()) {
        Some(row) => Err(format!(
            "{}: {flag} needs a value in every row; fill it in or remove the row",
            column.place(row)
        )),
        None => Ok(()),
    }
}

fn groups(column: &View) -> Result<Vec<u32>, Problem> {
    require_values(column, "--group")?;
    Ok(column.categories().codes.into_iter().flatten().collect())
}

fn times(column: &View, options: &FileOptions) -> Result<Vec<usize>, Problem> {
    require_values(column, "--order-by")?;
    let format = options.date_format.as_deref();
    if format.is_none()
        && !dates::holds_dates(column)
        && let Some(numbers) = column.numbers()?
    {
        return Ok(ranks(&numbers, f64::total_cmp));
    }
    Ok(ranks(&dates::read(column, format)?, Ord::cmp))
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
struct Row<'a> {
    parts: &'a Parts,
    row: usize,
}

impl Row<'_> {
    fn words(&self) -> impl Iterator<Item = u64> {
        let Parts { features, target, groups, times, .. } = self.parts;
        (features.iter().map(|feature| feature.values[self.row].to_bits()))
            .chain([target.labels[self.row].into()])
            .chain(groups.iter().map(|groups| groups[self.row].into()))
            .chain(times.iter().map(|times| times[self.row] as u64))
    }
}

impl PartialEq for Row<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.words().eq(other.words())
    }
}

impl Eq for Row<'_> {}

impl Hash for Row<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.words().for_each(|word| state.write_u64(word));
    }
}
