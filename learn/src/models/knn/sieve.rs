//! Rules out most panels of points by their distances on a [`Grid`], in 16-bit lanes.
//!
//! Both metrics come down to an *overlap* of two points' codes, which takes two instructions for a
//! vector of features: |a - b| = a + b - 2 min(a, b), and (a - b)² = a² + b² - 2ab. A point's *size*
//! is its overlap with itself, so the sum between two points is their sizes less twice their overlap.

use pulp::bytemuck::{cast, cast_slice, cast_slice_mut};
use pulp::{Arch, Simd, WithSimd};

use super::Metric;
use super::grid::Grid;
use crate::simd::{Aligned, PANEL, Points, instruction_set};

/// The queries that are sifted together.
pub(super) const GROUP: usize = 4;

/// The codes of two features.
type Pair = i32;

/// One number for each point of a panel.
type Lanes = Aligned<[i32; PANEL]>;

pub(super) struct Sieve {
    grid: Grid,
    metric: Metric,
    pairs: usize,
    /// Panel after panel: half the points' sizes, rounded down, and then each pair.
    panels: Vec<Lanes>,
    greatest_residual: f64,
}

/// Up to [`GROUP`] queries on the grid.
pub(super) struct Group {
    pairs: Vec<[Pair; GROUP]>,
    sizes: [i32; GROUP],
    residuals: [f64; GROUP],
}

impl Sieve {
    pub(super) fn new(points: &Points, metric: Metric) -> Option<Self> {
        let (count, dimensions) = points.view().dim();
        let (grid, pairs) = (Grid::new(points.view(), metric)?, dimensions.div_ceil(2));
        let mut panels = vec![Aligned([0; PANEL]); count.div_ceil(PANEL) * (pairs + 1)];
        let (mut codes, mut greatest_residual) = (vec![0; pairs], 0.0);
        for point in 0..count {
            let residual = grid.encode(points.get(point), cast_slice_mut(&mut codes));
            greatest_residual = residual.max(greatest_residual);
            let (panel, half_size) = (point / PANEL * (pairs + 1), size(metric, &codes) / 2);
            for (lanes, &number) in panels[panel..].iter_mut().zip([half_size].iter().chain(&codes))
            {
                lanes.0[point % PANEL] = number;
            }
        }
        Some(Self { grid, metric, pairs, panels, greatest_residual })
    }

    pub(super) fn group(&self, queries: &Points, members: &[usize]) -> Group {
        let pairs = vec![[0; GROUP]; self.pairs];
        let mut group = Group { pairs, sizes: [0; GROUP], residuals: [0.0; GROUP] };
        let mut codes = vec![0; self.pairs];
        for (member, &query) in members.iter().enumerate() {
            group.residuals[member] =
                self.grid.encode(queries.get(query), cast_slice_mut(&mut codes));
            group.sizes[member] = size(self.metric, &codes);
            for (pairs, &pair) in group.pairs.iter_mut().zip(&codes) {
                pairs[member] = pair;
            }
        }
        group
    }

    /// For each query, a bit for each of `count` panels from `first` on. It is set if the panel has
    /// a point whose exact sum is within the query's `reach`, and seldom otherwise.
    pub(super) fn sift(
        &self,
        group: &Group,
        reach: [f64; GROUP],
        first: usize,
        count: usize,
    ) -> [u64; GROUP] {
        let limits = std::array::from_fn(|member| {
            let residuals = group.residuals[member] + self.greatest_residual;
            (self.grid.limit(reach[member], residuals) - group.sizes[member]).div_euclid(2) + 1
        });
        let panels = &self.panels[first * (self.pairs + 1)..][..count * (self.pairs + 1)];
        let tile = Tile { panels, queries: &group.pairs, limits, metric: self.metric };
        // pulp has no portable name for x86's sum of two products.
        match (self.metric, instruction_set()) {
            #[cfg(target_arch = "x86_64")]
            (Metric::Euclidean, Arch::V3(simd)) => simd.vectorize(
                #[inline(always)]
                || tile.sift(simd, Products(simd)),
            ),
            #[cfg(target_arch = "x86_64")]
            (Metric::Euclidean, Arch::V4(simd)) => simd.vectorize(
                #[inline(always)]
                || tile.sift(simd, Products(simd)),
            ),
            (_, any) => Arch::dispatch(any, tile),
        }
    }
}

fn size(metric: Metric, pairs: &[Pair]) -> i32 {
    cast_slice::<_, u16>(pairs).iter().map(|&code| metric.term(f64::from(code)) as i32).sum()
}

/// Takes the overlaps of a vector of pairs with another.
trait Overlap<S: Simd>: Copy {
    fn of(self, simd: S, a: S::i32s, b: S::i32s) -> S::i32s;

    /// The overlaps, from the sum of what [`Self::of`] gave.
    #[inline(always)]
    fn total(self, _: S, sums: S::i32s) -> S::i32s {
        sums
    }
}

/// The two halves of a lane keep a sum each, and the grid is such that neither overflows.
#[derive(Clone, Copy)]
struct Minima;

impl<S: Simd> Overlap<S> for Minima {
    #[inline(always)]
    fn of(self, simd: S, a: S::i32s, b: S::i32s) -> S::i32s {
        if size_of::<S::u16s>() == size_of::<S::i32s>() {
            return cast(simd.min_u16s(cast(a), cast(b)));
        }
        each_pair::<S>(a, b, |a, b| cast([a[0].min(b[0]), a[1].min(b[1])]))
    }

    #[inline(always)]
    fn total(self, _: S, sums: S::i32s) -> S::i32s {
        each_pair::<S>(sums, sums, |sums, _| i32::from(sums[0]) + i32::from(sums[1]))
    }
}

#[derive(Clone, Copy)]
struct Products<Instructions>(Instructions);

impl<S: Simd> Overlap<S> for Products<()> {
    #[inline(always)]
    fn of(self, _: S, a: S::i32s, b: S::i32s) -> S::i32s {
        let product = |a: u16, b: u16| i32::from(a) * i32::from(b);
        each_pair::<S>(a, b, |a, b| product(a[0], b[0]) + product(a[1], b[1]))
    }
}

#[cfg(target_arch = "x86_64")]
impl Overlap<pulp::x86::V3> for Products<pulp::x86::V3> {
    #[inline(always)]
    fn of(self, simd: pulp::x86::V3, a: pulp::i32x8, b: pulp::i32x8) -> pulp::i32x8 {
        simd.multiply_wrapping_add_adjacent_i16x16(cast(a), cast(b))
    }
}

#[cfg(target_arch = "x86_64")]
impl Overlap<pulp::x86::V4> for Products<pulp::x86::V4> {
    #[inline(always)]
    fn of(self, simd: pulp::x86::V4, a: pulp::i32x16, b: pulp::i32x16) -> pulp::i32x16 {
        simd.multiply_wrapping_add_adjacent_i16x32(cast(a), cast(b))
    }
}

#[inline(always)]
fn each_pair<S: Simd>(a: S::i32s, b: S::i32s, f: impl Fn([u16; 2], [u16; 2]) -> i32) -> S::i32s {
    let (mut a, b) = ([a], [b]);
    let halves = |pair: i32| [pair as u16, (pair >> 16) as u16];
    for (a, &b) in cast_slice_mut::<_, i32>(&mut a).iter_mut().zip(cast_slice::<_, i32>(&b)) {
        *a = f(halves(*a), halves(b));
    }
    a[0]
}

struct Tile<'a> {
    panels: &'a [Lanes],
    queries: &'a [[Pair; GROUP]],
    /// A point passes if half its size, less the overlap, is below this.
    limits: [i32; GROUP],
    metric: Metric,
}

impl WithSimd for Tile<'_> {
    type Output = [u64; GROUP];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        match self.metric {
            Metric::Manhattan => self.sift(simd, Minima),
            Metric::Euclidean => self.sift(simd, Products(())),
        }
    }
}

impl Tile<'_> {
    #[inline(always)]
    fn sift<S: Simd>(self, simd: S, overlap: impl Overlap<S>) -> [u64; GROUP] {
        let mut passed = [0; GROUP];
        for (place, panel) in self.panels.chunks_exact(self.queries.len() + 1).enumerate() {
            let mut sums = [[simd.splat_i32s(0); PANEL]; GROUP];
            for (points, queries) in panel[1..].iter().zip(self.queries) {
                for (sums, &query) in sums.iter_mut().zip(queries) {
                    let query = simd.splat_i32s(query);
                    for (sum, &points) in sums.iter_mut().zip(S::as_simd_i32s(&points.0).0) {
                        *sum = simd.add_i32s(*sum, overlap.of(simd, query, points));
                    }
                }
            }
            let mut signs = [simd.splat_u32s(0); GROUP];
            for member in 0..GROUP {
                let limit = simd.splat_i32s(self.limits[member]);
                for (&sum, &half_size) in sums[member].iter().zip(S::as_simd_i32s(&panel[0].0).0) {
                    let excess = simd.sub_i32s(half_size, overlap.total(simd, sum));
                    signs[member] = simd.or_u32s(signs[member], cast(simd.sub_i32s(excess, limit)));
                }
            }
            if any_negative::<S>(signs.into_iter().fold(signs[0], |a, b| simd.or_u32s(a, b))) {
                for (passed, signs) in passed.iter_mut().zip(signs) {
                    *passed |= u64::from(any_negative::<S>(signs)) << place;
                }
            }
        }
        passed
    }
}

#[inline(always)]
fn any_negative<S: Simd>(lanes: S::u32s) -> bool {
    cast_slice::<_, i32>(&[lanes]).iter().fold(0, |signs, lane| signs | lane) < 0
}
