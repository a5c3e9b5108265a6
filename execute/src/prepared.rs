//! What every model meets alike: a data set's rows, its splits, and the facts known of it.

use std::sync::Arc;

use bakeoff_data::{Dataset, Population, Recipe};
use bakeoff_learn::{Error, Examples, Preprocessing, Result, Seed, Split};
use bakeoff_shared::{DatasetId, Evaluation, FactTimes, Facts, Origin, Protocol};
use ndarray::Axis;

use crate::Resampling;
use crate::inputs::TaskFiles;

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
    let resampling = Resampling::new(evaluation, None, 0);
    let data = PreparedData::new(dataset, origin, evaluation, &resampling, file.into())?;
    let mut dataset = Arc::unwrap_or_clone(data.dataset);
    if let ([split], Some(noisy)) = (&data.splits[..], data.noisy_labels) {
        for &row in &split.train {
            dataset.labels[row] = noisy[row];
        }
    }
    Ok((dataset, data.splits))
}

pub(crate) struct PreparedData {
    /// With its true labels. Any fresh test points follow the sample.
    pub(crate) dataset: Arc<Dataset>,
    pub(crate) splits: Vec<Split>,
    pub(crate) evaluation: Evaluation,
    pub(crate) seed: Seed,
    /// `None` for a file.
    pub(crate) population: Option<Population>,
    pub(crate) facts: Facts,
    pub(crate) fact_times: FactTimes,
    pub(crate) bayes_accuracy: Option<f64>,
    noisy_labels: Option<Vec<u32>>,
    pub(crate) preprocessing: Option<Preprocessing>,
}

impl PreparedData {
    pub(crate) fn new(
        id: DatasetId,
        origin: &Origin,
        evaluation: &Evaluation,
        resampling: &Resampling,
        files: TaskFiles,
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
                let file =
                    files.dataset.ok_or_else(|| Error::failed("the file's rows did not arrive"))?;
                preprocessing = Some(preprocessing_of(&file, scale));
                file
            }
        };
        Ok(Self {
            splits: resampling.splits(id, &dataset)?,
            dataset,
            evaluation: *evaluation,
            seed,
            population,
            facts: Facts::default(),
            fact_times: FactTimes::default(),
            bayes_accuracy: None,
            noisy_labels,
            preprocessing,
        })
    }

    /// A file whose rows all train.
    pub(crate) fn unsplit(dataset: Arc<Dataset>, scale: bool, ordered: bool, seed: Seed) -> Self {
        let protocol = if ordered { Protocol::TimeOrdered } else { Protocol::Holdout };
        Self {
            preprocessing: Some(preprocessing_of(&dataset, scale)),
            dataset,
            splits: Vec::new(),
            evaluation: Evaluation { protocol, ..Evaluation::default() },
            seed,
            population: None,
            facts: Facts::default(),
            fact_times: FactTimes::default(),
            bayes_accuracy: None,
            noisy_labels: None,
        }
    }

    pub(crate) fn examples(&self) -> Examples<'_> {
        Examples {
            x: self.dataset.features.view(),
            y: self.noisy_labels.as_ref().unwrap_or(&self.dataset.labels),
            classes: self.dataset.classes.len(),
            groups: self.dataset.groups.as_deref(),
            ordered: self.evaluation.protocol == Protocol::TimeOrdered,
            preprocessing: self.preprocessing.as_ref(),
        }
    }
}

fn preprocessing_of(file: &Dataset, scale: bool) -> Preprocessing {
    let categories = file.columns.iter().map(|column| column.categories.as_ref().map(Vec::len));
    Preprocessing { categories: categories.collect(), scale }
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
