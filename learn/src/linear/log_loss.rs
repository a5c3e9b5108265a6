//! The weighted log-loss of softmax planes, and its gradient.
//!
//! Both have the bits of a plain loop over the rows. For heights and chances, each lane of a vector
//! holds another row. For the gradient, each holds another class, and the rows are added in order.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use ndarray::ArrayView2;

use crate::crew::lock;
use crate::simd::{Aligned, Matrix, exp_below, log_of_normal, prefetch, vectorized};
use crate::{Context, Result};

/// The rows of a block: an odd number of cache lines, which a [`Matrix`] does not pad.
const BLOCK: usize = 72;
/// A thread takes blocks with about this many features and errors at a time: 1 MiB.
const CELLS_PER_JOB: usize = 1 << 17;
/// A block with more features is too large to wait in the cache beside the one before it.
const MOST_TO_PREFETCH: usize = 128;

type Lanes = [f64; BLOCK];

pub(crate) struct LogLoss {
    blocks: Vec<Block>,
    classes: usize,
    /// The features, and the intercept.
    width: usize,
}

/// Some examples, one in each column. Zeros fill up the last block, and add nothing to any sum.
struct Block {
    /// A row for each feature, and one of ones.
    features: Matrix<f64>,
    labels: [u32; BLOCK],
    shares: Lanes,
}

/// What each example of a block adds to the loss, and the slopes of that by its heights.
struct Errors {
    losses: Lanes,
    /// A row for each example.
    by_heights: Matrix<f64>,
}

/// The sums so far.
struct Totals {
    loss: f64,
    /// A column for each class.
    gradient: Matrix<f64>,
    /// How many have been added.
    blocks: usize,
    /// The errors of blocks whose turn has not come, because another thread is behind.
    early: BTreeMap<usize, Errors>,
}

impl LogLoss {
    /// `feature` turns a column's number and a value of `x` into what the planes see.
    pub(crate) fn new(
        x: ArrayView2<f64>,
        feature: impl Fn(usize, f64) -> f64,
        labels: &[u32],
        shares: &[f64],
        classes: usize,
    ) -> Self {
        let (rows, columns) = x.dim();
        let block = |first: usize| Block {
            features: Matrix::from_fn(columns + 1, BLOCK, |column, lane| match first + lane {
                row if row >= rows => 0.0,
                _ if column == columns => 1.0,
                row => feature(column, x[[row, column]]),
            }),
            labels: std::array::from_fn(|lane| labels.get(first + lane).copied().unwrap_or(0)),
            shares: std::array::from_fn(|lane| shares.get(first + lane).copied().unwrap_or(0.0)),
        };
        Self { blocks: (0..rows).step_by(BLOCK).map(block).collect(), classes, width: columns + 1 }
    }

    /// Returns the loss and writes the gradient. Both slices are laid out as [`super::Planes`] are.
    pub(crate) fn evaluate(
        &self,
        weights: &[f64],
        gradient: &mut [f64],
        context: &Context,
    ) -> Result<f64> {
        let Self { ref blocks, classes, width } = *self;
        let first_class = classes - weights.len() / width;
        let planes = Matrix::from_fn(classes, width, |class, column| {
            class.checked_sub(first_class).map_or(0.0, |plane| weights[plane * width + column])
        });
        let totals = Mutex::new(Totals {
            loss: 0.0,
            gradient: Matrix::zeros(width, classes),
            blocks: 0,
            early: BTreeMap::new(),
        });
        let per_job = CELLS_PER_JOB.div_ceil(BLOCK * (width + classes));
        let scratch = || (Matrix::default(), Errors::new());
        context.map(blocks.len().div_ceil(per_job), scratch, |(heights, errors), job| {
            let mut early = Vec::new();
            for at in (job * per_job..blocks.len()).take(per_job) {
                blocks[at].find_errors(&planes, blocks.get(at + 1), heights, errors);
                match early.is_empty().then(|| totals.try_lock()) {
                    Some(Ok(mut totals)) if totals.blocks == at => totals.add(blocks, errors),
                    _ => early.push((at, std::mem::replace(errors, Errors::new()))),
                }
            }
            let totals = &mut *lock(&totals);
            totals.early.extend(early);
            while let Some(errors) = totals.early.remove(&totals.blocks) {
                totals.add(blocks, &errors);
            }
            Ok(())
        })?;
        let totals = totals.into_inner().unwrap_or_else(PoisonError::into_inner);
        for (class, slopes) in (first_class..).zip(gradient.chunks_exact_mut(width)) {
            for (slope, of_column) in slopes.iter_mut().zip(totals.gradient.padded_rows()) {
                *slope = of_column[class];
            }
        }
        Ok(totals.loss)
    }
}

impl Errors {
    fn new() -> Self {
        Self { losses: [0.0; BLOCK], by_heights: Matrix::default() }
    }
}

impl Totals {
    /// Adds the errors of the block whose turn it is.
    fn add(&mut self, blocks: &[Block], errors: &Errors) {
        self.loss = errors.losses.iter().fold(self.loss, |sum, loss| sum + loss);
        self.gradient.add_product(blocks[self.blocks].features.view(), &errors.by_heights);
        self.blocks += 1;
    }
}

impl Block {
    fn find_errors(
        &self,
        planes: &Matrix<f64>,
        next: Option<&Self>,
        heights: &mut Matrix<f64>,
        errors: &mut Errors,
    ) {
        let is_wide = self.features.rows() > MOST_TO_PREFETCH;
        if is_wide {
            self.features.fetch();
        }
        let ahead = next.filter(|_| !is_wide).map_or(&[][..], |next| next.features.padded());
        heights.multiply(planes.view(), &self.features);
        let classes = heights.padded_mut().as_chunks_mut().0;
        let losses = &mut errors.losses;
        vectorized(
            #[inline(always)]
            move || self.differentiate(classes, losses, ahead),
        );
        errors.by_heights.transpose(heights);
    }

    /// Writes the losses, and replaces each class's heights by the slopes.
    #[inline(always)]
    fn differentiate(&self, classes: &mut [Lanes], losses: &mut Lanes, ahead: &[f64]) {
        let Aligned([true_heights, highest, sums]) = &mut Aligned([[0.0; BLOCK]; 3]);
        for (lane, &label) in self.labels.iter().enumerate() {
            true_heights[lane] = classes[label as usize][lane];
        }
        find_highest(classes, highest);
        exp_below(classes, highest, sums);
        // Division is slow, and leaves time to fetch the next block.
        let mut ahead = ahead.chunks(BLOCK * (ahead.len() / BLOCK / classes.len() + 1));
        for (class, odds) in (0..).zip(classes) {
            for line in ahead.next().unwrap_or_default().as_chunks::<8>().0 {
                prefetch(line, 0);
            }
            for lane in 0..BLOCK {
                let truth = if self.labels[lane] == class { 1.0 } else { 0.0 };
                odds[lane] = self.shares[lane] * (odds[lane] / sums[lane] - truth);
            }
        }
        for lane in 0..BLOCK {
            let loss = log_of_normal(sums[lane]) + (highest[lane] - true_heights[lane]);
            losses[lane] = self.shares[lane] * loss;
        }
    }
}

/// Takes as many lanes at a time as stay in the registers.
#[inline(always)]
fn find_highest(classes: &[Lanes], highest: &mut Lanes) {
    const PART: usize = BLOCK / 3;
    for (part, highest) in highest.as_chunks_mut::<PART>().0.iter_mut().enumerate() {
        let mut most = [f64::NEG_INFINITY; PART];
        for heights in classes {
            for (most, &height) in most.iter_mut().zip(&heights.as_chunks::<PART>().0[part]) {
                *most = if height > *most { height } else { *most };
            }
        }
        *highest = most;
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;
    use crate::Seed;
    use crate::learner::softmax;
    use crate::linear::{Planes, tilt};
    use crate::simd::testing::on_every_instruction_set;

    fn plain(planes: &Planes, x: &Array2<f64>, labels: &[u32], shares: &[f64]) -> (f64, Vec<f64>) {
        let (mut loss, mut gradient) = (0.0, Planes::zeros(planes.columns, planes.classes));
        let mut heights = planes.heights(x.view()).unwrap();
        for (row, mut chances) in heights.rows_mut().into_iter().enumerate() {
            let label = labels[row] as usize;
            let true_height = chances[label];
            let (highest, sum) = softmax(&mut chances);
            loss += shares[row] * (libm::log(sum) + (highest - true_height));
            chances[label] -= 1.0;
            for (class, slopes) in gradient.iter_mut() {
                tilt(slopes, shares[row] * chances[class], x.row(row).as_slice().unwrap());
            }
        }
        (loss, gradient.weights)
    }

    #[test]
    fn the_loss_and_gradient_have_the_bits_of_a_plain_loop_with_any_vectors_and_threads() {
        let mut rng = Seed(1).rng();
        for (rows, columns, classes, steepness) in
            [(1, 1, 2, 1.0), (72, 3, 3, 2000.0), (30_000, 20, 2, 1.0), (900, 150, 19, 3.0)]
        {
            let x = Array2::from_shape_simple_fn((rows, columns), || rng.unit() - 0.5);
            let labels: Vec<_> = (0..rows).map(|_| rng.below(classes) as u32).collect();
            let shares: Vec<_> = (0..rows).map(|_| rng.unit()).collect();
            let mut planes = Planes::zeros(columns, classes);
            planes.weights.fill_with(|| steepness * (rng.unit() - 0.5));
            let log_loss = LogLoss::new(x.view(), |_, value| value, &labels, &shares, classes);
            let answer = on_every_instruction_set(|| {
                let (mut gradient, context) =
                    (planes.weights.clone(), Context::with_idle_threads(2));
                (log_loss.evaluate(&planes.weights, &mut gradient, &context).unwrap(), gradient)
            });
            assert_eq!(answer, plain(&planes, &x, &labels, &shares));
        }
    }
}
