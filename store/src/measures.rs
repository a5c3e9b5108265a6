//! A row's measures. The first ones have columns, and later ones are stored by name, so a new
//! measure needs no migration. A row that is older than a measure of labels gets it from its counts.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use bakeoff_shared::learn::{Measure, MeasureValues, Needs};
use bakeoff_shared::{Campaign, DeclaredMeasure};
use roaring::RoaringBitmap;

use crate::columns::text;
use crate::{Reader, Result, StoreError, TaskValues, own_measures};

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
pub(crate) fn read(row: &rusqlite::Row, first: usize, own: &[DeclaredMeasure]) -> Result<Stored> {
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
        for own in own {
            values[own.measure] = named.get(&*own.key).copied().flatten();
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

impl Reader {
    /// As [`read`], with what was supplied for the task at `position`, or for one of its folds.
    pub(crate) fn measures(
        &self,
        (row, first): (&rusqlite::Row, usize),
        source: &str,
        position: u32,
        fold: Option<usize>,
    ) -> Result<Stored> {
        let mut stored = read(row, first, self.campaign().own_measures())?;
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
        let own = self.campaign().own_measures().iter().find(|own| own.measure == measure);
        let path = own.map_or_else(|| format!("'$.{}'", measure.name()), own_measures::path);
        let rows =
            format!("status = 'ok' AND {gave_enough} AND json_type(measures, {path}) IS NULL");
        let mut lacking = self.select_positions(&rows, filter)?;
        for (&position, _) in
            self.supplied.values.iter().filter(|(_, of)| of.contains_key(&measure))
        {
            lacking.remove(position);
        }
        Ok(lacking)
    }

    /// Makes this reader show the values of a measure as if they were stored. The file is not changed.
    pub fn supply(&mut self, measure: Measure, tasks: Vec<TaskValues>) {
        for values in tasks {
            self.supplied.values.entry(values.position).or_default().insert(measure, values);
        }
    }

    /// Makes this reader go by the measures and the costs of `campaign`, which has the same tasks.
    /// Under other costs, rows with weights have no cost until it is supplied.
    pub fn show_as(&mut self, campaign: Campaign) {
        self.supplied.is_rescored |= campaign.cost_table() != self.campaign.cost_table();
        // What was supplied for a measure that is defined anew is stale.
        let is_kept =
            |old: &&DeclaredMeasure| campaign.own_measures().iter().any(|new| new.key == old.key);
        for stale in self.campaign.own_measures().iter().filter(|old| !is_kept(old)) {
            for values in self.supplied.values.values_mut() {
                values.remove(&stale.measure);
            }
        }
        self.campaign = campaign;
    }
}
