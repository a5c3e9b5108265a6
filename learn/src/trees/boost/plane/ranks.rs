//! The points of a plane as ranks, worked out once for all the fits on it.

use std::sync::Arc;

use super::MOST_ROWS;
use super::route::RowSet;
use crate::trees::columns::{Sorted, threshold_between};
use crate::trees::criterion::Keys;
use crate::trees::tree::Tree;

/// With fewer training rows, the grid of the targets leaves no room in them for a rank.
const FEWEST_TRAINING_ROWS: usize = 65;

/// A fork between rows that are fewer ranks apart than this has its threshold's place in a table.
const NEAR: usize = 127;

/// A row's rank by each feature, in a half each, and in the top bit whether its class is the first.
/// The rank by the first feature is also the row's number.
#[derive(Clone, Copy, Default)]
pub(super) struct Point(u32);

impl Point {
    #[inline(always)]
    pub(super) fn rank(self, feature: usize) -> usize {
        (self.0 >> (16 * feature)) as usize % MOST_ROWS
    }

    /// -1 for the first class, and 1 for the second.
    #[inline(always)]
    pub(super) fn sign(self) -> f64 {
        f64::from(f32::from_bits(self.0 & 1 << 31 | 1f32.to_bits()))
    }
}

/// Moves the rows of `leaf` that are above the middle of two rows to a new leaf.
#[derive(Clone, Copy, Default)]
pub(super) struct Fork {
    pub(super) leaf: u16,
    /// The two rows' places in [`Axes`].
    low: u16,
    high: u16,
}

impl Fork {
    #[inline(always)]
    pub(super) fn new(leaf: usize, feature: usize, low: usize, high: usize) -> Self {
        let [low, high] = [low, high].map(|rank| (feature * MOST_ROWS + rank) as u16);
        Self { leaf: leaf as u16, low, high }
    }
}

/// Tables by rank: [`MOST_ROWS`] places for the first feature, and then as many for the second.
pub(super) struct Axes {
    /// Infinite beyond the last row.
    values: [f32; 2 * MOST_ROWS],
    /// A row's rank by this feature, at its rank by the other.
    ranks: [u16; 2 * MOST_ROWS],
    /// The rows that have this rank or a higher one.
    from_rank: Vec<RowSet>,
    /// For a fork from here, by its width: how far on the first row above it is, or 0 if unknown.
    steps: Vec<[u8; NEAR + 1]>,
}

impl Axes {
    /// The rank by `feature` of the row that has `other_rank` by the other.
    #[inline(always)]
    pub(super) fn rank(&self, feature: usize, other_rank: usize) -> usize {
        self.ranks[feature % 2 * MOST_ROWS + other_rank].into()
    }

    fn threshold(&self, low: usize, high: usize) -> f32 {
        threshold_between(self.values[low], self.values[high])
    }

    pub(super) fn tree(&self, forks: &[Fork]) -> Tree {
        let mut tree = Tree::default();
        for &Fork { leaf, low, high } in forks {
            let threshold = self.threshold(low.into(), high.into());
            tree.fork(leaf.into(), usize::from(low) / MOST_ROWS, threshold);
        }
        tree
    }

    /// The place of the first row above the threshold of `fork`.
    #[inline(always)]
    pub(super) fn first_above(&self, fork: Fork) -> usize {
        let (low, high) = (usize::from(fork.low), usize::from(fork.high));
        match self.steps.get(low).map_or(0, |steps| steps[NEAR.min(high - low)]) {
            0 => self.search(low, high),
            step => low + usize::from(step),
        }
    }

    #[cold]
    fn search(&self, low: usize, high: usize) -> usize {
        let threshold = self.threshold(low, high);
        low + self.values[low..high].partition_point(|&value| value <= threshold)
    }

    #[inline(always)]
    pub(super) fn rows_from(&self, place: usize) -> &RowSet {
        &self.from_rank[place]
    }

    fn tabulate_steps(&mut self, rows: usize) {
        self.steps = vec![[0; NEAR + 1]; 2 * MOST_ROWS];
        for start in [0, MOST_ROWS] {
            for low in start..start + rows {
                let mut above = low + 1;
                for high in low + 1..(low + NEAR).min(start + rows) {
                    let threshold = self.threshold(low, high);
                    while above < high && self.values[above] <= threshold {
                        above += 1;
                    }
                    self.steps[low][high - low] = (above - low) as u8;
                }
            }
        }
    }
}

/// Training rows and held-out rows, ranked together.
pub(in crate::trees::boost) struct Plane {
    pub(super) axes: Arc<Axes>,
    pub(super) training: Vec<Point>,
    pub(super) held_out: Vec<Point>,
    /// The log-odds that every row starts from.
    pub(super) prior: f64,
}

impl Plane {
    /// `None` unless there are two features, and neither has a value twice among the training rows.
    pub(in crate::trees::boost) fn new(data: &Sorted, labels: &[u32], prior: f64) -> Option<Self> {
        let rows = data.columns.rows;
        if data.repeats != [0, 0] || data.rows < FEWEST_TRAINING_ROWS || rows > MOST_ROWS {
            return None;
        }
        let mut points = vec![Point::default(); rows];
        for (point, &label) in points.iter_mut().zip(labels) {
            point.0 = u32::from(label == 0) << 31;
        }
        let (mut values, mut ranks) = ([f32::INFINITY; 2 * MOST_ROWS], [0; 2 * MOST_ROWS]);
        for feature in 0..2 {
            let column = data.columns.column(feature);
            let mut order = data.order(feature)[..data.rows].to_vec();
            order.extend(data.rows as u32..rows as u32);
            order.sort_by(|&a, &b| column[a as usize].total_cmp(&column[b as usize]));
            for (rank, &row) in order.iter().enumerate() {
                points[row as usize].0 |= (rank as u32) << (16 * feature);
                values[feature * MOST_ROWS + rank] = column[row as usize];
            }
        }
        let mut from_rank = vec![RowSet::EMPTY; MOST_ROWS + rows];
        for (feature, start) in [(0, 0), (1, MOST_ROWS)] {
            for point in &points {
                ranks[start + point.rank(1 - feature)] = point.rank(feature) as u16;
                from_rank[start + point.rank(feature)].insert(point.rank(0));
            }
            for place in (start + 1..start + rows).rev() {
                let higher = from_rank[place];
                from_rank[place - 1].extend(&higher);
            }
        }
        let (axes, held_out) =
            (Axes { values, ranks, from_rank, steps: Vec::new() }, points.split_off(data.rows));
        Some(Self { axes: Arc::new(axes), training: points, held_out, prior })
    }

    /// Lets the folds of one table use the first one's axes, which it then pays to tabulate.
    pub(in crate::trees::boost) fn share_axes<'a>(mut planes: impl Iterator<Item = &'a mut Self>) {
        let Some(first) = planes.next() else { return };
        let is_alike = |plane: &&mut Self| {
            plane.axes.values == first.axes.values && plane.axes.ranks == first.axes.ranks
        };
        let (alike, rows): (Vec<_>, _) = (planes.filter(is_alike).collect(), first.rows());
        if let Some(axes) = Arc::get_mut(&mut first.axes).filter(|_| !alike.is_empty()) {
            axes.tabulate_steps(rows);
        }
        for plane in alike {
            plane.axes = Arc::clone(&first.axes);
        }
    }

    pub(super) fn rows(&self) -> usize {
        self.training.len() + self.held_out.len()
    }

    pub(super) fn keys(&self) -> Keys {
        Keys::new(self.training.len())
    }

    /// Whether fits on both can go side by side.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.axes, &other.axes) && self.keys().mask == other.keys().mask
    }
}
