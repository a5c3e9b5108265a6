//! Reads `[cost]`, and gives a campaign's costs for each source.

use std::sync::Arc;

use bakeoff_learn::{CostTable, Costs};

use super::Campaign;
use super::classes::SourceClasses;
use super::error::Result;
use super::outline::Outline;
use super::syntax::Field;
use crate::SpecError;
use crate::spec::Place;

pub(super) fn read(field: &Field, Outline { spec, spans, .. }: &mut Outline) -> Result<()> {
    let example = "write it as in `cost = { yes = 10 }`, or under a line [cost]";
    let classes = field.table().map_err(|problem| problem.fix(example))?.fields();
    let mut table = CostTable::new();
    for class in &classes {
        match class.table() {
            Ok(predictions) => {
                for predicted in predictions.fields() {
                    table = table.mistaken(class.key, predicted.key, predicted.number()?);
                }
            }
            Err(_) if class.is_list() => {
                let by_name = "name each prediction, as in `severe = { mild = 5, healthy = 20 }`";
                return Err(class.must_be("a number or a table").fix(by_name));
            }
            Err(_) => table = table.wrong(class.key, class.number()?),
        }
    }
    for (at, (class, predicted, _)) in table.entries().enumerate() {
        let Some(row) = classes.iter().find(|field| field.key == class) else { continue };
        let cell = predicted.and_then(|predicted| row.table().ok()?.get(predicted));
        spans.insert(Place::Cost(at), row.key_span.start..cell.as_ref().unwrap_or(row).span().end);
    }
    spans.insert(Place::Key("cost"), field.key_span.clone());
    spec.costs = Some(table);
    Ok(())
}

impl Campaign {
    pub(super) fn with_exact_costs(mut self, cost_table: Option<CostTable>) -> Self {
        if let Some(table) = &cost_table {
            let sources = SourceClasses::of(self.plan.blocks()).by_source.into_iter();
            self.costs =
                sources.map(|(name, own)| (name, table.for_classes(&own).into())).collect();
        }
        Self { cost_table, ..self }
    }

    /// The same tasks, scored by other costs than those that they run with.
    #[doc(hidden)]
    pub fn scored_by(&self, costs: &CostTable) -> Result<Self, SpecError> {
        let exact = SourceClasses::of(self.plan.blocks()).lacking(&self.skipped).exact_costs(costs);
        Ok(self.clone().with_exact_costs(Some(exact.map_err(|(_, error)| error)?)))
    }

    /// What mistakes cost, by the exact names of the classes.
    pub fn cost_table(&self) -> Option<&CostTable> {
        self.cost_table.as_ref()
    }

    /// The same by the numbers of one source's classes.
    #[doc(hidden)]
    pub fn costs(&self, source: &str) -> Option<&Arc<Costs>> {
        self.costs.get(source)
    }
}
