//! Reads a test file as its training file was read. Nothing about a column is guessed again, so the
//! test rows have no say in what the models train on.

use std::collections::HashMap;

use super::assemble::{LabelledRows, require_values};
use super::column::ColumnView;
use super::error::{Refusal, refusal};
use super::features::{FeatureColumn, Reading};
use super::missing::Absence;
use super::numbers::Decimal;
use super::numeric::ParsedNumbers;
use super::raw::{Declared, RawTable};
use super::selection::Selection;
use super::text::{fold, listed, quoted, tidy};
use super::{dates, free_text, weights};

/// Adds the labelled rows of `table` to those that were read from `training`. Returns how many of
/// its rows have no label.
pub(super) fn append(
    labelled: &mut LabelledRows,
    training: &Selection,
    table: RawTable,
) -> Result<usize, Refusal> {
    let places = places(training, &table);
    let lacks = |index: usize| {
        let name = quoted(&training.table.name(index));
        refusal!(Malformed, "it lacks the training file's column {name}; add that column")
    };
    let roles = training.roles.moved(&places).ok_or_else(|| lacks(training.roles.target))?;
    let test = Selection::with_roles(table, training.options, roles)?;
    if test.rows.is_empty() {
        return Err(refusal!(Empty, "it has no rows with a label to test on"));
    }
    let both = |index: usize| match places[index] {
        Some(place) => Ok((training.column(index), test.column(place))),
        None => Err(lacks(index)),
    };

    for feature in &mut labelled.features.columns {
        if places[feature.index].is_none() && test.table.first_index.is_some() {
            // A sparse file does not mention a feature that is zero throughout.
            feature.values.extend(test.rows.iter().map(|_| 0.0));
        } else {
            let (known, new) = both(feature.index)?;
            extend(feature, &known, &new)?;
        }
    }
    for text in &mut labelled.features.texts {
        let (_, new) = both(labelled.features.columns[text.column].index)?;
        text.values.extend(free_text::values(&new));
    }
    for date in &mut labelled.features.dates {
        date.column.seconds.extend(dates::seconds_in(&both(date.index)?.1, &date.format)?);
    }
    let (known, new) = both(training.roles.target)?;
    let labels = labels(labelled, &known, &new)?;
    labelled.target.labels.extend(labels);
    if let (Some(index), Some(groups)) = (training.roles.group, &mut labelled.groups) {
        let (known, new) = both(index)?;
        require_values(&new, "group")?;
        let unused = groups.iter().max().map_or(0, |last| last + 1);
        let mut codes = Codes::of(&known, |row| groups[row], unused);
        groups.extend((0..new.len()).map(|row| codes.find_or_add(&new.spelling(row))));
    }
    if let (Some(index), Some(all)) = (training.roles.weight, &mut labelled.weights) {
        let (known, new) = both(index)?;
        all.extend(weights::checked(&new, ParsedNumbers::read_like(&known, &new)?)?);
    }
    if let Some(times) = &mut labelled.times {
        // The test rows come after every training row, and keep their order.
        times.extend(times.len()..times.len() + test.rows.len());
    }
    labelled.table_rows.extend(&test.rows);
    Ok(test.table.lines.len() - test.rows.len())
}

/// Where each of the training file's columns is in `test`. Namesakes are matched in their order.
fn places(training: &Selection, test: &RawTable) -> Vec<Option<usize>> {
    let (known, width) = (&training.table, test.columns.len());
    if let (Some(first), Some(test_first)) = (known.first_index, test.first_index) {
        // Sparse files may start from different indices. Their last column is the label.
        let feature = |at: usize| (at + first).checked_sub(test_first).filter(|&at| at + 1 < width);
        return (0..known.columns.len() - 1).map(feature).chain([Some(width - 1)]).collect();
    }
    let mut places = vec![None; known.columns.len()];
    let mut is_taken = vec![false; width];
    for spell in [tidy, fold] {
        let mut free: HashMap<_, Vec<_>> = HashMap::new();
        for at in (0..width).rev().filter(|&at| !is_taken[at]) {
            free.entry(spell(&test.name(at))).or_default().push(at);
        }
        for (index, place) in places.iter_mut().enumerate().filter(|(_, place)| place.is_none()) {
            *place = free.get_mut(&spell(&known.name(index))).and_then(Vec::pop);
            if let Some(at) = *place {
                is_taken[at] = true;
            }
        }
    }
    places
}

fn extend(
    feature: &mut FeatureColumn,
    known: &ColumnView,
    new: &ColumnView,
) -> Result<(), Refusal> {
    let mut values = match &mut feature.column.categories {
        None => ParsedNumbers::read_like(known, new)?,
        Some(names) => {
            let mut codes = Codes::of(known, |row| feature.values[row] as u32, names.len() as u32);
            let mut values = vec![f64::NAN; new.len()];
            for row in new.present() {
                let code = codes.find_or_add(&new.spelling(row));
                if code as usize == names.len() {
                    names.push(tidy(&new.spelling(row)));
                }
                values[row] = code.into();
            }
            values
        }
    };
    if feature.reading == Reading::Ticks {
        for row in new.absent(Absence::Blank) {
            values[row] = 0.0;
        }
    }
    feature.values.extend(values);
    Ok(())
}

fn labels(
    labelled: &LabelledRows,
    known: &ColumnView,
    new: &ColumnView,
) -> Result<Vec<u32>, Refusal> {
    let (options, target) = (known.selection.options, &labelled.target);
    if let Some(threshold) = options.threshold {
        let numbers = ParsedNumbers::read_like(known, new)?;
        return Ok(numbers.iter().map(|&number| (number >= threshold).into()).collect());
    }
    let codes = Codes::of(known, |row| target.labels[row], target.classes.len() as u32);
    let by_number = |spelling: &str| {
        let number = Decimal::Point.parse(spelling).filter(|_| !known.holds_names())?;
        let is_same = |class: &String| Decimal::Point.parse(class) == Some(number);
        target.classes.iter().position(is_same).map(|class| class as u32)
    };
    let label = |row: usize| {
        let spelling = new.spelling(row);
        codes.find(&spelling).or_else(|| by_number(&spelling)).ok_or_else(|| {
            refusal!(
                InvalidValue,
                new.place(row),
                ": the training file has no class ",
                new.shown(row),
                "; remove the row, or give it one of ",
                listed(target.classes.iter().map(|class| quoted(class))),
            )
        })
    };
    (0..new.len()).map(label).collect()
}

/// The number that the training file gave to each spelling of a column.
struct Codes {
    exact: HashMap<String, u32>,
    /// `None` where spellings that fold alike are different values.
    folded: Option<HashMap<String, u32>>,
    unused: u32,
}

impl Codes {
    fn of(known: &ColumnView, code: impl Fn(usize) -> u32, unused: u32) -> Self {
        let is_exact =
            known.selection.options.exact_labels || *known.declared() == Declared::Strings;
        let mut codes =
            Self { exact: HashMap::new(), folded: (!is_exact).then(HashMap::new), unused };
        for row in known.present() {
            codes.add(&known.spelling(row), code(row));
        }
        codes
    }

    fn add(&mut self, spelling: &str, code: u32) {
        if !self.exact.contains_key(spelling) {
            self.exact.insert(spelling.to_owned(), code);
            if let Some(folded) = &mut self.folded {
                folded.entry(fold(spelling)).or_insert(code);
            }
        }
    }

    fn find(&self, spelling: &str) -> Option<u32> {
        self.exact.get(spelling).or_else(|| self.folded.as_ref()?.get(&fold(spelling))).copied()
    }

    fn find_or_add(&mut self, spelling: &str) -> u32 {
        self.find(spelling).unwrap_or_else(|| {
            self.add(spelling, self.unused);
            self.unused += 1;
            self.unused - 1
        })
    }
}
