//! What a table's scores measure, which way is better, and whether they are percentages.

use std::collections::BTreeMap;

use bakeoff_shared::learn::{Direction, Measure};

use super::entries::Entry;
use super::{Reading, ScoreError, names};
use crate::stats::snap;

/// `name` is what the user or the table calls the scores. Percentages become shares.
pub(super) fn settle(
    reading: &mut Reading,
    name: Option<&str>,
    entries: &mut [Entry],
) -> Result<Measure, ScoreError> {
    let better = reading.options.better;
    let known = name.and_then(names::measure);
    let known = known.filter(|measure| better.is_none_or(|better| better == measure.direction()));
    let measure = known.unwrap_or_else(|| unknown(reading, name.unwrap_or("score")));
    let [least, most] = measure.range();

    let scores = || entries.iter().filter_map(|entry| entry.score);
    let mostly_above_one = 2 * scores().filter(|&score| score > 1.0).count() > scores().count();
    let has_signs = entries.iter().any(|entry| entry.is_percent);
    let all_are_percent = !has_signs && most == 1.0 && mostly_above_one;
    if let Some(doubt) = mixed_scales(reading, entries, measure) {
        if most == 1.0 || has_signs {
            return Err(ScoreError(doubt));
        }
        reading.notes.push(format!("Warning: {doubt}."));
    }
    for entry in entries.iter_mut().filter(|entry| entry.is_percent || all_are_percent) {
        for number in [&mut entry.score, &mut entry.deviation].into_iter().flatten() {
            *number = snap(*number / 100.0);
        }
    }
    if has_signs || all_are_percent {
        reading.notes.push("The scores are percentages, and are shown as shares of 1.".to_owned());
    }
    match entries.iter().find(|entry| entry.score.is_some_and(|it| !(least..=most).contains(&it))) {
        None => Ok(measure),
        Some(Entry { row, column, .. }) => Err(ScoreError(format!(
            "{}: {} cannot be {}",
            reading.place(*row, *column),
            measure.label(),
            names::quoted(&reading.cells.rows[*row][*column])
        ))),
    }
}

fn unknown(reading: &mut Reading, name: &str) -> Measure {
    let direction = reading.options.better.unwrap_or_else(|| {
        let (word, direction) = match names::is_loss(name) {
            true => ("lower", Direction::Lower),
            false => ("higher", Direction::Higher),
        };
        let switch = reading.see("better");
        reading.notes.push(format!("A {word} {name} is taken to be better {switch}."));
        direction
    });
    Measure::own(0, name, direction).expect("there is room for one measure")
}

/// Shares beside percentages would rank the models by their units. A loss may span both, though.
fn mixed_scales(reading: &Reading, entries: &[Entry], measure: Measure) -> Option<String> {
    let scored = || entries.iter().filter_map(|entry| Some((entry, entry.score?)));
    let large = |(entry, score): &(&Entry, f64)| !entry.is_percent && *score > 10.0;
    let small = |(entry, score): &(&Entry, f64)| entry.is_percent || *score <= 1.0;
    let has_signs = entries.iter().any(|entry| entry.is_percent);
    if measure.direction() == Direction::Lower && !has_signs {
        return None;
    }
    let mut is_small = BTreeMap::new();
    for scored in scored() {
        *is_small.entry(&scored.0.model).or_insert(true) &= small(&scored);
    }
    let (odd, _) = if 2 * scored().filter(large).count() > scored().count() {
        scored().find(|(entry, _)| is_small[&entry.model])?
    } else if 2 * scored().filter(small).count() >= scored().count() {
        scored().find(large)?
    } else {
        return None;
    };
    Some(format!(
        "{}: {} is not on the scale of the other scores; write them all alike, or leave the column \
         out with {}",
        reading.place(odd.row, odd.column),
        names::quoted(&reading.cells.rows[odd.row][odd.column]),
        reading.vocabulary.option("drop")
    ))
}
