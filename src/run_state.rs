//! How far a run has come, as the analysis needs to know it.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use bakeoff_analysis::SearchState;
use bakeoff_store::{Reader, StoreError};

/// Rungs train on fewer rows than the campaign's own evaluation, so only the highest level that has
/// begun is ranked.
pub(crate) fn comparable_repetitions(reader: &Reader) -> Result<RangeInclusive<u32>, StoreError> {
    let plan = reader.campaign().plan();
    let Some(ladder) = plan.ladder() else { return Ok(0..=u32::MAX) };
    let last = reader.finished()?.max().and_then(|position| plan.get(position));
    let (last, rungs) = (last.map_or(0, |(task, _)| task.repetition), ladder.rungs().len() as u32);
    Ok(if last < rungs { last..=last } else { rungs..=u32::MAX })
}

/// `None` unless the campaign has rungs.
pub(crate) fn search_state(reader: &Reader) -> Result<Option<SearchState>, StoreError> {
    let (campaign, plan) = (reader.campaign(), reader.campaign().plan());
    let rungs = plan.ladder().map_or(0, |ladder| ladder.rungs().len() as u32);
    if rungs == 0 {
        return Ok(None);
    }
    let level = comparable_repetitions(reader)?;
    let finished = reader.finished()?.into_iter().filter_map(|position| plan.get(position));
    let ranked = finished.filter(|(task, _)| level.contains(&task.repetition));
    let ranked: HashSet<String> = ranked.map(|(_, address)| address.model).collect();
    let awaited: HashSet<&String> =
        reader.awaited()?.into_iter().map(|position| &plan.model_at(position).name).collect();

    // An ensemble is never handed out: it is blended once its members have ended.
    let candidates = campaign.named_models().iter().filter(|it| it.pipeline.members().is_none());
    let absent = candidates.map(|model| model.name.clone()).filter(|name| !ranked.contains(name));
    let (waiting, stopped_early) = absent.partition(|name| awaited.contains(name));
    Ok(Some(SearchState { is_on_rung: *level.start() < rungs, stopped_early, waiting }))
}
