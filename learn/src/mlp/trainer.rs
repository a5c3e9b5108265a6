//! Trains one network, an epoch at a time.

use std::f64::consts::TAU;
use std::ops::Range;

use super::Matrix;
use super::Mlp;
use super::network::{Layer, Network, Pass};
use super::optimiser::Optimiser;
use super::plan::Plan;
use crate::trees::draw;
use crate::{Context, Result, Seed};

/// The training rows as a network takes them.
pub(super) struct Rows<'a> {
    pub(super) inputs: Matrix,
    pub(super) labels: &'a [u32],
    /// At a mean of 1.
    pub(super) weights: Vec<f64>,
    pub(super) classes: usize,
}

pub(super) struct Trainer<'a> {
    mlp: &'a Mlp,
    plan: &'a Plan,
    rows: &'a Rows<'a>,
    /// The rows that this network learns from, in the order of the last epoch.
    order: Vec<usize>,
    order_seed: Seed,
    pub(super) network: Network,
    pass: Pass,
    gradients: Vec<Layer>,
    optimiser: Optimiser,
}

impl<'a> Trainer<'a> {
    pub(super) fn new(
        mlp: &'a Mlp,
        plan: &'a Plan,
        rows: &'a Rows,
        own_rows: &[usize],
        seed: Seed,
    ) -> Self {
        let network =
            Network::new(rows.inputs.columns(), plan.shape, rows.classes, seed.derive("weights"));
        Self {
            mlp,
            plan,
            rows,
            order: own_rows.to_vec(),
            order_seed: seed.derive("order"),
            pass: Pass::new(&network),
            gradients: network.layers.clone(),
            optimiser: Optimiser::new(&network),
            network,
        }
    }

    pub(super) fn run_epoch(&mut self, epoch: usize, context: &Context) -> Result<()> {
        let (plan, seed, len) = (self.plan, self.order_seed.nth(epoch), self.order.len());
        for last in (1..len).rev() {
            self.order.swap(last, draw(seed, last, last + 1));
        }
        for batch in 0..plan.batches {
            context.check()?;
            self.differentiate(batch * len / plan.batches..(batch + 1) * len / plan.batches);
            let steps = (plan.epochs * plan.batches) as f64;
            let progress = ((epoch * plan.batches + batch) as f64 + 0.5) / steps;
            let rate = self.mlp.learning_rate * schedule(progress);
            self.optimiser.step(&mut self.network, &mut self.gradients, rate as f32);
        }
        Ok(())
    }

    /// The probabilities of some of the training rows, row after row.
    pub(super) fn predict(&mut self, rows: &[usize], context: &Context) -> Result<Vec<f32>> {
        let mut all = Vec::with_capacity(rows.len() * self.rows.classes);
        for batch in rows.chunks(Pass::ROWS) {
            context.check()?;
            self.pass.inputs().select(&self.rows.inputs, batch);
            for probabilities in self.network.forward(&mut self.pass) {
                all.extend(&*probabilities);
            }
        }
        Ok(all)
    }

    /// Finds the gradient of a batch's mean cross-entropy against its smoothed labels.
    fn differentiate(&mut self, places: Range<usize>) {
        let (batch, Rows { inputs, labels, weights, classes }) = (&self.order[places], self.rows);
        let smoothing = self.mlp.label_smoothing as f32;
        let (each_class, each_row) = (smoothing / *classes as f32, 1.0 / batch.len() as f32);
        self.pass.inputs().select(inputs, batch);
        for (probabilities, &row) in self.network.forward(&mut self.pass).zip(batch) {
            probabilities[labels[row] as usize] -= 1.0 - smoothing;
            let share = weights[row] as f32 * each_row;
            for error in probabilities {
                *error = (*error - each_class) * share;
            }
        }
        self.network.backward(&mut self.pass, &mut self.gradients);
    }
}

/// The share of the full rate, as training goes from 0 to 1: four cosine cycles, each twice as long
/// as the last, which end at 1/15, 3/15, 7/15 and 1.
fn schedule(progress: f64) -> f64 {
    0.5 - 0.5 * libm::cos(TAU * libm::log2(1.0 + 15.0 * progress))
}

/// Whether the last cycle is about to begin, and the one before it brought nothing.
pub(super) fn has_stalled(best_epoch: usize, epochs_done: usize, epochs: usize) -> bool {
    epochs_done == (epochs * 7).div_ceil(15) && best_epoch < epochs * 3 / 15
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rate_falls_to_zero_at_the_end_of_each_cycle_and_peaks_between() {
        for end in [1.0, 3.0, 7.0, 15.0] {
            assert!(schedule(end / 15.0) < 1e-12);
            assert!(schedule(((end + 1.0) / 2f64.sqrt() - 1.0) / 15.0) > 1.0 - 1e-12);
        }
    }
}
