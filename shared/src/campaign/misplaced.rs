//! Advice on a key that means something elsewhere, where its nearest spelling would mislead.

use bakeoff_learn::Named;

use super::syntax::TOP_KEYS;
use super::{evaluation, file_options};
use crate::Axis;

/// `key` is one that its section does not take.
pub(super) fn advice(key: &str) -> Option<&'static str> {
    Some(match key {
        _ if TOP_KEYS.contains(&key) => "move it to the top of the file, above the first [table]",
        _ if evaluation::KEYS.contains(&key) => "move it under a line [evaluation]",
        _ if Axis::from_name(key).is_some() => "move it under a line [[sweep]]",
        _ if file_options::KEYS.contains(&key) => "move it under a line [[data]]",
        "metric" => "choose it afterwards, with `bakeoff report --metric`",
        // As scikit-learn calls it.
        "test_size" => "write `test_fraction`, under a line [evaluation]",
        _ => return None,
    })
}
