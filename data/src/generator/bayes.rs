//! The optimal classifier for a population, and its error.

use std::iter::repeat_n;
use std::ptr;

use ndarray::{Array2, ArrayView2, Axis};

use super::Population;
use super::density::Mixture;
use super::plane::NormalPair;
use super::sampler::Sampler;
use super::stream::Draw;
use crate::lanes::{LANES, Lanes, set_lane};
use crate::stop::{Stopped, to_the_end};

/// With two like classes, what is averaged lies in [0, 1/2], so the standard error is below 0.0018.
pub(super) const MONTE_CARLO_DRAWS: usize = 20_000;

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
        to_the_end(|should_stop| self.posterior_until(x, should_stop))
    }

    /// [`Self::posterior`], given up once `should_stop` returns true.
    #[doc(hidden)]
    pub fn posterior_until(
        &self,
        x: ArrayView2<f64>,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<Option<Array2<f64>>, Stopped> {
        let Some(mut mixture) = Mixture::of(self, should_stop)? else { return Ok(None) };
        let classes = self.recipe.classes;
        let mut posteriors = vec![0.0; x.nrows() * classes];
        // The irrelevant columns come last, and do not fit.
        let mut panel = vec![Lanes::ZERO; self.recipe.dimensions];
        let batches = x.axis_chunks_iter(Axis(0), LANES);
        for (points, posteriors) in batches.zip(posteriors.chunks_mut(LANES * classes)) {
            for (lane, point) in points.outer_iter().enumerate() {
                set_lane(&mut panel, lane, point);
            }
            mixture.posteriors(&panel, posteriors, should_stop)?;
        }
        Ok(Array2::from_shape_vec((x.nrows(), classes), posteriors).ok())
    }

    /// By quadrature for two normal clouds in a plane, and otherwise by seeded Monte Carlo.
    /// `None` where there is no density.
    pub fn bayes_error(&self) -> Option<BayesError> {
        to_the_end(|should_stop| self.bayes_error_until(should_stop))
    }

    /// [`Self::bayes_error`], given up once `should_stop` returns true.
    #[doc(hidden)]
    pub fn bayes_error_until(
        &self,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<Option<BayesError>, Stopped> {
        let Some(mixture) = Mixture::of(self, should_stop)? else { return Ok(None) };
        Ok(Some(match &mixture.components[..] {
            [first, second] if self.recipe.dimensions == 2 && self.recipe.tail_df.is_none() => {
                let pair = NormalPair::new(first, second);
                let balanced = pair.error(0.5);
                let prior = self.share(second.cloud);
                BayesError {
                    plain: if prior == 0.5 { balanced } else { pair.error(prior) },
                    balanced,
                }
            }
            _ => self.monte_carlo(mixture, should_stop)?,
        }))
    }

    /// Averages 1 − max P(class | x), which varies less than a count of mistakes does.
    /// Every cloud gets as many draws, so that a rare class is measured as well as a common one.
    pub(super) fn monte_carlo(
        &self,
        mut mixture: Mixture,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<BayesError, Stopped> {
        let classes = self.recipe.classes;
        let mut priors = vec![0.0; classes];
        for cloud in &self.clouds {
            priors[cloud.class] += self.share(cloud);
        }
        let draws = MONTE_CARLO_DRAWS.div_ceil(self.clouds.len());
        let owners: Vec<_> = self.clouds.iter().flat_map(|cloud| repeat_n(cloud, draws)).collect();
        let mut sampler = Sampler::new(self, Draw::MonteCarlo);
        let mut panel = vec![Lanes::ZERO; self.recipe.dimensions];
        let mut posteriors = vec![0.0; LANES * classes];
        let mut error = BayesError { plain: 0.0, balanced: 0.0 };
        for owners in owners.chunks(LANES) {
            let mut filled = 0;
            for run in owners.chunk_by(|&a, &b| ptr::eq(a, b)) {
                sampler.draw_lanes(run[0], filled..filled + run.len(), &mut panel);
                filled += run.len();
            }
            mixture.posteriors(&panel, &mut posteriors, should_stop)?;
            for (cloud, posterior) in owners.iter().zip(posteriors.chunks_exact(classes)) {
                let weight = self.share(cloud) / draws as f64;
                let balanced_weight = weight / (priors[cloud.class] * classes as f64);
                let likelihoods = posterior.iter().zip(&priors).map(|(p, prior)| p / prior);
                error.plain += weight * doubt(posterior.iter().copied());
                error.balanced += balanced_weight * doubt(likelihoods);
            }
        }
        Ok(error)
    }
}

/// The share of the weights outside the largest.
pub(super) fn doubt(weights: impl Iterator<Item = f64>) -> f64 {
    let (total, largest) = weights.fold((0.0, 0.0), |(sum, max), w| (sum + w, w.max(max)));
    1.0 - largest / total
}
