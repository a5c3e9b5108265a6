//! Reads rows to predict, some at a time, by a schema.

use std::ops::ControlFlow;
use std::path::Path;

use ndarray::{Array2, ArrayView1};

use super::Schema;
use super::apply::{Applied, require_usable};
use crate::files::column::ColumnView;
use crate::files::error::{Refusal, refusal};
use crate::files::formats::memory;
use crate::files::formats::stream::{self, Consumer, Halt};
use crate::files::raw::{RawTable, StoredValue};
use crate::files::roles::{Asked, find_columns};
use crate::files::selection::Selection;
use crate::files::{FileOptions, ReadError, Values, shown};

/// Neighbouring rows, in the form of a data set and its supplement.
#[derive(Debug)]
#[doc(hidden)]
pub struct NewRows {
    /// A category that the training file lacks has the number after its last.
    pub features: Array2<f64>,
    pub dates: Vec<Vec<f64>>,
    pub texts: Vec<Vec<String>>,
    pub kept: Vec<KeptColumn>,
    /// `None` if the file has no target.
    pub truth: Option<Truth>,
}

/// A column of the file that is carried along with the predictions.
#[derive(Debug)]
#[non_exhaustive]
pub struct KeptColumn {
    pub name: String,
    /// As the file spells them. `None` is a null.
    pub cells: Vec<Option<String>>,
}

/// What is known of the rows that have one of the training file's classes.
#[derive(Debug)]
#[doc(hidden)]
pub struct Truth {
    pub rows: Vec<usize>,
    pub labels: Vec<u32>,
    pub weights: Option<Vec<f64>>,
}

/// What there is to say of all the rows.
#[derive(Debug, Default)]
#[doc(hidden)]
pub struct NewRowsSummary {
    pub rows: u64,
    /// Those that were left out for having only empty cells.
    pub empty_rows: u64,
    /// Columns, each with the number of its cells that are of a category which the training file lacks.
    pub unseen: Vec<(String, u64)>,
    /// The rows of a class that it lacks.
    pub unseen_classes: u64,
    /// Why the rows have no [`Truth`] from some point on. That is no reason not to predict them.
    pub unreadable_truth: Option<ReadError>,
}

impl Schema {
    /// Reads a file in bounded memory, and carries the columns `keep` along. `visit` is called at
    /// least once. Of `given`, only what says how the file is written counts.
    pub fn read_rows(
        &self,
        path: &Path,
        given: &FileOptions,
        keep: &[String],
        visit: &mut dyn FnMut(NewRows) -> ControlFlow<()>,
    ) -> Result<NewRowsSummary, ReadError> {
        let mut reader = RowReader::new(self, Some(shown(path)), given, keep, visit);
        let read = stream::read(path, &self.layouts(given), &mut reader);
        reader.finish(read)
    }

    /// As [`Self::read_rows`], for named columns in memory.
    pub fn read_columns(
        &self,
        columns: Vec<(String, Values)>,
        visit: &mut dyn FnMut(NewRows) -> ControlFlow<()>,
    ) -> Result<NewRowsSummary, ReadError> {
        let mut reader = RowReader::new(self, None, &FileOptions::default(), &[], visit);
        let table = memory::read(columns).and_then(|table| reader.begin(&table).map(|_| table));
        let read = table.map_err(Halt::from).and_then(|table| reader.take(table));
        reader.finish(read)
    }
}

struct RowReader<'a> {
    schema: &'a Schema,
    path: Option<&'a Path>,
    /// Those that bear on cells.
    options: FileOptions,
    keep: &'a [String],
    visit: &'a mut dyn FnMut(NewRows) -> ControlFlow<()>,
    /// Once the columns are found: how to read them, and where those to keep are.
    found: Option<(Applied<'a>, Vec<usize>)>,
    /// For each feature.
    unseen: Vec<u64>,
    summary: NewRowsSummary,
}

impl<'a> RowReader<'a> {
    fn new(
        schema: &'a Schema,
        path: Option<&'a Path>,
        given: &FileOptions,
        keep: &'a [String],
        visit: &'a mut dyn FnMut(NewRows) -> ControlFlow<()>,
    ) -> Self {
        let options = FileOptions {
            missing: [&schema.options.missing[..], &given.missing].concat(),
            exact_missing: schema.options.exact_missing,
            ..given.clone()
        };
        let (unseen, summary) = (vec![0; schema.features.len()], NewRowsSummary::default());
        Self { schema, path, options, keep, visit, found: None, unseen, summary }
    }

    /// By name or, where either file has no names, by position.
    fn places(&self, table: &RawTable) -> Result<Vec<Option<usize>>, Refusal> {
        let (schema, by_name) = (self.schema, self.schema.places_by_name(table));
        let is_unnamed = table.columns.iter().all(|column| column.name.is_empty());
        // A header that nobody has vouched for must prove itself by its names.
        let is_on_trial = table.has_header_row && self.options.header.is_none();
        let may_go_by_name = schema.has_header || is_on_trial || table.first_index.is_some();
        if !is_unnamed && (may_go_by_name || schema.inputs().all(|at| by_name[at].is_some())) {
            return Ok(by_name);
        }
        let (width, known) = (table.columns.len(), schema.names.len());
        schema.places_by_position(table).ok_or_else(|| {
            refusal!(
                Malformed,
                "it has {width} columns; with no names to go by, it needs the training file's {known} \
                 in their order, with the target or without"
            )
        })
    }

    fn finish(self, read: Result<(), Halt>) -> Result<NewRowsSummary, ReadError> {
        if let Err(Halt::Refused(refusal)) = read {
            return Err(ReadError::new(self.path, refusal));
        }
        let names = self.schema.features.iter().map(|it| self.schema.names[it.column].clone());
        let unseen = names.zip(self.unseen).filter(|&(_, cells)| cells > 0).collect();
        Ok(NewRowsSummary { unseen, ..self.summary })
    }
}

impl Consumer for RowReader<'_> {
    fn begin(&mut self, table: &RawTable) -> Result<Vec<bool>, Refusal> {
        let schema = self.schema;
        let applied = Applied::new(schema, table, self.places(table)?)?;
        let kept = find_columns(table, "keep", self.keep)?;
        kept.iter().try_for_each(|&place| require_usable(table, place))?;

        let weight = schema.weight.as_ref().map(|&(column, _)| column);
        let read = schema.inputs().chain([schema.target.column]).chain(weight);
        let mut is_wanted = vec![false; table.columns.len()];
        for place in read.filter_map(|column| applied.places[column]).chain(kept.iter().copied()) {
            is_wanted[place] = true;
        }
        self.found = Some((applied, kept));
        Ok(is_wanted)
    }

    fn take(&mut self, table: RawTable) -> Result<(), Halt> {
        let (Some((applied, kept)), schema) = (&mut self.found, self.schema) else { return Ok(()) };
        self.summary.rows += table.lines.len() as u64;
        self.summary.empty_rows += table.empty_rows as u64;
        let mut rows = Selection::whole(table, &self.options)?;
        applied.survey(&mut rows);

        let mut features = Array2::zeros((rows.rows.len(), schema.features.len()));
        for (at, mut column) in features.columns_mut().into_iter().enumerate() {
            let coded = applied.feature(&rows, at)?;
            column.assign(&ArrayView1::from(&coded.values));
            self.unseen[at] += coded.unseen.len() as u64;
        }
        let dates = (0..schema.dates.len()).map(|at| applied.dates(&rows, at, None));
        let dates = dates.collect::<Result<_, _>>()?;
        let texts = schema.text_columns().into_iter().map(|at| applied.text(&rows, at));
        let texts = texts.collect::<Result<_, _>>()?;
        let kept = kept.iter().map(|&place| kept_column(&rows, place)).collect();

        let mut truth = None;
        if applied.places[schema.target.column].is_some() && self.summary.unreadable_truth.is_none()
        {
            match read_truth(applied, &mut rows, &mut self.summary.unseen_classes) {
                Ok(read) => truth = Some(read),
                Err(refusal) => {
                    self.summary.unreadable_truth = Some(ReadError::new(self.path, refusal))
                }
            }
        }
        drop(rows);
        let flow = (self.visit)(NewRows { features, dates, texts, kept, truth });
        if flow.is_break() { Err(Halt::Asked) } else { Ok(()) }
    }
}

/// Narrows `rows` to those that have a class, as only they need a weight.
fn read_truth(
    applied: &mut Applied,
    rows: &mut Selection,
    unseen: &mut u64,
) -> Result<Truth, Refusal> {
    let coded = applied.labels(rows)?;
    *unseen += coded.unseen.len() as u64;
    rows.rows.retain(|&row| !coded.values[row].is_nan());
    let labels = rows.rows.iter().map(|&row| coded.values[row] as u32).collect();
    Ok(Truth { weights: applied.weights(rows)?, labels, rows: rows.rows.clone() })
}

fn kept_column(rows: &Selection, place: usize) -> KeptColumn {
    let column = ColumnView::taken_for(Asked::Categories, rows, place, &rows.rows);
    let cell = |row| match column.stored(row) {
        StoredValue::Null | StoredValue::Uncalculated => None,
        _ => Some(column.spelling(row).into_owned()),
    };
    KeptColumn { name: column.name(), cells: (0..column.len()).map(cell).collect() }
}
