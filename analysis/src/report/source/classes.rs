//! A file's confusion matrices, and each class's precision, recall and F1.

use bakeoff_shared::learn::Measure;
use serde::Serialize;

use super::{OnSource, SourceReport};
use crate::chart::{Fill, Palette, Tile, Tiles};
use crate::page::Figure;
use crate::text_table::TextTable;
use crate::words::{number, optional, percent, score, shorten_to};

/// With more classes, the matrix is not drawn, and only the best model's classes are listed.
const MAX_CLASSES: usize = 10;

/// A longer name would push a chart's title past its edge.
const MAX_IN_TITLE: usize = 32;

#[derive(Serialize)]
pub(super) struct ClassScores {
    support: u64,
    precision: Option<f64>,
    recall: Option<f64>,
    f1: Option<f64>,
}

/// Each class against the rest.
pub(super) fn scores(confusion: &[Vec<u64>]) -> Vec<ClassScores> {
    let total: u64 = confusion.iter().flatten().sum();
    let against_the_rest = |(class, row): (usize, &Vec<u64>)| {
        let (hits, support) = (row[class], row.iter().sum::<u64>());
        let false_alarms = confusion.iter().map(|row| row[class]).sum::<u64>() - hits;
        let of = |metric: Measure| {
            metric.of_counts(&[total - support - false_alarms, false_alarms, support - hits, hits])
        };
        ClassScores {
            support,
            precision: of(Measure::PRECISION),
            recall: of(Measure::RECALL),
            f1: of(Measure::F1),
        }
    };
    confusion.iter().enumerate().map(against_the_rest).collect()
}

impl OnSource {
    /// A sum over the repetitions as that of one, so that it can be set beside the file's own counts.
    fn mean_count(&self, sum: u64) -> String {
        let repetitions = self.repetitions.max(1);
        if sum.is_multiple_of(repetitions) {
            return number(sum / repetitions);
        }
        let tenths = (10 * sum + repetitions / 2) / repetitions;
        format!("{}.{}", number(tenths / 10), tenths % 10)
    }
}

impl SourceReport {
    pub(super) fn class_table(&self, palette: &Palette) -> Option<TextTable> {
        let few = self.classes.len() <= MAX_CLASSES;
        let said = self.classes.iter().filter(|_| few).map(|class| format!("Said {class}"));
        let header =
            ["Model", "True class", "Test rows", "Precision", "Recall", "F1"].map(String::from);
        let title = format!("The classes of {}, with the mean counts of a repetition", self.name);
        let mut table = TextTable::new(title, header.into_iter().chain(said)).text_columns(2);
        for (on, _) in palette.shown(&self.models, |on| &on.model).into_iter().take(if few {
            usize::MAX
        } else {
            1
        }) {
            for ((class, scores), counts) in
                self.classes.iter().zip(&on.per_class).zip(&on.confusion)
            {
                let start = [on.model.clone(), class.clone(), on.mean_count(scores.support)];
                let scores = [scores.precision, scores.recall, scores.f1]
                    .map(|value| optional(value, score));
                table.push(
                    start
                        .into_iter()
                        .chain(scores)
                        .chain(counts.iter().filter(|_| few).map(|&count| on.mean_count(count))),
                );
            }
        }
        (!self.classes.is_empty()).then_some(table)
    }

    pub(super) fn confusion_figure(&self, palette: &Palette) -> Option<Figure> {
        let &(best, ink) = palette
            .shown(&self.models, |on| &on.model)
            .first()
            .filter(|_| self.classes.len() <= MAX_CLASSES)?;
        let tested =
            self.classes.iter().zip(&best.per_class).filter(|(_, scores)| scores.support > 0);
        let recalls = tested.filter_map(|(class, scores)| Some((class, scores.recall?)));
        let (hardest, recall) = recalls.min_by(|a, b| a.1.total_cmp(&b.1))?;
        let mut tiles = Vec::new();
        for (row, (counts, scores)) in best.confusion.iter().zip(&best.per_class).enumerate() {
            tiles.extend(counts.iter().enumerate().map(|(column, &count)| {
                let share = count as f64 / scores.support.max(1) as f64;
                Tile {
                    column,
                    row,
                    ink,
                    fill: Fill::Shade(share),
                    lines: [best.mean_count(count), percent(share)],
                }
            }));
        }
        let tiles = Tiles {
            title: format!(
                "Confusion matrix of {} on {}",
                shorten_to(&best.model, MAX_IN_TITLE),
                self.name
            ),
            x_label: "Predicted class".into(),
            y_label: "True class".into(),
            columns: self.classes.clone(),
            rows: self.classes.clone(),
            tiles,
        };
        let reading = format!(
            "The leading model does worst on class {hardest}, of which it finds {}{}.",
            percent(recall),
            if best.repetitions > 1 { "; the counts are means over the repetitions" } else { "" }
        );
        Some(Figure { chart: tiles.draw(), reading })
    }
}
