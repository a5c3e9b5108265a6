//! Where a model wins and loses: on each file or sweep, and at each value of a sweep's axes.

use serde::Serialize;

use super::Duel;
use crate::levels::{Condition, Levels, Scope, in_sweep, varied_axes};
use crate::paired::Paired;
use crate::samples::Samples;
use crate::stats::{self, LEVEL};
use crate::table::ModelResults;

/// Beyond this many values of an axis, neighbours are pooled.
const MAX_LEVELS: usize = 12;

#[derive(Clone, Debug, Serialize)]
pub(super) struct AtPlace {
    pub(super) place: String,
    /// `None` if the two have no result in common.
    pub(super) result: Option<PlaceResult>,
    /// The named model's score less the rival's. `None` if either failed on this file.
    pub(super) difference: Option<f64>,
    /// Corrected over all places and rivals.
    p_holm: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum PlaceResult {
    Win,
    Tie,
    Loss,
}

/// Gives every duel the same places.
pub(super) fn fill(duels: &mut [Duel], model: &str, ranked: &Paired) {
    let (table, places) = (ranked.table, places(ranked));
    let mut p_values = Vec::new();
    for duel in duels.iter_mut() {
        let Some((own, rival)) = table.model(model).zip(table.model(&duel.rival)) else { continue };
        for (name, datasets) in &places {
            let (place, p) = AtPlace::new(name, datasets, [own, rival], ranked);
            duel.places.push(place);
            p_values.push(p);
        }
    }
    let tested: Vec<f64> = p_values.iter().flatten().copied().collect();
    let mut corrected = stats::holm_among(&tested, tested.len()).into_iter();
    for (place, p) in duels.iter_mut().flat_map(|duel| &mut duel.places).zip(p_values) {
        place.p_holm = p.and_then(|_| corrected.next());
    }
}

/// Each with its name and its data sets.
fn places(ranked: &Paired) -> Vec<(String, Vec<usize>)> {
    let (sources, mut places) = (ranked.table.datasets_by_source(), Vec::new());
    for (&source, datasets) in &sources {
        let several = (sources.len() > 1).then_some(source);
        let is_file = ranked.table.cell(datasets[0]).is_file();
        let name = if is_file { source.to_owned() } else { format!("the {source} sweep") };
        places.extend(several.map(|_| (name, datasets.clone())));
        if is_file {
            continue;
        }
        let units = Scope { sweep: Some(source) }.units(ranked);
        for axis in varied_axes(&units.iter().map(|unit| unit.cell()).collect::<Vec<_>>()) {
            let condition = Condition::Axis(axis);
            let levels = Levels::new(condition, &units, MAX_LEVELS);
            for (label, units) in levels.labels().iter().zip(levels.split(&units)) {
                let datasets = units.iter().flat_map(|unit| unit.datasets()).copied().collect();
                places
                    .push((format!("{} {label}{}", condition.name(), in_sweep(several)), datasets));
            }
        }
    }
    places
}

impl AtPlace {
    /// With the p-value before correction, if there is enough to tell.
    fn new(
        name: &str,
        datasets: &[usize],
        models: [&ModelResults; 2],
        ranked: &Paired,
    ) -> (Self, Option<f64>) {
        let (table, quantity) = (ranked.table, ranked.quantity);
        let at = |result, difference| Self { place: name.into(), result, difference, p_holm: None };
        let is_file = datasets.iter().all(|&dataset| table.cell(dataset).is_file());
        match models.map(|model| is_file && model.has_failed_on(datasets)) {
            [false, false] => {}
            [false, true] => return (at(Some(PlaceResult::Win), None), None),
            [true, false] => return (at(Some(PlaceResult::Loss), None), None),
            [true, true] => return (at(Some(PlaceResult::Tie), None), None),
        }
        let samples = Samples::of(&Paired::new(table, quantity, models.into(), datasets));
        let [own, rival] = &samples.models[..] else { return (at(None, None), None) };
        let difference = samples.estimate_difference(own, rival).map(|it| stats::snap(it.mean));
        let result = difference.map(|difference| match quantity.sign() * difference {
            0.0 => PlaceResult::Tie,
            ..0.0 => PlaceResult::Loss,
            _ => PlaceResult::Win,
        });
        (at(result, difference), samples.t_test(own, rival).map(|test| test.cautious_p))
    }

    pub(super) fn is_significant(&self) -> bool {
        self.p_holm.is_some_and(|p| p < LEVEL)
    }
}
