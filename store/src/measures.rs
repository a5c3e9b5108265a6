//! A row's measures. The first ones have columns, and later ones are stored by name, so a new
//! measure needs no migration. A row that is older than a measure of labels gets it from its counts.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use bakeoff_shared::learn::{Measure, MeasureValues, Needs, mean};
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

/// The measures and the confusion matrix, from the [`COLUMNS`] that begin at `first`. The
/// matrix is empty if the measures are weighted, as they do not follow from it.
pub(crate) fn read(row: &rusqlite::Row, first: usize) -> Result<(MeasureValues, Vec<u64>)> {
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
        if named.contains_key(TOTAL_WEIGHT) {
            return Ok((values, Vec::new()));
        }
    }
    let counts = text(row, columns.start + 1)?.map(counts).transpose()?.unwrap_or_default();
    Ok((values.with_counts(&counts, None), counts))
}

fn counts(json: &str) -> Result<Vec<u64>> {
    let numbers = json.split(['[', ']', ',']).filter(|number| !number.is_empty());
    numbers.map(|number| number.trim().parse().map_err(StoreError::damaged)).collect()
}

/// Values that the database lacks, by position and measure: one for each fold.
#[derive(Default)]
pub(crate) struct Supplied(BTreeMap<u32, BTreeMap<Measure, Vec<Option<f64>>>>);

impl Supplied {
    /// Fills in a task's values, or with `fold`, that fold's.
    pub(crate) fn fill(&self, position: u32, fold: Option<usize>, values: &mut MeasureValues) {
        for (&measure, folds) in self.0.get(&position).into_iter().flatten() {
            values[measure] = match fold {
                Some(fold) => folds.get(fold).copied().flatten(),
                None => mean(folds.iter().copied().flatten()),
            };
        }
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

    /// Makes this reader show each fold's value of a measure as if it were stored. The file is not
    /// changed.
    pub fn supply(&mut self, position: u32, measure: Measure, folds: Vec<Option<f64>>) {
        self.supplied.0.entry(position).or_default().insert(measure, folds);
    }
}
