//! Scoring stored results by other costs than they were run with.

use bakeoff_shared::learn::{CostTable, DecisionRule, Measure, weighted_confusion};
use bakeoff_store::TaskValues;
use roaring::RoaringBitmap;

use crate::{Control, Error, Result, Results};

impl Results {
    /// Makes [`Measure::COST`] the cost of the stored decisions under these costs. No model is fitted
    /// again, so none has a threshold that was chosen for them.
    pub fn with_costs(mut self, costs: &CostTable, control: &mut Control) -> Result<Self> {
        let campaign = self.campaign().scored_by(costs).map_err(Error::Scoring)?;
        if campaign.cost_table() == self.campaign().cost_table() {
            return Ok(self);
        }
        self.reader.show_as(campaign);

        let campaign = self.campaign();
        let mut scored = Vec::new();
        self.for_each_prediction_of(&self.beyond_counts()?, control, |task| {
            let Some(costs) = campaign.costs(task.source) else { return Ok(()) };
            let (mut pooled, mut by_fold) = (Vec::new(), Vec::new());
            for fold in task.folds {
                let cheapest_guess = (self.is_baseline(task.position))
                    .then(|| DecisionRule::by_expected_cost(costs).apply(fold.prediction.clone()));
                let labels = &cheapest_guess.as_ref().unwrap_or(&fold.prediction).labels;
                let weights = task.weights(fold);
                let cells =
                    weighted_confusion(&fold.truth, labels, fold.classes(), weights.as_deref());
                by_fold.push(costs.per_row_of_cells(&cells));
                pooled.resize(cells.len(), 0.0);
                pooled.iter_mut().zip(cells).for_each(|(sum, cell)| *sum += cell);
            }
            let of_task = costs.per_row_of_cells(&pooled);
            scored.push(TaskValues { position: task.position, of_task, by_fold });
            Ok::<_, Error>(())
        })?;
        self.reader.supply(Measure::COST, scored);
        Ok(self)
    }

    /// The tasks whose cost does not follow from their stored counts. Some have weights. The others
    /// are the baseline's, which must become the cheapest guess, or beating it would mean nothing.
    fn beyond_counts(&self) -> Result<RoaringBitmap> {
        let successes = |source| self.read(|reader| reader.successes(None, source));
        let mut tasks: RoaringBitmap =
            successes(None)?.into_iter().filter(|&position| self.is_baseline(position)).collect();
        for source in self.campaign().sources() {
            if self.campaign().supplement_of(source).is_weighted {
                tasks |= successes(Some(source))?;
            }
        }
        Ok(tasks)
    }

    fn is_baseline(&self, position: u32) -> bool {
        self.campaign().plan().model_at(position).pipeline.is_baseline()
    }
}
