//! Random over-sampling, with replacement, and random under-sampling, without.

use super::{Draw, Fit, Step, rows_by_class, topped_up};
use crate::{Context, Result, Seed, Training};

pub(crate) const OVER: Step = Step::new(
    "over",
    "Random rows are repeated until each class is as large as the largest",
    Fit::Resample(Some(over)),
);

pub(crate) const UNDER: Step = Step::new(
    "under",
    "Random rows are dropped until each class is as small as the smallest",
    Fit::Resample(Some(under)),
);

fn over(training: Training, _: &[Option<usize>], seed: Seed, _: &Context) -> Result<Vec<Draw>> {
    let mut rng = seed.rng();
    topped_up(training, |rows, lacking| {
        Ok((0..lacking).map(|_| Draw::copy(rows[rng.below(rows.len())])).collect())
    })
}

fn under(training: Training, _: &[Option<usize>], seed: Seed, _: &Context) -> Result<Vec<Draw>> {
    let (classes, mut rng) = (rows_by_class(training), seed.rng());
    let smallest = classes.iter().map(Vec::len).min().unwrap_or(0);
    let mut draws = Vec::new();
    for mut rows in classes {
        rng.shuffle(&mut rows);
        draws.extend(rows.into_iter().take(smallest).map(Draw::copy));
    }
    Ok(draws)
}
