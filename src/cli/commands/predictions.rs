//! `bakeoff predictions`: what each model said of each test row.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::ensure;
use bakeoff::{Axis, Results, Scores, Selection, TaskPredictions};
use bakeoff_shared::learn::Named;
use bakeoff_store::ColumnType::{Integer, Real, Text};
use bakeoff_store::ColumnValue;

use crate::cli::progress;
use crate::cli::table::{Columns, NumericText, TableOutput, TableWriter};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The database
    db: PathBuf,
    /// Only this model's
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// Only those on this file or sweep
    #[arg(long, value_name = "NAME")]
    source: Option<String>,
    /// Only the rows that were predicted wrongly
    #[arg(long)]
    wrong: bool,
    #[command(flatten)]
    output: TableOutput,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let results = Results::open(&args.db)?;
    let mut selection = Selection::default();
    (selection.model, selection.source) = (args.model, args.source);
    let selected = results.select(&selection)?.len();
    let layout = Layout::new(&results, &selection)?;
    let mut table =
        args.output.create(results.campaign(), layout.columns.clone(), NumericText::Plain)?;
    let mut written = 0;
    results.for_each_prediction(&selection, &mut progress::for_reading(), |task| {
        written += 1;
        layout.write(task, args.wrong, &mut *table)
    })?;
    table.finish()?;
    ensure!(
        written > 0 || selected == 0,
        "these tasks have no predictions; run them into a new database with `[keep] predictions = true`"
    );
    Ok(())
}

/// The columns that every selected task fits into. A task leaves empty those that it has no use for.
struct Layout {
    columns: Columns,
    places: HashMap<String, usize>,
    /// Those that tell a sweep's data sets apart. They come last.
    axes: Vec<Axis>,
}

impl Layout {
    fn new(results: &Results, selection: &Selection) -> anyhow::Result<Self> {
        let mut layout = Self { columns: Vec::new(), places: HashMap::new(), axes: Vec::new() };
        for (name, kind) in [
            ("source", Text),
            ("model", Text),
            ("repetition", Integer),
            ("fold", Integer),
            ("row", Integer),
            ("label", Text),
            ("predicted", Text),
        ] {
            layout.add(name.to_owned(), kind);
        }
        let (model, source) = (selection.model.as_deref(), selection.source.as_deref());
        for shape in results.read(|reader| reader.prediction_shapes(model, source))? {
            for class in results.class_names(&shape.source, shape.classes) {
                layout.add(score_column(shape.are_probabilities, &class), Real);
            }
            layout.axes.extend(results.campaign().plan().varied_axes(&shape.source));
        }
        layout.axes.sort();
        layout.axes.dedup();
        for axis in layout.axes.clone() {
            layout.add(axis.name().to_owned(), Real);
        }
        Ok(layout)
    }

    fn add(&mut self, name: String, kind: bakeoff_store::ColumnType) {
        if !self.places.contains_key(&name) {
            self.places.insert(name.clone(), self.columns.len());
            self.columns.push((name, kind));
        }
    }

    fn write(
        &self,
        task: &TaskPredictions,
        only_wrong: bool,
        table: &mut dyn TableWriter,
    ) -> anyhow::Result<()> {
        let mut row = vec![ColumnValue::Null; self.columns.len()];
        let first_axis = row.len() - self.axes.len();
        for (cell, &axis) in row[first_axis..].iter_mut().zip(&self.axes) {
            *cell = task.axes[axis as usize].map_or(ColumnValue::Null, ColumnValue::Real);
        }
        let class = |number: u32| {
            task.classes
                .get(number as usize)
                .map_or(ColumnValue::Null, |name| ColumnValue::Text(name))
        };
        for (number, fold) in (0..).zip(task.folds) {
            let (labels, scores) = (&fold.prediction.labels, &fold.prediction.scores);
            let are_probabilities = matches!(scores, Scores::Probabilities(_));
            let place = |class: &String| self.places.get(&score_column(are_probabilities, class));
            let places: Vec<_> = task.classes.iter().map(place).collect();
            for (at, scores) in scores.values().rows().into_iter().enumerate() {
                if only_wrong && labels[at] == fold.truth[at] {
                    continue;
                }
                row[..7].copy_from_slice(&[
                    ColumnValue::Text(task.source),
                    ColumnValue::Text(task.model),
                    ColumnValue::Integer(task.repetition.into()),
                    ColumnValue::Integer(number),
                    ColumnValue::Integer(task.row_number(fold.rows[at]).into()),
                    class(fold.truth[at]),
                    class(labels[at]),
                ]);
                for (place, &score) in places.iter().zip(scores) {
                    if let Some(&&place) = place.as_ref() {
                        row[place] = ColumnValue::Real(score);
                    }
                }
                table.push(&row)?;
            }
        }
        Ok(())
    }
}

pub(super) fn score_column(are_probabilities: bool, class: &str) -> String {
    format!("{}_{class}", if are_probabilities { "p" } else { "score" })
}
