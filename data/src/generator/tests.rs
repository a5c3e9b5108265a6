//! The generator against its definition, and Bayes errors against known cases.

use std::cell::Cell;

use ndarray::{Axis, s};

use super::density::Mixture;
use super::*;
use crate::Stopped;

fn hard() -> Recipe {
    Recipe {
        points: 90,
        dimensions: 4,
        classes: 3,
        unbal: 0.3,
        noise: 2.0,
        clusters: 2,
        label_noise: 0.2,
        irrelevant: 2,
        tail_df: Some(1.5),
        ..Recipe::default()
    }
}

/// Two spherical classes, given as (points, position on the first axis, deviation).
fn spheres(dimensions: usize, classes: [(usize, f64, f64); 2]) -> Population {
    let clouds = classes.iter().enumerate().map(|(class, &(points, position, deviation))| {
        let mut mean = vec![0.0; dimensions];
        mean[0] = position;
        let factor = (Array2::eye(dimensions) * deviation).into_iter().collect();
        Cloud { class, points, mean, factor }
    });
    let recipe = Recipe { points: classes[0].0 + classes[1].0, dimensions, ..Recipe::default() };
    Population { recipe, seed: 1, clouds: clouds.collect() }
}

#[track_caller]
fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} is not {expected} ± {tolerance}");
}

#[test]
fn the_bits_are_frozen() {
    let fingerprint = |recipe: Recipe| {
        let population = Population::new(&recipe, 42);
        let sample = population.sample();
        let noisy =
            Dataset { labels: population.noisy_labels(&sample), ..population.fresh(recipe.points) };
        let mut crc = flate2::Crc::new();
        crc.update(&sample.to_bytes());
        crc.update(&noisy.to_bytes());
        crc.sum()
    };
    let flat = Recipe { points: 10, dimensions: 8, ..Recipe::default() };
    assert_eq!(
        [Recipe::default(), hard(), flat].map(fingerprint),
        [0xf9a1e3a4, 0xa7ed97b6, 0xb667a270]
    );
}

#[test]
fn covariances_have_the_asked_mean_and_variance_off_the_diagonal() {
    let recipe = Recipe {
        alpha: 0.1,
        covariance_mean: [10.0; 2],
        covariance_variance: [4.0; 2],
        ..Recipe::default()
    };
    let mut rng = Stream::new(3, Draw::Main, Purpose::Covariance);
    let entries: ndarray::Array1<f64> = (0..4_000)
        .map(|_| twins::gram(&Cloud::centred(&recipe, 0, 50, &mut rng).factor, 2, 0.0)[2])
        .collect();
    assert_near(entries.sum() / 4_000.0, 10.0, 0.4);
    assert_near(entries.var(1.0), 40.0, 4.0);
}

#[test]
fn a_class_has_its_size_and_its_clouds_covariance_plus_the_noise() {
    let recipe =
        Recipe { points: 40_000, dimensions: 3, unbal: 0.5, noise: 20.0, ..Recipe::default() };
    let population = Population::new(&recipe, 5);
    let sample = population.sample();
    let rows: Vec<_> = (0..40_000).filter(|&row| sample.labels[row] == 1).collect();
    assert_eq!(rows.len(), 10_000);
    let cloud = &population.clouds[1];
    let centred = sample.features.select(Axis(0), &rows) - ndarray::aview1(&cloud.mean);
    let expected = twins::gram(&cloud.factor, 3, 400.0);
    for (i, j) in [(0, 0), (1, 0), (1, 1), (2, 0), (2, 1), (2, 2)] {
        let covariance = centred.column(i).dot(&centred.column(j)) / 10_000.0;
        assert_near(covariance, expected[3 * i + j], 0.05 * expected[0]);
    }
}

#[test]
fn irrelevant_columns_match_the_others_in_spread_and_leave_them_alone() {
    let recipe = Recipe { points: 5_000, noise: 5.0, ..Recipe::default() };
    let plain = Population::new(&recipe, 7).sample().features;
    let wide = Population::new(&Recipe { irrelevant: 3, ..recipe }, 7).sample().features;
    assert_eq!(wide.slice(s![.., ..2]), plain);
    assert_near(wide.column(4).var(0.0) / (plain.var_axis(Axis(0), 0.0).sum() / 2.0), 1.0, 0.1);
}

#[test]
fn label_noise_moves_its_share_of_labels_to_other_classes() {
    let population = Population::new(&Recipe { points: 10_000, ..hard() }, 1);
    let sample = population.sample();
    let noisy = population.noisy_labels(&sample);
    let moved = noisy.iter().zip(&sample.labels).filter(|(a, b)| a != b).count();
    assert_near(moved as f64, 2_000.0, 150.0);
    assert_eq!(noisy.iter().max(), Some(&2));
}

#[test]
fn flat_clouds_are_sampled_but_have_a_density_only_with_noise() {
    let wide = Recipe { points: 10, dimensions: 30, ..Recipe::default() };
    let line = Recipe { covariance_variance: [0.0; 2], ..Recipe::default() };
    for recipe in [wide, line] {
        let population = Population::new(&recipe, 1);
        assert!(population.sample().features.iter().all(|x| x.is_finite()));
        assert_eq!(population.bayes_error(), None);
        assert!(Population::new(&Recipe { noise: 1.0, ..recipe }, 1).bayes_error().is_some());
    }
    assert_eq!(Population::new(&hard(), 1).bayes_error(), None);
}

#[test]
fn bayes_errors_match_the_textbook_cases() {
    for (dimensions, tolerance) in [(2, 1e-6), (5, 0.004)] {
        // Two deviations apart: Φ(−1), and at odds of 4, 0.8·Φ(−1 − ln 2) + 0.2·Φ(−1 + ln 2).
        let error = spheres(dimensions, [(80, 0.0, 3.0), (20, 6.0, 3.0)]).bayes_error().unwrap();
        assert_near(error.balanced, 0.158_655_25, tolerance);
        assert_near(error.plain, 0.112_066_52, tolerance);
        let same = spheres(dimensions, [(80, 1.0, 1.0), (20, 1.0, 1.0)]).bayes_error().unwrap();
        assert_near(same.balanced, 0.5, tolerance);
        assert_near(same.plain, 0.2, tolerance);
    }
    // Concentric, one twice as wide: the boundary is the circle r² = 8/3 · ln 4.
    let nested = spheres(2, [(50, 0.0, 1.0), (50, 0.0, 2.0)]).bayes_error().unwrap();
    assert_near(nested.plain, (4f64.powf(-4.0 / 3.0) + 1.0 - 4f64.powf(-1.0 / 3.0)) / 2.0, 1e-5);
    // Cauchy clouds two scales apart: 1/2 − atan(1)/π.
    let mut cauchy = spheres(2, [(50, 0.0, 1.0), (50, 2.0, 1.0)]);
    cauchy.recipe.tail_df = Some(1.0);
    assert_near(cauchy.bayes_error().unwrap().plain, 0.25, 0.004);
}

#[test]
fn quadrature_and_monte_carlo_agree_across_the_studys_range() {
    for seed in 0..24 {
        let recipe = Recipe {
            alpha: [1e-4, 0.01, 1.0][seed % 3],
            noise: [0.0, 0.0, 5.0, 50.0][seed % 4],
            unbal: 0.7,
            ..Recipe::default()
        };
        let population = Population::new(&recipe, seed as u64);
        let exact = population.bayes_error().unwrap();
        let mixture = Mixture::of(&population, &|| false).unwrap().unwrap();
        let estimate = population.monte_carlo(mixture, &|| false).unwrap();
        assert_near(exact.plain, estimate.plain, 0.004);
        assert_near(exact.balanced, estimate.balanced, 0.004);
    }
}

#[test]
fn quadrature_gives_one_answer_whichever_class_it_standardises() {
    for seed in 0..3_000 {
        let alpha = [1e-4, 0.01, 1.0][seed % 3];
        let noise = [0.0, 5.0, 20.0, 50.0][seed % 4];
        let recipe = Recipe { alpha, noise, unbal: 0.4, ..Recipe::default() };
        let mut population = Population::new(&recipe, seed as u64);
        let error = population.bayes_error().unwrap();
        population.clouds.reverse();
        let swapped = population.bayes_error().unwrap();
        assert_near(error.plain, swapped.plain, 1e-4);
        assert_near(error.balanced, swapped.balanced, 1e-4);
    }
}

#[test]
fn the_posteriors_choice_errs_on_fresh_points_at_the_bayes_rate() {
    for recipe in [Recipe { noise: 0.0, ..hard() }, Recipe { noise: 20.0, tail_df: None, ..hard() }]
    {
        let population = Population::new(&recipe, 9);
        let fresh = population.fresh(30_000);
        let posterior = population.posterior(fresh.features.view()).unwrap();
        let rows = posterior.outer_iter().zip(&fresh.labels);
        let wrong = rows.filter(|(row, label)| row.iter().any(|&p| p > row[**label as usize]));
        assert_near(wrong.count() as f64 / 30_000.0, population.bayes_error().unwrap().plain, 0.01);
    }
}

#[test]
fn the_bayes_error_and_the_posterior_end_at_the_check_that_says_stop() {
    let population = Population::new(&Recipe { noise: 0.0, ..hard() }, 1);
    let x = population.fresh(400).features;
    // The first checks come while the clouds are factorised, and the later ones between points.
    for allowed in [0, 5, 30] {
        let checks = Cell::new(0);
        let should_stop = || checks.replace(checks.get() + 1) >= allowed;
        assert_eq!(population.bayes_error_until(&should_stop), Err(Stopped));
        assert_eq!(checks.take(), allowed + 1);
        assert_eq!(population.posterior_until(x.view(), &should_stop), Err(Stopped));
        assert_eq!(checks.take(), allowed + 1);
    }
}
