//! Like for like: the data sets on which all the compared models have a result, in independent units.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::quantity::Quantity;
use crate::stats::mean;
use crate::table::{CellKind, GridCell, ModelResults, Table};

pub(crate) struct Paired<'t> {
    pub(crate) table: &'t Table,
    pub(crate) quantity: Quantity,
    pub(crate) models: Vec<&'t ModelResults>,
    /// The data sets, with those of each unit side by side.
    pub(crate) datasets: Vec<usize>,
    /// Where each unit starts in `datasets`, and where the last ends.
    bounds: Vec<usize>,
}

/// One generated draw, or one file with all its entries and their repetitions.
#[derive(Clone, Copy)]
pub(crate) struct Unit<'p> {
    table: &'p Table,
    datasets: &'p [usize],
}

impl<'t> Paired<'t> {
    /// Exactly these models, on those of `datasets` where each has a value.
    pub(crate) fn new(
        table: &'t Table,
        quantity: Quantity,
        models: Vec<&'t ModelResults>,
        datasets: &[usize],
    ) -> Self {
        let complete = |&dataset: &usize| {
            !models.is_empty()
                && models.iter().all(|model| model.value(quantity, dataset).is_some())
        };
        let (mut kept, mut files) = (Vec::new(), BTreeMap::<usize, Vec<usize>>::new());
        for dataset in datasets.iter().copied().filter(complete) {
            match table.cell(dataset).kind {
                CellKind::File { unit } => files.entry(unit).or_default().push(dataset),
                CellKind::Generated => kept.push(dataset),
            }
        }
        let mut bounds: Vec<usize> = (0..=kept.len()).collect();
        for repetitions in files.into_values() {
            kept.extend(repetitions);
            bounds.push(kept.len());
        }
        Self { table, quantity, models, datasets: kept, bounds }
    }

    /// All the models but those whose gaps would take most of the data sets from the others.
    pub(crate) fn of_all_models(table: &'t Table, quantity: Quantity, datasets: &[usize]) -> Self {
        let covered = |model: &ModelResults| {
            datasets.iter().filter_map(|&d| model.value(quantity, d)).count()
        };
        let mut models: Vec<_> = table.models.iter().map(|model| (covered(model), model)).collect();
        models.sort_by_key(|&(count, model)| (Reverse(count), &model.name));
        let most = models.first().map_or(0, |&(count, _)| count);
        models.retain(|&(count, _)| count > 0 && 2 * count >= most);
        loop {
            let candidates = models.iter().map(|&(_, model)| model).collect();
            let paired = Self::new(table, quantity, candidates, datasets);
            if !paired.datasets.is_empty() || models.pop().is_none() {
                return paired;
            }
        }
    }

    /// The same models on some of the units.
    pub(crate) fn on(&self, units: &[Unit]) -> Self {
        let datasets: Vec<usize> = units.iter().flat_map(|unit| unit.datasets).copied().collect();
        Self::new(self.table, self.quantity, self.models.clone(), &datasets)
    }

    pub(crate) fn units(&self) -> impl ExactSizeIterator<Item = Unit<'_>> {
        let unit =
            |ends: &[usize]| Unit { table: self.table, datasets: &self.datasets[ends[0]..ends[1]] };
        self.bounds.windows(2).map(unit)
    }

    /// The model's value on each of these units.
    pub(crate) fn column<'p>(
        &self,
        model: &ModelResults,
        units: impl IntoIterator<Item = Unit<'p>>,
    ) -> Vec<f64> {
        units.into_iter().filter_map(|unit| unit.value(model, self.quantity)).collect()
    }

    /// The model's mean of any quantity over the units.
    pub(crate) fn mean(&self, model: &ModelResults, quantity: impl Into<Quantity>) -> Option<f64> {
        let quantity = quantity.into();
        mean(self.units().filter_map(|unit| unit.value(model, quantity)))
    }

    pub(crate) fn is_one_file(&self) -> bool {
        self.units().len() == 1 && self.table.cell(self.datasets[0]).is_file()
    }
}

impl<'p> Unit<'p> {
    pub(crate) fn datasets(self) -> &'p [usize] {
        self.datasets
    }

    pub(crate) fn cell(self) -> &'p GridCell {
        self.table.cell(self.datasets[0])
    }

    pub(crate) fn overlap(self) -> Option<f64> {
        self.table.datasets[self.datasets[0]].overlap
    }

    pub(crate) fn value(self, model: &ModelResults, quantity: Quantity) -> Option<f64> {
        mean(self.datasets.iter().filter_map(|&dataset| model.value(quantity, dataset)))
    }
}
