//! The measures of any number of predictions, in bounded memory.
//!
//! Those of labels come from a confusion matrix, and a mean over the rows is kept as a sum, so both
//! are exact. The rest need all scores at once. They get a sample of each class that outgrows its
//! room, in which a row stands for as many as were left out with it.

use bakeoff_data::Truth;
use bakeoff_learn::{Costs, Measure, MeasureValues, Prediction, Scores, Seed};
use bakeoff_learn::{select_rows, weighted_confusion};
use ndarray::Array2;

const ROW_MEANS: [Measure; 2] = [Measure::LOG_LOSS, Measure::BRIER];
/// All classes' samples have room for about so many scores, and each for so many rows.
const MOST_SCORES: usize = 1 << 19;
const FEWEST_ROWS: usize = 64;

pub struct RunningMeasures {
    gives_probabilities: bool,
    rows: usize,
    confusion: Vec<f64>,
    /// For each of [`ROW_MEANS`].
    sums: [f64; 2],
    /// For each class.
    samples: Vec<Sample>,
}

#[derive(Clone, Default)]
struct Sample {
    /// It has the rows whose draw ends in at least this many zeros.
    halvings: u32,
    /// Each row's number of those, its predicted class and its weight.
    rows: Vec<(u32, u32, f64)>,
    scores: Vec<f64>,
}

impl RunningMeasures {
    pub fn new(classes: usize, gives_probabilities: bool) -> Self {
        let (confusion, samples) = (vec![0.0; classes * classes], vec![Sample::default(); classes]);
        Self { gives_probabilities, rows: 0, confusion, sums: [0.0; 2], samples }
    }

    /// How many have been measured.
    pub fn rows(&self) -> u64 {
        self.rows as u64
    }

    /// Whether a measured row is of this class.
    pub fn has_class(&self, class: usize) -> bool {
        let Sample { halvings, rows, .. } = &self.samples[class];
        *halvings > 0 || !rows.is_empty()
    }

    pub fn add(&mut self, prediction: &Prediction, Truth { rows, labels, weights }: &Truth) {
        let (classes, weights) = (self.samples.len(), weights.as_deref());
        let predicted = rows.iter().map(|&row| prediction.labels[row]).collect();
        let known =
            self.prediction(predicted, select_rows(prediction.scores.values().view(), rows));
        let cells = weighted_confusion(labels, &known.labels, classes, weights);
        for (sum, cell) in self.confusion.iter_mut().zip(&cells) {
            *sum += cell;
        }
        let total: f64 = cells.iter().sum();
        for (sum, measure) in self.sums.iter_mut().zip(ROW_MEANS) {
            *sum += total * measure.of_weighted(&known, labels, weights).unwrap_or(0.0);
        }
        let room = (MOST_SCORES / (classes * classes)).max(FEWEST_ROWS);
        for (at, scores) in known.scores.values().rows().into_iter().enumerate() {
            let zeros = Seed(0).nth(self.rows + at).0.trailing_zeros();
            let sample = &mut self.samples[labels[at] as usize];
            if zeros >= sample.halvings {
                sample.rows.push((zeros, known.labels[at], weights.map_or(1.0, |all| all[at])));
                sample.scores.extend(scores);
            }
            while sample.rows.len() > room {
                sample.halve(classes);
            }
        }
        self.rows += rows.len();
    }

    /// Those whose [values](Self::values) come from a sample.
    pub fn estimated(&self) -> Vec<Measure> {
        let is_sample = self.samples.iter().any(|sample| sample.halvings > 0);
        let is_estimated = |it: &Measure| is_sample && it.needs_scores() && !ROW_MEANS.contains(it);
        Measure::all().filter(is_estimated).collect()
    }

    pub fn values(&self, costs: Option<&Costs>) -> MeasureValues {
        let (mut truth, mut predicted, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        for (class, sample) in (0..).zip(&self.samples) {
            for &(_, label, weight) in &sample.rows {
                truth.push(class);
                predicted.push(label);
                weights.push(weight * f64::from(sample.halvings).exp2());
            }
        }
        let mut scores = Array2::zeros((truth.len(), self.samples.len()));
        for (score, &sampled) in
            scores.iter_mut().zip(self.samples.iter().flat_map(|it| &it.scores))
        {
            *score = sampled;
        }
        let sample = self.prediction(predicted, scores);
        let mut values = MeasureValues::of_weighted_scores(&sample, &truth, Some(&weights));
        let total: f64 = self.confusion.iter().sum();
        for (sum, measure) in self.sums.into_iter().zip(ROW_MEANS) {
            values[measure] = (self.gives_probabilities && total > 0.0).then(|| sum / total);
        }
        values[Measure::COST] = Measure::COST.of_cells(&self.confusion, costs);
        values.with_weighted_counts(&self.confusion)
    }

    fn prediction(&self, labels: Vec<u32>, scores: Array2<f64>) -> Prediction {
        let kind = if self.gives_probabilities { Scores::Probabilities } else { Scores::Decisions };
        Prediction { labels, scores: kind(scores) }
    }
}

impl Sample {
    fn halve(&mut self, classes: usize) {
        self.halvings += 1;
        let stays = |&(zeros, ..): &(u32, u32, f64)| zeros >= self.halvings;
        let kept = self.scores.chunks(classes).zip(&self.rows).filter(|(_, row)| stays(row));
        self.scores = kept.flat_map(|(scores, _)| scores).copied().collect();
        self.rows.retain(stays);
    }
}
