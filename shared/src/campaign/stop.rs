//! Reads `[stop]`.

use bakeoff_learn::Measure;

use super::error::{Problem, Result};
use super::outline::Outline;
use super::syntax::{Field, Table};
use crate::spec::{Located, Place};
use crate::stop::FIRST_ROUND;
use crate::{CampaignSpec, Ladder, LoadedFile, SpecError, Stop, SupplementInfo};

const KEYS: &[&str] = &["until", "metric", "margin"];

pub(super) fn read(table: Table, Outline { spec, spans, warnings }: &mut Outline) -> Result<()> {
    let table = table.section_of(KEYS)?;
    spans.note(&table, KEYS, Place::Key);
    let until = table.required("until", "\"decided\"")?;
    if until.one_of(["decided", "hopeless"].into_iter(), |word| word)? == "hopeless" {
        spec.stops_hopeless = true;
        let Some(other) = table.stray(&["until"]) else {
            return Ok(());
        };
        let cause = format!("`{}` is only for `until = \"decided\"`", other.key);
        return Err(Problem::at(&other.key_span, cause).fix("remove it"));
    }
    let mut default = Stop::when_decided();
    if spec.costs.is_some() {
        default = default.metric(Measure::COST);
    }
    let measure = |field: &Field| field.one_of(Measure::all(), Measure::name);
    spec.stop = Some(Stop {
        metric: table.optional("metric", measure)?.unwrap_or(default.metric),
        margin: table.optional("margin", Field::number)?.unwrap_or(default.margin),
    });
    if spec.repetitions <= FIRST_ROUND {
        let cause = format!(
            "[stop] can spare nothing, as every model runs {FIRST_ROUND} repetitions first"
        );
        let warning = Problem::at(&table.span_of("until"), cause);
        warnings.push(warning.fix("raise `repetitions`, which is the ceiling, to some hundreds"));
    }
    Ok(())
}

/// The rungs that suit a campaign's one file.
pub(super) fn ladder(spec: &CampaignSpec, files: &[LoadedFile]) -> Result<Ladder, Located> {
    let file = match (files, &spec.sweeps[..]) {
        ([file], []) if SupplementInfo::of(file.summary.supplement()).splits.is_none() => file,
        _ => return Err((Place::Key("until"), SpecError::RungsNeedOneFile)),
    };
    let classes: Vec<_> = file.summary.classes.iter().map(|&(_, rows)| rows).collect();
    Ok(Ladder::new(&classes, file.summary.supplement().test_rows, &spec.evaluation))
}
