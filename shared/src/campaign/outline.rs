//! Reads a campaign's TOML into a spec, and remembers where each part of it stands.

use std::collections::BTreeMap;

use super::error::{Problem, Result, Span};
use super::model::ReadPython;
use super::syntax::{self, Field, TOP_KEYS, Table};
use super::{costs, evaluation, file, measure, model, stop, sweep};
use crate::plan::MAX_TASKS;
use crate::spec::{Located, MAX_SEED, Place};
use crate::{CampaignSpec, SpecError};

const MAX_TEXT_BYTES: usize = 1 << 20;

pub(super) const PATHS_ARE_RELATIVE: &str = "a path starts from the campaign file's folder";

pub(super) struct Outline {
    pub(super) spec: CampaignSpec,
    pub(super) spans: Spans,
    pub(super) warnings: Vec<Problem>,
}

/// Where each part of a spec is in its text.
#[derive(Default)]
pub(super) struct Spans(BTreeMap<Place, Span>);

impl Outline {
    /// `name` is for a text that gives none.
    pub(super) fn parse(text: &str, name: Option<&str>, read_python: ReadPython) -> Result<Self> {
        if text.len() > MAX_TEXT_BYTES {
            return Err(Problem::new("a campaign may have at most 1 MiB of text")
                .fix("if this is a data file, use `bakeoff compare`, or name it under [[data]]"));
        }
        let root = syntax::parse(text)?;
        let keys = [
            TOP_KEYS,
            &["evaluation", "keep", "stop", "cost", "measure", "sweep", "data", "model"],
        ]
        .concat();
        let root = Table::root(&root).section_of(&keys)?;

        let spec = CampaignSpec::new(name.unwrap_or("campaign").replace('\\', "_"));
        let mut outline = Self { spec, spans: Spans::default(), warnings: Vec::new() };
        outline.spans.note(&root, TOP_KEYS, Place::Key);
        if let Some(table) = root.optional("evaluation", Field::table)? {
            evaluation::read(table, &mut outline)?;
        }
        outline.read_top(&root)?;
        if let Some(field) = root.get("cost") {
            costs::read(&field, &mut outline)?;
        }
        if let Some(table) = root.optional("stop", Field::table)? {
            stop::read(table, &mut outline)?;
        }
        for table in repeated(&root, "sweep")? {
            sweep::read(table, &mut outline)?;
        }
        for table in repeated(&root, "data")? {
            file::read(table, &mut outline)?;
        }
        measure::read(&root, read_python, &mut outline)?;
        model::read(&root, read_python, &mut outline)?;
        Ok(outline)
    }

    fn read_top(&mut self, root: &Table) -> Result<()> {
        let spec = &mut self.spec;
        if let Some(name) = root.optional("name", Field::name)? {
            spec.name = name;
        }
        let whole = |key, range| root.optional(key, |field| field.whole(range));
        spec.seed = whole("seed", 0..=MAX_SEED)?.unwrap_or(spec.seed);
        spec.repetitions =
            whole("repetitions", 1..=MAX_TASKS)?.map_or(spec.repetitions, |n| n as u32);
        spec.task_timeout = root.optional("task_timeout", evaluation::timeout)?;
        if let Some(keep) = root.optional("keep", Field::table)? {
            spec.keep_predictions =
                keep.section_of(&["predictions"])?.optional("predictions", Field::flag)?;
        }
        Ok(())
    }
}

impl Spans {
    /// Notes where each of `keys` is. One that is absent stands at its table, unless that is the root.
    pub(super) fn note(
        &mut self,
        table: &Table,
        keys: &[&'static str],
        place: impl Fn(&'static str) -> Place,
    ) {
        for &key in keys.iter().filter(|key| !table.is_root() || table.get(key).is_some()) {
            self.insert(place(key), table.span_of(key));
        }
    }

    pub(super) fn insert(&mut self, place: Place, span: Span) {
        self.0.insert(place, span);
    }

    pub(super) fn locate(&self, (place, error): Located) -> Problem {
        let problem = Problem::of_spec(self.0.get(&place), error.clone());
        match error {
            SpecError::NoData => {
                problem.fix("add a [[sweep]] to generate some, or a [[data]] that names a file")
            }
            SpecError::NoModels => {
                problem.fix("add it above the first [table], as in `models = [\"knn\", \"rf\"]`")
            }
            SpecError::SlashInName => {
                problem.fix("remove the slash; `--db` puts the database in another folder")
            }
            SpecError::Glob { .. } => problem.fix(PATHS_ARE_RELATIVE),
            _ => problem,
        }
    }
}

/// Each `[[key]]`.
fn repeated<'a>(root: &Table<'a>, key: &str) -> Result<Vec<Table<'a>>> {
    let items = root.get(key).map(|field| field.items()).unwrap_or_default();
    let advise = |problem: Problem| problem.fix(format!("begin it with a line [[{key}]]"));
    items.iter().map(|item| item.table().map_err(advise)).collect()
}
