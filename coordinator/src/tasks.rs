//! A campaign's plan, as the scheduler sees it.

use std::collections::HashMap;
use std::sync::Arc;

use bakeoff_shared::Campaign;
use roaring::RoaringBitmap;

use crate::scheduler::{ModelId, Tasks, Turn};

pub(crate) struct PlannedTasks {
    campaign: Arc<Campaign>,
    models_by_kind: Vec<ModelId>,
}

impl PlannedTasks {
    pub(crate) fn new(campaign: Arc<Campaign>) -> Self {
        let names = campaign.named_models().iter().map(|model| &model.name);
        let ids: HashMap<_, ModelId> = names.zip(0..).collect();
        let models_by_kind =
            campaign.plan().models_by_kind().map(|model| ids[&model.name]).collect();
        Self { campaign, models_by_kind }
    }
}

impl Tasks for PlannedTasks {
    fn kind(&self, task: Turn) -> u32 {
        let plan = self.campaign.plan();
        plan.kind(plan.position_of(task))
    }

    fn model(&self, task: Turn) -> ModelId {
        self.models_by_kind[self.kind(task) as usize]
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
