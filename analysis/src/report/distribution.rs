//! How a measure is spread over each model's tasks: violins for scores, and boxes for times.

use serde::Serialize;

use super::Profile;
use crate::chart::{Ink, Palette, Rows, Scale};
use crate::page::Figure;
use crate::paired::Paired;
use crate::stats::{self, quantile};
use crate::words::{capital, score, seconds};

const DENSITY_POINTS: usize = 48;

/// Fewer values than this have no shape to show.
const MIN_VALUES: usize = 3;

#[derive(Serialize)]
pub(super) struct Distribution {
    model: String,
    n: usize,
    mean: f64,
    range: [f64; 2],
    /// The 5th and 95th percentiles.
    whiskers: [f64; 2],
    quartiles: [f64; 3],
    /// Values, and their density relative to its peak.
    #[serde(skip)]
    density: Vec<[f64; 2]>,
}

/// The best mean first.
pub(super) fn of_models(paired: &Paired) -> Vec<Distribution> {
    let distributions = paired.models.iter().filter_map(|model| {
        let mut values: Vec<f64> =
            paired.datasets.iter().filter_map(|&d| model.value(paired.quantity, d)).collect();
        values.sort_unstable_by(f64::total_cmp);
        let mean = stats::mean(values.iter().copied()).filter(|_| values.len() >= MIN_VALUES)?;
        let at = |share| quantile(&values, share);
        Some(Distribution {
            model: model.name.clone(),
            n: values.len(),
            mean,
            range: [0.0, 1.0].map(at),
            whiskers: [0.05, 0.95].map(at),
            quartiles: [0.25, 0.5, 0.75].map(at),
            density: density(&values),
        })
    });
    let mut distributions: Vec<Distribution> = distributions.collect();
    let sign = paired.quantity.sign();
    distributions.sort_by(|a, b| (sign * b.mean).total_cmp(&(sign * a.mean)));
    distributions
}

/// A Gaussian kernel estimate with Scott's bandwidth, on binned values, cut at the extremes.
fn density(sorted: &[f64]) -> Vec<[f64; 2]> {
    let low = sorted[0];
    let step = (sorted[sorted.len() - 1] - low) / (DENSITY_POINTS - 1) as f64;
    if !step.is_normal() {
        return Vec::new();
    }
    let mut counts = [0.0; DENSITY_POINTS];
    for value in sorted {
        counts[((value - low) / step).round() as usize] += 1.0;
    }
    let deviation = stats::variance(sorted).unwrap_or(0.0).sqrt();
    let bandwidth = (deviation * (sorted.len() as f64).powf(-0.2) / step).max(0.7);
    let height = |at: usize| -> f64 {
        let weight = |bin: usize| (-0.5 * (bin.abs_diff(at) as f64 / bandwidth).powi(2)).exp();
        counts.iter().enumerate().map(|(bin, count)| count * weight(bin)).sum()
    };
    let heights: Vec<f64> = (0..DENSITY_POINTS).map(height).collect();
    let peak = heights.iter().copied().fold(0.0, f64::max);
    heights.iter().enumerate().map(|(at, height)| [low + step * at as f64, height / peak]).collect()
}

pub(super) fn violins(profile: &Profile, palette: &Palette) -> Option<Figure> {
    let (shown, label) =
        (palette.shown(&profile.distributions, |spread| &spread.model), profile.measure.label());
    let scale = Scale::linear(&capital(label), shown.iter().flat_map(|(spread, _)| spread.range));
    let mut rows = Rows::new(
        &format!("Distribution of {label}"),
        scale,
        shown.iter().map(|(spread, _)| &spread.model),
    );
    for (row, (spread, ink)) in shown.iter().enumerate() {
        rows.violin(row, *ink, &spread.density, spread.quartiles);
    }
    let reading =
        format!("{}; the black line spans the middle half of the tasks.", medians(&shown, score)?);
    Some(Figure { chart: rows.finish(), reading })
}

pub(super) fn boxes(profile: &Profile, palette: &Palette) -> Option<Figure> {
    let (shown, label) =
        (palette.shown(&profile.distributions, |spread| &spread.model), profile.measure.label());
    let scale = Scale::seconds(label, shown.iter().flat_map(|(spread, _)| spread.whiskers));
    let mut rows = Rows::new(
        &format!("{} of a task", capital(label)),
        scale,
        shown.iter().map(|(spread, _)| &spread.model),
    );
    for (row, (spread, ink)) in shown.iter().enumerate() {
        rows.boxed(row, *ink, spread.whiskers, spread.quartiles);
    }
    let reading = format!(
        "{}; boxes span the quartiles, and whiskers 90% of the tasks.",
        medians(&shown, seconds)?
    );
    Some(Figure { chart: rows.finish(), reading })
}

fn medians(shown: &[(&Distribution, Ink)], format: fn(f64) -> String) -> Option<String> {
    let medians = || shown.iter().map(|(spread, _)| (spread.quartiles[1], &spread.model));
    let (low, high) = (
        medians().min_by(|a, b| a.0.total_cmp(&b.0))?,
        medians().max_by(|a, b| a.0.total_cmp(&b.0))?,
    );
    Some(format!(
        "The medians run from {} ({}) to {} ({})",
        format(low.0),
        low.1,
        format(high.0),
        high.1
    ))
}
