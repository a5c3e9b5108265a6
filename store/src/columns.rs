//! The columns of the `results` view, and the groups of them that queries share.

use std::sync::LazyLock;

use bakeoff_shared::learn::{Measure, Named};
use bakeoff_shared::{Address, Axis, DeclaredMeasure, TaskId};
use rusqlite::types::ValueRef;

use crate::{Result, StoreError, own_measures};
use ColumnType::{Integer, Real, Text};

/// The type of a column of the `results` view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ColumnType {
    Integer,
    Real,
    Text,
}

/// One value of the `results` view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ColumnValue<'a> {
    Null,
    Integer(i64),
    Real(f64),
    Text(&'a str),
}

/// The stored columns of the `results` view. A later release may add more at the end.
#[rustfmt::skip]
pub const RESULT_COLUMNS: &[(&str, ColumnType)] = &[
    ("task", Text), ("dataset", Text), ("source", Text),
    ("alpha", Real), ("unbal", Real), ("noise", Real),
    ("points", Integer), ("dimensions", Integer), ("classes", Integer),
    ("covariance_columns", Integer), ("clusters", Integer), ("label_noise", Real),
    ("irrelevant", Integer), ("tail_df", Real),
    ("repetition", Integer), ("model", Text), ("seed", Integer), ("protocol", Text),
    ("status", Text), ("error", Text), ("params", Text), ("converged", Integer),
    ("worker", Text), ("numerics", Integer),
    ("overlap", Real), ("r_value", Real), ("n_train", Integer), ("n_test", Integer),
    ("tp", Integer), ("fp", Integer), ("fn", Integer), ("tn", Integer), ("confusion", Text),
    ("accuracy", Real), ("balanced_accuracy", Real), ("precision", Real), ("recall", Real),
    ("f1", Real), ("macro_f1", Real), ("kappa", Real), ("mcc", Real),
    ("label_auc", Real), ("label_rmse", Real), ("label_mse", Real), ("label_log_loss", Real),
    ("roc_auc", Real), ("pr_auc", Real), ("log_loss", Real), ("brier", Real),
    ("train_s", Real), ("test_s", Real), ("total_s", Real), ("cpu_s", Real),
    ("bayes_error", Real), ("balanced_bayes_error", Real), ("regret", Real),
    ("importance", Text), ("pareto", Text), ("libraries", Text),
    ("overlap_s", Real), ("bayes_s", Real),
];

/// Every column of the view and of an export: the stored ones, and then the other measures.
#[doc(hidden)]
pub fn export_columns() -> impl Iterator<Item = (&'static str, ColumnType)> {
    RESULT_COLUMNS
        .iter()
        .copied()
        .chain(WITHOUT_COLUMNS.iter().map(|measure| (measure.name(), Real)))
}

pub(crate) fn stored_names() -> impl Iterator<Item = &'static str> {
    RESULT_COLUMNS.iter().map(|&(name, _)| name)
}

/// SQL that makes columns of the measures that are stored by name.
pub(crate) fn named_measures(own: &[DeclaredMeasure]) -> String {
    let column =
        |measure: &Measure| format!("json_extract(measures, '$.{0}') AS {0}", measure.name());
    let of_own = |own: &DeclaredMeasure| {
        format!("json_extract(measures, {}) AS \"{}\"", own_measures::path(own), own.measure.name())
    };
    WITHOUT_COLUMNS.iter().map(column).chain(own.iter().map(of_own)).collect::<Vec<_>>().join(", ")
}

/// The measures that are stored by name.
pub(crate) static WITHOUT_COLUMNS: LazyLock<Vec<Measure>> = LazyLock::new(|| {
    let has_column = |measure: &Measure| stored_names().any(|name| name == measure.name());
    Measure::all().filter(|measure| !has_column(measure)).collect()
});

/// What the digest covers. The list is fixed, so that a new column changes no old digest.
pub(crate) const DIGESTED: [&str; 9] =
    ["task", "status", "confusion", "params", "overlap", "roc_auc", "pr_auc", "log_loss", "brier"];

/// The columns that may differ between two runs of one task.
pub(crate) const INCIDENTAL: [&str; 9] = [
    "error",
    "worker",
    "train_s",
    "test_s",
    "total_s",
    "cpu_s",
    "libraries",
    "overlap_s",
    "bayes_s",
];

pub(crate) fn list<T: Named>() -> String {
    T::ALL.iter().map(|column| column.name()).collect::<Vec<_>>().join(", ")
}

/// Reads the columns of [`list`], from `first` on.
pub(crate) fn numbers<const N: usize>(
    row: &rusqlite::Row,
    first: usize,
) -> rusqlite::Result<[Option<f64>; N]> {
    let mut numbers = [None; N];
    for (offset, number) in numbers.iter_mut().enumerate() {
        *number = row.get(first + offset)?;
    }
    Ok(numbers)
}

pub(crate) fn text<'a>(row: &'a rusqlite::Row, column: usize) -> Result<Option<&'a str>> {
    row.get_ref(column)?.as_str_or_null().map_err(StoreError::damaged)
}

pub(crate) fn value<'a>(row: &'a rusqlite::Row, column: usize) -> Result<ColumnValue<'a>> {
    Ok(match row.get_ref(column)? {
        ValueRef::Null => ColumnValue::Null,
        ValueRef::Integer(integer) => ColumnValue::Integer(integer),
        ValueRef::Real(real) => ColumnValue::Real(real),
        text => ColumnValue::Text(text.as_str().map_err(StoreError::damaged)?),
    })
}

/// The columns that [`identity`] reads.
pub(crate) fn identity_list() -> String {
    format!("task, source, seed, repetition, model, {}", list::<Axis>())
}

pub(crate) fn identity(row: &rusqlite::Row, first: usize) -> Result<(TaskId, Address)> {
    let task = row.get::<_, String>(first)?.parse().map_err(StoreError::damaged)?;
    let address = Address {
        source: row.get(first + 1)?,
        seed: row.get::<_, i64>(first + 2)? as u64,
        repetition: row.get(first + 3)?,
        model: row.get(first + 4)?,
        axes: numbers(row, first + 5)?,
    };
    Ok((task, address))
}
