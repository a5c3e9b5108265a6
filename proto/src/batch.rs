//! Tasks on their way to a worker. A batch carries each of its models once.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use bakeoff_shared::data::Recipe;
use bakeoff_shared::learn::Named;
use bakeoff_shared::{Axis, Campaign, ContentHash, DatasetId, Evaluation, Origin, Task};

use crate::wire::assignment;
use crate::{Malformed, Ticket, hash, named, seconds, wire};

#[derive(Clone, Debug)]
pub struct Assignment {
    pub ticket: Ticket,
    pub task: Task,
    pub timeout: Option<Duration>,
}

impl wire::Batch {
    /// The tasks at these positions of the campaign's plan.
    pub fn new(campaign: &Campaign, positions: &[u32]) -> Self {
        let mut batch = Self {
            evaluation: Some((*campaign.evaluation()).into()),
            timeout_seconds: campaign.task_timeout().map(|timeout| timeout.as_secs_f64()),
            ..Self::default()
        };
        for (task, address) in
            positions.iter().filter_map(|&position| campaign.plan().task(position))
        {
            if !batch.models.contains_key(&task.model.name) {
                batch.models.insert(task.model.name.clone(), (&*task.model).into());
            }
            batch.assignments.push(wire::Assignment {
                ticket: Some(Ticket { id: task.id, address }.into()),
                dataset: task.dataset.0.to_vec(),
                origin: Some(task.origin.into()),
            });
        }
        batch
    }

    pub fn parse(self) -> Result<Vec<Assignment>, Malformed> {
        let evaluation = self.evaluation.ok_or(Malformed("no evaluation"))?.try_into()?;
        let timeout = self.timeout_seconds.map(seconds).transpose()?;
        let models = self
            .models
            .into_iter()
            .map(|(name, model)| Ok((name.clone(), Arc::new(model.parse(name)?))));
        let models: BTreeMap<_, _> = models.collect::<Result<_, _>>()?;
        let parse = |assignment: wire::Assignment| {
            let ticket = Ticket::try_from(assignment.ticket)?;
            let task = Task {
                id: ticket.id,
                dataset: DatasetId(hash(&assignment.dataset)?),
                origin: assignment.origin.ok_or(Malformed("no origin"))?.parse(&ticket)?,
                evaluation,
                model: models.get(&ticket.address.model).ok_or(Malformed("no such model"))?.clone(),
            };
            Ok(Assignment { ticket, task, timeout })
        };
        self.assignments.into_iter().map(parse).collect()
    }
}

impl From<Origin> for assignment::Origin {
    fn from(origin: Origin) -> Self {
        let range = |[low, high]: [f64; 2]| Some(wire::Range { low, high });
        match origin {
            Origin::Generated(recipe) => Self::Generated(wire::Generated {
                covariance_mean: range(recipe.covariance_mean),
                covariance_variance: range(recipe.covariance_variance),
            }),
            Origin::File { content, scale } => {
                Self::File(wire::File { content: content.0.to_vec(), scale })
            }
        }
    }
}

impl assignment::Origin {
    fn parse(self, ticket: &Ticket) -> Result<Origin, Malformed> {
        let range = |range: Option<wire::Range>| {
            range.map(|range| [range.low, range.high]).ok_or(Malformed("no range"))
        };
        match self {
            Self::Generated(generated) => {
                let mut recipe = Recipe {
                    covariance_mean: range(generated.covariance_mean)?,
                    covariance_variance: range(generated.covariance_variance)?,
                    ..Recipe::default()
                };
                for (axis, value) in Axis::ALL.iter().zip(ticket.address.axes) {
                    if let Some(value) = value {
                        axis.set(&mut recipe, value);
                    }
                }
                Ok(Origin::Generated(recipe))
            }
            Self::File(file) => {
                Ok(Origin::File { content: ContentHash(hash(&file.content)?), scale: file.scale })
            }
        }
    }
}

impl From<Evaluation> for wire::Evaluation {
    fn from(evaluation: Evaluation) -> Self {
        let Evaluation {
            protocol,
            test_fraction,
            folds,
            stratify,
            overlap,
            test_points,
            importance,
        } = evaluation;
        Self {
            protocol: protocol.name().to_owned(),
            test_fraction,
            folds: folds as u64,
            stratify,
            overlap,
            test_points: test_points.map(|points| points as u64),
            importance,
        }
    }
}

impl TryFrom<wire::Evaluation> for Evaluation {
    type Error = Malformed;

    fn try_from(evaluation: wire::Evaluation) -> Result<Self, Malformed> {
        let wire::Evaluation {
            protocol,
            test_fraction,
            folds,
            stratify,
            overlap,
            test_points,
            importance,
        } = evaluation;
        Ok(Self {
            protocol: named(&protocol)?,
            test_fraction,
            folds: folds as usize,
            stratify,
            overlap,
            test_points: test_points.map(|points| points as usize),
            importance,
        })
    }
}
