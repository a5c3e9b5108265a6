//! How often each row of a file was got wrong, over all models and repetitions.

use bakeoff_shared::FoldPredictions;
use bakeoff_shared::learn::Scores;
use serde::Serialize;

use super::PredictedFile;

/// By position in the data set.
#[derive(Default)]
pub(crate) struct RowTally {
    rows: Vec<Tally>,
    /// By row, then by class: how often it was named.
    named: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    number: u32,
    class: u32,
    /// The probabilities that its own class was given: their sum and their number.
    belief: f64,
    beliefs: u32,
}

/// A row that is got wrong more often than right.
#[derive(Serialize)]
pub(crate) struct HardRow {
    /// Among the file's rows of data, from 1.
    pub(crate) row: u32,
    pub(crate) label: String,
    /// The commonest mistake.
    pub(crate) predicted: String,
    /// The share of its predictions that are wrong.
    pub(crate) wrong: f64,
    /// The mean probability of its own class, from the models that give one.
    pub(crate) probability: Option<f64>,
}

impl RowTally {
    pub(super) fn add(&mut self, file: PredictedFile, folds: &[FoldPredictions]) {
        let (rows, classes) = (file.dataset.labels.len(), file.dataset.classes.len());
        self.rows.resize(rows, Tally::default());
        self.named.resize(rows * classes, 0);
        for FoldPredictions { rows, truth, prediction, .. } in folds {
            for (at, &row) in rows.iter().enumerate().filter(|&(_, &row)| file.weight(row) > 0.0) {
                self.named[row as usize * classes + prediction.labels[at] as usize] += 1;
                let tally = &mut self.rows[row as usize];
                tally.number = file.row_numbers.get(row as usize).copied().unwrap_or(row + 1);
                tally.class = truth[at];
                if let Scores::Probabilities(shares) = &prediction.scores {
                    tally.belief += shares[[at, truth[at] as usize]];
                    tally.beliefs += 1;
                }
            }
        }
    }

    /// The number of rows that were tested.
    pub(crate) fn tested(&self) -> usize {
        self.rows.iter().filter(|tally| tally.number > 0).count()
    }

    /// For each class, its hard rows: the most often wrong first, and of those the most surprising.
    pub(crate) fn hard_rows(&self, classes: &[String]) -> Vec<Vec<HardRow>> {
        let mut by_class: Vec<Vec<HardRow>> = classes.iter().map(|_| Vec::new()).collect();
        for (tally, named) in self.rows.iter().zip(self.named.chunks(classes.len().max(1))) {
            let (class, all) = (tally.class as usize, named.iter().sum::<u32>());
            let mistakes = (0..named.len()).rev().filter(|&other| other != class);
            let commonest = mistakes.max_by_key(|&other| named[other]);
            if let Some(commonest) = commonest.filter(|_| 2 * named[class] < all) {
                by_class[class].push(HardRow {
                    row: tally.number,
                    label: classes[class].clone(),
                    predicted: classes[commonest].clone(),
                    wrong: f64::from(all - named[class]) / f64::from(all),
                    probability: (tally.beliefs > 0)
                        .then(|| tally.belief / f64::from(tally.beliefs)),
                });
            }
        }
        let belief = |row: &HardRow| row.probability.unwrap_or(0.0);
        for rows in &mut by_class {
            rows.sort_by(|a, b| b.wrong.total_cmp(&a.wrong).then(belief(a).total_cmp(&belief(b))));
        }
        by_class
    }
}
