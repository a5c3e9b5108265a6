//! One model's duels in words, as tables and as a chart.

use std::fmt;

use super::places::{AtPlace, PlaceResult};
use super::{Against, Duel, DuelVerdict};
use crate::chart::Palette;
use crate::page::Block;
use crate::ranking::figures;
use crate::stats::LEVEL;
use crate::text_table::TextTable;
use crate::words::{self, count, list, optional, p_value, signed, write_sentence};

/// A sentence names this many places of each kind, and this many rivals get a sentence.
const MAX_PLACES: usize = 2;
const MAX_RIVALS: usize = 16;

impl Against {
    pub(crate) fn verdict(&self) -> String {
        let model = &self.model;
        if self.rivals.is_empty() {
            return format!(
                "{model} cannot be tested: it has too few results with {}, or no other model has any.",
                self.quantity.label()
            );
        }
        let same = format!("is practically the same (within {}) as", self.margin.unwrap_or(0.0));
        let phrases = [
            (DuelVerdict::Better, "beats", "and"),
            (DuelVerdict::Worse, "loses to", "and"),
            (DuelVerdict::PracticallyTheSame, &same, "and"),
            (DuelVerdict::Undecided, "cannot be told from", "or"),
            (DuelVerdict::Untested, "has too few results to be tested against", "or"),
        ];
        let clauses = phrases.into_iter().filter_map(|(call, phrase, conjunction)| {
            let rivals = self.rivals.iter().filter(|duel| duel.verdict == call);
            let rivals = list(rivals.map(|duel| &duel.rival), conjunction);
            (!rivals.is_empty()).then(|| format!("{phrase} {rivals}"))
        });
        let (clauses, test) = (clauses.collect::<Vec<_>>().join("; it "), self.design.test_name());
        match (self.rivals[0].p, self.rivals.len()) {
            (None, _) => format!("{model} {clauses}."),
            (Some(p), 1) => format!("{model} {clauses} ({test}, {}).", words::p_clause(p)),
            (Some(_), tests) => {
                format!(
                    "{model} {clauses} ({test}s with Holm's correction over these {tests}, at 5%)."
                )
            }
        }
    }

    /// Where the model is furthest ahead of each rival, and furthest behind.
    fn extremes(&self) -> Vec<String> {
        let of_duel = |duel: &Duel| {
            let clauses = [(PlaceResult::Win, "ahead"), (PlaceResult::Loss, "behind")].map(
                |(score, word)| {
                    let size = |at: &AtPlace| at.difference.map_or(f64::INFINITY, f64::abs);
                    let mut places: Vec<_> =
                        duel.places.iter().filter(|at| at.result == Some(score)).collect();
                    places.sort_by(|a, b| size(b).total_cmp(&size(a)));
                    let named = places
                        .iter()
                        .take(MAX_PLACES)
                        .map(|at| format!("{} ({})", at.place, at.text(self.failure_word)));
                    match places.len() {
                        0 => format!("{word} nowhere"),
                        _ => format!("furthest {word} on {}", list(named, "and")),
                    }
                },
            );
            format!("Against {}, it is {}.", duel.rival, clauses.join(", and "))
        };
        let duels = self.rivals.iter().filter(|duel| !duel.places.is_empty()).take(MAX_RIVALS);
        let mut sentences: Vec<String> = duels.map(of_duel).collect();
        if self.rivals.iter().flat_map(|duel| &duel.places).any(AtPlace::is_significant) {
            sentences.push(STAR.to_owned());
        }
        sentences
    }

    fn table(&self) -> TextTable {
        let title =
            format!("{} against each other model, by {}", self.model, self.quantity.title());
        let header = ["Rival", "Verdict", "Wins/ties/losses", "Difference", "95% interval"];
        let mut table = TextTable::new(title, header.into_iter().chain(["Holm p", "Equiv. p"]));
        for duel in &self.rivals {
            let interval = duel.difference.and_then(|difference| difference.interval);
            table.push([
                duel.rival.clone(),
                duel.verdict_in_words().to_owned(),
                format!("{}/{}/{}", duel.wins, duel.ties, duel.losses),
                optional(duel.difference, |difference| signed(difference.mean)),
                optional(interval, |ends| words::interval(ends, signed)),
                optional(duel.p_holm, p_value),
                optional(duel.p_equivalence_holm, p_value),
            ]);
        }
        let margin = self.margin.map(|margin| {
            format!(" The equivalence test, corrected likewise, is of a margin of {margin}.")
        });
        table.text_columns(2).without_empty_columns().note(format!(
            "A difference is the score of {} less the rival's, with the interval of that paired \
             difference. Holm's correction is over {}.{}",
            self.model,
            count(self.rivals.len(), self.design.test_name()),
            margin.unwrap_or_default()
        ))
    }

    fn by_place(&self) -> Option<TextTable> {
        let rivals = &self.rivals[..self.rivals.len().min(Palette::MAX_NAMED)];
        let places = &rivals.first().filter(|duel| !duel.places.is_empty())?.places;
        let title = format!("Where {} wins and loses, by {}", self.model, self.quantity.title());
        let names = rivals.iter().map(|duel| duel.rival.as_str());
        let mut table = TextTable::new(title, ["Data"].into_iter().chain(names));
        for (index, at) in places.iter().enumerate() {
            let cells = rivals.iter().map(|duel| duel.places[index].text(self.failure_word));
            table.push([at.place.clone()].into_iter().chain(cells));
        }
        Some(table.note(format!("Each cell is its score less the rival's. {STAR}")))
    }

    pub(crate) fn blocks(&self, palette: &Palette) -> Vec<Block> {
        if self.rivals.is_empty() {
            return Vec::new();
        }
        let shown = self.rivals.iter().take(Palette::MAX_NAMED);
        let shown: Vec<_> =
            shown.filter_map(|duel| Some((&duel.rival, duel.difference?))).collect();
        let compared = format!("{} less each rival", self.model);
        let figure = figures::differences(self.quantity, &compared, &shown, self.margin, palette);
        let mut blocks = vec![Block::Table("against".into(), self.table())];
        blocks.extend(Block::figures(figure));
        if let Some(table) = self.by_place() {
            blocks.push(Block::Findings(self.extremes()));
            blocks.push(Block::folded_table("against-where", "Where it wins and loses", table));
        }
        blocks
    }
}

const STAR: &str = "A * is significant after Holm's correction over all places and rivals.";

impl Duel {
    fn verdict_in_words(&self) -> &'static str {
        match self.verdict {
            DuelVerdict::Better => "better",
            DuelVerdict::Worse => "worse",
            DuelVerdict::PracticallyTheSame if self.p_holm.is_some_and(|p| p < LEVEL) => {
                "differs, but practically the same"
            }
            DuelVerdict::PracticallyTheSame => "practically the same",
            DuelVerdict::Undecided => "undecided",
            DuelVerdict::Untested => "too few to tell",
        }
    }
}

impl AtPlace {
    fn text(&self, failed: &str) -> String {
        match (self.difference, self.result) {
            (Some(difference), _) if self.is_significant() => signed(difference) + "*",
            (Some(difference), _) => signed(difference),
            (None, Some(PlaceResult::Win)) => format!("rival {failed}"),
            (None, Some(PlaceResult::Loss)) => failed.to_owned(),
            (None, Some(PlaceResult::Tie)) => format!("both {failed}"),
            (None, None) => words::NONE.to_owned(),
        }
    }
}

impl fmt::Display for Against {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.rivals.is_empty() {
            self.table().fmt(f)?;
            writeln!(f)?;
        }
        for line in [self.verdict()].into_iter().chain(self.extremes()) {
            write_sentence(f, "", &line)?;
        }
        Ok(())
    }
}
