//! Each fold's predictions.

use bakeoff_shared::{FoldPredictions, Times};
use roaring::RoaringBitmap;
use rusqlite::{Connection, params};

use crate::reader::positions;
use crate::{PART_BYTES, Reader, Result, StoreError, numerics};

pub(crate) const ARE_STORED: &str = "EXISTS (SELECT 1 FROM predictions WHERE outcome = id)";

pub(crate) fn insert<'a>(
    connection: &Connection,
    outcome: i64,
    folds: impl Iterator<Item = &'a FoldPredictions>,
) -> Result<()> {
    for (fold, predictions) in (0_u32..).zip(folds) {
        let mut insert =
            connection.prepare_cached("INSERT INTO predictions VALUES (?, ?, ?, ?)")?;
        for (part, bytes) in (0_u32..).zip(predictions.to_bytes().chunks(PART_BYTES)) {
            insert.execute(params![outcome, fold, part, bytes])?;
        }
    }
    Ok(())
}

/// The scores that some tasks on one source gave.
#[doc(hidden)]
pub struct PredictionShape {
    pub source: String,
    /// The most that any of them had.
    pub classes: usize,
    pub are_probabilities: bool,
}

/// Where the predictions of some tasks can come from. A task that did not succeed is in no group.
#[derive(Default)]
#[doc(hidden)]
pub struct PredictionSources {
    pub stored: RoaringBitmap,
    /// They are not stored, but this build would give the same again.
    pub recomputable: RoaringBitmap,
    /// How many are neither.
    pub lost: u64,
}

const SUCCESSES: &str =
    "status = 'ok' AND model = coalesce(?, model) AND source = coalesce(?, source)";

#[doc(hidden)]
impl Reader {
    /// Of [`Self::successes`], with probabilities first. Only they have a log-loss.
    pub fn prediction_shapes(
        &self,
        model: Option<&str>,
        source: Option<&str>,
    ) -> Result<Vec<PredictionShape>> {
        let mut statement = self.connection.prepare(&format!(
            "SELECT source, max(classes), log_loss IS NOT NULL FROM outcomes
             WHERE position IS NOT NULL AND {SUCCESSES} GROUP BY 1, 3 ORDER BY 3 DESC, min(position)"
        ))?;
        let shapes = statement.query_map([model, source], |row| {
            let (source, classes, are_probabilities): (_, u32, _) = row.try_into()?;
            Ok(PredictionShape { source, classes: classes as usize, are_probabilities })
        })?;
        Ok(shapes.collect::<Result<_, _>>()?)
    }

    /// The tasks that succeeded, of one model and one source where those are named.
    pub fn successes(&self, model: Option<&str>, source: Option<&str>) -> Result<RoaringBitmap> {
        positions(&self.connection, SUCCESSES, [model, source])
    }

    pub fn prediction_sources(&self, tasks: &RoaringBitmap) -> Result<PredictionSources> {
        let mut statement = self.connection.prepare_cached(&format!(
            "SELECT position, {ARE_STORED}, {} FROM outcomes
             WHERE position BETWEEN ? AND ? AND status = 'ok'",
            numerics::is_reproducible(self.campaign())
        ))?;
        let mut sources = PredictionSources::default();
        for row in statement.query_map([tasks.min(), tasks.max()], |row| row.try_into())? {
            match row? {
                (position, _, _) if !tasks.contains(position) => {}
                (position, true, _) => _ = sources.stored.insert(position),
                (position, false, true) => _ = sources.recomputable.insert(position),
                (_, false, false) => sources.lost += 1,
            }
        }
        Ok(sources)
    }

    /// Those of a task that succeeded.
    pub fn times(&self, position: u32) -> Result<Times> {
        let query = "SELECT train_s, test_s, cpu_s FROM outcomes WHERE position = ?";
        let (train, test, cpu) =
            self.connection.query_row(query, [position], |it| it.try_into())?;
        Ok(Times { train, test, cpu })
    }

    /// By fold. Empty if none are stored.
    pub fn predictions(&self, position: u32) -> Result<Vec<FoldPredictions>> {
        let mut statement = self.connection.prepare_cached(
            "SELECT part, bytes FROM predictions
             WHERE outcome = (SELECT id FROM outcomes WHERE position = ?) ORDER BY fold, part",
        )?;
        let mut folds: Vec<Vec<u8>> = Vec::new();
        for row in statement.query_map([position], |row| <(u32, Vec<u8>)>::try_from(row))? {
            match (row?, folds.last_mut()) {
                ((1.., bytes), Some(fold)) => fold.extend(bytes),
                ((_, bytes), _) => folds.push(bytes),
            }
        }
        let decode = |bytes: Vec<u8>| {
            FoldPredictions::from_bytes(&bytes)
                .ok_or_else(|| StoreError::damaged("a prediction is cut"))
        };
        folds.into_iter().map(decode).collect()
    }
}
