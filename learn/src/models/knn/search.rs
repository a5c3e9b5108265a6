//! Finds nearest neighbours, with linfa-nn's k-d tree where there are many points in few
//! dimensions and by a [`Scan`] elsewhere. Both give the same neighbours, bit for bit.

use linfa_nn::distance::Distance;
use linfa_nn::{KdTreeIndex, NearestNeighbourIndex};
use ndarray::{ArrayView, Dimension, aview1};

use super::Metric;
use super::scan::Scan;
use crate::simd::Points;
use crate::{Context, Error, Result, Seed};

/// Queries that pass over a tile of points together, while it is in the processor's cache. Behind
/// a sieve each query reads little of a tile, so it takes more of them to pay for fetching it.
const QUERY_BLOCK: usize = 64;
const SIFTED_QUERY_BLOCK: usize = 512;
const LEAF_SIZE: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) struct Neighbour {
    /// The sum of the metric's terms: the Manhattan distance, or the square of the Euclidean.
    pub(super) sum: f64,
    pub(super) row: usize,
}

/// Gives the neighbours of some queries.
type Find<'a> = &'a (dyn Fn(&[usize]) -> Result<Vec<Vec<Neighbour>>> + Sync);

/// A search for the `k` nearest of at least as many `points`.
#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    pub(super) points: &'a Points,
    pub(super) k: usize,
    pub(super) metric: Metric,
}

impl Search<'_> {
    /// What `summarise` makes of each query's neighbours, which it gets nearest first.
    pub(super) fn run<S: Send>(
        &self,
        queries: &Points,
        summarise: impl Fn(&[Neighbour]) -> S + Sync,
        context: &Context,
    ) -> Result<Vec<S>> {
        let all: Vec<_> = (0..queries.view().nrows()).collect();
        let uses_tree = self.tree_pays(all.len());
        let sifts = !uses_tree && self.sieve_pays(all.len());
        let scan = Scan::new(*self, sifts);
        let in_blocks = |find: Find| {
            let blocks: Vec<_> =
                all.chunks(if sifts { SIFTED_QUERY_BLOCK } else { QUERY_BLOCK }).collect();
            let summaries = context.map_indices(blocks.len(), |index| {
                Ok(find(blocks[index])?.iter().map(|found| summarise(found)).collect::<Vec<_>>())
            })?;
            Ok(summaries.into_iter().flatten().collect())
        };
        if !uses_tree {
            return in_blocks(&|block| scan.find(queries, block, context));
        }
        // The tree is built by insertion, so sorted points would make it as deep as they are many.
        let mut rows: Vec<_> = (0..self.points.view().nrows()).collect();
        Seed(0).rng().shuffle(&mut rows);
        let shuffled = Points::select(self.points.view(), &rows);
        let shuffled = shuffled.view();
        let tree = KdTreeIndex::new(&shuffled, LEAF_SIZE, self.metric)
            .map_err(|error| Error::Failed(format!("linfa-nn: {error}")))?;
        in_blocks(&|block| {
            let find = |&query: &usize| match self.descend(&tree, &rows, queries.get(query)) {
                Some(found) => Ok(found),
                None => Ok(scan.find(queries, &[query], context)?.remove(0)),
            };
            block.iter().map(find).collect()
        })
    }

    /// Whether a tree, building included, beats the scan. The constants are measured.
    fn tree_pays(&self, queries: usize) -> bool {
        let (points, dimensions) = self.points.view().dim();
        dimensions <= 8 && queries >= 1000 && points >= (150 * (self.k + 1)) << dimensions
    }

    /// Whether a sieve, rounding included, beats exact sums alone. It needs most points to be far
    /// from a query, and a few dozen steps of its grid for each feature.
    fn sieve_pays(&self, queries: usize) -> bool {
        let (points, dimensions) = self.points.view().dim();
        (4..=768).contains(&dimensions) && queries >= 128 && points >= 1536.max(128 * self.k)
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
                sum: self.metric.sum(query, point.view()),
                row: rows[position],
            })
            .collect();
        found.sort_unstable_by(|a, b| a.sum.total_cmp(&b.sum).then(a.row.cmp(&b.row)));
        let runner_up = found.pop()?;
        (found.last()?.sum < runner_up.sum).then_some(found)
    }
}

/// Makes the tree order points by the very sums that the scan takes.
impl Distance<f64> for Metric {
    fn distance<D: Dimension>(&self, a: ArrayView<f64, D>, b: ArrayView<f64, D>) -> f64 {
        self.sum(&a, &b)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;
    use crate::simd::testing::on_every_instruction_set;

    /// Turns a number from 0 to 1 and a column into a value.
    type Spread = fn(f64, usize) -> f64;

    const WITH_TIES: Spread = |unit, _| (unit * 150.0).floor() * 0.1;

    #[derive(Debug, PartialEq)]
    enum Way {
        Scan,
        Sieve,
        Tree,
    }

    /// Compares a search by each metric with sorting all points.
    fn check(spread: Spread, shape: (usize, usize), queries: usize, k: usize, way: &Way) {
        let mut rng = Seed(4).rng();
        let mut draw = |rows| {
            let x = Array2::from_shape_fn((rows, shape.1), |(_, at)| spread(rng.unit(), at));
            Points::new(x.view())
        };
        let (points, asked) = (&draw(shape.0), draw(queries));
        for metric in [Metric::Manhattan, Metric::Euclidean] {
            let search = Search { points, k, metric };
            assert_eq!(search.tree_pays(queries), *way == Way::Tree);
            assert_eq!(search.sieve_pays(queries), *way == Way::Sieve);
            let found = on_every_instruction_set(|| {
                search.run(&asked, <[Neighbour]>::to_vec, &Context::with_idle_threads(1)).unwrap()
            });
            for query in (0..queries).step_by(queries.div_ceil(150)) {
                let mut all: Vec<_> = (0..shape.0)
                    .map(|row| Neighbour {
                        sum: metric.sum(asked.get(query), points.get(row)),
                        row,
                    })
                    .collect();
                all.sort_by(|a, b| a.partial_cmp(b).unwrap());
                assert_eq!(found[query], all[..k]);
            }
        }
    }

    #[test]
    fn the_scan_finds_what_sorting_finds() {
        check(WITH_TIES, (7, 1), 3, 7, &Way::Scan);
        check(WITH_TIES, (1500, 2), 70, 7, &Way::Scan);
        check(WITH_TIES, (333, 20), 600, 40, &Way::Scan);
    }

    #[test]
    fn the_sieve_loses_no_neighbour_however_the_values_are_spread() {
        let spreads: [Spread; 8] = [
            WITH_TIES,
            |unit, _| f64::from(unit < 0.1),
            |unit, _| 1.0 / (unit - 0.5).powi(3),
            |unit, _| if unit < 0.001 { -1e150 } else { unit },
            |unit, column| if column == 1 { unit.round() * 3e4 } else { unit },
            |unit, _| 1e15 + unit,
            |unit, _| unit * 1e-160,
            |_, _| 1.0,
        ];
        for spread in spreads {
            check(spread, (2203, 4), 130, 7, &Way::Sieve);
            check(spread, (1600, 33), 129, 1, &Way::Sieve);
        }
    }

    #[test]
    fn the_tree_finds_what_sorting_finds() {
        check(WITH_TIES, (8000, 2), 2000, 2, &Way::Tree);
    }
}
