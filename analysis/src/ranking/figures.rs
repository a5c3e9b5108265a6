//! A ranking's charts, and its table of pairs.

use super::{Pair, Ranking, by_mean_rank};
use crate::chart::{Ink, Palette, Plot, Rows, Scale, critical_difference};
use crate::page::{Block, Figure};
use crate::sheet::Sheet;
use crate::words::{NONE, capital, score};

impl Ranking {
    pub(crate) fn blocks(&self, palette: &Palette) -> Vec<Block> {
        let mut blocks = vec![Block::Sheet("ranking".into(), self.sheet())];
        if self.models.len() > 1 {
            let figures = [self.intervals(palette), self.diagram(palette), self.cost(palette)];
            blocks.extend(Block::figures(figures.into_iter().flatten()));
            blocks.push(Block::Sheet("pairwise".into(), self.pairwise(palette)));
        }
        blocks
    }

    fn intervals(&self, palette: &Palette) -> Option<Figure> {
        let (first, last) = (self.models.first()?, self.models.last()?);

        let shown = palette.shown(&self.models, |standing| &standing.model);
        let extent = shown.iter().flat_map(|(standing, _)| standing.score.extent());
        let label = self.metric.label();
        let mut rows = Rows::new(
            &format!("Mean {label}, with 95% intervals"),
            Scale::linear(&capital(label), extent),
            shown.iter().map(|(standing, _)| &standing.model),
        );
        for (row, (standing, ink)) in shown.iter().enumerate() {
            rows.estimate(row, *ink, standing.score.mean, standing.score.interval);
        }

        let reading = format!(
            "The means run from {} ({}) to {} ({}); the tests are paired, so two models can differ though their intervals overlap.",
            score(first.score.mean),
            first.model,
            score(last.score.mean),
            last.model,
        );
        first.score.interval.map(|_| Figure { svg: rows.finish(), reading })
    }

    fn diagram(&self, palette: &Palette) -> Option<Figure> {
        let order = by_mean_rank(&self.models).into_iter();
        let models: Vec<_> = order
            .filter_map(|m| Some((m.model.as_str(), m.mean_rank, palette.ink(&m.model)?)))
            .collect();
        let span = |group: &Vec<String>| {
            let mut members =
                models.iter().filter(|model| group.iter().any(|name| name == model.0));
            Some([members.next()?.1, members.next_back()?.1])
        };
        let groups: Vec<[f64; 2]> = self.groups.iter().filter_map(span).collect();
        let title = format!("Critical differences in {}", self.metric.label());
        let reading = if groups.is_empty() {
            "No bar joins two models: each differs significantly from its neighbours."
        } else {
            "Models that one black bar joins cannot be told apart."
        };
        self.tested.then(|| Figure {
            svg: critical_difference(&title, &models, &groups),
            reading: reading.into(),
        })
    }

    fn cost(&self, palette: &Palette) -> Option<Figure> {
        let shown = palette.shown(&self.models, |standing| &standing.model).into_iter();
        let placed: Vec<_> =
            shown.filter_map(|(m, ink)| Some((m, ink, [m.seconds?, m.score.mean]))).collect();
        let label = self.metric.label();
        let scores = || placed.iter().map(|(_, _, [_, score])| *score);
        let (low, high) = (scores().reduce(f64::min)?, scores().reduce(f64::max)?);
        let room_for_labels = high + 0.06 * (high - low);
        let mut plot = Plot::new(
            &format!("{} against time", capital(label)),
            Scale::seconds("mean time of a task", placed.iter().map(|(_, _, [time, _])| *time)),
            Scale::linear(&format!("Mean {label}"), [low, room_for_labels]),
        );
        let front: Vec<_> = placed.iter().filter(|(standing, ..)| standing.pareto).collect();
        plot.guide(Ink::NEUTRAL, &front.iter().map(|(.., point)| *point).collect::<Vec<_>>());
        placed
            .iter()
            .for_each(|(standing, ink, point)| plot.points(&standing.model, *ink, &[*point]));
        front.iter().for_each(|(standing, _, point)| plot.label(*point, &standing.model));
        let reading = if front.len() > 1 {
            "The dashed line joins the Pareto front: for every other model, one of these is both better and faster."
        } else {
            "The named model is both the best and the fastest, so it alone is the Pareto front."
        };
        Some(Figure { svg: plot.finish(), reading: reading.into() })
    }

    fn pairwise(&self, palette: &Palette) -> Sheet {
        let shown = palette.shown(&self.models, |standing| &standing.model);
        let names = || shown.iter().map(|(standing, _)| standing.model.as_str());
        let title = format!(
            "Wins/ties/losses in {}, row against column (* significant)",
            self.metric.label()
        );
        let mut sheet = Sheet::new(title, ["Model"].into_iter().chain(names()));
        for row in names() {
            let cell = |column| self.pairs.iter().find_map(|pair| record(pair, row, column));
            sheet.push(
                [row.to_owned()]
                    .into_iter()
                    .chain(names().map(|column| cell(column).unwrap_or(NONE.into()))),
            );
        }
        sheet
    }
}

/// The pair's record as `model` sees it, if this is its pair with `rival`.
fn record(pair: &Pair, model: &str, rival: &str) -> Option<String> {
    let (wins, losses) = match (pair.a.as_str(), pair.b.as_str()) {
        names if names == (model, rival) => (pair.wins, pair.losses),
        names if names == (rival, model) => (pair.losses, pair.wins),
        _ => return None,
    };
    let star = if pair.winner.as_deref() == Some(model) { "*" } else { "" };
    Some(format!("{star}{wins}/{}/{losses}", pair.ties))
}
