//! The files that a campaign goes without, and the copies that a database may have of them.

use super::{Campaign, FileSource};
use crate::SkippedFile;

impl Campaign {
    /// The files that it names and that could not be read. It has no tasks on them.
    pub fn skipped_files(&self) -> &[SkippedFile] {
        &self.skipped
    }

    /// Takes back each skipped file that `stored` had read with the same options, so that its rows
    /// are not set aside. Gives their names.
    #[doc(hidden)]
    pub fn restore_files(&mut self, stored: &Self) -> Vec<String> {
        let [document] = &self.documents[..] else { return Vec::new() };
        let Ok(mut resolved) = document.clone().resolved() else { return Vec::new() };
        let mut restored = Vec::new();
        for skipped in &self.skipped {
            if let Some(file) = stored.file_for(skipped)
                && let Some(whole) = resolved.with_file_for(skipped, file)
            {
                restored.push(file.name.clone());
                resolved = whole;
            }
        }
        if !restored.is_empty() {
            let (spool, is_stored) = (self.spool.take(), self.is_stored);
            *self = Self { spool, is_stored, ..Self::new(document.text.clone(), resolved) };
        }
        restored
    }

    pub(super) fn file_for(&self, skipped: &SkippedFile) -> Option<&FileSource> {
        let mut files = self.sources().filter_map(|source| self.plan.file(source));
        // The first release did not record how a file was asked for.
        files
            .find(|file| file.request.map_or(file.name == skipped.name, |it| it == skipped.request))
    }
}
