//! From a stored campaign back to specs that give its tasks again.

use std::path::PathBuf;

use super::{Campaign, CampaignError, Resolved};
use crate::CampaignSpec;

/// A campaign of one document, which one campaign file can describe.
#[doc(hidden)]
pub struct Part {
    pub campaign: Campaign,
    resolved: Resolved,
}

impl Campaign {
    /// Itself as one part if it can be. A merged campaign that is not a full grid of its sources,
    /// repetitions and models, with one seed, has a part for each campaign that was merged.
    #[doc(hidden)]
    pub fn parts(&self) -> Result<Vec<Part>, CampaignError> {
        let parts = self.documents.iter().map(|document| document.clone().resolved());
        let parts: Vec<_> = parts.collect::<Result<_, _>>()?;
        let part = |resolved: Resolved| Part {
            campaign: Self::new(String::new(), resolved.clone()),
            resolved,
        };
        let joined = parts.split_first().and_then(|(first, rest)| {
            let mut joined = rest.iter().try_fold(first.clone(), Resolved::joined)?;
            (joined.name, joined.task_timeout) = (self.name.clone(), self.task_timeout);
            // It has every task of its parts, so the same number means the same tasks.
            (joined.tasks() == self.plan.tasks()).then_some(joined)
        });
        Ok(joined.map_or(parts, |joined| vec![joined]).into_iter().map(part).collect())
    }
}

impl Part {
    /// `path_of` says where the snapshot of a file is, by its name as a source.
    pub fn to_spec(&self, path_of: &mut dyn FnMut(&str) -> PathBuf) -> CampaignSpec {
        self.resolved.clone().into_spec(path_of)
    }
}
