//! Rounds points to a grid of 16-bit codes, on which distances are cheap and nearly right.
//!
//! A point is first moved into a box, which brings no two points further apart, and then to the
//! nearest node, which is its *residual* away. So by the triangle inequality, in steps of the grid,
//!
//! ```text
//! distance(codes of a, codes of b) ≤ distance(a, b) + residual(a) + residual(b).
//! ```
//!
//! That holds for any box. One that leaves out the outliers only has finer steps.

use ndarray::{ArrayView2, s};

use super::Metric;

/// The box is that of about this many points, less the outermost of them on each side.
const SAMPLE: usize = 1024;
const OUTERMOST: usize = 2;

/// In a smaller box, underflow could spoil the exact sums by more than a step.
const LEAST_DIAMETER: f64 = 1e-100;

pub(super) struct Grid {
    metric: Metric,
    /// Steps to a unit of the features.
    scale: f64,
    /// For each feature, the value of code 0, and the highest code.
    axes: Vec<(f64, f64)>,
}

impl Grid {
    /// `None` if nearly all points are the same.
    pub(super) fn new(points: ArrayView2<f64>, metric: Metric) -> Option<Self> {
        let sample = points.slice(s![..;points.nrows().div_ceil(SAMPLE), ..]);
        let (last, outermost) = (sample.nrows() - 1, OUTERMOST.min((sample.nrows() - 1) / 2));
        let sides: Vec<_> = (sample.columns().into_iter())
            .map(|feature| {
                let mut values = feature.to_vec();
                [outermost, last - outermost]
                    .map(|rank| *values.select_nth_unstable_by(rank, f64::total_cmp).1)
            })
            .collect();
        let diameter = metric.length(sides.iter().map(|[low, high]| high - low));
        // No sum over the codes of two points then overflows its lane.
        let steps = match metric {
            Metric::Manhattan => f64::from(u16::MAX),
            Metric::Euclidean => f64::from(i16::MAX),
        };
        let scale = (steps - 1.0) / diameter;
        let axes = sides.iter().map(|&[low, high]| (low, ((high - low) * scale).floor())).collect();
        (diameter >= LEAST_DIAMETER).then_some(Self { metric, scale, axes })
    }

    /// Writes a code for each feature, and returns the residual.
    pub(super) fn encode(&self, point: &[f64], codes: &mut [u16]) -> f64 {
        let features = point.iter().zip(&self.axes).zip(codes);
        self.metric.length(features.map(|((value, &(low, highest)), code)| {
            let steps = ((value - low) * self.scale).clamp(0.0, highest);
            *code = (steps + 0.5) as u16;
            steps - f64::from(*code)
        }))
    }

    /// The greatest sum between the codes of two points whose own sum is at most `sum`.
    pub(super) fn limit(&self, sum: f64, residuals: f64) -> i32 {
        // One more step covers all rounding, which is below 10⁻⁶ steps inside the box.
        let steps = self.metric.distance(sum) * self.scale + residuals + 1.0;
        self.metric.term(steps) as i32
    }
}
