//! How much of each class a node has up to each bucket, for eight features at once.

use std::ops::Range;

use super::descent::{Batch, Sample, class_runs};
use super::lanes::{Isa, LANES, Lanes};
use super::ranks::MOST_BUCKETS;
use super::table::Table;

/// Entry `b + 1` counts bucket `b`, and later all buckets up to it. The spare entries keep the same
/// bucket of different classes from competing for one set of the cache.
pub(super) type Counts<S> = [Lanes<S, u32>; MOST_BUCKETS + 19];

pub(super) struct Histogram<S: Isa> {
    isa: S,
    counts_rows: bool,
    pub(super) runs: Vec<Range<usize>>,
    /// The weight of each class of the node.
    pub(super) classes: Vec<Counts<S>>,
    pub(super) weights: Box<Counts<S>>,
    /// Filled only if it `counts_rows`.
    pub(super) rows: Box<Counts<S>>,
}

impl<S: Isa> Histogram<S> {
    pub(super) fn new(isa: S, counts_rows: bool) -> Self {
        let [weights, rows] = [(); 2].map(|()| Box::new([isa.splat(0); _]));
        Self { isa, counts_rows, runs: Vec::new(), classes: Vec::new(), weights, rows }
    }

    /// Starts on a node, and returns how many classes it has.
    #[inline(always)]
    pub(super) fn enter(&mut self, samples: &[Sample]) -> usize {
        self.runs.clear();
        self.runs.extend(class_runs(samples));
        self.runs.len()
    }

    #[inline(always)]
    pub(super) fn count(
        &mut self,
        table: &Table<u8>,
        samples: &[Sample],
        batch: &Batch,
        buckets: usize,
    ) {
        let zero = self.isa.splat(0);
        while self.classes.len() < self.runs.len() {
            self.classes.push([zero; _]);
        }
        self.weights[..=buckets].fill(zero);
        for (counts, run) in self.classes.iter_mut().zip(&self.runs) {
            counts[..=buckets].fill(zero);
            add_up(counts, table, samples, run.clone(), batch, Sample::count);
            let mut sum = zero;
            for (count, weight) in counts[..=buckets].iter_mut().zip(self.weights.iter_mut()) {
                sum = sum + *count;
                (*count, *weight) = (sum, *weight + sum);
            }
        }
        if self.counts_rows {
            self.rows[..=buckets].fill(zero);
            add_up(&mut self.rows, table, samples, 0..samples.len(), batch, |_| 1);
            for bucket in 0..buckets {
                self.rows[bucket + 1] = self.rows[bucket + 1] + self.rows[bucket];
            }
        }
    }
}

/// Adds the `amount` of each sample in `run` to its bucket in each lane.
#[inline(never)]
fn add_up<S: Isa>(
    counts: &mut Counts<S>,
    table: &Table<u8>,
    samples: &[Sample],
    run: Range<usize>,
    batch: &Batch,
    amount: impl Fn(Sample) -> u32,
) {
    macro_rules! unrolled {
        ($($len:literal)*) => {
            match batch.len {
                $($len => {
                    let buckets = table.select::<$len>(batch, samples);
                    for &sample in &samples[run] {
                        for (lane, bucket) in buckets.cells(sample).into_iter().enumerate() {
                            counts[usize::from(bucket) + 1][lane] += amount(sample);
                        }
                    }
                })*
                _ => unreachable!("a batch has 1 to {LANES} features"),
            }
        };
    }
    unrolled!(1 2 3 4 5 6 7 8);
}
