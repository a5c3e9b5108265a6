//! Reads a column as categories: which spellings are one value, and what that is called.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use foldhash::fast::RandomState;

use super::column::ColumnView;
use super::message::{message, option};
use super::notes::Notes;
use super::raw::Declared;
use super::text::{fold, listed, quoted, tidy};

pub(super) struct ParsedCategories {
    /// Each row's index into `levels`, or NaN for a gap.
    pub codes: Vec<f64>,
    /// In the order of their folded spellings.
    pub levels: Vec<Level>,
}

/// One category.
pub(super) struct Level {
    /// Its name in a feature: folded where that is unambiguous, so that the data set's id does not
    /// depend on spelling.
    pub key: String,
    /// Its name as a class: the commonest spelling.
    pub name: String,
    /// That spelling as the file has it.
    pub spelling: String,
}

impl ParsedCategories {
    pub(super) fn read(column: &ColumnView, notes: &mut Notes) -> Self {
        let mut counts = HashMap::with_hasher(RandomState::default());
        let entries = column.entries(None).map(|(entry, rows)| (entry.spelling(), rows));
        for (spelling, rows) in
            entries.chain(column.numbers().map(|(row, _)| (column.spelling(row), 1)))
        {
            *counts.entry(spelling).or_insert(0) += rows;
        }
        let mut alike: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        for spelling in counts.keys() {
            alike.entry(fold(spelling)).or_default().push(spelling);
        }
        let mut codes = HashMap::with_capacity_and_hasher(counts.len(), RandomState::default());
        let mut levels = Vec::new();
        let (mut merged, mut parted) = (Vec::new(), Vec::new());
        for (key, mut spellings) in alike {
            if spellings.len() > 1 && stay_apart(column, &spellings) {
                spellings.sort_unstable();
                parted.push(format!("{} and {}", quoted(spellings[0]), quoted(spellings[1])));
                for spelling in spellings {
                    codes.insert(spelling, levels.len() as u32);
                    let name = distinct_name(spelling);
                    levels.push(Level { key: name.clone(), name, spelling: spelling.to_owned() });
                }
            } else {
                spellings.sort_unstable_by_key(|&spelling| (Reverse(counts[spelling]), spelling));
                codes.extend(spellings.iter().map(|&spelling| (spelling, levels.len() as u32)));
                let spelling = spellings[0].to_owned();
                let mut names: Vec<_> = spellings.into_iter().map(tidy).collect();
                names.dedup();
                let name = names.remove(0);
                merged.extend(names.iter().map(|other| as_one(other, &name)));
                levels.push(Level { key, name, spelling });
            }
        }
        warn_of_merges(column, merged, notes);
        let is_unasked = !column.selection.options.exact_labels;
        if !parted.is_empty() && is_unasked && *column.declared() == Declared::Strings {
            let (title, parted) = (column.title(), listed(parted));
            notes.warn(message!("{title}: stored strings stay apart, even {parted}"));
        }
        let mut values = column.values(|entry| codes[&*entry.spelling()].into());
        for (row, _) in column.numbers() {
            values[row] = codes[&*column.spelling(row)].into();
        }
        Self { codes: values, levels }
    }

    /// Of a column that has no gaps.
    pub(super) fn indices(&self) -> Vec<u32> {
        self.codes.iter().map(|&code| code as u32).collect()
    }
}

/// Whether spellings that fold alike are different values.
fn stay_apart(column: &ColumnView, spellings: &[&str]) -> bool {
    column.selection.options.exact_labels
        || match column.declared() {
            Declared::Strings => true,
            Declared::Nominal(values) => {
                spellings.iter().filter(|&&spelling| values.contains(spelling)).count() > 1
            }
            _ => false,
        }
}

/// The spelling itself, or in quotes if it differs from another in ways that do not show.
fn distinct_name(spelling: &str) -> String {
    if tidy(spelling) == spelling { spelling.to_owned() } else { format!("{spelling:?}") }
}

pub(super) fn as_one(spelling: &str, name: &str) -> String {
    format!("{} as {}", quoted(spelling), quoted(name))
}

/// `merges` come from [`as_one`].
pub(super) fn warn_of_merges(column: &ColumnView, merges: Vec<String>, notes: &mut Notes) {
    if !merges.is_empty() {
        let (title, merges) = (column.title(), listed(merges));
        notes.warn(message!(
            "{title}: read {merges}; ",
            option("exact_labels"),
            " keeps them apart"
        ));
    }
}
