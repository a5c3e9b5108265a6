//! Whether the flaws that the warnings name could have decided a choice.
//!
//! Few suites of real files have no flaw at all, so the models are ranked again on the sound files.

use super::choice::Choice;
use crate::paired::Paired;
use crate::ranking::verdict::Guessing;
use crate::ranking::{Outcome, Ranking};
use crate::table::Role;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Flaws {
    None,
    /// They are in a minority of the files, and the choice stands without those.
    Harmless {
        flawed: usize,
        files: usize,
    },
    Grave,
}

impl Flaws {
    pub(super) fn of(choice: &Choice) -> Self {
        if choice.ranking.warnings().is_empty() {
            return Self::None;
        }
        let sources = choice.table.datasets_by_source();
        let is_flawed =
            |source: &str| choice.table.designs.get(source).is_some_and(|it| it.is_flawed());
        let sound: Vec<_> = sources.iter().filter(|(source, _)| !is_flawed(source)).collect();
        let (files, flawed) = (sources.len(), sources.len() - sound.len());
        let datasets: Vec<usize> = sound.into_iter().flat_map(|(_, own)| own).copied().collect();
        if choice.board.is_some() && 2 * flawed < files && stands_on(choice, &datasets) {
            Self::Harmless { flawed, files }
        } else {
            Self::Grave
        }
    }
}

/// Whether the model still wins most often on these data sets, and beats all that it beat.
fn stands_on(choice: &Choice, datasets: &[usize]) -> bool {
    let (table, measure) = (choice.table, choice.ranking.measure);
    let Ranking { models, pairs, .. } = Ranking::on(table, measure, datasets);
    let Some(place) = models.iter().position(|it| it.model == choice.model.model) else {
        return false;
    };
    let mut rivals =
        models.iter().enumerate().filter(|(at, it)| *at != place && it.role == Role::Candidate);
    let is_ahead = rivals.all(|(at, rival)| {
        models[place].mean_rank < rival.mean_rank
            && (choice.level.contains(&&rival.model) || pairs.outcome(place, at) == Outcome::Beats)
    });
    let paired = Paired::of_all_models(table, measure.into(), datasets);
    let guessing = Guessing::of(&paired, measure, &models, &pairs, place);
    is_ahead && pairs.are_tested() && guessing.is_beaten == choice.guessing.is_beaten
}
