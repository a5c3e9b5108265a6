//! The shortcut for tuning an RBF machine: squared distances once for the search, and one kernel
//! matrix for all the folds of a candidate.

use super::cache::CAPACITY;
use super::kernel::{Gram, Kernel};
use super::pairs::vote;
use super::settings::{Engine, Svm};
use crate::simd::{Panels, Points, SquaredGap, exp_of_scaled, padded};
use crate::tuning::{Fold, Outcome};
use crate::{Context, Params, Result, Split};

pub(crate) fn search_rbf(
    folds: &[Fold],
    candidates: &[&Params],
    context: &Context,
) -> Result<Vec<Outcome>> {
    let x = folds[0].origin.map(|(x, _)| x).filter(|x| x.nrows() * padded(x.nrows()) <= CAPACITY);
    let (mut distances, width) = (Vec::new(), x.map_or(0, |x| padded(x.nrows())));
    if let Some(x) = x {
        let (points, panels) = (Points::new(x), Panels::new(x));
        distances.resize(x.nrows() * width, 0.0);
        for (row, out) in distances.chunks_exact_mut(width).enumerate() {
            context.check()?;
            panels.fill(SquaredGap, points.get(row), out);
        }
    }
    let outcome = |params| {
        let svm = Svm::rbf(params)?;
        let (mut matrix, mut matrix_gamma) = (Vec::new(), None);
        let predict = |fold: &Fold| {
            let (Kernel::Rbf { gamma }, Engine::Bakeoff, Some((_, Split { train, test }))) =
                (svm.kernel(fold.training.x)?, svm.engine, x.and(fold.origin))
            else {
                return fold.fit_and_predict(&svm, context);
            };
            // Only `gamma = "scale"` differs from fold to fold.
            if matrix_gamma.replace(gamma) != Some(gamma) {
                matrix.clone_from(&distances);
                exp_of_scaled(-gamma, &mut matrix);
            }
            let gram = Stored { matrix: &matrix, width, rows: train.clone() };
            let problem = svm.problem(fold.training, fold.metadata);
            let expansion = svm.by_smo(&problem, |rows| gram.subset(rows), usize::MAX, context)?;
            let decisions = expansion.decide(test.len(), |vector, out| {
                gram.gather(expansion.support[vector], test, out);
            });
            vote(fold.training.classes, test.len(), &decisions)
        };
        folds.iter().map(predict).collect()
    };
    context.map(candidates.len(), || (), |(), at| Ok(outcome(candidates[at])))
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
