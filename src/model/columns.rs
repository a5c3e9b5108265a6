//! The training file's columns, for a caller whose rows have no names.

use serde::Serialize;

use super::FittedModel;

/// Each list is in the training file's order.
#[derive(Debug, Serialize)]
#[doc(hidden)]
pub struct ModelColumns<'a> {
    /// All but the target.
    offered: Vec<&'a str>,
    /// Those that new rows must have.
    needed: Vec<&'a str>,
}

impl FittedModel {
    #[doc(hidden)]
    pub fn columns(&self) -> ModelColumns<'_> {
        ModelColumns { offered: self.schema.other_names(), needed: self.schema.input_names() }
    }
}
