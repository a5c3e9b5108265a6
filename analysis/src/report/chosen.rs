//! Histograms of the parameters that tuning chose.

use bakeoff_shared::Campaign;
use bakeoff_shared::learn::Value;
use serde::Serialize;

use crate::chart::{Ink, Palette, Plot, Rows, Scale};
use crate::page::Figure;
use crate::table::{ChoiceCounts, SearchSpace, Table};
use crate::words::{count, percent, short};

#[derive(Serialize)]
pub(super) struct Chosen {
    model: String,
    #[serde(flatten)]
    histogram: ChoiceCounts,
}

pub(super) fn tally(table: &Table, campaign: &Campaign) -> Vec<Chosen> {
    let mut all = Vec::new();
    for definition in campaign.named_models() {
        let Some(model) = table.model(&definition.name) else { continue };
        for histogram in model.choices.histograms(definition) {
            all.push(Chosen { model: model.name.clone(), histogram });
        }
    }
    all
}

pub(super) fn figures(all: &[Chosen], palette: &Palette) -> Vec<Figure> {
    palette
        .shown(all, |chosen| &chosen.model)
        .into_iter()
        .filter_map(|(chosen, ink)| chosen.figure(ink))
        .collect()
}

impl Chosen {
    fn figure(&self, ink: Ink) -> Option<Figure> {
        let Self { model, histogram: ChoiceCounts { parameter, space, counts } } = self;
        let (favourite, &most) = counts
            .iter()
            .enumerate()
            .max_by_key(|&(_, count)| count)
            .filter(|&(_, &most)| most > 0)?;
        let (title, searches) =
            (format!("{parameter} chosen by {model}"), Scale::counts("Searches", most));
        let (chart, favourite) = match space {
            SearchSpace::Values(values) => {
                let names: Vec<String> = values.iter().map(Value::to_string).collect();
                let mut rows = Rows::new(&title, searches, &names);
                for (row, &count) in counts.iter().enumerate() {
                    rows.bar(row, ink, count as f64);
                }
                (rows.finish(), names[favourite].clone())
            }
            SearchSpace::Bins { edges, log } => {
                let range = [edges[0], edges[counts.len()]];
                let x = if *log {
                    Scale::log(parameter, range)
                } else {
                    Scale::linear(parameter, range)
                };
                let mut plot = Plot::new(&title, x, searches);
                for (bin, &count) in counts.iter().enumerate() {
                    plot.bar(ink, [edges[bin], edges[bin + 1]], count as f64);
                }
                (
                    plot.finish(),
                    format!("{} to {}", short(edges[favourite]), short(edges[favourite + 1])),
                )
            }
        };
        let total: usize = counts.iter().sum();
        let share = percent(most as f64 / total as f64);
        Some(Figure {
            chart,
            reading: format!(
                "The most frequent choice is {favourite}: {share} of {}.",
                count(total, "tuned fit")
            ),
        })
    }
}
