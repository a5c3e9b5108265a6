//! Running totals of the JSON columns, for one model on one source.

use std::collections::BTreeMap;

use bakeoff_shared::{Curves, TaskRow};
use serde::de::DeserializeOwned;

use crate::confusion::ConfusionMatrix;

#[derive(Default)]
pub(crate) struct Detail {
    /// For a file, summed over its `repetitions`.
    pub(crate) confusion: ConfusionMatrix,
    pub(crate) repetitions: u64,
    pub(crate) roc: MeanCurve,
    pub(crate) precision_recall: MeanCurve,
    pub(crate) accuracy_over_time: MeanCurve,
    /// Each feature's sum of importances, and their number.
    pub(crate) importance: BTreeMap<String, (f64, u64)>,
}

impl Detail {
    pub(super) fn add_counts(&mut self, counts: &ConfusionMatrix) {
        self.confusion.add(counts);
        self.repetitions += 1;
    }

    pub(super) fn add_curves_and_importance(&mut self, row: &TaskRow) {
        if let Some(curves) = parse::<Curves>(row.curves) {
            self.roc.add(&curves.roc);
            self.precision_recall.add(&curves.precision_recall);
            self.accuracy_over_time.add(&curves.accuracy_over_time);
        }
        for (feature, loss) in parse::<BTreeMap<String, f64>>(row.importance).unwrap_or_default() {
            let (sum, count) = self.importance.entry(feature).or_default();
            *sum += loss;
            *count += 1;
        }
    }
}

/// The vertical average of curves, at evenly spaced places along the first of them.
#[derive(Default)]
pub(crate) struct MeanCurve {
    /// x, the sum of y, and the number of curves that reach x.
    places: Vec<[f64; 3]>,
}

impl MeanCurve {
    fn add(&mut self, curve: &[[f32; 2]]) {
        let mut curve: Vec<[f64; 2]> = curve.iter().map(|point| point.map(f64::from)).collect();
        curve.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let (Some(&[first, _]), Some(&[last, _])) = (curve.first(), curve.last()) else { return };
        if self.places.is_empty() {
            let steps = Curves::MAX_POINTS - 1;
            let x = |step| (first + (last - first) * step as f64 / steps as f64).min(last);
            self.places = (0..=steps).map(|step| [x(step), 0.0, 0.0]).collect();
        }
        for [x, sum, count] in self.places.iter_mut().filter(|place| place[0] <= last) {
            let after = curve.partition_point(|point| point[0] <= *x);
            let [x0, y0] = curve[after.saturating_sub(1)];
            *sum += match curve.get(after) {
                Some([x1, y1]) if after > 0 => y0 + (y1 - y0) * (*x - x0) / (x1 - x0),
                _ => y0,
            };
            *count += 1.0;
        }
    }

    pub(crate) fn points(&self) -> Vec<[f64; 2]> {
        self.places.iter().map(|&[x, sum, count]| [x, sum / count]).collect()
    }
}

fn parse<T: DeserializeOwned>(json: Option<&str>) -> Option<T> {
    serde_json::from_str(json?).ok()
}
