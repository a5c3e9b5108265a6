//! A table of scores that were made elsewhere.
//!
//! `layout` finds what its columns hold, `entries` reads its cells, and `metric` settles what the
//! scores measure. They then become the rows of a [`Table`], and are analysed as a campaign's are.

mod cell;
mod columns;
mod entries;
mod layout;
mod metric;
mod names;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use bakeoff_shared::data::{FileOptions, TextCells, Vocabulary, table_name};
use bakeoff_shared::learn::{Direction, Measure};
use bakeoff_shared::{DataKind, DatasetId, Protocol, Status, TaskRow};

use crate::table::Role;
use crate::words::{count, list};
use crate::{Contents, Table};
use entries::{Entries, Entry};
use layout::Layout;

const MAX_CELLS: usize = 1_000_000;
/// Every two are compared on every data set.
const MAX_MODELS: usize = 300;
const MAX_DATASETS: usize = 2000;

/// What a user can say about a table of scores. A column is a name, or a position from 1.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct ScoreOptions {
    /// How the file is written, and the columns to drop.
    pub file: FileOptions,
    /// What the scores measure; in a long table, also which of them to take.
    pub metric: Option<String>,
    pub better: Option<Direction>,
    pub model_column: Option<String>,
    pub dataset_column: Option<String>,
    pub fold_column: Vec<String>,
    /// The folds of one cross-validation.
    pub folds: Option<usize>,
    /// A missing score leaves its data set out, and is no loss.
    pub skips_missing: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
#[doc(hidden)]
pub struct ScoreError(String);

#[doc(hidden)]
pub struct ScoreTable {
    pub(crate) name: String,
    pub(crate) measure: Measure,
    /// How it was read: each guess with its switch, and any doubts.
    pub(crate) notes: Vec<String>,
    scores: Entries,
    models: BTreeSet<String>,
    folds: Option<usize>,
    skips_missing: bool,
}

/// What each stage of reading has at hand.
struct Reading<'r> {
    cells: TextCells,
    options: &'r ScoreOptions,
    vocabulary: &'r dyn Vocabulary,
    notes: Vec<String>,
}

impl ScoreTable {
    /// Messages name the options as `vocabulary` does.
    pub fn read(
        path: &Path,
        options: &ScoreOptions,
        vocabulary: &dyn Vocabulary,
    ) -> Result<Self, ScoreError> {
        let mut file = options.file.clone();
        file.header = Some(true);
        let mut cells = TextCells::read(path, &file, MAX_CELLS, vocabulary)
            .map_err(|error| ScoreError(error.worded(vocabulary)))?;
        let notes = cells.guesses.drain(..).map(|guess| format!("Guessed: {guess}.")).collect();
        let name = table_name(path);
        let name = name.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let shown = if path == Path::new("-") { Path::new("standard input") } else { path };
        Self::of(Reading { cells, options, vocabulary, notes }, name)
            .map_err(|ScoreError(cause)| ScoreError(format!("{}: {cause}", shown.display())))
    }

    fn of(mut reading: Reading, name: String) -> Result<Self, ScoreError> {
        let layout = Layout::of(&mut reading)?;
        let mut entries = entries::read(&mut reading, &layout, &name)?;
        let measure = metric::settle(&mut reading, layout.metric.as_deref(), &mut entries)?;
        let mut table = Self {
            name,
            measure,
            notes: Vec::new(),
            models: entries.iter().map(|entry| entry.model.clone()).collect(),
            folds: reading.folds(&layout, &entries),
            scores: entries::by_dataset(&reading, entries)?,
            skips_missing: reading.options.skips_missing,
        };
        let (models, datasets) = (table.models.len(), table.scores.len());
        if models > MAX_MODELS || datasets > MAX_DATASETS {
            return Err(ScoreError(format!(
                "it has {} and {}, and the limits are {MAX_MODELS} and {MAX_DATASETS}; is it a table \
                 of scores? To rank models on a data file, use `compare`",
                count(models, "model"),
                count(datasets, "data set")
            )));
        }
        table.keep_shared_folds(&mut reading)?;
        table.note_gaps(&mut reading);
        let read =
            format!("The table has {} on {}.", count(models, "model"), count(datasets, "data set"));
        table.notes = [vec![read], reading.notes].concat();
        Ok(table)
    }

    pub fn models(&self) -> impl Iterator<Item = &str> {
        self.models.iter().map(String::as_str)
    }

    /// Scores can be paired only on the folds that all the models of a data set have.
    fn keep_shared_folds(&mut self, reading: &mut Reading) -> Result<(), ScoreError> {
        let mut uneven = Vec::new();
        for (dataset, models) in &mut self.scores {
            if self.skips_missing {
                for folds in models.values_mut() {
                    folds.retain(|_, entry| entry.score.is_some());
                }
            }
            models.retain(|_, folds| folds.values().any(|entry| entry.score.is_some()));
            let all: BTreeSet<String> = models.values().flat_map(|it| it.keys().cloned()).collect();
            let is_shared = |fold: &&String| models.values().all(|it| it.contains_key(*fold));
            let shared: BTreeSet<&String> = all.iter().filter(is_shared).collect();
            if shared.is_empty() {
                return Err(ScoreError(format!(
                    "the models have no fold in common on {dataset}, so their scores cannot be \
                     paired; check the names' spelling, or give each model's mean"
                )));
            }
            uneven.extend((shared.len() < all.len()).then_some(dataset));
            for folds in models.values_mut() {
                folds.retain(|fold, _| shared.contains(fold));
            }
        }
        reading.notes.extend((!uneven.is_empty()).then(|| {
            format!("Only the folds that every model has are used on {}.", list(&uneven, "and"))
        }));
        Ok(())
    }

    fn note_gaps(&self, reading: &mut Reading) {
        let is_whole =
            |folds: &&BTreeMap<String, Entry>| folds.values().all(|it| it.score.is_some());
        let whole =
            self.scores.values().flat_map(|models| models.values()).filter(is_whole).count();
        let gaps = self.scores.len() * self.models.len() - whole;
        if gaps > 0 {
            let rule = if self.skips_missing { "leaves its data set out" } else { "is a loss" };
            let (gaps, switch) = (count(gaps, "score"), reading.see("if_missing"));
            reading
                .notes
                .push(format!("The table lacks {gaps}, and a missing score {rule} {switch}."));
        }
        // A misspelt name makes a data set or a model of its own, with hardly any scores.
        let datasets = self.scores.iter().filter(|(_, own)| 2 * own.len() <= self.models.len());
        let reach = |model| self.scores.values().filter(|own| own.contains_key(model)).count();
        let models = self.models.iter().filter(|&model| 2 * reach(model) <= self.scores.len());
        let sparse = list(datasets.map(|(name, _)| name).chain(models), "and");
        if !sparse.is_empty() {
            reading.notes.push(format!(
                "Warning: half the scores or more are missing for {sparse}; is that a misspelling?"
            ));
        }
    }

    /// The deviation that the table gives beside a model's only score on a data set.
    pub(crate) fn deviation(&self, dataset: &str, model: &str) -> Option<f64> {
        self.scores.get(dataset)?.get(model)?.values().next()?.deviation
    }

    /// Each data set is a file, and each fold one of its hold-outs.
    pub(crate) fn results(&self) -> Table {
        let mut table = Table::unbounded(Protocol::Holdout, self.measure, Contents::Everything);
        table.is_given = true;
        for (unit, (dataset, models)) in self.scores.iter().enumerate() {
            let folds: Vec<&String> = models.values().take(1).flat_map(BTreeMap::keys).collect();
            for (repetition, &fold) in folds.iter().enumerate() {
                let id = DatasetId(((unit as u128) << 64 | repetition as u128).to_le_bytes());
                for model in &self.models {
                    let mut row = TaskRow::new(id, dataset, repetition as u32, model);
                    (row.data, row.unit) = (DataKind::File, unit);
                    if let Some(parts) = self.folds.filter(|_| folds.len() > 1) {
                        (row.n_test, row.n_train) = (Some(1), Some(parts as u64 - 1));
                    }
                    match models.get(model).and_then(|folds| folds.get(fold)?.score) {
                        Some(score) => row.measures[self.measure] = Some(score),
                        None if self.skips_missing => continue,
                        None => (row.status, row.error) = (Status::Failed, Some("It has no score")),
                    }
                    table.add(&row);
                }
            }
        }
        // In another's table, `bayes` is naive Bayes and not the optimal rule.
        for model in table.models.iter_mut().filter(|model| model.role == Role::Reference) {
            model.role = Role::Candidate;
        }
        table
    }
}

impl Reading<'_> {
    /// Names the switch of a guess.
    fn see(&self, option: &str) -> String {
        format!("(see {})", self.vocabulary.option(option))
    }

    /// A column's name in a message.
    fn column(&self, column: usize) -> String {
        match &*self.cells.header[column] {
            "" => format!("column {}", column + 1),
            name => format!("column {}", names::quoted(name)),
        }
    }

    fn line(&self, row: usize) -> String {
        format!("{} {}", self.cells.line_noun, self.cells.lines[row])
    }

    fn texts(&self, column: usize) -> impl Iterator<Item = &str> {
        self.cells.rows.iter().map(move |row| row[column].as_str())
    }
}
