//! A campaign that goes by rounds. No decision is stored: each is replayed from its cell's
//! rows, so a run, its resumption and a reader cannot disagree.

use bakeoff_shared::learn::Measure;
use bakeoff_shared::{Contest, Plan, Quota, Rule};
use roaring::RoaringBitmap;
use rusqlite::Connection;

use crate::reader::positions;
use crate::{Result, measures};

/// What follows from a complete round.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Decision {
    /// The positions that may now run, and have no row.
    pub released: RoaringBitmap,
    /// How many more tasks are spared.
    pub spared: u64,
    /// How many of those had a row from an earlier campaign, which is now set aside.
    pub done_set_aside: u64,
    pub failed_set_aside: u64,
}

/// One cell's rows, and what they allow.
struct Replay {
    contest: Contest,
    finished: RoaringBitmap,
    quotas: Vec<Quota>,
}

impl Replay {
    fn new(connection: &Connection, rule: &Rule, contest: Contest) -> Result<Self> {
        let metric = rule.metric();
        let has_column = metric.is_in_first_release() || metric == Measure::REGRET;
        let mut select = connection.prepare_cached(&format!(
            "SELECT position, {} FROM outcomes WHERE position >= ? AND position < ? ORDER BY position",
            if has_column { metric.name() } else { measures::COLUMNS.as_str() },
        ))?;
        let mut rows = select.query([contest.positions().start, contest.positions().end])?;
        let (mut finished, mut scores) = (RoaringBitmap::new(), vec![Vec::new(); contest.models()]);
        while let Some(row) = rows.next()? {
            let position = row.get(0)?;
            finished.insert(position);
            let (repetition, model) = contest.split(position);
            if scores[model].len() == repetition as usize {
                let score = if has_column {
                    row.get(1)?
                } else {
                    measures::read(row, 1, &[])?.values[metric]
                };
                scores[model].push(score);
            }
        }
        Ok(Self { contest, finished, quotas: rule.quotas(&contest, &scores) })
    }

    fn unfinished(&self) -> impl Iterator<Item = u32> {
        self.contest.released(&self.quotas).filter(|&position| !self.finished.contains(position))
    }

    /// The rows of spared tasks.
    fn surplus(&self) -> impl Iterator<Item = u32> {
        self.finished.iter().filter(|&position| self.contest.is_spared(&self.quotas, position))
    }

    /// Takes the surplus out of the campaign, which then has the rows of a fresh run. Returns how
    /// many of them were successes, and how many were not.
    fn set_surplus_aside(&self, connection: &Connection) -> Result<(u64, u64)> {
        let mut set_aside = connection.prepare_cached(
            "UPDATE outcomes SET position = NULL WHERE position = ? RETURNING status = 'ok'",
        )?;
        let (mut done, mut failed) = (0, 0);
        for position in self.surplus() {
            let is_ok: bool = set_aside.query_row([position], |row| row.get(0))?;
            *(if is_ok { &mut done } else { &mut failed }) += 1;
        }
        Ok((done, failed))
    }
}

/// Every cell, if the plan has a rule.
fn replays(connection: &Connection, plan: &Plan) -> impl Iterator<Item = Result<Replay>> {
    let cells = move |rule| plan.contests().map(move |it| Replay::new(connection, rule, it));
    plan.rule().into_iter().flat_map(cells)
}

/// Decides the cell of the task at `position`, whose round is complete.
pub(crate) fn judge(connection: &Connection, plan: &Plan, position: u32) -> Result<Decision> {
    let Some(rule) = plan.rule() else { return Ok(Decision::default()) };
    let contest = plan.contest_at(position);
    let replay = Replay::new(connection, rule, contest)?;
    let (done_set_aside, failed_set_aside) = replay.set_surplus_aside(connection)?;
    let spared = contest.spared_after(&replay.quotas, contest.split(position).0);
    Ok(Decision {
        released: replay.unfinished().collect(),
        spared,
        done_set_aside,
        failed_set_aside,
    })
}

pub(crate) fn set_surplus_aside(connection: &Connection, plan: &Plan) -> Result<()> {
    replays(connection, plan).try_for_each(|replay| replay?.set_surplus_aside(connection).map(drop))
}

/// The tasks that workers may run now, and how many never will. The surplus has been set aside.
pub(crate) fn backlog(connection: &Connection, plan: &Plan) -> Result<(RoaringBitmap, u64)> {
    if plan.rule().is_none() {
        return Ok((plan.positions() - plan.ensembles() - positions(connection, "true", [])?, 0));
    }
    let (mut unfinished, mut spared) = (RoaringBitmap::new(), 0);
    for replay in replays(connection, plan) {
        let replay = replay?;
        unfinished.extend(replay.unfinished());
        spared += replay.contest.spared_after(&replay.quotas, 0);
    }
    Ok((unfinished, spared))
}

/// The tasks that have no row, and need none.
pub(crate) fn count_spared(connection: &Connection, plan: &Plan) -> Result<u64> {
    let spared = |replay: Replay| {
        replay.contest.spared_after(&replay.quotas, 0) - replay.surplus().count() as u64
    };
    replays(connection, plan).map(|replay| replay.map(spared)).sum()
}
