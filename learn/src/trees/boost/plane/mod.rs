//! Boosting on a few hundred points in a plane, in two classes: the reference study's shape.
//!
//! The results are those of the general loop, bit for bit. But a tree there has about fifty nodes,
//! most of a handful of rows, and the time goes to mispredicted branches and to waiting for loads.
//! So values give way to ranks, small enough to travel with a row's target ([`grow`]) and to name a
//! set of rows in one cache line ([`route`]), and the folds of a search go through each stage side
//! by side, so that there is always independent work at hand.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod fit;
mod grow;
mod kernels;
mod node;
mod ranks;
mod route;

use super::{Boosting, Trees};
use crate::{Context, Prediction, Result, Seed};
use fit::{Fit, step_leaves};
use grow::Grove;
pub(super) use ranks::Plane;
use route::Router;

/// The most rows of a plane, held-out ones included.
const MOST_ROWS: usize = 512;

/// The most fits that go side by side. More would push one another out of the cache.
const MOST_FITS: usize = 5;

/// Boosts on each plane with its seed, and predicts its held-out rows. `kept` receives the trees, if
/// there is one plane.
pub(super) fn boost(
    boosting: &Boosting,
    jobs: &[(&Plane, Seed)],
    mut kept: Option<&mut Trees>,
    context: &Context,
) -> Result<Vec<Prediction>> {
    let (mut predictions, mut router) = (Vec::new(), Router::new());
    for jobs in jobs.chunk_by(|a, b| a.0.is_like(b.0)).flat_map(|alike| alike.chunks(MOST_FITS)) {
        let (axes, rows) = (&*jobs[0].0.axes, jobs.iter().map(|job| job.0.training.len()).sum());
        let mut grove = Grove::new(axes, jobs[0].0.keys(), rows, boosting.limits);
        let mut fits: Vec<_> =
            jobs.iter().map(|&(plane, seed)| Fit::new(boosting, plane, seed)).collect();
        for stage in 0..boosting.stages {
            context.check()?;
            grove.clear();
            for (tree, fit) in fits.iter_mut().enumerate() {
                fit.plant(stage, tree, &mut grove);
            }
            grove.grow();
            step_leaves(&mut fits, &grove, &mut router, boosting.learning_rate);
            if let Some(kept) = &mut kept {
                let forks = grove.forks(0);
                kept.push((axes.tree(forks), fits[0].steps(forks.len() + 1)));
            }
        }
        predictions.extend(fits.iter().map(Fit::predict_held_out));
    }
    Ok(predictions)
}
