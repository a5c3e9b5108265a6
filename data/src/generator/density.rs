//! The true density of each class.

use super::Population;
use super::cloud::Cloud;
use super::matrix::{cholesky, dot, gram, solve_lower};

/// A cloud with its noise: a normal or Student's t distribution of full rank.
pub(super) struct Component<'a> {
    pub cloud: &'a Cloud,
    /// The Cholesky factor of its scale matrix.
    pub lower: Vec<f64>,
    /// The log of its share of the points, less half the log-determinant of that matrix.
    log_height: f64,
}

pub(super) struct Mixture<'a> {
    pub components: Vec<Component<'a>>,
    tail_df: Option<f64>,
    offset: Vec<f64>,
    logs: Vec<f64>,
}

impl<'a> Mixture<'a> {
    /// `None` if a cloud is flat, and so has no density, or if normal noise is added to heavy
    /// tails, whose sum has none in closed form.
    pub(super) fn of(population: &'a Population) -> Option<Self> {
        let recipe = &population.recipe;
        let (dimensions, noisy) = (recipe.dimensions, recipe.noise > 0.0);
        if noisy && recipe.tail_df.is_some() {
            return None;
        }
        let component = |cloud: &'a Cloud| {
            if !noisy && cloud.columns() < dimensions {
                return None;
            }
            let scale = gram(&cloud.factor, dimensions, recipe.noise * recipe.noise);
            let lower = cholesky(scale, dimensions);
            let log_volume: f64 = lower.iter().step_by(dimensions + 1).map(|&x| libm::log(x)).sum();
            let log_height = libm::log(population.share(cloud)) - log_volume;
            log_height.is_finite().then_some(Component { cloud, lower, log_height })
        };
        Some(Self {
            components: population.clouds.iter().map(component).collect::<Option<_>>()?,
            tail_df: recipe.tail_df,
            offset: vec![0.0; dimensions],
            logs: Vec::new(),
        })
    }

    /// Writes the probability of each class at `point`. Irrelevant columns are ignored.
    pub(super) fn posterior(&mut self, point: &[f64], classes: &mut [f64]) {
        self.logs.clear();
        for Component { cloud, lower, log_height } in &self.components {
            for ((offset, x), mean) in self.offset.iter_mut().zip(point).zip(&cloud.mean) {
                *offset = x - mean;
            }
            solve_lower(lower, &mut self.offset);
            let distance = dot(&self.offset, &self.offset);
            let decay = match self.tail_df {
                None => distance,
                Some(df) => (df + self.offset.len() as f64) * libm::log1p(distance / df),
            };
            self.logs.push(log_height - decay / 2.0);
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
