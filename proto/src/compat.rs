//! Released items that today's code has outgrown, as adapters over it. Nothing of ours calls them.

use std::time::Duration;

pub use bakeoff_shared::Machine;
use bakeoff_shared::{Fold, FoldResult, ModelDef, NamedModel, Outcome, Scored, Task, TaskResult};

use crate::{AssignedTask, Capabilities, FinishedTask, Handshake, Malformed, Ticket, wire};

/// The handshake of a worker that declares no capabilities.
#[derive(Clone, Debug)]
pub struct Hello {
    pub instance: u64,
    pub machine: Machine,
    pub allows_python: bool,
}

impl From<Hello> for wire::Hello {
    fn from(Hello { instance, machine, allows_python }: Hello) -> Self {
        let capabilities = Capabilities { allows_python, declared: Default::default() };
        Handshake { instance, machine, capabilities }.into()
    }
}

impl TryFrom<wire::Hello> for Hello {
    type Error = tonic::Status;

    fn try_from(hello: wire::Hello) -> Result<Self, tonic::Status> {
        let Handshake { instance, machine, capabilities } = hello.try_into()?;
        Ok(Self { instance, machine, allows_python: capabilities.allows_python })
    }
}

#[derive(Clone, Debug)]
pub struct Assignment {
    pub ticket: Ticket,
    pub task: Task,
    pub timeout: Option<Duration>,
}

impl wire::Batch {
    pub fn parse(self) -> Result<Vec<Assignment>, Malformed> {
        let (tasks, declined) = self.unpack()?;
        crate::require(declined.is_empty(), "a model that this version does not know")?;
        let convert = |AssignedTask { ticket, task, timeout }| Assignment {
            ticket,
            task: task.into(),
            timeout,
        };
        Ok(tasks.into_iter().map(convert).collect())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finished {
    pub ticket: Ticket,
    pub busy: Duration,
    pub outcome: Outcome,
}

impl From<Finished> for wire::Finished {
    fn from(Finished { ticket, busy, outcome }: Finished) -> Self {
        FinishedTask { ticket, busy, outcome: outcome.into() }.into()
    }
}

impl TryFrom<wire::Finished> for Finished {
    type Error = Malformed;

    fn try_from(finished: wire::Finished) -> Result<Self, Malformed> {
        let FinishedTask { ticket, busy, outcome } = finished.try_into()?;
        Ok(Self { ticket, busy, outcome: outcome.into() })
    }
}

impl From<Scored> for wire::Scored {
    fn from(scored: Scored) -> Self {
        TaskResult::from(scored).into()
    }
}

impl From<wire::Scored> for Scored {
    fn from(scored: wire::Scored) -> Self {
        TaskResult::from(scored).into()
    }
}

impl From<Fold> for wire::Fold {
    fn from(fold: Fold) -> Self {
        FoldResult::from(fold).into()
    }
}

impl From<wire::Fold> for Fold {
    fn from(fold: wire::Fold) -> Self {
        FoldResult::from(fold).into()
    }
}

impl From<&ModelDef> for wire::Model {
    fn from(model: &ModelDef) -> Self {
        (&NamedModel::from(model).pipeline).into()
    }
}

impl wire::Results {
    /// Takes as many outcomes from the front as one message may carry.
    pub fn fill(
        sequence: u64,
        outcomes: &mut impl Iterator<Item = impl Into<wire::Finished>>,
    ) -> Option<Self> {
        let mut results = Self { sequence, finished: Vec::new() };
        let mut bytes = 0;
        for finished in outcomes.map(Into::<wire::Finished>::into) {
            bytes += prost::Message::encoded_len(&finished);
            results.finished.push(finished);
            if bytes > crate::MAX_MESSAGE_BYTES / 64 {
                break;
            }
        }
        (bytes > 0).then_some(results)
    }
}
