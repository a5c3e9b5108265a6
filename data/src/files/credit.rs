//! Whose a public data set is.

use serde::{Deserialize, Serialize};

/// Where a data set was published, by whom and on what terms, in its repository's words.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Credit {
    /// The repository, and the data set's name or number in it.
    pub published_as: String,
    pub licence: Option<String>,
    pub creators: Vec<String>,
    pub citation: Option<String>,
}

impl std::fmt::Display for Credit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.published_as)?;
        if !self.creators.is_empty() {
            write!(f, ", by {}", self.creators.join(", "))?;
        }
        write!(f, " (licence: {})", self.licence.as_deref().unwrap_or("not stated"))
    }
}
