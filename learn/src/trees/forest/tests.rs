//! Holds every way of growing a forest to a plain recursive tree, bit for bit.

use ndarray::{Array2, s};

use super::extra::threshold_at;
use super::*;
use crate::simd::testing::on_every_instruction_set;
use crate::trees::columns::threshold_between;
use crate::trees::criterion::Weighted;
use crate::trees::draws::{FeatureOrder, draw_unit};
use crate::trees::limits::MaxFeatures;

/// Random rows, of which the last are held out, and random settings.
struct Case {
    x: Array2<f64>,
    y: Vec<u32>,
    classes: usize,
    forest: Forest,
    seed: Seed,
}

impl Case {
    /// Columns are constant, few-valued, continuous or mostly zero. Labels follow the last column,
    /// but for a share that is noise.
    fn new(number: usize, cuts: Cuts) -> Self {
        let seed = Seed(number as u64);
        let mut rng = seed.rng();
        let rows = [2, 10, 200, 1200][number % 4] + rng.below([8, 70, 500, 2000][number % 4]);
        let features = 1 + rng.below([4, 12][number / 4 % 2]);
        let classes = [2, 2, 2, 3, 4, 9, 20, 50][rng.below(8)].min(rows);
        let kinds: Vec<_> = (0..features)
            .map(|_| ([1, 2, 5, 200, 600, 1 << 20, 1 << 20][rng.below(7)], rng.below(5) == 0))
            .collect();
        let x = Array2::from_shape_fn((rows + 20, features), |(_, feature)| match kinds[feature] {
            (_, true) if rng.below(4) > 0 => 0.0,
            (levels, _) => rng.below(levels) as f64 / levels as f64 - 0.5,
        });
        let noise = [0.02, 0.2, 1.0][rng.below(3)];
        let label = |row: usize| match row {
            _ if row < classes => row,
            _ if rng.unit() < noise => rng.below(classes),
            _ => ((x[[row, features - 1]] + 0.5) * classes as f64) as usize,
        } as u32;
        let y = (0..rows).map(label).collect();
        let limits = Limits {
            max_depth: [Some(1), Some(5), None, None, None][rng.below(5)],
            min_samples_split: [2, 2, 2, 7][rng.below(4)],
            min_samples_leaf: [1, 1, 1, 3, 40][rng.below(5)],
            max_features: MaxFeatures::Count(1 + rng.below(features + 1)),
        };
        let (bootstrap, balanced) = (rng.below(3) > 0, rng.below(4) == 0);
        let forest = Forest { trees: 2, cuts, bootstrap, balanced, limits };
        Self { x, y, classes, forest, seed }
    }

    fn training(&self) -> Training<'_> {
        Training { x: self.x.slice(s![..self.y.len(), ..]), y: &self.y, classes: self.classes }
    }

    fn draws(&self) -> Draws {
        Draws::new(&self.forest, self.training(), Metadata::default(), self.seed)
    }

    fn shares(&self, trees: Result<Vec<VotingTree>>) -> Array2<f64> {
        let model = FittedForest { trees: trees.unwrap(), classes: self.classes };
        model.predict(self.x.view(), &Context::default()).unwrap().scores.values().clone()
    }

    fn depth_first_shares(&self) -> Array2<f64> {
        let context = Context::default();
        self.shares(self.forest.grow_depth_first(self.training(), &self.draws(), &context))
    }

    fn presorted_shares(&self) -> Array2<f64> {
        self.shares(self.forest.grow_presorted(self.training(), &self.draws(), &Context::default()))
    }

    fn plain_shares(&self) -> Array2<f64> {
        let (draws, mut counts) = (self.draws(), vec![1.0; self.y.len()]);
        let mut shares = Array2::zeros((self.x.nrows(), self.classes));
        for index in 0..self.forest.trees {
            draws.count(index, &mut counts);
            let (weights, seed) = (draws.weigh(&counts).collect(), draws.features.nth(index));
            let bag: Vec<_> = (0..counts.len()).filter(|&row| counts[row] > 0.0).collect();
            let all: Vec<_> = (0..self.x.nrows()).collect();
            PlainTree { case: self, weights, seed }.grow(&bag, &all, (0, 0), &mut shares);
        }
        shares / self.forest.trees as f64
    }
}

/// The textbook tree: at every node it sorts by each feature that it draws.
struct PlainTree<'a> {
    case: &'a Case,
    weights: Vec<f64>,
    seed: Seed,
}

/// A gain, which is 0 for a cut that is not allowed, and a threshold.
type PlainCut = (u64, f32);

impl PlainTree<'_> {
    fn value(&self, row: usize, feature: usize) -> f32 {
        self.case.x[[row, feature]] as f32
    }

    fn totals(&self, rows: &[usize]) -> Vec<f64> {
        let mut totals = vec![0.0; self.case.classes];
        for &row in rows {
            totals[self.case.y[row] as usize] += self.weights[row];
        }
        totals
    }

    fn allows(&self, left: usize, rows: usize) -> bool {
        left.min(rows - left) >= self.case.forest.limits.min_samples_leaf
    }

    fn best_of_all(&self, sorted: &[usize], feature: usize) -> PlainCut {
        let totals = self.totals(sorted);
        let weight: f64 = totals.iter().sum();
        let (mut lefts, mut best) = (vec![0.0; totals.len()], (0, 0.0));
        let mut squares = [0.0, totals.iter().map(|total| total * total).sum()];
        for (pair, rows) in sorted.windows(2).zip(1..) {
            let (class, moved) = (self.case.y[pair[0]] as usize, self.weights[pair[0]]);
            squares[0] += moved * (2.0 * lefts[class] + moved);
            squares[1] -= moved * (2.0 * (totals[class] - lefts[class]) - moved);
            lefts[class] += moved;
            let left: f64 = lefts.iter().sum();
            let gain = match lefts[..] {
                [_, target] => Weighted { weight: left, target }.gain(weight, totals[1] / weight),
                _ => (squares[0] * (weight - left) + squares[1] * left) / (left * (weight - left)),
            };
            let gain = gain.to_bits() | Keys::new(self.case.y.len()).mask;
            let (low, high) = (self.value(pair[0], feature), self.value(pair[1], feature));
            if low < high && self.allows(rows, sorted.len()) && gain > best.0 {
                best = (gain, threshold_between(low, high));
            }
        }
        best
    }

    fn at_random(&self, sorted: &[usize], feature: usize, share: f64) -> PlainCut {
        let value = |place: usize| self.value(sorted[place], feature);
        let threshold = threshold_at(share, value(0), value(sorted.len() - 1));
        let left = sorted.partition_point(|&row| self.value(row, feature) <= threshold);
        let purity = |rows| {
            let totals = self.totals(rows);
            totals.iter().map(|total| total * total).sum::<f64>() / totals.iter().sum::<f64>()
        };
        let gain = purity(&sorted[..left]) + purity(&sorted[left..]);
        (gain.to_bits() * u64::from(self.allows(left, sorted.len())), threshold)
    }

    fn best_cut(&self, bag: &[usize], (start, depth): (usize, usize)) -> Option<(usize, f32)> {
        let (Forest { limits, cuts, .. }, features) = (self.case.forest, self.case.x.ncols());
        let is_pair = bag.len() == 2 && depth > 0;
        let tried = limits.features_tried(features);
        let mut order = FeatureOrder::new(features, tried);
        let seed = FeatureOrder::node_seed(self.seed, start, bag.len());
        let (mut best, mut best_gain, mut may_stop) = (None, 0, false);
        for turn in 0..features {
            if may_stop && (turn >= tried || is_pair) {
                break;
            }
            let (feature, mut sorted) = (order.feature(seed, turn), bag.to_vec());
            sorted.sort_by(|&a, &b| self.value(a, feature).total_cmp(&self.value(b, feature)));
            if self.value(sorted[0], feature) == self.value(sorted[bag.len() - 1], feature) {
                continue;
            }
            let (gain, threshold) = match cuts {
                Cuts::All => self.best_of_all(&sorted, feature),
                Cuts::OneAtRandom => {
                    self.at_random(&sorted, feature, draw_unit(seed, features + turn))
                }
            };
            may_stop |= gain > 0 || matches!(cuts, Cuts::OneAtRandom);
            if gain > best_gain {
                (best, best_gain) = (Some((feature, threshold)), gain);
            }
        }
        best
    }

    /// Adds the votes of this subtree to the `shares` of `all` the rows that reach it.
    fn grow(&self, bag: &[usize], all: &[usize], at: (usize, usize), shares: &mut Array2<f64>) {
        let ((start, depth), totals) = (at, self.totals(bag));
        let weight: f64 = totals.iter().sum();
        if bag.len() >= self.case.forest.limits.rows_to_split(depth)
            && !totals.contains(&weight)
            && let Some((feature, threshold)) = self.best_cut(bag, at)
        {
            let [(left, right), (all_left, all_right)]: [(Vec<_>, Vec<_>); 2] = [bag, all]
                .map(|rows| rows.iter().partition(|&&row| self.value(row, feature) <= threshold));
            self.grow(&left, &all_left, (start, depth + 1), shares);
            self.grow(&right, &all_right, (start + left.len(), depth + 1), shares);
            return;
        }
        for &row in all {
            for (class, total) in totals.iter().enumerate() {
                shares[[row, class]] += total / weight;
            }
        }
    }
}

#[test]
fn both_growers_make_the_plain_random_forest() {
    for case in (0..160).map(|number| Case::new(number, Cuts::All)) {
        let plain = case.plain_shares();
        assert!(on_every_instruction_set(|| case.presorted_shares()) == plain, "{:?}", case.seed);
        if case.draws().weights().is_none() {
            let depth_first = on_every_instruction_set(|| case.depth_first_shares());
            assert!(depth_first == plain, "{:?}", case.seed);
        }
    }
}

#[test]
fn extra_trees_are_the_plain_ones() {
    for case in (0..80).map(|number| Case::new(number, Cuts::OneAtRandom)) {
        let shares = on_every_instruction_set(|| case.depth_first_shares());
        assert!(shares == case.plain_shares(), "{:?}", case.seed);
    }
}

#[test]
fn many_rows_are_predicted_as_few_are_whatever_the_threads() {
    let case = Case::new(7, Cuts::OneAtRandom);
    let context = Context::with_idle_threads(2);
    let model = case.forest.fit(case.training(), case.seed, &context).unwrap();
    let rows: Vec<_> = (0..20_000).map(|row| row % case.x.nrows()).collect();
    let many = model.predict(case.x.select(ndarray::Axis(0), &rows).view(), &context).unwrap();
    assert!(many.scores.values() == case.plain_shares().select(ndarray::Axis(0), &rows));
}
