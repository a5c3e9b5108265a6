//! A ranking's charts, and its table of pairs.

use super::{Groups, Outcome, Ranking, by_mean_rank};
use crate::chart::{Ink, Palette, Plot, Rows, Scale, critical_difference};
use crate::page::{Block, Figure};
use crate::samples::Design;
use crate::text_table::TextTable;
use crate::words::{capital, optional, score};

impl Ranking {
    pub(crate) fn blocks(&self, palette: &Palette) -> Vec<Block> {
        let mut blocks = vec![Block::Table("ranking".into(), self.table())];
        if self.models.len() > 1 {
            let figures = [self.intervals(palette), self.diagram(palette), self.cost(palette)];
            blocks.extend(Block::figures(figures.into_iter().flatten()));
            blocks.push(Block::Table("pairwise".into(), self.pairwise(palette)));
        }
        blocks
    }

    fn intervals(&self, palette: &Palette) -> Option<Figure> {
        let (first, last) = (self.models.first()?, self.models.last()?);

        let shown = palette.shown(&self.models, |ranked| &ranked.model);
        let extent = shown.iter().flat_map(|(ranked, _)| ranked.score.extent());
        let label = self.measure.label();
        let mut rows = Rows::new(
            &format!("Mean {label}, with 95% intervals{}", self.scope_of_intervals()),
            Scale::linear(&capital(label), extent),
            shown.iter().map(|(ranked, _)| &ranked.model),
        );
        for (row, (ranked, ink)) in shown.iter().enumerate() {
            rows.estimate(row, *ink, ranked.score.mean, ranked.score.interval);
        }

        let reading = format!(
            "The means run from {} ({}) to {} ({}); the models share their test rows, so two can differ though their intervals overlap.",
            score(first.score.mean),
            first.model,
            score(last.score.mean),
            last.model,
        );
        let any_interval = self.models.iter().any(|ranked| ranked.score.interval.is_some());
        any_interval.then(|| Figure { svg: rows.finish(), reading })
    }

    fn diagram(&self, palette: &Palette) -> Option<Figure> {
        let mut order = by_mean_rank(&self.models);
        order.retain(|&place| palette.ink(&self.models[place].model).is_some());
        let models: Vec<_> = (order.iter().map(|&place| &self.models[place]))
            .filter_map(|m| Some((m.model.as_str(), m.mean_rank, palette.ink(&m.model)?)))
            .collect();
        let groups = Groups::new(&self.models, &order, &self.pairs).places();
        let title = format!("Critical differences in {}", self.measure.label());
        let reading = if groups.is_empty() {
            "No bar joins two models: each differs significantly from every other."
        } else {
            "Two models cannot be told apart exactly when both have a dot on one black bar."
        };
        self.tested.then(|| Figure {
            svg: critical_difference(&title, &models, &groups),
            reading: reading.into(),
        })
    }

    fn cost(&self, palette: &Palette) -> Option<Figure> {
        let shown = palette.shown(&self.models, |ranked| &ranked.model).into_iter();
        let placed: Vec<_> =
            shown.filter_map(|(m, ink)| Some((m, ink, [m.seconds?, m.score.mean]))).collect();
        let label = self.measure.label();
        let scores = || placed.iter().map(|(_, _, [_, score])| *score);
        let (low, high) = (scores().reduce(f64::min)?, scores().reduce(f64::max)?);
        let room_for_labels = high + 0.06 * (high - low);
        let mut plot = Plot::new(
            &format!("{} against time", capital(label)),
            Scale::seconds("mean time of a task", placed.iter().map(|(_, _, [time, _])| *time)),
            Scale::linear(&format!("Mean {label}"), [low, room_for_labels]),
        );
        let front: Vec<_> = placed.iter().filter(|(ranked, ..)| ranked.pareto).collect();
        plot.guide(Ink::NEUTRAL, &front.iter().map(|(.., point)| *point).collect::<Vec<_>>());
        for (ranked, ink, point) in &placed {
            plot.points(&ranked.model, *ink, &[*point]);
        }
        for (ranked, _, point) in &front {
            plot.label(*point, &ranked.model);
        }
        let reading = match front.len() {
            0 => "No model has a better mean than guessing, so none is worth its time.",
            1 => {
                "Of the models that do better than guessing, the named one is both the best and the fastest."
            }
            _ => {
                "The dashed line joins the Pareto front: every other model is no better than guessing, or both worse and slower than one of these."
            }
        };
        Some(Figure { svg: plot.finish(), reading: reading.into() })
    }

    fn pairwise(&self, palette: &Palette) -> TextTable {
        let mut shown: Vec<_> =
            self.models.iter().map(|ranked| &ranked.model).enumerate().collect();
        shown.retain(|(_, name)| palette.ink(name).is_some());
        // The sequential test is of means, and a few large wins can outweigh many small losses.
        let star = match self.design {
            Design::Stopped { .. } => "a significantly better mean",
            _ => "significant",
        };
        let title =
            format!("Wins/ties/losses in {}, row against column (* {star})", self.measure.label());
        let names = shown.iter().map(|(_, name)| name.as_str());
        let mut table = TextTable::new(title, ["Model"].into_iter().chain(names));
        for &(model, name) in &shown {
            let records = shown.iter().map(|&(rival, _)| self.record(model, rival));
            table.push([name.clone()].into_iter().chain(records));
        }
        table
    }

    fn record(&self, model: usize, rival: usize) -> String {
        let star = if self.pairs.outcome(model, rival) == Outcome::Beats { "*" } else { "" };
        let record = self.pairs.record(model, rival);
        optional(record, |[wins, ties, losses]| format!("{star}{wins}/{ties}/{losses}"))
    }
}
