//! Tables that a program holds in memory.

use crate::files::error::{Refusal, refusal};
use crate::files::raw::{
    Declared, Entry, Notation, PackedCell, RawColumn, RawTable, RawValue, StoredValue, check_size,
};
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

    fn declared(&self) -> Declared {
        match self {
            Self::Numbers(_) => Declared::Numbers,
            Self::Texts(_) => Declared::Strings,
        }
    }
}

pub(in crate::files) fn read(columns: Vec<(String, Values)>) -> Result<RawTable, Refusal> {
    let rows = columns.first().map_or(0, |(_, values)| values.len());
    if let Some((name, values)) = columns.iter().find(|(_, values)| values.len() != rows) {
        let (name, found) = (quoted(name), counted(values.len(), "value"));
        return Err(refusal!(Malformed, "column {name} has {found}, but the first has {rows}"));
    }
    check_size(rows, columns.len())?;
    let empty = columns.iter().map(|(name, values)| RawColumn::new(name, values.declared()));
    let mut table = RawTable::new("columns in memory", "row", empty.collect());
    table.reserve(rows)?;
    table.lines.extend(1..=rows);
    for (index, (_, values)) in columns.into_iter().enumerate() {
        match values {
            Values::Numbers(numbers) => {
                let cells = &mut table.columns[index].cells;
                cells.notation = Notation::Doubles;
                for number in numbers {
                    let entry = Entry { text: "", stored: StoredValue::number(number) };
                    let cell =
                        PackedCell::number(number).map_or_else(|| cells.cell_of(entry), Ok)?;
                    cells.append(&[cell]);
                }
            }
            Values::Texts(texts) => {
                for text in texts {
                    let cell = text.map_or(StoredValue::Null.into(), RawValue::text);
                    let bytes = table.columns[index].push(&cell)?;
                    table.count_bytes(bytes)?;
                }
            }
        }
    }
    Ok(table)
}
