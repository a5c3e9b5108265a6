//! What one step or parameter does, over the models that differ in it: `x[C=1,scale=robust]` and
//! its kin, grouped by `C` and by `scale`.
//!
//! A value's score is the mean of its models'. Only models that exist with every value count, so that
//! no value gains from its company.

use std::collections::{BTreeMap, BTreeSet};

use bakeoff_shared::learn::Measure;
use serde::Serialize;

use crate::page::Block;
use crate::paired::Paired;
use crate::quantity::Quantity;
use crate::ranking::{Outcome, Pairs};
use crate::samples::Samples;
use crate::stats::Estimate;
use crate::table::{Contents, Table};
use crate::text_table::TextTable;
use crate::words::{capital, count, interval, list, optional, score};

/// The value of a model whose name does not give one.
const UNSET: &str = "default";

#[derive(Serialize)]
pub(super) struct Grouping {
    by: String,
    metric: Measure,
    /// The best mean first.
    values: Vec<Group>,
    pairs: Pairs,
}

#[derive(Serialize)]
struct Group {
    value: String,
    models: Vec<String>,
    #[serde(flatten)]
    score: Estimate,
}

/// For each value, the places of its models.
type Members<'a> = BTreeMap<&'a str, Vec<usize>>;

/// A model's name, taken apart.
struct Variant<'a> {
    base: &'a str,
    settings: BTreeMap<&'a str, &'a str>,
}

/// Where a value has one model, the words have nothing to add to the ranking; so such a grouping is
/// made only for a table that keeps everything.
pub(super) fn groupings(table: &Table, measure: Measure) -> Vec<Grouping> {
    let variants = table.models.iter().map(|model| Variant::parse(&model.name));
    let keys: BTreeSet<&str> = variants.flat_map(|variant| variant.settings.into_keys()).collect();
    if keys.is_empty() {
        return Vec::new();
    }
    let samples = Samples::of(&Paired::of_all_models(table, measure.into(), &table.all_datasets()));
    let grouping = |key| {
        let members = members(samples.models.iter().map(|sample| sample.name), key)?;
        let pools = members.values().any(|models| models.len() > 1);
        (pools || table.contents == Contents::Everything)
            .then(|| Grouping::new(&samples, measure, key, &members))
    };
    keys.into_iter().filter_map(grouping).collect()
}

impl Grouping {
    fn new<'a>(samples: &Samples<'a>, metric: Measure, key: &str, members: &Members<'a>) -> Self {
        let mut groups = samples.averaged(members);
        groups.sort();
        let values = groups.models.iter().map(|group| {
            let models = members[group.name].iter().map(|&at| samples.models[at].name.to_owned());
            Group {
                value: group.name.to_owned(),
                models: models.collect(),
                score: groups.estimate(group),
            }
        });
        Self {
            by: key.to_owned(),
            metric,
            values: values.collect(),
            pairs: Pairs::compare(&groups, true),
        }
    }

    /// `None` where each value has one model, as the ranking then says it all.
    pub(super) fn finding(&self) -> Option<String> {
        let leader = self.values.first().filter(|group| group.models.len() > 1)?;
        let means =
            self.values.iter().map(|group| format!("{} {}", group.value, score(group.score.mean)));
        let outcome = match self.beaten_by(0) {
            _ if !self.pairs.are_tested() => {
                "there is not enough to tell whether they differ".to_owned()
            }
            beaten if beaten.is_empty() => format!("{} is not shown to beat another", leader.value),
            beaten => format!("{} beats {}", leader.value, list(beaten, "and")),
        };
        Some(format!(
            "By {}, the mean {} of {} each: {}; {outcome}.",
            self.by,
            self.metric.label(),
            count(leader.models.len(), "model"),
            list(means, "and")
        ))
    }

    fn beaten_by(&self, place: usize) -> Vec<&String> {
        self.pairs.rivals(place, Outcome::Beats).collect()
    }

    fn table(&self) -> TextTable {
        let title = format!("Mean {}, by {}", Quantity::from(self.metric).title(), self.by);
        let header = [&self.by, "Beats", "Models", &capital(self.metric.label()), "95% interval"];
        let mut table = TextTable::new(title, header).text_columns(2);
        for (place, group) in self.values.iter().enumerate() {
            table.push([
                group.value.clone(),
                list(self.beaten_by(place), "and"),
                group.models.len().to_string(),
                score(group.score.mean),
                optional(group.score.interval, |ends| interval(ends, score)),
            ]);
        }
        table
    }
}

pub(super) fn blocks(groupings: &[Grouping]) -> Vec<Block> {
    // A parameter's own name need not be fit for a file's.
    let block = |(grouping, number): (&Grouping, usize)| {
        Block::Table(format!("variants-{number}"), grouping.table())
    };
    groupings.iter().zip(1..).map(block).collect()
}

/// For each value of `key`, the places of its models among `names`. `None` unless it varies.
fn members<'a>(names: impl Iterator<Item = &'a str>, key: &str) -> Option<Members<'a>> {
    let mut kin = BTreeMap::<_, BTreeMap<&str, usize>>::new();
    for (place, name) in names.enumerate() {
        let Variant { base, mut settings } = Variant::parse(name);
        let value = settings.remove(key).unwrap_or(UNSET);
        kin.entry((base, settings)).or_default().insert(value, place);
    }
    let widest =
        kin.values().max_by_key(|values| values.len()).filter(|values| values.len() > 1)?;
    let complete = || kin.values().filter(|own| widest.keys().all(|value| own.contains_key(value)));
    Some(widest.keys().map(|&value| (value, complete().map(|own| own[value]).collect())).collect())
}

impl<'a> Variant<'a> {
    fn parse(name: &'a str) -> Self {
        let parts = name.strip_suffix(']').and_then(|name| name.split_once('['));
        let (base, mut rest) = parts.unwrap_or((name, ""));
        // From the right, since a value may have commas and a key has none.
        let mut settings = BTreeMap::new();
        while let Some((before, value)) = rest.rsplit_once('=') {
            let key;
            (rest, key) = before.rsplit_once(',').unwrap_or(("", before));
            settings.insert(key, value);
        }
        Self { base: if settings.is_empty() { name } else { base }, settings }
    }
}

#[cfg(test)]
mod tests {
    use bakeoff_shared::Protocol;

    use super::*;
    use crate::testing::{Dice, generated, table};

    #[test]
    fn only_models_that_have_every_value_count() {
        let names = ["x[k=[1,2],s=a]", "x[k=[1,2],s=b]", "x[k=3,s=a]", "y[s=b]", "y[s=a]", "z"];
        let by_s = [("a", vec![0, 4]), ("b", vec![1, 3])];
        assert_eq!(members(names.into_iter(), "s"), Some(by_s.into()));
        assert_eq!(
            members(names.into_iter(), "k"),
            Some([("3", vec![2]), ("[1,2]", vec![0])].into())
        );
        assert_eq!(members(["y[s=a]", "z"].into_iter(), "s"), None);
    }

    #[test]
    fn a_step_that_helps_is_told_from_a_parameter_that_does_not() {
        let (mut table, mut dice) = (table(Protocol::Holdout), Dice::new(1));
        let names = [
            "x[C=1,scale=robust]",
            "x[C=2,scale=robust]",
            "x[C=1,scale=none]",
            "x[C=2,scale=none]",
        ];
        for dataset in 0..12 {
            let (luck, turn) = (0.1 * dice.unit(), [0.01, -0.01][dataset % 2]);
            for (name, score) in names.iter().zip([0.8 + turn, 0.8, 0.6 + turn, 0.6]) {
                table.add(&generated(dataset, name, score + luck, &[]));
            }
        }
        let [by_c, by_scale] = &groupings(&table, Measure::F1)[..] else { panic!() };
        assert!(by_c.finding().unwrap().ends_with("is not shown to beat another."));
        assert!(by_scale.finding().unwrap().ends_with("robust beats none."));
        assert_eq!(serde_json::to_value(&by_scale.pairs).unwrap()[0]["difference"], 0.2);
    }
}
