//! What is legal in a file but likely to spoil a comparison.

use super::column::ColumnView;
use super::features::{FeatureColumn, Reading};
use super::message::{Message, message, option, setting};
use super::numbers::is_whole;
use super::text::{fold, listed, quoted};

/// With fewer rows than this, any column can look suspect by chance.
const ENOUGH_ROWS: usize = 20;
/// A class with fewer rows than this is missing from some of five folds.
const ENOUGH_IN_A_CLASS: usize = 5;
/// Past this, a sum of squares may overflow.
const LARGEST_USABLE: f64 = 1e150;

pub(super) fn rare_classes(classes: &[(String, usize)]) -> Option<Message> {
    let rare = classes.iter().filter(|(_, rows)| *rows < ENOUGH_IN_A_CLASS);
    let rare = listed(rare.map(|(name, rows)| format!("{} has {rows}", quoted(name))));
    (!rare.is_empty())
        .then(|| message!("some classes have too few rows to score well, or are typos: {rare}"))
}

pub(super) fn huge_number(column: &ColumnView, feature: &FeatureColumn) -> Option<Message> {
    let row = feature.values.iter().position(|value| value.abs() > LARGEST_USABLE)?;
    let (place, value) = (column.place(row), feature.values[row]);
    Some(message!(
        "{place}: {value:e} is too large for most models; rescale the column or, if that stands \
         for a gap, name it in ",
        option("missing")
    ))
}

/// The target, as a rule on one feature is judged against it.
pub(super) struct Labels<'a> {
    labels: &'a [u32],
    classes: usize,
    /// The mistakes of always naming the largest class.
    baseline: usize,
}

impl<'a> Labels<'a> {
    pub(super) fn new(labels: &'a [u32]) -> Self {
        let mut sizes = vec![0; labels.iter().max().map_or(0, |&last| last as usize + 1)];
        for &label in labels {
            sizes[label as usize] += 1;
        }
        let baseline = labels.len() - sizes.iter().max().unwrap_or(&0);
        Self { labels, classes: sizes.len(), baseline }
    }

    /// Every `step`th row as its value and its class, in their order.
    fn sorted_by(&self, values: &[f64], step: usize) -> Vec<Pair> {
        let rows = (0..values.len()).step_by(step);
        let mut pairs: Vec<_> = rows.map(|row| Pair::new(values[row], self.labels[row])).collect();
        pairs.sort_unstable();
        pairs
    }
}

/// A value and a class as one number, which sorts without a branch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Pair(i128);

impl Pair {
    fn new(value: f64, class: u32) -> Self {
        let bits = value.to_bits() as i64;
        // The bits of negative numbers descend.
        Self(i128::from(bits ^ (bits >> 63 & i64::MAX)) << 64 | i128::from(class))
    }

    fn class(&self) -> u32 {
        self.0 as u32
    }

    fn has_value_of(&self, other: &Self) -> bool {
        self.0 >> 64 == other.0 >> 64
    }
}

pub(super) fn suspect_feature(
    column: &ColumnView,
    feature: &FeatureColumn,
    labels: &Labels,
) -> Option<Message> {
    if feature.values.len() < ENOUGH_ROWS {
        return None;
    }
    let cause = match (is_identifier(feature, labels), gives_away(feature, labels)) {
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
    fn of(rows: &[Pair]) -> Self {
        let winners = rows.chunk_by(Pair::eq).max_by_key(|run| run.len()).unwrap_or(rows);
        Self { class: winners[0].class(), against: rows.len() - winners.len() }
    }

    fn of_each_value(sorted: &[Pair]) -> impl Iterator<Item = Self> {
        sorted.chunk_by(Pair::has_value_of).map(Self::of)
    }
}

/// Mostly distinct names, or whole numbers that count up or are called an id.
fn is_identifier(feature: &FeatureColumn, labels: &Labels) -> bool {
    let FeatureColumn { column, values, reading, .. } = feature;
    let counts_up =
        || 10 * values.windows(2).filter(|pair| pair[0] < pair[1]).count() > 8 * values.len();
    let is_called_id = || {
        column.name.ends_with("Id")
            || column.name.ends_with("ID")
            || fold(&column.name).split([' ', '_', '-', '.']).any(|word| word == "id")
    };
    let is_like_one = match &column.categories {
        // A gap is one more value.
        Some(names) => 2 * (names.len() + 1) > values.len(),
        None => {
            is_whole(values[0])
                && (counts_up() || is_called_id())
                && values.iter().copied().all(is_whole)
        }
    };
    let distinct = || labels.sorted_by(values, 1).chunk_by(Pair::has_value_of).count();
    *reading != Reading::FreeText && is_like_one && 2 * distinct() > values.len()
}

/// Whether a simple rule on this column avoids 98% of the mistakes of the majority baseline.
fn gives_away(feature: &FeatureColumn, labels: &Labels) -> bool {
    // For nearly every column, a few of the rows prove that it does not.
    let is_allowed = |mistakes: usize| 50 * mistakes <= labels.baseline;
    [20, 5].into_iter().all(|step| is_allowed(least_mistakes(feature, labels, step)))
        && is_allowed(mistakes(feature, labels))
}

fn mistakes(feature: &FeatureColumn, labels: &Labels) -> usize {
    let sorted = labels.sorted_by(&feature.values, 1);
    let purities: Vec<_> = ValuePurity::of_each_value(&sorted).collect();
    // A rule with many parts only memorises, so each part that it should not need is a mistake.
    let (parts, needed) = match feature.column.categories {
        Some(_) => (purities.len(), labels.classes.max(labels.baseline / 5)),
        None => (purities.chunk_by(|a, b| a.class == b.class).count(), labels.classes),
    };
    purities.iter().map(|purity| purity.against).sum::<usize>() + parts.saturating_sub(needed)
}

/// A bound on [`mistakes`], from every `step`th row. Two neighbours of different classes cost any
/// rule on numbers a mistake or a part, and no row is in more than two such pairs.
fn least_mistakes(feature: &FeatureColumn, labels: &Labels, step: usize) -> usize {
    let sorted = labels.sorted_by(&feature.values, step);
    let changes = sorted.windows(2).filter(|pair| pair[0].class() != pair[1].class()).count();
    let against = ValuePurity::of_each_value(&sorted).map(|purity| purity.against).sum();
    match feature.column.categories {
        Some(_) => against,
        None => (changes / 2).saturating_sub(labels.classes).max(against),
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::Column;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn some_rows_never_show_more_mistakes_than_all(
            rows in vec((-50..50, 0..3_u32), 1..200),
            (grain, step) in (1..30, 1..4_usize),
            is_named: bool,
        ) {
            let (values, labels): (_, Vec<_>) =
                rows.into_iter().map(|(value, class)| (f64::from(value / grain), class)).unzip();
            let column = Column { name: String::new(), categories: is_named.then(Vec::new) };
            let feature = FeatureColumn { index: 0, reading: Reading::Plain, column, values };
            let labels = Labels::new(&labels);
            prop_assert!(least_mistakes(&feature, &labels, step) <= mistakes(&feature, &labels));
        }
    }
}
