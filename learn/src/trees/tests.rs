//! Holds the tuned growers and kernels to a plain recursive tree, and to each other.

use ndarray::Array2;

use super::columns::{Columns, Sorted, threshold_between};
use super::criterion::{Grid, Variance};
use super::draws::FeatureOrder;
use super::grow::Grower;
use super::limits::MaxFeatures;
use super::tree::Tree;
use super::{Boosting, Cuts, Forest, Limits};
use crate::seed::Rng;
use crate::simd::testing::on_every_instruction_set;
use crate::{Context, Learner, Metadata, Prediction, Seed, Training};

/// Random rows and settings. Some columns are constant, and some have few values.
struct Case {
    x: Array2<f64>,
    y: Vec<u32>,
    classes: usize,
    limits: Limits,
    seed: Seed,
    rng: Rng,
}

fn cases(count: usize) -> impl Iterator<Item = Case> {
    (0..count).map(|number| {
        let seed = Seed(number as u64);
        let mut rng = seed.rng();
        let rows = 4 + rng.below([8, 70, 900][number % 3]);
        let (features, classes) = (1 + rng.below(5), [2, 2, 3, 4][rng.below(4)]);
        let levels: Vec<_> =
            (0..features).map(|_| [1, 3, 3 * rows, 1 << 20][rng.below(4)]).collect();
        let x = Array2::from_shape_fn((rows + 20, features), |(_, feature)| {
            (rng.below(levels[feature]) as f64 - levels[feature] as f64 / 2.0) / 7.0
        });
        let y = (0..rows)
            .map(|row| if row < classes { row } else { rng.below(classes) } as u32)
            .collect();
        let limits = Limits {
            max_depth: [Some(1), Some(4), None, None][rng.below(4)],
            min_samples_split: [2, 2, 7][rng.below(3)],
            min_samples_leaf: [1, 1, 3][rng.below(3)],
            max_features: MaxFeatures::Count(1 + rng.below(features)),
        };
        Case { x, y, classes, limits, seed, rng }
    })
}

impl Case {
    fn training(&self) -> Training<'_> {
        let x = self.x.slice(ndarray::s![..self.y.len(), ..]);
        Training { x, y: &self.y, classes: self.classes }
    }

    fn boosting(&mut self) -> Boosting {
        Boosting {
            stages: 6,
            learning_rate: 0.7,
            subsample: [0.2, 0.7, 1.0][self.rng.below(3)],
            balanced: self.rng.below(2) == 0,
            max_bins: [None, None, Some(16)][self.rng.below(3)],
            limits: self.limits,
        }
    }

    fn forest(&mut self) -> Forest {
        let (balanced, limits) = (self.rng.below(2) == 0, self.limits);
        let cuts = [Cuts::All, Cuts::OneAtRandom][self.rng.below(2)];
        Forest { trees: 6, cuts, bootstrap: true, balanced, limits }
    }

    fn predict_weighted(&self, learner: &dyn Learner, weights: &[f64]) -> Prediction {
        let metadata = Metadata { weights: Some(weights), ..Metadata::default() };
        let context = Context::default();
        let model = learner.fit_with(self.training(), metadata, self.seed, &context).unwrap();
        model.predict(self.x.view(), &context).unwrap()
    }

    /// The prediction for every row, of which the last are held out.
    fn predict(&self, learner: &dyn Learner, context: &Context) -> Prediction {
        let model = learner.fit(self.training(), self.seed, context).unwrap();
        model.predict(self.x.view(), context).unwrap()
    }
}

/// The textbook tree: it sorts at every node, and sums each side of each cut afresh.
struct PlainTree<'a> {
    case: &'a Case,
    targets: &'a [f64],
    /// The rows that end in each leaf, whether they trained or not.
    leaves: Vec<Vec<usize>>,
}

impl PlainTree<'_> {
    fn value(&self, row: usize, feature: usize) -> f64 {
        f64::from(self.case.x[[row, feature]] as f32)
    }

    fn mean(&self, rows: &[usize]) -> f64 {
        rows.iter().map(|&row| self.targets[row]).sum::<f64>() / rows.len() as f64
    }

    /// Friedman's improvement, the feature and the threshold of the best cut.
    fn best_cut(&self, bag: &[usize], start: usize) -> Option<(f64, usize, f64)> {
        let (limits, features) = (self.case.limits, self.case.x.ncols());
        let tried = limits.features_tried(features);
        let mut order = FeatureOrder::new(features, tried);
        let mut best: Option<(f64, usize, f64)> = None;
        for turn in 0..features {
            if turn >= tried && best.is_some() {
                break;
            }
            let feature =
                order.feature(FeatureOrder::node_seed(self.case.seed, start, bag.len()), turn);
            let mut rows = bag.to_vec();
            rows.sort_by(|&a, &b| self.value(a, feature).total_cmp(&self.value(b, feature)));
            for cut in limits.min_samples_leaf..=rows.len() - limits.min_samples_leaf {
                let (left, right) = rows.split_at(cut);
                let (low, high) =
                    (self.value(rows[cut - 1], feature), self.value(rows[cut], feature));
                let gain = (self.mean(left) - self.mean(right)).powi(2)
                    * (left.len() * right.len()) as f64;
                if low < high && best.is_none_or(|(best, ..)| gain > best * (1.0 + 1e-12)) {
                    best = Some((gain, feature, (low + high) / 2.0));
                }
            }
        }
        best
    }

    fn grow(&mut self, bag: &[usize], all: Vec<usize>, start: usize, depth: usize) {
        let mean = self.mean(bag);
        let error: f64 = bag.iter().map(|&row| (self.targets[row] - mean).powi(2)).sum();
        let may_split = bag.len() >= self.case.limits.rows_to_split(depth)
            && error / bag.len() as f64 > f64::EPSILON;
        let Some((_, feature, threshold)) = may_split.then(|| self.best_cut(bag, start)).flatten()
        else {
            return self.leaves.push(all);
        };
        let part = |rows: &[usize]| -> (Vec<_>, Vec<_>) {
            rows.iter().partition(|&&row| self.value(row, feature) <= threshold)
        };
        let ((left, right), (all_left, all_right)) = (part(bag), part(&all));
        self.grow(&left, all_left, start, depth + 1);
        self.grow(&right, all_right, start + left.len(), depth + 1);
    }
}

#[test]
fn the_grower_parts_rows_as_the_plain_tree_does() {
    let mut most_leaves = 0;
    for mut case in cases(150) {
        let rows = case.y.len();
        let grid = Grid::new(rows as f64);
        // Targets this faint leave some nodes on each side of the limit for purity.
        let scale = [1.0, 1.0, 1e-7][case.rng.below(3)];
        let targets: Vec<_> =
            (0..rows).map(|_| grid.round(scale * (case.rng.unit() - 0.5))).collect();
        let bag: Vec<_> = (0..rows).filter(|&row| row == 0 || case.rng.below(5) > 0).collect();
        let mut counts = vec![0.0; rows.next_power_of_two()];
        bag.iter().for_each(|&row| counts[row] = 1.0);

        let data = Sorted::new(Columns::new(case.x.view()), rows);
        let mut leaves = on_every_instruction_set(|| {
            let mut grower = Grower::new(&data, case.limits, Variance::new(rows));
            grower.criterion.targets[..rows].copy_from_slice(&targets);
            let (mut tree, mut of_row) = (Tree::default(), vec![0; data.columns.padded_rows()]);
            grower.grow(&counts, case.seed, &mut tree, |_, _| ());
            tree.route(&data.columns, &mut of_row);
            let mut leaves = vec![Vec::new(); tree.leaves()];
            (0..case.x.nrows()).for_each(|row| leaves[of_row[row] as usize].push(row));
            leaves
        });

        let mut plain = PlainTree { case: &case, targets: &targets, leaves: Vec::new() };
        plain.grow(&bag, (0..case.x.nrows()).collect(), 0, 0);
        leaves.sort();
        plain.leaves.sort();
        assert_eq!(leaves, plain.leaves, "{:?}", case.seed);
        most_leaves = most_leaves.max(leaves.len());
    }
    assert!(most_leaves > 300, "no tree was large enough to be walked");
}

#[test]
fn every_instruction_set_gives_the_same_bits() {
    for mut case in cases(90) {
        for learner in [&case.boosting() as &dyn Learner, &case.forest()] {
            on_every_instruction_set(|| case.predict(learner, &Context::default()));
        }
    }
}

#[test]
fn weights_of_one_change_no_forest_and_their_unit_changes_no_tree() {
    for mut case in cases(30) {
        let (boosting, forest) = (case.boosting(), case.forest());
        let ones = vec![1.0; case.y.len()];
        assert_eq!(
            case.predict_weighted(&forest, &ones),
            case.predict(&forest, &Context::default())
        );
        let weights: Vec<_> = ones.iter().map(|_| 0.1 + case.rng.unit()).collect();
        for learner in [&boosting as &dyn Learner, &forest] {
            let [tiny, huge] = [2f64.powi(-90), 2f64.powi(90)].map(|unit| {
                case.predict_weighted(learner, &Vec::from_iter(weights.iter().map(|w| w * unit)))
            });
            assert_eq!(tiny, huge, "{:?}", case.seed);
        }
    }
}

#[test]
fn weights_too_light_for_the_grid_still_give_probabilities() {
    for mut case in cases(60) {
        let mut weight = || [1e-20, 1.0, 1e20][case.rng.below(3)];
        let weights: Vec<_> = case.y.iter().map(|_| weight()).collect();
        for learner in [&case.boosting() as &dyn Learner, &case.forest()] {
            let scores = case.predict_weighted(learner, &weights).scores;
            let is_whole = |row: ndarray::ArrayView1<f64>| (row.sum() - 1.0).abs() < 1e-9;
            assert!(scores.values().rows().into_iter().all(is_whole), "{:?}", case.seed);
        }
    }
}

#[test]
fn a_full_extra_tree_fits_its_rows_even_between_neighbouring_floats() {
    let mut case = cases(1).next().unwrap();
    let value = |row: usize| f64::from(f32::from_bits(1f32.to_bits() + row as u32));
    case.x = Array2::from_shape_fn((60, 4), |(row, feature)| value(row * (feature / 3)));
    (case.y, case.classes) = ((0..60).map(|row| row % 3).collect(), 3);
    let (max_depth, max_features) = (None, MaxFeatures::Count(1));
    let limits = Limits { max_depth, min_samples_split: 2, min_samples_leaf: 1, max_features };
    let tree =
        Forest { trees: 1, cuts: Cuts::OneAtRandom, bootstrap: false, balanced: false, limits };
    assert_eq!(case.predict(&tree, &Context::default()).labels, case.y);
}

#[test]
fn idle_threads_do_not_change_a_forest() {
    for mut case in cases(9) {
        let forest = Forest { trees: 60, ..case.forest() };
        let helped = case.predict(&forest, &Context::with_idle_threads(3));
        assert_eq!(helped, case.predict(&forest, &Context::default()));
    }
}

#[test]
fn with_a_bin_for_each_value_histograms_fit_the_training_rows_as_exact_splits_do() {
    for mut case in cases(90).filter(|case| case.y.len() <= 256) {
        let exact = Boosting { subsample: 1.0, balanced: true, max_bins: None, ..case.boosting() };
        let [exact, binned] = [None, Some(256)].map(|max_bins| {
            let prediction = case.predict(&Boosting { max_bins, ..exact }, &Context::default());
            prediction.scores.values().slice(ndarray::s![..case.y.len(), ..]).to_owned()
        });
        assert_eq!(binned, exact, "{:?}", case.seed);
    }
}

#[test]
fn four_bins_allow_cuts_only_at_the_quartiles() {
    let mut case = cases(1).next().unwrap();
    case.x = Array2::from_shape_fn((100, 1), |(row, _)| (row * row) as f64);
    (case.y, case.classes) = ((0..100).map(|row| u32::from(row * row % 97 > row)).collect(), 2);
    case.limits.max_depth = None;
    let boosting = Boosting { subsample: 1.0, max_bins: Some(4), ..case.boosting() };
    let prediction = case.predict(&boosting, &Context::default());
    let scores = prediction.scores.values().column(1);
    let jumps: Vec<_> = (1..100).filter(|&row| scores[row] != scores[row - 1]).collect();
    assert_eq!(jumps, [25, 50, 75]);
}

#[test]
fn a_threshold_parts_even_neighbouring_floats() {
    for low in [f32::MIN, -1.0, -1e-45, 0.0, 1e-45, 1.0, 1.0f32.next_up(), f32::MAX.next_down()] {
        assert_eq!(threshold_between(low, low.next_up()), low);
    }
    assert_eq!(threshold_between(f32::MIN, f32::MAX), 0.0);
}
