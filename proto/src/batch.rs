//! Tasks on their way to a worker. A batch carries each of its models once.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use bakeoff_shared::data::Recipe;
use bakeoff_shared::learn::Named;
use bakeoff_shared::{Axis, Campaign, ContentHash, DatasetId, Evaluation, Keep, NamedModel};
use bakeoff_shared::{Origin, Rung, TaskSpec};

use crate::model::parse_spec;
use crate::wire::assignment;
use crate::{Malformed, Ticket, hash, named, seconds, wire};

#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct AssignedTask {
    pub ticket: Ticket,
    pub task: TaskSpec,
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
            positions.iter().filter_map(|&position| campaign.plan().get(position))
        {
            if !batch.models.contains_key(&task.model.name) {
                batch.models.insert(task.model.name.clone(), (&task.model.pipeline).into());
            }
            batch.assignments.push(wire::Assignment {
                given_folds: campaign.supplement_of(&address.source).given_folds(),
                ticket: Some(Ticket { id: task.id, address }.into()),
                dataset: task.dataset.0.to_vec(),
                origin: Some(task.origin.into()),
                supplement: task.supplement.map(|hash| hash.0.to_vec()),
                rung: task.rung.map(|Rung(rows)| rows),
                keep_predictions: task.keep.predictions,
                skip_bayes_error: !task.keep.bayes_error,
            });
        }
        batch
    }

    /// The tasks that this build understands in full, and the models of any that it does not.
    #[doc(hidden)]
    pub fn unpack(self) -> Result<(Vec<AssignedTask>, Vec<wire::Declined>), Malformed> {
        let evaluation: Evaluation =
            self.evaluation.ok_or(Malformed("no evaluation"))?.try_into()?;
        let timeout = self.timeout_seconds.map(seconds).transpose()?;
        let (mut models, mut declined) = (BTreeMap::new(), BTreeMap::new());
        for (name, model) in self.models {
            let is_spec = model.spec.is_some();
            let pipeline = match model.spec.as_deref().map(parse_spec) {
                None => model.parse()?,
                Some(Ok(pipeline)) => pipeline,
                Some(Err(cause)) => {
                    declined.insert(name, cause);
                    continue;
                }
            };
            models.insert(name.clone(), (Arc::new(NamedModel::new(name, pipeline)), is_spec));
        }
        let mut tasks = Vec::with_capacity(self.assignments.len());
        for assignment in self.assignments {
            let ticket = Ticket::try_from(assignment.ticket)?;
            let name = &ticket.address.model;
            if declined.contains_key(name) {
                continue;
            }
            let (model, is_spec) = models.get(name).ok_or(Malformed("no such model"))?;
            let task = TaskSpec {
                id: ticket.id,
                dataset: DatasetId(hash(&assignment.dataset)?),
                repetition: ticket.address.repetition,
                origin: assignment.origin.ok_or(Malformed("no origin"))?.parse(&ticket)?,
                supplement: assignment
                    .supplement
                    .as_deref()
                    .map(hash)
                    .transpose()?
                    .map(ContentHash),
                evaluation: evaluation.with_given_folds(assignment.given_folds),
                rung: assignment.rung.map(Rung),
                model: model.clone(),
                keep: Keep {
                    predictions: assignment.keep_predictions,
                    bayes_error: !assignment.skip_bayes_error,
                },
            };
            if (*is_spec || task.supplement.is_some()) && !task.matches_its_id(&ticket.address) {
                declined.insert(name.clone(), "this version gives its tasks other ids".to_owned());
            } else {
                tasks.push(AssignedTask { ticket, task, timeout });
            }
        }
        let declined =
            declined.into_iter().map(|(model, cause)| wire::Declined::new(&model, cause));
        Ok((tasks, declined.collect()))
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

#[cfg(test)]
mod tests {
    use super::*;

    fn batch() -> wire::Batch {
        let text = "models = ['nb', 'knn[scale=robust]']\nsweep = [{}]";
        wire::Batch::new(&Campaign::load(text, "c", "".as_ref()).unwrap().campaign, &[0, 1])
    }

    #[test]
    fn a_task_whose_supplement_is_not_that_of_its_id_is_handed_back() {
        let mut batch = batch();
        batch.assignments[0].supplement = Some(vec![0; 32]);
        let (tasks, declined) = batch.unpack().unwrap();
        assert_eq!((tasks.len(), &*declined[0].model), (1, "nb"));
    }

    #[test]
    fn a_model_that_does_not_arrive_whole_is_handed_back_and_the_others_run() {
        assert_eq!(batch().unpack().unwrap().0.len(), 2);
        for (from, to, cause) in [
            (r#""steps":"#, r#""later":1,"steps":"#, "unknown field `later`"),
            ("robust", "later", "not \"later\""),
            ("robust", "standard", "other ids"),
        ] {
            let mut batch = batch();
            let spec = &mut batch.models.get_mut("knn[scale=robust]").unwrap().spec;
            *spec = spec.as_ref().map(|spec| spec.replace(from, to));
            let (tasks, declined) = batch.unpack().unwrap();
            assert_eq!((tasks.len(), &*declined[0].model), (1, "knn[scale=robust]"));
            assert!(declined[0].cause.contains(cause), "{declined:?}");
        }
    }
}
