//! The folds inside the training rows, on which settings, a calibration and a cut-point are chosen.

use ndarray::Array2;

use crate::examples::pick;
use crate::measures::Truth;
use crate::prepared::{Classes, Prepared};
use crate::steps::{Steps, encode};
use crate::{Context, Error, Examples, Extras, Metadata, Result, Seed, Split};

/// Stratified folds, or successive ones for rows in time order.
pub(crate) struct Folds<'a> {
    pub(super) examples: Examples<'a>,
    pub(super) extras: Extras<'a>,
    /// The training rows, which `splits` number from 0.
    rows: &'a [usize],
    pub(super) classes: Classes,
    pub(super) splits: Vec<Split>,
    /// The labels and the weights of each fold's test rows.
    truths: Vec<(Vec<u32>, Option<Vec<f64>>)>,
    seed: Seed,
}

pub(super) struct PreparedFold {
    pub(super) train: Prepared,
    pub(super) test: Array2<f64>,
}

impl<'a> Folds<'a> {
    pub(crate) fn new(
        examples: &'a Examples,
        extras: Extras<'a>,
        rows: &'a [usize],
        count: usize,
        seed: Seed,
    ) -> Result<Self> {
        let (labels, seed) = (pick(examples.y, rows), seed.derive("folds"));
        let groups = examples.groups.map(|groups| pick(groups, rows));
        let (groups, ordered) = (groups.as_deref(), examples.ordered);
        let splits = (Metadata { groups, ordered, ..Metadata::default() }.splitter(&labels))
            .kfold(count, seed)
            .map_err(|error| Error::Failed(format!("cannot tune on the training rows: {error}")))?;
        let weights = extras.weights.map(|weights| pick(weights, rows));
        let truth = |Split { test, .. }: &Split| {
            (pick(&labels, test), weights.as_deref().map(|weights| pick(weights, test)))
        };
        Ok(Self {
            examples: Examples { x: examples.x.view(), ..*examples },
            extras,
            rows,
            classes: Classes::of(&labels, examples.classes),
            truths: splits.iter().map(truth).collect(),
            splits,
            seed,
        })
    }

    pub(super) fn truth(&self, fold: usize) -> Truth<'_> {
        let (labels, weights) = &self.truths[fold];
        Truth { labels, weights: weights.as_deref() }
    }

    /// The number of scores in one candidate's predictions, at most.
    pub(super) fn scores(&self) -> usize {
        self.rows.len() * self.examples.classes
    }

    pub(super) fn prepare(
        &self,
        fold: usize,
        steps: Steps,
        context: &Context,
    ) -> Result<PreparedFold> {
        let Self { ref examples, extras, rows, .. } = *self;
        let Split { train, test } = &self.splits[fold];
        let seed = self.seed.nth(fold);
        let train =
            Prepared::new(examples, extras, &pick(rows, train), steps, false, seed, context)?;
        let test = encode(train.encoder.as_deref(), examples.x, extras, &pick(rows, test))?;
        Ok(PreparedFold { train, test })
    }
}
