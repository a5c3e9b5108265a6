//! What would make an answer surer. Repetitions are advised only where they would really help.

use bakeoff_shared::Protocol;

use super::choice::{Choice, Strength};
use crate::paired::Paired;
use crate::ranking::Ranking;
use crate::samples::{Basis, Lack, MAX_FOLDS_WORTH_REPEATING};
use crate::stats::{Correction, MIN_RESAMPLES};
use crate::table::Table;
use crate::words::list;

/// Beyond this many splits of one file, the corrected test gains next to nothing.
const ENOUGH_SPLITS: usize = 25;

/// Repetitions are worth their time if they take this share off the standard error.
const WORTHWHILE_GAIN: f64 = 0.1;

pub(super) fn advice(ranking: &Ranking, paired: &Paired, choice: Option<&Choice>) -> Vec<String> {
    let table = paired.table;
    let mut advice = Vec::new();
    if table.run.pending > 0 {
        let rest = match table.run.search {
            Some(_) => "More time, so that the search can test its candidates in full.",
            None => "The rest of the run.",
        };
        advice.push(rest.to_owned());
    }
    if !ranking.warnings().is_empty() {
        advice.push("Mending the flaws that the warnings name.".to_owned());
    }
    let failed = table.models.iter().filter(|model| model.tasks.failed > 0);
    if let names @ [_, ..] = &Vec::from_iter(failed.map(|model| &model.name))[..] {
        let names = list(names, "and");
        advice.push(match table.is_given {
            true => format!("The scores that are missing for {names}."),
            false => {
                format!("The failed tasks of {names}: mend the cause, and run with --retry-failed.")
            }
        });
    }
    let Some(choice) = choice.filter(|_| table.run.pending == 0) else { return advice };
    let is_guessing = choice.strength == Strength::None;
    if choice.promising.is_some() && table.costs.is_none() {
        let threshold = "A better threshold. Say what mistakes cost with --cost, or let `bakeoff fit` choose one.";
        advice.push(threshold.to_owned());
    }
    if is_guessing || !choice.level.is_empty() {
        advice.extend(more_evidence(ranking, paired));
    }
    let has_learnt = choice.guessing.has_skill || choice.promising.is_some();
    if is_guessing && !has_learnt && ranking.file.is_some() {
        advice.push("Features that say more about the class, or other kinds of model.".to_owned());
    } else if choice.is_alone() {
        advice.push("Other models to compare it with.".to_owned());
    }
    if advice.is_empty() {
        advice.push(
            "A trial on the data that you will meet: this holds only for data like these."
                .to_owned(),
        );
    }
    advice
}

fn more_evidence(ranking: &Ranking, paired: &Paired) -> Option<String> {
    let table = paired.table;
    let source = paired.datasets.first().map_or("", |&first| &table.cell(first).source);
    let advice = match ranking.basis {
        Basis::Units if table.is_given => "Scores on more data sets.",
        Basis::Units if table.cells.iter().all(|cell| cell.is_file()) => {
            "More data sets. More repetitions would add little, as each file counts once."
        }
        Basis::Units => "More repetitions, as each one draws new data sets.",
        Basis::Stopped(_) if ranking.conditions.has_undecided_cells() => {
            "A higher ceiling of repetitions, for the cells that are undecided."
        }
        Basis::Stopped(_) => return None,
        _ if table.is_given => "The score of each fold, on more data sets.",
        Basis::Resamples(correction) => {
            let repetitions = more_repetitions(ranking, paired, source, correction);
            return Some(repetitions.unwrap_or_else(|| more_rows(table, source)));
        }
        Basis::TestRows(_) if table.protocol_of(source).is_ordered() => {
            "Later rows, to see whether the same model leads again. Repetitions would only test the same rows."
        }
        Basis::TestRows(_) if table.comes_split(source) => {
            "Cross-validation as well as the given split, since one split cannot tell models apart."
        }
        Basis::TestRows(_) => {
            "Cross-validation (--protocol kfold), since one split cannot tell models apart."
        }
        Basis::Lacking(Lack::OneWayToSplit) => "A report on one entry at a time, with --where.",
        Basis::Lacking(_) => return Some(more_rows(table, source)),
    };
    Some(advice.to_owned())
}

/// `None` unless they would allow a test, or narrow the intervals markedly.
fn more_repetitions(
    ranking: &Ranking,
    paired: &Paired,
    source: &str,
    now: Correction,
) -> Option<String> {
    let (table, done) = (paired.table, paired.datasets.len());
    let each = (ranking.samples / done).max(1);
    let is_futile =
        table.protocol_of(source) == Protocol::Kfold && each > MAX_FOLDS_WORTH_REPEATING;
    if is_futile || table.comes_split(source) {
        return None;
    }
    let wanted = ENOUGH_SPLITS.div_ceil(each);
    let advice = format!("More repetitions: {wanted} in place of {done}");
    if ranking.samples < MIN_RESAMPLES {
        let least = MIN_RESAMPLES.div_ceil(each);
        return Some(format!("{advice}. It takes at least {least} to test the models at all."));
    }
    let groups = table.designs.get(source).and_then(|design| design.groups);
    let then = Correction { most_values: groups.map_or(usize::MAX, |groups| groups.all), ..now };
    let gain = 1.0 - (then.share(wanted * each) / now.share(ranking.samples)).sqrt();
    (gain >= WORTHWHILE_GAIN).then(|| {
        format!(
            "{advice} would cut the uncertainty by about {:.0}%. After that, only more rows help.",
            100.0 * gain
        )
    })
}

fn more_rows(table: &Table, source: &str) -> String {
    let design = table.designs.get(source);
    let cases = if design.is_some_and(|it| it.groups.is_some()) { "groups" } else { "rows" };
    let rare = design.and_then(|design| design.rare_class());
    let rare = rare.map(|class| format!(", above all with class {class}")).unwrap_or_default();
    format!("More {cases}{rare}. More repetitions would add little, as they reuse the same rows.")
}
