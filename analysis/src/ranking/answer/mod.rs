//! What the terminal and the page open with: what was asked, which model to use, how sure that is,
//! and what would make it surer.
//!
//! Nothing is tested here. A [`Choice`] reads the ranking's tests, and the rest puts it in words.

mod asked;
mod choice;
mod command;
mod flaws;
mod surer;
mod wording;

#[cfg(test)]
mod tests;

use std::fmt;

use serde::Serialize;

use super::Ranking;
use crate::page::Block;
use crate::paired::Paired;
use crate::table::SearchState;
use crate::words::{printable, write_sentence};
use asked::Fact;
use choice::{Choice, Strength};
use command::Command;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Answer {
    asked: Vec<Fact>,
    /// The one that is recommended, if any is.
    model: Option<String>,
    strength: Strength,
    recommendation: Vec<String>,
    certainty: Vec<String>,
    surer: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    search: Option<SearchState>,
    /// It names the database's path, which is no part of the results.
    #[serde(skip)]
    next: Option<Command>,
}

impl Answer {
    /// `paired` is what `ranking` was made from.
    pub(super) fn of(ranking: &Ranking, paired: &Paired) -> Self {
        let (table, choice) = (paired.table, Choice::of(ranking, paired));
        let nothing = || vec![format!("There is nothing to recommend yet. {}", ranking.verdict())];
        Self {
            asked: asked::facts(ranking, table),
            model: choice.as_ref().and_then(Choice::recommended).map(str::to_owned),
            strength: choice.as_ref().map_or(Strength::None, |choice| choice.strength),
            recommendation: choice.as_ref().map_or_else(nothing, Choice::recommendation),
            certainty: choice.as_ref().map(Choice::certainty).unwrap_or_default(),
            surer: surer::advice(ranking, paired, choice.as_ref()),
            search: table.run.search.clone(),
            next: Command::next(ranking, table, choice.as_ref()),
        }
    }

    /// After the recommendation, each with its heading.
    fn qualifications(&self) -> impl Iterator<Item = (&'static str, &Vec<String>)> {
        let parts =
            [("How sure it is", &self.certainty), ("What would make it surer", &self.surer)];
        parts.into_iter().filter(|(_, sentences)| !sentences.is_empty())
    }

    pub(crate) fn blocks(&self) -> Vec<Block> {
        let facts = self.asked.iter().map(|fact| (fact.label, fact.text.clone()));
        let mut blocks = vec![
            Block::Facts(facts.collect()),
            Block::Callout(RECOMMENDATION, self.recommendation.clone()),
        ];
        for (heading, sentences) in self.qualifications() {
            blocks.extend([Block::Heading(heading.into()), Block::Findings(sentences.clone())]);
        }
        if let Some(Command { purpose, line }) = &self.next {
            blocks.extend([Block::Text(format!("{purpose}:")), Block::Code(line.clone())]);
        }
        blocks
    }
}

const RECOMMENDATION: &str = "Recommendation";

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Fact { label, text } in &self.asked {
            write_sentence(f, &format!("{label:<9} "), text)?;
        }
        let recommendation = (RECOMMENDATION, &self.recommendation);
        for (heading, sentences) in [recommendation].into_iter().chain(self.qualifications()) {
            writeln!(f, "\n{heading}")?;
            for sentence in sentences {
                write_sentence(f, "  ", sentence)?;
            }
        }
        if let Some(Command { purpose, line }) = &self.next {
            writeln!(f)?;
            write_sentence(f, "", purpose)?;
            // It stays in one line, so that it can be pasted.
            writeln!(f, "  {}", printable(line))?;
        }
        Ok(())
    }
}
