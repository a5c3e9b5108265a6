//! Scoring stored results by other costs than they were run with.

use bakeoff_shared::learn::{CostTable, DecisionRule, Measure, weighted_confusion};
use bakeoff_store::TaskValues;
use roaring::RoaringBitmap;

use crate::{Control, Error, Result, Results};

impl Results {
    /// Makes [`Measure::COST`] the cost of the stored decisions under these costs. No model is fitted again, so none has a threshold that was chosen for them.
    pub fn with_costs(mut self, costs: &CostTable, control: &mut Control) -> Result<Self> {
        let campaign = self.campaign().scored_by(costs).map_err(Error::Scoring)?;
        if campaign.cost_table() == self.campaign().cost_table() {
            return Ok(self);
        }
        self.reader.show_as(campaign);

        // The rest follow from their counts. The baseline must be the cheapest guess, or beating it
        // would mean nothing.
        let (campaign, plan) = (self.campaign(), self.campaign().plan());
        let is_baseline = |position| plan.model_at(position).pipeline.is_baseline();
        let mut tasks = self.read(|reader| reader.successes(None, None))?;
        let mut from_counts =
            tasks.iter().filter(|&it| !is_baseline(it)).collect::<RoaringBitmap>();
        for source in campaign.sources().filter(|source| campaign.supplement_of(source).is_weighted)
        {
            from_counts -= self.read(|reader| reader.successes(None, Some(source)))?;
        }
        tasks -= from_counts;

        let mut scored = Vec::new();
        self.visit_weighted(&tasks, control, |position, address, folds| {
            let Some(costs) = campaign.costs(&address.source) else { return Ok(()) };
            let (mut pooled, mut by_fold) = (Vec::new(), Vec::new());
            for (fold, weights) in folds {
                let guessed = is_baseline(position)
                    .then(|| DecisionRule::by_expected_cost(costs).apply(fold.prediction.clone()));
                let labels = &guessed.as_ref().unwrap_or(&fold.prediction).labels;
                let cells =
                    weighted_confusion(&fold.truth, labels, fold.classes(), weights.as_deref());
                by_fold.push(costs.per_row_of_cells(&cells));
                pooled.resize(cells.len(), 0.0);
                pooled.iter_mut().zip(cells).for_each(|(sum, cell)| *sum += cell);
            }
            scored.push(TaskValues { position, of_task: costs.per_row_of_cells(&pooled), by_fold });
            Ok(())
        })?;
        self.reader.supply(Measure::COST, scored);
        Ok(self)
    }
}
