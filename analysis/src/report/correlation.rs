//! Measure against measure, and Kendall's τ-b between each metric and time.
//!
//! Tasks share data sets and models, so these describe the rows and carry no p-value.

use std::collections::BTreeMap;

use bakeoff_shared::learn::Measure;
use serde::Serialize;

use crate::chart::{Palette, Plot, Scale};
use crate::page::{Block, Figure};
use crate::quantity::Quantity;
use crate::stats::{MIN_PAIRS, Ordinal, kendall_tau_b, snap};
use crate::table::{ModelResults, Table};
use crate::text_table::TextTable;
use crate::words::{capital, optional};

/// The picked metric is drawn against the first three of these that are not itself.
const PARTNERS: [Measure; 4] =
    [Measure::ACCURACY, Measure::F1, Measure::ROC_AUC, Measure::LABEL_AUC];

/// The data sets whose tasks a scatter plot shows.
const SAMPLE: usize = 50;

/// τ-b by the names of the two measures.
type Taus = BTreeMap<&'static str, BTreeMap<&'static str, Option<f64>>>;

/// One task's measures, by their index.
type TaskValues = Vec<Option<f64>>;

#[derive(Default, Serialize)]
pub(super) struct Correlations {
    /// Over all tasks: each metric against each time, and against [`PARTNERS`].
    all: Taus,
    /// Each metric against total time.
    by_model: BTreeMap<String, Taus>,
    #[serde(skip)]
    sample: Vec<(String, Vec<TaskValues>)>,
    #[serde(skip)]
    measures: Vec<Measure>,
}

impl Correlations {
    pub(super) fn of(table: &Table) -> Self {
        let (models, all) = (Vec::from_iter(&table.models), table.all_datasets());
        let against: Vec<Quantity> =
            Quantity::TIMES.into_iter().chain(PARTNERS.map(Quantity::from)).collect();
        let by_model = models.iter().map(|&model| {
            (model.name.clone(), taus(table, &all, &[model], &[Quantity::TotalTime]))
        });

        // Steps of the golden ratio spread evenly, and cannot fall in step with a sweep's grid.
        let size = all.len();
        let spread = |index: usize| {
            all[((index as f64 * 0.618_033_988_749_895).fract() * size as f64) as usize]
        };
        let datasets: Vec<usize> =
            if size <= SAMPLE { all.clone() } else { (0..SAMPLE).map(spread).collect() };
        let sample = models.iter().map(|model| {
            let task = |&dataset: &usize| {
                let own = table.measures.iter().skip(Measure::COUNT).map(|&own| own.into());
                Quantity::all().chain(own).map(|measure| model.value(measure, dataset)).collect()
            };
            (model.name.clone(), datasets.iter().map(task).collect())
        });
        Self {
            all: taus(table, &all, &models, &against),
            by_model: by_model.collect(),
            sample: sample.collect(),
            measures: table.measures.clone(),
        }
    }

    pub(super) fn scatters(&self, metric: Quantity, palette: &Palette) -> Vec<Figure> {
        let partners =
            PARTNERS.map(Quantity::from).into_iter().filter(|&partner| partner != metric);
        partners.take(3).filter_map(|partner| self.scatter(partner, metric, palette)).collect()
    }

    fn scatter(&self, x: Quantity, y: Quantity, palette: &Palette) -> Option<Figure> {
        let tau = lookup(&self.all, y, x)?;
        let clouds = palette.in_order(&self.sample, |(model, _)| model).into_iter().map(
            |((model, tasks), ink)| {
                (
                    model,
                    ink,
                    tasks
                        .iter()
                        .filter_map(|task| Some([task[x.index()]?, task[y.index()]?]))
                        .collect::<Vec<_>>(),
                )
            },
        );
        let clouds: Vec<_> = clouds.filter(|(.., points)| !points.is_empty()).collect();
        let scale = |measure: Quantity, axis: usize| {
            Scale::linear(
                &capital(measure.label()),
                clouds.iter().flat_map(|cloud| &cloud.2).map(|point| point[axis]),
            )
        };
        let mut plot = Plot::new(
            &format!("{} against {}", capital(y.label()), x.label()),
            scale(x, 0),
            scale(y, 1),
        );
        for (model, ink, points) in &clouds {
            plot.points(model, *ink, points);
        }
        let reading = format!(
            "Over all tasks, Kendall's tau-b is {tau:.2}; the points are the tasks of up to {SAMPLE} data sets."
        );
        Some(Figure { chart: plot.finish(), reading })
    }

    pub(super) fn blocks(&self) -> Vec<Block> {
        let metrics = self.measures.iter().copied().map(Quantity::from);
        let metrics: Vec<Quantity> = metrics
            .filter(|&metric| lookup(&self.all, metric, Quantity::TotalTime).is_some())
            .collect();
        if metrics.is_empty() {
            return Vec::new();
        }
        let cell =
            |taus, metric, time| optional(lookup(taus, metric, time), |tau| format!("{tau:+.2}"));
        let header = |first: &'static str, columns: &[Quantity]| -> Vec<String> {
            [first]
                .into_iter()
                .chain(columns.iter().map(|column| column.label()))
                .map(capital)
                .collect()
        };
        let mut overall = TextTable::new(
            "Kendall's tau-b between each metric and time, over all tasks",
            header("metric", &Quantity::TIMES),
        );
        for &metric in &metrics {
            overall.push(
                [capital(metric.label())]
                    .into_iter()
                    .chain(Quantity::TIMES.map(|time| cell(&self.all, metric, time))),
            );
        }
        let mut within = TextTable::new(
            "Kendall's tau-b between each metric and total time, within each model",
            header("model", &metrics),
        );
        for (model, taus) in &self.by_model {
            within.push(
                [model.clone()]
                    .into_iter()
                    .chain(metrics.iter().map(|&metric| cell(taus, metric, Quantity::TotalTime))),
            );
        }
        let mut blocks = vec![Block::Table("kendall".into(), overall)];
        if self.by_model.values().any(|taus| !taus.is_empty()) {
            blocks.push(Block::Table("kendall-by-model".into(), within));
        }
        blocks
    }
}

/// Every metric against each of `against`, over the tasks of these models.
fn taus(table: &Table, datasets: &[usize], models: &[&ModelResults], against: &[Quantity]) -> Taus {
    if models.iter().map(|model| model.tasks.ok).sum::<u64>() < MIN_PAIRS as u64 {
        return Taus::new();
    }
    let order = |measure: Quantity| {
        let values =
            models.iter().flat_map(|model| datasets.iter().map(move |&d| model.value(measure, d)));
        Ordinal::new(values.map(|value| value.map_or(f64::NAN, snap)))
    };
    let against: Vec<_> = against.iter().map(|&measure| (measure.name(), order(measure))).collect();
    let row = |metric: Measure| {
        let own = order(metric.into());
        (
            metric.name(),
            against.iter().map(|(name, other)| (*name, kendall_tau_b(other, &own))).collect(),
        )
    };
    table.measures.iter().copied().map(row).collect()
}

fn lookup(taus: &Taus, metric: Quantity, against: Quantity) -> Option<f64> {
    *taus.get(metric.name())?.get(against.name())?
}
