//! What is legal in a file but likely to spoil a comparison.

use super::column::ColumnView;
use super::features::{FeatureColumn, Reading};
use super::message::{Message, message, setting};
use super::text::{fold, listed, quoted};

/// With fewer rows than this, any column can look suspect by chance.
const ENOUGH_ROWS: usize = 20;
/// A class with fewer rows than this is missing from some of five folds.
const ENOUGH_IN_A_CLASS: usize = 5;

pub(super) fn rare_classes(classes: &[(String, usize)]) -> Option<Message> {
    let rare = classes.iter().filter(|(_, rows)| *rows < ENOUGH_IN_A_CLASS);
    let rare = listed(rare.map(|(name, rows)| format!("{} has {rows}", quoted(name))));
    (!rare.is_empty())
        .then(|| message!("some classes have too few rows to score well, or are typos: {rare}"))
}

pub(super) fn suspect_feature(
    column: &ColumnView,
    feature: &FeatureColumn,
    labels: &[u32],
) -> Option<Message> {
    if labels.len() < ENOUGH_ROWS {
        return None;
    }
    let mut pairs: Vec<_> = feature.values.iter().copied().zip(labels.iter().copied()).collect();
    pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let purities: Vec<_> =
        pairs.chunk_by(|a, b| a.0.total_cmp(&b.0).is_eq()).map(ValuePurity::of).collect();
    let cause =
        match (is_identifier(feature, purities.len()), gives_away(feature, &purities, labels)) {
            (true, true) => "looks like an identifier, and gives away the target",
            (true, false) => "looks like an identifier",
            (false, true) => "gives away the target on its own",
            (false, false) => return None,
        };
    Some(message!(column.title(), " {cause}; consider ", setting("drop", &column.name())))
}

/// The commonest class among the rows that share a value, and how many rows are in another.
struct ValuePurity {
    class: u32,
    against: usize,
}

impl ValuePurity {
    fn of(rows: &[(f64, u32)]) -> Self {
        let winners = rows.chunk_by(|a, b| a.1 == b.1).max_by_key(|run| run.len()).unwrap_or(rows);
        Self { class: winners[0].1, against: rows.len() - winners.len() }
    }
}

/// Mostly distinct names, or whole numbers that count up or are called an id.
fn is_identifier(feature: &FeatureColumn, distinct: usize) -> bool {
    let FeatureColumn { column, values, reading, .. } = feature;
    let counts_up =
        || 10 * values.windows(2).filter(|pair| pair[0] < pair[1]).count() > 8 * values.len();
    let is_called_id = || {
        column.name.ends_with("Id")
            || column.name.ends_with("ID")
            || fold(&column.name).split([' ', '_', '-', '.']).any(|word| word == "id")
    };
    *reading != Reading::FreeText
        && 2 * distinct > values.len()
        && (column.categories.is_some()
            || values.iter().all(|value| value.fract() == 0.0) && (counts_up() || is_called_id()))
}

/// Whether a simple rule on this column avoids 98% of the mistakes of the majority baseline.
fn gives_away(feature: &FeatureColumn, purities: &[ValuePurity], labels: &[u32]) -> bool {
    let mut sizes = vec![0; labels.iter().max().map_or(0, |&last| last as usize + 1)];
    for &label in labels {
        sizes[label as usize] += 1;
    }
    let baseline = labels.len() - sizes.iter().max().unwrap_or(&0);
    // A rule with many parts only memorises, so each part that it should not need is a mistake.
    let needless_parts = match feature.column.categories {
        Some(_) => purities.len().saturating_sub(sizes.len().max(baseline / 5)),
        None => purities.chunk_by(|a, b| a.class == b.class).count().saturating_sub(sizes.len()),
    };
    50 * (purities.iter().map(|purity| purity.against).sum::<usize>() + needless_parts) <= baseline
}
