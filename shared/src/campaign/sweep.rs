//! Reads a `[[sweep]]`: a grid of the generator's parameters.

use bakeoff_data::Recipe;
use bakeoff_learn::Named;

use super::error::{Problem, Result, Span};
use super::syntax::{Field, Table};
use crate::plan::Grid;
use crate::{Axis, Evaluation};

const MAX_STEPS: u64 = 100_000;

pub(super) struct Sweep {
    pub(super) name: String,
    pub(super) span: Span,
    pub(super) grid: Grid,
}

pub(super) fn read(table: Table, evaluation: &Evaluation) -> Result<Sweep> {
    let mut keys = vec!["name", "covariance_mean", "covariance_variance"];
    keys.extend(Axis::ALL.iter().map(|axis| axis.name()));
    let table = table.allowing(&keys)?;
    let name = table.optional("name", Field::name)?.unwrap_or_else(|| "sweep".to_owned());

    let default = Recipe::default();
    let draw = |key, default| Ok(table.optional(key, uniform)?.unwrap_or(default));
    let base = Recipe {
        covariance_mean: draw("covariance_mean", default.covariance_mean)?,
        covariance_variance: draw("covariance_variance", default.covariance_variance)?,
        ..default
    };
    let mut axes = Vec::new();
    for &axis in Axis::ALL {
        let values = table.optional(axis.name(), |field| axis_values(axis, field))?;
        axes.extend(values.map(|values| (axis, values)));
    }
    let grid = Grid::new(base, axes);

    // Each of the generator's limits is monotone in each axis, so the corners speak for the grid.
    for corner in grid.corners() {
        corner.check().map_err(|error| Problem::at(&table.span_of(error.key), error.message))?;
        if let Some(test_points) = evaluation.test_points.filter(|&points| points > corner.points) {
            Recipe { points: test_points, ..corner }.check().map_err(|error| {
                let cause = format!("with `test_points = {test_points}`: {}", error.message);
                Problem::at(&table.span_of("dimensions"), cause).fix("lower `test_points`")
            })?;
        }
    }
    Ok(Sweep { name, span: table.span_of("name"), grid })
}

/// `{ uniform = [low, high] }`, or one number.
fn uniform(field: &Field) -> Result<[f64; 2]> {
    if field.is_list() {
        let key = field.key;
        return Err(field
            .problem(format!("`{key}` is a range to draw from, not an axis"))
            .fix(format!("write `{key} = {{ uniform = [1, 25] }}`, or one number")));
    }
    let bounds = if field.is_table() {
        field.table()?.allowing(&["uniform"])?.required("uniform", "[1, 25]")?.interval()?
    } else {
        [field.number()?; 2]
    };
    Ok(bounds.map(rounded))
}

fn axis_values(axis: Axis, field: &Field) -> Result<Vec<f64>> {
    let number = |field: &Field| {
        if axis.is_count() { Ok(field.count()? as f64) } else { field.number() }
    };
    let values =
        if field.is_table() { range(field.table()?, number)? } else { field.list(number)? };
    Ok(values.into_iter().map(if axis.is_count() { f64::round } else { rounded }).collect())
}

/// `{ from, to, steps }`, evenly spaced with both ends included; on a log scale with `log = true`.
fn range(table: Table, number: impl Fn(&Field) -> Result<f64>) -> Result<Vec<f64>> {
    let table = table.allowing(&["from", "to", "steps", "log"])?;
    let from = number(&table.required("from", "1")?)?;
    let to = number(&table.required("to", "10")?)?;
    let least_steps = if from == to { 1 } else { 2 };
    let steps = table.required("steps", "5")?.whole(least_steps..=MAX_STEPS)?;
    let log = table.optional("log", Field::flag)?.unwrap_or(false);
    if log && from.min(to) <= 0.0 {
        return Err(Problem::at(&table.span, "a log scale cannot reach 0 or below")
            .fix("make `from` and `to` positive, or remove `log`"));
    }
    let between = |step: u64| {
        let share = step as f64 / (steps - 1) as f64;
        let blend = |from: f64, to: f64| from * (1.0 - share) + to * share;
        if log { libm::exp(blend(libm::log(from), libm::log(to))) } else { blend(from, to) }
    };
    Ok([from, to].into_iter().chain((1..steps - 1).map(between)).collect())
}

/// To 12 significant digits, so that a value is the same whether typed or computed. Adding zero
/// turns -0 into 0.
fn rounded(value: f64) -> f64 {
    format!("{value:.11e}").parse().unwrap_or(value) + 0.0
}
