//! Turns the target column into classes.

use super::column::View;
use super::numbers::Decimal;
use super::table::Declared;
use super::text::{fold, listed, quoted};
use super::{FileOptions, Problem, warnings};
use crate::dataset::MAX_CLASSES;

/// More distinct whole numbers than this are taken for a quantity.
const MAX_NUMBERED_CLASSES: usize = 30;

pub(super) struct Target {
    pub labels: Vec<u32>,
    pub classes: Vec<String>,
}

impl Target {
    /// `column` has no missing values.
    pub(super) fn read(
        column: &View,
        is_categorical: bool,
        options: &FileOptions,
        warnings: &mut Vec<String>,
    ) -> Result<Self, Problem> {
        let is_categorical = is_categorical || column.declared() == Declared::Categories;
        let numbers = match column.numbers() {
            Err(_) if is_categorical && options.threshold.is_none() => None,
            numbers => numbers?,
        };
        let target = match (numbers, options.threshold) {
            (Some(values), Some(threshold)) => Self::by_threshold(column, &values, threshold)?,
            (None, Some(_)) => {
                return Err(format!(
                    "{}: --threshold needs a target of numbers, not {}; use --positive for a class",
                    column.place(0),
                    quoted(column.raw(0)),
                ));
            }
            (Some(values), None) => Self::by_number(column, &values, is_categorical)?,
            (None, None) => Self::by_name(column, warnings),
        };
        target.check(column, is_categorical)?;
        Ok(target)
    }

    fn by_threshold(column: &View, values: &[f64], threshold: f64) -> Result<Self, Problem> {
        let labels: Vec<u32> = values.iter().map(|&value| (value >= threshold).into()).collect();
        if labels.contains(&0) && labels.contains(&1) {
            return Ok(Self {
                labels,
                classes: vec!["below".into(), format!("at-least-{threshold}")],
            });
        }
        Err(format!(
            "--threshold {threshold} leaves one class, as {} runs from {} to {}; choose a value between",
            column.title(),
            values.iter().copied().fold(f64::INFINITY, f64::min),
            values.iter().copied().fold(f64::NEG_INFINITY, f64::max),
        ))
    }

    fn by_number(column: &View, values: &[f64], is_categorical: bool) -> Result<Self, Problem> {
        let mut firsts: Vec<usize> = (0..values.len()).collect();
        firsts.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
        firsts.dedup_by_key(|row| values[*row]);
        let fraction = values.iter().position(|value| value.fract() != 0.0);
        let is_quantity =
            fraction.is_some() || firsts.len() > MAX_NUMBERED_CLASSES.min(values.len() / 2);
        if !is_categorical && firsts.len() > 2 && is_quantity {
            let row = fraction.unwrap_or(0);
            return Err(format!(
                "{}: the target looks continuous, with {} distinct values such as {}; choose another \
                 with --target, split it with --threshold, or pass --categorical {} if they are classes",
                column.place(row),
                firsts.len(),
                quoted(column.raw(row)),
                quoted(&column.name()),
            ));
        }
        let name = |&row: &usize| {
            format!("{}{}", if column.raw(row).starts_with('+') { "+" } else { "" }, values[row])
        };
        let label = |&value: &f64| firsts.partition_point(|&row| values[row] < value) as u32;
        Ok(Self {
            labels: values.iter().map(label).collect(),
            classes: firsts.iter().map(name).collect(),
        })
    }

    fn by_name(column: &View, warnings: &mut Vec<String>) -> Self {
        let categories = column.categories();
        warnings.extend(warnings::merged_spellings(column, &categories.levels));
        Self {
            labels: categories.codes.into_iter().flatten().collect(),
            classes: categories
                .levels
                .into_iter()
                .map(|mut level| level.spellings.swap_remove(0))
                .collect(),
        }
    }

    fn check(&self, column: &View, is_categorical: bool) -> Result<(), Problem> {
        let (classes, rows) = (self.classes.len(), self.labels.len());
        let cause = if classes == 1 {
            format!("has the single value {} in every row", quoted(column.raw(0)))
        } else if classes > MAX_CLASSES {
            format!("has {classes} distinct values, and the limit is {MAX_CLASSES} classes")
        } else if !is_categorical && classes > (rows / 2).max(5) {
            format!("has {classes} distinct values in {rows} rows, like an identifier")
        } else {
            return Ok(());
        };
        Err(format!("{}: the target {cause}; choose another with --target", column.place(0)))
    }

    pub(super) fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.classes.len()];
        for &label in &self.labels {
            counts[label as usize] += 1;
        }
        counts
    }

    /// Makes the positive class the second of two. Several classes stay as they are, unless one of
    /// them is named.
    pub(super) fn put_positive_second(&mut self, positive: Option<&str>) -> Result<(), Problem> {
        let positive = match (positive, &self.counts()[..]) {
            (Some(name), _) => self.find(name)?,
            (None, [first, second]) => usize::from(second <= first),
            (None, _) => return Ok(()),
        };
        let name = self.classes.remove(positive);
        if self.classes.len() > 1 {
            self.classes = vec![format!("not {name}")];
        }
        self.classes.push(name);
        for label in &mut self.labels {
            *label = (*label as usize == positive).into();
        }
        Ok(())
    }

    fn find(&self, name: &str) -> Result<usize, Problem> {
        let number = Decimal::Point.parse(name);
        let is_same = |class: &String| {
            fold(class) == fold(name) || number.is_some() && Decimal::Point.parse(class) == number
        };
        self.classes.iter().position(is_same).ok_or_else(|| {
            let classes = listed(self.classes.iter().map(|class| quoted(class)));
            format!("--positive: there is no class {}; choose one of {classes}", quoted(name))
        })
    }
}
