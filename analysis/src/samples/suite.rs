//! The samples of several files, in which a failure is a loss.
//!
//! A model with a task that failed or timed out on a file has the worst possible value there, an
//! infinite one. It thus loses to every model that finished, and ties with any other that failed.
//! A task that has not run yet is no failure: its repetition waits, for every model.

use std::collections::BTreeMap;

use super::Samples;
use crate::paired::Paired;
use crate::quantity::Quantity;
use crate::stats::mean;
use crate::table::{CellKind, ModelResults, Table};

impl<'t> Samples<'t> {
    /// With a value for each file, and how many files have none. `None` unless two files and two
    /// models can be compared.
    pub(crate) fn of_suite(table: &'t Table, quantity: Quantity) -> Option<(Self, usize)> {
        // In order of name, so that a bootstrap does not depend on the order of the rows.
        let (mut places, mut files) = (BTreeMap::new(), Vec::<Vec<usize>>::new());
        for datasets in table.datasets_by_source().into_values() {
            if let CellKind::File { unit } = table.cell(datasets[0]).kind {
                let place = *places.entry(unit).or_insert(files.len());
                files.resize_with(places.len(), Vec::new);
                files[place].extend(datasets);
            }
        }
        let all = files.len();
        let has_ended = |model: &ModelResults, dataset: usize| {
            model.value(quantity, dataset).is_some() || model.has_failed_on(&[dataset])
        };

        // A model that has barely begun, or lacks the measure, must not hold up the others.
        let reach = |model: &ModelResults| {
            files.iter().filter(|own| own.iter().any(|&dataset| has_ended(model, dataset))).count()
        };
        let most = table.models.iter().map(reach).max()?;
        let mut models: Vec<_> = table.models.iter().filter(|it| 2 * reach(it) >= most).collect();
        models.sort_by_key(|model| &model.name);
        for datasets in &mut files {
            datasets.retain(|&dataset| models.iter().all(|model| has_ended(model, dataset)));
        }
        files.retain(|own| !own.is_empty() && models.iter().any(|it| !it.has_failed_on(own)));
        if files.len() < 2 || models.len() < 2 {
            return None;
        }

        let value = |model: &ModelResults, datasets: &[usize]| {
            let values = datasets.iter().filter_map(|&dataset| model.value(quantity, dataset));
            let finished = mean(values).filter(|_| !model.has_failed_on(datasets));
            finished.unwrap_or(-quantity.sign() * f64::INFINITY)
        };
        let column = |&model| files.iter().map(|datasets| value(model, datasets)).collect();
        let columns = models.iter().map(column).collect();
        let samples = Self::of_units(&Paired::new(table, quantity, models, &[]), columns);
        Some((samples, all - files.len()))
    }
}
