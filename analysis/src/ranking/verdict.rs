//! The answer: the leader, those that cannot be told from it, and whether it beats guessing.

use bakeoff_shared::learn::Measure;
use serde::Serialize;

use super::pairs::units_for;
use super::{Outcome, Pairs, RankedModel, Ranking};
use crate::paired::Paired;
use crate::samples::{Basis, Samples};
use crate::stats::{LEVEL, mean};
use crate::table::Role;

#[derive(Clone, Debug, Serialize)]
pub(super) struct Verdict {
    /// The model with the best mean.
    pub(super) leader: String,
    pub(super) level_with_leader: Vec<String>,
    /// Those that beat it by Wilcoxon's test, which goes by ranks, although their means are worse.
    pub(super) ahead_of_leader: Vec<String>,
    #[serde(flatten)]
    pub(super) guessing: Guessing,
}

/// Whether one model beats guessing.
#[derive(Clone, Copy, Debug, Serialize)]
pub(super) struct Guessing {
    /// `None` if there is not enough to tell.
    #[serde(rename = "beats_guessing")]
    pub(super) is_beaten: Option<bool>,
    /// The measure that this speaks of.
    #[serde(rename = "guessing_metric")]
    measure: Measure,
    /// Whether it is shown to be above chance, which need not be enough to beat the baseline.
    #[serde(skip)]
    pub(super) has_skill: bool,
    /// Whether the baseline scores below chance, so that noise can beat it.
    #[serde(skip)]
    is_baseline_low: bool,
}

impl Verdict {
    pub(super) fn new(
        paired: &Paired,
        measure: Measure,
        models: &[RankedModel],
        pairs: &Pairs,
    ) -> Option<Self> {
        let leader = models.first()?;

        Some(Self {
            leader: leader.model.clone(),
            level_with_leader: pairs.rivals(0, Outcome::Level).cloned().collect(),
            ahead_of_leader: pairs.rivals(0, Outcome::Loses).cloned().collect(),
            guessing: Guessing::of(paired, measure, models, pairs, 0),
        })
    }
}

impl Guessing {
    /// Of the model at `place` among `models`.
    pub(super) fn of(
        paired: &Paired,
        measure: Measure,
        models: &[RankedModel],
        pairs: &Pairs,
        place: usize,
    ) -> Self {
        let model = &models[place];
        let baseline = models.iter().position(RankedModel::is_baseline);
        let beats_baseline = (baseline.filter(|_| pairs.are_tested()))
            .map(|baseline| pairs.outcome(place, baseline) == Outcome::Beats);

        // Noise beats the baseline in F1 or recall, merely by naming the rare class now and then. So
        // the model must also be above chance in a measure that no way of guessing can raise.
        let skill = Skill::all_for(measure).find_map(|skill| {
            Some((skill.measure(), skill.is_shown(paired, model.name(), contenders(models))?))
        });
        // Beating the baseline in that very measure is proof enough, if the baseline is at chance.
        let is_baseline_low = (baseline.zip(Skill::all_for(measure).next()))
            .is_some_and(|(baseline, skill)| skill.is_below(paired, models[baseline].name()));
        let (measure, is_beaten) = match (beats_baseline, skill) {
            _ if model.is_baseline() => (measure, Some(false)),
            (Some(beats), Some((by, has_skill))) => {
                (measure, Some(beats && (has_skill || (by == measure && !is_baseline_low))))
            }
            (Some(beats), None) => (measure, (!beats).then_some(false)),
            (None, Some((by, has_skill))) => (by, Some(has_skill)),
            (None, None) => (measure, None),
        };
        Self {
            is_beaten,
            measure,
            has_skill: skill.is_some_and(|(_, has_skill)| has_skill),
            is_baseline_low,
        }
    }

    /// Keeps a baseline that is too easy to beat from flattering the others.
    pub(super) fn on_baseline(self, models: &[RankedModel]) -> Option<String> {
        let baseline =
            models.iter().find(|it| it.is_baseline()).filter(|_| self.is_baseline_low)?;
        Some(format!(
            "{} scores below chance here, so a model that beats it need not beat guessing.",
            baseline.name()
        ))
    }

    /// `subject` is the model's name, or a pronoun.
    pub(super) fn sentence(
        self,
        subject: &str,
        model: &RankedModel,
        ranking: &Ranking,
    ) -> Option<String> {
        if model.is_baseline() {
            let class = if ranking.costs.is_some() { "cheapest" } else { "largest" };
            return Some(format!("{subject} only guesses the {class} class."));
        }
        let claim = if self.is_beaten? { "beats" } else { "is not shown to beat" };
        let by = match self.measure == ranking.measure {
            true => String::new(),
            false => format!(" in {}", self.measure.label()),
        };
        Some(format!("{subject} {claim} guessing{by}."))
    }
}

/// The first candidate that is shown to put the rows in a better order than chance, whatever its labels.
pub(super) fn first_to_order_rows<'m>(
    paired: &Paired,
    models: &'m [RankedModel],
) -> Option<&'m RankedModel> {
    let mut candidates = models.iter().filter(|ranked| ranked.role == Role::Candidate);
    candidates
        .find(|it| Skill::OfScores.is_shown(paired, it.name(), contenders(models)) == Some(true))
}

/// The number of models that could be above chance by luck.
fn contenders(models: &[RankedModel]) -> usize {
    models.iter().filter(|ranked| !ranked.is_baseline()).count()
}

/// A measure whose expected value is the same for every way of guessing.
#[derive(Clone, Copy)]
enum Skill {
    OfScores,
    OfLabels,
}

impl Skill {
    /// The one that suits `measure`, and then what to use if that has no values.
    fn all_for(measure: Measure) -> impl Iterator<Item = Self> {
        measure.needs_scores().then_some(Self::OfScores).into_iter().chain([Self::OfLabels])
    }

    fn measure(self) -> Measure {
        match self {
            Self::OfScores => Measure::ROC_AUC,
            Self::OfLabels => Measure::BALANCED_ACCURACY,
        }
    }

    fn chance(self, classes: Option<u32>) -> Option<f64> {
        match self {
            Self::OfScores => Some(0.5),
            Self::OfLabels => classes.map(|classes| 1.0 / f64::from(classes)),
        }
    }

    /// Whether the model's mean is below chance, by more than rounding.
    fn is_below(self, ranked: &Paired, model: &str) -> bool {
        let table = ranked.table;
        let margins = ranked.datasets.iter().filter_map(|&dataset| {
            let value = table.model(model)?.value(self.measure(), dataset)?;
            Some(value - self.chance(table.datasets[dataset].classes)?)
        });
        mean(margins).is_some_and(|margin| margin < -1e-6)
    }

    /// Whether the model is shown to be above chance, with Bonferroni's correction over the
    /// candidates. `None` if there is not enough to tell.
    fn is_shown(self, ranked: &Paired, model: &str, candidates: usize) -> Option<bool> {
        let table = ranked.table;
        let paired =
            Paired::new(table, self.measure().into(), vec![table.model(model)?], &ranked.datasets);
        let chances = paired.units().map(|unit| {
            mean(unit.datasets().iter().filter_map(|&d| self.chance(table.datasets[d].classes)))
        });
        let chances: Vec<f64> = chances.collect::<Option<_>>()?;
        let samples = Samples::of_listed(&paired);
        if matches!(samples.basis, Basis::Units) && samples.len() < units_for(candidates) {
            return None;
        }
        let sample = samples.models.first()?;
        let test = samples.test_against(sample, &chances)?;
        let is_above = test.statistic > 0.0 && Some(sample.mean) > mean(chances);
        Some(is_above && test.cautious_p * (candidates as f64) < LEVEL)
    }
}
