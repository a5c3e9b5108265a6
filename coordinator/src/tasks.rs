//! A campaign's plan, as the scheduler sees it.

use std::collections::HashMap;
use std::sync::Arc;

use bakeoff_shared::Campaign;
use roaring::RoaringBitmap;

use crate::scheduler::{ModelId, Position, Tasks};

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
    fn kind(&self, task: Position) -> u32 {
        self.campaign.plan().kind(task)
    }

    fn model(&self, task: Position) -> ModelId {
        self.model_ids[&self.campaign.plan().model_at(task).name]
    }

    fn of_model(&self, model: ModelId) -> RoaringBitmap {
        let name = &self.campaign.named_models()[model as usize].name;
        self.campaign.plan().positions_of(|model| model.name == *name)
    }
}
