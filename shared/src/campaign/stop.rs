//! Reads `[stop]`.

use bakeoff_learn::Measure;

use super::error::{Problem, Result};
use super::outline::Outline;
use super::syntax::{Field, Table};
use crate::Stop;
use crate::spec::Place;
use crate::stop::FIRST_ROUND;

const KEYS: &[&str] = &["until", "metric", "margin"];

pub(super) fn read(table: Table, Outline { spec, spans, warnings }: &mut Outline) -> Result<()> {
    let table = table.allowing(KEYS)?;
    table.required("until", "\"decided\"")?.one_of(["decided"].into_iter(), |word| word)?;
    let mut default = Stop::when_decided();
    if spec.costs.is_some() {
        default = default.metric(Measure::COST);
    }
    let measure = |field: &Field| field.one_of(Measure::all(), Measure::name);
    spec.stop = Some(Stop {
        metric: table.optional("metric", measure)?.unwrap_or(default.metric),
        margin: table.optional("margin", Field::number)?.unwrap_or(default.margin),
    });
    spans.note(&table, KEYS, Place::Key);
    if spec.repetitions <= FIRST_ROUND {
        let cause = format!(
            "[stop] can spare nothing, as every model runs {FIRST_ROUND} repetitions first"
        );
        let warning = Problem::at(&table.span_of("until"), cause);
        warnings.push(warning.fix("raise `repetitions`, which is the ceiling, to some hundreds"));
    }
    Ok(())
}
