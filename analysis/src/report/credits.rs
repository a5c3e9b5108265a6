//! What the report owes to a suite's files: whose they are, and which of them it goes without.

use std::collections::BTreeMap;

use bakeoff_shared::Campaign;
use bakeoff_shared::data::{Credit, SplitCount};
use serde::Serialize;

use crate::page::Block;
use crate::table::Table;
use crate::text_table::TextTable;
use crate::words::{count, list};

/// Each map is by the file's name.
#[derive(Default, Serialize)]
pub(super) struct Credits {
    credits: BTreeMap<String, Credit>,
    given_splits: BTreeMap<String, SplitCount>,
    /// Why each could not be read.
    skipped_files: BTreeMap<String, String>,
}

impl Credits {
    pub(super) fn new(table: &Table, campaign: &Campaign) -> Self {
        let credit = |source: &str| Some((source.to_owned(), campaign.credit_of(source)?.clone()));
        let skipped = campaign.skipped_files().iter();
        Self {
            credits: campaign.sources().filter_map(credit).collect(),
            given_splits: table.given_splits.clone(),
            skipped_files: skipped.map(|file| (file.name.clone(), file.cause.clone())).collect(),
        }
    }

    /// For the report's subtitle.
    pub(super) fn splits(&self) -> Option<String> {
        let files = self.given_splits.len();
        (files > 0).then(|| format!("given splits for {}", count(files, "file")))
    }

    pub(super) fn warning(&self) -> Option<String> {
        (!self.skipped_files.is_empty()).then(|| {
            format!(
                "Warning: {} could not be read, so nothing here holds for {}.",
                count(self.skipped_files.len(), "file"),
                list(self.skipped_files.keys(), "or"),
            )
        })
    }

    pub(super) fn blocks(&self) -> Vec<Block> {
        let mut blocks = Vec::new();
        if !self.skipped_files.is_empty() {
            let mut table =
                TextTable::new("Files that were skipped", ["File", "Cause"]).text_columns(2);
            for (name, cause) in &self.skipped_files {
                table.push([name.clone(), cause.clone()]);
            }
            blocks.push(Block::Table("skipped".into(), table));
        }
        if !self.credits.is_empty() {
            let heads = ["Data set", "Published as", "Given splits", "Licence", "Credit"];
            let mut table = TextTable::new("Where the data comes from", heads).text_columns(5);
            for (name, credit) in &self.credits {
                let names: Vec<_> =
                    credit.creators.iter().chain(&credit.citation).cloned().collect();
                table.push([
                    name.clone(),
                    credit.published_as.clone(),
                    self.given_splits.get(name).map(ToString::to_string).unwrap_or_default(),
                    credit.licence.clone().unwrap_or_default(),
                    names.join("; "),
                ]);
            }
            blocks.push(Block::Table("credits".into(), table));
        }
        blocks
    }
}
