//! The table that describes the data sets themselves.

use serde::Serialize;

use crate::design::Shape;
use crate::table::Table;
use crate::text_table::TextTable;
use crate::words::{number, percent};

#[derive(Serialize)]
#[serde(transparent)]
pub(in crate::report) struct Shapes(Vec<NamedShape>);

#[derive(Serialize)]
struct NamedShape {
    source: String,
    #[serde(flatten)]
    shape: Shape,
}

impl Shapes {
    /// Of the files that have a result.
    pub(in crate::report) fn of(table: &Table) -> Self {
        let shapes = table.datasets_by_source().into_keys().filter_map(|source| {
            Some(NamedShape { source: source.to_owned(), shape: table.designs.get(source)?.shape })
        });
        Self(shapes.collect())
    }

    pub(in crate::report) fn table(&self) -> Option<TextTable> {
        let header =
            ["Data set", "Rows", "Features", "Categorical", "Classes", "Smallest class", "Missing"];
        let mut table = TextTable::new("The data sets", header);
        for NamedShape { source, shape } in &self.0 {
            let counts = [shape.rows, shape.features, shape.categorical, shape.classes].map(number);
            let shares = [shape.smallest_class, shape.missing].map(percent);
            table.push([source.clone()].into_iter().chain(counts).chain(shares));
        }
        let note =
            "The smallest class is a share of the rows, and missing values a share of the cells.";
        (!self.0.is_empty()).then(|| table.note(note))
    }
}
