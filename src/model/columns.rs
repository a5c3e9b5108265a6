//! The training file's columns, for a caller whose rows have no names.

use serde::{Deserialize, Serialize};

use super::FittedModel;

/// Each list is in the training file's order.
#[derive(Debug, Serialize)]
#[doc(hidden)]
pub struct ModelColumns {
    /// All but the target.
    offered: Vec<String>,
    /// Those that new rows must have.
    needed: Vec<String>,
}

/// The part of a stored schema that says where its columns are.
#[derive(Deserialize)]
struct Places {
    names: Vec<String>,
    features: Vec<Place>,
    dates: Vec<(usize, String)>,
    target: Place,
}

#[derive(Deserialize)]
struct Place {
    column: usize,
}

impl FittedModel {
    #[doc(hidden)]
    pub fn columns(&self) -> serde_json::Result<ModelColumns> {
        let Places { names, features, dates, target } =
            serde_json::from_value(serde_json::to_value(&self.schema)?)?;
        let mut needed: Vec<_> = features.iter().map(|feature| feature.column).collect();
        needed.extend(dates.iter().map(|&(column, _)| column));
        needed.sort_unstable();
        let offered = (0..names.len()).filter(|&column| column != target.column);
        Ok(ModelColumns {
            offered: offered.map(|column| names[column].clone()).collect(),
            needed: needed.iter().map(|&column| names[column].clone()).collect(),
        })
    }
}
