//! Several campaigns as one, for a merged database.

use std::sync::Arc;

use super::error::{Problem, Result};
use super::{Campaign, units};
use crate::plan::{Block, MAX_TASKS};
use crate::{DeclaredMeasure, NamedModel, Plan};

impl Campaign {
    pub(super) fn union(parts: Vec<Self>) -> Result<Self> {
        let mut parts = parts.into_iter();
        let mut union = parts.next().ok_or_else(|| Problem::new("there are none"))?;
        let mut blocks: Vec<Block> = union.plan.blocks().cloned().collect();
        for part in parts {
            union.check_joins(&part, &blocks)?;
            union.check_races_join(&part, &blocks)?;
            if !union.name.split('+').any(|name| name == part.name) {
                union.name = format!("{}+{}", union.name, part.name);
            }
            // The more patient limit wins, so that no task is cut short that was not before.
            union.task_timeout = union.task_timeout.zip(part.task_timeout).map(|(a, b)| a.max(b));
            for model in part.models {
                if union.named_model(&model.name).is_none() {
                    union.models.push(model);
                }
            }
            for own in part.own_measures {
                union = union.with_measure(own.definition).map_err(Problem::new)?;
            }
            blocks.extend(part.plan.blocks().cloned());
            let absent = part
                .skipped
                .iter()
                .filter(|new| union.skipped.iter().all(|it| it.request != new.request));
            union.skipped.extend(absent.cloned().collect::<Vec<_>>());
            union.documents.extend(part.documents);
        }
        if blocks.iter().map(Block::tasks).sum::<u64>() > MAX_TASKS {
            return Err(Problem::new(format!("together they pass the limit of {MAX_TASKS} tasks")));
        }
        let plan = Plan::new(*union.evaluation(), blocks, union.plan.rule().cloned());
        let mut union = Self { units: units::number(&plan), plan, ..union };
        let absent = union.skipped.iter().filter(|skipped| union.file_for(skipped).is_none());
        union.skipped = absent.cloned().collect();
        let costs = union.cost_table.take();
        Ok(union.with_exact_costs(costs))
    }

    /// A cell is decided by one rule, among the same models, on one series of data sets.
    fn check_races_join(&self, other: &Self, blocks: &[Block]) -> Result<()> {
        if self.plan.rule().is_none() && other.plan.rule().is_none() {
            return Ok(());
        }
        let is_unlike = |new: &&Block| {
            blocks.iter().any(|old| old.source == new.source && !old.is_same_as(new))
        };
        let difference = if self.stop() != other.stop() || self.plan.ladder() != other.plan.ladder()
        {
            "[stop]".to_owned()
        } else if self.race() != other.race() || self.models != other.models {
            "`models` or `repetitions`".to_owned()
        } else if let Some(block) = other.plan.blocks().find(is_unlike) {
            format!("the seed or the cells of `{}`", block.source)
        } else {
            return Ok(());
        };
        let both = format!("`{}` and `{}`", self.name, other.name);
        Err(Problem::new(format!("{both} differ in {difference}, so they would not stop alike"))
            .fix("run one campaign with all their sweeps and models into either database"))
    }

    /// Refuses what would put two unlike rows in one place of a comparison.
    fn check_joins(&self, other: &Self, blocks: &[Block]) -> Result<()> {
        let both = format!("`{}` and `{}`", self.name, other.name);
        if self.evaluation() != other.evaluation() {
            return Err(Problem::new(format!("{both} differ in [evaluation]"))
                .fix("their scores do not compare, so keep them in separate databases"));
        }
        if self.cost_table != other.cost_table {
            return Err(Problem::new(format!("{both} differ in [cost]"))
                .fix("their models decide by other rules, so keep them in separate databases"));
        }
        let is_unlike = |new: &&DeclaredMeasure| {
            let mut namesakes =
                self.own_measures.iter().filter(|old| old.definition.name == new.definition.name);
            namesakes
                .any(|old| (&old.key, old.definition.better) != (&new.key, new.definition.better))
        };
        if let Some(own) = other.own_measures.iter().find(is_unlike) {
            let cause = format!("{both} define the measure `{}` differently", own.definition.name);
            return Err(Problem::new(cause).fix("rename it in one of them, and run that one again"));
        }
        let differs =
            |model: &&Arc<NamedModel>| self.named_model(&model.name).is_some_and(|m| m != *model);
        if let Some(model) = other.models.iter().find(differs) {
            return Err(Problem::new(format!(
                "{both} define the model `{}` differently",
                model.name
            ))
            .fix("rename it in one of them, and run that one again"));
        }
        let clashes = |new: &&Block| blocks.iter().any(|old| old.clashes_with(new));
        if let Some(block) = other.plan.blocks().find(clashes) {
            let cause = format!(
                "{both} differ in the content, `scale`, `weight`, `test` or splits of `{}`",
                block.source
            );
            return Err(Problem::new(cause).fix("rename it in one of them, and run that one again"));
        }
        Ok(())
    }
}
