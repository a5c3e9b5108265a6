//! Finds nearest neighbours, with linfa-nn's k-d tree where there are many points in few
//! dimensions and by a blocked scan elsewhere. Both give the same neighbours, bit for bit.

use linfa_nn::distance::Distance;
use linfa_nn::{KdTreeIndex, NearestNeighbourIndex};
use ndarray::{ArrayView, Dimension, aview1};

use crate::simd::{PANEL, Panels, Points, Term, padded};
use crate::{Context, Error, Result, Seed};

/// Queries that pass over a tile of points together, while it is in the processor's cache.
const QUERY_BLOCK: usize = 64;
/// The values in a tile: 16 KiB.
const TILE: usize = 2048;
const LEAF_SIZE: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) struct Neighbour {
    /// The sum of the metric's terms: the Manhattan distance, or the square of the Euclidean.
    pub(super) sum: f64,
    pub(super) row: usize,
}

/// A search for the `k` nearest of at least as many `points`.
pub(super) struct Search<'a, T> {
    pub(super) points: &'a Points,
    pub(super) k: usize,
    pub(super) term: T,
}

impl<T: Term> Search<'_, T> {
    /// What `summarise` makes of each query's neighbours, which it gets nearest first.
    pub(super) fn run<S: Send>(
        &self,
        queries: &Points,
        summarise: impl Fn(&[Neighbour]) -> S + Sync,
        context: &Context,
    ) -> Result<Vec<S>> {
        let all: Vec<_> = (0..queries.view().nrows()).collect();
        let panels = Panels::new(self.points.view());
        let in_blocks = |find: &(dyn Fn(&[usize]) -> Vec<Vec<Neighbour>> + Sync)| {
            let blocks: Vec<_> = all.chunks(QUERY_BLOCK).collect();
            let summaries = context.map(
                blocks.len(),
                || (),
                |(), index| {
                    Ok(find(blocks[index]).iter().map(|found| summarise(found)).collect::<Vec<_>>())
                },
            )?;
            Ok(summaries.into_iter().flatten().collect())
        };
        if !self.tree_pays(all.len()) {
            return in_blocks(&|block| self.scan(&panels, queries, block));
        }
        // The tree is built by insertion, so sorted points would make it as deep as they are many.
        let mut rows: Vec<_> = (0..self.points.view().nrows()).collect();
        Seed(0).rng().shuffle(&mut rows);
        let shuffled = Points::select(self.points.view(), &rows);
        let shuffled = shuffled.view();
        let tree = KdTreeIndex::new(&shuffled, LEAF_SIZE, Summed(self.term))
            .map_err(|error| Error::Failed(format!("linfa-nn: {error}")))?;
        in_blocks(&|block| {
            let find = |&query: &usize| {
                self.descend(&tree, &rows, queries.get(query))
                    .unwrap_or_else(|| self.scan(&panels, queries, &[query]).remove(0))
            };
            block.iter().map(find).collect()
        })
    }

    /// Whether a tree, building included, beats the scan. The constants are measured.
    fn tree_pays(&self, queries: usize) -> bool {
        let (points, dimensions) = self.points.view().dim();
        dimensions <= 8 && queries >= 1000 && points >= (150 * (self.k + 1)) << dimensions
    }

    /// Asks the tree, whose points are `rows`. It breaks ties its own way, so a tie for the last
    /// place gives `None`.
    fn descend(
        &self,
        tree: &impl NearestNeighbourIndex<f64>,
        rows: &[usize],
        query: &[f64],
    ) -> Option<Vec<Neighbour>> {
        let mut found: Vec<_> = (tree.k_nearest(aview1(query), self.k + 1).ok()?.into_iter())
            .map(|(point, position)| Neighbour {
                sum: self.term.sum(query, point.view()),
                row: rows[position],
            })
            .collect();
        found.sort_unstable_by(|a, b| a.sum.total_cmp(&b.sum).then(a.row.cmp(&b.row)));
        let runner_up = found.pop()?;
        (found.last()?.sum < runner_up.sum).then_some(found)
    }

    /// Compares each query of `block` with every point.
    fn scan(&self, panels: &Panels, queries: &Points, block: &[usize]) -> Vec<Vec<Neighbour>> {
        let (points, dimensions) = self.points.view().dim();
        let tile = padded(TILE.div_ceil(dimensions.max(1)));
        let mut found = vec![vec![Neighbour { sum: f64::INFINITY, row: 0 }; self.k]; block.len()];
        let mut sums = vec![0.0; tile];
        for first in (0..points).step_by(tile) {
            let len = tile.min(points - first);
            for (nearest, &query) in found.iter_mut().zip(block) {
                let out = &mut sums[..padded(len)];
                let least = panels.fill_from(first, self.term, queries.get(query), out);
                if least < nearest[self.k - 1].sum {
                    out[len..].fill(f64::INFINITY);
                    admit(nearest, out.as_chunks().0, first);
                }
            }
        }
        found
    }
}

/// Inserts, in order, the rows from `first` on whose sums are less than the last of `nearest`.
fn admit(nearest: &mut [Neighbour], panels: &[[f64; PANEL]], first: usize) {
    let last = nearest.len() - 1;
    let ceiling = ceiling(panels, nearest.len());
    for (panel, sums) in panels.iter().enumerate() {
        // A bit for each candidate spares the processor a guess for each row.
        let mut lanes = lanes_at_most(sums, ceiling.min(nearest[last].sum));
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize;
            lanes &= lanes - 1;
            let (sum, mut place) = (sums[lane], last);
            if sum < nearest[last].sum {
                while place > 0 && sum < nearest[place - 1].sum {
                    nearest[place] = nearest[place - 1];
                    place -= 1;
                }
                nearest[place] = Neighbour { sum, row: first + panel * PANEL + lane };
            }
        }
    }
}

/// A value that at least `k` sums do not exceed, if one is cheap to find: the k-th smallest of the
/// lanes' minima. It spares most insertions while the list of neighbours is young.
fn ceiling(panels: &[[f64; PANEL]], k: usize) -> f64 {
    if k > PANEL || panels.len() < PANEL {
        return f64::INFINITY;
    }
    let mut minima = [f64::INFINITY; PANEL];
    for sums in panels {
        for (least, &sum) in minima.iter_mut().zip(sums) {
            *least = if sum < *least { sum } else { *least };
        }
    }
    // The bits of numbers that are not negative sort as the numbers do.
    f64::from_bits(*minima.map(f64::to_bits).select_nth_unstable(k - 1).1)
}

fn lanes_at_most(sums: &[f64; PANEL], limit: f64) -> u32 {
    (0..PANEL).fold(0, |lanes, lane| lanes | u32::from(sums[lane] <= limit) << lane)
}

/// Makes the tree order points by the very sums that the scan takes.
#[derive(Clone)]
struct Summed<T>(T);

impl<T: Term> Distance<f64> for Summed<T> {
    fn distance<D: Dimension>(&self, a: ArrayView<f64, D>, b: ArrayView<f64, D>) -> f64 {
        self.0.sum(&a, &b)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;
    use crate::simd::testing::on_every_instruction_set;
    use crate::simd::{AbsoluteGap, SquaredGap};

    /// Compares a search with sorting all points, which lie on a grid so that some tie.
    fn check(term: impl Term, shape: (usize, usize), queries: usize, k: usize, uses_tree: bool) {
        let mut rng = Seed(4).rng();
        let mut draw = |rows| {
            let x = Array2::from_shape_simple_fn((rows, shape.1), || rng.below(150) as f64 * 0.1);
            Points::new(x.view())
        };
        let (points, asked) = (&draw(shape.0), draw(queries));
        let search = Search { points, k, term };
        assert_eq!(search.tree_pays(queries), uses_tree);
        let found = on_every_instruction_set(|| {
            search.run(&asked, <[Neighbour]>::to_vec, &Context::with_idle_threads(1)).unwrap()
        });
        for query in (0..queries).step_by(queries.div_ceil(100)) {
            let mut all: Vec<_> = (0..shape.0)
                .map(|row| Neighbour { sum: term.sum(asked.get(query), points.get(row)), row })
                .collect();
            all.sort_by(|a, b| a.partial_cmp(b).unwrap());
            assert_eq!(found[query], all[..k]);
        }
    }

    #[test]
    fn the_scan_finds_what_sorting_finds() {
        check(AbsoluteGap, (7, 1), 3, 7, false);
        check(AbsoluteGap, (1500, 2), 70, 7, false);
        check(SquaredGap, (333, 20), 130, 40, false);
    }

    #[test]
    fn the_tree_finds_what_sorting_finds() {
        check(AbsoluteGap, (8000, 2), 2000, 2, true);
        check(SquaredGap, (8000, 2), 2000, 3, true);
    }
}
