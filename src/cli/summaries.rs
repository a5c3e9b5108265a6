//! Tells the user what was read from their files.

use bakeoff_shared::LoadedFile;
use bakeoff_shared::data::{Summary, Vocabulary};

/// More files than this get a line each.
const MOST_IN_FULL: usize = 3;

pub(crate) fn log(files: &[LoadedFile], vocabulary: &dyn Vocabulary) {
    for LoadedFile { name, summary, .. } in files {
        log_one(name, summary, files.len(), vocabulary);
    }
}

/// One of so many `files`.
pub(crate) fn log_one(name: &str, summary: &Summary, files: usize, vocabulary: &dyn Vocabulary) {
    if files <= MOST_IN_FULL {
        tracing::info!("{name}:\n{}", summary.worded(vocabulary));
    } else {
        tracing::info!("{name}: {}", summary.worded_briefly(vocabulary));
    }
    for warning in summary.warnings_worded(vocabulary) {
        tracing::warn!("{name}: {warning}");
    }
}
