//! What a whole fit must do.

use ndarray::{Array2, s};

use super::plan::Plan;
use super::*;
use crate::{Context, Learner, Metadata, Prediction, Seed, Training};

const SMALL: Mlp = Mlp {
    layers: 2,
    units: Some(24),
    activation: Activation::Selu,
    learning_rate: 0.1,
    label_smoothing: 0.1,
    batch_size: None,
    epochs: None,
    networks: Some(2),
    early_stopping: true,
    balanced: false,
};

/// 600 rows that train and 400 that test, in a square. `chance` is that of class 1.
fn square(chance: impl Fn(f64, f64) -> f64) -> (Array2<f64>, Vec<u32>) {
    let mut rng = Seed(1).rng();
    let x = Array2::from_shape_simple_fn((1000, 2), || rng.unit() - 0.5);
    let y =
        x.rows().into_iter().map(|row| u32::from(rng.unit() < chance(row[0], row[1]))).collect();
    (x, y)
}

fn predict(mlp: Mlp, x: &Array2<f64>, y: &[u32]) -> Prediction {
    let training = Training { x: x.slice(s![..600, ..]), y: &y[..600], classes: 2 };
    let model = mlp.fit(training, Seed(2), &Context::default()).unwrap();
    model.predict(x.slice(s![600.., ..]), &Context::default()).unwrap()
}

#[test]
fn it_learns_a_chequerboard_at_any_scale_and_despite_an_outlier() {
    let (x, y) = square(|a, b| f64::from(a * b > 0.0));
    let mut x = x * ndarray::array![1e-9, 1e9] + 5.0;
    x[[0, 0]] = 1e30;
    for mlp in [
        SMALL,
        Mlp { early_stopping: false, ..SMALL },
        Mlp { activation: Activation::Relu, ..SMALL },
    ] {
        let labels = predict(mlp, &x, &y).labels;
        let right = labels.iter().zip(&y[600..]).filter(|(a, b)| a == b).count();
        assert!(right > 370, "{mlp:?}: {right}");
    }
}

#[test]
fn the_temperature_takes_label_smoothing_out_of_the_probabilities() {
    let (x, y) = square(|a, _| if a > 0.0 { 0.95 } else { 0.05 });
    let confidence = |early_stopping| {
        let scores = predict(Mlp { label_smoothing: 0.4, early_stopping, ..SMALL }, &x, &y).scores;
        scores.values().column(1).mapv(|p| p.max(1.0 - p)).mean().unwrap()
    };
    let (smoothed, tempered) = (confidence(false), confidence(true));
    assert!(smoothed < 0.8 && (0.88..0.97).contains(&tempered), "{smoothed} {tempered}");
}

#[test]
fn early_stopping_keeps_a_network_from_learning_noise() {
    let mut rng = Seed(3).rng();
    let (x, y) = (Array2::from_shape_simple_fn((1000, 30), || rng.unit()), square(|_, _| 0.5).1);
    let [stopped, unstopped] = [true, false].map(|early_stopping| {
        let scores = predict(Mlp { early_stopping, ..SMALL }, &x, &y).scores;
        scores.values().column(1).std(0.0)
    });
    assert!(stopped < 0.1 && unstopped > 0.2, "{stopped} {unstopped}");
}

#[test]
fn held_out_rows_keep_groups_whole_and_come_last_in_time() {
    let (labels, groups): (Vec<_>, Vec<_>) = (0..200).map(|row| (row % 2, row / 8)).unzip();
    for networks in [1, 3, 7] {
        let mlp = Mlp { networks: Some(networks), ..SMALL };
        let splits = |metadata| Plan::new(&mlp, &labels, metadata, Seed(0)).splits;
        let grouped = splits(Metadata { groups: Some(&groups), ..Metadata::default() });
        assert_eq!(grouped.len(), networks);
        for split in grouped {
            assert!(!split.test.is_empty());
            assert!(
                split.test.iter().all(|&a| split.train.iter().all(|&b| groups[a] != groups[b]))
            );
        }
        for split in splits(Metadata { ordered: true, ..Metadata::default() }) {
            assert_eq!(split.test, Vec::from_iter(180..200));
        }
    }
}

#[test]
fn a_network_too_large_for_memory_is_refused() {
    let (x, y) = square(|_, _| 0.5);
    let huge = Mlp { layers: 32, units: Some(4096), ..SMALL };
    let refusal =
        huge.fit(Training { x: x.view(), y: &y, classes: 2 }, Seed(0), &Context::default());
    assert!(refusal.err().unwrap().to_string().contains("lower `hidden_units`"));
}
