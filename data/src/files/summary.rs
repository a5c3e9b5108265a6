//! What was read from a file, for its owner to check.

use std::fmt;

use super::message::Message;
use super::notes::Notes;
use super::text::{counted, listed, quoted};
use super::{Credit, Provenance, Schema};
use crate::{Keys, Supplement, Vocabulary};

/// What was read from a file, and what was guessed about it.
///
/// Its `Display` leaves the warnings out, as they belong on standard error.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// The rows of the data set.
    pub rows: usize,
    /// How many features are numbers.
    pub numeric_columns: usize,
    /// How many categories each categorical column has.
    pub categorical_columns: Vec<usize>,
    /// The name and the rows of each class. Of two, the second is the positive one.
    pub classes: Vec<(String, usize)>,
    /// What may spoil a comparison, with options named by their keys.
    pub warnings: Vec<String>,
    pub(super) notes: Notes,
    pub(super) format: Vec<String>,
    pub(super) target: String,
    /// The columns with missing values, and how many.
    pub(super) missing: Vec<(String, usize)>,
    /// The columns that are not features, and why.
    pub(super) dropped: Vec<(String, Message)>,
    pub(super) unlabelled: usize,
    pub(super) duplicates: usize,
    pub(super) duplicates_dropped: bool,
    pub(super) groups: Option<usize>,
    pub(super) provenance: Provenance,
    pub(super) supplement: Supplement,
    pub(super) schema: Option<Schema>,
    /// The names of the supplement's texts.
    pub(super) text_columns: Vec<String>,
    pub(super) unlabelled_tests: usize,
    pub(super) checksum: Option<String>,
    pub(super) credit: Option<Credit>,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(&Keys))
    }
}

impl Summary {
    /// Where each row of the data set came from.
    #[doc(hidden)]
    pub fn provenance(&self) -> &Provenance {
        &self.provenance
    }

    /// What the file holds beyond the data set.
    #[doc(hidden)]
    pub fn supplement(&self) -> &Supplement {
        &self.supplement
    }

    /// How to read other rows as these were read. A snapshot of the first release's database has none.
    #[doc(hidden)]
    pub fn schema(&self) -> Option<&Schema> {
        self.schema.as_ref()
    }

    #[doc(hidden)]
    pub fn into_supplement_and_schema(self) -> (Supplement, Option<Schema>) {
        (self.supplement, self.schema)
    }

    /// The length and CRC of the file once unpacked, which are the same whatever the options are.
    /// Columns in memory have none.
    #[doc(hidden)]
    pub fn checksum(&self) -> Option<&str> {
        self.checksum.as_deref()
    }

    /// Whose it is, if it came from a public repository.
    pub fn credit(&self) -> Option<&Credit> {
        self.credit.as_ref()
    }

    #[doc(hidden)]
    pub fn give_credit(&mut self, credit: Credit) {
        self.credit = Some(credit);
    }

    /// What `Display` gives, with options named as in `vocabulary`.
    pub fn worded(&self, vocabulary: &dyn Vocabulary) -> String {
        let (numeric, categorical) = (self.numeric_columns, self.categorical_columns.len());
        let features =
            format!("{} ({numeric} numeric, {categorical} categorical)", numeric + categorical);
        let classes = self.classes.iter().map(|(name, rows)| format!("{name}: {rows}"));
        let mut lines = vec![
            ("Format", self.format.join(", ")),
            ("Rows", self.describe_rows(vocabulary)),
            ("Features", features),
            ("Missing", self.describe_missing()),
            ("Target", self.target.clone()),
            ("Classes", classes.collect::<Vec<_>>().join(", ")),
        ];
        lines.extend(self.positive().map(|class| ("Positive", class.to_owned())));
        lines.extend(self.describe_supplement(vocabulary));
        lines.extend(self.describe_dropped(vocabulary).map(|dropped| ("Dropped", dropped)));
        for (place, guess) in self.notes.guesses().enumerate() {
            lines.push((if place == 0 { "Guessed" } else { "" }, guess.worded(vocabulary)));
        }
        let lines: Vec<_> =
            lines.iter().map(|(label, text)| format!("{label:<10}{text}")).collect();
        lines.join("\n")
    }

    /// The summary on one line, for when there are many files. It leaves out no guess.
    #[doc(hidden)]
    pub fn worded_briefly(&self, vocabulary: &dyn Vocabulary) -> String {
        let features = self.numeric_columns + self.categorical_columns.len();
        let positive = self.positive().map(|class| format!(" (positive: {})", quoted(class)));
        let mut clauses = vec![
            format!(
                "{}, {}, {} classes{} in {}",
                counted(self.own_rows(), "row"),
                counted(features, "feature"),
                self.classes.len(),
                positive.unwrap_or_default(),
                self.target,
            ),
            self.format.join(", "),
        ];
        clauses.extend(self.describe_rows_apart(vocabulary));
        let supplement = self.describe_supplement(vocabulary).into_iter();
        clauses.extend(supplement.map(|(label, text)| format!("{}: {text}", label.to_lowercase())));
        clauses.extend(self.describe_dropped(vocabulary).map(|names| format!("dropped {names}")));
        let guesses = self.notes.guesses().map(|guess| guess.worded(vocabulary));
        clauses.extend(guesses.map(|guess| format!("guessed {guess}")));
        clauses.join("; ")
    }

    /// The warnings, with options named as in `vocabulary`.
    pub fn warnings_worded(&self, vocabulary: &dyn Vocabulary) -> Vec<String> {
        self.notes.warnings.iter().map(|warning| warning.worded(vocabulary)).collect()
    }

    fn positive(&self) -> Option<&str> {
        if let [_, (positive, _)] = &self.classes[..] { Some(positive) } else { None }
    }

    /// Those that are not from a test file.
    fn own_rows(&self) -> usize {
        self.rows - self.supplement.test_rows.unwrap_or(0)
    }

    fn describe_supplement(&self, vocabulary: &dyn Vocabulary) -> Vec<(&'static str, String)> {
        let Supplement { dates, test_rows, splits, .. } = &self.supplement;
        let (mut lines, switch) = (Vec::new(), vocabulary.option("categorical"));
        if !dates.is_empty() {
            let names = listed(dates.iter().map(|column| quoted(&column.name)));
            let usage =
                "calendar features for models with a `dates` step, and unused by the others";
            lines.push(("Dates", format!("{names}: {usage} (see {switch})")));
        }
        if !self.text_columns.is_empty() {
            let names = listed(self.text_columns.iter().map(|name| quoted(name)));
            let usage = "words for models with a `text` step, and categories for the others";
            lines.push(("Text", format!("{names}: {usage} (see {switch})")));
        }
        if let Some(rows) = *test_rows {
            let mut text = format!("{} of another file", counted(rows, "row"));
            if self.unlabelled_tests > 0 {
                text += &format!("; {} with no label left out", self.unlabelled_tests);
            }
            lines.push(("Test", text));
        }
        lines
            .extend(splits.as_ref().map(|splits| ("Splits", format!("{}, given", splits.count()))));
        lines.extend(self.credit.as_ref().map(|credit| ("From", credit.to_string())));
        lines
    }

    fn describe_rows(&self, vocabulary: &dyn Vocabulary) -> String {
        let mut text = self.own_rows().to_string();
        if let Some(groups) = self.groups {
            text += &format!(" in {}", counted(groups, "group"));
        }
        for clause in self.describe_rows_apart(vocabulary) {
            text += &format!("; {clause}");
        }
        text
    }

    /// The unlabelled rows and the duplicates.
    fn describe_rows_apart(&self, vocabulary: &dyn Vocabulary) -> Vec<String> {
        let mut clauses = Vec::new();
        if self.unlabelled > 0 {
            clauses.push(format!("{} with no label left out", self.unlabelled));
        }
        let duplicates = counted(self.duplicates, "duplicate");
        if self.duplicates > 0 && self.duplicates_dropped {
            clauses.push(format!("{duplicates} removed"));
        } else if self.duplicates > 0 {
            clauses
                .push(format!("{duplicates} kept (see {})", vocabulary.option("drop_duplicates")));
        }
        clauses
    }

    fn describe_dropped(&self, vocabulary: &dyn Vocabulary) -> Option<String> {
        let describe = |(name, why): &(String, Message)| {
            format!("{} ({})", quoted(name), why.worded(vocabulary))
        };
        (!self.dropped.is_empty()).then(|| listed(self.dropped.iter().map(describe)))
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
