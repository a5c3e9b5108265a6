//! A ranking as the terminal shows it: the answer, the tables, and what else there is to say.
//!
//! Each part is written with `fmt`, since `write!` would not hand on the formatter's width.

use std::fmt::{self, Display};

use super::Ranking;
use crate::words::write_sentence;

/// A ranking without its answer.
struct Standings<'r>(&'r Ranking);

impl Ranking {
    /// The tables and the findings alone, for a run that is still going and has nothing to recommend.
    #[doc(hidden)]
    pub fn standings(&self) -> String {
        Standings(self).to_string()
    }

    fn is_empty(&self) -> bool {
        self.models.is_empty() && self.unranked.is_empty()
    }

    fn write_tables(
        &self,
        f: &mut fmt::Formatter<'_>,
        of_board: &[String],
        of_means: &[String],
    ) -> fmt::Result {
        if let Some(board) = &self.leaderboard {
            write_block(f, &board.terminal_table())?;
            for sentence in [&board.glossary()].into_iter().chain(of_board) {
                write_sentence(f, "", sentence)?;
            }
            writeln!(f)?;
        }
        if let Some(against) = &self.against {
            write_block(f, against)?;
        }
        for table in self.terminal_tables() {
            write_block(f, &table)?;
        }
        for finding in of_means {
            write_sentence(f, "", finding)?;
        }
        self.conditions.fmt(f)
    }
}

/// With an empty line after it.
fn write_block(f: &mut fmt::Formatter<'_>, block: &dyn Display) -> fmt::Result {
    block.fmt(f)?;
    writeln!(f)
}

impl Display for Standings<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(ranking) = self;
        if ranking.is_empty() {
            return writeln!(f, "No results yet.");
        }
        let of_board = ranking.leaderboard.as_ref().map_or(&[][..], |board| &board.findings);
        ranking.write_tables(f, of_board, &ranking.findings())
    }
}

impl Display for Ranking {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(answer) = self.answer.as_ref().filter(|_| !self.is_empty()) else {
            return Standings(self).fmt(f);
        };
        write_block(f, answer)?;
        let mut of_means = self.findings_of_means();
        of_means.extend(self.method());
        self.write_tables(f, self.findings_of_board(), &of_means)
    }
}
