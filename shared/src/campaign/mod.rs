//! A campaign: parsed once, from TOML, into values that are known to be valid.
//!
//! The text becomes an [`Outline`], which opens no file, so that a typo is found at once. What its
//! paths resolve to is attached to make a [`Document`]. One document, or the union of several, is a
//! [`Campaign`].

mod document;
mod error;
mod evaluation;
mod file;
mod file_options;
mod model;
mod outline;
mod sweep;
mod syntax;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

pub use document::{Attachments, Document};
pub use error::CampaignError;
use error::{Problem, Result};
pub use file::{FileInfo, LoadedFile};
use outline::Outline;

use crate::plan::{Block, MAX_TASKS};
use crate::{Evaluation, ModelDef, Plan};

const STORED: &str = "the stored campaign";

#[derive(Clone, Debug)]
pub struct Campaign {
    name: String,
    documents: Vec<Document>,
    task_timeout: Option<Duration>,
    models: Vec<Arc<ModelDef>>,
    plan: Plan,
    warnings: Vec<String>,
}

/// A campaign fresh from disk, with the files that it names.
#[derive(Debug)]
pub struct Loaded {
    pub campaign: Campaign,
    pub files: Vec<LoadedFile>,
}

impl Campaign {
    /// Checks `text` and reads the files that it names, from `folder`. Errors call it `label`.
    pub fn load(text: &str, label: &str, folder: &Path) -> Result<Loaded, CampaignError> {
        let load = || {
            let outline = Outline::parse(text)?;
            let (attachments, files) = Attachments::read(&outline, label, folder)?;
            let document = Document { text: text.to_owned(), attachments };
            Ok(Loaded { campaign: Self::new(document, outline, label)?, files })
        };
        load().map_err(|problem: Problem| problem.in_text(label, text))
    }

    /// Rebuilds a stored campaign. Several documents give the union of their tasks.
    pub fn from_documents(documents: Vec<Document>) -> Result<Self, CampaignError> {
        let mut parts: Vec<Self> = Vec::new();
        for document in documents {
            if !parts.iter().any(|part| part.documents.contains(&document)) {
                let part = Outline::parse(&document.text)
                    .and_then(|outline| Self::new(document.clone(), outline, STORED));
                parts.push(part.map_err(|problem| problem.in_text(STORED, &document.text))?);
            }
        }
        Self::union(parts).map_err(|problem| problem.in_text("cannot join the campaigns", ""))
    }

    fn new(document: Document, outline: Outline, label: &str) -> Result<Self> {
        let attachments = &document.attachments;
        let models = attachments.models(&outline)?;
        let plan = Plan::new(outline.evaluation, attachments.blocks(&outline, &models)?);
        let name = outline.name.or_else(|| attachments.name.clone());
        let show = |warning: Problem| warning.in_text(label, &document.text).to_string();
        Ok(Self {
            name: name.unwrap_or_else(|| "campaign".to_owned()),
            task_timeout: outline.task_timeout,
            models,
            plan,
            warnings: outline.warnings.into_iter().map(show).collect(),
            documents: vec![document],
        })
    }

    fn union(parts: Vec<Self>) -> Result<Self> {
        let mut parts = parts.into_iter();
        let mut union = parts.next().ok_or_else(|| Problem::new("there are none"))?;
        let mut blocks: Vec<Block> = union.plan.blocks().cloned().collect();
        for part in parts {
            union.check_joins(&part, &blocks)?;
            if !union.name.split('+').any(|name| name == part.name) {
                union.name = format!("{}+{}", union.name, part.name);
            }
            // The more patient limit wins, so that no task is cut short that was not before.
            union.task_timeout = union.task_timeout.zip(part.task_timeout).map(|(a, b)| a.max(b));
            for model in part.models {
                if union.model(&model.name).is_none() {
                    union.models.push(model);
                }
            }
            blocks.extend(part.plan.blocks().cloned());
            union.documents.extend(part.documents);
        }
        if blocks.iter().map(Block::tasks).sum::<u64>() > MAX_TASKS {
            return Err(Problem::new(format!("together they pass the limit of {MAX_TASKS} tasks")));
        }
        Ok(Self { plan: Plan::new(*union.evaluation(), blocks), ..union })
    }

    /// Refuses what would put two unlike rows in one place of a comparison.
    fn check_joins(&self, other: &Self, blocks: &[Block]) -> Result<()> {
        let both = format!("`{}` and `{}`", self.name, other.name);
        if self.evaluation() != other.evaluation() {
            return Err(Problem::new(format!("{both} differ in [evaluation]"))
                .fix("their scores do not compare, so keep them in separate databases"));
        }
        let differs = |model: &&Arc<ModelDef>| self.model(&model.name).is_some_and(|m| m != *model);
        if let Some(model) = other.models.iter().find(differs) {
            return Err(Problem::new(format!(
                "{both} define the model `{}` differently",
                model.name
            ))
            .fix("rename it in one of them, and run that one again"));
        }
        let clashes = |new: &&Block| blocks.iter().any(|old| old.clashes_with(new));
        if let Some(block) = other.plan.blocks().find(clashes) {
            let cause = format!("{both} differ in the content or `scale` of `{}`", block.source);
            return Err(Problem::new(cause).fix("rename it in one of them, and run that one again"));
        }
        Ok(())
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn documents(&self) -> &[Document] {
        &self.documents
    }

    pub fn evaluation(&self) -> &Evaluation {
        self.plan.evaluation()
    }

    pub fn task_timeout(&self) -> Option<Duration> {
        self.task_timeout
    }

    pub fn models(&self) -> &[Arc<ModelDef>] {
        &self.models
    }

    pub fn model(&self, name: &str) -> Option<&Arc<ModelDef>> {
        self.models.iter().find(|model| model.name == name)
    }

    /// `None` if `source` is a sweep.
    pub fn file(&self, source: &str) -> Option<&FileInfo> {
        self.plan.file(source)
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// What the text says to no effect, each with its line.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
