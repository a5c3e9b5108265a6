//! A ranking's charts, and its tables of pairs.

use super::{Groups, Outcome, Ranking, by_mean_rank};
use crate::chart::{Ink, Palette, Plot, Rows, Scale, critical_difference};
use crate::page::{Block, Figure};
use crate::quantity::Quantity;
use crate::samples::Design;
use crate::stats::Estimate;
use crate::text_table::{Cell, TextTable};
use crate::words::{capital, optional, p_value, score};

impl Ranking {
    pub(crate) fn blocks(&self, palette: &Palette) -> Vec<Block> {
        let mut blocks = vec![Block::Table("ranking".into(), self.table())];
        if self.models.len() > 1 {
            let figures = [self.intervals(palette), self.diagram(palette), self.cost(palette)];
            blocks.extend(Block::figures(figures.into_iter().flatten()));
            let wins = self.pairwise(palette);
            blocks.push(Block::folded_table("pairwise", "The wins and losses of each pair", wins));
            let p_values = self.p_values();
            blocks.extend(
                p_values.map(|it| Block::folded_table("p-values", "The p-value of each pair", it)),
            );
        }
        blocks
    }

    fn intervals(&self, palette: &Palette) -> Option<Figure> {
        let (first, last) = (self.models.first()?, self.models.last()?);

        let shown = self.models.iter().take(Palette::MAX_NAMED);
        let shown: Vec<_> =
            shown.map(|ranked| (ranked, palette.ink_or_grey(&ranked.model))).collect();
        let extent = shown.iter().flat_map(|(ranked, _)| ranked.score.extent());
        let label = self.measure.label();
        let mut rows = Rows::new(
            &format!(
                "Mean {label}{}, with 95% intervals{}",
                self.on_file(),
                self.scope_of_intervals()
            ),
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
        any_interval.then(|| Figure { chart: rows.finish(), reading })
    }

    fn diagram(&self, palette: &Palette) -> Option<Figure> {
        let mut order = by_mean_rank(&self.models);
        order.retain(|&place| place < Palette::MAX_NAMED);
        let models: Vec<_> = (order.iter().map(|&place| &self.models[place]))
            .map(|m| (m.model.as_str(), m.mean_rank, palette.ink_or_grey(&m.model)))
            .collect();
        let groups = Groups::new(&self.models, &order, &self.pairs).places();
        let title = format!("Critical differences in {}{}", self.measure.label(), self.on_file());
        let reading = if groups.is_empty() {
            "No bar joins two models: each differs significantly from every other."
        } else {
            "Two models cannot be told apart exactly when both have a dot on one black bar."
        };
        self.tested.then(|| Figure {
            chart: critical_difference(&title, &models, &groups),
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
            &format!("{} against time{}", capital(label), self.on_file()),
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
        Some(Figure { chart: plot.finish(), reading: reading.into() })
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
        let title = format!(
            "Wins/ties/losses in {}{}, row against column (* {star})",
            self.measure.label(),
            self.on_file()
        );
        let names = shown.iter().map(|(_, name)| name.as_str());
        let mut table = TextTable::new(title, ["Model"].into_iter().chain(names));
        for &(model, name) in &shown {
            let records = shown.iter().map(|&(rival, _)| self.record(model, rival));
            table.push([name.clone()].into_iter().chain(records));
        }
        table
    }

    /// The lower triangle. Over several files, they are the leaderboard's.
    fn p_values(&self) -> Option<TextTable> {
        let pairs = self.leaderboard.as_ref().map_or(&self.pairs, |board| &board.pairs);
        let names: Vec<&String> = pairs.names().take(Palette::MAX_NAMED).collect();
        let (_, columns) = names.split_last().filter(|_| pairs.are_tested())?;
        let title = format!("Pairwise p-values in {}{}", self.measure.label(), self.on_file());
        let header = ["Model"].into_iter().chain(columns.iter().map(|name| name.as_str()));
        let mut table = TextTable::new(title, header);
        for (model, &name) in names.iter().enumerate().skip(1) {
            let cell = |rival: usize| match pairs.p_holm(model, rival).filter(|_| rival < model) {
                Some(p) => Cell {
                    text: p_value(p),
                    is_bold: pairs.outcome(model, rival) != Outcome::Level,
                },
                None => Cell::from(String::new()),
            };
            table.push_cells(
                [Cell::from(name.clone())].into_iter().chain((0..columns.len()).map(cell)),
            );
        }
        Some(table.note(format!(
            "Each is of a two-sided {}, after Holm's correction over all pairs. Significant differences are in bold.",
            self.design.test_name()
        )))
    }

    fn record(&self, model: usize, rival: usize) -> String {
        let star = if self.pairs.outcome(model, rival) == Outcome::Beats { "*" } else { "" };
        let record = self.pairs.record(model, rival);
        optional(record, |[wins, ties, losses]| format!("{star}{wins}/{ties}/{losses}"))
    }
}

/// Paired differences with their intervals. `compared` says what they are, as in "rf less each rival".
pub(super) fn differences(
    quantity: Quantity,
    compared: &str,
    differences: &[(&String, Estimate)],
    margin: Option<f64>,
    palette: &Palette,
) -> Option<Figure> {
    let margins = margin.into_iter().flat_map(|margin| [-margin, margin]);
    let ends = differences.iter().flat_map(|(_, difference)| difference.extent());
    let mut rows = Rows::new(
        &format!("{}: {compared}", capital(quantity.label())),
        Scale::linear(
            &format!("Difference in {}", quantity.title()),
            ends.chain(margins.clone()).chain([0.0]),
        ),
        differences.iter().map(|&(model, _)| model),
    );
    rows.guide(0.0, Ink::TEXT);
    for margin in margins {
        rows.guide(margin, Ink::NEUTRAL);
    }
    for (row, (model, difference)) in differences.iter().enumerate() {
        rows.estimate(row, palette.ink_or_grey(model), difference.mean, difference.interval);
    }
    let reading = format!(
        "Each line is the 95% interval of a mean paired difference, with no correction for their number{}.",
        if margin.is_some() { "; the dashed lines are the margin" } else { "" }
    );
    let any_interval = differences.iter().any(|(_, difference)| difference.interval.is_some());
    any_interval.then(|| Figure { chart: rows.finish(), reading })
}
