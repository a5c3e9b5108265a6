//! The curves that a report draws for a file.

use super::{Ranking, Truth};
use crate::Scores;

/// ROC and precision-recall curves, read at even steps and averaged over classes and folds.
pub struct MeanCurves {
    /// At each step, the sums of the curves' heights.
    sums: Vec<[f64; 2]>,
    count: u32,
}

impl MeanCurves {
    /// Each curve will have at most `points` points, which is at least 3.
    pub fn new(points: usize) -> Self {
        Self { sums: vec![[0.0; 2]; points - 1], count: 0 }
    }

    pub fn add(&mut self, scores: &Scores, truth: &[u32]) {
        self.add_weighted(scores, truth, None);
    }

    /// As [`Self::add`], with a weight for each row.
    #[doc(hidden)]
    pub fn add_weighted(&mut self, scores: &Scores, truth: &[u32], weights: Option<&[f64]>) {
        let last = (self.sums.len() - 1) as f64;
        for ranking in Ranking::per_class(scores, Truth { labels: truth, weights }) {
            self.count += 1;
            for (step, [recall, precision]) in self.sums.iter_mut().enumerate() {
                *recall += ranking.recall_at(step as f64 / last);
                *precision += ranking.precision_at(step as f64 / last);
            }
        }
    }

    /// False and true positive rates, from the origin. Empty if no fold had two classes.
    pub fn roc(&self) -> Vec<[f32; 2]> {
        (self.count > 0).then_some([0.0; 2]).into_iter().chain(self.line(0)).collect()
    }

    /// Recall and precision.
    pub fn precision_recall(&self) -> Vec<[f32; 2]> {
        self.line(1).collect()
    }

    fn line(&self, curve: usize) -> impl Iterator<Item = [f32; 2]> {
        let last = (self.sums.len() - 1) as f32;
        self.sums.iter().enumerate().filter(|_| self.count > 0).map(move |(step, sums)| {
            [step as f32 / last, (sums[curve] / f64::from(self.count)) as f32]
        })
    }
}
