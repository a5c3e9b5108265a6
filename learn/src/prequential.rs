//! Test, then train: each row is predicted by a model of all the rows before it.

use std::time::{Duration, Instant};

use ndarray::{Array2, ArrayView1, Axis};

use crate::examples::check_finite;
use crate::steps::RunningEncoder;
use crate::{Context, Error, Estimator, Examples, Extras, Params, Prediction, Result, Scores};

/// What a pass over the rows gave.
pub struct Streamed {
    pub prediction: Prediction,
    pub params: Params,
    /// The part of the pass that went to predicting; the rest went to learning.
    pub predicting: Duration,
}

impl Estimator<'_> {
    /// Preprocessing keeps running statistics, which take in a row only once it is predicted.
    pub fn prequential(&self, examples: &Examples, context: &Context) -> Result<Streamed> {
        let params = self.spec.base_params();
        let steps = self.steps(examples, Extras::default(), &params)?;
        let mut encoder = steps.encodes.then(|| RunningEncoder::new(steps, &examples.categories()));
        let width = encoder.as_ref().map_or(examples.x.ncols(), RunningEncoder::width);
        let is_plain = self.spec.allows_online();
        let online = self.learner(&params)?.online(width, examples.classes).filter(|_| is_plain);
        let mut model = online.ok_or_else(|| {
            Error::Failed("this model cannot learn one row at a time; use another protocol".into())
        })?;

        let mut labels = Vec::with_capacity(examples.y.len());
        let mut scores = Array2::zeros((examples.y.len(), examples.classes));
        let mut kind: fn(_) -> _ = Scores::Probabilities;
        let mut features = Vec::with_capacity(width);
        let mut predicting = Duration::ZERO;
        for (at, (row, &label)) in examples.x.rows().into_iter().zip(examples.y).enumerate() {
            context.check()?;
            let start = Instant::now();
            encode(encoder.as_ref(), row, &mut features)?;
            let answer =
                model.predict(ArrayView1::from(&features).insert_axis(Axis(0)), context)?;
            predicting += start.elapsed();
            answer.check(1, examples.classes)?;
            labels.extend(answer.labels);
            scores.row_mut(at).assign(&answer.scores.values().row(0));
            if let Scores::Decisions(_) = answer.scores {
                kind = Scores::Decisions;
            }

            if let Some(encoder) = &mut encoder {
                encoder.observe(row);
                encode(Some(encoder), row, &mut features)?;
            }
            model.learn(&features, label);
        }
        let params = self.spec.recorded(params, examples.is_scaled());
        Ok(Streamed { prediction: Prediction { labels, scores: kind(scores) }, params, predicting })
    }
}

fn encode(
    encoder: Option<&RunningEncoder>,
    row: ArrayView1<f64>,
    features: &mut Vec<f64>,
) -> Result<()> {
    features.clear();
    match encoder {
        Some(encoder) => encoder.encode(row, features),
        None => features.extend(row),
    }
    check_finite(features)
}
