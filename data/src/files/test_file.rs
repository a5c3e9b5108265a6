//! Reads a test file by its training file's schema, so that the test rows have no say in what the
//! models train on.

use super::assemble::{LabelledRows, require_values};
use super::error::{Refusal, refusal};
use super::levels::ParsedCategories;
use super::notes::Notes;
use super::raw::RawTable;
use super::roles::Asked;
use super::schema::{Applied, Levels, Lookup};
use super::selection::Selection;
use super::text::{listed, quoted, tidy};
use super::{FileOptions, Schema, weights};

/// Adds the labelled rows of `table` to those that were read from `training`. Returns how many of
/// its rows have no label.
pub(super) fn append(
    labelled: &mut LabelledRows,
    training: &Selection,
    schema: &Schema,
    table: RawTable,
) -> Result<usize, Refusal> {
    let (places, known) = (schema.places_by_name(&table), &training.roles);
    let roles = known.moved(&places).ok_or_else(|| schema.lacks(&[known.target]))?;
    let mut applied = Applied::new(schema, &table, places)?;
    // The user's format may be meant for another column, so each column's own is tried first.
    let options = FileOptions { date_format: None, ..training.options.clone() };
    let mut test = Selection::with_roles(table, &options, roles)?;
    if test.rows.is_empty() {
        return Err(refusal!(Empty, "it has no rows with a label to test on"));
    }
    applied.survey(&mut test);
    append_features(labelled, &mut applied, &test, training.options.date_format.as_deref())?;

    let (labels, column) = (applied.labels(&test)?, test.column(test.roles.target));
    if let Some(row) = labels.values.iter().position(|label| label.is_nan()) {
        return Err(refusal!(
            InvalidValue,
            column.place(row),
            ": the training file has no class ",
            column.shown(row),
            "; remove the row, or give it one of ",
            listed(labelled.target.classes.iter().map(|class| quoted(class))),
        ));
    }
    labelled.target.labels.extend(labels.values.iter().map(|&label| label as u32));

    if let (Some(index), Some(groups)) = (known.group, &mut labelled.groups) {
        let (old, new) = (training.column(index), applied.view(&test, index, known.asked(index))?);
        require_values(&new, "group")?;
        let levels = ParsedCategories::read(&old, &mut Notes::default()).levels;
        let levels = Levels::new(&old, levels.into_iter().map(|level| level.spelling).collect());
        let mut lookup = Lookup::new(&levels, new.declared(), &options);
        groups.extend((0..new.len()).map(|row| lookup.find_or_add(&new.spelling(row))));
    }
    if let (Some(index), Some(all)) = (known.weight, &mut labelled.weights) {
        let column = applied.view(&test, index, Asked::Numbers)?;
        all.extend(weights::checked(&column, applied.weights(&test)?.unwrap_or_default())?);
    }
    if let Some(times) = &mut labelled.times {
        // The test rows come after every training row, and keep their order.
        times.extend(times.len()..times.len() + test.rows.len());
    }
    labelled.table_rows.extend(&test.rows);
    Ok(test.table.lines.len() - test.rows.len())
}

/// A category that only the test file has joins the data set's.
fn append_features(
    labelled: &mut LabelledRows,
    applied: &mut Applied,
    test: &Selection,
    date_format: Option<&str>,
) -> Result<(), Refusal> {
    let features = &mut labelled.features;
    for (at, feature) in features.columns.iter_mut().enumerate() {
        let mut coded = applied.feature(test, at)?;
        if let Some(names) = &mut feature.column.categories {
            let column = applied.view(test, feature.index, Asked::Categories)?;
            for row in coded.unseen {
                let code = applied.lookups[at].find_or_add(&column.spelling(row));
                if code as usize == names.len() {
                    names.push(tidy(&column.spelling(row)));
                }
                coded.values[row] = code.into();
            }
        }
        feature.values.extend(coded.values);
    }
    for text in &mut features.texts {
        text.values.extend(applied.text(test, text.column)?);
    }
    for (at, date) in features.dates.iter_mut().enumerate() {
        date.column.seconds.extend(applied.dates(test, at, date_format)?);
    }
    Ok(())
}
