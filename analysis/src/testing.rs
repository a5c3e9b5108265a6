//! Made-up rows for the tests.

use bakeoff_shared::learn::{Metric, Named};
use bakeoff_shared::{Axis, DatasetId, Row, Status, Times};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

/// A row on a file, with `score` for every metric.
pub(crate) fn on_file<'a>(source: &'a str, dataset: usize, model: &'a str, score: f64) -> Row<'a> {
    Row {
        dataset: DatasetId((dataset as u128).to_le_bytes()),
        source,
        repetition: 0,
        model,
        axes: [None; Axis::ALL.len()],
        status: Status::Ok,
        error: None,
        converged: Some(true),
        numerics: 1,
        overlap: None,
        bayes_error: None,
        balanced_bayes_error: None,
        regret: None,
        n_train: Some(75),
        n_test: Some(25),
        metrics: [Some(score); Metric::ALL.len()],
        folds: Vec::new(),
        times: Some(Times { train: 0.01, test: 0.001, cpu: 0.011 }),
        confusion: None,
        params: None,
        curves: None,
        importance: None,
    }
}

/// A row on generated data, with these axes set.
pub(crate) fn generated<'a>(
    dataset: usize,
    model: &'a str,
    score: f64,
    axes: &[(Axis, f64)],
) -> Row<'a> {
    let mut row = on_file("sweep", dataset, model, score);
    for &(axis, value) in
        [(Axis::Alpha, 1.0), (Axis::Unbal, 0.0), (Axis::Noise, 0.0)].iter().chain(axes)
    {
        row.axes[axis as usize] = Some(value);
    }
    row
}

pub(crate) fn failed(row: Row) -> Row {
    Row {
        status: Status::Failed,
        error: Some("Traceback\nValueError: no"),
        metrics: [None; Metric::ALL.len()],
        times: None,
        ..row
    }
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
}
