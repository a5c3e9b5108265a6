//! Finds the columns that the options name.

use super::FileOptions;
use super::error::{Refusal, refusal};
use super::message::option;
use super::raw::RawTable;
use super::text::{fold, listed, quoted, tidy};

/// The most commas that a name within a list of names may hold.
const MAX_COMMAS: usize = 8;

#[derive(Default)]
pub(super) struct Roles {
    pub target: usize,
    pub group: Option<usize>,
    pub order: Option<usize>,
    pub weight: Option<usize>,
    dropped: Vec<usize>,
    categorical: Vec<usize>,
    numeric: Vec<usize>,
}

/// What the user says that a column holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Asked {
    Nothing,
    Numbers,
    Categories,
}

impl Roles {
    pub(super) fn new(table: &RawTable, options: &FileOptions) -> Result<Self, Refusal> {
        let names = ColumnNames::of(table);
        let one = |key, name: &Option<String>| name.as_ref().map(|name| names.find(key, name));
        let target = one("target", &options.target).transpose()?.or(table.target);
        let roles = Self {
            target: target.unwrap_or(table.columns.len() - 1),
            group: one("group", &options.group).transpose()?,
            order: one("order_by", &options.order_by).transpose()?,
            weight: one("weight", &options.weight).transpose()?,
            dropped: names.find_all("drop", &options.drop)?,
            categorical: names.find_all("categorical", &options.categorical)?,
            numeric: names.find_all("numeric", &options.numeric)?,
        };
        if let Some(key) = roles.other_use(roles.target) {
            return Err(refusal!(
                InvalidOption,
                quoted(&table.name(roles.target)),
                " is the target, so ",
                option(key),
                " cannot name it; choose another target with ",
                option("target"),
            ));
        }
        if let Some(&both) = roles.numeric.iter().find(|index| roles.categorical.contains(index)) {
            return Err(refusal!(
                InvalidOption,
                option("numeric"),
                " and ",
                option("categorical"),
                " both name ",
                quoted(&table.name(both)),
                "; remove it from one",
            ));
        }
        Ok(roles)
    }

    /// For a table that has each column at its one of `places`. `None` if it lacks the target.
    pub(super) fn moved(&self, places: &[Option<usize>]) -> Option<Self> {
        let one = |column: Option<usize>| places[column?];
        let all = |columns: &[usize]| columns.iter().filter_map(|&column| places[column]).collect();
        Some(Self {
            target: places[self.target]?,
            group: one(self.group),
            order: one(self.order),
            weight: one(self.weight),
            dropped: all(&self.dropped),
            categorical: all(&self.categorical),
            numeric: all(&self.numeric),
        })
    }

    /// The key of the option that keeps a column out of the features.
    pub(super) fn other_use(&self, column: usize) -> Option<&'static str> {
        if self.group == Some(column) {
            Some("group")
        } else if self.order == Some(column) {
            Some("order_by")
        } else if self.weight == Some(column) {
            Some("weight")
        } else {
            self.dropped.contains(&column).then_some("drop")
        }
    }

    pub(super) fn asked(&self, column: usize) -> Asked {
        if self.numeric.contains(&column) {
            Asked::Numbers
        } else if self.categorical.contains(&column) {
            Asked::Categories
        } else {
            Asked::Nothing
        }
    }
}

/// The columns that the option `key` lists.
pub(super) fn find_columns(
    table: &RawTable,
    key: &'static str,
    items: &[String],
) -> Result<Vec<usize>, Refusal> {
    ColumnNames::of(table).find_all(key, items)
}

struct ColumnNames {
    exact: Vec<String>,
    folded: Vec<String>,
}

impl ColumnNames {
    fn of(table: &RawTable) -> Self {
        let exact: Vec<_> = (0..table.columns.len()).map(|column| table.name(column)).collect();
        Self { folded: exact.iter().map(|name| fold(name)).collect(), exact }
    }

    /// Each item may be a list with commas, in which the longest run that is a name is one.
    fn find_all(&self, key: &'static str, items: &[String]) -> Result<Vec<usize>, Refusal> {
        let mut columns = Vec::new();
        for item in items {
            let pieces: Vec<_> = item.split(',').collect();
            let mut rest = &pieces[..];
            while !rest.is_empty() {
                let is_name = |&run: &usize| self.folded.contains(&fold(&rest[..run].join(",")));
                let shorter = (2..=rest.len().min(MAX_COMMAS + 1)).rev();
                let run = [rest.len()].into_iter().chain(shorter).find(is_name).unwrap_or(1);
                columns.push(self.find(key, &rest[..run].join(","))?);
                rest = &rest[run..];
            }
        }
        Ok(columns)
    }

    /// By exact name, then by name in any case, then by position.
    fn find(&self, key: &'static str, wanted: &str) -> Result<usize, Refusal> {
        let (count, shown) = (self.exact.len(), quoted(wanted));
        for (names, spelling) in [(&self.exact, tidy(wanted)), (&self.folded, fold(wanted))] {
            let mut positions = (1..=count).filter(|position| names[position - 1] == spelling);
            match (positions.next(), positions.next()) {
                (Some(position), None) => return Ok(position - 1),
                (Some(one), Some(other)) => {
                    return Err(refusal!(
                        Ambiguous,
                        option(key),
                        ": columns {one} and {other} are both named {shown}; give a position instead"
                    ));
                }
                (None, _) => {}
            }
        }
        if let Ok(position) = wanted.trim().parse::<usize>()
            && (1..=count).contains(&position)
        {
            return Ok(position - 1);
        }
        let folded = fold(wanted);
        let scored = self.folded.iter().map(|name| strsim::jaro(name, &folded)).zip(&self.exact);
        let hint = match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((likeness, name)) if likeness > 0.8 => format!("did you mean {}?", quoted(name)),
            _ => format!(
                "give a position from 1 to {count}, or one of {}",
                listed(self.exact.iter().map(|name| quoted(name)))
            ),
        };
        Err(refusal!(InvalidOption, option(key), ": there is no column {shown}; {hint}"))
    }
}
