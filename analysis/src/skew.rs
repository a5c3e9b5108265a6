//! How each metric responds to class skew alone, while the classifier stays as good as it was.

use std::fmt;

use bakeoff_shared::learn::Measure;
use serde::Serialize;

use crate::chart::{Ink, Plot, Scale};
use crate::page::{Block, Figure, Page};
use crate::quantity::Quantity;
use crate::text_table::TextTable;
use crate::words::{capital, number, score, short};

const POINTS: u64 = 10_000;

/// Negatives for each positive.
const RATIOS: [f64; 13] = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0];

/// The share of each class that the classifier mislabels.
const ERRORS: [f64; 8] = [0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 0.8, 0.99];

/// The one of [`ERRORS`] that the summary shows.
const EXAMPLE: usize = 2;

const METRICS: [Measure; 9] = [
    Measure::ACCURACY,
    Measure::PRECISION,
    Measure::RECALL,
    Measure::F1,
    Measure::KAPPA,
    Measure::LABEL_AUC,
    Measure::LABEL_RMSE,
    Measure::LABEL_MSE,
    Measure::LABEL_LOG_LOSS,
];

/// Displays as a summary table, and serialises with every number.
#[derive(Serialize)]
pub struct Skew {
    points: u64,
    ratios: &'static [f64],
    errors: &'static [f64],
    metrics: Vec<Response>,
}

#[derive(Serialize)]
struct Response {
    metric: Quantity,
    /// By error, then by ratio.
    values: [[f64; RATIOS.len()]; ERRORS.len()],
}

impl Skew {
    pub fn compute() -> Self {
        let response = |metric: Measure| {
            let value =
                |error, ratio| metric.of_counts(&confusion(ratio, error)).unwrap_or(f64::NAN);
            Response {
                metric: metric.into(),
                values: ERRORS.map(|error| RATIOS.map(|ratio| value(error, ratio))),
            }
        };
        Self {
            points: POINTS,
            ratios: &RATIOS,
            errors: &ERRORS,
            metrics: METRICS.map(response).into(),
        }
    }

    /// One page that needs no other file and no network.
    pub fn html(&self) -> String {
        let method = format!(
            "Each line is a classifier that mislabels a fixed share of both classes, on {} points. Only the ratio of \
             the classes changes along it, so a metric whose line bends is measuring the data as well as the classifier.",
            number(POINTS)
        );
        let blocks = vec![
            Block::Text(method),
            Block::Table("skew".into(), self.table()),
            Block::Figures(self.metrics.iter().map(Response::figure).collect()),
        ];
        let page = Page {
            title: "Metrics under class skew".into(),
            subtitle: "The same classifier, from 100 positives for each negative to the reverse"
                .into(),
            metrics: Vec::new(),
            sections: vec![("Responses", blocks)],
        };
        page.html()
    }

    fn table(&self) -> TextTable {
        let shown = || (0..RATIOS.len()).step_by(3);
        let title = format!(
            "Mislabelling {} of each class, by negatives for each positive",
            ERRORS[EXAMPLE]
        );
        let mut table = TextTable::new(
            title,
            ["Metric".into()].into_iter().chain(shown().map(|at| short(RATIOS[at]))),
        );
        for Response { metric, values } in &self.metrics {
            table.push(
                [capital(metric.label())]
                    .into_iter()
                    .chain(shown().map(|at| score(values[EXAMPLE][at]))),
            );
        }
        table
    }
}

impl fmt::Display for Skew {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.table().fmt(f)
    }
}

impl Response {
    fn figure(&self) -> Figure {
        let label = capital(self.metric.label());
        let y = Scale::linear(&label, self.values.into_iter().flatten());
        let mut plot = Plot::new(
            &format!("{label} against skew"),
            Scale::log("Negatives for each positive", RATIOS),
            y,
        );
        for (index, (error, values)) in ERRORS.iter().zip(self.values).enumerate() {
            let points: Vec<_> = RATIOS
                .into_iter()
                .zip(values)
                .map(|(ratio, value)| ([ratio, value], None))
                .collect();
            plot.estimates(
                &format!("{error} mislabelled"),
                Ink::ramp(index, ERRORS.len()),
                0.0,
                &points,
            );
        }
        let example = self.values[EXAMPLE].into_iter();
        let (low, high) = (
            example.clone().fold(f64::INFINITY, f64::min),
            example.fold(f64::NEG_INFINITY, f64::max),
        );
        // Counts are whole numbers, which alone moves a metric by about a hundredth of its size.
        let verdict =
            if high - low < 0.02 * high { "Skew does not move it" } else { "Skew moves it" };
        let reading = format!(
            "{verdict}: with {} mislabelled, it lies between {} and {}.",
            ERRORS[EXAMPLE],
            score(low),
            score(high)
        );
        Figure { chart: plot.finish(), reading }
    }
}

/// True negatives, false positives, false negatives and true positives.
fn confusion(ratio: f64, error: f64) -> [u64; 4] {
    let positives = (POINTS as f64 / (1.0 + ratio)).round() as u64;
    let negatives = POINTS - positives;
    let [false_alarms, misses] =
        [negatives, positives].map(|size| (size as f64 * error).round() as u64);
    [negatives - false_alarms, false_alarms, misses, positives - misses]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_class_is_mislabelled_in_the_same_share() {
        assert_eq!(confusion(1.0, 0.2), [4000, 1000, 1000, 4000]);
        assert_eq!(confusion(100.0, 0.1), [8911, 990, 10, 89]);
    }

    #[test]
    fn skew_moves_only_precision_f1_and_kappa() {
        let metrics = Skew::compute().metrics;
        let moved =
            metrics.iter().filter(|response| response.figure().reading.starts_with("Skew moves"));
        assert_eq!(
            moved.map(|response| response.metric.name()).collect::<Vec<_>>(),
            ["precision", "f1", "kappa"]
        );
    }
}
