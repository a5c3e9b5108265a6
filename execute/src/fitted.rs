//! One model that is fitted on all of a file's rows, to be saved and to predict others.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use bakeoff_data::{NewRows, Schema};
use bakeoff_learn::{Context, Error, Estimator, FittedPipeline, LearnerSpec, Model, Params};
use bakeoff_learn::{Extras, PipelineSpec, Prediction, Result, Scores, Seed, TableShape};
use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};

use crate::inputs::{Inputs, TaskFiles, select_columns};
use crate::prepared::PreparedData;
use crate::python::{Class, Frames, Interpreter};
use crate::runner::message;

/// A model is given so many features at once: 16 MiB.
const CELLS_AT_ONCE: usize = 1 << 21;

/// A file's rows, all of which train.
pub struct WholeFile {
    data: PreparedData,
    files: TaskFiles,
}

impl WholeFile {
    /// With `ordered`, the rows are in time order.
    pub fn new(files: TaskFiles, scale: bool, ordered: bool, seed: Seed) -> Result<Self> {
        let fits = |dataset: &_| files.supplement.as_ref().is_none_or(|it| it.fits(dataset));
        let dataset = files.dataset.clone().filter(|dataset| fits(dataset));
        let dataset = dataset.ok_or_else(|| Error::failed("the file's rows are not whole"))?;
        Ok(Self { data: PreparedData::unsplit(dataset, scale, ordered, seed), files })
    }
}

/// One of the pipelines whose answers a saved model averages.
pub struct FittedMember {
    pub pipeline: FittedPipeline,
    pub facts: MemberFacts,
}

/// What a model file says of a member beside its pipeline, as JSON.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MemberFacts {
    /// As they were used, and so with what a search chose.
    pub params: Params,
    /// Whether it is given free text as such, in place of the categories that stand in for it.
    pub reads_text: bool,
    pub gives_probabilities: bool,
}

impl FittedMember {
    /// `python` is the interpreter for a user's own model, if those are allowed.
    pub fn fit(
        spec: &PipelineSpec,
        file: &WholeFile,
        python: Option<&Path>,
        context: &Context,
    ) -> Result<Self> {
        let fit = || Self::fit_unguarded(spec, file, python, context);
        catch_unwind(AssertUnwindSafe(fit))
            .unwrap_or_else(|panic| Err(Error::Failed(format!("panicked: {}", message(&*panic)))))
    }

    fn fit_unguarded(
        spec: &PipelineSpec,
        WholeFile { data, files }: &WholeFile,
        python: Option<&Path>,
        context: &Context,
    ) -> Result<Self> {
        let inputs = Inputs::new(spec, data, files);
        let build = import(spec, python, context)?.map(|class| class.builder(&inputs.columns));
        let estimator = match &build {
            Some(build) => Estimator::external(spec, build),
            None if spec.learner == LearnerSpec::Bayes => {
                return Err(Error::failed("it needs the true distribution, which a file lacks"));
            }
            None => Estimator::new(spec)?,
        };
        let (examples, extras) = (inputs.examples(), inputs.extras());
        let (rows, seed) = (Vec::from_iter(0..examples.y.len()), data.seed.derive("model"));
        let pipeline = estimator.fit_with(&examples, extras, &rows, seed, context)?;

        // Only its answer tells which kind of scores a Python model gives.
        let answer = pipeline.predict_rows(examples.x, extras, &rows[..1], context)?;
        let facts = MemberFacts {
            params: pipeline.params.clone(),
            reads_text: spec.uses_text(),
            gives_probabilities: matches!(answer.scores, Scores::Probabilities(_)),
        };
        Ok(Self { pipeline, facts })
    }

    /// From the bytes of its pipeline. No code of theirs runs unless `python` is given.
    pub fn load(
        bytes: &[u8],
        facts: MemberFacts,
        spec: &PipelineSpec,
        schema: &Schema,
        python: Option<&Path>,
    ) -> Result<Self> {
        let (all, texts) = (schema.categories(), facts.texts_read(schema));
        let categories: Vec<_> = others(all.len(), &texts).into_iter().map(|at| all[at]).collect();
        let table = TableShape {
            categories: &categories,
            dates: schema.date_columns(),
            texts: texts.len(),
            classes: schema.classes().len(),
        };
        let unpickle = |pickle: &[u8], classes| -> Result<Box<dyn Model>> {
            let class = import(spec, python, &Context::default())?;
            let unnamed = || Error::failed("it holds a Python model that its recipe does not name");
            class.ok_or_else(unnamed)?.unpickle(pickle, classes)
        };
        let pipeline = FittedPipeline::from_bytes(bytes, table, &unpickle)?;
        if pipeline.width().is_none() {
            return Err(Error::failed("it does not say how to encode a file's columns"));
        }
        Ok(Self { pipeline, facts })
    }

    /// `rows` are those that `schema` gives.
    pub fn predict(
        &self,
        rows: &NewRows,
        schema: &Schema,
        context: &Context,
    ) -> Result<Prediction> {
        let (whole, text_columns) = (rows.features.view(), self.facts.texts_read(schema));
        let narrowed = (!text_columns.is_empty())
            .then(|| select_columns(whole, &others(whole.ncols(), &text_columns)));
        let x = narrowed.as_ref().map_or(whole.reborrow(), Array2::view);
        let dates: Vec<_> = rows.dates.iter().map(Vec::as_slice).collect();
        let texts: Vec<_> = rows.texts.iter().map(Vec::as_slice).collect();
        let mut extras = Extras::default();
        (extras.dates, extras.texts) = (&dates, &texts);

        let (all, classes) = (Vec::from_iter(0..x.nrows()), schema.classes().len());
        let width = self.pipeline.width().unwrap_or(x.ncols()) + classes;
        let (mut labels, mut scores) = (Vec::new(), Array2::zeros((0, classes)));
        for some in all.chunks(CELLS_AT_ONCE.div_ceil(width)) {
            context.check()?;
            let answer = self.pipeline.predict_rows(x, extras, some, context)?;
            let are_probabilities = matches!(answer.scores, Scores::Probabilities(_));
            let are_finite = answer.scores.values().iter().all(|score| score.is_finite());
            if are_probabilities != self.facts.gives_probabilities || !are_finite {
                return Err(Error::failed("its scores cannot be right; its file may be damaged"));
            }
            labels.extend(answer.labels);
            scores.append(Axis(0), answer.scores.values().view()).map_err(Error::failed)?;
        }
        let kind =
            if self.facts.gives_probabilities { Scores::Probabilities } else { Scores::Decisions };
        Ok(Prediction { labels, scores: kind(scores) })
    }
}

impl MemberFacts {
    /// The data set's columns that it is given as text.
    fn texts_read(&self, schema: &Schema) -> Vec<usize> {
        if self.reads_text { schema.text_columns() } else { Vec::new() }
    }
}

/// Those of `count` columns that are not among `texts`, which ascend.
fn others(count: usize, texts: &[usize]) -> Vec<usize> {
    (0..count).filter(|at| texts.binary_search(at).is_err()).collect()
}

/// A user's own model gets an interpreter to itself, in which it lives on.
fn import(spec: &PipelineSpec, python: Option<&Path>, context: &Context) -> Result<Option<Class>> {
    let Some(class) = spec.python() else { return Ok(None) };
    let program = python.ok_or_else(|| Error::failed("it is in Python, which is not allowed"))?;
    Interpreter::new(program.to_owned()).load(class, Frames::of(spec), context).map(Some)
}
