//! What the held-out rows say of the networks that did not learn from them.

use super::trainer::Rows;
use crate::learner::softmax;
use crate::{Context, Result};

/// Held-out rows, pooled over the networks.
pub(super) struct Validation<'a> {
    pub(super) rows: &'a Rows<'a>,
    /// The place of each among the training rows.
    pub(super) held_out: &'a [usize],
    /// Row after row.
    pub(super) probabilities: Vec<f32>,
}

impl Validation<'_> {
    /// The weighted sum of squared errors. On few rows it is steadier than the count of mistakes,
    /// and unlike the log-loss it is not ruled by the worst of them.
    pub(super) fn brier(&self) -> f64 {
        let error = |(probabilities, label, weight): (&[f32], usize, f64)| {
            let squares: f32 = probabilities.iter().map(|p| p * p).sum();
            weight * f64::from(squares - 2.0 * probabilities[label] + 1.0)
        };
        self.each_row().map(error).sum()
    }

    /// The factor for all logits, from 1/2 to 4, that minimises the log-loss. As in Platt's method,
    /// the labels are smoothed by one row, so that a few right answers do not pass for certainty.
    pub(super) fn inverse_temperature(&self, context: &Context) -> Result<f64> {
        if self.held_out.is_empty() {
            return Ok(1.0);
        }
        let (classes, doubt) = (self.rows.classes, 1.0 / (self.held_out.len() + 2) as f64);
        let logits: Vec<_> = self.probabilities.iter().map(|&p| libm::log(f64::from(p))).collect();
        let (mut low, mut high) = (0.5, 4.0);
        let mut scaled = vec![0.0; classes];
        // The loss is convex in the factor, so its slope changes sign once.
        for _ in 0..10 {
            context.check()?;
            let (factor, mut slope) = ((low + high) / 2.0, 0.0);
            for (logits, (_, label, weight)) in logits.chunks_exact(classes).zip(self.each_row()) {
                for (scaled, logit) in scaled.iter_mut().zip(logits) {
                    *scaled = factor * logit;
                }
                softmax(&mut scaled[..]);
                scaled[label] -= 1.0 - doubt;
                let errors = scaled.iter().map(|p| p - doubt / classes as f64);
                slope +=
                    weight * errors.zip(logits).map(|(error, logit)| error * logit).sum::<f64>();
            }
            if slope < 0.0 { low = factor } else { high = factor }
        }
        Ok((low + high) / 2.0)
    }

    /// The probabilities, label and weight of each row.
    fn each_row(&self) -> impl Iterator<Item = (&[f32], usize, f64)> {
        let Rows { labels, weights, classes, .. } = self.rows;
        let rows = self.probabilities.chunks_exact(*classes).zip(self.held_out);
        rows.map(|(probabilities, &row)| (probabilities, labels[row] as usize, weights[row]))
    }
}
