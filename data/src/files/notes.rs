//! What a file's owner should know about how it was read.

use super::message::{Message, message};
use super::text::{listed, quoted};

/// A file with thousands of columns must not bury the ranking.
const MOST_WARNINGS: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Notes {
    guesses: Vec<Guess>,
    pub warnings: Vec<Message>,
}

/// A choice that the file did not dictate.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Guess {
    choice: String,
    /// The columns that it was made for, if not for the whole file.
    columns: Vec<String>,
    /// The option that overrules it.
    switch: Message,
}

impl Notes {
    pub(super) fn guess(&mut self, choice: impl Into<String>, switch: Message) {
        self.guesses.push(Guess { choice: choice.into(), columns: Vec::new(), switch });
    }

    /// Columns for which the same choice was made share a line.
    pub(super) fn guess_for(&mut self, column: String, choice: impl Into<String>, switch: Message) {
        let choice = choice.into();
        match self.guesses.iter_mut().find(|guess| guess.choice == choice) {
            Some(guess) => guess.columns.push(column),
            None => self.guesses.push(Guess { choice, columns: vec![column], switch }),
        }
    }

    pub(super) fn warn(&mut self, warning: impl Into<Option<Message>>) {
        self.warnings.extend(warning.into());
    }

    pub(super) fn shorten_warnings(&mut self) {
        if self.warnings.len() > MOST_WARNINGS {
            let more = self.warnings.drain(MOST_WARNINGS - 1..).count();
            self.warn(message!("{more} more warnings about columns are not shown"));
        }
    }

    pub(super) fn guesses(&self) -> impl Iterator<Item = Message> {
        self.guesses.iter().map(|Guess { choice, columns, switch }| {
            let place = match &columns[..] {
                [] => String::new(),
                [_] | [_, _] | [_, _, _] => {
                    format!(" in {}", listed(columns.iter().map(|name| quoted(name))))
                }
                [first, others @ ..] => format!(" in {} and {} more", quoted(first), others.len()),
            };
            message!("{choice}{place} (see ", switch.clone(), ")")
        })
    }
}
