//! Dense layers, and the passes forward and back through them.

use super::activation::{Activation, exp_of_negative};
use super::{LANES, MOST_HIDDEN_LAYERS, Matrix};
use crate::simd::vectorized;
use crate::stored::{self, Dimensions, require};
use crate::trees::draw_unit;
use crate::{Result, Seed};

#[derive(Clone, Debug)]
pub(super) struct Layer {
    /// A row for each input.
    pub(super) weights: Matrix,
    /// Padded to whole vectors. The padding gets no gradient, and stays at 0.
    pub(super) biases: Vec<f32>,
    /// 1/√inputs: the size of a first weight, and the unit in which weights take their steps.
    pub(super) weight_scale: f32,
}

impl Layer {
    fn zeros(inputs: usize, units: usize) -> Self {
        let biases = vec![0.0; units.next_multiple_of(LANES)];
        let weight_scale = 1.0 / (inputs as f32).sqrt();
        Self { weights: Matrix::zeros(inputs, units), biases, weight_scale }
    }

    fn random(inputs: usize, units: usize, seed: Seed) -> Self {
        let (mut layer, mut draws) = (Self::zeros(inputs, units), 0);
        let mut of_variance_one = || {
            draws += 1;
            ((draw_unit(seed, draws) - 0.5) * 12f64.sqrt()) as f32
        };
        for row in layer.weights.padded_rows_mut() {
            row[..units].fill_with(|| layer.weight_scale * of_variance_one());
        }
        layer.biases[..units].fill_with(of_variance_one);
        layer
    }
}

/// The hidden layers of a network.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub(super) layers: usize,
    pub(super) units: usize,
    pub(super) activation: Activation,
}

impl Shape {
    /// How many weights a network of this shape has.
    pub(super) fn weights(self, features: usize, classes: usize) -> usize {
        self.units * (features + (self.layers - 1) * self.units + classes)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Network {
    pub(super) layers: Vec<Layer>,
    activation: Activation,
    classes: usize,
}

/// The room that a pass over one batch needs.
pub(super) struct Pass {
    /// The inputs, then the outputs of each layer.
    signals: Vec<Matrix>,
    /// Of each layer's weights.
    transposes: Vec<Matrix>,
    spare: Matrix,
}

impl Pass {
    /// How many rows to predict at a time.
    pub(super) const ROWS: usize = 128;

    pub(super) fn new(network: &Network) -> Self {
        let empty = |count| std::iter::repeat_with(Matrix::default).take(count).collect();
        let layers = network.layers.len();
        Self { signals: empty(layers + 1), transposes: empty(layers), spare: Matrix::default() }
    }

    pub(super) fn inputs(&mut self) -> &mut Matrix {
        &mut self.signals[0]
    }
}

impl Network {
    /// The last layer starts at 0, so all classes start equally likely.
    pub(super) fn new(features: usize, shape: Shape, classes: usize, seed: Seed) -> Self {
        let Shape { layers: hidden, units, activation } = shape;
        let mut layers = vec![Layer::random(features, units, seed.nth(0))];
        layers.extend((1..hidden).map(|depth| Layer::random(units, units, seed.nth(depth))));
        layers.push(Layer::zeros(units, classes));
        Self { layers, activation, classes }
    }

    pub(super) fn scale_logits(&mut self, factor: f32) {
        if let Some(Layer { weights, biases, .. }) = self.layers.last_mut() {
            for value in weights.padded_mut().iter_mut().chain(biases) {
                *value *= factor;
            }
        }
    }

    /// The probability of each class for each of the pass's inputs. A caller may overwrite them
    /// with the gradient of a loss by the logits, and go [`Self::backward`].
    pub(super) fn forward<'a>(
        &self,
        pass: &'a mut Pass,
    ) -> impl Iterator<Item = &'a mut [f32]> + use<'a> {
        let last = self.layers.len() - 1;
        for (depth, layer) in self.layers.iter().enumerate() {
            let (inputs, outputs) = pass.signals.split_at_mut(depth + 1);
            outputs[0].multiply(inputs[depth].view(), &layer.weights);
            if depth < last {
                self.activation.apply(&mut outputs[0], &layer.biases);
            } else {
                softmax(&mut outputs[0], &layer.biases);
            }
        }
        let (outputs, classes) = (&mut pass.signals[last + 1], self.classes);
        outputs.padded_rows_mut().map(move |row| &mut row[..classes])
    }

    /// Writes the gradient by every weight and bias. Layer by layer, the gradient by the sums takes
    /// the place of the outputs.
    pub(super) fn backward(&self, pass: &mut Pass, gradients: &mut [Layer]) {
        let Pass { signals, transposes, spare } = pass;
        for (depth, (layer, gradient)) in self.layers.iter().zip(gradients).enumerate().rev() {
            let (inputs, by_sums) = (&signals[depth], &signals[depth + 1]);
            gradient.weights.multiply(inputs.view().transposed(), by_sums);
            sum_columns(by_sums, &mut gradient.biases);
            if depth > 0 {
                transposes[depth].transpose(&layer.weights);
                spare.multiply(by_sums.view(), &transposes[depth]);
                self.activation.backpropagate(inputs, spare);
                std::mem::swap(&mut signals[depth], spare);
            }
        }
    }

    pub(super) fn stored(&self) -> stored::Network {
        let layer = |Layer { weights, biases, .. }: &Layer| stored::Layer {
            weights: (0..weights.rows()).flat_map(|row| weights.row(row)).copied().collect(),
            biases: biases[..weights.columns()].to_vec(),
        };
        let activation = match self.activation {
            Activation::Selu => stored::Activation::Selu,
            Activation::Relu => stored::Activation::Relu,
        };
        stored::Network { activation, layers: self.layers.iter().map(layer).collect() }
    }

    pub(super) fn load(stored: &stored::Network, dimensions: Dimensions) -> Result<Self> {
        let (mut layers, mut inputs) = (Vec::new(), dimensions.features);
        for stored::Layer { weights, biases } in &stored.layers {
            let units = biases.len();
            require(units > 0 && inputs.checked_mul(units) == Some(weights.len()), "a layer")?;
            let mut layer = Layer::zeros(inputs, units);
            for (row, weights) in layer.weights.padded_rows_mut().zip(weights.chunks(units)) {
                row[..units].copy_from_slice(weights);
            }
            layer.biases[..units].copy_from_slice(biases);
            layers.push(layer);
            inputs = units;
        }
        let is_shallow = (1..=MOST_HIDDEN_LAYERS + 1).contains(&layers.len());
        require(is_shallow && inputs == dimensions.classes, "a network")?;
        let activation = match stored.activation {
            stored::Activation::Selu => Activation::Selu,
            stored::Activation::Relu => Activation::Relu,
        };
        Ok(Self { layers, activation, classes: dimensions.classes })
    }
}

/// Exponentials and quotients are taken a vector at a time, padding included.
fn softmax(sums: &mut Matrix, biases: &[f32]) {
    let classes = sums.columns();
    vectorized(
        #[inline(always)]
        move || {
            for row in sums.padded_rows_mut() {
                let logits = row[..classes].iter().zip(biases).map(|(sum, bias)| sum + bias);
                let highest = logits.fold(f32::MIN, |a, b| if b > a { b } else { a });
                for (sum, bias) in row[..classes].iter_mut().zip(biases) {
                    *sum = *sum + bias - highest;
                }
            }
            let is_class: Vec<_> = (0..biases.len()).map(|at| f32::from(at < classes)).collect();
            for row in sums.padded_rows_mut() {
                let lanes = row.as_chunks_mut::<LANES>().0.iter_mut();
                for (logits, is_class) in lanes.zip(is_class.as_chunks::<LANES>().0) {
                    for lane in 0..LANES {
                        logits[lane] = is_class[lane] * exp_of_negative(logits[lane]);
                    }
                }
            }
            for row in sums.padded_rows_mut() {
                let total: f32 = row[..classes].iter().sum();
                for odds in row.as_chunks_mut::<LANES>().0 {
                    *odds = odds.map(|odds| odds / total);
                }
            }
        },
    );
}

fn sum_columns(matrix: &Matrix, sums: &mut [f32]) {
    sums.fill(0.0);
    vectorized(
        #[inline(always)]
        || {
            let sums = sums.as_chunks_mut::<LANES>().0;
            for row in matrix.padded_rows() {
                for (sums, values) in sums.iter_mut().zip(row.as_chunks::<LANES>().0) {
                    *sums = std::array::from_fn(|lane| sums[lane] + values[lane]);
                }
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The log-loss of five rows, whose gradient is left in the pass.
    fn loss(network: &Network, inputs: &Matrix, pass: &mut Pass) -> f64 {
        pass.inputs().clone_from(inputs);
        let mut loss = 0.0;
        for (probabilities, label) in network.forward(pass).zip([0, 2, 1, 1, 0]) {
            loss -= f64::from(probabilities[label]).ln();
            probabilities[label] -= 1.0;
        }
        loss
    }

    #[test]
    fn the_gradient_is_the_slope_of_the_loss_and_the_padding_has_none() {
        for activation in [Activation::Selu, Activation::Relu] {
            let mut rng = Seed(1).rng();
            let mut network =
                Network::new(4, Shape { layers: 2, units: 18, activation }, 3, Seed(2));
            network.layers[2] = Layer::random(18, 3, Seed(3));
            let inputs = Matrix::from_fn(5, 4, |_, _| rng.unit() as f32 - 0.5);
            let mut pass = Pass::new(&network);
            let mut gradients = network.layers.clone();
            loss(&network, &inputs, &mut pass);
            network.backward(&mut pass, &mut gradients);
            for (depth, gradient) in gradients.iter().enumerate() {
                let all = gradient.weights.padded().iter().chain(&gradient.biases);
                for (place, &gradient) in all.enumerate() {
                    let [down, up] = [-1e-3, 1e-3].map(|step| {
                        let mut moved = network.clone();
                        let Layer { weights, biases, .. } = &mut moved.layers[depth];
                        *weights.padded_mut().iter_mut().chain(biases).nth(place).unwrap() += step;
                        loss(&moved, &inputs, &mut pass)
                    });
                    let slope = (up - down) / 2e-3;
                    assert!((slope - f64::from(gradient)).abs() < 2e-3, "{depth} {place}: {slope}");
                }
            }
            assert!(gradients[1].weights.padded_rows().all(|row| row[18..] == [0.0; 14]));
            assert!(gradients[1].biases[18..].iter().all(|&gradient| gradient == 0.0));
        }
    }
}
