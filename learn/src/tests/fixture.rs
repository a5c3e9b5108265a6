//! Reads the answers that the scripts in `tests/fixtures` recorded.

use ndarray::{Array2, ArrayView2};
pub(super) use serde_json::Value as Json;

use super::Table;

/// A part of what `steps.py` wrote.
pub(super) fn steps_fixture(part: &str) -> Json {
    let text = include_str!("../../tests/fixtures/steps.json");
    serde_json::from_str::<Json>(text).unwrap()[part].take()
}

/// A part that has a case of two classes and one of three, each with `x` and `y`.
pub(super) fn cases(part: &Json, trains: usize) -> impl Iterator<Item = (Table, Json)> + use<> {
    parse::<Vec<Json>>(part).into_iter().zip(2..).map(move |(case, classes)| {
        (Table { x: matrix(&case["x"]), y: parse(&case["y"]), classes, trains }, case)
    })
}

pub(super) fn parse<T: serde::de::DeserializeOwned>(json: &Json) -> T {
    T::deserialize(json).unwrap()
}

pub(super) fn matrix(json: &Json) -> Array2<f64> {
    let rows: Vec<Vec<Option<f64>>> = parse(json);
    Array2::from_shape_fn((rows.len(), rows[0].len()), |(r, c)| rows[r][c].unwrap_or(f64::NAN))
}

pub(super) fn assert_close(
    name: &str,
    ours: ArrayView2<f64>,
    theirs: &Array2<f64>,
    tolerance: f64,
) {
    assert_eq!(ours.dim(), theirs.dim(), "{name}");
    let is_close = ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_close, "{name}:\n{ours}\n{theirs}");
}
