//! A multilayer perceptron after RealMLP-TD-S (Holzmüller, Grinsztajn and Steinwart, 2024).
//!
//! From there come the robust scaling with smooth clipping, the learnt scale of each feature, SELU,
//! weights in units of 1/√inputs, label smoothing, and Adam's relative rates and cyclic schedule.
//! Ours are the narrower layers, the shorter training at a higher rate, the choice of an epoch by
//! the Brier score, and a temperature, which takes the smoothing back out of the probabilities.

mod activation;
mod ensemble;
mod network;
mod optimiser;
mod plan;
mod scaling;
#[cfg(test)]
mod tests;
mod trainer;
mod validation;

pub(crate) use activation::Activation;
pub(crate) use ensemble::Mlp;

pub(crate) const MOST_HIDDEN_LAYERS: usize = 32;

type Matrix = crate::simd::Matrix<f32>;

/// The lanes of the widest vector. A padded row is a multiple of this long.
const LANES: usize = 16;
