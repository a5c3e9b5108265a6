//! A data set as one model sees it, with whatever its file holds beside it.

use std::sync::Arc;

use bakeoff_data::{Column, Dataset, Supplement};
use bakeoff_learn::{Costs, Error, Examples, Extras, PipelineSpec, Preprocessing, Result};
use bakeoff_shared::TaskSpec;
use ndarray::{Array2, ArrayView2};

use crate::Resampling;
use crate::ensemble::MemberPredictions;
use crate::prepared::PreparedData;

/// What was fetched for a task. Generated data needs nothing.
#[derive(Clone, Default)]
pub struct TaskFiles {
    pub dataset: Option<Arc<Dataset>>,
    pub supplement: Option<Arc<Supplement>>,
    /// For an ensemble, what it blends.
    pub members: Arc<[MemberPredictions]>,
}

impl From<Option<Arc<Dataset>>> for TaskFiles {
    fn from(dataset: Option<Arc<Dataset>>) -> Self {
        Self { dataset, ..Self::default() }
    }
}

impl TaskFiles {
    pub(crate) fn resampling(&self, task: &TaskSpec) -> Resampling {
        Resampling::new(&task.evaluation, self.supplement.as_deref(), task.repetition)
    }

    pub(crate) fn check(&self, task: &TaskSpec) -> Result<()> {
        match (task.supplement, &self.supplement, &self.dataset) {
            (None, None, _) => Ok(()),
            (Some(_), Some(supplement), Some(dataset)) if supplement.fits(dataset) => Ok(()),
            _ => {
                Err(Error::failed("the file's weights, splits, dates or text did not arrive whole"))
            }
        }
    }
}

pub(crate) struct Inputs<'a> {
    pub(crate) data: &'a PreparedData,
    /// Of the table's columns, then the dates, then the texts.
    pub(crate) names: Vec<&'a str>,
    /// Those of [`Self::examples`].
    pub(crate) columns: Vec<&'a Column>,
    /// The table without the categories that stand in for text, where the model reads the text.
    narrowed: Option<(Array2<f64>, Preprocessing)>,
    pub(crate) costs: Option<Costs>,
    pub(crate) weights: Option<&'a [f64]>,
    dates: Vec<&'a [f64]>,
    texts: Vec<&'a [String]>,
}

impl<'a> Inputs<'a> {
    pub(crate) fn new(
        pipeline: &PipelineSpec,
        data: &'a PreparedData,
        files: &'a TaskFiles,
    ) -> Self {
        let supplement = files.supplement.as_deref();
        let dates = supplement.filter(|_| pipeline.uses_dates()).map_or(&[][..], |it| &it.dates);
        let texts = supplement.filter(|_| pipeline.uses_text()).map_or(&[][..], |it| &it.texts);
        let columns = &data.dataset.columns;
        let kept: Vec<_> =
            (0..columns.len()).filter(|&at| texts.iter().all(|text| text.column != at)).collect();
        let narrow = |whole: &Preprocessing| {
            let categories = kept.iter().map(|&at| whole.categories[at]).collect();
            let table = select_columns(data.dataset.features.view(), &kept);
            (table, Preprocessing { categories, scale: whole.scale })
        };
        let names = (kept.iter().map(|&at| &columns[at].name))
            .chain(dates.iter().map(|dates| &dates.name))
            .chain(texts.iter().map(|text| &columns[text.column].name));
        Self {
            data,
            names: names.map(String::as_str).collect(),
            columns: kept.iter().map(|&at| &columns[at]).collect(),
            narrowed: data.preprocessing.as_ref().filter(|_| !texts.is_empty()).map(narrow),
            costs: pipeline.costs.as_ref().map(|costs| costs.for_classes(&data.dataset.classes)),
            weights: supplement.and_then(|supplement| supplement.weights.as_deref()),
            dates: dates.iter().map(|dates| &dates.seconds[..]).collect(),
            texts: texts.iter().map(|text| &text.values[..]).collect(),
        }
    }

    pub(crate) fn examples(&self) -> Examples<'_> {
        let whole = self.data.examples();
        match &self.narrowed {
            Some((x, steps)) => Examples { x: x.view(), preprocessing: Some(steps), ..whole },
            None => whole,
        }
    }

    pub(crate) fn extras(&self) -> Extras<'_> {
        let mut extras = Extras::default();
        (extras.weights, extras.dates, extras.texts) = (self.weights, &self.dates, &self.texts);
        extras.classes = &self.data.dataset.classes;
        extras
    }

    pub(crate) fn weights_of(&self, rows: &[u32]) -> Option<Vec<f64>> {
        self.weights.map(|weights| rows.iter().map(|&row| weights[row as usize]).collect())
    }
}

/// A row-major copy of some columns.
pub(crate) fn select_columns(x: ArrayView2<f64>, columns: &[usize]) -> Array2<f64> {
    Array2::from_shape_fn((x.nrows(), columns.len()), |(row, at)| x[[row, columns[at]]])
}
