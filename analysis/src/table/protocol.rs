//! How the models were tested, in words.

use std::collections::BTreeSet;

use bakeoff_shared::{Campaign, Evaluation, Protocol};

use super::Table;
use crate::words::{count, list, number, short};

/// What a campaign says of how its models are tested.
pub(super) struct Testing {
    evaluation: Evaluation,
    /// The sources that come with a file of test rows.
    with_test_file: BTreeSet<String>,
}

impl Testing {
    pub(super) fn of(campaign: &Campaign) -> Self {
        let has_test_file = |source: &&str| campaign.supplement_of(source).test_rows.is_some();
        Self {
            evaluation: *campaign.evaluation(),
            with_test_file: campaign.sources().filter(has_test_file).map(String::from).collect(),
        }
    }
}

impl Table {
    /// What follows "Each model was". `None` if the table knows no campaign.
    pub(crate) fn protocol_in_words(&self) -> Option<String> {
        let (testing, sources) = (self.testing.as_ref()?, self.sources_of(&self.all_datasets()));
        if self.is_on_rung() {
            return Some(self.rung_in_words());
        }
        let given: Vec<_> = sources.iter().filter_map(|&it| self.given_splits.get(it)).collect();
        let shapes = list(given.iter().map(ToString::to_string).collect::<BTreeSet<_>>(), "or");
        Some(match given.len() {
            0 => self.own_protocol(testing, &sources),
            all if all == sources.len() => {
                format!("tested on the splits that came with the data ({shapes})")
            }
            some => format!(
                "{}, or on the splits that came with {} ({shapes})",
                self.own_protocol(testing, &sources),
                count(some, "data set")
            ),
        })
    }

    /// Whether the source's test rows were settled by whoever made its files.
    pub(crate) fn comes_split(&self, source: &str) -> bool {
        self.given_splits.contains_key(source)
            || self.testing.as_ref().is_some_and(|it| it.with_test_file.contains(source))
    }

    fn rung_in_words(&self) -> String {
        let sizes = self.datasets.iter().find_map(|dataset| {
            let trained = (dataset.test_rows as f64 / dataset.test_ratio?).round() as u64;
            Some(format!(
                ", with {} to train on and {} to test",
                count(trained, "row"),
                number(dataset.test_rows)
            ))
        });
        format!("given only a short trial on one split{}", sizes.unwrap_or_default())
    }

    /// For the data sets that come with no folds.
    fn own_protocol(&self, testing: &Testing, sources: &[&str]) -> String {
        let evaluation = &testing.evaluation;
        let (folds, share) = (evaluation.folds, short(100.0 * evaluation.test_fraction));
        let stratified = if evaluation.stratify { "stratified " } else { "" };
        let mut protocol = match (evaluation.protocol, evaluation.test_points) {
            (Protocol::Holdout, Some(points)) => {
                format!("tested on {} fresh points", number(points))
            }
            (Protocol::Holdout, None) => {
                format!("tested on a {stratified}hold-out of {share}% of the rows")
            }
            (Protocol::Kfold, _) => format!("scored by {stratified}{folds}-fold cross-validation"),
            (Protocol::TimeOrdered, _) => format!("tested on the latest {share}% of the rows"),
            (Protocol::Prequential, _) => {
                "tested on each row before it learnt from that row".to_owned()
            }
        };
        match sources.iter().filter(|&&source| testing.with_test_file.contains(source)).count() {
            0 => {}
            all if all == sources.len() => {
                protocol = "tested on the split that came with the data".to_owned();
            }
            some => {
                protocol +=
                    &format!(" (or on the split that came with {})", count(some, "data set"));
            }
        }
        match (self.repetitions(), &self.races) {
            (most, Some(_)) => {
                format!("{protocol}, on fresh draws until each cell was decided (at most {most})")
            }
            (..=1, None) => protocol,
            (repetitions, None) => format!("{protocol}, in {repetitions} repetitions"),
        }
    }
}
