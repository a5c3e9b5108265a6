//! The shortcut for tuning a Gaussian machine on two classes, where no step changes the rows.
//!
//! All folds then share a candidate's kernel matrix. SMO reads its rows where they lie, with the
//! held-out points as variables that cannot move.

use std::array::from_fn;

use super::Problem;
use super::cache::{CAPACITY, Cache};
use super::gram::Stored;
use super::kernel::{Kernel, SumRow};
use super::pairs::vote;
use super::settings::Svm;
use crate::simd::{AlignedVec, PANEL, Panels, Points, padded};
use crate::tuning::{Fold, Outcome};
use crate::{Context, Prediction, Result, Split};

/// The most values in a matrix: 32 MiB.
const MOST_VALUES: usize = 4 << 20;
/// Held-out points whose decisions are summed side by side.
const QUERIES: usize = 8;

/// `None` where it does not apply.
pub(super) fn search(
    folds: &[Fold],
    svms: &[Svm],
    context: &Context,
) -> Result<Option<Vec<Outcome>>> {
    let splits = folds.iter().map(|fold| fold.origin.filter(|_| fold.training.classes == 2));
    let splits: Option<Vec<_>> = splits.collect();
    let kernels: Option<Vec<_>> = svms.iter().map(Svm::fixed_gaussian).collect();
    let (Some(splits), Some(kernels)) = (splits, kernels) else { return Ok(None) };
    let x = splits[0].0;
    let (points, width) = (x.nrows(), padded(x.nrows()));
    if points * width > MOST_VALUES {
        return Ok(None);
    }
    let (rows, panels) = (Points::new(x), Panels::new(x));
    let from_diagonal = |point: usize| {
        let first = point - point % PANEL;
        Ok(SumRow::new(kernels[0], rows.get(point), &panels, first, width - first))
    };
    let upper = context.map_indices(points, from_diagonal)?;
    let outcome = |(matrix, cache): &mut (AlignedVec, Cache), svm: &Svm, kernel: Kernel| {
        fill(matrix, kernel, &upper);
        let gram = Stored::new(matrix, points);
        let predict = |(fold, (_, split)): (&Fold, &(_, &Split))| {
            let problem = Problem::new(svm, fold.training, fold.metadata)?;
            fit_and_predict(&problem, &gram, points, split, cache, context)
        };
        folds.iter().zip(&splits).map(predict).collect()
    };
    let scratch = || (AlignedVec::zeros(points * width), Cache::new(CAPACITY));
    let job = |scratch: &mut _, at: usize| Ok(outcome(scratch, &svms[at], kernels[at]));
    context.map(svms.len(), scratch, job).map(Some)
}

/// Computes each panel of rows from its diagonal on, and mirrors that into the rows below it.
fn fill(matrix: &mut [f64], kernel: Kernel, upper: &[SumRow]) {
    let width = padded(upper.len());
    for (panel, sums) in upper.chunks(PANEL).enumerate() {
        let first = panel * PANEL;
        let (rows, below) = matrix[first * width..].split_at_mut(sums.len() * width);
        for (row, sums) in rows.chunks_exact_mut(width).zip(sums) {
            kernel.of_row(sums, &mut row[first..]);
        }
        if !below.is_empty() {
            let count = below.len() / width;
            let rows: [_; PANEL] = from_fn(|at| &rows[at * width + first + PANEL..][..count]);
            for (column, row) in (0..count).zip(below.chunks_exact_mut(width)) {
                for (value, above) in row[first..first + PANEL].iter_mut().zip(&rows) {
                    *value = above[column];
                }
            }
        }
    }
}

fn fit_and_predict(
    problem: &Problem,
    gram: &Stored,
    points: usize,
    Split { train, test }: &Split,
    cache: &mut Cache,
    context: &Context,
) -> Result<Prediction> {
    let pair = problem.pair((0, 1));
    let dual = problem.smo(&pair, context).solve_among(points, train, gram, &pair, cache)?;
    let mut support: Vec<_> = train.iter().copied().zip(dual.beta).collect();
    support.retain(|&(_, beta)| beta != 0.0);
    let mut decisions = Vec::new();
    for queries in test.chunks(QUERIES) {
        let rows: [_; QUERIES] = from_fn(|at| gram.whole_row(queries[at.min(queries.len() - 1)]));
        let mut sums = [0.0; QUERIES];
        for &(point, beta) in &support {
            for (sum, row) in sums.iter_mut().zip(rows) {
                *sum += beta * row[point];
            }
        }
        decisions.extend(sums.map(|sum| sum + dual.bias));
    }
    vote(2, test.len(), &[decisions])
}
