//! The search for a model's parameters: which candidates to try, and which of them wins.

mod folds;
mod pareto;
mod parzen;
mod shortcut;
mod space;
mod tpe;
mod validation;

pub(crate) use folds::Folds;
pub(crate) use shortcut::{Fold, Outcome, Shortcut, fold_by_fold, sharing};
pub(crate) use validation::CrossValidation;

use crate::{Context, Direction, Error, Measure, Method, Params, PipelineSpec, Result, Seed};
use space::{Point, Space};
use tpe::Tpe;

/// Candidates with their score on each objective.
type ScoredCandidates = Vec<(Params, Vec<f64>)>;

/// Gives each candidate's score on each objective, or its failure.
type Score<'a> = &'a dyn Fn(&[Params]) -> Result<Vec<Result<Vec<f64>>>>;

/// The most candidates that are scored at once.
const BATCH: usize = 256;

struct Trial {
    point: Point,
    /// The scores, signed so that more is better; or why the learner failed.
    gains: Result<Vec<f64>, String>,
}

/// The winner, and with several objectives the Pareto set. As in scikit-learn, a candidate on
/// which the learner fails cannot win, and the search fails only if all do.
pub(crate) fn search(
    spec: &PipelineSpec,
    score: Score,
    seed: Seed,
    context: &Context,
) -> Result<(Params, ScoredCandidates)> {
    let (space, search) = (Space::new(spec), &spec.search);
    let signed = |scores: &[f64]| -> Vec<f64> {
        let scores = scores.iter().zip(&search.objectives);
        let sign = |(&score, measure): (&f64, &Measure)| match measure.direction() {
            Direction::Higher => score,
            Direction::Lower => -score,
        };
        scores.map(sign).collect()
    };
    let try_out = |points: &[Point], trials: &mut Vec<Trial>| {
        let candidates: Vec<_> = points.iter().map(|point| space.params(point)).collect();
        for (point, scores) in points.iter().zip(score(&candidates)?) {
            let gains = match scores {
                Ok(scores) => Ok(signed(&scores)),
                Err(Error::Failed(cause)) => Err(cause),
                Err(error) => return Err(error),
            };
            trials.push(Trial { point: point.clone(), gains });
        }
        Ok(())
    };

    let mut rng = seed.rng();
    let points = match search.method {
        Method::Grid => space.grid(),
        Method::Random => space.draw(search.candidates, &mut rng),
        Method::Tpe => space.draw(search.candidates.min(tpe::RANDOM_START), &mut rng),
    };
    let mut trials = Vec::new();
    for batch in points.chunks(BATCH) {
        try_out(batch, &mut trials)?;
    }
    if search.method == Method::Tpe {
        let mut tpe = Tpe::new(&space.dimensions);
        while trials.len() < search.candidates.min(spec.grid_size().unwrap_or(usize::MAX)) {
            context.check()?;
            try_out(&[tpe.propose(&trials, &mut rng)], &mut trials)?;
        }
    }

    let front = pareto::front(&trials);
    let Some(winner) = pareto::compromise(&front) else {
        let cause = trials.into_iter().find_map(|trial| trial.gains.err()).unwrap_or_default();
        return Err(Error::Failed(format!("every candidate failed; the first: {cause}")));
    };
    let recorded = front.iter().filter(|_| search.objectives.len() > 1);
    let recorded = recorded.map(|(point, gains)| (space.params(point), signed(gains)));
    Ok((space.params(winner), recorded.collect()))
}
