//! Pins the scores of models that no golden campaign runs. A change here needs a higher `numerics`
//! in the model's family.

use bakeoff_learn::{Context, Estimator, Examples, Model, PipelineSpec, Seed};
use ndarray::Array2;

/// A hash of the scores on three classes that the first two of 20 features tell apart.
fn fingerprint(name: &str) -> u64 {
    let y: Vec<_> = (0..200).map(|row| row % 3).collect();
    let x = Array2::from_shape_fn((200, 20), |(row, column)| {
        let noise = (Seed(row as u64).nth(column).0 % 1000) as f64 / 400.0;
        noise + f64::from(column as u32 == y[row])
    });
    let (groups, preprocessing) = (None, None);
    let examples =
        Examples { x: x.view(), y: &y, classes: 3, groups, ordered: false, preprocessing };
    let (spec, context) = (PipelineSpec::builtin(name).expect("a model"), Context::default());
    let prediction = Estimator::new(&spec)
        .and_then(|estimator| estimator.fit(&examples, &Vec::from_iter(0..150), Seed(1), &context))
        .and_then(|model| model.predict(x.view(), &context));
    let scores = prediction.expect("a prediction").scores;
    scores.values().iter().fold(0, |hash, score| Seed(hash ^ score.to_bits()).nth(0).0)
}

#[test]
fn the_scores_keep_their_bits() {
    for (name, expected) in [
        ("extra_trees", 0x46888e096aea6a64),
        ("lda", 0xa74413897fb02c69),
        ("qda", 0x9435ec99f86f8030),
        ("mlp", 0xd598b3d8aeb80378),
    ] {
        assert_eq!(fingerprint(name), expected, "{name}");
    }
}
