//! How often equally good models are called different, how often noise is said to beat guessing, and
//! how often a real difference is found. Small learners are fitted on the product's own splits, and
//! ranked by every measure. `--nocapture` prints the rates, and `BAKEOFF_TRIALS` sharpens them.

use bakeoff_shared::data::Dataset;
use bakeoff_shared::learn::{Order, Seed, Split, Splitter};
use bakeoff_shared::{FoldRow, Protocol};
use ndarray::Array2;

use super::*;
use crate::FileDesign;
use crate::stats::LEVEL;
use crate::testing::{Dice, add_folds, fold, generated, on_file, table};

const TRIALS: u64 = 150;

/// In these, noise and the baseline are equally good.
const AT_CHANCE: [Measure; 4] =
    [Measure::BALANCED_ACCURACY, Measure::KAPPA, Measure::MCC, Measure::ROC_AUC];

#[derive(Clone, Copy)]
pub(super) struct Study {
    pub(super) rows: usize,
    /// One row in this many is positive; with groups, one group.
    pub(super) rarity: usize,
    pub(super) rows_per_group: usize,
    /// Features are rounded to multiples of this.
    pub(super) grain: f64,
    pub(super) learner: Rule,
    pub(super) splitting: Splitting,
}

#[derive(Clone, Copy)]
pub(super) enum Rule {
    /// A normal law for each class, with this prior for the positive one, or else its share.
    Means(Option<f64>),
    /// The class of the nearest training row.
    Nearest,
}

#[derive(Clone, Copy)]
pub(super) enum Splitting {
    Folds {
        folds: usize,
        repetitions: usize,
    },
    HoldOuts(usize),
    /// One hold-out of each of this many independent samples.
    DataSets(usize),
}

pub(super) const PLAIN: Study = Study {
    rows: 100,
    rarity: 2,
    rows_per_group: 1,
    grain: 1e-9,
    learner: Rule::Means(None),
    splitting: Splitting::Folds { folds: 5, repetitions: 3 },
};

impl Study {
    /// Two learners have a feature each, in which the classes are `shifts` apart.
    pub(super) fn run(self, seed: u64, shifts: [f64; 2], with_baseline: bool) -> Table {
        let (protocol, repetitions) = match self.splitting {
            Splitting::Folds { repetitions, .. } => (Protocol::Kfold, repetitions),
            Splitting::HoldOuts(count) | Splitting::DataSets(count) => (Protocol::Holdout, count),
        };
        let (mut table, mut dice) = (table(protocol), Dice::new(seed));
        let mut data = self.draw(&mut dice, shifts);
        table.add_design("file", FileDesign::of(&data, &[], None));
        for repetition in 0..repetitions {
            let splits = self.split(&data, Seed(seed).nth(repetition));
            let models = [("a", Some(0)), ("b", Some(1)), ("majority", None)];
            for &(model, feature) in &models[..2 + usize::from(with_baseline)] {
                let row = match self.splitting {
                    Splitting::DataSets(_) => generated(repetition, model, 0.0, &[]),
                    _ => on_file("file", repetition, model, 0.0),
                };
                let folds = splits.iter().map(|split| self.fit(&data, feature, split)).collect();
                add_folds(&mut table, row, folds);
            }
            if let Splitting::DataSets(_) = self.splitting {
                data = self.draw(&mut dice, shifts);
            }
        }
        table
    }

    fn draw(self, dice: &mut Dice, shifts: [f64; 2]) -> Dataset {
        let groups: Vec<u32> =
            (0..self.rows).map(|row| (row / self.rows_per_group) as u32).collect();
        let labels: Vec<u32> =
            groups.iter().map(|&g| (g % self.rarity as u32 == 0).into()).collect();
        let is_grouped = self.rows_per_group > 1;
        let of_group = Array2::from_shape_simple_fn((self.rows, 2), || dice.bell());
        let features = Array2::from_shape_fn((self.rows, 2), |(row, feature)| {
            let own = if is_grouped { 0.5 * dice.bell() } else { 0.0 };
            let shift = shifts[feature] * f64::from(labels[row]);
            let value = shift + of_group[[groups[row] as usize, feature]] + own;
            (value / self.grain).round() * self.grain
        });
        let classes = vec!["no".into(), "yes".into()];
        Dataset {
            features,
            columns: Vec::new(),
            labels,
            classes,
            groups: is_grouped.then_some(groups),
        }
    }

    fn split(self, data: &Dataset, seed: Seed) -> Vec<Split> {
        let splitter =
            |order| Splitter { labels: &data.labels, groups: data.groups.as_deref(), order };
        match self.splitting {
            Splitting::Folds { folds, .. } => {
                splitter(Order::Stratified).kfold(folds, seed).unwrap()
            }
            _ => vec![splitter(Order::Shuffled).holdout(0.25, seed).unwrap()],
        }
    }

    /// With no feature, it is the baseline.
    fn fit(self, data: &Dataset, feature: Option<usize>, split: &Split) -> FoldRow {
        let x = data.features.column(feature.unwrap_or(0)).to_vec();
        let (mut sums, mut sizes) = ([0.0; 2], [1e-9; 2]);
        for &row in &split.train {
            sums[data.labels[row] as usize] += x[row];
            sizes[data.labels[row] as usize] += 1.0;
        }
        let share = sizes[1] / (sizes[0] + sizes[1]);
        let probability = |&row: &usize| match (feature, self.learner) {
            (None, _) => share,
            (_, Rule::Means(prior)) => {
                let distance = |class: usize| (x[row] - sums[class] / sizes[class]).powi(2) / 2.0;
                let prior = prior.unwrap_or(share);
                1.0 / (1.0 + (1.0 / prior - 1.0) * (distance(1) - distance(0)).exp())
            }
            (_, Rule::Nearest) => {
                let distance = |&&other: &&usize| (x[other] - x[row]).abs().to_bits();
                0.1 + 0.8
                    * f64::from(data.labels[*split.train.iter().min_by_key(distance).unwrap()])
            }
        };
        let truth: Vec<u32> = split.test.iter().map(|&row| data.labels[row]).collect();
        fold(split.train.len(), &truth, &split.test.iter().map(probability).collect::<Vec<_>>())
    }

    #[track_caller]
    fn check(self, name: &str) {
        let trials = trials();
        let differ = |ranking: &Ranking| ranking.pairs.any_differ();
        let equal = worst(trials, |seed| self.run(seed, [1.0, 1.0], false), differ);
        let misleads = |ranking: &Ranking| {
            let are_equal = |pair: &[usize; 2]| {
                AT_CHANCE.contains(&ranking.measure)
                    || pair.iter().all(|&place| !ranking.models[place].is_baseline())
            };
            let mut equals = pairs::places(ranking.models.len()).filter(are_equal);
            ranking.beats_guessing() == Some(true)
                || equals.any(|[a, b]| ranking.pairs.outcome(a, b) != Outcome::Level)
        };
        let noise = worst(trials, |seed| self.run(seed, [0.0, 0.0], true), misleads);
        let is_found = |&seed: &u64| {
            let ranking = Ranking::of(self.run(seed, [3.5, 0.0], false));
            differ(&ranking) && ranking.beats_guessing() == Some(true)
        };
        let found = (0..trials / 5).filter(is_found).count() as f64 / (trials / 5) as f64;
        println!("{name}: equal learners {equal:.3?}, noise {noise:.3?}, found {found:.3}");

        // The worst of twenty measures can well be two and a half standard errors too high.
        let at_most = LEVEL + 2.5 * (LEVEL * (1.0 - LEVEL) / trials as f64).sqrt();
        assert!(equal.1 < at_most && noise.1 < at_most, "{equal:?} and {noise:?}");
        assert!(found >= 0.5, "{found}");
    }
}

pub(super) fn trials() -> u64 {
    std::env::var("BAKEOFF_TRIALS").map_or(TRIALS, |text| text.parse().unwrap())
}

/// The measure whose ranking makes the claim most often, and in what share of the trials.
fn worst(
    trials: u64,
    table: impl Fn(u64) -> Table,
    claims: impl Fn(&Ranking) -> bool,
) -> (Measure, f64) {
    let mut counts: Vec<(Measure, u32)> = Measure::all().map(|measure| (measure, 0)).collect();
    for table in (0..trials).map(table) {
        for (measure, count) in &mut counts {
            *count += u32::from(claims(&Ranking::overall(&table, *measure, None)));
        }
    }
    let (measure, count) = counts.into_iter().max_by_key(|&(_, count)| count).unwrap();
    (measure, f64::from(count) / trials as f64)
}

#[test]
fn verdicts_hold_on_balanced_folds() {
    PLAIN.check("balanced");
}

#[test]
fn verdicts_hold_under_imbalance() {
    Study { rows: 120, rarity: 10, learner: Rule::Means(Some(0.5)), ..PLAIN }.check("imbalance");
}

#[test]
fn verdicts_hold_when_the_rare_class_is_seldom_found() {
    Study { rows: 120, rarity: 6, learner: Rule::Nearest, ..PLAIN }.check("seldom found");
}

#[test]
fn verdicts_hold_under_groups() {
    Study { rows_per_group: 5, ..PLAIN }.check("groups");
}

#[test]
fn verdicts_hold_under_ties() {
    Study { rarity: 4, grain: 3.0, ..PLAIN }.check("ties");
}

#[test]
fn verdicts_hold_under_leave_one_out() {
    let splitting = Splitting::Folds { folds: 40, repetitions: 2 };
    Study { rows: 40, splitting, ..PLAIN }.check("leave-one-out");
}

#[test]
fn verdicts_hold_under_leave_one_out_and_imbalance() {
    let splitting = Splitting::Folds { folds: 60, repetitions: 1 };
    Study { rows: 60, rarity: 4, learner: Rule::Nearest, splitting, ..PLAIN }
        .check("leave-one-out, imbalance");
}

#[test]
fn verdicts_hold_over_hold_outs() {
    Study { rows: 120, rarity: 4, splitting: Splitting::HoldOuts(10), ..PLAIN }.check("hold-outs");
}

#[test]
fn verdicts_hold_across_data_sets() {
    Study { rows: 60, rarity: 4, grain: 1.0, splitting: Splitting::DataSets(16), ..PLAIN }
        .check("data sets");
}
