//! The shortcut for tuning an RBF machine: squared distances once for the search, and one kernel
//! matrix for all the folds of a candidate.

use super::cache::CAPACITY;
use super::kernel::{Gram, Kernel};
use super::pairs::vote;
use super::settings::{Engine, Svm};
use crate::learner::Shortcut;
use crate::simd::{Panels, Points, SquaredGap, exp_of_scaled, padded};
use crate::{Context, Learner, Params, Prediction, Result, Seed, Split, Training};

pub(crate) fn prepare_rbf_search<'a>(
    training: Training<'a>,
    splits: &'a [Split],
    context: &Context,
) -> Result<Option<Box<dyn Shortcut + 'a>>> {
    let (x, width) = (training.x, padded(training.x.nrows()));
    if x.nrows() * width > CAPACITY {
        return Ok(None);
    }
    let (points, panels) = (Points::new(x), Panels::new(x));
    let mut distances = vec![0.0; x.nrows() * width];
    for (row, out) in distances.chunks_exact_mut(width).enumerate() {
        context.check()?;
        panels.fill(SquaredGap, points.get(row), out);
    }
    Ok(Some(Box::new(RbfSearch { training, splits, distances, width })))
}

struct RbfSearch<'a> {
    training: Training<'a>,
    splits: &'a [Split],
    /// Squared, in rows of `width`.
    distances: Vec<f64>,
    width: usize,
}

impl Shortcut for RbfSearch<'_> {
    fn cross_predict(
        &self,
        params: &Params,
        seed: Seed,
        context: &Context,
    ) -> Result<Vec<Prediction>> {
        let svm = Svm::rbf(params)?;
        let Training { x, y, classes } = self.training;
        let (mut matrix, mut matrix_gamma) = (Vec::new(), None);
        let predict = |(fold, Split { train, test }): (usize, &Split)| {
            let points = Points::select(x, train);
            let labels: Vec<_> = train.iter().map(|&row| y[row]).collect();
            let training = Training { x: points.view(), y: &labels, classes };
            let (Kernel::Rbf { gamma }, Engine::Bakeoff) = (svm.kernel(training.x)?, svm.engine)
            else {
                let model = svm.fit(training, seed.nth(fold), context)?;
                return model.predict(Points::select(x, test).view(), context);
            };
            // Only `gamma = "scale"` differs from fold to fold.
            if matrix_gamma.replace(gamma) != Some(gamma) {
                matrix.clone_from(&self.distances);
                exp_of_scaled(-gamma, &mut matrix);
            }
            let gram = Stored { matrix: &matrix, width: self.width, rows: train.clone() };
            let expansion = svm.by_smo(
                &svm.problem(training, crate::Metadata::default()),
                |rows| gram.subset(rows),
                usize::MAX,
                context,
            )?;
            let decisions = expansion.decide(test.len(), |vector, out| {
                gram.gather(expansion.support[vector], test, out);
            });
            vote(classes, test.len(), &decisions)
        };
        self.splits.iter().enumerate().map(predict).collect()
    }
}

/// Some rows, and the same columns, of a whole RBF kernel matrix.
struct Stored<'a> {
    matrix: &'a [f64],
    width: usize,
    rows: Vec<usize>,
}

impl Stored<'_> {
    fn gather(&self, position: usize, columns: &[usize], out: &mut [f64]) {
        let whole = &self.matrix[self.rows[position] * self.width..][..self.width];
        for (out, &column) in out.iter_mut().zip(columns) {
            *out = whole[column];
        }
    }
}

impl Gram for Stored<'_> {
    fn subset(&self, positions: &[usize]) -> Self {
        Self { rows: positions.iter().map(|&position| self.rows[position]).collect(), ..*self }
    }

    fn diagonal(&self, _: usize) -> f64 {
        1.0
    }

    fn row(&self, position: usize, out: &mut [f64]) {
        self.gather(position, &self.rows, out);
    }
}
