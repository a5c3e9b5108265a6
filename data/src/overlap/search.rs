//! The nearest neighbours of a panel of points, all searched for at once.
//!
//! Distances are squared, and summed over the columns in order. Rounding is monotone, so the
//! distance to a box, summed in the same way, is never above that to a point inside it: pruning
//! changes no result.

use super::tree::{KdTree, Node};
use crate::lanes::{Lanes, vectorized};
use crate::stop::{Stopped, check};

/// About a millisecond of work, in columns compared.
const STEPS_BETWEEN_CHECKS: usize = 1 << 19;

/// The `K` least distances found so far from each point of a panel.
pub(super) struct Search<'a, const K: usize> {
    panel: &'a [Lanes],
    /// In ascending order.
    nearest: [Lanes; K],
    /// A point looks no further once it has `K` neighbours nearer than this.
    near_enough: Lanes,
}

impl<'a, const K: usize> Search<'a, K> {
    /// Finds the exact distances.
    pub(super) fn unbounded(panel: &'a [Lanes]) -> Self {
        Self { panel, nearest: [Lanes::splat(f64::INFINITY); K], near_enough: Lanes::ZERO }
    }

    /// Finds only whether the `K`th distance is below, at or above the radius.
    pub(super) fn within(panel: &'a [Lanes], radii: Lanes) -> Self {
        Self { panel, nearest: [Lanes(radii.0.map(f64::next_up)); K], near_enough: radii }
    }

    /// The `K`th distance.
    #[inline(always)]
    pub(super) fn farthest(&self) -> Lanes {
        self.nearest[K - 1]
    }

    pub(super) fn visit(
        &mut self,
        tree: &KdTree,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<(), Stopped> {
        let mut pending = vec![tree.root()];
        while !pending.is_empty() {
            check(should_stop)?;
            vectorized(
                #[inline(always)]
                || self.advance(tree, &mut pending),
            );
        }
        Ok(())
    }

    #[inline(always)]
    fn advance(&mut self, tree: &KdTree, pending: &mut Vec<usize>) {
        let mut steps = 0;
        while steps < STEPS_BETWEEN_CHECKS
            && let Some(node) = pending.pop()
        {
            steps += self.panel.len();
            if !self.distance_to_box(tree.bounding_box(node)).any_below(self.reach()) {
                continue;
            }
            match tree.node(node) {
                Node::Leaf { values } => {
                    steps += values.len();
                    for point in tree.points(values) {
                        self.consider(self.distance_to(point));
                    }
                }
                &Node::Split { column, threshold, children: [low, high] } => {
                    // The nearer side is taken first, as it shortens the reach most.
                    let is_low = self.panel[column].0[0] < threshold;
                    pending.extend(if is_low { [high, low] } else { [low, high] });
                }
            }
        }
    }

    /// Only a neighbour nearer than this can change the answer.
    #[inline(always)]
    fn reach(&self) -> Lanes {
        self.farthest().zip(self.near_enough, |far, enough| if far < enough { 0.0 } else { far })
    }

    #[inline(always)]
    fn consider(&mut self, mut distances: Lanes) {
        if distances.any_below(self.farthest()) {
            for kept in &mut self.nearest {
                (*kept, distances) = (kept.min(distances), kept.max(distances));
            }
        }
    }

    #[inline(always)]
    fn distance_to(&self, point: &[f64]) -> Lanes {
        let mut sum = Lanes::ZERO;
        for (&ours, &value) in self.panel.iter().zip(point) {
            let gap = ours - Lanes::splat(value);
            sum = sum + gap * gap;
        }
        sum
    }

    #[inline(always)]
    fn distance_to_box(&self, sides: &[[f64; 2]]) -> Lanes {
        let mut sum = Lanes::ZERO;
        for (&ours, &[low, high]) in self.panel.iter().zip(sides) {
            let gap = ours - ours.max(Lanes::splat(low)).min(Lanes::splat(high));
            sum = sum + gap * gap;
        }
        sum
    }
}
