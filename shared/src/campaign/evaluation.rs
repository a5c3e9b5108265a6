//! Reads `[evaluation]` and `task_timeout`.

use std::time::Duration;

use bakeoff_learn::Named;

use super::error::{Problem, Result};
use super::outline::Outline;
use super::syntax::{Field, Table};
use crate::Evaluation;
use crate::spec::Place;

#[rustfmt::skip]
pub(super) const KEYS: &[&str] = &[
    "protocol", "test_fraction", "folds", "stratify", "overlap", "bayes_error", "test_points",
    "importance",
];

/// A setting that the protocol has no use for draws a warning.
pub(super) fn read(table: Table, Outline { spec, spans, warnings }: &mut Outline) -> Result<()> {
    let table = table.section_of(KEYS)?;
    let default = Evaluation::default();
    let flag = |key, default| Ok(table.optional(key, Field::flag)?.unwrap_or(default));
    let written = Evaluation {
        protocol: table.optional("protocol", Field::variant)?.unwrap_or(default.protocol),
        test_fraction: (table.optional("test_fraction", Field::number)?)
            .unwrap_or(default.test_fraction),
        folds: table.optional("folds", Field::count)?.unwrap_or(default.folds),
        stratify: flag("stratify", default.stratify)?,
        overlap: flag("overlap", default.overlap)?,
        test_points: table.optional("test_points", Field::count)?,
        importance: flag("importance", default.importance)?,
    };
    spec.evaluation = written;
    spec.bayes_error = flag("bayes_error", spec.bayes_error)?;
    spans.note(&table, KEYS, Place::Key);

    for key in written.unused_settings() {
        let cause = match written.test_points {
            Some(_) => format!("`{key}` has no effect beside `test_points`"),
            None => {
                format!("`{key}` has no effect under `protocol = {:?}`", written.protocol.name())
            }
        };
        warnings.push(Problem::at(&table.span_of(key), cause));
    }
    Ok(())
}

pub(super) fn timeout(field: &Field) -> Result<Duration> {
    let timeout = match field.text() {
        Ok(text) => humantime::parse_duration(text).ok(),
        Err(_) => field.number().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
    };
    timeout.filter(|timeout| !timeout.is_zero()).ok_or_else(|| {
        field
            .must_be("a time above zero")
            .fix("write seconds as a number, or a time with its unit: \"90s\", \"10m\", \"2h\"")
    })
}
