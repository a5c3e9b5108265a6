//! Reads a `[[sweep]]`.

use bakeoff_learn::Named;

use super::error::Result;
use super::outline::Outline;
use super::syntax::{Field, Table};
use crate::spec::{MAX_STEPS, Place};
use crate::{Axis, AxisValues, SweepSpec};

pub(super) fn read(table: Table, outline: &mut Outline) -> Result<()> {
    let mut keys = vec!["name", "covariance_mean", "covariance_variance"];
    keys.extend(Axis::ALL.iter().map(|axis| axis.name()));
    let table = table.section_of(&keys)?;
    let name = table.optional("name", Field::name)?;
    let mut sweep = SweepSpec::new(name.as_deref().unwrap_or("sweep"));
    let draw = |key, default| Ok(table.optional(key, uniform)?.unwrap_or(default));
    sweep.covariance_mean = draw("covariance_mean", sweep.covariance_mean)?;
    sweep.covariance_variance = draw("covariance_variance", sweep.covariance_variance)?;
    for &axis in Axis::ALL {
        let values = table.optional(axis.name(), |field| axis_values(axis, field))?;
        sweep.axes.extend(values.map(|values| (axis, values)));
    }

    let at = outline.spec.sweeps.len();
    outline.spans.note(&table, &keys, |key| Place::Sweep(at, key));
    outline.spec.sweeps.push(sweep);
    Ok(())
}

/// `{ uniform = [low, high] }`, or one number.
fn uniform(field: &Field) -> Result<[f64; 2]> {
    if field.is_list() {
        let key = field.key;
        return Err(field
            .problem(format!("`{key}` is a range to draw from, not an axis"))
            .fix(format!("write `{key} = {{ uniform = [1, 25] }}`, or one number")));
    }
    if field.is_table() {
        field.table()?.allowing(&["uniform"])?.required("uniform", "[1, 25]")?.interval()
    } else {
        Ok([field.number()?; 2])
    }
}

/// One number, a list of them, or `{ from, to, steps, log }`.
fn axis_values(axis: Axis, field: &Field) -> Result<AxisValues> {
    let number = |field: &Field| {
        if axis.is_count() { Ok(field.count()? as f64) } else { field.number() }
    };
    if !field.is_table() {
        return field.list(number).map(AxisValues::List);
    }
    let table = field.table()?.allowing(&["from", "to", "steps", "log"])?;
    let from = number(&table.required("from", "1")?)?;
    let to = number(&table.required("to", "10")?)?;
    let least_steps = if from == to { 1 } else { 2 };
    let steps = table.required("steps", "5")?.whole(least_steps..=MAX_STEPS)?;
    let log = table.optional("log", Field::flag)?.unwrap_or(false);
    Ok(AxisValues::Range { from, to, steps, log })
}
