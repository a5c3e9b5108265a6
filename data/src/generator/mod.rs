//! The generator: a population of clouds, samples from it, and the best that a classifier can do.
//!
//! Its output is frozen to the bit, since stored results are found by recipe and seed alone.

mod bayes;
mod cloud;
mod density;
mod matrix;
mod plane;
mod sampler;
mod stream;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod twins;

use std::iter::repeat_n;

use ndarray::Array2;

pub use self::bayes::BayesError;
use self::cloud::Cloud;
use self::matrix::dot;
use self::sampler::Sampler;
use self::stream::{Draw, Purpose, Stream};
use crate::{Column, Dataset, Recipe};

/// The distribution that a recipe and a seed give.
#[derive(Clone, Debug)]
pub struct Population {
    recipe: Recipe,
    seed: u64,
    /// `recipe.clusters` for each class, in the order of the classes.
    clouds: Vec<Cloud>,
}

impl Population {
    /// `recipe` must have passed [`Recipe::check`].
    pub fn new(recipe: &Recipe, seed: u64) -> Self {
        let mut covariance = Stream::new(seed, Draw::Main, Purpose::Covariance);
        let mut placement = Stream::new(seed, Draw::Main, Purpose::Placement);
        let mut clouds = Vec::with_capacity(recipe.classes * recipe.clusters);
        for (class, size) in recipe.class_sizes().into_iter().enumerate() {
            for cluster in 0..recipe.clusters {
                let points = size / recipe.clusters + usize::from(cluster < size % recipe.clusters);
                let cloud = Cloud::centred(recipe, class, points, &mut covariance);
                clouds.push(cloud.placed(&mut placement));
            }
        }
        Self { recipe: *recipe, seed, clouds }
    }

    /// The data set itself: each class at its exact size, shuffled, with its true labels.
    pub fn sample(&self) -> Dataset {
        let mut owners = self.owners();
        Stream::new(self.seed, Draw::Main, Purpose::Order).shuffle(&mut owners);
        self.draw(&owners, Draw::Main)
    }

    /// Further points, independent of the sample and of each other.
    pub fn fresh(&self, points: usize) -> Dataset {
        let urn = self.owners();
        let mut rng = Stream::new(self.seed, Draw::Fresh, Purpose::Order);
        let owners: Vec<_> = (0..points).map(|_| urn[rng.below(urn.len())]).collect();
        self.draw(&owners, Draw::Fresh)
    }

    /// The sample's labels, each replaced by another class with probability `label_noise`.
    pub fn noisy_labels(&self, sample: &Dataset) -> Vec<u32> {
        let mut labels = sample.labels.clone();
        if self.recipe.label_noise > 0.0 {
            let mut rng = Stream::new(self.seed, Draw::Main, Purpose::LabelNoise);
            for label in &mut labels {
                if rng.unit() < self.recipe.label_noise {
                    *label = rng.other_than(*label as usize, self.recipe.classes) as u32;
                }
            }
        }
        labels
    }

    /// Each cloud, once for each of its points.
    fn owners(&self) -> Vec<&Cloud> {
        let mut owners = Vec::with_capacity(self.recipe.points);
        owners.extend(self.clouds.iter().flat_map(|cloud| repeat_n(cloud, cloud.points)));
        owners
    }

    fn share(&self, cloud: &Cloud) -> f64 {
        cloud.points as f64 / self.recipe.points as f64
    }

    fn draw(&self, owners: &[&Cloud], draw: Draw) -> Dataset {
        let Recipe { dimensions, irrelevant, classes, .. } = self.recipe;
        let width = dimensions + irrelevant;
        let mut values = vec![0.0; owners.len() * width];
        let mut sampler = Sampler::new(self, draw);
        for (row, cloud) in values.chunks_exact_mut(width).zip(owners) {
            sampler.draw(cloud, &mut row[..dimensions]);
        }
        if irrelevant > 0 {
            let mut rng = Stream::new(self.seed, draw, Purpose::Irrelevant);
            let spread = self.typical_spread();
            for row in values.chunks_exact_mut(width) {
                row[dimensions..].fill_with(|| spread * rng.normal());
            }
        }
        Dataset {
            features: Array2::from_shape_vec((owners.len(), width), values)
                .expect("there is a value for each row and column"),
            columns: (1..=width)
                .map(|i| Column { name: format!("x{i}"), categories: None })
                .collect(),
            labels: owners.iter().map(|cloud| cloud.class as u32).collect(),
            classes: (0..classes).map(|class| class.to_string()).collect(),
            groups: None,
        }
    }

    /// The root mean variance of the informative columns, heavy tails aside. Irrelevant columns
    /// take it, so that their scale does not give them away.
    fn typical_spread(&self) -> f64 {
        let mut centre = vec![0.0; self.recipe.dimensions];
        let mut second_moment = 0.0;
        for cloud in &self.clouds {
            let share = self.share(cloud);
            second_moment +=
                share * (dot(&cloud.mean, &cloud.mean) + dot(&cloud.factor, &cloud.factor));
            for (centre, mean) in centre.iter_mut().zip(&cloud.mean) {
                *centre += share * mean;
            }
        }
        let variance = (second_moment - dot(&centre, &centre)) / centre.len() as f64;
        (variance + self.recipe.noise * self.recipe.noise).sqrt()
    }
}
