//! The name of a task on the wire.

use std::time::Duration;

use bakeoff_shared::{Address, Phase, TaskId};

use crate::wire::activity;
use crate::{Malformed, hash, seconds, wire};

/// A task's id, and the address at which any plan that has the task can find it.
#[derive(Clone, Debug, PartialEq)]
pub struct Ticket {
    pub id: TaskId,
    pub address: Address,
}

impl From<Ticket> for wire::Ticket {
    fn from(Ticket { id, address }: Ticket) -> Self {
        Self {
            task: id.0.to_vec(),
            source: address.source,
            seed: address.seed,
            repetition: address.repetition,
            model: address.model,
            axes: address.axes.map(|value| value.unwrap_or(f64::NAN)).to_vec(),
        }
    }
}

impl TryFrom<Option<wire::Ticket>> for Ticket {
    type Error = Malformed;

    fn try_from(ticket: Option<wire::Ticket>) -> Result<Self, Malformed> {
        let wire::Ticket { task, source, seed, repetition, model, axes } =
            ticket.ok_or(Malformed("no ticket"))?;
        let axes =
            std::array::from_fn(|axis| axes.get(axis).copied().filter(|value| !value.is_nan()));
        Ok(Self {
            id: TaskId(hash(&task)?),
            address: Address { source, seed, repetition, model, axes },
        })
    }
}

impl FromIterator<Ticket> for wire::Tickets {
    fn from_iter<I: IntoIterator<Item = Ticket>>(tickets: I) -> Self {
        Self { tickets: tickets.into_iter().map(Into::into).collect(), activities: Vec::new() }
    }
}

/// How long a task has run, and how far it has come.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Activity {
    pub elapsed: Duration,
    pub phase: Phase,
}

impl From<Activity> for wire::Activity {
    fn from(Activity { elapsed, phase }: Activity) -> Self {
        let (phase, folds_done, folds) = match phase {
            Phase::Overlap => (activity::Phase::Overlap, 0, 0),
            Phase::BayesError => (activity::Phase::BayesError, 0, 0),
            Phase::Folds { done, total } => (activity::Phase::Folds, done, total),
            _ => (activity::Phase::Preparing, 0, 0),
        };
        Self { seconds: elapsed.as_secs_f64(), phase: phase.into(), folds_done, folds }
    }
}

impl TryFrom<wire::Activity> for Activity {
    type Error = Malformed;

    fn try_from(activity: wire::Activity) -> Result<Self, Malformed> {
        let phase = match activity.phase() {
            activity::Phase::Preparing => Phase::Preparing,
            activity::Phase::Overlap => Phase::Overlap,
            activity::Phase::BayesError => Phase::BayesError,
            activity::Phase::Folds => {
                Phase::Folds { done: activity.folds_done, total: activity.folds }
            }
        };
        Ok(Self { elapsed: seconds(activity.seconds)?, phase })
    }
}

impl FromIterator<(Ticket, Activity)> for wire::Tickets {
    fn from_iter<I: IntoIterator<Item = (Ticket, Activity)>>(running: I) -> Self {
        let to_wire =
            |(ticket, activity)| (wire::Ticket::from(ticket), wire::Activity::from(activity));
        let (tickets, activities) = running.into_iter().map(to_wire).unzip();
        Self { tickets, activities }
    }
}

impl wire::Tickets {
    #[doc(hidden)]
    pub fn with_activities(mut self) -> Result<Vec<(Ticket, Option<Activity>)>, Malformed> {
        let mut activities = std::mem::take(&mut self.activities).into_iter();
        let pair = |ticket| Ok((ticket, activities.next().map(Activity::try_from).transpose()?));
        self.parse()?.into_iter().map(pair).collect()
    }

    pub fn parse(self) -> Result<Vec<Ticket>, Malformed> {
        self.tickets.into_iter().map(|ticket| Some(ticket).try_into()).collect()
    }
}

impl wire::TaskIds {
    pub fn parse(self) -> Result<Vec<TaskId>, Malformed> {
        self.ids.iter().map(|id| hash(id).map(TaskId)).collect()
    }
}
