//! The true density of each class.

use super::Population;
use super::cloud::Cloud;
use super::matrix::{cholesky, gram, solve_panel};
use crate::lanes::{LANES, Lanes};
use crate::stop::{Stopped, check};

/// A cloud with its noise: a normal or Student's t distribution of full rank.
pub(super) struct Component<'a> {
    pub cloud: &'a Cloud,
    /// The Cholesky factor of its scale matrix.
    pub lower: Vec<f64>,
    /// The log of its share of the points, less half the log-determinant of that matrix.
    pub log_height: f64,
}

pub(super) struct Mixture<'a> {
    pub components: Vec<Component<'a>>,
    tail_df: Option<f64>,
    classes: usize,
    offsets: Vec<Lanes>,
    /// For each component, the squared Mahalanobis distances of a panel's points.
    distances: Vec<Lanes>,
    logs: Vec<f64>,
}

impl<'a> Mixture<'a> {
    /// `None` if a cloud is flat, and so has no density, or if normal noise is added to heavy
    /// tails, whose sum has none in closed form.
    pub(super) fn of(
        population: &'a Population,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<Option<Self>, Stopped> {
        let Population { recipe, clouds, .. } = population;
        let (dimensions, noisy) = (recipe.dimensions, recipe.noise > 0.0);
        let is_flat = |cloud: &Cloud| cloud.columns() < dimensions;
        let has_density =
            if noisy { recipe.tail_df.is_none() } else { !clouds.iter().any(is_flat) };
        if !has_density {
            return Ok(None);
        }
        let mut components = Vec::with_capacity(clouds.len());
        for cloud in clouds {
            let scale = gram(&cloud.factor, dimensions, recipe.noise * recipe.noise, should_stop)?;
            let lower = cholesky(scale, dimensions, should_stop)?;
            let log_volume: f64 = lower.iter().step_by(dimensions + 1).map(|&x| libm::log(x)).sum();
            let log_height = libm::log(population.share(cloud)) - log_volume;
            if !log_height.is_finite() {
                return Ok(None);
            }
            components.push(Component { cloud, lower, log_height });
        }
        Ok(Some(Self {
            components,
            tail_df: recipe.tail_df,
            classes: recipe.classes,
            offsets: vec![Lanes::ZERO; dimensions],
            distances: Vec::new(),
            logs: Vec::new(),
        }))
    }

    /// Writes the probability of each class, for as many of a panel's points as there is room for.
    pub(super) fn posteriors(
        &mut self,
        panel: &[Lanes],
        posteriors: &mut [f64],
        should_stop: &dyn Fn() -> bool,
    ) -> Result<(), Stopped> {
        check(should_stop)?;
        self.distances.clear();
        for Component { cloud, lower, .. } in &self.components {
            for ((offset, &x), &mean) in self.offsets.iter_mut().zip(panel).zip(&cloud.mean) {
                *offset = x - Lanes::splat(mean);
            }
            solve_panel(lower, panel.len(), &mut self.offsets);
            self.distances.push(self.offsets.iter().fold(Lanes::ZERO, |sum, &x| sum + x * x));
        }
        for (lane, posterior) in (0..LANES).zip(posteriors.chunks_exact_mut(self.classes)) {
            self.posterior(lane, posterior);
        }
        Ok(())
    }

    fn posterior(&mut self, lane: usize, classes: &mut [f64]) {
        self.logs.clear();
        for (component, distances) in self.components.iter().zip(&self.distances) {
            let distance = distances.0[lane];
            let decay = match self.tail_df {
                None => distance,
                Some(df) => (df + self.offsets.len() as f64) * libm::log1p(distance / df),
            };
            self.logs.push(component.log_height - decay / 2.0);
        }
        let highest = self.logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        classes.fill(0.0);
        for (component, log) in self.components.iter().zip(&self.logs) {
            classes[component.cloud.class] += libm::exp(log - highest);
        }
        let total: f64 = classes.iter().sum();
        for class in classes {
            *class /= total;
        }
    }
}
