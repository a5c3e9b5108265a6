//! Adam (Kingma and Ba, 2015), with RealMLP's rate for each kind of parameter.
//!
//! Each feature also has a learnt scale, which lets the network mute it quickly. The scales are
//! multiplied into the first layer after every step, so the network itself never sees them.

use super::network::{Layer, Network};
use super::{LANES, Matrix};
use crate::simd::vectorized;

/// How much of the running mean, and of the running mean square, of a gradient a step keeps.
const MEAN_DECAY: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.95;
const EPSILON: f32 = 1e-8;
/// Running moments below this become 0, or they would decay into slow subnormal numbers.
const NEGLIGIBLE: f32 = 1e-30;

/// Rates, relative to that of the weights.
const BIAS_RATE: f32 = 0.1;
const SCALE_RATE: f32 = 6.0;

pub(super) struct Optimiser {
    /// For each layer, those of its weights and of its biases.
    moments: Vec<[Moments; 2]>,
    scales: Vec<f32>,
    scale_moments: Moments,
    /// The first layer's weights, before the scales.
    unscaled: Matrix,
    /// Each decay to the power of the steps so far.
    decayed: [f32; 2],
}

impl Optimiser {
    pub(super) fn new(network: &Network) -> Self {
        let of_layer =
            |layer: &Layer| [layer.weights.padded().len(), layer.biases.len()].map(Moments::new);
        let unscaled = network.layers[0].weights.clone();
        Self {
            moments: network.layers.iter().map(of_layer).collect(),
            scales: vec![1.0; unscaled.rows()],
            scale_moments: Moments::new(unscaled.rows()),
            unscaled,
            decayed: [1.0; 2],
        }
    }

    pub(super) fn step(&mut self, network: &mut Network, gradients: &mut [Layer], rate: f32) {
        let [mean, square] = &mut self.decayed;
        (*mean, *square) = (flushed(*mean * MEAN_DECAY), flushed(*square * SQUARE_DECAY));
        // This corrects both moments for having started at 0.
        let rate = rate * (1.0 - *square).sqrt() / (1.0 - *mean);

        let by_scales = self.unscale(&mut gradients[0].weights);
        self.scale_moments.descend(&mut self.scales, &by_scales, SCALE_RATE * rate);
        let layers = network.layers.iter_mut().zip(&*gradients).zip(&mut self.moments);
        for (depth, ((layer, gradient), [of_weights, of_biases])) in layers.enumerate() {
            let weights = if depth == 0 { &mut self.unscaled } else { &mut layer.weights };
            of_weights.descend(
                weights.padded_mut(),
                gradient.weights.padded(),
                layer.weight_scale * rate,
            );
            of_biases.descend(&mut layer.biases, &gradient.biases, BIAS_RATE * rate);
        }
        let first = &mut network.layers[0].weights;
        first.padded_mut().copy_from_slice(self.unscaled.padded());
        scale_rows(first, &self.scales);
    }

    /// Splits the gradient by the first layer's weights. That by the unscaled weights takes its
    /// place, and that by the scales is returned.
    fn unscale(&self, gradient: &mut Matrix) -> Vec<f32> {
        let rows = gradient.padded_rows().zip(self.unscaled.padded_rows());
        let by_scales = rows.map(|(gradient, weights)| dot(gradient, weights)).collect();
        scale_rows(gradient, &self.scales);
        by_scales
    }
}

/// The running means and mean squares of some gradients.
struct Moments {
    means: Vec<f32>,
    squares: Vec<f32>,
}

impl Moments {
    fn new(len: usize) -> Self {
        Self { means: vec![0.0; len], squares: vec![0.0; len] }
    }

    fn descend(&mut self, values: &mut [f32], gradients: &[f32], rate: f32) {
        let moments = self.means.iter_mut().zip(&mut self.squares);
        let all = values.iter_mut().zip(gradients).zip(moments);
        vectorized(
            #[inline(always)]
            move || {
                for ((value, gradient), (mean, square)) in all {
                    *mean = flushed(MEAN_DECAY * *mean + (1.0 - MEAN_DECAY) * gradient);
                    *square = flushed(
                        SQUARE_DECAY * *square + (1.0 - SQUARE_DECAY) * gradient * gradient,
                    );
                    *value -= rate * *mean / (square.sqrt() + EPSILON);
                }
            },
        );
    }
}

#[inline(always)]
fn flushed(value: f32) -> f32 {
    if value.abs() < NEGLIGIBLE { 0.0 } else { value }
}

fn scale_rows(matrix: &mut Matrix, scales: &[f32]) {
    for (row, scale) in matrix.padded_rows_mut().zip(scales) {
        for value in row {
            *value *= scale;
        }
    }
}

/// In [`LANES`] partial sums, whatever the width of a vector.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut parts = [0.0; LANES];
    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
        parts = std::array::from_fn(|lane| parts[lane] + a[lane] * b[lane]);
    }
    parts.iter().sum()
}
