//! A ranking as the terminal shows it: the answer, the tables, and what else there is to say.

use std::fmt::{self, Write};

use super::Ranking;
use crate::words::printable;

const NO_RESULTS: &str = "No results yet.\n";

impl Ranking {
    /// The tables and the findings alone, for a run that is still going and has nothing to recommend.
    #[doc(hidden)]
    pub fn standings(&self) -> String {
        if self.is_empty() {
            return NO_RESULTS.to_owned();
        }
        let of_board = self.leaderboard.as_ref().map_or(&[][..], |board| &board.findings);
        let mut text = String::new();
        // A string takes whatever is written to it.
        let _ = self.write_tables(&mut text, of_board, &self.findings());
        text
    }

    fn is_empty(&self) -> bool {
        self.models.is_empty() && self.unranked.is_empty()
    }

    fn write_tables(
        &self,
        out: &mut dyn Write,
        of_board: &[String],
        of_means: &[String],
    ) -> fmt::Result {
        if let Some(board) = &self.leaderboard {
            writeln!(out, "{}", board.table())?;
            for finding in of_board {
                writeln!(out, "{}", printable(finding))?;
            }
            if !of_board.is_empty() {
                writeln!(out)?;
            }
        }
        if let Some(against) = &self.against {
            writeln!(out, "{against}")?;
        }
        writeln!(out, "{}", self.narrow_table())?;
        for finding in of_means {
            writeln!(out, "{}", printable(finding))?;
        }
        write!(out, "{}", self.conditions)
    }
}

impl fmt::Display for Ranking {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(answer) = self.answer.as_ref().filter(|_| !self.is_empty()) else {
            return f.write_str(&self.standings());
        };
        writeln!(f, "{answer}")?;
        let mut of_means = self.findings_of_means();
        of_means.extend(self.method());
        self.write_tables(f, self.findings_of_board(), &of_means)
    }
}
