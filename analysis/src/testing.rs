//! Made-up rows for the tests.

use bakeoff_shared::learn::{Measure, MeasureValues, Prediction, confusion};
use bakeoff_shared::{Axis, DataKind, DatasetId, FoldRow, Protocol, Status, TaskRow, Times};
use ndarray::Array2;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

use crate::{Contents, Table};

/// A row on a file, with `score` for every measure but regret. Files with one initial are one unit.
pub(crate) fn on_file<'a>(
    source: &'a str,
    dataset: usize,
    model: &'a str,
    score: f64,
) -> TaskRow<'a> {
    let mut row = TaskRow::new(DatasetId((dataset as u128).to_le_bytes()), source, 0, model);
    (row.data, row.unit) = (DataKind::File, source.as_bytes()[0].into());
    (row.n_train, row.n_test, row.converged) = (Some(75), Some(25), Some(true));
    row.measures = Measure::all().map(|measure| (measure, Some(score))).collect();
    row.measures[Measure::REGRET] = None;
    row.times = Some(Times { train: 0.01, test: 0.001, cpu: 0.011 });
    row
}

/// A row on generated data, with these axes set.
pub(crate) fn generated<'a>(
    dataset: usize,
    model: &'a str,
    score: f64,
    axes: &[(Axis, f64)],
) -> TaskRow<'a> {
    let mut row = on_file("sweep", dataset, model, score);
    row.data = DataKind::Generated;
    for &(axis, value) in
        [(Axis::Alpha, 1.0), (Axis::Unbal, 0.0), (Axis::Noise, 0.0)].iter().chain(axes)
    {
        row.axes[axis as usize] = Some(value);
    }
    row
}

pub(crate) fn with<'a>(mut row: TaskRow<'a>, change: impl FnOnce(&mut TaskRow<'a>)) -> TaskRow<'a> {
    change(&mut row);
    row
}

pub(crate) fn failed(row: TaskRow) -> TaskRow {
    with(row, |row| {
        (row.status, row.error) = (Status::Failed, Some("Traceback\nValueError: no"));
        (row.measures, row.times) = (MeasureValues::default(), None);
    })
}

pub(crate) fn table(protocol: Protocol) -> Table {
    Table::unbounded(protocol, Measure::BALANCED_ACCURACY, Contents::Everything)
}

/// From each row's probability of the second of two classes.
pub(crate) fn prediction(probabilities: &[f64]) -> Prediction {
    let of = |(row, class): (usize, usize)| [1.0 - probabilities[row], probabilities[row]][class];
    Prediction::most_probable(Array2::from_shape_fn((probabilities.len(), 2), of))
}

/// A fold of two classes, scored as a worker scores it.
pub(crate) fn fold(n_train: usize, truth: &[u32], probabilities: &[f64]) -> FoldRow {
    let prediction = prediction(probabilities);
    let counts = confusion(truth, &prediction.labels, 2);
    let measures = MeasureValues::of_scores(&prediction, truth).with_counts(&counts, None);
    FoldRow::new(n_train as u64, counts, measures)
}

/// A fold of two classes that has only its counts.
pub(crate) fn counted(counts: [u64; 4]) -> FoldRow {
    FoldRow::new(100, counts.into(), MeasureValues::default().with_counts(&counts, None))
}

/// Adds `row` with the scores of these folds, combined as the store combines them.
pub(crate) fn add_folds(table: &mut Table, row: TaskRow, folds: Vec<FoldRow>) {
    let pooled =
        [0, 1, 2, 3].map(|cell| folds.iter().map(|fold| fold.confusion[cell]).sum::<u64>());
    let json = serde_json::to_string(&[&pooled[..2], &pooled[2..]]).unwrap();
    let bayes_accuracy = (row.data == DataKind::Generated).then_some(0.9);
    let mut row = row;
    row.measures = MeasureValues::averaged(folds.iter().map(|fold| &fold.measures))
        .with_counts(&pooled, bayes_accuracy);
    (row.n_train, row.n_test) = (Some(folds[0].n_train), Some(pooled.iter().sum()));
    row.confusion = Some(&json);
    if row.data != DataKind::Generated {
        row.folds = folds;
    }
    table.add(&row);
}

pub(crate) struct Dice(ChaCha8Rng);

impl Dice {
    pub(crate) fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    /// Uniform in [0, 1).
    pub(crate) fn unit(&mut self) -> f64 {
        f64::from(self.0.next_u32()) / 2f64.powi(32)
    }

    /// Bell-shaped, with mean 0 and variance 1.
    pub(crate) fn bell(&mut self) -> f64 {
        2.0 * (self.unit() + self.unit() + self.unit() - 1.5)
    }

    pub(crate) fn below(&mut self, end: usize) -> usize {
        (self.unit() * end as f64) as usize
    }
}
