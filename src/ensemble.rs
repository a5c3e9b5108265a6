//! The tasks of `ensemble`. They need the other models' stored predictions and no training, so they
//! run where the database is, once the workers are done.

use std::collections::HashMap;
use std::path::Path;

use bakeoff_execute::MemberPredictions;
use bakeoff_store::{CompletedTask, Journal, Reader, Store, Write};

use crate::recompute::{Purpose, Recomputation};
use crate::{Control, Error, Result, Results};

/// Their rows say that this worker ran them.
const WORKER: &str = "coordinator";

impl Results {
    /// The tasks at `positions` that succeeded, in that order, with their predictions.
    pub(crate) fn members(
        &self,
        positions: &[u32],
        control: &mut Control,
    ) -> Result<Vec<MemberPredictions>> {
        let mut members = HashMap::new();
        self.visit_predictions(
            &positions.iter().collect(),
            control,
            |position, address, folds| {
                let times = self.read(|reader| reader.times(position))?;
                let name = address.model.clone();
                members.insert(position, MemberPredictions { name, folds, times });
                Ok::<_, Error>(())
            },
        )?;
        Ok(positions.iter().filter_map(|position| members.remove(position)).collect())
    }
}

/// Runs those whose members have all ended, until it is cancelled. Returns how many succeeded, and
/// how many failed.
pub(crate) fn complete(
    database: &Path,
    journal: Journal,
    control: &mut Control,
) -> Result<(u64, u64)> {
    let in_database = Error::in_database(database);
    let mut store = Store::open(database, journal).map_err(&in_database)?;
    let ready: Vec<_> = {
        let results = Results::open(database)?;
        let (plan, finished) = (results.campaign().plan(), results.read(Reader::finished)?);
        let is_ready = |&it: &u32| plan.members_of(it).iter().all(|&it| finished.contains(it));
        (plan.ensembles() - &finished).into_iter().filter(is_ready).collect()
    };
    let (mut done, mut failed) = (0, 0);
    for batch in ready.chunks(control.threads.get()) {
        // Without a write-ahead log, a reader that stayed open would block the commit.
        let fresh = match blend(&Results::open(database)?, batch, control) {
            Err(Error::Cancelled { .. }) => break,
            fresh => fresh?,
        };
        let writes = [Write::Results { fresh, repeats: Vec::new() }];
        let tally = store.commit(&writes).map_err(&in_database)?;
        (done, failed) = (done + tally.ok, failed + tally.failed);
    }
    Ok((done, failed))
}

fn blend(
    results: &Results,
    positions: &[u32],
    control: &mut Control,
) -> Result<Vec<CompletedTask>> {
    let mut running = Recomputation::start(results, positions.to_vec(), Purpose::Whole, control)?;
    let mut completed = Vec::new();
    while let Some((position, outcome)) = running.next_outcome(control)? {
        let (task, address) = results.read(|reader| reader.task(position))?;
        completed.push(CompletedTask {
            position,
            task,
            address,
            outcome,
            worker: Some(WORKER.into()),
        });
    }
    Ok(completed)
}
