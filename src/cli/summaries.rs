//! Tells the user what was read from their files.

use bakeoff_shared::LoadedFile;
use bakeoff_shared::data::Vocabulary;

pub(crate) fn log(files: &[LoadedFile], vocabulary: &dyn Vocabulary) {
    for LoadedFile { name, summary, .. } in files {
        tracing::info!("{}", summary.worded(vocabulary));
        for warning in summary.warnings_worded(vocabulary) {
            tracing::warn!("{name}: {warning}");
        }
    }
}
