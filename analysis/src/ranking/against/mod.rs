//! One model against each of the others. It was named before the results were seen, so Holm's
//! correction is over these tests alone, and no test of all the models comes first.

mod places;
mod show;

#[cfg(test)]
mod tests;

use serde::Serialize;

use super::{Equivalence, pairs};
use crate::paired::Paired;
use crate::quantity::Quantity;
use crate::samples::{Basis, Design, Samples};
use crate::stats::{self, Estimate, LEVEL};
use places::AtPlace;

/// What the reader asks of a ranking, beyond its order.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Question {
    /// The model to test against each of the others.
    pub against: Option<String>,
    /// Models whose means differ by less are practically the same.
    pub margin: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Against {
    pub(crate) model: String,
    /// In the order of the leaderboard, or else of the ranking. Empty if the model is in neither.
    rivals: Vec<Duel>,
    #[serde(skip)]
    quantity: Quantity,
    #[serde(skip)]
    design: Design,
    #[serde(skip)]
    margin: Option<f64>,
    #[serde(skip)]
    failure_word: &'static str,
}

/// As the named model sees it.
#[derive(Clone, Debug, Serialize)]
struct Duel {
    #[serde(rename = "model")]
    rival: String,
    wins: u32,
    ties: u32,
    losses: u32,
    /// The named model's score less the rival's.
    difference: Option<Estimate>,
    p: Option<f64>,
    p_holm: Option<f64>,
    /// Of "their means differ by the margin or more", after Holm's correction.
    #[serde(skip_serializing_if = "Option::is_none")]
    p_equivalence_holm: Option<f64>,
    verdict: DuelVerdict,
    places: Vec<AtPlace>,
}

/// A difference can be real and still within the margin. The models are then practically the same.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum DuelVerdict {
    Better,
    Worse,
    PracticallyTheSame,
    Undecided,
    /// There is not enough to tell.
    Untested,
}

impl Against {
    pub(crate) fn is_tested(&self) -> bool {
        self.rivals.iter().any(|duel| duel.p.is_some())
    }
}

impl Question {
    /// `samples` are what the tests see, and `ranked` has the data sets of the ranking.
    pub(super) fn answer(
        &self,
        samples: &Samples,
        ranked: &Paired,
    ) -> (Option<Against>, Option<Equivalence>) {
        let (models, margin) = (samples.models.len(), self.margin);
        let Some(model) = &self.against else {
            let all = || pairs::places(models).collect::<Vec<_>>();
            return (None, margin.map(|margin| Equivalence::of(samples, &all(), margin)));
        };
        let own = samples.models.iter().position(|sample| sample.name == model);
        let pairs = own.into_iter().flat_map(|own| (0..models).map(move |rival| [own, rival]));
        let pairs: Vec<[usize; 2]> = pairs.filter(|[own, rival]| own != rival).collect();
        let equivalence = margin.map(|margin| Equivalence::of(samples, &pairs, margin));
        let mut rivals = duels(samples, &pairs, equivalence.as_ref());
        places::fill(&mut rivals, model, ranked);
        let Samples { quantity, design, .. } = *samples;
        let (model, failure_word) = (model.clone(), ranked.table.failure_word());
        (Some(Against { model, rivals, quantity, design, margin, failure_word }), equivalence)
    }
}

fn duels(samples: &Samples, pairs: &[[usize; 2]], equivalence: Option<&Equivalence>) -> Vec<Duel> {
    let both = || pairs.iter().map(|pair| pair.map(|place| &samples.models[place]));
    let (sign, enough) = (samples.quantity.sign(), samples.len() >= pairs::units_for(pairs.len()));
    let tests = both().map(|[own, rival]| match samples.basis {
        Basis::Units => {
            enough.then(|| stats::wilcoxon(&stats::differences(&own.values, &rival.values)))
        }
        _ => samples.t_test(own, rival),
    });
    let tests: Vec<_> = tests.collect::<Option<_>>().unwrap_or_default();
    let adjusted = stats::adjust(&tests);
    let duels = both().enumerate().map(|(index, [own, rival])| {
        let [above, below] = stats::count_signs(&own.values, &rival.values);
        let (wins, losses) = if sign > 0.0 { (above, below) } else { (below, above) };
        let same = equivalence.and_then(|equivalence| equivalence.pairs.get(index));
        let adjusted = adjusted.get(index);
        let verdict = match adjusted {
            _ if same.is_some_and(|same| same.practically_the_same) => {
                DuelVerdict::PracticallyTheSame
            }
            None => DuelVerdict::Untested,
            Some(adjusted) if adjusted.p_holm >= LEVEL => DuelVerdict::Undecided,
            Some(_) if sign * tests[index].statistic > 0.0 => DuelVerdict::Better,
            Some(_) => DuelVerdict::Worse,
        };
        Duel {
            rival: rival.name.to_owned(),
            wins,
            ties: samples.len() as u32 - wins - losses,
            losses,
            difference: samples.estimate_difference(own, rival),
            p: adjusted.map(|adjusted| adjusted.p),
            p_holm: adjusted.map(|adjusted| adjusted.p_holm),
            p_equivalence_holm: same.map(|same| same.p_holm),
            verdict,
            places: Vec::new(),
        }
    });
    duels.collect()
}
