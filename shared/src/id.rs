//! The hashes that name tasks, data sets and files. They are written in hex.

use std::fmt;
use std::str::FromStr;

use bakeoff_learn::Seed;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("expected an id of {digits} hexadecimal digits")]
pub struct ParseIdError {
    digits: usize,
}

macro_rules! hash {
    ($(#[$doc:meta])* $name:ident, $bytes:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub [u8; $bytes]);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                let mut digits = [0; 2 * $bytes];
                hex::encode_to_slice(self.0, &mut digits).map_err(|_| fmt::Error)?;
                f.pad(str::from_utf8(&digits).map_err(|_| fmt::Error)?)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                write!(f, "{}({self})", stringify!($name))
            }
        }

        impl FromStr for $name {
            type Err = ParseIdError;

            fn from_str(text: &str) -> Result<Self, ParseIdError> {
                let mut bytes = [0; $bytes];
                let decoded = hex::decode_to_slice(text, &mut bytes);
                decoded.map(|()| Self(bytes)).map_err(|_| ParseIdError { digits: 2 * $bytes })
            }
        }
    };
}

hash!(
    /// Covers every setting that affects a task's row.
    TaskId,
    16
);

hash!(
    /// Covers a data set's source, its recipe or content, the repetition and the campaign's seed.
    DatasetId,
    16
);

hash!(
    /// The SHA-256 of a parsed file.
    ContentHash,
    32
);

impl DatasetId {
    /// The root of every seed that a task uses: the id's second half.
    /// It does not depend on the model.
    pub fn seed(self) -> Seed {
        Seed((u128::from_le_bytes(self.0) >> 64) as u64)
    }

    pub(crate) fn with_seed(mut self, seed: [u8; 8]) -> Self {
        self.0[8..].copy_from_slice(&seed);
        self
    }
}

impl ContentHash {
    pub fn of(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }
}

impl Serialize for ContentHash {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for ContentHash {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
