//! Decides what each remaining column is: numbers, categories, or nothing to learn from.

use std::collections::HashSet;

use super::column::{Selection, View};
use super::roles::Roles;
use super::table::Declared;
use super::text::quoted;
use super::{Problem, Summary, dates, warnings};
use crate::Column;

/// What pandas calls an index that has no name, in Parquet and after a trip through CSV.
const INDEX_NAMES: [&str; 2] = ["__index_level_0__", "Unnamed: 0"];

pub(super) struct Feature {
    pub column: Column,
    pub values: Vec<f64>,
}

pub(super) fn read(
    selection: &Selection,
    roles: &Roles,
    labels: &[u32],
    summary: &mut Summary,
) -> Result<Vec<Feature>, Problem> {
    let columns = &selection.table.columns;
    let first_named = columns.iter().position(|column| !column.name.is_empty()).unwrap_or(0);
    let mut features = Vec::new();
    for index in (0..columns.len()).filter(|&index| index != roles.target) {
        let column = selection.column(index);
        let is_named = roles.categorical.contains(&index);
        let reason = match roles.other_use(index) {
            Some(flag) => flag,
            None if column.declared() == Declared::Unusable => {
                let (title, name) = (column.title(), quoted(&column.name()));
                return Err(format!("{title} holds neither numbers nor text; pass --drop {name}"));
            }
            None if column.present().next().is_none() => "no values",
            None if !is_named && dates::holds_dates(&column) => "dates, which --order-by can use",
            None if !is_named && is_row_index(&column, index < first_named) => "a row index",
            None => {
                let is_categorical = is_named || column.declared() == Declared::Categories;
                let feature = typed(&column, is_categorical, &mut summary.warnings)?;
                summary.warnings.extend(warnings::suspect_feature(&column, &feature, labels));
                features.push(feature);
                continue;
            }
        };
        summary.dropped.push((column.name(), reason));
    }
    if features.is_empty() {
        return Err(
            "no column is left to predict the target from; check --drop and --separator".into()
        );
    }
    Ok(features)
}

/// An unnamed column, ahead of the named ones, in which no value repeats.
fn is_row_index(column: &View, precedes_names: bool) -> bool {
    let mut seen = HashSet::new();
    INDEX_NAMES.contains(&column.name().as_str())
        || precedes_names && column.cells().all(|cell| seen.insert(cell))
}

fn typed(
    column: &View,
    is_categorical: bool,
    warnings: &mut Vec<String>,
) -> Result<Feature, Problem> {
    let name = column.name();
    if !is_categorical && let Some(values) = column.numbers()? {
        return Ok(Feature { column: Column { name, categories: None }, values });
    }
    let categories = column.categories();
    warnings.extend(warnings::merged_spellings(column, &categories.levels));
    let keys = categories.levels.into_iter().map(|level| level.key).collect();
    Ok(Feature {
        column: Column { name, categories: Some(keys) },
        values: categories.codes.iter().map(|code| code.map_or(f64::NAN, f64::from)).collect(),
    })
}
