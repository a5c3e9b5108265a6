//! Trains a fit's networks side by side, and averages their probabilities.

use std::sync::Mutex;

use ndarray::{Array2, ArrayView2, Axis};

use super::Activation;
use super::network::{Network, Pass};
use super::plan::Plan;
use super::scaling::Scaling;
use super::trainer::{Rows, Trainer, has_stalled};
use super::validation::Validation;
use crate::crew::lock;
use crate::stored::{self, Dimensions, Load, StoredModel, require};
use crate::trees::relative_weights;
use crate::{Context, Error, Input, Learner, Metadata, Model, Prediction, Result, Seed, Training};

/// A fit's networks may have this many weights, which take about 1 GiB to train.
const MOST_WEIGHTS: usize = 50_000_000;

/// The checked parameters. What is `None` is left to the [`Plan`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mlp {
    pub(crate) layers: usize,
    pub(crate) units: Option<usize>,
    pub(crate) activation: Activation,
    pub(crate) learning_rate: f64,
    pub(crate) label_smoothing: f64,
    pub(crate) batch_size: Option<usize>,
    pub(crate) epochs: Option<usize>,
    pub(crate) networks: Option<usize>,
    pub(crate) early_stopping: bool,
    pub(crate) balanced: bool,
}

impl Learner for Mlp {
    fn fit_with(
        &self,
        training: Training,
        metadata: Metadata,
        seed: Seed,
        context: &Context,
    ) -> Result<Box<dyn Model>> {
        let Training { x, y, classes } = training;
        let plan = Plan::new(self, y, metadata, seed.derive("validation"));
        let size = plan.splits.len() * plan.shape.weights(x.ncols(), classes);
        if size > MOST_WEIGHTS {
            return Err(Error::Failed(format!(
                "the networks would have {size} weights, and the limit is {MOST_WEIGHTS}; lower \
                 `hidden_units`, `hidden_layers` or `n_estimators`"
            )));
        }
        let scaling = Scaling::fit(x, context)?;
        let weights = relative_weights(training, metadata, self.balanced);
        let rows = Rows { inputs: scaling.apply(x), labels: y, weights, classes };
        let networks = self.train(&rows, &plan, seed.derive("networks"), context)?;
        Ok(Box::new(FittedMlp { scaling, networks, classes }))
    }

    fn accepts(&self, input: Input) -> bool {
        input == Input::Weights
    }
}

/// The networks as they were after an epoch.
struct Checkpoint<'a> {
    epoch: usize,
    loss: f64,
    networks: Vec<Network>,
    validation: Validation<'a>,
}

impl Mlp {
    /// All networks keep the same epoch: the last best on their pooled held-out rows, which is a
    /// steadier choice than each could make alone. With no such rows, every epoch ties.
    fn train(
        &self,
        rows: &Rows,
        plan: &Plan,
        seed: Seed,
        context: &Context,
    ) -> Result<Vec<Network>> {
        let mut trainers: Vec<_> = (plan.splits.iter().enumerate())
            .map(|(index, split)| Trainer::new(self, plan, rows, &split.train, seed.nth(index)))
            .collect();
        let held_out: Vec<_> = plan.splits.iter().flat_map(|split| &split.test).copied().collect();
        let mut best = None::<Checkpoint>;
        for epoch in 0..plan.epochs {
            let shared: Vec<_> = trainers.iter_mut().map(Mutex::new).collect();
            let run_epoch = |index: usize| {
                let mut trainer = lock(&shared[index]);
                trainer.run_epoch(epoch, context)?;
                trainer.predict(&plan.splits[index].test, context)
            };
            let probabilities = context.map_indices(shared.len(), run_epoch)?.concat();
            let validation = Validation { rows, held_out: &held_out, probabilities };
            let loss = validation.brier();
            if loss <= best.as_ref().map_or(f64::MAX, |best| best.loss) {
                let networks = trainers.iter().map(|trainer| trainer.network.clone()).collect();
                best = Some(Checkpoint { epoch, loss, networks, validation });
            }
            if best.as_ref().is_some_and(|best| has_stalled(best.epoch, epoch + 1, plan.epochs)) {
                break;
            }
        }
        let diverged = || Error::failed("the network diverged; lower `learning_rate_init`");
        let Checkpoint { mut networks, validation, .. } = best.ok_or_else(diverged)?;
        let factor = validation.inverse_temperature(context)?;
        for network in &mut networks {
            network.scale_logits(factor as f32);
        }
        Ok(networks)
    }
}

struct FittedMlp {
    scaling: Scaling,
    networks: Vec<Network>,
    classes: usize,
}

impl Model for FittedMlp {
    fn predict(&self, x: ArrayView2<f64>, context: &Context) -> Result<Prediction> {
        let mut sums = Array2::<f64>::zeros((x.nrows(), self.classes));
        let mut pass = Pass::new(&self.networks[0]);
        let batches = x.axis_chunks_iter(Axis(0), Pass::ROWS);
        for (batch, mut sums) in batches.zip(sums.axis_chunks_iter_mut(Axis(0), Pass::ROWS)) {
            *pass.inputs() = self.scaling.apply(batch);
            for network in &self.networks {
                context.check()?;
                let probabilities = network.forward(&mut pass).flatten();
                for (sum, probability) in sums.iter_mut().zip(probabilities) {
                    *sum += f64::from(*probability);
                }
            }
        }
        for mut row in sums.rows_mut() {
            row /= row.iter().sum::<f64>();
        }
        Ok(Prediction::most_probable(sums))
    }

    fn stored(&self) -> Result<StoredModel> {
        let scaling = self.scaling.features.clone();
        let networks = self.networks.iter().map(Network::stored).collect();
        Ok(stored::Model::Networks(stored::Networks { scaling, networks }).into())
    }
}

impl Load for stored::Networks {
    fn load(self, dimensions: Dimensions) -> Result<Box<dyn Model>> {
        let Self { scaling, networks } = self;
        // They share one pass.
        let are_alike = networks.chunk_by(|a, b| a.layers.len() == b.layers.len()).count() == 1;
        require(are_alike && scaling.len() == dimensions.features, "a network")?;
        let networks = networks.iter().map(|network| Network::load(network, dimensions));
        Ok(Box::new(FittedMlp {
            scaling: Scaling { features: scaling },
            networks: networks.collect::<Result<_>>()?,
            classes: dimensions.classes,
        }))
    }
}
