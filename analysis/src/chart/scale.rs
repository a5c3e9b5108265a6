//! An axis: its label, its range and its ticks.

use crate::words::{self, capital};

pub(crate) struct Scale {
    pub(super) label: String,
    logarithmic: bool,
    /// After the logarithm, if there is one.
    range: [f64; 2],
    format: fn(f64) -> String,
}

impl Scale {
    /// Covers the values, with a little room at each end.
    pub(crate) fn linear(label: &str, values: impl IntoIterator<Item = f64>) -> Self {
        Self::exact(label, padded(values))
    }

    pub(crate) fn exact(label: &str, range: [f64; 2]) -> Self {
        Self { label: label.to_owned(), logarithmic: false, range, format: tick_text }
    }

    /// From 0 to 1.
    pub(crate) fn shares(label: &str) -> Self {
        Self::exact(label, [0.0, 1.0])
    }

    /// From zero, and long enough for its ticks to be whole numbers.
    pub(crate) fn counts(label: &str, most: usize) -> Self {
        Self::exact(label, [0.0, 1.05 * most.max(4) as f64])
    }

    /// Covers the values that are positive.
    pub(crate) fn log(label: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let [low, high] = padded(values.into_iter().map(f64::log10));
        // Half a decade is sure to hold a tick.
        let widening = (0.5 - (high - low)).max(0.0) / 2.0;
        let range = [low - widening, high + widening];
        Self { logarithmic: true, ..Self::exact(&format!("{label} (log scale)"), range) }
    }

    pub(crate) fn seconds(label: &str, values: impl IntoIterator<Item = f64>) -> Self {
        Self { format: words::seconds, ..Self::log(&capital(label), values) }
    }

    /// For a parameter's sorted, distinct values: logarithmic if that spreads them more evenly.
    pub(crate) fn levels(label: &str, levels: &[f64]) -> Self {
        let evenness = |map: fn(f64) -> f64| {
            let gaps = || levels.windows(2).map(|pair| map(pair[1]) - map(pair[0]));
            gaps().fold(f64::INFINITY, f64::min) / gaps().sum::<f64>()
        };
        if levels.len() > 2 && levels[0] > 0.0 && evenness(f64::ln) > 1.3 * evenness(|x| x) {
            Self::log(label, levels.iter().copied())
        } else {
            Self::linear(label, levels.iter().copied())
        }
    }

    /// Where a value falls, from 0 to 1. What lies outside is drawn at the edge.
    pub(super) fn share(&self, value: f64) -> f64 {
        let value = if self.logarithmic { value.max(f64::MIN_POSITIVE).log10() } else { value };
        ((value - self.range[0]) / (self.range[1] - self.range[0])).clamp(0.0, 1.0)
    }

    pub(super) fn ticks(&self) -> Vec<(f64, String)> {
        let values = if self.logarithmic { self.log_ticks() } else { self.linear_ticks() };
        values.into_iter().map(|value| (self.share(value), (self.format)(value))).collect()
    }

    fn linear_ticks(&self) -> Vec<f64> {
        let [low, high] = self.range;
        let least = (high - low) / 7.0;
        let decade = 10f64.powf(least.log10().floor());
        let step =
            [1.0, 2.0, 5.0].into_iter().find(|&m| m * decade >= least).unwrap_or(10.0) * decade;
        let (first, last) =
            ((low / step - 1e-9).ceil() as i64, (high / step + 1e-9).floor() as i64);
        (first..=last).map(|index| index as f64 * step).collect()
    }

    fn log_ticks(&self) -> Vec<f64> {
        let [low, high] = self.range;
        let multiples: &[f64] = if high - low < 2.2 { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let stride = ((high - low) / 7.0).ceil() as i32;
        let decades =
            (low.floor() as i32..=high.ceil() as i32).filter(|decade| decade % stride == 0);
        let ticks =
            decades.flat_map(|decade| multiples.iter().map(move |m| m * 10f64.powi(decade)));
        ticks.filter(|tick| (low..=high).contains(&tick.log10())).collect()
    }
}

fn padded(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let ends = values.into_iter().filter(|value| value.is_finite()).map(|value| [value; 2]);
    let [low, high] = ends.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or([0.0, 1.0]);
    let size = high.abs().max(1.0);
    let room = if high - low > 1e-9 * size { 0.05 * (high - low) } else { 0.1 * size };
    [low - room, high + room]
}

/// Without the noise that multiplying a step leaves in the last digits.
fn tick_text(value: f64) -> String {
    let clean: f64 = format!("{value:.11e}").parse().unwrap_or(value);
    if clean == 0.0 || (1e-4..1e6).contains(&clean.abs()) {
        clean.to_string()
    } else {
        format!("{clean:e}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(scale: &Scale) -> Vec<String> {
        scale.ticks().into_iter().map(|(_, label)| label).collect()
    }

    #[test]
    fn ticks_are_round_numbers() {
        assert_eq!(
            labels(&Scale::linear("", [0.1, 0.7])),
            ["0.1", "0.2", "0.3", "0.4", "0.5", "0.6", "0.7"]
        );
        assert_eq!(
            labels(&Scale::seconds("", [0.0, 1e-4, 0.3])),
            ["100 µs", "1 ms", "10 ms", "100 ms"]
        );
    }

    #[test]
    fn levels_get_the_axis_that_spreads_them() {
        assert!(Scale::levels("", &[1e-4, 1e-3, 1e-2, 1.0]).logarithmic);
        assert!(!Scale::levels("", &[1e-4, 0.25, 0.5, 0.75, 1.0]).logarithmic);
    }

    #[test]
    fn one_value_or_none_still_makes_an_axis() {
        for values in [vec![], vec![0.0], vec![3.0, 3.0], vec![1e12, 1e12 + 1e-3], vec![f64::NAN]] {
            for scale in [Scale::linear("", values.clone()), Scale::log("", values.clone())] {
                assert!((1..=9).contains(&scale.ticks().len()), "{values:?}");
                assert!(scale.share(3.0).is_finite());
            }
        }
    }
}
