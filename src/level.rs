//! Which repetitions can be ranked together. Rungs train on fewer rows than the campaign's own
//! evaluation, so where there are any, only the highest level that has begun is ranked.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use bakeoff_analysis::SearchState;
use bakeoff_store::{Reader, StoreError};

pub(crate) struct RankedLevel {
    pub(crate) repetitions: RangeInclusive<u32>,
    /// `None` unless the campaign has rungs.
    pub(crate) search: Option<SearchState>,
}

impl RankedLevel {
    pub(crate) fn read(reader: &Reader) -> Result<Self, StoreError> {
        let (campaign, plan) = (reader.campaign(), reader.campaign().plan());
        let rungs = plan.ladder().map_or(0, |ladder| ladder.rungs().len() as u32);
        if rungs == 0 {
            return Ok(Self { repetitions: 0..=u32::MAX, search: None });
        }
        let finished = reader.finished()?.into_iter().filter_map(|position| plan.get(position));
        let finished: Vec<_> = finished.map(|(_, address)| address).collect();
        let last = finished.last().map_or(0, |address| address.repetition);
        let is_on_rung = last < rungs;
        let repetitions = if is_on_rung { last..=last } else { rungs..=u32::MAX };

        let ranked = finished.iter().filter(|address| repetitions.contains(&address.repetition));
        let ranked: HashSet<&String> = ranked.map(|address| &address.model).collect();
        let awaited: HashSet<&String> =
            reader.awaited()?.into_iter().map(|position| &plan.model_at(position).name).collect();
        // An ensemble is never handed out: it is blended once its members have ended.
        let candidates =
            campaign.named_models().iter().filter(|it| it.pipeline.members().is_none());
        let absent = candidates.map(|it| it.name.clone()).filter(|name| !ranked.contains(name));
        let (waiting, stopped_early) = absent.partition(|name| awaited.contains(name));
        Ok(Self { repetitions, search: Some(SearchState { is_on_rung, stopped_early, waiting }) })
    }
}
