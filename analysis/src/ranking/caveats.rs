//! What a reader must know of the rows behind a ranking.

use std::collections::{BTreeMap, BTreeSet};

use bakeoff_shared::learn::Measure;
use serde::Serialize;

use crate::confusion::is_class_wise;
use crate::paired::Paired;
use crate::table::CellKind;
use crate::words::{count, list, number};

/// The text gives this many warnings; the JSON has them all.
const MAX_WARNINGS: usize = 10;

#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Caveats {
    /// The flaws of the files' designs.
    pub(super) warnings: Vec<String>,
    /// The sources that are entries of one file, for each file that has several.
    same_file: Vec<Vec<String>>,
    /// The data sets that the measure means nothing on, as their test rows are of one class.
    datasets_of_one_class: usize,
    /// The baselines that are not ranked by their stored scores.
    rescored: Vec<String>,
    #[serde(skip)]
    has_costs: bool,
    /// What comes from a sample of the data sets.
    approximated: Option<Approximation>,
}

#[derive(Clone, Copy, Debug, Serialize)]
struct Approximation {
    one_dataset_in: u64,
    /// The ranked measure's means, intervals and tests are still those of all the data sets.
    ranking_is_exact: bool,
}

impl Caveats {
    pub(super) fn new(paired: &Paired, measure: Measure, datasets: &[usize]) -> Self {
        let table = paired.table;
        let mut files = BTreeMap::<usize, BTreeSet<&String>>::new();
        for cell in datasets.iter().map(|&dataset| table.cell(dataset)) {
            if let CellKind::File { unit } = cell.kind {
                files.entry(unit).or_default().insert(&cell.source);
            }
        }
        let warnings = files.values().flatten().flat_map(|&source| {
            table.designs.get(source).map(|design| design.warnings(source)).unwrap_or_default()
        });
        let same_file = files.values().filter(|entries| entries.len() > 1);
        let of_one_class = datasets.iter().filter(|&&d| table.datasets[d].classes == Some(1));
        let rescored = paired.models.iter().filter(|m| m.guess_varied && !measure.needs_scores());
        Self {
            warnings: warnings.collect(),
            same_file: same_file
                .map(|entries| entries.iter().copied().cloned().collect())
                .collect(),
            datasets_of_one_class: if is_class_wise(measure) { of_one_class.count() } else { 0 },
            rescored: rescored.map(|model| model.name.clone()).collect(),
            has_costs: table.costs.is_some(),
            approximated: (table.thinning.one_in())
                .map(|one_dataset_in| Approximation { one_dataset_in, ranking_is_exact: false }),
        }
    }

    pub(super) fn set_exact(&mut self) {
        if let Some(approximation) = &mut self.approximated {
            approximation.ranking_is_exact = true;
        }
    }

    pub(super) fn warning_lines(&self) -> Vec<String> {
        let mut explained = BTreeSet::new();
        // The files of a suite often share a flaw, and what follows from it need be said only once.
        let shown = self.warnings.iter().take(MAX_WARNINGS).map(|warning| {
            match warning.rsplit_once(", so ") {
                Some((flaw, effect)) if !explained.insert(effect) => flaw,
                _ => warning,
            }
        });
        let mut lines: Vec<String> = shown.map(|warning| format!("Warning: {warning}.")).collect();
        if let more @ 1.. = self.warnings.len().saturating_sub(MAX_WARNINGS) {
            lines.push(format!("The report's JSON has {}.", count(more, "more warning")));
        }
        lines
    }

    pub(super) fn notes(&self, measure: Measure) -> Vec<String> {
        let label = measure.label();
        let mut notes = Vec::new();
        if !self.same_file.is_empty() {
            let files = self.same_file.iter().map(|entries| format!("[{}]", list(entries, "and")));
            notes.push(format!(
                "Entries of one file are not independent, and count as one data set: {}.",
                list(files, "and")
            ));
        }
        if self.datasets_of_one_class > 0 {
            notes.push(format!(
                "In {}{}, the test rows are all of one class, so {label} means nothing there and is \
                 left out; accuracy can still be ranked.",
                count(self.datasets_of_one_class, "data set"),
                if self.approximated.is_some() { " of the sample" } else { "" }
            ));
        }
        let guess = if self.has_costs { "cheapest" } else { "largest" };
        for baseline in &self.rescored {
            notes.push(format!(
                "{baseline} guessed different classes in different folds, which biases its stored \
                 score; it is ranked as if it had named the {guess} class throughout."
            ));
        }
        if let Some(Approximation { one_dataset_in, ranking_is_exact }) = self.approximated {
            let sample = format!("a random sample of one data set in {}", number(one_dataset_in));
            notes.push(if ranking_is_exact {
                format!(
                    "To bound memory, only the counts of tasks and this ranking's {label}, with its \
                     intervals and pairwise tests, use every row; the rest is approximated from {sample}."
                )
            } else {
                format!("To bound memory, this ranking is approximated from {sample}.")
            });
        }
        notes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_follows_from_a_flaw_is_said_once() {
        let warnings =
            ["a: 3 copies, so it leaks", "b: 9 copies, so it leaks", "b: ties, so it peeks"];
        let caveats = Caveats { warnings: warnings.map(String::from).into(), ..Caveats::default() };
        let said = ["a: 3 copies, so it leaks", "b: 9 copies", "b: ties, so it peeks"];
        assert_eq!(caveats.warning_lines(), said.map(|it| format!("Warning: {it}.")));
    }
}
