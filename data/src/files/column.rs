//! One column's cells, read as numbers or as categories.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::numbers::{Decimal, Evidence};
use super::table::{Declared, Table};
use super::text::{fold, is_missing, quoted, tidy};
use super::{FileOptions, Problem};

/// A sign that every number in a column may carry.
const UNITS: [char; 5] = ['%', '$', '€', '£', '¥'];

/// The rows of a table that are in use, and what holds for all its columns.
pub(super) struct Selection<'a> {
    pub table: &'a Table,
    pub rows: Vec<usize>,
    missing: &'a [String],
    /// As the user gave it.
    decimal: Option<Decimal>,
    /// The marks that the table's columns show beyond doubt.
    shown: Vec<Decimal>,
}

impl<'a> Selection<'a> {
    /// Selects the rows that have a value in the column `target`.
    pub(super) fn new(
        table: &'a Table,
        target: usize,
        options: &'a FileOptions,
    ) -> Result<Self, Problem> {
        let decimal = match options.decimal.as_deref() {
            None => None,
            Some(".") => Some(Decimal::Point),
            Some(",") => Some(Decimal::Comma),
            Some(other) => {
                return Err(format!("--decimal must be '.' or ',', not {}", quoted(other)));
            }
        };
        let rows = (0..table.lines.len()).collect();
        let mut all = Self { table, rows, missing: &options.missing, decimal, shown: Vec::new() };
        all.rows = all.column(target).present().map(|(row, _)| row).collect();
        for column in 0..table.columns.len() {
            if let Evidence::Shows(mark) = all.column(column).evidence()
                && !all.shown.contains(&mark)
            {
                all.shown.push(mark);
            }
        }
        Ok(all)
    }

    pub(super) fn column(&self, index: usize) -> View<'_> {
        View { selection: self, index }
    }
}

/// A column of a selection. Its rows are counted within that selection.
pub(super) struct View<'a> {
    selection: &'a Selection<'a>,
    index: usize,
}

pub(super) struct Categories {
    /// Each row's index into `levels`.
    pub codes: Vec<Option<u32>>,
    /// In the order of their keys.
    pub levels: Vec<Level>,
}

pub(super) struct Level {
    pub key: String,
    /// The commonest first.
    pub spellings: Vec<String>,
}

impl<'a> View<'a> {
    pub(super) fn name(&self) -> String {
        self.selection.table.name(self.index)
    }

    pub(super) fn declared(&self) -> Declared {
        self.selection.table.columns[self.index].declared
    }

    pub(super) fn len(&self) -> usize {
        self.selection.rows.len()
    }

    /// How messages refer to the column.
    pub(super) fn title(&self) -> String {
        match self.selection.table.columns[self.index].name.as_str() {
            "" => format!("column {}", self.index + 1),
            name => format!("column {} ({})", self.index + 1, quoted(name)),
        }
    }

    pub(super) fn place(&self, row: usize) -> String {
        let Selection { table, rows, .. } = self.selection;
        format!("{} {}, {}", table.unit, table.lines[rows[row]], self.title())
    }

    pub(super) fn raw(&self, row: usize) -> &'a str {
        self.selection.table.columns[self.index].get(self.selection.rows[row])
    }

    /// `None` for a missing value.
    pub(super) fn cells(&self) -> impl Iterator<Item = Option<&'a str>> {
        let is_named =
            |cell: &str| self.selection.missing.iter().any(|m| m.eq_ignore_ascii_case(cell));
        (0..self.len())
            .map(move |row| Some(self.raw(row)).filter(|cell| !is_missing(cell) && !is_named(cell)))
    }

    pub(super) fn present(&self) -> impl Iterator<Item = (usize, &'a str)> {
        self.cells().enumerate().filter_map(|(row, cell)| Some((row, cell?)))
    }

    /// The values without the unit of the first, if it has one and all the others share it.
    fn bare(&self) -> impl Iterator<Item = (usize, &'a str)> {
        let strip = |cell: &'a str, unit: char| cell.strip_prefix(unit).or(cell.strip_suffix(unit));
        let unit = UNITS
            .into_iter()
            .find(|&unit| self.present().all(|(_, cell)| strip(cell, unit).is_some()));
        self.present().map(move |(row, cell)| {
            (row, unit.and_then(|unit| strip(cell, unit)).map_or(cell, str::trim))
        })
    }

    fn evidence(&self) -> Evidence {
        Evidence::of(self.bare())
    }

    fn decimal(&self) -> Result<Decimal, Problem> {
        let Selection { table, decimal, shown, .. } = self.selection;
        match (*decimal, self.evidence(), &shown[..]) {
            (Some(mark), ..) | (_, Evidence::Shows(mark), _) => Ok(mark),
            (_, Evidence::Indifferent, _) => Ok(Decimal::Point),
            (_, Evidence::Ambiguous(row), _)
                if !table.point_may_group && !self.raw(row).contains(',') =>
            {
                Ok(Decimal::Point)
            }
            (_, Evidence::Ambiguous(_), [mark]) => Ok(*mark),
            (_, Evidence::Ambiguous(row), _) => Err(format!(
                "{}: {} may have decimals or be thousands; pass --decimal '.' or --decimal ','",
                self.place(row),
                quoted(self.raw(row)),
            )),
        }
    }

    /// The values, with NaN for missing ones, or `None` for a column of words.
    /// Words among numbers are an error: taking the column for categories would hide a typo.
    pub(super) fn numbers(&self) -> Result<Option<Vec<f64>>, Problem> {
        let decimal = self.decimal()?;
        let mut values = vec![f64::NAN; self.len()];
        let mut words = Vec::new();
        for (row, cell) in self.bare() {
            match decimal.parse(cell).filter(|value| value.is_finite()) {
                Some(value) => values[row] = value,
                None => words.push(row),
            }
        }
        let Some(&stray) = words.first() else { return Ok(Some(values)) };
        let numbers: Vec<_> = values.iter().filter(|x| !x.is_nan()).map(|x| x.to_bits()).collect();
        let distinct_words: HashSet<_> = words.iter().map(|&row| self.raw(row)).collect();
        let is_numeric = self.declared() == Declared::Numbers
            || numbers.len() > words.len()
            || numbers.iter().collect::<HashSet<_>>().len() > distinct_words.len().max(3);
        if !is_numeric {
            return Ok(None);
        }
        let (word, name) = (quoted(self.raw(stray)), quoted(&self.name()));
        Err(format!(
            "{}: {word} is not a finite number, unlike {} of the column's {} values; correct it, or \
             pass --missing {word} if it means no value, --categorical {name} or --drop {name}",
            self.place(stray),
            numbers.len(),
            numbers.len() + words.len(),
        ))
    }

    pub(super) fn categories(&self) -> Categories {
        let mut counts: HashMap<&str, usize> = HashMap::new();
        for (_, cell) in self.present() {
            *counts.entry(cell).or_default() += 1;
        }
        let mut by_key: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        for &cell in counts.keys() {
            by_key.entry(fold(cell)).or_default().push(cell);
        }
        let mut codes = HashMap::with_capacity(counts.len());
        let mut levels = Vec::with_capacity(by_key.len());
        for (code, (key, mut cells)) in (0..).zip(by_key) {
            cells.sort_unstable_by_key(|&cell| (std::cmp::Reverse(counts[cell]), cell));
            codes.extend(cells.iter().map(|&cell| (cell, code)));
            let mut spellings: Vec<_> = cells.into_iter().map(tidy).collect();
            spellings.dedup();
            levels.push(Level { key, spellings });
        }
        Categories { codes: self.cells().map(|cell| Some(codes[cell?])).collect(), levels }
    }
}
