//! Under which conditions each model leads, and whether the lead changes.
//!
//! The data sets are divided in several [views](view): by source, and within a sweep by its axes. In
//! each place of a view, the model with the best mean meets every other. All those tests are
//! corrected together, over every pair of models, since the data chose the leader. The lead changes
//! only if each model is then beaten somewhere. So a model that is truly the best everywhere must be
//! falsely beaten for a reversal to be found, and the chance of that is at most 5%.

mod cells;
mod contest;
mod map;
mod region;
mod sentence;
mod view;

#[cfg(test)]
mod stopped_tests;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;

use crate::page::Block;
use crate::paired::Paired;
use crate::stats::holm_among;
use crate::table::Role;
use crate::words::{count, write_sentence};
use cells::Cells;
pub(crate) use cells::State;
pub(crate) use contest::{Call, Contest};
use map::TextMap;
use sentence::{ClaimKind, Sentence};
use view::{View, ViewSummary};

/// The words and the maps are of this many views each; the JSON has all.
const MAX_SENTENCES: usize = 4;
const MAX_MAPS: usize = 3;

/// Displays as the maps of winners.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Conditions {
    /// Whether some view shows that no model is the best throughout.
    pub(crate) reversal: bool,
    /// What the overall ranking hides, which comes before it.
    pub(crate) headline: Option<String>,
    pub(crate) findings: Vec<String>,
    /// How the headline and the findings were tested.
    #[serde(skip)]
    pub(crate) method: Option<String>,
    /// The number of tests that the correction allows for.
    comparisons: usize,
    views: Vec<ViewSummary>,
    /// For a campaign that stops by this measure.
    cells: Option<Cells>,
    #[serde(skip)]
    maps: Vec<TextMap>,
}

impl Conditions {
    /// `ranked` has the models of the ranking, and `order` their names in the answer's order.
    pub(crate) fn of<'a>(ranked: &Paired, mut order: impl Iterator<Item = &'a String>) -> Self {
        // The optimal rule would lead everywhere, and nobody can choose it.
        let mut models = ranked.models.clone();
        models.retain(|model| model.role != Role::Reference);
        let first = order.find(|&name| models.iter().any(|model| model.name == *name));
        let Some(first) = first.filter(|_| models.len() > 1) else { return Self::default() };
        let pairs = models.len() * (models.len() - 1) / 2;
        let paired = Paired::new(ranked.table, ranked.quantity, models, &ranked.datasets);

        let mut views = view::all(&paired);
        let comparisons = correct(&mut views, pairs);
        let names_sweep = paired.table.sources_of(&paired.datasets).len() > 1;
        let sentences: Vec<_> =
            views.iter().map(|it| Sentence::of(it, first, names_sweep)).collect();
        let said = worth_saying(&views, &sentences);
        let headline = said.first().and_then(|sentence| sentence.as_headline());
        let rest = said.iter().skip(usize::from(headline.is_some()));
        let mut findings: Vec<String> = rest.map(|sentence| sentence.as_finding()).collect();

        let cells = Cells::of(&paired);
        let is_all_said = headline.is_some() || (views.len() == 1 && !said.is_empty());
        if !is_all_said && cells.is_none() {
            findings.extend(sentence::no_change(&views));
        }
        let method = (!said.is_empty()).then(|| {
            let comparisons = count(comparisons, "comparison");
            format!("Where models lead is tested with Holm's correction over {comparisons}.")
        });
        findings.extend(cells.as_ref().map(Cells::finding));
        let of_cells = views.iter().filter_map(|view| Sentence::of_cells(view, names_sweep));
        findings.extend(of_cells.take(MAX_SENTENCES).map(|sentence| sentence.as_finding()));

        let maps =
            worth_mapping(&views).filter_map(|it| TextMap::of(it, paired.quantity, names_sweep));
        Self {
            reversal: views.iter().any(View::lead_changes),
            headline,
            findings,
            method,
            comparisons,
            maps: maps.take(MAX_MAPS).collect(),
            views: views.iter().map(View::summary).collect(),
            cells,
        }
    }

    pub(crate) fn has_undecided_cells(&self) -> bool {
        self.cells.as_ref().is_some_and(Cells::any_undecided)
    }

    pub(crate) fn has_maps(&self) -> bool {
        !self.maps.is_empty()
    }

    /// What the page's charts of two axes do not show.
    pub(crate) fn blocks(&self) -> Vec<Block> {
        let strips = || self.maps.iter().filter(|map| map.is_strip);
        let table = |(map, number): (&TextMap, usize)| {
            Block::Table(format!("winners-{number}"), map.table.clone())
        };
        let mut blocks: Vec<Block> = strips().zip(1..).map(table).collect();
        if !blocks.is_empty() {
            blocks.push(Block::Text(map::legend(strips())));
        }
        blocks.extend(self.cells.as_ref().map(Cells::block));
        blocks
    }
}

/// Holm's correction, and the number of tests that it allows for. The views of one dimension are one
/// family and the finer views another, and these share the level equally: so the many small places
/// of a large grid do not drown its few broad ones.
fn correct(views: &mut [View], pairs: usize) -> usize {
    let mut families = BTreeMap::<bool, Vec<&mut view::Place>>::new();
    for View { dimensions, places, .. } in views {
        for place in places.iter_mut().filter(|place| place.contest.duels.is_some()) {
            families.entry(dimensions.len() > 1).or_default().push(place);
        }
    }
    let (shares, mut comparisons) = (families.len() as f64, 0);
    for places in families.into_values() {
        let duels = places.iter().flat_map(|place| place.contest.duels.iter().flatten());
        let p_values: Vec<f64> = duels.map(|&(_, p)| p).collect();
        comparisons += places.len() * pairs;
        let mut corrected = holm_among(&p_values, places.len() * pairs).into_iter();
        for place in places {
            place.settle(corrected.by_ref().map(|p| p * shares));
        }
    }
    comparisons
}

/// Reversals come first, then exceptions, and of each kind the simplest view. A finer view of a sweep
/// speaks only of a reversal or an exception that the broad ones do not show.
fn worth_saying<'s>(views: &[View], sentences: &'s [Option<Sentence>]) -> Vec<&'s Sentence> {
    let all = views.iter().zip(sentences).filter_map(|(view, it)| Some((view, it.as_ref()?)));
    let mut all: Vec<(&View, &Sentence)> = all.collect();
    all.sort_by_key(|(view, sentence)| (sentence.kind, view.dimensions.len()));
    let has_upset = all.first().is_some_and(|(_, sentence)| sentence.kind < ClaimKind::Leads);
    let mut spoken = BTreeSet::new();
    all.retain(|(view, sentence)| {
        let (is_first, is_broad) = (spoken.insert(&view.sweep), view.dimensions.len() == 1);
        match sentence.kind {
            ClaimKind::Reversal | ClaimKind::Exception => is_first || is_broad,
            ClaimKind::Leads => is_broad && !has_upset,
        }
    });
    all.into_iter().take(MAX_SENTENCES).map(|(_, sentence)| sentence).collect()
}

/// For each sweep, its view of up to two axes with the most different winners; then the sources.
fn worth_mapping(views: &[View]) -> impl Iterator<Item = &View> {
    let interest = |view: &&View| {
        let won = view.calls().filter(|(_, call)| call.rivals.as_ref().is_some_and(Vec::is_empty));
        let winners: BTreeSet<String> = won.map(|(_, call)| call.leader).collect();
        Reverse((view.dimensions.len(), view.lead_changes(), winners.len()))
    };
    let sweeps = views.chunk_by(|a, b| a.sweep == b.sweep);
    let mut chosen: Vec<&View> = sweeps
        .filter_map(|own| own.iter().filter(|view| view.dimensions.len() <= 2).min_by_key(interest))
        .collect();
    chosen.sort_by_key(|view| (!view.lead_changes(), view.sweep.is_none()));
    chosen.into_iter()
}

impl fmt::Display for Conditions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for map in &self.maps {
            writeln!(f)?;
            map.table.fmt(f)?;
            if let Some(key) = map.key() {
                write_sentence(f, "", &key)?;
            }
        }
        if self.has_maps() {
            writeln!(f)?;
            write_sentence(f, "", &map::legend(&self.maps))?;
        }
        Ok(())
    }
}
