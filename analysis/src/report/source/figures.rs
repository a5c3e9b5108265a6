//! A source's curves, and the importance of its features.

use std::collections::BTreeMap;

use super::{OnSource, SourceReport};
use crate::chart::{Ink, Palette, Plot, Rows, Scale};
use crate::page::Figure;
use crate::words::score;

const MAX_FEATURES: usize = 20;

type Curve = fn(&OnSource) -> &[[f64; 2]];

impl SourceReport {
    pub(super) fn figures(&self, palette: &Palette) -> Vec<Figure> {
        let shown = palette.in_order(&self.models, |on| &on.model);
        let confusion = self.confusion_figure(palette);
        let figures = [
            self.roc(&shown),
            self.precision_recall(&shown),
            confusion,
            self.over_time(&shown),
            self.importance(&shown),
        ];
        figures.into_iter().flatten().collect()
    }

    fn roc(&self, shown: &[(&OnSource, Ink)]) -> Option<Figure> {
        let title = format!("ROC curves on {}", self.name);
        let mut plot = Plot::new(
            &title,
            Scale::shares("False positive rate"),
            Scale::shares("True positive rate"),
        );
        plot.guide(Ink::NEUTRAL, &[[0.0, 0.0], [1.0, 1.0]]);
        let highest = draw(&mut plot, shown, |on| &on.roc)?;
        let reading = format!(
            "Averaged over the repetitions, the curve of {highest} lies highest; the diagonal is chance."
        );
        Some(Figure { chart: plot.finish(), reading })
    }

    fn precision_recall(&self, shown: &[(&OnSource, Ink)]) -> Option<Figure> {
        let mut plot = Plot::new(
            &format!("Precision and recall on {}", self.name),
            Scale::shares("Recall"),
            Scale::shares("Precision"),
        );
        let highest = draw(&mut plot, shown, |on| &on.precision_recall)?;
        let reading = format!(
            "Averaged over the repetitions, {highest} keeps the most precision as recall grows."
        );
        Some(Figure { chart: plot.finish(), reading })
    }

    fn over_time(&self, shown: &[(&OnSource, Ink)]) -> Option<Figure> {
        let scale = |label, axis: usize| {
            Scale::linear(
                label,
                shown.iter().flat_map(|(on, _)| &on.accuracy_over_time).map(|at| at[axis]),
            )
        };
        let mut plot = Plot::new(
            &format!("Accuracy over time on {}", self.name),
            scale("Rows seen", 0),
            scale("Accuracy so far", 1),
        );
        let highest = draw(&mut plot, shown, |on| &on.accuracy_over_time)?;
        let reading = format!(
            "Each row is predicted before it is learnt; over the whole stream, {highest} runs highest."
        );
        Some(Figure { chart: plot.finish(), reading })
    }

    fn importance(&self, shown: &[(&OnSource, Ink)]) -> Option<Figure> {
        let mut means = BTreeMap::<&String, f64>::new();
        for (feature, loss) in shown.iter().flat_map(|(on, _)| &on.importance) {
            *means.entry(feature).or_default() += loss / shown.len() as f64;
        }
        let mut features: Vec<(&String, f64)> = means.into_iter().collect();
        features.sort_by(|a, b| b.1.total_cmp(&a.1));
        let &(top, loss) = features.first()?;
        let mut title = format!("Feature importance on {}", self.name);
        if features.len() > MAX_FEATURES {
            title += &format!(": the top {MAX_FEATURES} of {}", features.len());
            features.truncate(MAX_FEATURES);
        }

        let losses = |on: &OnSource| {
            features
                .iter()
                .map(|(feature, _)| on.importance.get(*feature).copied())
                .collect::<Vec<_>>()
        };
        let values = shown.iter().flat_map(|(on, _)| losses(on)).flatten().chain([0.0]);
        let scale = Scale::linear("Balanced accuracy lost when the feature is shuffled", values);
        let mut rows = Rows::new(&title, scale, features.iter().map(|feature| feature.0));
        for (on, ink) in shown {
            rows.series(&on.model, *ink, losses(on));
        }
        let reading = format!(
            "Shuffling {top} costs the models most, {} on average; a feature near zero adds nothing of its own.",
            score(loss)
        );
        Some(Figure { chart: rows.finish(), reading })
    }
}

/// Draws the curves that there are, and names the model whose curve lies highest on average.
fn draw<'a>(plot: &mut Plot, shown: &[(&'a OnSource, Ink)], curve: Curve) -> Option<&'a str> {
    let drawn = || shown.iter().filter(|(on, _)| !curve(on).is_empty());
    for (on, ink) in drawn() {
        plot.line(&on.model, *ink, curve(on));
    }
    let height = |on: &OnSource| curve(on).iter().map(|[_, y]| y).sum::<f64>();
    drawn().max_by(|a, b| height(a.0).total_cmp(&height(b.0))).map(|(on, _)| on.model.as_str())
}
