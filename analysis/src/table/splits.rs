//! How each source is split: by the campaign's protocol, or as its file says.

use std::collections::BTreeMap;

use bakeoff_shared::data::SplitCount;
use bakeoff_shared::{Campaign, Protocol};

use super::Table;

pub(super) fn given(campaign: &Campaign) -> BTreeMap<String, SplitCount> {
    let given = |source: &str| Some((source.to_owned(), campaign.supplement_of(source).splits?));
    campaign.sources().filter_map(given).collect()
}

/// The one that all the sources have, or else the campaign's own.
pub(super) fn protocol(campaign: &Campaign) -> Protocol {
    let mut protocols = campaign.sources().map(|source| campaign.evaluation_of(source).protocol);
    let common = protocols.next().filter(|&first| protocols.all(|other| other == first));
    common.unwrap_or(campaign.evaluation().protocol)
}

impl Table {
    pub(crate) fn protocol_of(&self, source: &str) -> Protocol {
        match self.given_splits.get(source) {
            None => self.protocol,
            Some(SplitCount { folds: 1, .. }) => Protocol::Holdout,
            Some(_) => Protocol::Kfold,
        }
    }

    /// Whether this many repetitions of a file all test on the same rows, in one split.
    pub(crate) fn is_one_pass(&self, source: &str, repetitions: usize) -> bool {
        let protocol = self.protocol_of(source);
        protocol.is_ordered() || (protocol == Protocol::Holdout && repetitions == 1)
    }
}
