//! The rows of Python models, which are not promised to come out the same again.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Reader, Result, StoreError};

/// By the name under which a library is imported, or `python`: each version of it.
#[doc(hidden)]
pub type Libraries = BTreeMap<String, BTreeSet<String>>;

const SCORED: &str = "position IS NOT NULL AND status = 'ok'";

#[doc(hidden)]
impl Reader {
    /// Up to `size` of a model's rows that have scores, at random, in the plan's order.
    pub fn sample_of(&self, model: &str, size: u32) -> Result<Vec<u32>> {
        let mut statement = self.connection.prepare(&format!(
            "SELECT position FROM (
                 SELECT position FROM outcomes WHERE {SCORED} AND model = ? ORDER BY random() LIMIT ?
             ) ORDER BY position"
        ))?;
        Ok(statement.query_map((model, size), |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// What computed the rows of one model, or of all.
    pub fn libraries(&self, model: Option<&str>) -> Result<Libraries> {
        let mut statement = self.connection.prepare(&format!(
            "SELECT DISTINCT libraries FROM outcomes
             WHERE {SCORED} AND libraries IS NOT NULL AND model = coalesce(?, model)"
        ))?;
        let mut libraries = Libraries::new();
        for json in statement.query_map([model], |row| row.get::<_, String>(0))? {
            let versions: BTreeMap<String, String> =
                serde_json::from_str(&json?).map_err(StoreError::damaged)?;
            for (name, version) in versions {
                libraries.entry(name).or_default().insert(version);
            }
        }
        Ok(libraries)
    }
}
