//! Finds the level that a new cell stands for.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::{Levels, Naming};
use crate::files::FileOptions;
use crate::files::column::ColumnView;
use crate::files::missing::{Absence, looks_missing};
use crate::files::raw::Declared;
use crate::files::roles::Asked;
use crate::files::text::{fold, trim};

pub(in crate::files) struct Lookup {
    naming: Naming,
    exact: HashMap<String, u32, RandomState>,
    /// With `None` where several levels fold alike. It is absent if spellings stay apart.
    folded: Option<HashMap<String, Option<u32>, RandomState>>,
    count: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Found {
    Level(u32),
    Gap(Absence),
    Unseen,
}

impl Lookup {
    /// For a new column of which its file has `declared` this.
    pub(in crate::files) fn new(
        levels: &Levels,
        declared: &Declared,
        options: &FileOptions,
    ) -> Self {
        // Text spells the `true` of a Parquet file `True`, so only two files of strings are exact.
        let are_strings = levels.naming == Naming::Strings && *declared == Declared::Strings;
        let folded = (!are_strings && !options.exact_labels).then(HashMap::default);
        let mut lookup =
            Self { naming: levels.naming, exact: HashMap::default(), folded, count: 0 };
        for spelling in &levels.spellings {
            lookup.add(spelling);
        }
        lookup
    }

    /// What its column is to be taken for.
    pub(super) fn asked(&self) -> Asked {
        if self.naming == Naming::Guessed { Asked::Nothing } else { Asked::Categories }
    }

    pub(super) fn count(&self) -> u32 {
        self.count
    }

    /// A new spelling gets the next number.
    pub(in crate::files) fn find_or_add(&mut self, spelling: &str) -> u32 {
        self.find(spelling).unwrap_or_else(|| self.add(spelling))
    }

    /// `NA` and the like mean what they meant in the training file, whichever format this one has.
    pub(super) fn cell(&self, column: &ColumnView, row: usize) -> Found {
        if let Some(why) = column.absence(row).filter(|&why| why != Absence::UsualSpelling) {
            return Found::Gap(why);
        }
        let spelling = column.spelling(row);
        let is_usual = !column.selection.options.exact_missing && looks_missing(trim(&spelling));
        let was_declared = matches!(self.naming, Naming::Listed | Naming::Strings);
        match self.find(&spelling) {
            _ if is_usual && !was_declared => Found::Gap(Absence::UsualSpelling),
            Some(level) => Found::Level(level),
            None => column.absence(row).map_or(Found::Unseen, Found::Gap),
        }
    }

    fn find(&self, spelling: &str) -> Option<u32> {
        self.exact.get(spelling).copied().or_else(|| {
            let folded = self.folded.as_ref()?;
            *folded.get(&fold(spelling)).or_else(|| folded.get(&respelled(spelling)?))?
        })
    }

    fn add(&mut self, spelling: &str) -> u32 {
        let level = self.count;
        self.count += 1;
        self.exact.insert(spelling.to_owned(), level);
        if let Some(folded) = &mut self.folded {
            folded.entry(fold(spelling)).and_modify(|found| *found = None).or_insert(Some(level));
        }
        level
    }
}

/// `7.0` for `7`, and the other way round: one gap makes pandas write whole numbers so.
fn respelled(spelling: &str) -> Option<String> {
    let whole = spelling.strip_suffix(".0");
    whole.unwrap_or(spelling).parse::<i64>().ok()?;
    Some(whole.map_or_else(|| format!("{spelling}.0"), str::to_owned))
}
