//! The scores of a suite as a table and as a heat map.

use std::collections::BTreeMap;

use super::{OnFile, Score, Scores};
use crate::chart::{Heat, HeatRow, Palette, heat_map};
use crate::page::{Block, Figure};
use crate::quantity::Quantity;
use crate::ranking::Ranking;
use crate::stats::snap;
use crate::text_table::{Cell, TextTable};
use crate::words::{NONE, capital, optional, score};

/// With more rows, a heat map would not be legible on one page of a paper.
const ROWS_PER_MAP: usize = 48;
const MAX_MAPS: usize = 5;

impl Scores {
    /// `links` has the id of each source's details.
    pub(in crate::report) fn heat_maps(
        &self,
        quantity: Quantity,
        links: &BTreeMap<&str, String>,
    ) -> Option<Block> {
        let models = self.0.first()?.models.iter().take(Palette::MAX_NAMED);
        let models: Vec<String> = models.map(|score| score.model.clone()).collect();
        let files = &self.0[..self.0.len().min(MAX_MAPS * ROWS_PER_MAP)];
        let parts = files.len().div_ceil(ROWS_PER_MAP);
        let row = |file: &OnFile| HeatRow {
            name: file.source.clone(),
            link: links.get(&*file.source).cloned(),
            cells: file.models[..models.len()].iter().map(|own| file.heat(own, quantity)).collect(),
        };
        let map = |(files, part): (&[OnFile], usize)| {
            let part = if parts > 1 { format!(" ({part} of {parts})") } else { String::new() };
            let title = format!("{} by data set and model{part}", capital(&quantity.title()));
            Figure {
                chart: heat_map(&title, &models, &files.iter().map(row).collect::<Vec<_>>()),
                reading: format!(
                    "The darker a cell, the better the model ranks on that data set{}.",
                    if files.iter().flat_map(|file| &file.models).any(|score| score.failed) {
                        "; in an orange one it has no score"
                    } else {
                        ""
                    }
                ),
            }
        };
        Block::figures(files.chunks(files.len().div_ceil(parts)).zip(1..).map(map))
    }

    pub(in crate::report) fn table(&self, ranking: &Ranking) -> Option<TextTable> {
        let first = self.0.first()?;
        let models = || first.models.iter().map(|score| score.model.as_str());
        let quantity = Quantity::from(ranking.measure);
        let title = format!("{} of each model on each data set", capital(&quantity.title()));
        let mut table = TextTable::new(title, ["Data set"].into_iter().chain(models()));
        for OnFile { source, models } in &self.0 {
            let name = Cell::from(source.clone());
            table.push_cells(
                [name]
                    .into_iter()
                    .chain(models.iter().map(|score| score.cell(ranking.failure_word))),
            );
        }
        if let Some(board) = &ranking.leaderboard {
            let standings = || models().map(|name| board.models.iter().find(|it| it.model == name));
            let ranks = standings().map(|it| optional(it, |it| format!("{:.2}", it.mean_rank)));
            let ratings = standings().map(|it| optional(it, |it| format!("{:.0}", it.rating.elo)));
            table.push_summary(["Mean rank".to_owned()].into_iter().chain(ranks));
            table.push_summary(["Elo".to_owned()].into_iter().chain(ratings));
        }
        let any = |has: fn(&Score) -> bool| self.0.iter().flat_map(|file| &file.models).any(has);
        let notes = [
            any(|score| score.deviation.is_some()).then_some("Each is a mean ± a standard deviation."),
            Some("The best of a row is in bold."),
            any(|score| score.beaten.is_some()).then_some(
                "A * is significantly worse than the best (corrected t-tests, with Holm's correction \
                 within the row, at 5%).",
            ),
        ];
        Some(table.note(notes.into_iter().flatten().collect::<Vec<_>>().join(" ")))
    }
}

impl OnFile {
    fn heat(&self, own: &Score, quantity: Quantity) -> (String, Heat) {
        let Some(mean) = own.mean else {
            return (NONE.into(), if own.failed { Heat::Alarm } else { Heat::Blank });
        };
        let means = || self.models.iter().filter_map(|score| score.mean);
        let ahead = means().filter(|other| snap(quantity.sign() * (other - mean)) > 0.0).count();
        let level = 1.0 - ahead as f64 / (means().count() - 1).max(1) as f64;
        let text = match mean.abs() {
            ..0.9995 => score(mean).replacen("0.", ".", 1),
            ..10.0 => format!("{mean:.2}"),
            _ => format!("{mean:.1}"),
        };
        // Squared, so that the first few places stand out.
        (text, Heat::Level(level * level))
    }
}

impl Score {
    fn cell(&self, failed: &str) -> Cell {
        let mut text = if self.failed { failed.to_owned() } else { optional(self.mean, score) };
        if let Some(deviation) = self.deviation {
            text += &format!(" ± {}", score(deviation));
        }
        if self.beaten == Some(true) {
            text.push('*');
        }
        Cell { text, is_bold: self.best }
    }
}
