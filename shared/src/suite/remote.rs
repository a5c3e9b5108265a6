//! Data sets that a campaign names in a public repository. Someone else fetches them.

use std::fmt;
use std::path::PathBuf;

use bakeoff_data::{Credit, GivenSplits};

use crate::SpecError;

const MAX_NAME_BYTES: usize = 100;

/// Something in a public repository. Its names are safe as part of a path or an address.
#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub enum Remote {
    /// By its number or its alias.
    Study(String),
    Task(u32),
    Data(u32),
    Pmlb(String),
}

/// A data set on this machine, and what its repository says of it.
#[doc(hidden)]
pub struct Download {
    /// As the repository gives it, so it may hold anything.
    pub name: String,
    pub path: PathBuf,
    pub target: Option<String>,
    pub ignored: Vec<String>,
    pub splits: Option<GivenSplits>,
    pub credit: Credit,
}

/// Fetches what a campaign names. An error is the cause, in words.
#[doc(hidden)]
pub trait Repository: Sync {
    /// The members of a study. Anything else is its own only member.
    fn members(&self, remote: &Remote) -> Result<Vec<Remote>, String>;

    fn download(&self, member: &Remote) -> Result<Download, String>;
}

impl Remote {
    pub(crate) fn openml(text: &str) -> Result<Self, SpecError> {
        let parse = |(kind, id): (&str, &str)| match &*kind.trim().to_lowercase() {
            "study" => plain_name(id).map(Self::Study),
            "task" => id.trim().parse().ok().map(Self::Task),
            "data" => id.trim().parse().ok().map(Self::Data),
            _ => None,
        };
        let expected = "\"study/99\", \"task/31\" or \"data/61\", with any number";
        text.split_once('/').and_then(parse).ok_or_else(|| refusal("openml", expected, text))
    }

    pub(crate) fn pmlb(text: &str) -> Result<Self, SpecError> {
        let expected = "a data set's name, such as \"iris\"";
        plain_name(text).map(Self::Pmlb).ok_or_else(|| refusal("pmlb", expected, text))
    }

    pub(crate) fn failure(&self, cause: String) -> SpecError {
        SpecError::Download { name: self.to_string(), cause }
    }
}

fn plain_name(text: &str) -> Option<String> {
    let (name, is_plain) = (text.trim(), |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c));
    let is_fit = (1..=MAX_NAME_BYTES).contains(&name.len()) && !name.starts_with('.');
    (is_fit && name.chars().all(is_plain)).then(|| name.to_owned())
}

fn refusal(option: &'static str, expected: &str, text: &str) -> SpecError {
    let found = format!("{:?}", text.chars().take(MAX_NAME_BYTES).collect::<String>());
    SpecError::OutOfRange { option, expected: expected.to_owned(), found }
}

impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Study(id) => write!(f, "study/{id}"),
            Self::Task(id) => write!(f, "task/{id}"),
            Self::Data(id) => write!(f, "data/{id}"),
            Self::Pmlb(name) => write!(f, "pmlb/{name}"),
        }
    }
}
