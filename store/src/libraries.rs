//! The versions of the Python libraries that computed the rows.

use std::collections::{BTreeMap, BTreeSet};

use crate::reader::SCORED;
use crate::{Reader, Result, StoreError};

/// By the name under which a library is imported, or `python`: each version of it.
#[doc(hidden)]
pub type Libraries = BTreeMap<String, BTreeSet<String>>;

#[doc(hidden)]
impl Reader {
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
