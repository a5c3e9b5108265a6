//! The cells of a campaign that stops when they are decided.
//!
//! There, how often a model ran in a cell depends on how well it did. Only the first round is a
//! balanced study, so it is all that [`Table::all_datasets`] gives. The later repetitions are reached
//! through their cells, by statistics that allow for the stopping.

use std::collections::HashMap;

use bakeoff_shared::{Campaign, Race, Standing, Status, TaskRow};

use super::datasets::CellKey;
use super::{GridCell, Table};

/// By model, then by repetition, as the rule takes them.
type Scores = Vec<Vec<Option<f64>>>;

pub(crate) struct Races {
    pub(crate) rule: Race,
    /// In the campaign's order, which is the rule's.
    pub(crate) models: Vec<String>,
    places: HashMap<String, usize>,
    /// Every value of the rule's metric, even if the table keeps only a sample of the data sets.
    scores: HashMap<CellKey, Scores>,
}

impl Races {
    pub(super) fn of(campaign: &Campaign) -> Option<Self> {
        let rule = campaign.race()?.clone();
        let models: Vec<_> = campaign.named_models().iter().map(|it| it.name.clone()).collect();
        let places = models.iter().cloned().zip(0..).collect();
        Some(Self { rule, models, places, scores: HashMap::new() })
    }

    /// A model's rows in a cell come in order of repetition. Those after a gap cannot be judged.
    pub(super) fn add(&mut self, row: &TaskRow) {
        let Some(&model) = self.places.get(row.model) else { return };
        let cell = self.scores.entry(GridCell::of(row).key());
        let own = &mut cell.or_insert_with(|| vec![Vec::new(); self.models.len()])[model];
        if own.len() == row.repetition as usize {
            own.push(row.measures[self.rule.stop().metric].filter(|_| row.status == Status::Ok));
        }
    }

    /// What the rule makes of a cell, and the scores that it goes by.
    pub(crate) fn judge(&self, cell: &GridCell) -> Option<(Standing, &Scores)> {
        self.scores.get(&cell.key()).map(|scores| (self.rule.judge(scores), scores))
    }
}

impl Table {
    /// Whether this repetition is run only by the models and in the cells that are still undecided.
    pub(super) fn is_selective(&self, repetition: u32) -> bool {
        self.races.as_ref().is_some_and(|races| repetition >= races.rule.first_round())
    }

    /// The cells of these data sets, each once.
    pub(crate) fn cells_of(&self, datasets: &[usize]) -> Vec<usize> {
        let mut cells: Vec<usize> = datasets.iter().map(|&at| self.datasets[at].cell).collect();
        cells.sort_unstable();
        cells.dedup();
        cells
    }
}
