//! One hash over a campaign's results, which is the same wherever and however they were computed.

use sha2::{Digest, Sha256};

use crate::columns::{DIGESTED, value};
use crate::{ColumnValue, Reader, Result};

impl Reader {
    /// SHA-256 over each row's tagged values. A model that is not reproducible adds only its task
    /// and status.
    pub fn digest(&self) -> Result<String> {
        let query = format!(
            "SELECT reproducible, {} FROM outcomes WHERE +position IS NOT NULL ORDER BY task",
            DIGESTED.join(", ")
        );
        let mut statement = self.connection.prepare(&query)?;
        let mut rows = statement.query([])?;
        let mut digest = Sha256::new();
        while let Some(row) = rows.next()? {
            for column in 1..=if row.get(0)? { DIGESTED.len() } else { 2 } {
                let (tag, word, text): (u8, u64, &str) = match value(row, column)? {
                    ColumnValue::Null => (0, 0, ""),
                    ColumnValue::Integer(integer) => (1, integer as u64, ""),
                    ColumnValue::Real(real) => (2, real.to_bits(), ""),
                    ColumnValue::Text(text) => (3, text.len() as u64, text),
                };
                digest.update([tag]);
                digest.update(word.to_le_bytes());
                digest.update(text);
            }
        }
        Ok(hex::encode(digest.finalize()))
    }
}
