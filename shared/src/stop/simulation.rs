//! How often the rule errs, on seeded cells whose truth is known. To print the manual's table:
//! `STOP_TRIALS=4000 cargo test --lib stop::simulation -- --nocapture`.

use super::tests::race;
use super::{CellState, Fate, Rounds, Stop};

const CEILING: u32 = 600;

/// SplitMix64, which is quick even without optimisation.
struct Draws(u64);

impl Draws {
    /// In (0, 1).
    fn uniform(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((z >> 12) as f64 + 0.5) / (1_u64 << 52) as f64
    }

    fn normal(&mut self) -> f64 {
        (-2.0 * self.uniform().ln()).sqrt() * (std::f64::consts::TAU * self.uniform()).cos()
    }

    fn rare(&mut self, size: f64, chance: f64) -> f64 {
        size * (f64::from(self.uniform() < chance) - chance)
    }
}

/// Noise with a mean of 0. Skew is to the right, so that a model usually looks worse than it is.
type Shape = fn(&mut Draws) -> f64;

const SHAPES: [(&str, Shape); 7] = [
    ("normal, sd 0.05", |draws| 0.05 * draws.normal()),
    ("exponential, sd 0.1", |draws| -0.1 * (draws.uniform().ln() + 1.0)),
    ("log-normal, sd 0.1", |draws| 0.1 * (draws.normal().exp() - 0.5_f64.exp()) / 2.161),
    ("Poisson steps of 0.04", |draws| {
        let product = |product: &f64| Some(product * draws.uniform());
        let arrivals = std::iter::successors(Some(1.0), product).skip(1);
        0.04 * (arrivals.take_while(|&product| product > (-1.0_f64).exp()).count() as f64 - 1.0)
    }),
    ("90% ties, else ±0.1", |draws| draws.rare(0.1, 0.05) - draws.rare(0.1, 0.05)),
    ("90% ties, else +0.1", |draws| draws.rare(0.1, 0.1)),
    ("97% ties, else +0.3", |draws| draws.rare(0.3, 0.03)),
];

fn trials() -> u32 {
    std::env::var("STOP_TRIALS").map_or(200, |trials| trials.parse().unwrap())
}

/// The first model leads by `lead`. Every second model has no noise, so that the differences keep
/// the shape's skew.
fn cell(draws: &mut Draws, shape: Shape, models: usize, lead: f64) -> Vec<Vec<Option<f64>>> {
    let scores = |model| {
        let mean = if model == 0 { lead } else { 0.0 };
        let score = |_| Some(mean + if model % 2 == 0 { shape(draws) } else { 0.0 });
        (0..CEILING).map(score).collect()
    };
    (0..models).map(scores).collect()
}

fn percent(mut is_wrong: impl FnMut(&mut Draws) -> bool) -> f64 {
    let mut draws = Draws(1);
    100.0 * (0..trials()).filter(|_| is_wrong(&mut draws)).count() as f64 / f64::from(trials())
}

/// Among equals, every model is a best one, and dropping any is an error.
fn false_defeats(shape: Shape, models: usize) -> f64 {
    // With no margin, the cell gives the rule every chance to err.
    let race = race(Stop::when_decided().margin(0.0), models, CEILING);
    percent(|draws| race.judge(&cell(draws, shape, models, 0.0)).left().count() < models)
}

/// The leader is ahead by just the margin, which is when a false tie is likeliest.
fn false_ties(shape: Shape, models: usize) -> f64 {
    let race = race(Stop::when_decided(), models, CEILING);
    percent(|draws| {
        let standing = race.judge(&cell(draws, shape, models, race.stop().margin));
        standing.state == CellState::Same || standing.fates[0] != Fate::Standing
    })
}

/// What the rule replaces: a test at 5% after each of the same rounds.
fn false_alarms_of_plain_tests(shape: Shape) -> f64 {
    percent(|draws| {
        let (mut sum, mut squares) = (0.0, 0.0);
        Rounds { ceiling: CEILING }.iter().any(|round| {
            let n = f64::from(round.end);
            for difference in round.map(|_| shape(draws)) {
                (sum, squares) = (sum + difference, squares + difference * difference);
            }
            sum * sum / n > 1.96 * 1.96 * (squares - sum * sum / n) / (n - 1.0)
        })
    })
}

/// The percentages of cells in which the rule errs.
fn errors(name: &str, shape: Shape) -> Vec<f64> {
    let errors = [2, 5].map(|models| [false_defeats(shape, models), false_ties(shape, models)]);
    let plain = false_alarms_of_plain_tests(shape);
    println!("{name}: {errors:.1?}, plain tests {plain:.1}");
    assert!(plain > 15.0, "{name} would deceive no rule");
    errors.concat()
}

#[test]
fn the_best_is_dropped_or_falsely_tied_in_at_most_one_cell_of_twenty() {
    for (name, shape) in SHAPES {
        assert!(errors(name, shape).iter().all(|&percent| percent <= 5.0), "{name}");
    }
}

#[test]
fn a_rare_jump_of_half_the_range_is_where_the_guarantee_gives_way() {
    let errors = errors("97% ties, else +0.5", |draws| draws.rare(0.5, 0.03));
    assert!((5.0..15.0).contains(&errors.into_iter().fold(0.0, f64::max)));
}
