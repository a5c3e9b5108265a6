//! Holds histograms and the plane to sorted lists, which are held to a plain tree in turn.

use ndarray::{Array2, Axis, s};

use super::bag::Shuffle;
use super::binned::Binning;
use super::regress::Method;
use super::{Boosting, Problem, Trees};
use crate::seed::Rng;
use crate::simd::testing::on_every_instruction_set;
use crate::trees::limits::MaxFeatures;
use crate::trees::{Limits, draw};
use crate::{Context, Learner, Metadata, Prediction, Seed, Training};

/// The first rows have labels, and train.
struct Table {
    x: Array2<f64>,
    y: Vec<u32>,
    classes: usize,
    weights: Option<Vec<f64>>,
}

impl Table {
    /// Labels follow the first feature, but for a share `noise` of them.
    fn new(x: Array2<f64>, rows: usize, classes: usize, noise: f64, rng: &mut Rng) -> Self {
        let label = |row: usize| match row {
            _ if row < classes => row,
            _ if rng.unit() < noise => rng.below(classes),
            _ => usize::from(x[[row, 0]] > 0.0),
        };
        let y = (0..rows).map(label).map(|label| label as u32).collect();
        Self { x, y, classes, weights: None }
    }

    /// Columns are constant, mostly 0, of a few values or of many.
    fn mixed(rng: &mut Rng) -> Self {
        let (rows, features) = (4 + rng.below(400), 1 + rng.below(12));
        let sparse = [0.0, 0.9][rng.below(2)];
        let levels: Vec<_> = (0..features).map(|_| [1, 3, 200, 1 << 20][rng.below(4)]).collect();
        let x = Array2::from_shape_fn((rows + 60, features), |(_, feature)| {
            let level = rng.below(levels[feature]) as f64 - levels[feature] as f64 / 2.0;
            if rng.unit() < sparse { 0.0 } else { level / 7.0 }
        });
        let mut table = Self::new(x, rows, 2 + rng.below(2), [0.01, 1.0][rng.below(2)], rng);
        let is_weighted = rng.below(3) == 0;
        let weights = (0..rows).map(|_| [1e-20, 0.3, 1.0, 7.0][rng.below(4)]);
        table.weights = is_weighted.then(|| weights.collect());
        table
    }

    fn training(&self) -> (Training<'_>, Metadata<'_>) {
        let x = self.x.slice(s![..self.y.len(), ..]);
        let metadata = Metadata { weights: self.weights.as_deref(), ..Metadata::default() };
        (Training { x, y: &self.y, classes: self.classes }, metadata)
    }

    fn problem(&self) -> Problem {
        let (training, metadata) = self.training();
        Problem::new(self.x.view(), training, metadata)
    }

    fn predict(&self, boosting: &Boosting, method: Method, seed: Seed) -> Prediction {
        boosting.boost(&self.problem(), method, seed, None, &Context::default()).unwrap()
    }

    fn fit_and_predict(&self, boosting: &Boosting, seed: Seed) -> Prediction {
        let ((training, metadata), context) = (self.training(), Context::default());
        let model = boosting.fit_with(training, metadata, seed, &context).unwrap();
        model.predict(self.x.slice(s![self.y.len().., ..]), &context).unwrap()
    }
}

/// Enough stages at a high enough rate leave nodes on each side of the limit for purity.
fn boosting(rng: &mut Rng) -> Boosting {
    Boosting {
        stages: [3, 25][rng.below(2)],
        learning_rate: [0.1, 1.0][rng.below(2)],
        subsample: [0.01, 0.3, 0.8, 1.0][rng.below(4)],
        balanced: false,
        max_bins: None,
        limits: Limits {
            max_depth: [Some(1), Some(4), None][rng.below(3)],
            min_samples_split: [2, 2, 7][rng.below(3)],
            min_samples_leaf: 1,
            max_features: [MaxFeatures::Sqrt, MaxFeatures::Share(1.0)][rng.below(2)],
        },
    }
}

#[test]
fn histograms_of_any_size_find_the_cuts_of_sorted_lists() {
    for seed in (0..120).map(Seed) {
        let rng = &mut seed.rng();
        let (table, mut boosting) = (Table::mixed(rng), boosting(rng));
        (boosting.balanced, boosting.limits.min_samples_leaf) =
            (rng.below(4) == 0, [1, 1, 3][rng.below(3)]);
        let bins = [2, 7, 40, 256][rng.below(4)];
        let method = Method::Histograms(Binning::Exact { values: bins, bins });
        let expected = table.predict(&boosting, Method::SortedLists, seed);
        let binned = on_every_instruction_set(|| table.predict(&boosting, method, seed));
        assert_eq!(binned, expected, "{seed:?}");
        assert_eq!(table.fit_and_predict(&boosting, seed), expected, "{seed:?}");
    }
}

/// The folds of some points in a plane. Values are evenly spaced, so that many a held-out one lies
/// on a threshold.
fn folds(rows: usize, count: usize, noise: f64, rng: &mut Rng) -> Vec<Table> {
    let mut x = Array2::zeros((rows, 2));
    for mut column in x.columns_mut() {
        let mut values: Vec<_> = (0..rows).map(|at| (at as f64 - 30.0) / 3.0).collect();
        rng.shuffle(&mut values);
        column.assign(&ndarray::aview1(&values));
    }
    let fold = |fold| {
        let (test, train): (Vec<_>, Vec<_>) = (0..rows).partition(|row| row % count == fold);
        Table::new(x.select(Axis(0), &[&train[..], &test].concat()), train.len(), 2, noise, rng)
    };
    (0..count).map(fold).collect()
}

#[test]
fn fits_on_a_plane_give_the_general_loops_scores_alone_and_side_by_side() {
    for seed in (0..45).map(Seed) {
        let rng = &mut seed.rng();
        // Of 319 rows in five folds, some train on 255 and one on 256, whose keys differ.
        let (rows, count) = [(82, 5), (319, 5), (512, 7)][seed.0 as usize % 3];
        let (folds, boosting) = (folds(rows, count, [0.02, 1.0][rng.below(2)], rng), boosting(rng));
        let seeds = (0..count).map(|fold| seed.nth(fold));
        let mut problems: Vec<_> = folds.iter().map(Table::problem).zip(seeds.clone()).collect();
        Problem::share(&mut problems);
        assert!(problems.iter().all(|(problem, _)| boosting.plane(problem).is_some()));

        let general =
            |(fold, seed): (&Table, _)| fold.predict(&boosting, Method::SortedLists, seed);
        let expected: Vec<_> = folds.iter().zip(seeds).map(general).collect();
        let together = || boosting.predict_held_out(&problems, &Context::default()).unwrap();
        assert_eq!(on_every_instruction_set(together), expected, "{seed:?}");
        assert_eq!(folds[0].fit_and_predict(&boosting, seed.nth(0)), expected[0], "{seed:?}");
    }
}

#[test]
fn a_tree_on_a_plane_may_have_more_leaves_than_a_byte_can_number() {
    let (seed, context) = (Seed(1), Context::default());
    let rng = &mut seed.rng();
    let folds = folds(512, 30, 1.0, rng);
    let mut boosting = Boosting { stages: 5, learning_rate: 0.3, subsample: 0.9, ..boosting(rng) };
    (boosting.limits.max_depth, boosting.limits.min_samples_split) = (None, 2);
    let mut problems: Vec<_> = folds[..3].iter().map(|fold| (fold.problem(), seed)).collect();
    Problem::share(&mut problems);

    let mut trees = Trees::new();
    let expected: Vec<_> = (problems.iter())
        .map(|(fold, _)| {
            boosting.boost(fold, Method::SortedLists, seed, Some(&mut trees), &context)
        })
        .collect::<Result<_, _>>()
        .unwrap();
    assert!(trees.iter().any(|(tree, _)| tree.leaves() > 256));
    assert_eq!(boosting.predict_held_out(&problems, &context).unwrap(), expected);
    assert_eq!(folds[0].fit_and_predict(&boosting, seed), expected[0]);
}

#[test]
fn the_shuffle_makes_the_plain_draws() {
    for (rows, share) in [(1, 0.5), (10, 0.5), (1001, 0.3), (1001, 0.8), (70_000, 0.6), (9, 1.0)] {
        let (seed, size) = (Seed(rows as u64), Shuffle::new(rows, share).size);
        let mut expected = Vec::from_iter(0..rows);
        if 2 * size <= rows {
            (0..size).for_each(|at| expected.swap(at, at + draw(seed, at, rows - at)));
        } else {
            (size..rows).rev().for_each(|at| expected.swap(at, draw(seed, at, at + 1)));
        }
        let shuffled = on_every_instruction_set(|| {
            let mut shuffled = Vec::from_iter(0..rows);
            Shuffle::new(rows, share).apply(seed, &mut shuffled);
            shuffled
        });
        assert_eq!(shuffled, expected);
    }
}
