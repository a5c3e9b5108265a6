//! The costs that a table's rows were scored by.

use std::collections::HashMap;
use std::sync::Arc;

use bakeoff_shared::Campaign;
use bakeoff_shared::learn::{CostTable, Costs};

use super::Table;

pub(crate) struct CampaignCosts {
    pub(crate) table: CostTable,
    /// The models were run without them.
    pub(crate) is_rescored: bool,
    by_source: HashMap<String, Arc<Costs>>,
}

impl CampaignCosts {
    pub(super) fn of(campaign: &Campaign) -> Option<Self> {
        let table = campaign.cost_table()?;
        let of_source = |name: &str| Some((name.to_owned(), campaign.costs(name)?.clone()));
        let mut models = campaign.named_models().iter();
        Some(Self {
            table: table.clone(),
            is_rescored: models.any(|model| model.pipeline.costs.as_ref() != Some(table)),
            by_source: campaign.sources().filter_map(of_source).collect(),
        })
    }
}

impl Table {
    pub(crate) fn costs_of(&self, source: &str) -> Option<&Arc<Costs>> {
        self.costs.as_ref()?.by_source.get(source)
    }
}
