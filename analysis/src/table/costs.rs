//! The costs that a table's rows were scored by.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use bakeoff_shared::Campaign;
use bakeoff_shared::learn::{CostTable, Costs, Threshold};

use super::Table;
use crate::words::{capital, list};

pub(crate) struct CampaignCosts {
    pub(crate) table: CostTable,
    /// The models were run without them.
    pub(crate) is_rescored: bool,
    by_source: HashMap<String, Arc<Costs>>,
    /// The models whose decision rule was learnt for them.
    with_rule: HashSet<String>,
}

impl CampaignCosts {
    pub(super) fn of(campaign: &Campaign) -> Option<Self> {
        let table = campaign.cost_table()?;
        let of_source = |name: &str| Some((name.to_owned(), campaign.costs(name)?.clone()));
        let models = || campaign.named_models().iter();
        let with_rule = models().filter(|model| model.pipeline.cut_point == Some(Threshold::Cost));
        Some(Self {
            table: table.clone(),
            is_rescored: models().any(|model| model.pipeline.costs.as_ref() != Some(table)),
            by_source: campaign.sources().filter_map(of_source).collect(),
            with_rule: with_rule.map(|model| model.name.clone()).collect(),
        })
    }

    /// For a paper.
    pub(crate) fn method(&self) -> String {
        let rules = if self.is_rescored || self.with_rule.is_empty() {
            "No model's threshold was chosen for these costs."
        } else {
            "Thresholds were chosen to minimise cost, by cross-validation within the training rows."
        };
        format!("{}. {rules}", capital(&self.stated()))
    }

    /// As a clause.
    pub(crate) fn stated(&self) -> String {
        let stated = self.table.entries().map(|(class, predicted, cost)| match predicted {
            None => format!("getting a row of {class:?} wrong costs {cost}"),
            Some(same) if same == class => format!("getting {class:?} right costs {cost}"),
            Some(other) => format!("taking {class:?} for {other:?} costs {cost}"),
        });
        format!("{}; any other mistake costs 1", list(stated, "and"))
    }

    pub(crate) fn has_rule(&self, model: &str) -> bool {
        !self.is_rescored && self.with_rule.contains(model)
    }
}

impl Table {
    pub(crate) fn costs_of(&self, source: &str) -> Option<&Arc<Costs>> {
        self.costs.as_ref()?.by_source.get(source)
    }
}
