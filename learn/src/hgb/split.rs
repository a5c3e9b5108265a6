//! The best split of a leaf, from its histogram.

use std::ops::Range;

use super::bins::Kind;
use super::booster::Problem;
use super::draw_below;
use super::sums::{Sums, Units};
use super::tree::Rule;
use crate::Seed;
use crate::simd::vectorized;

/// The least hessian of a leaf, as in LightGBM and scikit-learn.
const LEAST_HESSIAN: f64 = 1e-3;
/// Without L2, the Newton step for a rare class can overshoot so far that boosting never recovers.
const LONGEST_STEP: f64 = 2.0;
/// A category with fewer of a leaf's rows than this is not picked for a set.
const FEWEST_CATEGORY_ROWS: usize = 10;
/// What is added to a category's hessian when they are sorted, to keep small ones from the ends.
const CATEGORY_SMOOTHING: f64 = 10.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub(super) gain: f32,
    pub(super) feature: usize,
    pub(super) rule: Rule,
    pub(super) left: Sums,
}

/// The parameters of a split, in the units of one tree.
pub(super) struct Criterion<'a> {
    problem: &'a Problem<'a>,
    l2: f32,
    smoothing: f32,
    least_hessian: i32,
    least_rows: usize,
    /// The same as `l2`, but exact.
    step_l2: f64,
    step_factor: f64,
}

impl<'a> Criterion<'a> {
    pub(super) fn new(problem: &'a Problem<'a>, units: Units) -> Self {
        let settings = problem.settings;
        let in_units = |hessian: f64| hessian / problem.loss.heaviest / units.hessian;
        // Beyond this a penalty dwarfs every hessian, and would only make gains overflow.
        let capped = |penalty: f64| in_units(penalty).min(1e12) as f32;
        Self {
            problem,
            l2: capped(settings.l2),
            smoothing: capped(CATEGORY_SMOOTHING),
            least_hessian: (in_units(LEAST_HESSIAN).ceil() as i32).max(1),
            least_rows: settings.limits.min_samples_leaf,
            step_l2: in_units(settings.l2),
            step_factor: -settings.learning_rate * units.gradient / units.hessian,
        }
    }

    /// What a leaf adds to the scores of its rows.
    pub(super) fn step(&self, leaf: Sums) -> f32 {
        if leaf.hessian() < self.least_hessian {
            return 0.0;
        }
        let newton = f64::from(leaf.gradient()) / (f64::from(leaf.hessian()) + self.step_l2);
        (self.step_factor * newton).clamp(-LONGEST_STEP, LONGEST_STEP) as f32
    }

    /// The best split with any gain, among the features and cuts that `seed` draws.
    pub(super) fn best(&self, histogram: &[Sums], total: Sums, seed: Seed) -> Option<Candidate> {
        let Problem { settings, columns, layout, .. } = self.problem;
        let gradient = total.gradient() as f32;
        let unsplit = gradient * gradient / (total.hessian() as f32 + self.l2);
        let tries = settings.rows_per_cut.map(|rows| total.rows().div_ceil(rows));
        let mut search = Search { criterion: self, total, tries, score: unsplit, best: None };
        let mut to_draw = settings.limits.features_tried(columns.len());
        vectorized(
            #[inline(always)]
            || {
                for (feature, column) in columns.iter().enumerate() {
                    let seed = seed.nth(feature);
                    if draw_below(seed, columns.len() - feature) < to_draw {
                        to_draw -= 1;
                        let below = &histogram[layout.bins_of(feature)];
                        match column.kind {
                            Kind::Ordered => search.try_order(feature, below, seed.nth(0)),
                            Kind::Unordered => search.try_sets(feature, below),
                        }
                    }
                }
            },
        );
        let (feature, rule, left) = search.best?;
        Some(Candidate { gain: search.score - unsplit, feature, rule, left })
    }

    #[inline(always)]
    fn allows(&self, side: Sums) -> bool {
        (side.rows() >= self.least_rows) & (side.hessian() >= self.least_hessian)
    }
}

/// The search through one leaf's features. Each is given as `below`: its cumulative histogram.
struct Search<'a> {
    criterion: &'a Criterion<'a>,
    total: Sums,
    /// How many cuts of a feature to try, if not all.
    tries: Option<usize>,
    /// The score to beat.
    score: f32,
    best: Option<(usize, Rule, Sums)>,
}

impl Search<'_> {
    /// Σ G² / (H + λ) over both sides, with one division.
    #[inline(always)]
    fn score_of(&self, left: Sums) -> f32 {
        let (right, l2) = (self.total - left, self.criterion.l2);
        let (g_left, h_left) = (left.gradient() as f32, left.hessian() as f32 + l2);
        let (g_right, h_right) = (right.gradient() as f32, right.hessian() as f32 + l2);
        (g_left * g_left * h_right + g_right * g_right * h_left) / (h_left * h_right)
    }

    /// Tries missing values on each side. If the leaf has none, later ones go with most rows.
    #[inline(always)]
    fn try_order(&mut self, feature: usize, below: &[Sums], seed: Seed) {
        let missing = below[0];
        if let Some(cut) = self.better_cut(below, Sums::default(), seed) {
            let left = below[usize::from(cut)];
            let goes_right = missing.rows() == 0 && 2 * left.rows() <= self.total.rows();
            let rule = if goes_right { Rule::AboveOrMissing(cut) } else { Rule::Above(cut) };
            self.best = Some((feature, rule, left));
        }
        if missing.rows() > 0 {
            if let Some(cut) = self.better_cut(below, missing, seed) {
                let left = below[usize::from(cut)] - missing;
                self.best = Some((feature, Rule::AboveOrMissing(cut), left));
            }
            // A draw of cuts may pass over this one, which is like no other.
            self.try_one(feature, Rule::Above(0), missing);
        }
    }

    /// The first best cut if it beats the score so far, with the rows of `moved` sent right.
    #[inline(always)]
    fn better_cut(&mut self, below: &[Sums], moved: Sums, seed: Seed) -> Option<u8> {
        let allowed = self.allowed_cuts(below, moved)?;
        let stride = self.tries.map_or(1, |tries| allowed.len().div_ceil(tries));
        if stride > 1 {
            let mut best = None;
            for cut in (allowed.start + draw_below(seed, stride)..allowed.end).step_by(stride) {
                let score = self.score_of(below[cut] - moved);
                if score > self.score {
                    (self.score, best) = (score, Some(cut as u8));
                }
            }
            return best;
        }
        // No score is negative, so their bits sort as they do, and a maximum of those vectorises.
        let bits = |&left: &Sums| self.score_of(left - moved).to_bits();
        let mut highest = 0;
        for left in &below[allowed.clone()] {
            highest = highest.max(bits(left));
        }
        if highest <= self.score.to_bits() {
            return None;
        }
        let cut = allowed.start + below[allowed].iter().position(|left| bits(left) == highest)?;
        self.score = f32::from_bits(highest);
        Some(cut as u8)
    }

    /// The cuts that leave enough on both sides, if there are any.
    #[inline(always)]
    fn allowed_cuts(&self, below: &[Sums], moved: Sums) -> Option<Range<usize>> {
        let start = below.partition_point(|&left| !self.criterion.allows(left - moved));
        let end = below.partition_point(|&left| self.criterion.allows(self.total - left + moved));
        (start < end).then_some(start..end)
    }

    /// Sorts the categories by their steps (Fisher, 1958), and sets apart up to half of them from
    /// either end. Those too small to sort stay with the rest.
    fn try_sets(&mut self, feature: usize, below: &[Sums]) {
        let mut categories = Vec::with_capacity(below.len());
        let mut previous = Sums::default();
        for (bin, &cumulative) in below.iter().enumerate() {
            let sums = cumulative - std::mem::replace(&mut previous, cumulative);
            if sums.rows() >= FEWEST_CATEGORY_ROWS {
                let hessian = (sums.hessian() as f32 + self.criterion.smoothing).max(1.0);
                categories.push((sums.gradient() as f32 / hessian, bin, sums));
            }
        }
        categories.sort_by(|a, b| a.0.total_cmp(&b.0));
        for _ in 0..2 {
            let (mut set, mut left) = (0, self.total);
            for &(_, bin, sums) in &categories[..categories.len().div_ceil(2)] {
                (set, left) = (set | 1 << bin, left - sums);
                self.try_one(feature, Rule::Among(set), left);
            }
            categories.reverse();
        }
    }

    #[inline(always)]
    fn try_one(&mut self, feature: usize, rule: Rule, left: Sums) {
        if self.criterion.allows(left) && self.criterion.allows(self.total - left) {
            let score = self.score_of(left);
            if score > self.score {
                (self.score, self.best) = (score, Some((feature, rule, left)));
            }
        }
    }
}
