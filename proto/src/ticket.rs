//! The name of a task on the wire.

use bakeoff_shared::{Address, TaskId};

use crate::{Malformed, hash, wire};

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
        Self { tickets: tickets.into_iter().map(Into::into).collect() }
    }
}

impl wire::Tickets {
    pub fn parse(self) -> Result<Vec<Ticket>, Malformed> {
        self.tickets.into_iter().map(|ticket| Some(ticket).try_into()).collect()
    }
}

impl wire::TaskIds {
    pub fn parse(self) -> Result<Vec<TaskId>, Malformed> {
        self.ids.iter().map(|id| hash(id).map(TaskId)).collect()
    }
}
