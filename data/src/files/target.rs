//! Turns the target column into classes.

use std::collections::{BTreeMap, HashMap};

use foldhash::fast::RandomState;

use super::column::ColumnView;
use super::error::{Refusal, refusal};
use super::levels::{self, ParsedCategories};
use super::message::{message, option, setting};
use super::notes::Notes;
use super::numbers::{Decimal, is_whole};
use super::numeric::ParsedNumbers;
use super::raw::{Declared, StoredValue};
use super::roles::Asked;
use super::text::{fold, listed, quoted};
use crate::dataset::MAX_CLASSES;

/// More distinct whole numbers than this are taken for a quantity.
const MAX_NUMBERED_CLASSES: usize = 30;

pub(super) struct TargetColumn {
    pub labels: Vec<u32>,
    pub classes: Vec<String>,
}

impl TargetColumn {
    /// `column` has no missing values.
    pub(super) fn read(column: &ColumnView, notes: &mut Notes) -> Result<Self, Refusal> {
        let options = column.selection.options;
        let numbers = match ParsedNumbers::read(column) {
            Err(_) if column.holds_names() && options.threshold.is_none() => None,
            numbers => numbers?,
        };
        let is_exact =
            column.holds_names() || options.exact_labels && column.asked != Asked::Numbers;
        let target = match (numbers, options.threshold) {
            (Some(numbers), Some(threshold)) => {
                Self::by_threshold(column, &numbers.noted(column, notes), threshold)?
            }
            (None, Some(_)) => {
                return Err(refusal!(
                    InvalidOption,
                    column.place(0),
                    ": ",
                    option("threshold"),
                    " needs a target of numbers, not ",
                    column.shown(0),
                    "; use ",
                    option("positive"),
                    " for a class",
                ));
            }
            (Some(numbers), None) => {
                let target = Self::by_number(column, &numbers.values)?;
                let merges = target.merges(column);
                if is_exact && !(merges.is_empty() && target.keeps_spellings(column)) {
                    Self::by_name(column, notes)
                } else {
                    numbers.noted(column, notes);
                    levels::warn_of_merges(column, merges, notes);
                    target
                }
            }
            (None, None) => Self::by_name(column, notes),
        };
        target.check(column)?;
        Ok(target)
    }

    fn by_threshold(column: &ColumnView, values: &[f64], threshold: f64) -> Result<Self, Refusal> {
        let labels: Vec<u32> = values.iter().map(|&value| (value >= threshold).into()).collect();
        if labels.contains(&0) && labels.contains(&1) {
            return Ok(Self {
                labels,
                classes: vec!["below".into(), format!("at-least-{threshold}")],
            });
        }
        let least = values.iter().copied().fold(f64::INFINITY, f64::min);
        let most = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        Err(refusal!(
            InvalidOption,
            setting("threshold", &threshold.to_string()),
            " leaves one class, as ",
            column.title(),
            " runs from {least} to {most}; choose a value between",
        ))
    }

    fn by_number(column: &ColumnView, values: &[f64]) -> Result<Self, Refusal> {
        let mut by_value = HashMap::with_hasher(RandomState::default());
        for (row, value) in values.iter().enumerate() {
            by_value.entry(value.to_bits()).or_insert(row);
        }
        let mut firsts: Vec<usize> = by_value.into_values().collect();
        firsts.sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));
        let distinct = firsts.len();
        let fraction = firsts.iter().copied().filter(|&row| !is_whole(values[row])).min();
        let is_quantity =
            fraction.is_some() || distinct > MAX_NUMBERED_CLASSES.min(values.len() / 2);
        if !column.holds_names() && distinct > 2 && is_quantity {
            let row = fraction.unwrap_or(0);
            return Err(refusal!(
                UnsuitableTarget,
                column.place(row),
                ": the target looks continuous, with {distinct} distinct values such as ",
                column.shown(row),
                "; choose another with ",
                option("target"),
                ", split it with ",
                option("threshold"),
                ", or pass ",
                setting("categorical", &column.name()),
                " if they are classes",
            ));
        }
        let name = |&row: &usize| {
            format!("{}{}", if column.text(row).starts_with('+') { "+" } else { "" }, values[row])
        };
        let label = |&value: &f64| firsts.partition_point(|&row| values[row] < value) as u32;
        Ok(Self {
            labels: values.iter().map(label).collect(),
            classes: firsts.iter().map(name).collect(),
        })
    }

    fn by_name(column: &ColumnView, notes: &mut Notes) -> Self {
        let categories = ParsedCategories::read(column, notes);
        Self {
            labels: categories.indices(),
            classes: categories.levels.into_iter().map(|level| level.name).collect(),
        }
    }

    /// The spellings that share a numbered class with another, such as 1.1 and 1.10.
    fn merges(&self, column: &ColumnView) -> Vec<String> {
        let (mut firsts, mut merges) = (vec![None; self.classes.len()], BTreeMap::new());
        for (row, &label) in self.labels.iter().enumerate() {
            let first = *firsts[label as usize].get_or_insert(row);
            if !column.have_one_label(row, first) {
                merges.insert(column.label(row), first);
            }
        }
        merges
            .into_iter()
            .map(|(text, first)| levels::as_one(&text, &column.label(first)))
            .collect()
    }

    /// Whether numbered classes are named as the file names them, but for the `.0` of a whole number.
    fn keeps_spellings(&self, column: &ColumnView) -> bool {
        self.labels.iter().enumerate().all(|(row, &label)| {
            let (text, name) = (column.label(row), &self.classes[label as usize]);
            let is_padding = |rest: &str| rest.trim_end_matches('0') == ".";
            text.is_empty() && matches!(column.stored(row), StoredValue::Number(_))
                || text.strip_prefix(name).is_some_and(|rest| rest.is_empty() || is_padding(rest))
        })
    }

    fn check(&self, column: &ColumnView) -> Result<(), Refusal> {
        let (classes, rows) = (self.classes.len(), self.labels.len());
        let is_classes =
            column.asked == Asked::Categories || matches!(column.declared(), Declared::Nominal(_));
        let has_blanks = rows < column.selection.table.lines.len();
        let cause = if classes == 1 && has_blanks {
            let value = column.shown(0);
            message!("has the single value {value}; if its blanks are a class, fill them in, or")
        } else if classes == 1 {
            message!("has the single value ", column.shown(0), " in every row;")
        } else if classes > MAX_CLASSES {
            message!("has {classes} distinct values, and the limit is {MAX_CLASSES} classes;")
        } else if !is_classes && classes > (rows / 2).max(5) {
            message!("has {classes} distinct values in {rows} rows, like an identifier;")
        } else {
            return Ok(());
        };
        Err(refusal!(
            UnsuitableTarget,
            column.place(0),
            ": the target ",
            cause,
            " choose another with ",
            option("target"),
        ))
    }

    /// Of each class among the first `rows`.
    pub(super) fn counts(&self, rows: usize) -> Vec<usize> {
        let mut counts = vec![0; self.classes.len()];
        for &label in &self.labels[..rows] {
            counts[label as usize] += 1;
        }
        counts
    }

    /// Makes the positive class the second of two. Several classes stay as they are, unless one of
    /// them is named. By default, it is the minority of the first `rows`. Gives its former place.
    pub(super) fn put_positive_second(
        &mut self,
        positive: Option<&str>,
        rows: usize,
    ) -> Result<Option<usize>, Refusal> {
        let positive = match (positive, &self.counts(rows)[..]) {
            (Some(name), _) => self.find(name)?,
            (None, [first, second]) => usize::from(second <= first),
            (None, _) => return Ok(None),
        };
        let name = self.classes.remove(positive);
        if self.classes.len() > 1 {
            self.classes = vec![format!("not {name}")];
        }
        self.classes.push(name);
        for label in &mut self.labels {
            *label = (*label as usize == positive).into();
        }
        Ok(Some(positive))
    }

    fn find(&self, name: &str) -> Result<usize, Refusal> {
        find_class(&self.classes, name).ok_or_else(|| {
            let classes = listed(self.classes.iter().map(|class| quoted(class)));
            let name = quoted(name);
            refusal!(
                InvalidOption,
                option("positive"),
                ": there is no class {name}; choose one of {classes}"
            )
        })
    }
}

/// The class that a user means: by exact name, then by name in any case, then by number.
#[doc(hidden)]
pub fn find_class(classes: &[String], name: &str) -> Option<usize> {
    let number = Decimal::Point.parse(name.trim());
    let position = |is_same: &dyn Fn(&str) -> bool| classes.iter().position(|class| is_same(class));
    position(&|class| class == name)
        .or_else(|| position(&|class| fold(class) == fold(name)))
        .or_else(|| position(&|class| number.is_some() && Decimal::Point.parse(class) == number))
}
