//! Campaign files, from their text to their tasks.

#![allow(clippy::unwrap_used, reason = "a test's helpers may panic too")]

mod code;
mod files;
mod identity;
mod plan;
mod reading;
mod refusals;
mod stop;
mod stored;

use std::collections::BTreeSet;
use std::path::Path;

use bakeoff_shared::{Address, Campaign, Task, TaskId};

fn load(text: &str) -> Campaign {
    let loaded = Campaign::load(text, "test.toml", Path::new(""));
    loaded.unwrap_or_else(|error| panic!("{error}")).campaign
}

fn refusal(text: &str) -> String {
    Campaign::load(text, "test.toml", Path::new("")).expect_err(text).to_string()
}

fn tasks(campaign: &Campaign) -> Vec<(Task, Address)> {
    let plan = campaign.plan();
    plan.positions().iter().map(|position| plan.task(position).unwrap()).collect()
}

fn ids(campaign: &Campaign) -> BTreeSet<TaskId> {
    tasks(campaign).iter().map(|(task, _)| task.id).collect()
}

/// As `merge` joins them.
fn union(campaigns: &[&Campaign]) -> Result<Campaign, String> {
    let documents = campaigns.iter().flat_map(|campaign| campaign.documents()).cloned();
    Campaign::from_documents(documents.collect()).map_err(|error| error.to_string())
}
