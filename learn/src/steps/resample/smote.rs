//! SMOTE (Chawla and others, 2002): each new row lies at a random point between a random row of its
//! class and one of the five rows of that class that are nearest to it.

use ndarray::Array2;

use super::{Draw, Fit, Step, is_category, topped_up};
use crate::models::nearest_others;
use crate::{Context, Result, Seed, Training, mean, select_rows};

const NEIGHBOURS: usize = 5;

pub(crate) const STEP: Step = Step::new(
    "smote",
    "New rows are made between neighbours until each class is as large as the largest",
    Fit::Resample(Some(smote)),
);

fn smote(
    training: Training,
    categories: &[Option<usize>],
    seed: Seed,
    context: &Context,
) -> Result<Vec<Draw>> {
    let mut rng = seed.rng();
    topped_up(training, |rows, lacking| {
        let k = NEIGHBOURS.min(rows.len() - 1);
        if k == 0 {
            return Ok(vec![Draw::copy(rows[0]); lacking]);
        }
        let points = measurable(select_rows(training.x, rows), categories);
        let neighbours = nearest_others(points.view(), k, context)?;
        let draw = |_| {
            let from = rng.below(rows.len());
            let to = neighbours[from][rng.below(k)];
            Draw { row: rows[from], towards: Some((rows[to], rng.unit())) }
        };
        Ok((0..lacking).map(draw).collect())
    })
}

/// For distances, a gap is at its class's mean, and the codes of categories count for nothing.
fn measurable(mut points: Array2<f64>, categories: &[Option<usize>]) -> Array2<f64> {
    for (at, mut column) in points.columns_mut().into_iter().enumerate() {
        if is_category(categories, at) {
            column.fill(0.0);
        }
        let centre = mean(column.iter().copied().filter(|value| !value.is_nan())).unwrap_or(0.0);
        column.mapv_inplace(|value| if value.is_nan() { centre } else { value });
    }
    points
}
