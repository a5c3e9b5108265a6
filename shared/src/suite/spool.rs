//! Where a suite's tables wait for their database: on disk, in a file that has no name.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::unix::fs::FileExt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use bakeoff_data::{Dataset, Provenance, Supplement};

use crate::{ContentHash, Loaded, LoadedFile};

/// Data sets and their companions in their stored forms, each under its hash.
#[derive(Debug)]
#[doc(hidden)]
pub struct Spool {
    file: File,
    /// Where each starts, and its length. Whoever holds the lock may append.
    places: Mutex<BTreeMap<ContentHash, (u64, usize)>>,
}

impl Spool {
    pub(super) fn new() -> io::Result<Self> {
        Ok(Self { file: tempfile::tempfile()?, places: Mutex::default() })
    }

    pub(super) fn add(&self, file: &LoadedFile) -> io::Result<()> {
        self.append(file.content, &file.bytes)?;
        file.companions().try_for_each(|bytes| self.append(ContentHash::of(&bytes), &bytes))
    }

    fn append(&self, hash: ContentHash, bytes: &[u8]) -> io::Result<()> {
        let mut places = self.places();
        let start = (&self.file).stream_position()?;
        (&self.file).write_all(bytes)?;
        places.insert(hash, (start, bytes.len()));
        Ok(())
    }

    pub fn hashes(&self) -> Vec<ContentHash> {
        self.places().keys().copied().collect()
    }

    pub fn byte_count(&self) -> usize {
        self.places().values().map(|&(_, length)| length).sum()
    }

    pub fn read(&self, hash: ContentHash) -> io::Result<Vec<u8>> {
        let &(start, length) = self.places().get(&hash).ok_or(io::ErrorKind::NotFound)?;
        let mut bytes = vec![0; length];
        self.file.read_exact_at(&mut bytes, start)?;
        Ok(bytes)
    }

    fn places(&self) -> MutexGuard<'_, BTreeMap<ContentHash, (u64, usize)>> {
        self.places.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What was just read, whether it is in memory or in the spool. Anything else is in the database.
#[doc(hidden)]
impl Loaded {
    pub fn dataset(&self, content: ContentHash) -> Option<Dataset> {
        let bytes = match self.files.iter().find(|file| file.content == content) {
            Some(file) => Cow::from(&file.bytes),
            None => self.spooled(content)?.into(),
        };
        Dataset::from_bytes(&bytes).ok()
    }

    pub fn supplement(&self, hash: ContentHash) -> Option<Supplement> {
        let mut companions = self.files.iter().flat_map(LoadedFile::companions);
        let in_memory = companions.find(|bytes| ContentHash::of(bytes) == hash);
        Supplement::from_bytes(&in_memory.or_else(|| self.spooled(hash))?).ok()
    }

    pub fn provenance(&self, source: &str) -> Option<Provenance> {
        match self.files.iter().find(|file| file.name == source) {
            Some(file) => Some(file.summary.provenance().clone()),
            None => {
                serde_json::from_slice(&self.spooled(self.campaign.provenance_of(source)?)?).ok()
            }
        }
    }

    fn spooled(&self, hash: ContentHash) -> Option<Vec<u8>> {
        self.campaign.spool()?.read(hash).ok()
    }
}
