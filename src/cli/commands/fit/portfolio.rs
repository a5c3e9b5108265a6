//! The candidates of `fit`, from cheap to dear.

use bakeoff::{ModelChoice, Protocol, Threshold};

use crate::cli::commands::compare::{BASELINE, Comparison, Described, Lineup, Workload};
use crate::cli::exit::Usage;
use crate::cli::flags::Flags;

pub(super) const ENSEMBLE: &str = "ensemble";

/// Each with its usual CPU time, as a multiple of the estimate for its family. `benches/portfolio.py`
/// measures both what a setting adds to an ensemble and what it costs.
const PORTFOLIO: &[(&str, f64)] = &[
    // The sixteen that it picks, in its order.
    ("hgb", 1.0),
    ("extra_trees[n_estimators=200]", 2.0),
    ("qda", 1.0),
    ("svm_rbf[C=100]", 0.2),
    ("extra_trees[max_features=0.7]", 1.2),
    ("hgb[max_leaf_nodes=4]", 0.9),
    ("mlp[label_smoothing=0]", 1.0),
    ("hgb[max_leaf_nodes=2,learning_rate=0.2]", 0.5),
    ("hgb[n_estimators=30,learning_rate=0.4]", 0.2),
    ("logistic[C=30]", 2.3),
    ("svm_rbf", 0.15),
    ("svm_rbf[C=8]", 0.15),
    ("svm_rbf[C=10,scale=none]", 0.15),
    ("svm_poly[degree=2,coef0=1]", 0.2),
    ("knn", 1.0),
    ("rf[max_features=0.5,min_samples_leaf=4]", 1.5),
    // For what its tables lack: very wide rows, and so many rows that time decides.
    ("nb", 0.1),
    ("lda", 1.0),
    ("logistic[C=0.05]", 0.5),
    ("hgb[max_leaf_nodes=96,min_samples_leaf=20,n_estimators=120,learning_rate=0.2]", 0.4),
    ("mlp[label_smoothing=0,hidden_layers=1]", 0.2),
];
/// A candidate is left out if one fit would take this many seconds, and so many times `hgb`'s.
const TOO_SLOW: (f64, f64) = (100.0, 5.0);
/// Repetitions go on until about so many rows have been tested.
const TESTED_ROWS: usize = 5_000;

pub(super) fn alone(name: &str) -> Lineup {
    Lineup { models: vec![name.to_owned()], warnings: Vec::new() }
}

/// The baseline, and then the others by their likely cost. It takes no measurement and knows no
/// budget, so the same command with more time continues the same campaign.
pub(super) fn lineup(comparison: &Comparison, workload: &Workload) -> Lineup {
    let estimate = |name: &str| {
        let model = ModelChoice::from(name).resolve();
        model.map_or(0.0, |model| workload.seconds_of_one_fit(&model.pipeline))
    };
    let seconds = |name: &str| {
        PORTFOLIO.iter().find(|it| it.0 == name).map_or(1.0, |it| it.1) * estimate(name)
    };
    let mut lineup = if comparison.models.is_empty() && workload.protocol != Protocol::Prequential {
        let limit = TOO_SLOW.0.max(TOO_SLOW.1 * seconds("hgb"));
        let names = PORTFOLIO.iter().map(|&(name, _)| name).chain(for_columns(workload));
        let names = names
            .filter(|name| seconds(name).max(estimate(name)) <= limit && !workload.rules_out(name));
        Lineup {
            models: names.chain([BASELINE]).map(str::to_owned).collect(),
            warnings: Vec::new(),
        }
    } else {
        Lineup::new(&comparison.models, workload)
    };
    lineup.models.retain(|name| name != ENSEMBLE);
    lineup.models.sort_by(|a, b| seconds(a).total_cmp(&seconds(b)));
    lineup
}

/// Linear models that read what `hgb` reads unasked, where the file has it.
fn for_columns(workload: &Workload) -> impl Iterator<Item = &'static str> {
    let models = [
        (workload.has_text, "logistic[text=hash]"),
        (workload.has_dates, "logistic[dates=calendar]"),
        (workload.has_many_categories, "logistic[encode=target]"),
    ];
    models.into_iter().filter(|&(is_wanted, _)| is_wanted).map(|(_, name)| name)
}

/// Makes a comparison the campaign of `fit`. With `is_blended`, its models are candidates.
pub(super) fn prepare(
    Described { spec, rows, .. }: &mut Described,
    comparison: &Comparison,
    is_blended: bool,
) -> Result<(), Usage> {
    spec.name += "-fit";
    spec.evaluation.overlap = false;
    spec.stops_hopeless = spec.evaluation.protocol != Protocol::Prequential;
    if !comparison.has_repetitions() {
        spec.repetitions = spec.repetitions.min(TESTED_ROWS.div_ceil(*rows) as u32);
    }
    if is_blended && spec.costs.is_some() {
        // The blend gets one rule for the costs, so no candidate needs to search for its own.
        for choice in &mut spec.models {
            let mut model = choice.resolve().map_err(|error| Usage(error.worded(&Flags)))?;
            // The baseline stays the cheapest guess, or beating it in a report would mean nothing.
            if !model.pipeline.is_baseline() {
                model.pipeline.cut_point.get_or_insert(Threshold::Own);
            }
            *choice = ModelChoice::from(model);
        }
    }
    Ok(())
}
