//! The best cut of each feature of a group, all lanes at once.

use std::ops::Range;

use super::criterion::Criterion;
use super::histogram::Line;
use super::lanes::{LANES, Lanes, Vectors};
use super::sums::Sums;

/// Enough to choose evenly among any cuts.
pub(super) const DRAW_BITS: i32 = 12;

/// For each lane, the first cut with the highest score.
#[derive(Debug, Default, PartialEq)]
pub(super) struct BestCuts {
    /// Their bits, which sort as they do, since none is negative. It is 0 if no cut was tried.
    pub(super) scores: Lanes,
    pub(super) cuts: Lanes,
}

/// Evenly spaced cuts from a random start.
#[derive(Clone, Copy)]
pub(super) struct Sampling {
    /// The most cuts of one feature, from 1 to 256.
    pub(super) tries: i32,
    /// For each lane, [`DRAW_BITS`] random bits.
    pub(super) draws: Lanes,
}

/// The node must have enough rows and hessian for two sides.
pub(super) struct Scan<'a, V> {
    pub(super) vectors: V,
    pub(super) criterion: Criterion,
    /// The group's part of the node's histogram.
    pub(super) below: &'a [Line],
    pub(super) total: Sums,
    /// Rows of the first bin that go right whatever the cut.
    pub(super) moved: &'a Line,
}

impl<V: Vectors> Scan<'_, V> {
    /// Looks among the first `bins` of each lane.
    #[inline(always)]
    pub(super) fn best(&self, bins: Lanes, sampling: Option<Sampling>) -> BestCuts {
        let (v, allowed) = (self.vectors, self.allowed(bins));
        let mut best = BestCuts::default();
        let counts = v.sub(allowed.end, allowed.start);
        if let Some(sampling) = sampling
            && counts.into_iter().fold(0, i32::max) > sampling.tries
        {
            self.try_some(&allowed, sampling, &mut best);
            return best;
        }
        let has_cuts = v.greater(counts, [0; LANES]);
        let first = v.max(allowed.start, v.unless(has_cuts, [i32::MAX; LANES]));
        let first = first.into_iter().fold(i32::MAX, i32::min);
        let end = v.and(has_cuts, allowed.end).into_iter().fold(0, i32::max);
        let mut cuts = [first; LANES];
        for line in self.below.get(first as usize..end as usize).unwrap_or_default() {
            self.try_line(line, cuts, &allowed, &mut best);
            cuts = v.add(cuts, [1; LANES]);
        }
        best
    }

    /// The cuts that leave enough on both sides. Rows and hessians only rise from bin to bin, so
    /// counting finds where they pass each limit.
    #[inline(always)]
    fn allowed(&self, bins: Lanes) -> Range<Lanes> {
        let (v, Criterion { least_rows, least_hessian, .. }) = (self.vectors, self.criterion);
        let Line { rows: moved_rows, hessians: moved_hessians, .. } = *self.moved;
        let limits = [
            least_rows,
            least_hessian,
            self.total.rows - least_rows + 1,
            self.total.hessian - least_hessian + 1,
        ];
        let mut under = [[0; LANES]; 4];
        for line in self.below {
            let left = [v.sub(line.rows, moved_rows), v.sub(line.hessians, moved_hessians)];
            for at in 0..4 {
                under[at] = v.sub(under[at], v.greater([limits[at]; LANES], left[at % 2]));
            }
        }
        v.max(under[0], under[1])..v.min(v.min(under[2], under[3]), bins)
    }

    #[inline(always)]
    fn try_some(&self, allowed: &Range<Lanes>, sampling: Sampling, best: &mut BestCuts) {
        /// Vectors cannot divide integers, but a reciprocal of so many bits does it exactly here.
        const BITS: i32 = 20;
        let (v, Sampling { tries, draws }) = (self.vectors, sampling);
        let counts = v.max(v.sub(allowed.end, allowed.start), [0; LANES]);
        let scaled = v.mul(v.add(counts, [tries - 1; LANES]), [(1 << BITS) / tries + 1; LANES]);
        let strides = v.shift_right(scaled, [BITS; LANES]);
        let offsets = v.shift_right(v.mul(draws, strides), [DRAW_BITS; LANES]);
        let (mut cuts, last) = (v.add(allowed.start, offsets), self.below.len() - 1);
        for _ in 0..tries {
            let line = Line::from_fn(
                #[inline(always)]
                |lane| self.below[last.min(cuts[lane] as usize)].get(lane),
            );
            self.try_line(&line, cuts, allowed, best);
            cuts = v.add(cuts, strides);
        }
    }

    /// [`Criterion::score`] in each lane, whose `cuts` must rise from call to call.
    #[inline(always)]
    fn try_line(&self, line: &Line, cuts: Lanes, allowed: &Range<Lanes>, best: &mut BestCuts) {
        let (v, l2) = (self.vectors, [self.criterion.l2; LANES]);
        let g_left = v.sub(line.gradients, self.moved.gradients);
        let h_left = v.sub(line.hessians, self.moved.hessians);
        let g_right = v.to_floats(v.sub([self.total.gradient; LANES], g_left));
        let h_right = v.add_floats(v.to_floats(v.sub([self.total.hessian; LANES], h_left)), l2);
        let (g_left, h_left) = (v.to_floats(g_left), v.add_floats(v.to_floats(h_left), l2));
        let of_left = v.mul_floats(v.mul_floats(g_left, g_left), h_right);
        let of_right = v.mul_floats(v.mul_floats(g_right, g_right), h_left);
        let scores = v.div_floats(v.add_floats(of_left, of_right), v.mul_floats(h_left, h_right));

        let is_allowed = v.unless(v.greater(allowed.start, cuts), v.greater(allowed.end, cuts));
        let scores = v.and(is_allowed, pulp::cast(scores));
        best.cuts = v.max(best.cuts, v.and(v.greater(scores, best.scores), cuts));
        best.scores = v.max(best.scores, scores);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seed;
    use crate::hgb::lanes::with_vectors;
    use crate::simd::testing::on_every_instruction_set;

    #[test]
    fn each_lane_finds_the_cut_that_a_plain_search_does() {
        let mut rng = Seed(6).rng();
        let criterion = Criterion::with_minimums(4, 300);
        for case in 0..300 {
            let widest = 2 + rng.below(255);
            let bins: Lanes = std::array::from_fn(|_| 1 + rng.below(widest) as i32);
            let (mut below, mut total) = (vec![[Sums::default(); LANES]; widest], Sums::default());
            for _ in 0..30 + rng.below(200) {
                let (gradient, hessian) = (rng.below(201) as i32 - 100, 20 + rng.below(50) as i32);
                let row = Sums { gradient, hessian, rows: 1 };
                total = total + row;
                for (lane, &bins) in bins.iter().enumerate() {
                    for line in &mut below[rng.below(bins as usize)..] {
                        line[lane] = line[lane] + row;
                    }
                }
            }
            let below: Vec<_> = below.iter().map(|line| Line::from_fn(|lane| line[lane])).collect();
            let moved = if case % 2 == 0 { &below[0] } else { &Line::EMPTY };
            let draws = std::array::from_fn(|_| rng.below(1 << DRAW_BITS) as i32);
            let sampling =
                (case % 3 > 0).then(|| Sampling { tries: 1 + rng.below(40) as i32, draws });

            let mut plain = BestCuts::default();
            for lane in 0..LANES {
                let left = |cut: i32| below[cut as usize].get(lane) - moved.get(lane);
                let allows =
                    |&cut: &i32| criterion.allows(left(cut)) && criterion.allows(total - left(cut));
                let allowed: Vec<_> = (0..bins[lane]).filter(allows).collect();
                let stride =
                    sampling.map_or(1, |s| allowed.len().div_ceil(s.tries as usize).max(1));
                let first = (draws[lane] as usize * stride) >> DRAW_BITS;
                for &cut in allowed.iter().skip(first).step_by(stride) {
                    let score = criterion.score(left(cut), total - left(cut)).to_bits() as i32;
                    if score > plain.scores[lane] {
                        (plain.scores[lane], plain.cuts[lane]) = (score, cut);
                    }
                }
            }
            let best = on_every_instruction_set(|| {
                with_vectors!(|vectors| {
                    Scan { vectors, criterion, below: &below, total, moved }.best(bins, sampling)
                })
            });
            assert_eq!(best, plain, "case {case}");
        }
    }
}
