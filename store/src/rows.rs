//! The finished tasks, in the plan's order: as typed rows, or as the cells of a table.

use bakeoff_shared::learn::{Measure, Named};
use bakeoff_shared::{Axis, DataKind, FoldRow, Protocol, Status, TaskRow, Times};
use roaring::RoaringBitmap;
use rusqlite::Statement;

use crate::columns::{ColumnValue, WITHOUT_COLUMNS, list, named_measures, numbers};
use crate::columns::{stored_names, text, value};
use crate::{Reader, Result, StoreError, measures};

const POSITIONS_PER_SLICE: u64 = 1_000;

impl Reader {
    /// Fails if `filter` is not an SQL condition on the `results` view.
    pub fn check_filter(&self, filter: Option<&str>) -> Result<()> {
        self.select("task", "true", filter).map(drop)
    }

    /// The positions of the rows of the `results` view that meet an SQL condition.
    #[doc(hidden)]
    pub fn meeting(&self, filter: &str) -> Result<RoaringBitmap> {
        self.select_positions("true", Some(filter))
    }

    /// Visits the cells of [`export_columns`](crate::export_columns), and then those of the
    /// campaign's own measures. `filter` is an SQL condition.
    #[doc(hidden)]
    pub fn for_each_export_record<E: From<StoreError>>(
        &self,
        filter: Option<&str>,
        mut visit: impl FnMut(&[ColumnValue]) -> Result<(), E>,
    ) -> Result<(), E> {
        let stored: Vec<_> = stored_names().collect();
        let source_column = stored.iter().position(|&name| name == "source").unwrap_or_default();
        let columns = format!("{}, position, {}", stored.join(", "), *measures::COLUMNS);
        let mut statement = self.select(&columns, "true", filter)?;
        let mut rows = statement.query([]).map_err(StoreError::from)?;
        while let Some(row) = rows.next().map_err(StoreError::from)? {
            let mut cells: Vec<_> =
                (0..stored.len()).map(|column| value(row, column)).collect::<Result<_>>()?;
            let position = row.get(stored.len()).map_err(StoreError::from)?;
            let source = text(row, source_column)?.unwrap_or_default();
            let values = self.measures((row, stored.len() + 1), source, position, None)?.values;
            let cell = |&measure| values[measure].map_or(ColumnValue::Null, ColumnValue::Real);
            let own = self.campaign().own_measures().iter().map(|own| &own.measure);
            cells.extend(WITHOUT_COLUMNS.iter().chain(own).map(cell));
            visit(&cells)?;
        }
        Ok(())
    }

    /// Visits each finished task. `filter` is an SQL condition on the `results` view.
    pub fn for_each_task(&self, filter: Option<&str>, visit: impl FnMut(&TaskRow)) -> Result<()> {
        self.visit_tasks("true", filter, visit)
    }

    /// As [`Self::for_each_task`], but the rows are not of one moment: the database is let go
    /// between slices, since a long read blocks commits, or makes the write-ahead log grow.
    pub fn for_each_task_in_slices(&self, mut visit: impl FnMut(&TaskRow)) -> Result<()> {
        let last = u64::from(self.campaign().plan().positions().max().unwrap_or_default());
        for slice in 0..=last / POSITIONS_PER_SLICE {
            let start = slice * POSITIONS_PER_SLICE;
            let within =
                format!("position >= {start} AND position < {}", start + POSITIONS_PER_SLICE);
            self.visit_tasks(&within, None, &mut visit)?;
            self.connection.execute_batch("COMMIT; BEGIN")?;
        }
        Ok(())
    }

    fn visit_tasks(
        &self,
        within: &str,
        filter: Option<&str>,
        mut visit: impl FnMut(&TaskRow),
    ) -> Result<()> {
        let columns = format!(
            "id, position, dataset, source, repetition, model, status, error, converged, numerics,
             overlap, bayes_error, balanced_bayes_error, regret, n_train, n_test, train_s, test_s,
             cpu_s, confusion, params, curves, importance, {}, {}",
            list::<Axis>(),
            *measures::COLUMNS,
        );
        let mut statement = self.select(&columns, within, filter)?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            visit(&self.task_row(row)?);
        }
        Ok(())
    }

    fn task_row<'a>(&self, row: &'a rusqlite::Row) -> Result<TaskRow<'a>> {
        let required = |column| text(row, column).map(Option::unwrap_or_default);
        let count = |column| row.get::<_, Option<i64>>(column).map(|n| n.map(|n| n as u64));
        let (id, position) = (row.get(0)?, row.get(1)?);
        let dataset = required(2)?.parse().map_err(StoreError::damaged)?;
        let mut task = TaskRow::new(dataset, required(3)?, row.get(4)?, required(5)?);
        task.position = position;
        task.status = Status::from_name(required(6)?)
            .ok_or_else(|| StoreError::damaged("an unknown status"))?;
        (task.error, task.converged, task.numerics) = (text(row, 7)?, row.get(8)?, row.get(9)?);
        [task.overlap, task.bayes_error, task.balanced_bayes_error] = numbers(row, 10)?;
        (task.n_train, task.n_test) = (count(14)?, count(15)?);
        if let [Some(train), Some(test), Some(cpu)] = numbers(row, 16)? {
            task.times = Some(Times { train, test, cpu });
        }
        (task.confusion, task.params) = (text(row, 19)?, text(row, 20)?);
        (task.curves, task.importance) = (text(row, 21)?, text(row, 22)?);
        task.axes = numbers(row, 23)?;
        let measures::Stored { values, confusion, total_weight } =
            self.measures((row, 23 + Axis::ALL.len()), task.source, position, None)?;
        (task.measures, task.test_weight) = (values, total_weight);
        task.measures[Measure::REGRET] = row.get(13)?;

        let campaign = self.campaign();
        task.unit = campaign.unit_of(task.source);
        if campaign.file(task.source).is_some() {
            task.data = DataKind::File;
            task.folds = match (task.n_train, campaign.evaluation_of(task.source).protocol) {
                (None, _) => Vec::new(),
                (Some(_), Protocol::Kfold) => self.folds(id, task.source, position)?,
                (Some(n_train), _) => vec![FoldRow::new(n_train, confusion, task.measures)],
            };
        }
        Ok(task)
    }

    fn folds(&self, outcome: i64, source: &str, position: u32) -> Result<Vec<FoldRow>> {
        let columns = &*measures::COLUMNS;
        let query =
            format!("SELECT n_train, {columns} FROM fold_outcomes WHERE outcome = ? ORDER BY fold");
        let mut statement = self.connection.prepare_cached(&query)?;
        let (mut rows, mut folds) = (statement.query([outcome])?, Vec::new());
        while let Some(row) = rows.next()? {
            let measures::Stored { values, confusion, .. } =
                self.measures((row, 1), source, position, Some(folds.len()))?;
            folds.push(FoldRow::new(row.get::<_, i64>(0)? as u64, confusion, values));
        }
        Ok(folds)
    }

    pub(crate) fn select_positions(
        &self,
        within: &str,
        filter: Option<&str>,
    ) -> Result<RoaringBitmap> {
        let mut statement = self.select("position", within, filter)?;
        Ok(statement.query_map([], |row| row.get::<_, u32>(0))?.collect::<Result<_, _>>()?)
    }

    /// Of the current campaign's rows, those that meet our condition `within` and the user's.
    fn select(&self, columns: &str, within: &str, filter: Option<&str>) -> Result<Statement<'_>> {
        let named = named_measures(self.campaign().own_measures());
        let current =
            format!("SELECT *, {named} FROM outcomes WHERE position IS NOT NULL AND {within}");
        let query = format!(
            "SELECT {columns} FROM ({current}) WHERE ({}\n) ORDER BY position",
            filter.unwrap_or("true")
        );
        self.connection.prepare(&query).map_err(|error| match (filter, error) {
            (Some(filter), rusqlite::Error::SqlInputError { msg: cause, .. }) => {
                StoreError::Filter { filter: filter.to_owned(), cause }
            }
            (Some(filter), error) => {
                StoreError::Filter { filter: filter.to_owned(), cause: error.to_string() }
            }
            (None, error) => error.into(),
        })
    }
}
