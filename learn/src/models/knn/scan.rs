//! Compares each query with every point, a tile of points at a time. Where a [`Sieve`] pays, exact
//! sums are taken only for the panels that it lets through.

use super::Metric;
use super::search::{Neighbour, Search};
use super::sieve::{GROUP, Sieve};
use crate::simd::{AbsoluteGap, PANEL, Panels, Points, SquaredGap};
use crate::{Context, Result};

/// The values in a tile, which stays in the processor's cache: 16 KiB, as numbers or as codes.
const EXACT_TILE: usize = 2048;
const SIFTED_TILE: usize = 8192;
/// The sieve has a bit for each panel of a tile.
const MOST_SIFTED_PANELS: usize = u64::BITS as usize;

pub(super) struct Scan<'a> {
    search: Search<'a>,
    panels: Panels,
    sieve: Option<Sieve>,
}

impl<'a> Scan<'a> {
    pub(super) fn new(search: Search<'a>, sifts: bool) -> Self {
        let sieve = sifts.then(|| Sieve::new(search.points, search.metric)).flatten();
        Self { search, panels: Panels::new(search.points.view()), sieve }
    }

    /// The neighbours of each query of `block`, nearest first.
    pub(super) fn find(
        &self,
        queries: &Points,
        block: &[usize],
        context: &Context,
    ) -> Result<Vec<Vec<Neighbour>>> {
        let (k, (points, dimensions)) = (self.search.k, self.search.points.view().dim());
        let (panels, per_panel) = (points.div_ceil(PANEL), PANEL * dimensions.max(1));
        let tile = match self.sieve {
            Some(_) => SIFTED_TILE.div_ceil(per_panel).min(MOST_SIFTED_PANELS),
            None => EXACT_TILE.div_ceil(per_panel),
        };
        let groups: Vec<_> = (self.sieve.iter())
            .flat_map(|sieve| block.chunks(GROUP).map(|members| sieve.group(queries, members)))
            .collect();
        let mut found = vec![vec![Neighbour { sum: f64::INFINITY, row: 0 }; k]; block.len()];
        let mut sums = vec![[0.0; PANEL]; tile];
        for first in (0..panels).step_by(tile) {
            context.check()?;
            let count = tile.min(panels - first);
            let Some(sieve) = &self.sieve else {
                for (nearest, &query) in found.iter_mut().zip(block) {
                    self.compare(queries.get(query), first, &mut sums[..count], nearest);
                }
                continue;
            };
            for ((found, members), group) in
                found.chunks_mut(GROUP).zip(block.chunks(GROUP)).zip(&groups)
            {
                let reach = std::array::from_fn(|at| found.get(at).map_or(0.0, |it| it[k - 1].sum));
                let passed = sieve.sift(group, reach, first, count);
                for ((nearest, &query), passed) in found.iter_mut().zip(members).zip(passed) {
                    for (start, len) in runs_of_ones(passed) {
                        self.compare(queries.get(query), first + start, &mut sums[..len], nearest);
                    }
                }
            }
        }
        Ok(found)
    }

    /// Offers `nearest` the points of as many panels as there are `sums`, from panel `first` on.
    fn compare(
        &self,
        query: &[f64],
        first: usize,
        sums: &mut [[f64; PANEL]],
        nearest: &mut [Neighbour],
    ) {
        let (first, out) = (first * PANEL, sums.as_flattened_mut());
        let least = match self.search.metric {
            Metric::Manhattan => self.panels.fill_from(first, AbsoluteGap, query, out),
            Metric::Euclidean => self.panels.fill_from(first, SquaredGap, query, out),
        };
        if least < nearest[nearest.len() - 1].sum {
            let len = out.len().min(self.search.points.view().nrows() - first);
            out[len..].fill(f64::INFINITY);
            admit(nearest, sums, first);
        }
    }
}

/// The first bit and the length of each run.
fn runs_of_ones(mut bits: u64) -> impl Iterator<Item = (usize, usize)> {
    std::iter::from_fn(move || {
        let start = (bits != 0).then(|| bits.trailing_zeros())?;
        let len = (bits >> start).trailing_ones();
        bits &= bits.wrapping_add(1 << start);
        Some((start as usize, len as usize))
    })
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
