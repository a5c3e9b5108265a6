//! The column that says how much each row counts.

use super::assemble::require_values;
use super::column::ColumnView;
use super::error::{Refusal, refusal};
use super::message::option;
use super::notes::Notes;
use super::numeric::ParsedNumbers;

/// Beyond this, sums of weights and their squares could overflow.
const LARGEST: f64 = 1e30;

pub(super) fn read(column: &ColumnView, notes: &mut Notes) -> Result<Vec<f64>, Refusal> {
    require_values(column, "weight")?;
    let numbers = ParsedNumbers::read(column)?.ok_or_else(|| unfit(column, 0))?;
    checked(column, numbers.noted(column, notes))
}

pub(super) fn in_range(column: &ColumnView, weights: Vec<f64>) -> Result<Vec<f64>, Refusal> {
    require_values(column, "weight")?;
    match weights.iter().position(|weight| !(0.0..=LARGEST).contains(weight)) {
        Some(row) => Err(unfit(column, row)),
        None => Ok(weights),
    }
}

pub(super) fn checked(column: &ColumnView, weights: Vec<f64>) -> Result<Vec<f64>, Refusal> {
    let weights = in_range(column, weights)?;
    if weights.iter().all(|&weight| weight == 0.0) {
        let title = column.title();
        return Err(refusal!(
            InvalidValue,
            "{title} is 0 in every row, so no row would count; choose another ",
            option("weight"),
        ));
    }
    Ok(weights)
}

fn unfit(column: &ColumnView, row: usize) -> Refusal {
    refusal!(
        InvalidValue,
        column.place(row),
        ": ",
        option("weight"),
        " needs a number from 0 to {LARGEST:e}, not ",
        column.shown(row),
    )
}
