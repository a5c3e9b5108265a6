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
    // Rotating the sign to the last bit makes integers that sort by magnitude, and sort fast.
    let nonzero = differences.iter().filter(|&&difference| difference != 0.0);
    let mut keys: Vec<u64> = nonzero.map(|value| value.to_bits().rotate_left(1)).collect();
    keys.sort_unstable();

    let signed_ranks = || {
        midranks(&keys, |a, b| a >> 1 == b >> 1).flat_map(|(rank, tied)| {
            tied.iter().map(move |key| if key & 1 == 0 { rank } else { -rank })
        })
    };
    let statistic: f64 = signed_ranks().sum();
    let p = if statistic == 0.0 {
        1.0
    } else if keys.len() <= MAX_EXACT {
        exact_p(&signed_ranks().map(f64::abs).collect::<Vec<_>>(), statistic)
    } else {
        let deviation = signed_ranks().map(|rank| rank * rank).sum::<f64>().sqrt();
        2.0 * Normal::standard().sf(statistic.abs() / deviation)
    };
    Test::new(statistic, p)
}

/// The share of all assignments of signs that are as lopsided. Twice a midrank is a whole number.
fn exact_p(ranks: &[f64], statistic: f64) -> f64 {
    let lesser_sum = (ranks.iter().sum::<f64>() - statistic.abs()) as usize;
    let mut ways = vec![0.0; lesser_sum + 1];
    ways[0] = 1.0;
    for step in ranks.iter().map(|rank| (2.0 * rank) as usize) {
        for sum in (step..=lesser_sum).rev() {
            ways[sum] += ways[sum - step];
        }
    }
    (2.0 * ways.iter().sum::<f64>() / 2f64.powi(ranks.len() as i32)).min(1.0)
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
