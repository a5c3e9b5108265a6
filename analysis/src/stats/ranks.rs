//! Tests on ranks: Friedman's for several models, and Wilcoxon's for two.

use serde::Serialize;
use statrs::distribution::{ChiSquared, ContinuousCDF, Normal};

use super::{Test, snap};

const MAX_EXACT: usize = 50;

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Friedman {
    pub(crate) statistic: f64,
    pub(crate) p: f64,
}

/// Each column's mean rank within the rows, where 1 is the lowest value and ties share a rank.
pub(crate) fn mean_ranks(columns: &[impl AsRef<[f64]>]) -> Vec<f64> {
    rank_rows(columns).0
}

/// Friedman's test, corrected for ties, that no column tends to rank above another.
pub(crate) fn friedman(columns: &[impl AsRef<[f64]>]) -> Option<Friedman> {
    let (k, n) = (columns.len() as f64, columns.first()?.as_ref().len() as f64);
    let (ranks, ties) = rank_rows(columns);
    let spread: f64 = ranks.iter().map(|rank| (rank - (k + 1.0) / 2.0).powi(2)).sum();
    let untied = 1.0 - ties / (n * k * (k * k - 1.0));
    let statistic = if untied > 0.0 { 12.0 * n * spread / (k * (k + 1.0) * untied) } else { 0.0 };
    Some(Friedman { statistic, p: ChiSquared::new(k - 1.0).ok()?.sf(statistic) })
}

/// Wilcoxon's signed-rank test. Zeros are dropped, and tied differences share a rank. The
/// distribution is exact up to [`MAX_EXACT`] differences that are not zero, and normal beyond. The
/// statistic is W₊ − W₋.
pub(crate) fn wilcoxon(differences: &[f64]) -> Test {
    SignedRanks::default().test(differences.iter().copied())
}

/// Room for one [`wilcoxon`] test after another.
#[derive(Default)]
pub(crate) struct SignedRanks {
    keys: Vec<u64>,
    /// Twice each midrank, which is a whole number.
    doubled: Vec<usize>,
    /// For each sum of those, the assignments of signs that give it; and the next such row.
    ways: [Vec<u64>; 2],
}

impl SignedRanks {
    pub(crate) fn test(&mut self, differences: impl Iterator<Item = f64>) -> Test {
        // Rotating the sign to the last bit makes integers that sort by magnitude, and sort fast.
        let nonzero = differences.filter(|&difference| difference != 0.0);
        self.keys.clear();
        self.keys.extend(nonzero.map(|value| value.to_bits().rotate_left(1)));
        self.keys.sort_unstable();

        let (mut statistic, mut squares) = (0.0, 0.0);
        let is_exact = self.keys.len() <= MAX_EXACT;
        self.doubled.clear();
        for (rank, tied) in midranks(&self.keys, |a, b| a >> 1 == b >> 1) {
            for key in tied {
                statistic += if key & 1 == 0 { rank } else { -rank };
                squares += rank * rank;
                self.doubled.extend(is_exact.then_some((2.0 * rank) as usize));
            }
        }
        let p = if statistic == 0.0 {
            1.0
        } else if is_exact {
            self.exact_p(statistic)
        } else {
            2.0 * Normal::standard().sf(statistic.abs() / squares.sqrt())
        };
        Test::new(statistic, p)
    }

    /// The share of all assignments of signs that are as lopsided.
    fn exact_p(&mut self, statistic: f64) -> f64 {
        let n = self.doubled.len();
        let lesser_sum = n * (n + 1) / 2 - statistic.abs() as usize;
        let [ways, next] = &mut self.ways;
        ways.clear();
        ways.push(1);
        for &step in self.doubled.iter().take_while(|&&step| step <= lesser_sum) {
            // Two rows, since an addition within one could not be done in vector lanes.
            let reach = (ways.len() + step).min(lesser_sum + 1);
            ways.resize(reach, 0);
            next.clear();
            next.extend_from_slice(&ways[..step]);
            next.extend(ways[step..].iter().zip(&*ways).map(|(without, with)| without + with));
            std::mem::swap(ways, next);
        }
        let lopsided: u64 = ways.iter().sum();
        (2.0 * lopsided as f64 / (1u64 << n) as f64).min(1.0)
    }
}

/// The mean ranks, and Σ(t³ − t) over all runs of t tied values.
fn rank_rows(columns: &[impl AsRef<[f64]>]) -> (Vec<f64>, f64) {
    let rows = columns.first().map_or(0, |column| column.as_ref().len());
    let (mut sums, mut ties) = (vec![0.0; columns.len()], 0.0);
    let mut sorted = Vec::new();
    for row in 0..rows {
        sorted.clear();
        sorted.extend(columns.iter().map(|column| snap(column.as_ref()[row])).enumerate());
        sorted.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
        for (rank, tied) in midranks(&sorted, |a, b| a.1 == b.1) {
            for &(column, _) in tied {
                sums[column] += rank;
            }
            ties += (tied.len().pow(3) - tied.len()) as f64;
        }
    }
    (sums.iter().map(|sum| sum / rows as f64).collect(), ties)
}

/// The runs of equal items in a sorted slice, each with the mean of the ranks that it spans.
fn midranks<T>(
    sorted: &[T],
    equal: impl FnMut(&T, &T) -> bool,
) -> impl Iterator<Item = (f64, &[T])> {
    sorted.chunk_by(equal).scan(0, |before, tied| {
        let rank = *before as f64 + (tied.len() + 1) as f64 / 2.0;
        *before += tied.len();
        Some((rank, tied))
    })
}
