//! A campaign's text, checked as far as it can be without opening another file.

use std::time::Duration;

use super::error::{Problem, Result};
use super::sweep::Sweep;
use super::syntax::{self, Field, TOP_KEYS, Table};
use super::{evaluation, file, model, sweep};
use crate::plan::MAX_TASKS;
use crate::{Evaluation, ModelDef, Protocol};

const MAX_TEXT_BYTES: usize = 1 << 20;
const DEFAULT_SEED: u64 = 42;

pub(super) struct Outline {
    pub(super) name: Option<String>,
    pub(super) seed: u64,
    pub(super) repetitions: u32,
    pub(super) task_timeout: Option<Duration>,
    pub(super) evaluation: Evaluation,
    pub(super) models: Vec<model::Entry>,
    pub(super) sweeps: Vec<Sweep>,
    pub(super) files: Vec<file::Entry>,
    pub(super) warnings: Vec<Problem>,
}

impl Outline {
    pub(super) fn parse(text: &str) -> Result<Self> {
        if text.len() > MAX_TEXT_BYTES {
            return Err(Problem::new("a campaign may have at most 1 MiB of text")
                .fix("if this is a data file, use `bakeoff compare`, or name it under [[data]]"));
        }
        let root = syntax::parse(text)?;
        let keys = [TOP_KEYS, &["evaluation", "sweep", "data", "model"]].concat();
        let root = Table::root(&root).allowing(&keys)?;

        let mut warnings = Vec::new();
        let evaluation = root
            .optional("evaluation", |field| evaluation::read(field.table()?, &mut warnings))?
            .unwrap_or_default();
        let whole = |key, range| root.optional(key, |field| field.whole(range));
        let outline = Self {
            name: root.optional("name", campaign_name)?,
            seed: whole("seed", 0..=i64::MAX as u64)?.unwrap_or(DEFAULT_SEED),
            repetitions: whole("repetitions", 1..=MAX_TASKS)?.unwrap_or(1) as u32,
            task_timeout: root.optional("task_timeout", evaluation::timeout)?,
            evaluation,
            sweeps: repeated(&root, "sweep", |table| sweep::read(table, &evaluation))?,
            files: repeated(&root, "data", |table| file::read(table, &evaluation))?,
            models: model::read(&root, &mut warnings)?,
            warnings,
        };
        outline.check_parts_agree()?;
        Ok(outline)
    }

    /// Refuses a model that cannot work with the number of classes in `source`.
    pub(super) fn check_classes(&self, source: &str, classes: usize) -> Result<()> {
        let cuts = |model: &&model::Entry| model.def.spec.cut_point.is_some();
        let Some(model) = self.models.iter().find(cuts).filter(|_| classes > 2) else {
            return Ok(());
        };
        let name = &model.def.name;
        let cause =
            format!("the `cut_point` of `{name}` is for two classes; `{source}` has {classes}");
        Err(Problem::at(&model.span, cause).fix("remove it, or try `class_weight = \"balanced\"`"))
    }

    fn check_parts_agree(&self) -> Result<()> {
        if self.sweeps.is_empty() && self.files.is_empty() {
            return Err(Problem::new("the campaign has no data")
                .fix("add a [[sweep]] to generate some, or a [[data]] that names a file"));
        }
        if let Some(file) = self.files.first() {
            let fix = "remove it, or move the files to a campaign of their own";
            if self.evaluation.test_points.is_some() {
                let cause = "`test_points` draws a fresh sample, which a file cannot give";
                return Err(Problem::at(&file.span, cause).fix(fix));
            }
            if let Some(bayes) = self.models.iter().find(|m| m.def.spec.family == ModelDef::BAYES) {
                let cause = "`bayes` needs the true distribution, and a file's is unknown";
                return Err(Problem::at(&bayes.span, cause).fix(fix));
            }
        }
        if self.evaluation.protocol == Protocol::Prequential
            && let Some(model) = self.models.iter().find(|model| !model.def.spec.learns_online())
        {
            let name = &model.def.name;
            let cause =
                format!("`{name}` cannot learn one row at a time, as \"prequential\" needs");
            return Err(Problem::at(&model.span, cause)
                .fix("use untuned `perceptron` or `nb`, or set `protocol = \"time_ordered\"`"));
        }
        Ok(())
    }
}

/// Reads each `[[key]]`.
fn repeated<T>(root: &Table, key: &str, read: impl Fn(Table) -> Result<T>) -> Result<Vec<T>> {
    let items = root.get(key).map(|field| field.items()).unwrap_or_default();
    let advise = |problem: Problem| problem.fix(format!("begin it with a line [[{key}]]"));
    items.iter().map(|item| read(item.table().map_err(advise)?)).collect()
}

fn campaign_name(field: &Field) -> Result<String> {
    let name = field.name()?;
    if name.contains(['/', '\\']) {
        return Err(field
            .problem("`name` also names the database, so it cannot hold a slash")
            .fix("remove the slash; `--db` puts the database in another folder"));
    }
    Ok(name)
}
