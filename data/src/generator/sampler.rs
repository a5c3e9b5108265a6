//! Draws the points of one sample.

use std::ops::Range;

use super::Population;
use super::cloud::Cloud;
use super::matrix::multiply;
use super::stream::{Draw, Purpose, Stream};
use crate::lanes::{Lanes, set_lane};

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
        self.draw_latent(cloud);
        cloud.transform(&self.latent, point);
        self.add_noise(point.iter_mut());
    }

    /// Fills some lanes of a panel with the points that [`Self::draw`] would give, one by one.
    pub(super) fn draw_lanes(&mut self, cloud: &Cloud, lanes: Range<usize>, panel: &mut [Lanes]) {
        let mut latent = vec![Lanes::ZERO; cloud.columns()];
        for lane in lanes.clone() {
            self.draw_latent(cloud);
            set_lane(&mut latent, lane, &self.latent);
        }
        let mut offsets = vec![Lanes::ZERO; panel.len()];
        multiply(&cloud.factor, &latent, &mut offsets);
        for lane in lanes {
            for ((x, mean), offset) in panel.iter_mut().zip(&cloud.mean).zip(&offsets) {
                x.0[lane] = mean + offset.0[lane];
            }
            self.add_noise(panel.iter_mut().map(|x| &mut x.0[lane]));
        }
    }

    fn draw_latent(&mut self, cloud: &Cloud) {
        let stretch =
            self.tails.as_mut().map_or(1.0, |(rng, df)| (*df / rng.chi_squared(*df)).sqrt());
        self.latent.clear();
        self.latent.resize_with(cloud.columns(), || stretch * self.points.normal());
    }

    fn add_noise<'a>(&mut self, point: impl Iterator<Item = &'a mut f64>) {
        if let Some((rng, deviation)) = &mut self.noise {
            for x in point {
                *x += *deviation * rng.normal();
            }
        }
    }
}
