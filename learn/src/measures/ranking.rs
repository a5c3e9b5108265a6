//! How scores rank one class above the rest: the areas, the curves and the best threshold.

use ndarray::ArrayView1;

use super::Truth;
use crate::{Costs, Direction, Measure, Scores};

/// The weight of the rows that score at least `score`, of the class and of the rest.
#[derive(Clone, Copy, Default)]
struct Step {
    score: f64,
    hits: f64,
    false_alarms: f64,
}

impl Step {
    fn precision(self) -> f64 {
        self.hits / (self.hits + self.false_alarms)
    }
}

/// A step that takes no row, then one for each distinct score, downwards.
pub(crate) struct Ranking {
    steps: Vec<Step>,
    all: Step,
}

impl Ranking {
    /// `None` unless there are rows both of the class and of the rest.
    pub(crate) fn new(scores: ArrayView1<f64>, truth: Truth, class: usize) -> Option<Self> {
        // Each row's score, and its weight, which is negative if it is of the rest.
        let mut rows = Vec::with_capacity(scores.len());
        rows.extend(truth.rows_up_to(scores.len()).map(|(row, label, weight)| {
            (scores[row], if label as usize == class { weight } else { -weight })
        }));
        rows.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let mut all = Step::default();
        let mut steps = Vec::with_capacity(rows.len() + 1);
        steps.push(all);
        for tie in rows.chunk_by_mut(|a, b| a.0 == b.0) {
            all.score = tie[0].0;
            if truth.weights.is_some() {
                // The order of a sum must not be left to the sorting algorithm.
                tie.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
            }
            for &(_, weight) in &*tie {
                all.hits += weight.max(0.0);
                all.false_alarms -= weight.min(0.0);
            }
            steps.push(all);
        }
        (all.hits > 0.0 && all.false_alarms > 0.0).then_some(Self { steps, all })
    }

    /// Of the second class. `None` unless there are two, and rows of both.
    pub(crate) fn of_positives(scores: &Scores, truth: Truth) -> Option<Self> {
        let scores = Some(scores.values()).filter(|scores| scores.ncols() == 2)?;
        Self::new(scores.column(1), truth, 1)
    }

    /// The positive class of two, or else each class, where the test rows allow.
    pub(crate) fn per_class(scores: &Scores, truth: Truth) -> impl Iterator<Item = Self> {
        let scores = scores.values();
        let classes = usize::from(scores.ncols() == 2)..scores.ncols();
        classes.filter_map(move |class| Self::new(scores.column(class), truth, class))
    }

    fn pairs(&self) -> impl Iterator<Item = (Step, Step)> {
        self.steps.windows(2).map(|pair| (pair[0], pair[1]))
    }

    pub(crate) fn roc_auc(&self) -> f64 {
        let trapezoids =
            self.pairs().map(|(a, b)| (b.false_alarms - a.false_alarms) * (a.hits + b.hits));
        trapezoids.sum::<f64>() / (2.0 * self.all.hits * self.all.false_alarms)
    }

    pub(crate) fn average_precision(&self) -> f64 {
        self.pairs().map(|(a, b)| (b.hits - a.hits) * b.precision()).sum::<f64>() / self.all.hits
    }

    /// The height of the ROC curve.
    pub(crate) fn recall_at(&self, false_positive_rate: f64) -> f64 {
        let false_alarms = false_positive_rate * self.all.false_alarms;
        let next = self.steps.partition_point(|step| step.false_alarms <= false_alarms);
        let (Some(a), Some(b)) = (self.steps[..next].last(), self.steps.get(next)) else {
            return 1.0;
        };
        let way = (false_alarms - a.false_alarms) / (b.false_alarms - a.false_alarms);
        (a.hits + way * (b.hits - a.hits)) / self.all.hits
    }

    /// The precision at the highest threshold that reaches `recall`, and finds at least one row.
    pub(crate) fn precision_at(&self, recall: f64) -> f64 {
        let hits = (recall * self.all.hits).max(f64::MIN_POSITIVE);
        let reached = self.steps.partition_point(|step| step.hits < hits);
        self.steps.get(reached).unwrap_or(&self.all).precision()
    }

    pub(crate) fn youden_cut(&self) -> f64 {
        self.cut(1, |step| step.hits * self.all.false_alarms - step.false_alarms * self.all.hits)
    }

    pub(crate) fn f1_cut(&self) -> f64 {
        self.cut(1, |step| step.hits / (step.hits + step.false_alarms + self.all.hits))
    }

    pub(crate) fn cheapest_cut(&self, costs: &Costs) -> f64 {
        let (saved, wasted) = (costs.of(1, 0) - costs.of(1, 1), costs.of(0, 1) - costs.of(0, 0));
        self.cut(0, |step| step.hits * saved - step.false_alarms * wasted)
    }

    /// For any measure of labels.
    pub(crate) fn best_cut(&self, measure: Measure) -> f64 {
        let sign = if measure.direction() == Direction::Higher { 1.0 } else { -1.0 };
        self.cut(0, |Step { hits, false_alarms, .. }| {
            let cells =
                [self.all.false_alarms - false_alarms, false_alarms, self.all.hits - hits, hits];
            measure.of_cells(&cells, None).map_or(f64::MIN, |score| sign * score)
        })
    }

    /// The highest of the best thresholds from step `first` on, midway between two scores. Rows above
    /// it are positive.
    fn cut(&self, first: usize, merit: impl Fn(Step) -> f64) -> f64 {
        let merits = (first..self.steps.len()).map(|at| (at, merit(self.steps[at])));
        let best = merits.reduce(|best, next| if next.1 > best.1 { next } else { best });
        let Some((best @ 1.., _)) = best else { return self.steps[1].score };
        let below = self.steps[best].score.next_down();
        self.steps.get(best + 1).map_or(below, |next| next.score.midpoint(below))
    }
}
