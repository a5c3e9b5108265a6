//! A campaign's plan, as the scheduler sees it.

use std::collections::HashMap;
use std::sync::Arc;

use bakeoff_shared::Campaign;
use roaring::RoaringBitmap;

use crate::scheduler::{ModelId, Tasks, Turn};

pub(crate) struct PlannedTasks {
    campaign: Arc<Campaign>,
    model_ids: HashMap<String, ModelId>,
}

impl PlannedTasks {
    pub(crate) fn new(campaign: Arc<Campaign>) -> Self {
        let names = campaign.named_models().iter().map(|model| model.name.clone());
        Self { model_ids: names.zip(0..).collect(), campaign }
    }
}

impl Tasks for PlannedTasks {
    fn kind(&self, task: Turn) -> u32 {
        let plan = self.campaign.plan();
        plan.kind(plan.position_of(task))
    }

    fn model(&self, task: Turn) -> ModelId {
        let plan = self.campaign.plan();
        self.model_ids[&plan.model_at(plan.position_of(task)).name]
    }

    fn of_model(&self, model: ModelId) -> RoaringBitmap {
        let (plan, name) =
            (self.campaign.plan(), &self.campaign.named_models()[model as usize].name);
        plan.turns_of(&plan.positions_of(|model| model.name == *name))
    }

    fn completes_round(&self, task: Turn, unfinished: &RoaringBitmap) -> bool {
        let plan = self.campaign.plan();
        // From the end, where an unfinished task is found at once.
        let is_finished = |position| !unfinished.contains(plan.turn_of(position));
        plan.rule().is_some()
            && plan
                .round_at(plan.position_of(task))
                .is_some_and(|round| round.rev().all(is_finished))
    }
}
