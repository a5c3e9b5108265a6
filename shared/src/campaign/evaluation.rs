//! Reads `[evaluation]` and `task_timeout`.

use std::time::Duration;

use bakeoff_learn::Named;

use super::error::{Problem, Result};
use super::syntax::{Field, Table};
use crate::{Evaluation, Protocol};

const KEYS: &[&str] =
    &["protocol", "test_fraction", "folds", "stratify", "overlap", "test_points", "importance"];

const MAX_FOLDS: u64 = 1_000;
const MAX_TEST_POINTS: u64 = 10_000_000;

/// A setting that the protocol has no use for comes back at its default, with a warning.
pub(super) fn read(table: Table, warnings: &mut Vec<Problem>) -> Result<Evaluation> {
    let table = table.allowing(KEYS)?;
    let default = Evaluation::default();
    let count = |key, range| table.optional(key, |field| Ok(field.whole(range)? as usize));
    let written = Evaluation {
        protocol: table.optional("protocol", Field::variant)?.unwrap_or(default.protocol),
        test_fraction: table.optional("test_fraction", fraction)?.unwrap_or(default.test_fraction),
        folds: count("folds", 2..=MAX_FOLDS)?.unwrap_or(default.folds),
        stratify: table.optional("stratify", Field::flag)?.unwrap_or(default.stratify),
        overlap: table.optional("overlap", Field::flag)?.unwrap_or(default.overlap),
        test_points: count("test_points", 1..=MAX_TEST_POINTS)?,
        importance: table.optional("importance", Field::flag)?.unwrap_or(default.importance),
    };

    let protocol = written.protocol.name();
    if written.test_points.is_some() && written.protocol != Protocol::Holdout {
        let cause = format!("`test_points` replaces a hold-out, and cannot go with \"{protocol}\"");
        return Err(Problem::at(&table.span_of("test_points"), cause)
            .fix("remove it, or set `protocol = \"holdout\"`"));
    }
    if written.importance && written.protocol == Protocol::Prequential {
        let cause = "`importance` needs held-out rows, and \"prequential\" has none";
        return Err(Problem::at(&table.span_of("importance"), cause)
            .fix("remove it, or set `protocol = \"time_ordered\"`"));
    }

    let used = written.without_unused_settings();
    let unused = [
        ("test_fraction", used.test_fraction != written.test_fraction),
        ("folds", used.folds != written.folds),
        ("stratify", used.stratify != written.stratify),
    ];
    for (key, _) in unused.into_iter().filter(|&(_, is_unused)| is_unused) {
        let cause = match used.test_points {
            Some(_) => format!("`{key}` has no effect beside `test_points`"),
            None => format!("`{key}` has no effect under `protocol = \"{protocol}\"`"),
        };
        warnings.push(Problem::at(&table.span_of(key), cause));
    }
    Ok(used)
}

fn fraction(field: &Field) -> Result<f64> {
    let fraction = field.number()?;
    if fraction <= 0.0 || fraction >= 1.0 {
        return Err(field.must_be("above 0 and below 1").fix("write a quarter as 0.25"));
    }
    Ok(fraction)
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
