//! What a table's columns hold, by their names and their cells.

use std::collections::BTreeSet;

use super::cell::Written;
use super::entries::Entry;
use super::layout::Layout;
use super::names::{self, DATASETS, SCORES, is_in, key, quoted};
use super::{Reading, ScoreError};
use crate::words::list;

/// More distinct folds than this are more likely repetitions that were numbered straight through.
const MOST_FOLDS_GUESSED: usize = 10;

impl Reading<'_> {
    pub(super) fn named(&self, name: &str) -> Result<usize, ScoreError> {
        let header = &self.cells.header;
        let found = (header.iter().position(|own| own == name))
            .or_else(|| header.iter().position(|own| !key(own).is_empty() && key(own) == key(name)))
            .or_else(|| name.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < header.len()));
        found.ok_or_else(|| {
            let all = list(header.iter().map(|own| quoted(own)), "and");
            ScoreError(format!("it has no column {}; its columns are {all}", quoted(name)))
        })
    }

    /// An item may name several, with commas between them.
    pub(super) fn named_all(&self, items: &[String]) -> Result<Vec<usize>, ScoreError> {
        let names = items.iter().flat_map(|item| match self.named(item) {
            Ok(_) => vec![item.as_str()],
            Err(_) => item.split(',').map(str::trim).collect(),
        });
        names.map(|name| self.named(name)).collect()
    }

    pub(super) fn holds_scores(&self, column: usize) -> bool {
        let cells: Vec<Written> = self.texts(column).filter_map(Written::of).collect();
        2 * cells.iter().filter(|cell| cell.is_number()).count() >= cells.len()
    }

    /// As pandas and R do, in a first column without a name.
    pub(super) fn numbers_the_rows(&self, column: usize) -> bool {
        let name = key(&self.cells.header[column]);
        let is_unnamed = column == 0 && ["", "unnamed0", "index"].contains(&&*name);
        is_unnamed && self.texts(column).all(|text| text.parse::<u64>().is_ok())
    }

    /// The column of models and that of data sets, where the header names neither.
    pub(super) fn orientation(
        &mut self,
        rest: &mut Vec<usize>,
        has_folds: bool,
    ) -> Result<[Option<usize>; 2], ScoreError> {
        let mut of_names = rest.iter().copied().filter(|&column| !self.holds_scores(column));
        let (first, second) = (of_names.next(), of_names.next());
        let Some(column) = first.or(rest.first().copied().filter(|_| !has_folds)) else {
            return Ok([None, None]);
        };
        let [as_models, as_datasets] = ["model_column", "dataset_column"]
            .map(|option| self.vocabulary.setting(option, &(column + 1).to_string()));
        if second.is_some() || first.is_none() {
            let [models, datasets] =
                ["model_column", "dataset_column"].map(|it| self.vocabulary.option(it));
            return Err(ScoreError(format!(
                "no column is called model or dataset; say which is which with {models} and \
                 {datasets}. If this is a data file and no table of scores, use `compare`"
            )));
        }
        rest.retain(|&other| other != column);
        let known = |names: BTreeSet<&str>| {
            names.iter().filter(|name| names::is_known_model(name)).count() as f64
                / names.len().max(1) as f64
        };
        let across = known(rest.iter().map(|&other| &*self.cells.header[other]).collect());
        let (models, switch, layout) = match known(self.texts(column).collect()) {
            down if across >= 0.3 && down < across / 2.0 => {
                ("columns", as_models, [None, Some(column)])
            }
            down if down >= 0.3 && across < down / 2.0 => {
                ("rows", as_datasets, [Some(column), None])
            }
            _ => {
                return Err(ScoreError(format!(
                    "{} may name data sets or models; pass {as_datasets} if each row is a data set, \
                     or {as_models} if each is a model. If this is a data file and no table of \
                     scores, use `compare`",
                    self.column(column)
                )));
            }
        };
        self.notes.push(format!(
            "By their names, the {models} are taken for the models (or else pass {switch})."
        ));
        Ok(layout)
    }

    /// The asked or the only one of the metrics that a column names.
    pub(super) fn metric_among_rows(&self, column: usize) -> Result<String, ScoreError> {
        let all: BTreeSet<&str> = self.texts(column).collect();
        let found = match &self.options.metric {
            Some(asked) => all.iter().find(|name| is_same_metric(name, asked)),
            None => all.first().filter(|_| all.len() == 1),
        };
        found.map(|&name| name.to_owned()).ok_or_else(|| self.choose_metric(all.into_iter()))
    }

    /// Of a long table. `is_named_by_rows` if another column says what each score measures.
    pub(super) fn score_column(
        &mut self,
        rest: &[usize],
        is_named_by_rows: bool,
    ) -> Result<usize, ScoreError> {
        let name = |column: usize| self.cells.header[column].as_str();
        let has_scores =
            |&c: &usize| self.holds_scores(c) && self.texts(c).any(|it| Written::of(it).is_some());
        let numeric: Vec<usize> = rest.iter().copied().filter(has_scores).collect();
        let asked = self.options.metric.as_ref().filter(|_| !is_named_by_rows);
        let mut likely = numeric.clone();
        if let Some(asked) = asked {
            if let Some(&column) =
                numeric.iter().find(|&&column| is_same_metric(name(column), asked))
            {
                return Ok(column);
            }
            likely.retain(|&column| is_in(SCORES, name(column)));
        } else if numeric.len() > 1 {
            likely.retain(|&c| is_in(SCORES, name(c)) || names::measure(name(c)).is_some());
        }
        let [column] = likely[..] else {
            return Err(self.choose_metric(numeric.iter().map(|&column| name(column))));
        };
        if numeric.len() > 1 {
            let (column, switch) = (self.column(column), self.see("metric"));
            self.notes.push(format!("The scores are taken from {column} {switch}."));
        }
        Ok(column)
    }

    fn choose_metric<'n>(&self, metrics: impl Iterator<Item = &'n str>) -> ScoreError {
        ScoreError(match list(metrics.map(quoted), "or") {
            none if none.is_empty() => "no column holds scores".to_owned(),
            some => format!("choose its scores with {}: {some}", self.vocabulary.option("metric")),
        })
    }

    pub(super) fn leave_out_facts(&mut self, rest: &mut Vec<usize>) {
        let header = &self.cells.header;
        let is_fact = |column: &mut usize| {
            let name = &header[*column];
            names::is_fact(name) || names::is_summary(name) || is_in(DATASETS, name)
        };
        let facts = list(rest.extract_if(.., is_fact).map(|column| quoted(&header[column])), "and");
        if !facts.is_empty() {
            self.notes.push(format!("Left out, as columns that hold no model's scores: {facts}."));
        }
    }

    /// The folds of one cross-validation. Runs that differ only in a seed may share their split, and
    /// then show nothing of how a score varies with the rows.
    pub(super) fn folds(&mut self, layout: &Layout, entries: &[Entry]) -> Option<usize> {
        let is_fold = |column: &&usize| names::is_fold(&self.cells.header[**column]);
        let distinct = |&column: &usize| {
            let folds = entries.iter().map(|entry| &self.cells.rows[entry.row][column]);
            folds.collect::<BTreeSet<_>>().len()
        };
        let guessed = layout.folds.iter().find(is_fold).map(distinct).filter(|&folds| folds > 1);
        let guessed = guessed.map(|folds| folds.min(MOST_FOLDS_GUESSED));
        if let (None, Some(folds)) = (self.options.folds, guessed) {
            let switch = self.see("folds");
            self.notes
                .push(format!("The folds are taken for {folds}-fold cross-validation {switch}."));
        }
        self.options.folds.or(guessed).filter(|&folds| folds > 1)
    }
}

fn is_same_metric(name: &str, asked: &str) -> bool {
    key(name) == key(asked)
        || names::measure(name).is_some_and(|it| Some(it) == names::measure(asked))
}
