//! Which pairs of models are practically the same, with Holm's correction over those that are tested.

use serde::Serialize;

use crate::samples::Samples;
use crate::stats::{LEVEL, holm_among};
use crate::words::list;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Equivalence {
    pub(crate) margin: f64,
    /// Empty if there is not enough to tell.
    pub(super) pairs: Vec<EquivalenceTest>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct EquivalenceTest {
    a: String,
    b: String,
    /// Of "their means differ by the margin or more".
    p: f64,
    pub(super) p_holm: f64,
    pub(super) practically_the_same: bool,
}

impl Equivalence {
    /// `pairs` are places among the samples.
    pub(super) fn of(samples: &Samples, pairs: &[[usize; 2]], margin: f64) -> Self {
        let both = || pairs.iter().map(|pair| pair.map(|place| &samples.models[place]));
        let p_values = both().map(|[a, b]| samples.equivalence_p(a, b, margin));
        let p_values: Vec<f64> = p_values.collect::<Option<_>>().unwrap_or_default();
        let corrected = holm_among(&p_values, p_values.len());
        let tests = both().zip(p_values).zip(corrected).map(|(([a, b], p), p_holm)| {
            let (a, b) = (a.name.to_owned(), b.name.to_owned());
            EquivalenceTest { a, b, p, p_holm, practically_the_same: p_holm < LEVEL }
        });
        Self { margin, pairs: tests.collect() }
    }

    /// For when every pair was tested.
    pub(super) fn finding(&self) -> String {
        let (margin, same) = (self.margin, self.pairs.iter().filter(|it| it.practically_the_same));
        let same: Vec<String> = same.map(|test| format!("[{}, {}]", test.a, test.b)).collect();
        let method = "equivalence tests of all pairs with Holm's correction, at 5%";
        if self.pairs.is_empty() {
            format!("There is not enough to tell whether any two models are within {margin}.")
        } else if same.is_empty() {
            format!("No two models are shown to be within {margin} of each other ({method}).")
        } else {
            format!("Practically the same, within {margin}: {} ({method}).", list(same, "and"))
        }
    }
}
