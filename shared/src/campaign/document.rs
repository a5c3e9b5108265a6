//! What a database stores of a campaign, so that it needs no other file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::error::{CampaignError, Problem, Result};
use super::{FileSource, Outline, Resolved};
use crate::{DataSpec, FileInfo};

/// A campaign's text, and what that meant when it was run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Document {
    pub text: String,
    pub attachments: Attachments,
}

/// What a campaign's names and paths resolved to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Attachments {
    #[serde(skip_serializing_if = "Option::is_none")]
    resolved: Option<Box<Resolved>>,
    #[serde(flatten, skip_serializing_if = "Paths::is_empty")]
    paths: Paths,
}

/// All that database format 1 stored beside the text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Paths {
    /// For a text with no `name`: that of the file it came from.
    name: Option<String>,
    /// For each `[[data]]` entry, the files that it matched, with their names.
    files: Vec<Vec<(String, FileInfo)>>,
    /// Sources, by their paths as the text gives them.
    python: BTreeMap<String, String>,
}

impl Document {
    pub(super) fn new(text: String, resolved: Resolved) -> Self {
        let resolved = Some(Box::new(resolved));
        Self { text, attachments: Attachments { resolved, paths: Paths::default() } }
    }

    pub(super) fn resolved(self) -> Result<Resolved, CampaignError> {
        let Self { text, attachments: Attachments { resolved, paths } } = self;
        match resolved {
            Some(resolved) => Ok(*resolved),
            None => {
                paths.resolve(&text).map_err(|fault| fault.in_text("the stored campaign", &text))
            }
        }
    }
}

impl Paths {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The text has run before, so it is not held to the rules for a new campaign.
    fn resolve(self, text: &str) -> Result<Resolved> {
        let lost =
            || Problem::new("the stored campaign lacks a file").fix("run it from its TOML file");
        let read_python = |path: &str| self.python.get(path).cloned().ok_or_else(lost);
        let Outline { spec, spans, .. } = Outline::parse(text, self.name.as_deref(), &read_python)?;
        if self.files.len() != spec.data.len() {
            return Err(lost());
        }
        let sources = |(data, files): (&DataSpec, Vec<(String, FileInfo)>)| {
            let path = data.path().map(|path| path.components().collect::<Vec<_>>());
            let is_one_file = files.len() == 1;
            let source = |(name, info): (String, FileInfo)| {
                // The files of a glob differ in the end of their names.
                let prefix = data.name.as_deref().map_or(0, |prefix| prefix.len() + 1);
                let own = name.get(prefix..).filter(|_| !is_one_file);
                let original = Some(format!("{path:?} {own:?}"));
                FileSource {
                    name,
                    info,
                    scale: data.scale,
                    provenance: None,
                    schema: None,
                    supplement: Default::default(),
                    original,
                    credit: None,
                    request: None,
                }
            };
            files.into_iter().map(source).collect()
        };
        let files = spec.data.iter().zip(self.files).map(sources).collect();
        (spec
            .resolve_models()
            .and_then(|models| Resolved::new(spec, models, files, Vec::new(), None)))
        .map_err(|error| spans.locate(error))
    }
}
