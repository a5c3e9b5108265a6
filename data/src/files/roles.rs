//! Finds the columns that the options name.

use super::table::Table;
use super::text::{fold, listed, quoted, tidy};
use super::{FileOptions, Problem};

pub(super) struct Roles {
    pub target: usize,
    pub group: Option<usize>,
    pub order: Option<usize>,
    pub dropped: Vec<usize>,
    pub categorical: Vec<usize>,
}

impl Roles {
    pub(super) fn new(table: &Table, options: &FileOptions) -> Result<Self, Problem> {
        let one = |flag, name: &Option<String>| {
            name.as_ref().map(|name| find(table, flag, name)).transpose()
        };
        let many = |flag, names: &[String]| -> Result<Vec<_>, _> {
            names.iter().map(|name| find(table, flag, name)).collect()
        };
        let target = one("--target", &options.target)?.or(table.target);
        let roles = Self {
            target: target.unwrap_or(table.columns.len() - 1),
            group: one("--group", &options.group)?,
            order: one("--order-by", &options.order_by)?,
            dropped: many("--drop", &options.drop)?,
            categorical: many("--categorical", &options.categorical)?,
        };
        match roles.other_use(roles.target) {
            Some(flag) => Err(format!(
                "{} is the target, so {flag} cannot name it; choose another target with --target",
                quoted(&table.name(roles.target))
            )),
            None => Ok(roles),
        }
    }

    /// The option that keeps a column out of the features.
    pub(super) fn other_use(&self, column: usize) -> Option<&'static str> {
        if self.group == Some(column) {
            Some("--group")
        } else if self.order == Some(column) {
            Some("--order-by")
        } else {
            self.dropped.contains(&column).then_some("--drop")
        }
    }
}

/// By exact name, then by name in any case, then by position.
fn find(table: &Table, flag: &str, wanted: &str) -> Result<usize, Problem> {
    let names: Vec<_> = (0..table.columns.len()).map(|column| table.name(column)).collect();
    for spell in [tidy, fold] {
        let key = spell(wanted);
        let mut matches = (0..names.len()).filter(|&column| spell(&names[column]) == key);
        match (matches.next(), matches.next()) {
            (Some(column), None) => return Ok(column),
            (Some(one), Some(other)) => {
                return Err(format!(
                    "{flag}: columns {} and {} are both named {}; give a position instead",
                    one + 1,
                    other + 1,
                    quoted(wanted),
                ));
            }
            (None, _) => {}
        }
    }
    if let Ok(position) = wanted.trim().parse::<usize>()
        && (1..=names.len()).contains(&position)
    {
        return Ok(position - 1);
    }
    let key = fold(wanted);
    let scored = names.iter().map(|name| (strsim::jaro(&fold(name), &key), name));
    let hint = match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, name)) if likeness > 0.8 => format!("did you mean {}?", quoted(name)),
        _ => format!(
            "give a position from 1 to {}, or one of {}",
            names.len(),
            listed(names.iter().map(|name| quoted(name)))
        ),
    };
    Err(format!("{flag}: there is no column {}; {hint}", quoted(wanted)))
}
