//! What a reader must know of a ranking by cost: its unit, and what it comes to over a file.

use bakeoff_shared::learn::{CostTable, Measure};
use serde::Serialize;

use crate::paired::Paired;
use crate::stats::mean;
use crate::words::amount;

#[derive(Clone, Debug, Serialize)]
pub(super) struct CostBasis {
    table: CostTable,
    /// Of one file: the rows that a repetition tests, or the sum of their weights.
    rows: Option<f64>,
    is_weighted: bool,
    /// The models were run without these costs.
    is_rescored: bool,
}

impl CostBasis {
    /// `None` unless the ranking is by cost.
    pub(super) fn of(paired: &Paired) -> Option<Self> {
        let table = paired.table;
        let costs = table.costs.as_ref().filter(|_| paired.quantity == Measure::COST.into())?;
        let rows =
            paired.datasets.iter().filter_map(|&dataset| table.datasets[dataset].test_weight);
        let is_one_table = paired.is_one_file() && table.sources_of(&paired.datasets).len() == 1;
        Some(Self {
            table: costs.table.clone(),
            rows: mean(rows).filter(|_| is_one_table),
            is_weighted: table.has_weights,
            is_rescored: costs.is_rescored,
        })
    }

    pub(super) fn total(&self, per_row: f64) -> Option<f64> {
        self.rows.map(|rows| rows * per_row)
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let unit = if self.is_weighted { "unit of the test rows' weight" } else { "test row" };
        let mut note = format!("Cost is per {unit}.");
        if let Some(rows) = self.rows.map(amount) {
            let tested =
                if self.is_weighted { format!("weight of {rows}") } else { format!("{rows} rows") };
            note += &format!(" The total is over the {tested} that one repetition tests.");
        }
        let stale = "These models were run without these costs, so only the baseline decides by \
            them. Run the comparison with the costs to give each model a threshold for them.";
        [note].into_iter().chain(self.is_rescored.then(|| stale.to_owned())).collect()
    }
}
