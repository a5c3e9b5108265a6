//! One way to divide the data sets by their conditions, and the contest in each part.

use std::collections::BTreeMap;

use bakeoff_shared::Axis;
use bakeoff_shared::learn::Named;
use serde::Serialize;

use super::contest::{Call, Contest};
use super::region::Dimension;
use crate::levels::{Condition, Levels, varied_axes};
use crate::paired::{Paired, Unit};
use crate::stats::LEVEL;

/// Beyond this many values of an axis, neighbours are pooled.
const MAX_LEVELS: usize = 12;

/// A sweep with more cells is seen only along one or two axes at a time.
const MAX_CELLS: usize = 1000;

pub(super) struct View {
    /// `None` for the view over the sources.
    pub(super) sweep: Option<String>,
    pub(super) dimensions: Vec<Dimension>,
    /// The sweep's other axes.
    pub(super) averaged_over: Vec<&'static str>,
    /// In order of their coordinates.
    pub(super) places: Vec<Place>,
}

pub(super) struct Place {
    /// A level of each dimension.
    pub(super) at: Vec<usize>,
    pub(super) contest: Contest,
    /// The models that the leader beats, by the correction over the whole campaign.
    pub(super) beaten: Vec<String>,
}

/// A view in the JSON.
#[derive(Clone, Debug, Serialize)]
pub(super) struct ViewSummary {
    sweep: Option<String>,
    by: Vec<&'static str>,
    averaged_over: Vec<&'static str>,
    lead_changes: bool,
    places: Vec<PlaceSummary>,
}

#[derive(Clone, Debug, Serialize)]
struct PlaceSummary {
    at: Vec<String>,
    datasets: usize,
    leader: String,
    mean: f64,
    /// The models that the leader does not beat; `None` if there is not enough to tell.
    rivals: Option<Vec<String>>,
}

/// Over the sources; and in each sweep along each axis, each two, and all of them.
pub(super) fn all(paired: &Paired) -> Vec<View> {
    let mut sources = BTreeMap::<&str, Vec<Unit>>::new();
    for unit in paired.units() {
        sources.entry(&unit.cell().source).or_default().push(unit);
    }
    let mut views = vec![View::of_sources(paired, &sources)];
    for (&sweep, units) in sources.iter().filter(|(_, units)| !units[0].cell().is_file()) {
        let axes = varied_axes(&units.iter().map(|unit| unit.cell()).collect::<Vec<_>>());
        let mut choices: Vec<Vec<Axis>> = axes.iter().map(|&axis| vec![axis]).collect();
        for (at, &first) in axes.iter().enumerate() {
            choices.extend(axes[at + 1..].iter().map(|&second| vec![first, second]));
        }
        choices.extend((axes.len() > 2).then(|| axes.clone()));
        views.extend(
            choices.iter().filter_map(|by| View::of_sweep(paired, sweep, units, by, &axes)),
        );
    }
    views.retain(|view| view.places.len() > 1);
    views
}

impl View {
    fn of_sources(paired: &Paired, sources: &BTreeMap<&str, Vec<Unit>>) -> Self {
        let name = |(&name, units): (&&str, &Vec<Unit>)| match units[0].cell().is_file() {
            true => name.to_owned(),
            false => format!("the {name} sweep"),
        };
        let parts = sources.values().filter(|_| sources.len() > 1).cloned().enumerate();
        Self {
            sweep: None,
            dimensions: vec![Dimension::Sources(sources.iter().map(name).collect())],
            averaged_over: Vec::new(),
            places: places(paired, parts.map(|(at, units)| (vec![at], units))),
        }
    }

    fn of_sweep(
        paired: &Paired,
        sweep: &str,
        units: &[Unit],
        by: &[Axis],
        axes: &[Axis],
    ) -> Option<Self> {
        let (mut parts, mut dimensions) = (vec![(Vec::new(), units.to_vec())], Vec::new());
        for &axis in by {
            let levels = Levels::new(Condition::Axis(axis), units, MAX_LEVELS);
            let divided = parts.iter().flat_map(|(at, units)| {
                let levels = levels.split(units).into_iter().enumerate();
                levels.map(move |(level, units)| ([&at[..], &[level]].concat(), units))
            });
            parts = divided.filter(|(_, units)| !units.is_empty()).collect();
            if parts.len() > MAX_CELLS {
                return None;
            }
            dimensions.push(Dimension::Axis(axis.name(), levels));
        }
        let others = axes.iter().filter(|axis| !by.contains(axis));
        Some(Self {
            sweep: Some(sweep.to_owned()),
            dimensions,
            averaged_over: others.map(|axis| axis.name()).collect(),
            places: places(paired, parts),
        })
    }

    pub(super) fn tested(&self) -> impl Iterator<Item = &Place> {
        self.places.iter().filter(|place| place.contest.duels.is_some())
    }

    /// Whether every model is beaten somewhere, so that none can be the best throughout.
    pub(super) fn lead_changes(&self) -> bool {
        let Some(first) = self.tested().next() else { return false };
        let mut unbeaten: Vec<&String> = first.rivals().chain([&first.contest.leader]).collect();
        for place in self.tested() {
            unbeaten.retain(|model| !place.beats(model));
        }
        unbeaten.is_empty()
    }

    pub(super) fn calls(&self) -> impl Iterator<Item = (&Place, Call)> {
        self.places.iter().map(|place| (place, place.contest.call()))
    }

    pub(super) fn summary(&self) -> ViewSummary {
        let place = |place: &Place| PlaceSummary {
            at: self.dimensions.iter().zip(&place.at).map(|(by, &level)| by.label(level)).collect(),
            datasets: place.contest.datasets,
            leader: place.contest.leader.clone(),
            mean: place.contest.mean,
            rivals: place.contest.duels.as_ref().map(|_| place.rivals().cloned().collect()),
        };
        ViewSummary {
            sweep: self.sweep.clone(),
            by: self.dimensions.iter().map(Dimension::name).collect(),
            averaged_over: self.averaged_over.clone(),
            lead_changes: self.lead_changes(),
            places: self.places.iter().map(place).collect(),
        }
    }
}

fn places<'p>(
    paired: &Paired,
    parts: impl IntoIterator<Item = (Vec<usize>, Vec<Unit<'p>>)>,
) -> Vec<Place> {
    let place = |(at, units): (_, Vec<Unit>)| {
        Some(Place { at, contest: Contest::new(paired, &units)?, beaten: Vec::new() })
    };
    parts.into_iter().filter_map(place).collect()
}

impl Place {
    /// Takes the corrected p-value of each of the contest's duels.
    pub(super) fn settle(&mut self, corrected: impl Iterator<Item = f64>) {
        let duels = self.contest.duels.iter().flatten().zip(corrected);
        self.beaten =
            duels.filter(|&(_, p)| p < LEVEL).map(|((other, _), _)| other.clone()).collect();
        self.beaten.sort_unstable();
    }

    pub(super) fn beats(&self, model: &String) -> bool {
        self.beaten.binary_search(model).is_ok()
    }

    pub(super) fn rivals(&self) -> impl Iterator<Item = &String> {
        let others = self.contest.duels.iter().flatten().map(|(other, _)| other);
        others.filter(|other| !self.beats(other))
    }

    pub(super) fn is_won(&self) -> bool {
        !self.beaten.is_empty() && self.rivals().next().is_none()
    }
}
