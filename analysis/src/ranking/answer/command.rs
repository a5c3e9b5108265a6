//! The command that takes the reader on from an answer.

use bakeoff_shared::learn::{Measure, Needs};

use super::choice::Choice;
use crate::ranking::Ranking;
use crate::table::Table;

#[derive(Clone, Debug)]
pub(super) struct Command {
    pub(super) purpose: String,
    pub(super) line: String,
}

impl Command {
    pub(super) fn next(ranking: &Ranking, table: &Table, choice: Option<&Choice>) -> Option<Self> {
        let (run, path) = (&table.run, table.run.database.as_ref()?);
        let (database, output) = (path.to_str()?, path.with_extension("model"));
        let (purpose, words) = match (&run.search, run.pending) {
            (None, 1..) => {
                ("To finish the run, if it has stopped".to_owned(), vec!["run", database])
            }
            (search, pending) => {
                let mut words = vec!["fit", database];
                let purpose = if search.is_some() && pending > 0 {
                    words.extend(["--budget", "10m"]);
                    "To go on with the search, and save a blend of its best".to_owned()
                } else {
                    let model = choice?.recommended().filter(|_| can_be_fitted(ranking, table))?;
                    if search.is_some() {
                        "To save a blend of the best candidates, trained on all the rows".to_owned()
                    } else if model == "ensemble" {
                        "To train the blend on all the rows, and save it".to_owned()
                    } else {
                        words.extend(["--model", model]);
                        format!("To train {model} on all the rows, and save it")
                    }
                };
                words.extend(metric_flag(ranking.measure).into_iter().flatten());
                words.extend(["-o", output.to_str()?]);
                (purpose, words)
            }
        };
        Some(Self { purpose, line: format!("bakeoff {}", shlex::try_join(words).ok()?) })
    }
}

/// `fit` needs one file with its schema, and knows nothing of costs that only the report was given.
fn can_be_fitted(ranking: &Ranking, table: &Table) -> bool {
    let design = ranking.file.as_ref().and_then(|file| table.designs.get(file));
    table.designs.len() == 1
        && design.is_some_and(|design| design.roles.target.is_some())
        && table.costs.as_ref().is_none_or(|costs| !costs.is_rescored)
}

/// For a measure that `fit` can aim at, and would not by default.
fn metric_flag(measure: Measure) -> Option<[&'static str; 2]> {
    let is_aim = matches!(measure.needs(), Needs::Labels | Needs::Scores | Needs::Probabilities);
    (is_aim && measure != Measure::BALANCED_ACCURACY).then(|| ["--metric", measure.name()])
}
