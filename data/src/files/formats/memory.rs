//! Tables that a program holds in memory.

use crate::files::Problem;
use crate::files::table::{Cells, Declared, Table};
use crate::files::text::{counted, quoted};

/// A column's values, for [`read_columns`](crate::read_columns). Their type is kept.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Values {
    /// NaN is a missing value.
    Numbers(Vec<f64>),
    /// `None` is a missing value.
    Texts(Vec<Option<String>>),
}

impl Values {
    fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Texts(texts) => texts.len(),
        }
    }
}

pub(in crate::files) fn read(columns: Vec<(String, Values)>) -> Result<Table, Problem> {
    let rows = columns.first().map_or(0, |(_, values)| values.len());
    if let Some((name, values)) = columns.iter().find(|(_, values)| values.len() != rows) {
        let found = counted(values.len(), "value");
        return Err(format!("column {} has {found}, but the first has {rows}", quoted(name)));
    }
    let empty = columns.iter().map(|(name, values)| match values {
        Values::Numbers(_) => Cells::new(name, Declared::Numbers),
        Values::Texts(_) => Cells::new(name, Declared::Categories),
    });
    let mut table = Table::new("columns in memory", "row", empty.collect());
    for row in 0..rows {
        let cell = |(_, values): &(String, Values)| match values {
            Values::Numbers(numbers) => format!("{:?}", numbers[row]),
            Values::Texts(texts) => texts[row].clone().unwrap_or_default(),
        };
        let cells: Vec<_> = columns.iter().map(cell).collect();
        table.push(row + 1, cells.iter().map(String::as_str))?;
    }
    Ok(table)
}
