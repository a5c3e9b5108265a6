//! A leaderboard in words, as a table and as charts.

use super::{Leaderboard, Standing};
use crate::chart::{Palette, Rows, Scale};
use crate::page::{Block, Figure};
use crate::ranking::{Outcome, figures, pairs};
use crate::samples::Design;
use crate::text_table::TextTable;
use crate::words::{self, count, list, number, optional, percent, signed};

/// A model that wins less often has so low and loose a rating that it would squash the Elo chart.
const LEAST_CHARTED_WIN_RATE: f64 = 0.05;

/// Its heading, and a model's cell.
type Column = (&'static str, fn(&Standing) -> String);

const RATINGS: [Column; 5] = [
    ("Elo", |it| whole(it.rating.elo)),
    ("95% interval", |it| optional(it.rating.elo_interval, |ends| words::interval(ends, whole))),
    ("Win rate", |it| percent(it.rating.win_rate)),
    ("Mean rank", |it| format!("{:.2}", it.mean_rank)),
    ("Improvability", |it| optional(it.rating.improvability, percent)),
];

const DIFFERENCES: [Column; 2] = [
    ("From first", |it| optional(it.from_first, |difference| signed(difference.mean))),
    ("95% interval", |it| {
        optional(it.from_first.and_then(|it| it.interval), |ends| words::interval(ends, signed))
    }),
];

/// The two in one column, so that a narrow terminal does not part them.
const FROM_FIRST: Column =
    ("From first (95% interval)", |it| match DIFFERENCES.map(|(_, cell)| cell(it)) {
        [difference, interval] if interval == words::NONE => difference,
        [difference, interval] => format!("{difference} ({interval})"),
    });

fn whole(elo: f64) -> String {
    format!("{elo:.0}")
}

impl Leaderboard {
    pub(super) fn describe(&self, is_given: bool) -> Vec<String> {
        let left_out = (self.datasets_left_out > 0).then(|| {
            format!(
                "The leaderboard leaves out {}, where results are still lacking or no model has one.",
                count(self.datasets_left_out, "data set")
            )
        });
        let findings = [Some(self.verdict()), self.failures(is_given), self.gulf(), left_out];
        findings.into_iter().flatten().collect()
    }

    pub(in crate::ranking) fn verdict(&self) -> String {
        let Standing { model, rating, .. } = &self.models[0];
        let is_shared = self.models[1].rating.win_rate == rating.win_rate;
        let lead = format!(
            "{model} wins {} of its head-to-head comparisons, and so {} the highest Elo rating",
            percent(rating.win_rate),
            if is_shared { "shares" } else { "has" },
        );
        if !self.pairs.are_tested() {
            return format!(
                "{lead}, but there is not enough to tell whether the models differ: that takes {} \
                 data sets, not {}.",
                pairs::units_needed(self.models.len()),
                self.datasets
            );
        }
        let rivals = |outcome| self.pairs.rivals(0, outcome).collect::<Vec<_>>();
        let [beaten, level, ahead] = [Outcome::Beats, Outcome::Level, Outcome::Loses].map(rivals);
        let mut clauses = Vec::new();
        clauses.extend((!ahead.is_empty()).then(|| format!("loses to {}", list(&ahead, "and"))));
        clauses.extend(
            (!level.is_empty()).then(|| format!("cannot be told from {}", list(&level, "or"))),
        );
        if !beaten.is_empty() {
            clauses.push(match beaten[..] {
                _ if clauses.is_empty() => "beats every other model".to_owned(),
                [only] => format!("beats only {only}"),
                _ => "beats the rest".to_owned(),
            });
        }
        format!("{lead}. It {}.", clauses.join(", and "))
    }

    pub(in crate::ranking) fn method(&self) -> Option<String> {
        self.is_tested().then(|| self.pairs.method(Design::Independent, self.friedman))
    }

    fn failures(&self, is_given: bool) -> Option<String> {
        let failed = self.models.iter().filter(|standing| standing.failed > 0);
        let failed: Vec<_> =
            failed.map(|it| format!("{} on {}", it.model, count(it.failed, "data set"))).collect();
        let rule = match is_given {
            true => {
                "A model that lacks a score on a data set loses there to every model that has one"
            }
            false => {
                "A model that failed or timed out on a data set loses there to every model that finished"
            }
        };
        (!failed.is_empty()).then(|| format!("{rule}: {}.", list(failed, "and")))
    }

    /// The first place above which no model ever loses to one below, so that the data do not bound
    /// the gap in Elo.
    fn gulf(&self) -> Option<String> {
        let is_gulf = |&above: &usize| {
            let ranks: f64 = self.models[..above].iter().map(|standing| standing.mean_rank).sum();
            ranks < (above * (above + 1) / 2) as f64 + 0.25 / self.datasets as f64
        };
        let above = (1..self.models.len()).find(is_gulf)?;
        let losers = match &self.models[above..] {
            [last] => format!("{} loses to all the others", last.model),
            below => format!("{} and all below it lose to all above", below[0].model),
        };
        Some(format!("On every data set, {losers}, so the size of that gap in Elo means nothing."))
    }

    /// The ratings, with the differences beside them.
    pub(in crate::ranking) fn terminal_table(&self) -> TextTable {
        self.table_of("Leaderboard", &[&RATINGS[..], &[FROM_FIRST]].concat())
    }

    /// What the table's less usual columns mean.
    pub(in crate::ranking) fn glossary(&self) -> String {
        let mut text = "Elo is a rating by wins, in which the models average 1000.".to_owned();
        if self.models.iter().any(|standing| standing.rating.improvability.is_some()) {
            text += " Improvability is the share of a model's error that the best model of a data \
                     set avoids.";
        }
        text
    }

    fn any_failed(&self) -> bool {
        self.models.iter().any(|standing| standing.failed > 0)
    }

    fn table_of(&self, name: &str, columns: &[Column]) -> TextTable {
        let (title, over) = (self.quantity.title(), count(self.datasets, "data set"));
        let header = ["Model"].into_iter().chain(columns.iter().map(|(heading, _)| *heading));
        let (any_failed, failed) = (self.any_failed(), words::capital(self.failure_word));
        let mut table =
            TextTable::new(format!("{name} by {title}, over {over}"), header.chain([&*failed]));
        for standing in &self.models {
            let cells = columns.iter().map(|(_, cell)| cell(standing));
            let failed = optional(any_failed.then_some(standing.failed), number);
            table.push([standing.model.clone()].into_iter().chain(cells).chain([failed]));
        }
        table.without_empty_columns()
    }

    pub(crate) fn blocks(&self, palette: &Palette) -> Vec<Block> {
        let mut note = self.glossary();
        if self.any_failed() {
            note +=
                " The last column counts the data sets where a model has no score, and so loses.";
        }
        let full_names = self.models.iter().map(|standing| standing.full_name.clone());
        let ratings = self.table_of("Leaderboard", &RATINGS).note(note).full_names(full_names);
        let differences = self.table_of("Paired differences", &DIFFERENCES).note(format!(
            "Each is a model's score less that of {}, on the data sets where both have one.",
            self.models[0].model
        ));
        let shown = &self.models[..self.models.len().min(Palette::MAX_NAMED)];
        let figures = [Some(self.ratings(shown, palette)), self.differences(shown, palette)];
        let mut blocks = vec![Block::Table("leaderboard".into(), ratings)];
        blocks.extend(Block::figures(figures.into_iter().flatten()));
        blocks.push(Block::folded_table(
            "differences",
            "The paired differences, as a table",
            differences,
        ));
        blocks
    }

    fn ratings(&self, shown: &[Standing], palette: &Palette) -> Figure {
        let winners = shown.partition_point(|it| it.rating.win_rate >= LEAST_CHARTED_WIN_RATE);
        let (shown, hopeless) = shown.split_at(if winners < 2 { shown.len() } else { winners });
        let ends =
            |it: &Standing| it.rating.elo_interval.into_iter().flatten().chain([it.rating.elo]);
        let mut rows = Rows::new(
            &format!("Elo by {}", self.quantity.label()),
            Scale::linear("Elo", shown.iter().flat_map(ends)),
            shown.iter().map(|standing| &standing.model),
        );
        for (row, Standing { model, rating, .. }) in shown.iter().enumerate() {
            rows.estimate(row, palette.ink_or_grey(model), rating.elo, rating.elo_interval);
        }
        let lines = match shown[0].rating.elo_interval {
            Some(_) => "; the lines are 95% bootstrap intervals",
            None => "",
        };
        let mut reading = format!(
            "Over {}, where 400 points are odds of ten to one of winning on a data set{lines}.",
            count(self.datasets, "data set")
        );
        if !hopeless.is_empty() {
            let names = list(hopeless.iter().map(|it| &it.model), "and");
            reading += &format!(" Left out, for hardly ever winning: {names}.");
        }
        Figure { chart: rows.finish(), reading }
    }

    fn differences(&self, shown: &[Standing], palette: &Palette) -> Option<Figure> {
        let others: Vec<_> =
            shown.iter().filter_map(|it| Some((&it.model, it.from_first?))).collect();
        let compared = format!("each model less {}", shown[0].model);
        figures::differences(self.quantity, &compared, &others, None, palette)
    }
}
