//! Why a table could not be read.

use std::path::{Path, PathBuf};

use super::message::{Message, message};
use crate::{Keys, Vocabulary};

/// Why a table could not be read. Its message gives the place, the cause and the fix.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.worded(&Keys))]
pub struct ReadError {
    path: Option<PathBuf>,
    refusal: Refusal,
}

/// The cause of a [`ReadError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ReadErrorKind {
    /// The system could not open or read the file.
    Io(std::io::ErrorKind),
    /// The file, or a column, is of a kind that bakeoff does not read.
    Unsupported,
    /// The file is damaged, or breaks the rules of its format.
    Malformed,
    /// The text is not in the encoding that was given or assumed.
    Encoding,
    /// The table is past a limit on bytes, cells, columns or classes.
    TooLarge,
    /// There are no rows, or no features.
    Empty,
    /// The file can be read in several ways, and an option must choose.
    Ambiguous,
    /// A cell does not suit its column.
    InvalidValue,
    /// An option has a wrong value, or names what the file lacks.
    InvalidOption,
    /// The target does not hold classes.
    UnsuitableTarget,
}

impl ReadError {
    pub(super) fn new(path: Option<&Path>, refusal: Refusal) -> Self {
        Self { path: path.map(Path::to_owned), refusal }
    }

    /// The cause, for a program to match.
    pub fn kind(&self) -> ReadErrorKind {
        self.refusal.kind
    }

    /// The message, with options named as in `vocabulary`.
    pub fn worded(&self, vocabulary: &dyn Vocabulary) -> String {
        let message = self.refusal.message.worded(vocabulary);
        match &self.path {
            Some(path) => format!("{}: {message}", path.display()),
            None => message,
        }
    }
}

/// A [`ReadError`] that does not yet know its file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Refusal {
    pub kind: ReadErrorKind,
    pub message: Message,
}

impl Refusal {
    pub(super) fn at_line(self, line: usize) -> Self {
        Self { message: message!("line {line}: ", self.message), ..self }
    }
}

/// A [`Refusal`] of some kind, with the parts of a `message!`.
macro_rules! refusal {
    ($kind:ident $(($detail:expr))?, $($part:expr),+ $(,)?) => {
        $crate::files::error::Refusal {
            kind: $crate::files::ReadErrorKind::$kind $(($detail))?,
            message: $crate::files::message::message!($($part),+),
        }
    };
}
pub(super) use refusal;
