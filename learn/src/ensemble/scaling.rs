//! Temperature scaling that can also fall back on the classes' shares π:
//!
//! ```text
//! p(c) ∝ exp(slope · z(c) + pull · log π(c))
//! ```
//!
//! z is a log-probability, or a decision value. The log-loss is convex in the two numbers, and a
//! ridge keeps them at (1, 0), where nothing changes, unless the rows say otherwise.
//!
//! A rule for costs has a scaling of its own, with a bias for each class. This one is fitted to
//! every candidate of an ensemble, so it keeps to two numbers, which leave less room for luck.

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use super::Sample;
use crate::simd::{exp_in_place, log_of_normal, vectorized};

/// An unlucky model is neither believed in reverse nor silenced, as either would turn its bad luck
/// into a better score.
const LEAST_SLOPE: f64 = 0.05;
const MOST_STEPS: usize = 25;
/// Newton's method stops once a step would gain less than this, in units of one row's log-loss.
const LEAST_GAIN: f64 = 0.01;
/// No model is trusted to tell probabilities below this apart.
const LOWEST_FLOOR: f64 = 1e-9;
/// A class that a model never met has the lowest decision value that there is.
const WIDEST_DECISION: f64 = 1e6;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Scaling {
    link: Link,
    slope: f64,
    pull: f64,
}

/// From a score to z.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Link {
    /// A forest or a vote says 0 where it means less than its least step.
    Log {
        floor: f64,
    },
    Linear {
        factor: f64,
    },
}

/// The penalised loss at one point, with its gradient and its Hessian's upper triangle.
struct Local {
    loss: f64,
    gradient: [f64; 2],
    hessian: [f64; 3],
}

impl Scaling {
    pub(super) const fn neutral(is_probability: bool) -> Self {
        let link = if is_probability {
            Link::Log { floor: LOWEST_FLOOR }
        } else {
            Link::Linear { factor: 1.0 }
        };
        Self { link, slope: 1.0, pull: 0.0 }
    }

    /// `scores` are those of the sample's rows.
    pub(super) fn fit(
        scores: ArrayView2<f64>,
        is_probability: bool,
        ridge: f64,
        sample: &Sample,
    ) -> Self {
        let link = Link::of(scores, is_probability);
        let (logits, log_priors) = (link.apply(scores), logs(&sample.priors));
        let mut here = Self { link, slope: 1.0, pull: 0.0 };
        let (mut local, mut length) = (here.local(&logits, &log_priors, ridge, sample), 1.0);
        for _ in 0..MOST_STEPS {
            let Local { gradient: [g, h], hessian: [a, b, c], .. } = local;
            let step = [(c * g - b * h) / (a * c - b * b), (a * h - b * g) / (a * c - b * b)];
            if (step[0] * g + step[1] * h) / 2.0 < LEAST_GAIN {
                break;
            }
            let slope = (here.slope - length * step[0]).max(LEAST_SLOPE);
            let there = Self { link, slope, pull: here.pull - length * step[1] };
            let tried = there.local(&logits, &log_priors, ridge, sample);
            if tried.loss < local.loss {
                (here, local, length) = (there, tried, (2.0 * length).min(1.0));
            } else {
                length /= 4.0;
            }
        }
        here
    }

    pub(super) fn apply(self, scores: ArrayView2<f64>, priors: &[f64]) -> Array2<f64> {
        let cells = self.softmax(self.link.apply(scores), &logs(priors));
        Array2::from_shape_vec(scores.dim(), cells).expect("there is a cell for each score")
    }

    pub(super) fn is_sound(self) -> bool {
        let (Link::Log { floor: number } | Link::Linear { factor: number }) = self.link;
        (LOWEST_FLOOR..=1e9).contains(&number) && self.slope.abs().max(self.pull.abs()) < 1e9
    }

    fn softmax(self, mut cells: Vec<f64>, log_priors: &[f64]) -> Vec<f64> {
        for row in cells.chunks_exact_mut(log_priors.len()) {
            let mut highest = f64::NEG_INFINITY;
            for (cell, log_prior) in row.iter_mut().zip(log_priors) {
                *cell = self.slope * *cell + self.pull * log_prior;
                highest = highest.max(*cell);
            }
            row.iter_mut().for_each(|cell| *cell -= highest);
        }
        exp_in_place(&mut cells);
        for row in cells.chunks_exact_mut(log_priors.len()) {
            let sum: f64 = row.iter().sum();
            row.iter_mut().for_each(|cell| *cell /= sum);
        }
        cells
    }

    fn local(self, logits: &[f64], log_priors: &[f64], ridge: f64, sample: &Sample) -> Local {
        let (classes, off) = (log_priors.len(), [self.slope - 1.0, self.pull]);
        let (mut gradient, mut hessian) = (off.map(|off| ridge * off), [ridge, 0.0, ridge]);
        let probabilities = self.softmax(logits.to_vec(), log_priors);
        let rows = logits.chunks_exact(classes).zip(probabilities.chunks_exact(classes));
        let mut likelihoods = Vec::with_capacity(sample.rows.len());
        for ((z, p), (&label, weight)) in rows.zip(sample.labels.iter().zip(&sample.weights)) {
            // The moments, under p, of each class's two features less the true class's.
            let (label, mut m) = (label as usize, [0.0; 5]);
            for class in 0..classes {
                let (u, v) = (z[class] - z[label], log_priors[class] - log_priors[label]);
                let (pu, pv) = (p[class] * u, p[class] * v);
                m = [m[0] + pu, m[1] + pv, m[2] + pu * u, m[3] + pu * v, m[4] + pv * v];
            }
            gradient = [gradient[0] + weight * m[0], gradient[1] + weight * m[1]];
            hessian[0] += weight * (m[2] - m[0] * m[0]);
            hessian[1] += weight * (m[3] - m[0] * m[1]);
            hessian[2] += weight * (m[4] - m[1] * m[1]);
            likelihoods.push(p[label].max(f64::MIN_POSITIVE));
        }
        let penalty = ridge / 2.0 * (off[0] * off[0] + off[1] * off[1]);
        Local { loss: sample.loss(&mut likelihoods) + penalty, gradient, hessian }
    }
}

impl Link {
    fn of(scores: ArrayView2<f64>, is_probability: bool) -> Self {
        if is_probability {
            let least = scores.iter().copied().filter(|&p| p > 0.0).fold(0.1, f64::min);
            return Self::Log { floor: (least / 2.0).max(LOWEST_FLOOR) };
        }
        let sizes = scores.iter().map(|it| it.abs()).filter(|&size| size < WIDEST_DECISION);
        let size = crate::mean(sizes).unwrap_or(1.0);
        Self::Linear { factor: 1.0 / size.max(1.0 / WIDEST_DECISION) }
    }

    fn apply(self, scores: ArrayView2<f64>) -> Vec<f64> {
        let mut cells = scores.as_standard_layout().into_owned().into_raw_vec_and_offset().0;
        vectorized(
            #[inline(always)]
            || match self {
                Self::Log { floor } => {
                    cells.iter_mut().for_each(|p| *p = log_of_normal(p.max(floor)));
                }
                Self::Linear { factor } => {
                    let limit = WIDEST_DECISION;
                    cells.iter_mut().for_each(|z| *z = z.clamp(-limit, limit) * factor);
                }
            },
        );
        cells
    }
}

fn logs(priors: &[f64]) -> Vec<f64> {
    priors.iter().copied().map(libm::log).collect()
}
