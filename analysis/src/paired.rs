//! Like for like: the data sets on which all the compared models have a result, in independent units.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use bakeoff_shared::Protocol;
use serde::Serialize;

use crate::measure::Measure;
use crate::stats::{self, Estimate, MIN_PAIRS, MIN_RESAMPLES, Test, mean};
use crate::table::{Cell, Model, Table};

pub(crate) struct Paired<'t> {
    pub(crate) table: &'t Table,
    pub(crate) measure: Measure,
    pub(crate) models: Vec<&'t Model>,
    /// The data sets, with those of each unit side by side.
    pub(crate) datasets: Vec<usize>,
    /// Where each unit starts in `datasets`, and where the last ends.
    bounds: Vec<usize>,
}

/// One generated draw, or one file with all its repetitions.
#[derive(Clone, Copy)]
pub(crate) struct Unit<'p> {
    table: &'p Table,
    datasets: &'p [usize],
}

/// How the values that a test sees are related, which decides the test.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case", tag = "kind")]
pub(crate) enum Design {
    /// One value for each unit.
    Independent,
    /// One value for each fold or hold-out of a single file.
    Resampled { test_ratio: f64 },
    /// A single file in its own order, which allows no test.
    Ordered,
}

/// What a test sees: columns of equal length, one for each model.
pub(crate) struct Samples {
    pub(crate) design: Design,
    pub(crate) columns: Vec<Vec<f64>>,
}

impl<'t> Paired<'t> {
    /// Exactly these models, on those of `datasets` where each has a value.
    pub(crate) fn new(
        table: &'t Table,
        measure: Measure,
        models: Vec<&'t Model>,
        datasets: &[usize],
    ) -> Self {
        let complete = |&dataset: &usize| {
            !models.is_empty() && models.iter().all(|model| model.value(measure, dataset).is_some())
        };
        let (mut kept, mut files) = (Vec::new(), BTreeMap::<&str, Vec<usize>>::new());
        for dataset in datasets.iter().copied().filter(complete) {
            match table.cell(dataset) {
                cell if cell.is_file() => files.entry(&cell.source).or_default().push(dataset),
                _ => kept.push(dataset),
            }
        }
        let mut bounds: Vec<usize> = (0..=kept.len()).collect();
        for repetitions in files.into_values() {
            kept.extend(repetitions);
            bounds.push(kept.len());
        }
        Self { table, measure, models, datasets: kept, bounds }
    }

    /// All the models but those whose gaps would take most of the data sets from the others.
    pub(crate) fn of_all_models(table: &'t Table, measure: Measure, datasets: &[usize]) -> Self {
        let covered =
            |model: &Model| datasets.iter().filter_map(|&d| model.value(measure, d)).count();
        let mut models: Vec<_> = table.models.iter().map(|model| (covered(model), model)).collect();
        models.sort_by_key(|&(count, model)| (Reverse(count), &model.name));
        let most = models.first().map_or(0, |&(count, _)| count);
        models.retain(|&(count, _)| count > 0 && 2 * count >= most);
        loop {
            let candidates = models.iter().map(|&(_, model)| model).collect();
            let paired = Self::new(table, measure, candidates, datasets);
            if !paired.datasets.is_empty() || models.pop().is_none() {
                return paired;
            }
        }
    }

    pub(crate) fn units(&self) -> impl ExactSizeIterator<Item = Unit<'_>> {
        let unit =
            |ends: &[usize]| Unit { table: self.table, datasets: &self.datasets[ends[0]..ends[1]] };
        self.bounds.windows(2).map(unit)
    }

    /// The model's value on each of these units.
    pub(crate) fn column<'p>(
        &self,
        model: &Model,
        units: impl IntoIterator<Item = Unit<'p>>,
    ) -> Vec<f64> {
        units.into_iter().filter_map(|unit| unit.value(model, self.measure)).collect()
    }

    /// The model's mean of any measure over the units.
    pub(crate) fn mean(&self, model: &Model, measure: impl Into<Measure>) -> Option<f64> {
        let measure = measure.into();
        mean(self.units().filter_map(|unit| unit.value(model, measure)))
    }

    pub(crate) fn samples(&self) -> Samples {
        let per_dataset = |model: &&Model| {
            self.datasets.iter().filter_map(|&dataset| model.value(self.measure, dataset)).collect()
        };
        if self.units().len() != 1 || !self.table.cell(self.datasets[0]).is_file() {
            let columns =
                self.models.iter().map(|model| self.column(model, self.units())).collect();
            return Samples { design: Design::Independent, columns };
        }
        let ratios = self.datasets.iter().filter_map(|&d| self.table.datasets[d].test_ratio);
        let design = match (self.table.protocol, mean(ratios)) {
            (Protocol::TimeOrdered | Protocol::Prequential, _) | (_, None) => Design::Ordered,
            (_, Some(test_ratio)) => Design::Resampled { test_ratio },
        };
        self.folds().unwrap_or_else(|| Samples {
            design,
            columns: self.models.iter().map(per_dataset).collect(),
        })
    }

    /// All k·r folds of one file. Pooling each repetition's folds first would hide most of the
    /// variance, and find differences that are not there.
    fn folds(&self) -> Option<Samples> {
        let Measure::Metric(metric) = self.measure else { return None };
        let k = self.models.first()?.folds.get(self.datasets.first()?)?.len();
        let mut columns = vec![Vec::new(); self.models.len()];
        for (dataset, fold) in self.datasets.iter().flat_map(|d| (0..k).map(move |fold| (d, fold)))
        {
            let value = |model: &&Model| model.folds.get(dataset)?.get(fold)?[metric as usize];
            if let Some(values) = self.models.iter().map(value).collect::<Option<Vec<f64>>>() {
                columns.iter_mut().zip(values).for_each(|(column, value)| column.push(value));
            }
        }
        let design = Design::Resampled { test_ratio: 1.0 / (k - 1) as f64 };
        (!columns[0].is_empty()).then_some(Samples { design, columns })
    }
}

impl<'p> Unit<'p> {
    pub(crate) fn cell(self) -> &'p Cell {
        self.table.cell(self.datasets[0])
    }

    pub(crate) fn overlap(self) -> Option<f64> {
        self.table.datasets[self.datasets[0]].overlap
    }

    pub(crate) fn value(self, model: &Model, measure: Measure) -> Option<f64> {
        mean(self.datasets.iter().filter_map(|&dataset| model.value(measure, dataset)))
    }
}

impl Design {
    /// The paired t-test that this design allows, if there is enough to tell.
    pub(crate) fn t_test(self, differences: &[f64]) -> Option<Test> {
        match (self, differences.len()) {
            (Self::Independent, MIN_PAIRS..) => stats::t_test(differences, 0.0),
            (Self::Resampled { test_ratio }, MIN_RESAMPLES..) => {
                stats::t_test(differences, test_ratio)
            }
            _ => None,
        }
    }

    /// The mean of the values, with the interval that this design allows.
    pub(crate) fn estimate(self, values: &[f64]) -> Option<Estimate> {
        match self {
            Self::Independent => Estimate::of(values),
            Self::Resampled { test_ratio } => Estimate::corrected(values, test_ratio),
            Self::Ordered => Some(Estimate { interval: None, ..Estimate::of(values)? }),
        }
    }
}
