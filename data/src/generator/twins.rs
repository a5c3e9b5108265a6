//! Plain loops over one point at a time, whose bits the vector code must give.

use super::bayes::{MONTE_CARLO_DRAWS, doubt};
use super::density::Mixture;
use super::matrix::{self, solve_lower};
use super::*;

pub(super) fn gram(factor: &[f64], rows: usize, ridge: f64) -> Vec<f64> {
    let columns = factor.len() / rows;
    let mut product = vec![0.0; rows * rows];
    for (i, row) in factor.chunks_exact(columns).enumerate() {
        for (j, other) in factor.chunks_exact(columns).take(i + 1).enumerate() {
            product[i * rows + j] = dot(row, other);
        }
        product[i * rows + i] += ridge;
    }
    product
}

fn cholesky(mut matrix: Vec<f64>, size: usize) -> Vec<f64> {
    for i in 0..size {
        let (above, row) = matrix.split_at_mut(i * size);
        for (j, done) in above.chunks_exact(size).enumerate() {
            let left = row[j] - dot(&row[..j], &done[..j]);
            row[j] = if done[j] > 0.0 { left / done[j] } else { 0.0 };
        }
        let pivot = row[i] - dot(&row[..i], &row[..i]);
        row[i] = if pivot > 1e-12 * row[i] { pivot.sqrt() } else { 0.0 };
    }
    matrix
}

fn posterior(recipe: &Recipe, mixture: &Mixture, point: &[f64]) -> Vec<f64> {
    let mut logs = Vec::new();
    for component in &mixture.components {
        let mut offset: Vec<_> =
            point.iter().zip(&component.cloud.mean).map(|(x, mean)| x - mean).collect();
        solve_lower(&component.lower, &mut offset);
        let distance = dot(&offset, &offset);
        let heavy = |df: f64| (df + offset.len() as f64) * libm::log1p(distance / df);
        logs.push(component.log_height - recipe.tail_df.map_or(distance, heavy) / 2.0);
    }
    let highest = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let mut classes = vec![0.0; recipe.classes];
    for (component, log) in mixture.components.iter().zip(logs) {
        classes[component.cloud.class] += libm::exp(log - highest);
    }
    let total: f64 = classes.iter().sum();
    classes.iter().map(|class| class / total).collect()
}

fn monte_carlo(population: &Population, mixture: &Mixture) -> BayesError {
    let Population { recipe, clouds, .. } = population;
    let mut priors = vec![0.0; recipe.classes];
    for cloud in clouds {
        priors[cloud.class] += population.share(cloud);
    }
    let draws = MONTE_CARLO_DRAWS.div_ceil(clouds.len());
    let mut sampler = Sampler::new(population, Draw::MonteCarlo);
    let mut point = vec![0.0; recipe.dimensions];
    let mut error = BayesError { plain: 0.0, balanced: 0.0 };
    for cloud in clouds.iter().flat_map(|cloud| repeat_n(cloud, draws)) {
        sampler.draw(cloud, &mut point);
        let posterior = posterior(recipe, mixture, &point);
        let weight = population.share(cloud) / draws as f64;
        error.plain += weight * doubt(posterior.iter().copied());
        error.balanced += weight / (priors[cloud.class] * recipe.classes as f64)
            * doubt(posterior.iter().zip(&priors).map(|(p, prior)| p / prior));
    }
    error
}

#[test]
fn factorising_by_panels_gives_the_plain_bits_at_full_and_lower_rank() {
    let mut rng = Stream::new(1, Draw::Main, Purpose::Covariance);
    for case in 0..40 {
        let (rows, columns) = (1 + rng.below(70), 1 + rng.below(90));
        let factor: Vec<_> = (0..rows * columns).map(|_| rng.normal()).collect();
        let ridge = [0.0, 0.3][case % 2];
        let scale = gram(&factor, rows, ridge);
        assert_eq!(matrix::gram(&factor, rows, ridge, &|| false), Ok(scale.clone()), "{case}");
        let lower = matrix::cholesky(scale.clone(), rows, &|| false);
        assert_eq!(lower, Ok(cholesky(scale, rows)), "{case}");
    }
}

#[test]
fn posteriors_and_bayes_errors_by_panels_give_the_plain_bits() {
    for seed in 0..6 {
        let (noise, tail_df) = [(0.0, None), (30.0, None), (0.0, Some(3.0))][seed % 3];
        let recipe = Recipe {
            points: 200,
            dimensions: [3, 19, 4, 5, 8, 2][seed],
            classes: 2 + seed / 3,
            clusters: 1 + seed % 3,
            unbal: 0.3,
            irrelevant: seed % 2,
            alpha: 0.001,
            noise,
            tail_df,
            ..Recipe::default()
        };
        let population = Population::new(&recipe, seed as u64);
        let mixture = Mixture::of(&population, &|| false).unwrap().unwrap();
        let x = population.fresh(37).features;
        for (point, fast) in x.outer_iter().zip(population.posterior(x.view()).unwrap().rows()) {
            assert_eq!(fast.to_vec(), posterior(&recipe, &mixture, &point.to_vec()), "{seed}");
        }
        assert_eq!(population.bayes_error(), Some(monte_carlo(&population, &mixture)), "{seed}");
    }
}
