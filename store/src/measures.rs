//! A row's measures. The first ones have columns, and later ones are stored by name, so a new
//! measure needs no migration. A row that is older than a measure of labels gets it from its counts.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use bakeoff_shared::Campaign;
use bakeoff_shared::learn::{Measure, MeasureValues, Needs};
use roaring::RoaringBitmap;

use crate::columns::text;
use crate::{Reader, Result, StoreError};

/// Stored among the measures of a row that is weighted, and of no other.
pub(crate) const TOTAL_WEIGHT: &str = "total_weight";

/// What [`read`] reads, in `outcomes` or in `fold_outcomes`.
pub(crate) static COLUMNS: LazyLock<String> = LazyLock::new(|| {
    let names = with_columns().map(Measure::name).chain(["measures", "confusion"]);
    names.collect::<Vec<_>>().join(", ")
});

/// The measures that have a column for each task and for each fold.
pub(crate) fn with_columns() -> impl Iterator<Item = Measure> {
    Measure::all().filter(|measure| measure.is_in_first_release())
}

/// What is stored of a task or a fold.
pub(crate) struct Stored {
    pub(crate) values: MeasureValues,
    /// Empty if the measures are weighted, as they do not follow from it.
    pub(crate) confusion: Vec<u64>,
    pub(crate) total_weight: Option<f64>,
}

/// From the [`COLUMNS`] that begin at `first`.
pub(crate) fn read(row: &rusqlite::Row, first: usize) -> Result<Stored> {
    let mut values = MeasureValues::default();
    let mut columns = first..;
    for (measure, column) in with_columns().zip(&mut columns) {
        values[measure] = row.get(column)?;
    }
    if let Some(json) = text(row, columns.start)? {
        let named: BTreeMap<&str, _> = serde_json::from_str(json).map_err(StoreError::damaged)?;
        // A later release may have stored measures that this one does not know.
        for (measure, value) in named.iter().filter_map(|(n, &v)| Some((Measure::from_name(n)?, v)))
        {
            values[measure] = value;
        }
        if let Some(&total_weight) = named.get(TOTAL_WEIGHT) {
            return Ok(Stored { values, confusion: Vec::new(), total_weight });
        }
    }
    let counts = text(row, columns.start + 1)?.map(counts).transpose()?.unwrap_or_default();
    Ok(Stored { values: values.with_counts(&counts, None), confusion: counts, total_weight: None })
}

fn counts(json: &str) -> Result<Vec<u64>> {
    let numbers = json.split(['[', ']', ',']).filter(|number| !number.is_empty());
    numbers.map(|number| number.trim().parse().map_err(StoreError::damaged)).collect()
}

/// What a reader shows that the database lacks.
#[derive(Default)]
pub(crate) struct Supplied {
    /// By position and measure.
    values: BTreeMap<u32, BTreeMap<Measure, TaskValues>>,
    /// The campaign has other costs than the stored rows were scored by.
    is_rescored: bool,
}

struct TaskValues {
    of_task: Option<f64>,
    by_fold: Vec<Option<f64>>,
}

impl Reader {
    /// As [`read`], with what was supplied for the task at `position`, or for one of its folds.
    pub(crate) fn measures(
        &self,
        (row, first): (&rusqlite::Row, usize),
        source: &str,
        position: u32,
        fold: Option<usize>,
    ) -> Result<Stored> {
        let mut stored = read(row, first)?;
        if self.supplied.is_rescored {
            let costs = self.campaign().costs(source);
            stored.values[Measure::COST] =
                costs.and_then(|it| it.per_row_of_counts(&stored.confusion));
        }
        for (&measure, values) in self.supplied.values.get(&position).into_iter().flatten() {
            stored.values[measure] = match fold {
                Some(fold) => values.by_fold.get(fold).copied().flatten(),
                None => values.of_task,
            };
        }
        Ok(stored)
    }
}

#[doc(hidden)]
impl Reader {
    /// The successful tasks for which `measure` was not stored, and may be defined.
    pub fn lacking(&self, measure: Measure, filter: Option<&str>) -> Result<RoaringBitmap> {
        if !measure.needs_scores() || measure.is_in_first_release() {
            return Ok(RoaringBitmap::new());
        }
        let gave_enough =
            if measure.needs() == Needs::Probabilities { "log_loss IS NOT NULL" } else { "true" };
        let name = measure.name();
        let rows =
            format!("status = 'ok' AND {gave_enough} AND json_type(measures, '$.{name}') IS NULL");
        let mut statement = self.select("position", &rows, filter)?;
        Ok(statement.query_map([], |row| row.get::<_, u32>(0))?.collect::<Result<_, _>>()?)
    }

    /// Makes this reader show the values of a measure as if they were stored. The file is not changed.
    pub fn supply(
        &mut self,
        position: u32,
        measure: Measure,
        of_task: Option<f64>,
        by_fold: Vec<Option<f64>>,
    ) {
        let values = TaskValues { of_task, by_fold };
        self.supplied.values.entry(position).or_default().insert(measure, values);
    }

    /// Makes this reader score by the costs of `campaign`, which has the same tasks. Rows with weights
    /// have no cost until it is supplied.
    pub fn rescore(&mut self, campaign: Campaign) {
        (self.campaign, self.supplied.is_rescored) = (campaign, true);
    }
}
