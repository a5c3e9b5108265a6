//! A paragraph for a paper: how the scores were made, how they were tested, and with which versions.

use crate::About;
use crate::ranking::{BOOTSTRAP_ROUNDS, Ranking};
use crate::samples::Design;
use crate::table::Table;
use crate::words::{count, list, short};

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub(super) fn of_run(table: &Table, about: &About, ranking: &Ranking) -> String {
    let numerics = list(table.numerics.keys(), "and");
    let mut sentences = vec![format!(
        "{} with bakeoff {VERSION} (version {numerics} of its numerics).",
        opening(table, ranking)
    )];
    sentences.extend(
        table.protocol_in_words().map(|protocol| {
            format!("Each model was {protocol}, and all models saw the same splits.")
        }),
    );
    if let Some(search) = &table.run.search {
        sentences.push(
            "The models were candidates in a search, of which only the highest level is reported."
                .to_owned(),
        );
        sentences.extend(search.absences());
    }
    sentences.push("Preprocessing and tuning used the training rows alone.".to_owned());
    sentences.extend(table.costs.as_ref().map(|costs| costs.method()));
    sentences.extend(about.campaign.task_timeout().map(|limit| {
        format!("A model had {} seconds for each repetition.", short(limit.as_secs_f64()))
    }));
    sentences
        .extend(about.filter.map(|filter| format!("Only the results where {filter} were used.")));
    if let skipped @ [_, ..] = about.campaign.skipped_files() {
        let names = list(skipped.iter().map(|file| &file.name), "and");
        sentences.push(format!("We left out {names}, which could not be read."));
    }
    if about.pending > 0 {
        sentences
            .push(format!("The run was unfinished, with {} to do.", count(about.pending, "task")));
    }
    sentences.extend(statistics(ranking, "failed or timed out"));
    sentences.push(format!("The digest of the results is {}.", about.digest));
    sentences.join(" ")
}

pub(super) fn of_given_scores(table: &Table, ranking: &Ranking) -> String {
    let opening = opening(table, ranking);
    let opening =
        format!("{opening}, analysing scores that were made elsewhere with bakeoff {VERSION}.");
    [vec![opening], statistics(ranking, "lacked a score")].concat().join(" ")
}

fn opening(table: &Table, ranking: &Ranking) -> String {
    let files = table.cells.iter().filter(|cell| cell.is_file());
    let files: Vec<&String> = files.map(|cell| &cell.source).collect();
    let mut data = match files[..] {
        [] => Vec::new(),
        [only] => vec![format!("the data set {only}")],
        _ => vec![count(files.len(), "data set")],
    };
    data.extend((files.len() < table.cells.len()).then(|| "generated data".to_owned()));
    let (models, label) = (count(table.models.len(), "model"), ranking.measure.label());
    format!("We compared {models} by {label} on {}", list(data, "and"))
}

/// `failed` says what made a model lose a data set outright.
fn statistics(ranking: &Ranking, failed: &str) -> Vec<String> {
    let mut sentences = Vec::new();
    if let Some(board) = &ranking.leaderboard {
        let intervals = board.models[0].rating.elo_interval.map(|_| {
            format!(
                ", with 95% intervals from {BOOTSTRAP_ROUNDS} bootstrap samples of the data sets"
            )
        });
        sentences.push(format!(
            "Each data set counted once, with its mean score. Elo ratings are from a Bradley-Terry \
             fit to the wins on each data set, with a tie as half a win{}. A model that {failed} on \
             a data set lost there to every model that did not.",
            intervals.unwrap_or_default()
        ));
    }
    let test = ranking.design.test_name();
    let is_tested = ranking.leaderboard.as_ref().map_or(ranking.is_tested(), |it| it.is_tested());
    sentences.push(match ranking.design {
        _ if !is_tested => "There were too few results to test every pair of models.".to_owned(),
        _ if ranking.has_one_pair() => {
            format!("The two were compared by a two-sided {test}, at 5%.")
        }
        Design::Independent => format!(
            "The models were compared by Friedman's test, and then in pairs by two-sided {test}s \
             with Holm's correction, at 5%."
        ),
        _ => format!(
            "Pairs of models were compared by two-sided {test}s with Holm's correction, at 5%."
        ),
    });
    if let Some(against) = ranking.against.as_ref().filter(|against| against.is_tested()) {
        sentences.push(format!(
            "{} was tested against each other model by a {test}, with Holm's correction over those \
             tests alone.",
            against.model
        ));
    }
    sentences.extend(ranking.equivalence.as_ref().map(|equivalence| {
        format!(
            "Two models were called practically the same if two one-sided tests, at 5% with Holm's \
             correction, put their mean difference within ±{}.",
            equivalence.margin
        )
    }));
    sentences
}
