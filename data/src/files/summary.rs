//! What was read from a file, for its owner to check.

use std::fmt;

use super::Provenance;
use super::text::{counted, listed, quoted};
use crate::Vocabulary;

/// Its `Display` leaves the warnings out, as they belong on standard error.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub rows: usize,
    pub numeric_columns: usize,
    /// How many categories each categorical column has.
    pub categorical_columns: Vec<usize>,
    /// The name and the rows of each class. Of two, the second is the positive one.
    pub classes: Vec<(String, usize)>,
    pub warnings: Vec<String>,
    pub(super) format: Vec<String>,
    pub(super) target: String,
    /// The columns with missing values, and how many.
    pub(super) missing: Vec<(String, usize)>,
    /// The columns that are not features, and why.
    pub(super) dropped: Vec<(String, &'static str)>,
    pub(super) unlabelled: usize,
    pub(super) duplicates: usize,
    pub(super) duplicates_dropped: bool,
    pub(super) groups: Option<usize>,
    pub(super) provenance: Provenance,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (numeric, categorical) = (self.numeric_columns, self.categorical_columns.len());
        let features =
            format!("{} ({numeric} numeric, {categorical} categorical)", numeric + categorical);
        let classes = self.classes.iter().map(|(name, rows)| format!("{name}: {rows}"));
        let mut lines = vec![
            ("Format", self.format.join(", ")),
            ("Rows", self.describe_rows()),
            ("Features", features),
            ("Missing", self.describe_missing()),
            ("Target", self.target.clone()),
            ("Classes", classes.collect::<Vec<_>>().join(", ")),
        ];
        if let [_, (positive, _)] = &self.classes[..] {
            lines.push(("Positive", positive.clone()));
        }
        if !self.dropped.is_empty() {
            let dropped =
                self.dropped.iter().map(|(name, why)| format!("{} ({why})", quoted(name)));
            lines.push(("Dropped", listed(dropped)));
        }
        let lines: Vec<_> =
            lines.iter().map(|(label, text)| format!("{label:<10}{text}")).collect();
        f.write_str(&lines.join("\n"))
    }
}

impl Summary {
    /// Where each row of the data set came from.
    pub fn provenance(&self) -> &Provenance {
        &self.provenance
    }

    /// What `Display` gives, with options named as in `vocabulary`.
    pub fn worded(&self, _vocabulary: &dyn Vocabulary) -> String {
        self.to_string()
    }

    /// The warnings, with options named as in `vocabulary`.
    pub fn warnings_worded(&self, _vocabulary: &dyn Vocabulary) -> Vec<String> {
        self.warnings.clone()
    }

    fn describe_rows(&self) -> String {
        let mut text = self.rows.to_string();
        if let Some(groups) = self.groups {
            text += &format!(" in {}", counted(groups, "group"));
        }
        if self.unlabelled > 0 {
            text += &format!("; {} with no label left out", self.unlabelled);
        }
        if self.duplicates > 0 {
            let fate =
                if self.duplicates_dropped { "removed" } else { "kept (see --drop-duplicates)" };
            text += &format!("; {} {fate}", counted(self.duplicates, "duplicate"));
        }
        text
    }

    fn describe_missing(&self) -> String {
        let columns =
            self.missing.iter().map(|(name, count)| format!("{count} in {}", quoted(name)));
        match self.missing.iter().map(|(_, count)| count).sum() {
            0 => "none".into(),
            total => format!("{}: {}", counted(total, "value"), listed(columns)),
        }
    }
}
