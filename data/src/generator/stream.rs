//! Random numbers with the same bits on every platform: one ChaCha stream per purpose.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

/// Separate streams let one parameter change without disturbing what the others drew.
/// The numbers are frozen.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Covariance = 0,
    Placement = 1,
    Order = 2,
    Points = 3,
    Tails = 4,
    Noise = 5,
    Irrelevant = 6,
    LabelNoise = 7,
}

/// Which of a population's independent samples a stream serves. The numbers are frozen.
#[derive(Clone, Copy)]
pub(super) enum Draw {
    Main = 0,
    Fresh = 1,
    MonteCarlo = 2,
}

pub(super) struct Stream {
    bits: ChaCha8Rng,
    spare_normal: Option<f64>,
}

impl Stream {
    pub(super) fn new(seed: u64, draw: Draw, purpose: Purpose) -> Self {
        let mut bits = ChaCha8Rng::seed_from_u64(seed);
        bits.set_stream((draw as u64) << 32 | purpose as u64);
        Self { bits, spare_normal: None }
    }

    /// Uniform in [0, 1).
    pub(super) fn unit(&mut self) -> f64 {
        (self.bits.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub(super) fn uniform(&mut self, [low, high]: [f64; 2]) -> f64 {
        low + (high - low) * self.unit()
    }

    /// Uniform in `0..bound`, with a bias below `bound` / 2⁶⁴.
    pub(super) fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.bits.next_u64()) * bound as u128) >> 64) as usize
    }

    /// Uniform in `0..bound`, but never `taken`.
    pub(super) fn other_than(&mut self, taken: usize, bound: usize) -> usize {
        (taken + 1 + self.below(bound - 1)) % bound
    }

    pub(super) fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// Standard normal, by Marsaglia's polar method.
    pub(super) fn normal(&mut self) -> f64 {
        if let Some(spare) = self.spare_normal.take() {
            return spare;
        }
        loop {
            let (u, v) = (self.uniform([-1.0, 1.0]), self.uniform([-1.0, 1.0]));
            let square = u * u + v * v;
            if square > 0.0 && square < 1.0 {
                let scale = (-2.0 * libm::log(square) / square).sqrt();
                self.spare_normal = Some(v * scale);
                return u * scale;
            }
        }
    }

    pub(super) fn chi_squared(&mut self, df: f64) -> f64 {
        2.0 * self.gamma(df / 2.0)
    }

    /// Marsaglia and Tsang (2000).
    fn gamma(&mut self, shape: f64) -> f64 {
        if shape < 1.0 {
            return self.gamma(shape + 1.0) * libm::pow(1.0 - self.unit(), 1.0 / shape);
        }
        let d = shape - 1.0 / 3.0;
        loop {
            let x = self.normal();
            let root = 1.0 + x / (9.0 * d).sqrt();
            let v = root * root * root;
            if v > 0.0 && libm::log(self.unit()) < 0.5 * x * x + d - d * v + d * libm::log(v) {
                return d * v;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samplers_hit_the_tabulated_quantiles() {
        let mut stream = Stream::new(1, Draw::Main, Purpose::Points);
        let mut assert_95th = |quantile: f64, draw: fn(&mut Stream) -> f64| {
            let below = (0..50_000).filter(|_| draw(&mut stream) < quantile).count();
            assert!((below as f64 / 50_000.0 - 0.95).abs() < 0.004, "{quantile}: {below}");
        };
        assert_95th(1.644_854, Stream::normal);
        assert_95th(3.841_459, |stream| stream.chi_squared(1.0));
        assert_95th(11.070_498, |stream| stream.chi_squared(5.0));
    }
}
