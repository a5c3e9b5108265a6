//! Draws the points of one sample.

use super::Population;
use super::cloud::Cloud;
use super::stream::{Draw, Purpose, Stream};

pub(super) struct Sampler {
    points: Stream,
    /// With the degrees of freedom.
    tails: Option<(Stream, f64)>,
    /// With the standard deviation.
    noise: Option<(Stream, f64)>,
    latent: Vec<f64>,
}

impl Sampler {
    pub(super) fn new(population: &Population, draw: Draw) -> Self {
        let recipe = &population.recipe;
        let stream = |purpose| Stream::new(population.seed, draw, purpose);
        Self {
            points: stream(Purpose::Points),
            tails: recipe.tail_df.map(|df| (stream(Purpose::Tails), df)),
            noise: (recipe.noise > 0.0).then(|| (stream(Purpose::Noise), recipe.noise)),
            latent: Vec::with_capacity(recipe.dimensions),
        }
    }

    /// Fills `point`, which holds the informative dimensions only.
    pub(super) fn draw(&mut self, cloud: &Cloud, point: &mut [f64]) {
        let stretch =
            self.tails.as_mut().map_or(1.0, |(rng, df)| (*df / rng.chi_squared(*df)).sqrt());
        self.latent.clear();
        self.latent.resize_with(cloud.columns(), || stretch * self.points.normal());
        cloud.transform(&self.latent, point);
        if let Some((rng, deviation)) = &mut self.noise {
            for x in point {
                *x += *deviation * rng.normal();
            }
        }
    }
}
