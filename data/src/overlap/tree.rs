//! A k-d tree whose leaves each fill a panel.

use std::ops::Range;
use std::slice::ChunksExact;

use ndarray::ArrayView2;

use crate::lanes::LANES;
use crate::stop::{Stopped, check};

/// The column to split on is chosen from about this many of a node's points.
const SAMPLE: usize = 64;

pub(super) struct KdTree {
    columns: usize,
    /// Leaf after leaf, point after point.
    points: Vec<f64>,
    /// Children come before their parent.
    nodes: Vec<Node>,
    /// For each node, the least and the greatest value of each column.
    boxes: Vec<[f64; 2]>,
}

pub(super) enum Node {
    Leaf { values: Range<usize> },
    Split { column: usize, threshold: f64, children: [usize; 2] },
}

impl KdTree {
    /// `rows` must not be empty.
    pub(super) fn new(
        x: ArrayView2<f64>,
        rows: &[usize],
        should_stop: &dyn Fn() -> bool,
    ) -> Result<Self, Stopped> {
        let points = Vec::with_capacity(rows.len() * x.ncols());
        let mut tree = Self { columns: x.ncols(), points, nodes: Vec::new(), boxes: Vec::new() };
        let mut keyed: Vec<_> = rows.iter().map(|&row| (0.0, row)).collect();
        tree.grow(x, &mut keyed, should_stop)?;
        Ok(tree)
    }

    pub(super) fn root(&self) -> usize {
        self.nodes.len() - 1
    }

    pub(super) fn node(&self, node: usize) -> &Node {
        &self.nodes[node]
    }

    pub(super) fn bounding_box(&self, node: usize) -> &[[f64; 2]] {
        &self.boxes[node * self.columns..][..self.columns]
    }

    pub(super) fn points(&self, values: &Range<usize>) -> ChunksExact<'_, f64> {
        self.points[values.clone()].chunks_exact(self.columns)
    }

    /// The points of each leaf.
    pub(super) fn leaves(&self) -> impl Iterator<Item = ChunksExact<'_, f64>> {
        self.points.chunks(LANES * self.columns).map(|leaf| leaf.chunks_exact(self.columns))
    }

    /// Adds the subtree over `rows`, each of which has room for a sort key, and returns its root.
    fn grow(
        &mut self,
        x: ArrayView2<f64>,
        rows: &mut [(f64, usize)],
        should_stop: &dyn Fn() -> bool,
    ) -> Result<usize, Stopped> {
        if rows.len() <= LANES {
            self.add_leaf(x, rows);
            return Ok(self.root());
        }
        check(should_stop)?;
        let column = most_spread_column(x, rows);
        for (key, row) in rows.iter_mut() {
            *key = x[[*row, column]];
        }
        // Every leaf but the last is full.
        let middle = (rows.len() / 2).next_multiple_of(LANES);
        let threshold = rows.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0)).1.0;
        let (low, high) = rows.split_at_mut(middle);
        let children = [self.grow(x, low, should_stop)?, self.grow(x, high, should_stop)?];
        for column in 0..self.columns {
            let [a, b] = children.map(|child| self.bounding_box(child)[column]);
            self.boxes.push([a[0].min(b[0]), a[1].max(b[1])]);
        }
        self.nodes.push(Node::Split { column, threshold, children });
        Ok(self.root())
    }

    fn add_leaf(&mut self, x: ArrayView2<f64>, rows: &[(f64, usize)]) {
        let (first_value, first_side) = (self.points.len(), self.boxes.len());
        self.boxes.resize(first_side + self.columns, [f64::INFINITY, f64::NEG_INFINITY]);
        for &(_, row) in rows {
            for ([low, high], &value) in self.boxes[first_side..].iter_mut().zip(x.row(row)) {
                (*low, *high) = (low.min(value), high.max(value));
                self.points.push(value);
            }
        }
        self.nodes.push(Node::Leaf { values: first_value..self.points.len() });
    }
}

/// By variance, since the ranges of one-hot columns are all the same.
fn most_spread_column(x: ArrayView2<f64>, rows: &[(f64, usize)]) -> usize {
    let sample = rows.iter().step_by(rows.len().div_ceil(SAMPLE));
    let (count, origin) = (sample.len() as f64, x.row(rows[0].1));
    let mut moments = vec![(0.0, 0.0); x.ncols()];
    for &(_, row) in sample {
        for ((sum, squares), (value, origin)) in
            moments.iter_mut().zip(x.row(row).iter().zip(origin))
        {
            *sum += value - origin;
            *squares += (value - origin) * (value - origin);
        }
    }
    let spreads = moments.iter().map(|(sum, squares)| squares - sum / count * sum);
    spreads.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(column, _)| column)
}
