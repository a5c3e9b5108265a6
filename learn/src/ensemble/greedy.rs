//! Forward selection with replacement.

use ndarray::Array2;

use super::Sample;

/// So the least weight is 1 in 20.
const STEPS: usize = 20;

/// The chosen models with their weights, the heaviest first. Their prices add up to at most 1.
pub(super) fn select(
    probabilities: &[Array2<f64>],
    price: impl Fn(usize) -> f64,
    sample: &Sample,
) -> Vec<(usize, f64)> {
    let likelihoods: Vec<_> = probabilities.iter().map(|it| sample.likelihoods(it)).collect();
    let (mut counts, mut left) = (vec![0_u32; likelihoods.len()], 1.0);
    let (mut sums, mut trial) = (vec![0.0; sample.rows.len()], vec![0.0; sample.rows.len()]);
    let mut best = (f64::INFINITY, Vec::<(usize, f64)>::new());
    for step in 1..=STEPS {
        let share = 1.0 / step as f64;
        let loss_with = |model: usize| {
            for ((mean, sum), own) in trial.iter_mut().zip(&sums).zip(&likelihoods[model]) {
                *mean = (sum + own) * share;
            }
            (sample.loss(&mut trial), model)
        };
        let affordable = (0..counts.len()).filter(|&it| counts[it] > 0 || price(it) <= left);
        let Some((loss, model)) = affordable.map(loss_with).min_by(|a, b| a.0.total_cmp(&b.0))
        else {
            break;
        };
        if counts[model] == 0 {
            left -= price(model);
        }
        counts[model] += 1;
        for (sum, own) in sums.iter_mut().zip(&likelihoods[model]) {
            *sum += own;
        }
        if step == 1 || loss < best.0 {
            let chosen = counts.iter().enumerate().filter(|&(_, &count)| count > 0);
            best =
                (loss, chosen.map(|(it, &count)| (it, f64::from(count) / step as f64)).collect());
        }
    }
    best.1.sort_by(|a, b| b.1.total_cmp(&a.1));
    best.1
}
