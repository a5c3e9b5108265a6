//! The models that trail the leader only because of where they draw the line between classes.

use bakeoff_shared::learn::Measure;
use serde::Serialize;

use super::{Outcome, Pairs, RankedModel};
use crate::paired::Paired;
use crate::stats::mean;
use crate::words::{list, score};

/// Another threshold must close this much of a model's gap to the leader, who may take one too.
const CLOSED: f64 = 0.9;

#[derive(Clone, Debug, Serialize)]
pub(super) struct Thresholds {
    /// It keeps its own threshold where that is the better.
    leader: Rethresholded,
    trailing: Vec<Rethresholded>,
}

#[derive(Clone, Debug, Serialize)]
struct Rethresholded {
    model: String,
    mean: f64,
    /// With a threshold that was chosen on other rows than those that it scores.
    with_threshold: f64,
}

impl Thresholds {
    /// `None` unless the ranking is of one file, by the table's measure, and has such models.
    pub(super) fn of(paired: &Paired, models: &[RankedModel], pairs: &Pairs) -> Option<Self> {
        let (table, sign) = (paired.table, paired.quantity.sign());
        let [source] = table.sources_of(&paired.datasets)[..] else { return None };
        let diagnosis =
            table.diagnoses.get(source).filter(|_| paired.quantity == table.measure.into())?;
        let rethresholded = |ranked: &RankedModel| {
            let changes = diagnosis.models.get(&ranked.model).map_or(&[][..], |own| &own.changes);
            let with_threshold = ranked.mean() + mean(changes.iter().copied()).unwrap_or(0.0);
            Rethresholded { model: ranked.model.clone(), mean: ranked.mean(), with_threshold }
        };
        let mut leader = rethresholded(models.first()?);
        leader.with_threshold = sign * (sign * leader.mean).max(sign * leader.with_threshold);
        let catches_up = |(place, ranked): (usize, &RankedModel)| {
            let own = rethresholded(ranked);
            let (gap, left) = (leader.mean - own.mean, leader.with_threshold - own.with_threshold);
            let gains_much = |[low, high]: [f64; 2]| !(low..=high).contains(&own.with_threshold);
            let is_more_than_noise = pairs.outcome(0, place) == Outcome::Beats
                || ranked.interval().is_some_and(gains_much);
            (is_more_than_noise && sign * left < (1.0 - CLOSED) * sign * gap).then_some(own)
        };
        let trailing: Vec<_> = models.iter().enumerate().skip(1).filter_map(catches_up).collect();
        (!trailing.is_empty()).then_some(Self { leader, trailing })
    }

    pub(super) fn finding(&self, measure: Measure) -> String {
        let names = list(self.trailing.iter().map(|own| &own.model), "and");
        let (trail, their) =
            if self.trailing.len() == 1 { ("trails", "its") } else { ("trail", "their") };
        let scored = |own: &Rethresholded| format!("{} {}", own.model, score(own.with_threshold));
        let remedy = match measure {
            Measure::BALANCED_ACCURACY | Measure::LABEL_AUC => {
                " Try cut_point=youden, or say what mistakes cost with --cost."
            }
            Measure::F1 => " Try cut_point=f1, or say what mistakes cost with --cost.",
            _ => "",
        };
        format!(
            "{names} {trail} {} only because of {their} threshold. With one chosen on other rows, the \
             {} would be: {}, against {} at best.{remedy}",
            self.leader.model,
            measure.label(),
            list(self.trailing.iter().map(scored), "and"),
            scored(&self.leader),
        )
    }
}
