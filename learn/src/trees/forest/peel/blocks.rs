//! One feature's sorted list of a large node, summed in blocks that stay true as rows leave.
//!
//! The sums bound the gain of every cut in a block, by the argument in `forest::large`.

use std::ops::Range;

/// The class and the weight of each row in a tree. They are read in no order, so they are small.
pub(super) struct Entries<'a> {
    /// A class, and how often the row was drawn.
    pub(super) tags: Vec<[u8; 2]>,
    /// On a grid. `None` if all are 1.
    pub(super) weights: Option<&'a [f64]>,
}

impl Entries<'_> {
    #[inline(always)]
    pub(super) fn at(&self, row: u32) -> (usize, f64) {
        let [class, count] = self.tags[row as usize];
        let weight = self.weights.map_or(1.0, |weights| weights[row as usize]);
        (usize::from(class), f64::from(count) * weight)
    }
}

#[derive(Clone, Default)]
pub(super) struct Blocks {
    /// Where each block starts in the list, then the list's length. No block parts equal values.
    starts: Vec<usize>,
    /// The lowest value of each.
    lows: Vec<f32>,
    /// A line for each class, for all classes, and for the number of rows. Entry `b + 1` of a line
    /// is the sum in block `b`.
    sums: Vec<f64>,
    /// The same lines, where entry `b` is the sum before block `b`.
    before: Vec<f64>,
    /// For each block, the estimate of the cut after it, and the most that a cut in it can have.
    cuts: Vec<f64>,
    pub(super) bounds: Vec<f64>,
    classes: usize,
}

impl Blocks {
    pub(super) fn fill(&mut self, list: &[u32], column: &[f32], entries: &Entries, classes: usize) {
        // This balances the time to bound all blocks with the time to scan a few.
        self.divide(list, column, ((list.len() * classes).isqrt() / 8).max(16));
        let line = self.starts.len();
        self.classes = classes;
        self.sums.clear();
        self.sums.resize((classes + 2) * line, 0.0);
        for block in 0..line - 1 {
            let rows = &list[self.places(block)];
            let (sums, mut weight) = (&mut self.sums[block + 1..], 0.0);
            let entries = rows.iter().map(|&row| entries.at(row));
            if classes == 2 {
                let mut positive = 0.0;
                for (class, own) in entries {
                    weight += own;
                    positive += own * class as f64;
                }
                (sums[0], sums[line]) = (weight - positive, positive);
            } else {
                for (class, own) in entries {
                    weight += own;
                    sums[class * line] += own;
                }
            }
            (sums[classes * line], sums[(classes + 1) * line]) = (weight, rows.len() as f64);
        }
    }

    /// A block has at most `size` rows, unless they are all equal.
    fn divide(&mut self, list: &[u32], column: &[f32], size: usize) {
        let value = |&row: &u32| column[row as usize];
        self.starts.clear();
        self.lows.clear();
        let mut rest = list;
        while let Some(low) = rest.first().map(value) {
            self.starts.push(list.len() - rest.len());
            self.lows.push(low);
            let len = match rest.get(size).map(value) {
                None => rest.len(),
                Some(next) if value(&rest[size - 1]) < next => size,
                Some(next) if low < next => rest[..size].partition_point(|row| value(row) < next),
                Some(_) => rest.partition_point(|row| value(row) == low),
            };
            rest = &rest[len..];
        }
        self.starts.push(list.len());
    }

    #[inline(always)]
    pub(super) fn places(&self, block: usize) -> Range<usize> {
        self.starts[block]..self.starts[block + 1]
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, value: f32, (class, weight): (usize, f64)) {
        let (line, after) = (self.starts.len(), self.lows.partition_point(|&low| low <= value));
        self.sums[class * line + after] -= weight;
        self.sums[self.classes * line + after] -= weight;
        self.sums[(self.classes + 1) * line + after] -= 1.0;
    }

    /// As of the last [`Self::estimate`].
    #[inline(always)]
    pub(super) fn weight_before(&self, block: usize, class: usize) -> f64 {
        self.before[class * self.starts.len() + block]
    }

    /// As of the last [`Self::estimate`].
    #[inline(always)]
    pub(super) fn rows_before(&self, block: usize) -> usize {
        self.weight_before(block, self.classes + 1) as usize
    }

    /// Sets `bounds`, and returns the highest estimate of a cut between blocks that leaves `least`
    /// rows on each side.
    #[inline(always)]
    pub(super) fn estimate(&mut self, least: usize) -> f64 {
        let (line, blocks, classes) = (self.starts.len(), self.lows.len(), self.classes);
        self.before.resize(self.sums.len(), 0.0);
        for (before, sums) in self.before.chunks_mut(line).zip(self.sums.chunks(line)) {
            let mut running = 0.0;
            for (before, sum) in before.iter_mut().zip(sums) {
                running += sum;
                *before = running;
            }
        }
        for estimates in [&mut self.cuts, &mut self.bounds] {
            estimates.clear();
            estimates.resize(blocks, 0.0);
        }
        let (cuts, bounds) = (&mut self.cuts[..blocks], &mut self.bounds[..blocks]);
        let line_of = |index: usize| &self.before[index * line..][..blocks + 1];
        let (weights, rows) = (line_of(classes), line_of(classes + 1));
        let greater = |a: f64, b: f64| if a > b { a } else { b };
        // The terms of two classes are equal, so one will do.
        let terms = if classes == 2 { 1 } else { classes };
        for owns in (0..terms).map(line_of).filter(|owns| owns[blocks] > 0.0) {
            let (total, weight) = (owns[blocks], weights[blocks]);
            let term = |own: f64, left: f64| {
                let excess = own * (weight - left) - (total - own) * left;
                excess * excess / greater(left * (weight - left), f64::MIN_POSITIVE)
            };
            for block in 0..blocks {
                let (own, own_after) = (owns[block], owns[block + 1]);
                let (left, left_after) = (weights[block], weights[block + 1]);
                let (within, after) = (own_after - own, term(own_after, left_after));
                let corners =
                    greater(term(own_after, left + within), term(own, left_after - within));
                cuts[block] += after;
                bounds[block] += greater(corners, greater(term(own, left), after));
            }
        }
        let allowed = least as f64..=rows[blocks] - least as f64;
        let cuts = cuts.iter().zip(&rows[1..]).filter(|(_, left)| allowed.contains(*left));
        cuts.fold(0.0, |highest, (&cut, _)| greater(cut, highest))
    }
}
