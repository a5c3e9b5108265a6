//! Where the rows came from, and which of them are missing.

use std::collections::BTreeMap;

use bakeoff_shared::Campaign;
use bakeoff_shared::learn::Named;
use serde::Serialize;

use super::credits::Credits;
use crate::page::Block;
use crate::table::{Census, ModelResults, Table, Tasks};
use crate::text_table::TextTable;
use crate::words::{count, list, number};

/// A table on the page lists at most this many workers or errors.
const MAX_ROWS: usize = 50;

/// A longer campaign file is folded away.
const MAX_LINES: usize = 40;

/// Stands for the protocol of scores that were made elsewhere.
const UNKNOWN: &str = "unknown";

/// What a report needs to know besides the rows.
pub struct About<'a> {
    pub campaign: &'a Campaign,
    /// The campaign's tasks that have no row yet.
    pub pending: u64,
    pub digest: String,
    pub workers: Vec<Worker>,
    /// The condition that selected the rows, if they are not all of them.
    pub filter: Option<&'a str>,
}

#[derive(Clone, Serialize)]
pub struct Worker {
    pub name: String,
    /// Its hardware and software.
    pub description: String,
}

#[derive(Default, Serialize)]
pub(super) struct RunSummary {
    pub(super) campaign: String,
    version: &'static str,
    protocol: &'static str,
    digest: String,
    filter: Option<String>,
    generated_datasets: usize,
    files: usize,
    pending: u64,
    /// Rows by the version of the numerics that computed them.
    numerics: BTreeMap<u32, u64>,
    pub(super) models: BTreeMap<String, Outcomes>,
    workers: Vec<Worker>,
    documents: Vec<String>,
    #[serde(flatten)]
    credits: Credits,
}

#[derive(Serialize)]
pub(super) struct Outcomes {
    #[serde(flatten)]
    tasks: Tasks,
    errors: BTreeMap<String, u64>,
}

impl RunSummary {
    pub(super) fn new(table: &Table, about: &About, census: Option<&Census>) -> Self {
        let generated = || (0..table.datasets.len()).filter(|&d| !table.cell(d).is_file()).count();
        Self {
            campaign: about.campaign.name().to_owned(),
            version: env!("CARGO_PKG_VERSION"),
            protocol: table.protocol.name(),
            digest: about.digest.clone(),
            filter: about.filter.map(str::to_owned),
            generated_datasets: census.map_or_else(generated, Census::generated_datasets),
            files: table.cells.iter().filter(|cell| cell.is_file()).count(),
            pending: about.pending,
            numerics: table.numerics.clone(),
            models: outcomes(table),
            workers: about.workers.clone(),
            credits: Credits::new(table, about.campaign),
            documents: about
                .campaign
                .documents()
                .iter()
                .map(|document| document.text.clone())
                .collect(),
        }
    }

    /// For scores that were made elsewhere.
    pub(super) fn of_scores(table: &Table, name: &str) -> Self {
        Self {
            campaign: name.to_owned(),
            version: env!("CARGO_PKG_VERSION"),
            protocol: UNKNOWN,
            files: table.cells.len(),
            models: outcomes(table),
            ..Self::default()
        }
    }

    pub(super) fn has_sweeps(&self) -> bool {
        self.generated_datasets > 0
    }

    pub(super) fn summary(&self) -> String {
        if self.protocol == UNKNOWN {
            let (models, datasets) =
                (count(self.models.len(), "model"), count(self.files, "data set"));
            return format!("{models} · {datasets} · scores made elsewhere");
        }
        let kinds = [(self.generated_datasets, "generated data set"), (self.files, "file")];
        let data = kinds.into_iter().filter(|&(n, _)| n > 0).map(|(n, kind)| count(n, kind));
        let parts = [count(self.models.len(), "model")].into_iter().chain(data);
        let parts = parts.chain(self.credits.splits());
        let filter = self.filter.as_ref().map(|filter| format!("where {filter}"));
        parts.chain(filter).collect::<Vec<_>>().join(" · ")
    }

    pub(super) fn findings(&self) -> Vec<String> {
        let tally = |of: fn(&Tasks) -> u64| {
            let counts = self
                .models
                .iter()
                .map(|(name, model)| (name, of(&model.tasks)))
                .filter(|&(_, n)| n > 0);
            let by_model =
                list(counts.clone().map(|(name, n)| format!("{} of {name}", number(n))), "and");
            match counts.map(|(_, n)| n).sum::<u64>() {
                0 => "none".to_owned(),
                all => format!("{} ({by_model})", number(all)),
            }
        };
        let finished = count(self.numerics.values().sum::<u64>(), "finished task");
        let (failed, stalled) = (tally(|tasks| tasks.failed), tally(|tasks| tasks.not_converged));
        let mut findings = vec![format!(
            "Of {finished}, {failed} failed or timed out, and {stalled} stopped short of converging."
        )];
        if self.pending > 0 {
            findings.push(format!(
                "The run is partial, with {} still to do.",
                count(self.pending, "task")
            ));
        }
        findings.extend(
            self.filter.as_ref().map(|filter| format!("Only the rows where {filter} are used.")),
        );
        findings.extend(self.credits.warning());
        if self.numerics.len() > 1 {
            let versions = list(self.numerics.keys(), "and");
            findings.push(format!("Warning: the rows mix versions {versions} of the numerics, whose results can differ."));
        }
        findings
    }

    pub(super) fn failures(&self) -> Option<Block> {
        let errors = self.models.iter().flat_map(|(name, model)| {
            let others = model.tasks.failed - model.errors.values().sum::<u64>();
            let errors = model.errors.iter().map(|(error, &tasks)| (error.as_str(), tasks));
            errors
                .chain((others > 0).then_some(("(other causes)", others)))
                .map(move |error| (name, error))
        });
        let mut errors = errors.take(MAX_ROWS).peekable();
        errors.peek().filter(|_| self.protocol != UNKNOWN)?;
        let mut table =
            TextTable::new("Why tasks failed", ["Model", "Cause", "Tasks"]).text_columns(2);
        for (model, (error, tasks)) in errors {
            table.push([model.clone(), error.to_owned(), number(tasks)]);
        }
        Some(Block::Table("failures".into(), table))
    }

    pub(super) fn blocks(&self) -> Vec<Block> {
        if self.protocol == UNKNOWN {
            return Vec::new();
        }
        let mut facts = vec![format!("Report by bakeoff {}.", self.version)];
        facts.extend(self.numerics.iter().map(|(version, rows)| {
            format!("Version {version} of the numerics computed {}.", count(rows, "result"))
        }));
        facts.push(format!("Digest of the campaign's results: {}", self.digest));
        let mut blocks = vec![Block::Findings(facts)];
        if !self.workers.is_empty() {
            let mut table =
                TextTable::new(count(self.workers.len(), "worker"), ["Name", "Machine"])
                    .text_columns(2);
            for worker in self.workers.iter().take(MAX_ROWS) {
                table.push([worker.name.clone(), worker.description.clone()]);
            }
            blocks.push(Block::Table("workers".into(), table));
        }
        blocks.extend(self.credits.blocks());
        blocks.push(Block::Heading("Campaign".into()));
        blocks.extend(self.documents.iter().zip(1..).map(|(text, number)| {
            let (code, lines) = (Block::Code(text.clone()), text.lines().count());
            let (id, name) = (format!("campaign-{number}"), "The campaign file".to_owned());
            match lines {
                ..=MAX_LINES => code,
                _ => Block::Folded {
                    id,
                    name,
                    gist: format!("has {lines} lines"),
                    blocks: vec![code],
                },
            }
        }));
        blocks
    }
}

fn outcomes(table: &Table) -> BTreeMap<String, Outcomes> {
    let of = |model: &ModelResults| Outcomes { tasks: model.tasks, errors: model.errors.clone() };
    table.models.iter().map(|model| (model.name.clone(), of(model))).collect()
}
