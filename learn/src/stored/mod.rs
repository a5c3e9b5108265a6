//! A fitted pipeline as plain data, which is how a model file holds it.
//!
//! **These types are the format.** [postcard] writes fields and variants by their places, so no
//! released field or variant may change or move. The format grows only by new variants at the end of
//! an enum. No type is recursive, so no file can exhaust the stack.
//!
//! A file may be hostile. Loading checks all that an index or a shape depends on, so that predicting
//! can neither panic nor loop. A number that is merely absurd gives scores that are refused.

mod models;
mod steps;

use std::sync::Arc;

use ndarray::Array2;
use serde::{Deserialize, Serialize};

pub(crate) use self::models::*;
pub(crate) use self::steps::*;
use crate::prepared::{Classes, Trained};
use crate::{Error, FittedPipeline, Params, Result};

#[derive(Serialize, Deserialize)]
struct Pipeline {
    /// `None` if the columns are the features as they stand.
    encoder: Option<Encoder>,
    /// The classes of the training rows, ascending. The model knows each by its place here.
    classes: Vec<u32>,
    /// `None` if there is one class.
    model: Option<Model>,
    adjustments: Vec<Adjustment>,
}

/// What [`Model::stored`](crate::Model::stored) gives.
pub struct StoredModel(Model);

impl StoredModel {
    /// For a model from outside this crate, whose `bytes` come back to a [`LoadForeign`].
    pub fn foreign(bytes: Vec<u8>) -> Self {
        Model::Foreign(bytes).into()
    }
}

impl From<Model> for StoredModel {
    fn from(model: Model) -> Self {
        Self(model)
    }
}

/// Makes a model from outside this crate, given its bytes and its number of classes.
pub type LoadForeign<'a> = &'a dyn Fn(&[u8], usize) -> Result<Box<dyn crate::Model>>;

/// The rows that a loaded pipeline will be given.
#[derive(Clone, Copy, Debug)]
pub struct TableShape<'a> {
    /// For each column, its number of categories; `None` if it is numeric.
    pub categories: &'a [Option<usize>],
    pub dates: usize,
    pub texts: usize,
    pub classes: usize,
}

/// What a loaded model takes and gives: at least one feature, and at least two classes.
#[derive(Clone, Copy)]
pub(crate) struct Dimensions {
    pub(crate) features: usize,
    pub(crate) classes: usize,
}

impl Dimensions {
    /// One for each class; of two classes, one for the second alone.
    pub(crate) fn scores(self) -> usize {
        self.classes - usize::from(self.classes == 2)
    }
}

/// A stored form, which the model that it stands for is made from.
pub(crate) trait Load {
    fn load(self, dimensions: Dimensions) -> Result<Box<dyn crate::Model>>;
}

/// The refusal of a stored form, of which `part` does not fit the rest.
pub(crate) fn misfit(part: &str) -> Error {
    Error::Failed(format!("{part} cannot be right"))
}

pub(crate) fn require(fits: bool, part: &str) -> Result<()> {
    if fits { Ok(()) } else { Err(misfit(part)) }
}

/// `values`, if they fill just so many rows and columns.
pub(crate) fn table(values: Vec<f64>, shape: (usize, usize), part: &str) -> Result<Array2<f64>> {
    Array2::from_shape_vec(shape, values).map_err(|_| misfit(part))
}

impl FittedPipeline {
    /// All that it predicts by, which leaves out `params` and `pareto`.
    #[doc(hidden)]
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let Trained { model, classes } = &self.trained;
        let pipeline = Pipeline {
            encoder: self.encoder.as_deref().map(crate::steps::Encoder::stored),
            classes: classes.present.clone(),
            model: model.as_ref().map(|model| model.stored()).transpose()?.map(|stored| stored.0),
            adjustments: self.decision.stored(),
        };
        postcard::to_stdvec(&pipeline).map_err(Error::failed)
    }

    /// Takes memory in proportion to `bytes`, whatever they hold.
    #[doc(hidden)]
    pub fn from_bytes(bytes: &[u8], table: TableShape, foreign: LoadForeign) -> Result<Self> {
        let unknown = |_| Error::failed("it holds a model that this bakeoff does not know");
        let (Pipeline { encoder, classes, model, adjustments }, rest) =
            postcard::take_from_bytes(bytes).map_err(unknown)?;
        require(rest.is_empty(), "a model's length")?;

        let are_known = classes.last().is_some_and(|&last| (last as usize) < table.classes);
        let are_enough = model.is_some() == (classes.len() > 1);
        require(are_known && are_enough && classes.is_sorted_by(|a, b| a < b), "the classes")?;
        let classes = Classes::of(&classes, table.classes);

        let leaves_gaps = encoder.as_ref().is_some_and(Encoder::leaves_gaps);
        require(!leaves_gaps || model.as_ref().is_none_or(Model::takes_gaps), "the imputation")?;
        let encoder = encoder.map(|stored| stored.load(table)).transpose()?;
        let features = encoder.as_ref().map_or(table.categories.len(), |it| it.width());
        require(features > 0, "the number of features")?;

        let dimensions = Dimensions { features, classes: classes.present.len() };
        let model = model.map(|model| model.load(dimensions, foreign)).transpose()?;
        Ok(Self {
            encoder: encoder.map(Arc::new),
            decision: crate::decision::Decision::load(adjustments, &classes, table.classes)?,
            trained: Trained { model, classes },
            params: Params::default(),
            pareto: Vec::new(),
        })
    }

    /// How many features it makes of a row, unless they are the columns as they stand.
    #[doc(hidden)]
    pub fn width(&self) -> Option<usize> {
        self.encoder.as_ref().map(|encoder| encoder.width())
    }
}

impl Model {
    fn load(self, dimensions: Dimensions, foreign: LoadForeign) -> Result<Box<dyn crate::Model>> {
        match self {
            Self::Priors(model) => model.load(dimensions),
            Self::Gaussians(model) => model.load(dimensions),
            Self::Logistic(model) => model.load(dimensions),
            Self::Perceptron(model) => model.load(dimensions),
            Self::LinearDiscriminant(model) => model.load(dimensions),
            Self::QuadraticDiscriminant(model) => model.load(dimensions),
            Self::Neighbours(model) => model.load(dimensions),
            Self::KernelExpansion(model) => model.load(dimensions),
            Self::PolynomialPlanes(model) => model.load(dimensions),
            Self::Forest(model) => model.load(dimensions),
            Self::LabelTree(model) => model.load(dimensions),
            Self::BoostedTrees(model) => model.load(dimensions),
            Self::BinnedTrees(model) => model.load(dimensions),
            Self::Networks(model) => model.load(dimensions),
            Self::Foreign(bytes) => foreign(&bytes, dimensions.classes),
        }
    }

    /// Whether its features may be NaN.
    fn takes_gaps(&self) -> bool {
        matches!(self, Self::BinnedTrees(_) | Self::Foreign(_))
    }
}
