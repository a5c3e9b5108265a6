//! What every model meets alike: a data set's rows, its splits, and the facts known of it.

use std::collections::HashMap;
use std::sync::Arc;

use bakeoff_data::{Dataset, Population, Recipe, r_value};
use bakeoff_learn::{Context, Error, Examples, Model, Order, Preprocessing, Result, Seed};
use bakeoff_learn::{Split, Splitter, select_rows};
use bakeoff_shared::{ContentHash, DatasetId, Evaluation, Facts, Origin, Protocol, Task};
use ndarray::{Axis, s};

use super::bayes::Optimal;

/// Exactly the rows, labels and splits that models see, before any preprocessing.
///
/// Where a row both trains and tests (k-fold, prequential) and `label_noise` gives it two labels,
/// this has the true one. Under the prequential protocol every row counts as a test row.
pub fn partition(
    dataset: DatasetId,
    origin: &Origin,
    evaluation: &Evaluation,
    file: Option<Arc<Dataset>>,
) -> Result<(Dataset, Vec<Split>), Error> {
    let stage = Stage::new(dataset, origin, evaluation, file)?;
    let mut dataset = Arc::unwrap_or_clone(stage.dataset);
    if let ([split], Some(noisy)) = (&stage.splits[..], stage.noisy_labels) {
        split.train.iter().for_each(|&row| dataset.labels[row] = noisy[row]);
    }
    Ok((dataset, stage.splits))
}

/// The stage last used, since tasks come one data set after another.
#[derive(Default)]
pub(super) struct Stages {
    last: Option<((DatasetId, Origin), Stage)>,
    /// A file's R-value is slow to find, and the same in every repetition.
    r_values: HashMap<(ContentHash, bool), Option<f64>>,
}

impl Stages {
    pub(super) fn set(&mut self, task: &Task, file: Option<Arc<Dataset>>) -> Result<&Stage> {
        let key = (task.dataset, task.origin);
        self.last.take_if(|(last, stage)| *last != key || stage.evaluation != task.evaluation);
        let (_, stage) = match &mut self.last {
            Some(last) => last,
            vacant => {
                let mut stage = Stage::new(task.dataset, &task.origin, &task.evaluation, file)?;
                stage.facts.r_value = match task.origin {
                    _ if !task.evaluation.overlap => None,
                    Origin::Generated(recipe) => stage.r_value_of_sample(recipe.points),
                    Origin::File { content, scale } => *self
                        .r_values
                        .entry((content, scale))
                        .or_insert_with(|| stage.r_value_of_file()),
                };
                stage.measure_ceiling();
                vacant.insert((key, stage))
            }
        };
        Ok(stage)
    }
}

pub(super) struct Stage {
    /// With its true labels. Any fresh test points follow the sample.
    pub(super) dataset: Arc<Dataset>,
    pub(super) splits: Vec<Split>,
    pub(super) evaluation: Evaluation,
    pub(super) seed: Seed,
    /// `None` for a file.
    pub(super) population: Option<Population>,
    pub(super) facts: Facts,
    pub(super) bayes_accuracy: Option<f64>,
    noisy_labels: Option<Vec<u32>>,
    preprocessing: Option<Preprocessing>,
}

impl Stage {
    fn new(
        id: DatasetId,
        origin: &Origin,
        evaluation: &Evaluation,
        file: Option<Arc<Dataset>>,
    ) -> Result<Self> {
        refuse_contradictions(origin, evaluation)?;
        let seed = id.seed();
        let (mut population, mut noisy_labels, mut preprocessing) = (None, None, None);
        let dataset = match *origin {
            Origin::Generated(ref recipe) => {
                recipe.check().map_err(|error| Error::Failed(error.message))?;
                let population = population.insert(Population::new(recipe, seed.derive("data").0));
                let dataset;
                (dataset, noisy_labels) = generate(population, recipe, evaluation.test_points)?;
                Arc::new(dataset)
            }
            Origin::File { scale, .. } => {
                let file = file.ok_or_else(|| Error::failed("the file's rows did not arrive"))?;
                let categories = file.columns.iter().map(|c| c.categories.as_ref().map(Vec::len));
                preprocessing = Some(Preprocessing { categories: categories.collect(), scale });
                file
            }
        };
        Ok(Self {
            splits: split(&dataset, evaluation, seed.derive("split"))?,
            dataset,
            evaluation: *evaluation,
            seed,
            population,
            facts: Facts::default(),
            bayes_accuracy: None,
            noisy_labels,
            preprocessing,
        })
    }

    pub(super) fn examples(&self) -> Examples<'_> {
        Examples {
            x: self.dataset.features.view(),
            y: self.noisy_labels.as_ref().unwrap_or(&self.dataset.labels),
            classes: self.dataset.classes.len(),
            groups: self.dataset.groups.as_deref(),
            ordered: self.evaluation.protocol == Protocol::TimeOrdered,
            preprocessing: self.preprocessing.as_ref(),
        }
    }

    fn r_value_of_sample(&self, points: usize) -> Option<f64> {
        r_value(self.dataset.features.slice(s![..points, ..]), &self.dataset.labels[..points])
    }

    fn r_value_of_file(&self) -> Option<f64> {
        let features = self.preprocessing.as_ref()?.describe(self.dataset.features.view()).ok()?;
        r_value(features.view(), &self.dataset.labels)
    }

    /// Finds what the optimal rule scores, on the distribution and on the test rows.
    fn measure_ceiling(&mut self) {
        let Some(population) = &self.population else { return };
        let error = population.bayes_error();
        self.facts.bayes_error = error.as_ref().map(|error| error.plain);
        self.facts.balanced_bayes_error = error.map(|error| error.balanced);

        let rows: Vec<_> = self.splits.iter().flat_map(|split| &split.test).copied().collect();
        let x = select_rows(self.dataset.features.view(), &rows);
        let prediction = Optimal(Some(population)).predict(x.view(), &Context::default());
        self.bayes_accuracy = prediction.ok().map(|prediction| {
            let pairs = rows.iter().zip(prediction.labels);
            let hits = pairs.filter(|&(&row, label)| self.dataset.labels[row] == label).count();
            hits as f64 / rows.len() as f64
        });
    }
}

fn refuse_contradictions(origin: &Origin, evaluation: &Evaluation) -> Result<()> {
    let Evaluation { protocol, test_points, importance, .. } = *evaluation;
    Err(Error::failed(match (origin, protocol) {
        (Origin::File { .. }, _) if test_points.is_some() => {
            "`test_points` draws new rows, which a file cannot give; remove it"
        }
        (_, Protocol::Kfold | Protocol::Prequential) if test_points.is_some() => {
            "`test_points` replaces a hold-out; remove it, or change `protocol`"
        }
        (_, Protocol::Prequential) if importance => {
            "`importance` needs held-out rows; remove it, or change `protocol`"
        }
        _ => return Ok(()),
    }))
}

/// The sample followed by any fresh points, and the labels to train on if they differ.
fn generate(
    population: &Population,
    recipe: &Recipe,
    test_points: Option<usize>,
) -> Result<(Dataset, Option<Vec<u32>>)> {
    let mut dataset = population.sample();
    let noisy_labels = (recipe.label_noise > 0.0).then(|| population.noisy_labels(&dataset));
    if let Some(points) = test_points {
        let fresh = population.fresh(points);
        dataset.features.append(Axis(0), fresh.features.view()).map_err(Error::failed)?;
        dataset.labels.extend(fresh.labels);
    }
    Ok((dataset, noisy_labels))
}

fn split(dataset: &Dataset, evaluation: &Evaluation, seed: Seed) -> Result<Vec<Split>> {
    let rows = dataset.labels.len();
    let test_last = |tests: usize| {
        Ok(vec![Split { train: (0..rows - tests).collect(), test: (rows - tests..rows).collect() }])
    };
    let order = match evaluation.protocol {
        Protocol::TimeOrdered => Order::Time,
        _ if evaluation.stratify => Order::Stratified,
        _ => Order::Shuffled,
    };
    let splitter = Splitter { labels: &dataset.labels, groups: dataset.groups.as_deref(), order };
    match (evaluation.protocol, evaluation.test_points) {
        (_, Some(points)) => test_last(points),
        (Protocol::Prequential, _) if dataset.groups.is_some() => Err(Error::failed(
            "every row both tests and trains here, so `group` cannot hold; remove it, or change \
             `protocol`",
        )),
        (Protocol::Prequential, _) => test_last(rows),
        (Protocol::Kfold, _) => splitter.kfold(evaluation.folds, seed),
        _ => Ok(vec![splitter.holdout(evaluation.test_fraction, seed)?]),
    }
}
