//! The optimal classifier for a population, and its error.

use ndarray::{Array2, ArrayView2};

use super::Population;
use super::density::Mixture;
use super::plane::NormalPair;
use super::sampler::Sampler;
use super::stream::Draw;
use crate::stop::{Stopped, check};

/// With two like classes, what is averaged lies in [0, 1/2], so the standard error is below 0.0018.
const MONTE_CARLO_DRAWS: usize = 20_000;

/// The least error that any classifier can have on a population, against the true labels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BayesError {
    /// One minus the best accuracy.
    pub plain: f64,
    /// One minus the best balanced accuracy.
    pub balanced: f64,
}

impl Population {
    /// The true probability of each class (columns) for each of the rows `x`.
    /// `None` where there is no density to take it from.
    pub fn posterior(&self, x: ArrayView2<f64>) -> Option<Array2<f64>> {
        let mut mixture = Mixture::of(self)?;
        let mut posterior = Array2::zeros((x.nrows(), self.recipe.classes));
        for (point, mut classes) in x.as_standard_layout().outer_iter().zip(posterior.rows_mut()) {
            mixture.posterior(point.as_slice()?, classes.as_slice_mut()?);
        }
        Some(posterior)
    }

    /// By quadrature for two normal clouds in a plane, and otherwise by seeded Monte Carlo.
    /// `None` where there is no density.
    pub fn bayes_error(&self) -> Option<BayesError> {
        let mixture = Mixture::of(self)?;
        Some(match &mixture.components[..] {
            [first, second] if self.recipe.dimensions == 2 && self.recipe.tail_df.is_none() => {
                let pair = NormalPair::new(first, second);
                let balanced = pair.error(0.5);
                let prior = self.share(second.cloud);
                BayesError {
                    plain: if prior == 0.5 { balanced } else { pair.error(prior) },
                    balanced,
                }
            }
            _ => self.monte_carlo(mixture),
        })
    }

    /// [`Self::posterior`], given up once `should_stop` returns true.
    pub fn posterior_until(
        &self,
        x: ArrayView2<f64>,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<Option<Array2<f64>>, Stopped> {
        check(should_stop)?;
        Ok(self.posterior(x))
    }

    /// [`Self::bayes_error`], given up once `should_stop` returns true.
    pub fn bayes_error_until(
        &self,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<Option<BayesError>, Stopped> {
        check(should_stop)?;
        Ok(self.bayes_error())
    }

    /// Averages 1 − max P(class | x), which varies less than a count of mistakes does.
    /// Every cloud gets as many draws, so that a rare class is measured as well as a common one.
    pub(super) fn monte_carlo(&self, mut mixture: Mixture) -> BayesError {
        let classes = self.recipe.classes;
        let mut priors = vec![0.0; classes];
        for cloud in &self.clouds {
            priors[cloud.class] += self.share(cloud);
        }
        let draws = MONTE_CARLO_DRAWS.div_ceil(self.clouds.len());
        let mut sampler = Sampler::new(self, Draw::MonteCarlo);
        let (mut point, mut posterior) = (vec![0.0; self.recipe.dimensions], vec![0.0; classes]);
        let mut error = BayesError { plain: 0.0, balanced: 0.0 };
        for cloud in &self.clouds {
            let weight = self.share(cloud) / draws as f64;
            let balanced_weight = weight / (priors[cloud.class] * classes as f64);
            for _ in 0..draws {
                sampler.draw(cloud, &mut point);
                mixture.posterior(&point, &mut posterior);
                let likelihoods = posterior.iter().zip(&priors).map(|(p, prior)| p / prior);
                error.plain += weight * doubt(posterior.iter().copied());
                error.balanced += balanced_weight * doubt(likelihoods);
            }
        }
        error
    }
}

/// The share of the weights outside the largest.
fn doubt(weights: impl Iterator<Item = f64>) -> f64 {
    let (total, largest) = weights.fold((0.0, 0.0), |(sum, max), w| (sum + w, w.max(max)));
    1.0 - largest / total
}
