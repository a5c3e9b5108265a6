//! From a campaign to its data, however many files that is and wherever they are published.

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};

use bakeoff_shared::{Campaign, CampaignSpec, Loaded, LoadedFile, SuiteReader};

use crate::control::{POLL, deep_thread};
use crate::download::Downloader;
use crate::{Control, Error, Event, Result};

/// As [`Campaign::load`], but fit for a suite: it downloads what `openml` and `pmlb` name, and reads
/// files side by side.
///
/// Of several files, one that cannot be read is [skipped](Campaign::skipped_files), and the others
/// wait for their database on disk, and not in [`Loaded::files`]. An [`Event::Read`] tells of each.
pub fn load(text: &str, label: &str, folder: &Path, control: &mut Control) -> Result<Loaded> {
    read_suite(control, |suite| Ok(Campaign::load_with(text, label, folder, Some(suite))?))
}

/// As [`CampaignSpec::build`], but fit for a suite, as [`load`] is.
pub fn build(spec: CampaignSpec, control: &mut Control) -> Result<Loaded> {
    read_suite(control, |suite| Ok(spec.build_with(Some(suite))?))
}

/// The work is done on other threads, so that this one is free to tell the observer.
fn read_suite(
    control: &mut Control,
    read: impl FnOnce(&SuiteReader) -> Result<Loaded> + Send,
) -> Result<Loaded> {
    let (threads, cancel) = (control.threads, &control.cancel.clone());
    // With no room in the channel, no file waits in memory to be told of.
    let ((spooled, files), (warn, warnings)) = (mpsc::sync_channel(0), mpsc::channel());
    let downloader = &Downloader::new(cancel.clone(), warn);
    let work = move || {
        read(&SuiteReader {
            repository: downloader,
            threads,
            should_stop: &|| cancel.is_cancelled(),
            on_spooled: &|file, count| _ = spooled.send((file, count)),
        })
    };
    let loaded = std::thread::scope(|scope| {
        let thread = deep_thread().spawn_scoped(scope, work).map_err(Error::System)?;
        let (files, mut told) = (files, (0, 0));
        loop {
            let next = files.recv_timeout(POLL);
            let (done, total) = downloader.progress();
            if std::mem::replace(&mut told, (done, total)) != (done, total) {
                control.tell(Event::Downloading { done, total });
            }
            for warning in warnings.try_iter() {
                control.tell(Event::Warning(&warning));
            }
            match next {
                Ok((file, count)) => tell_of(&file, count, control),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    if cancel.is_cancelled() {
        return Err(Error::CANCELLED);
    }
    let loaded = loaded?;
    for file in &loaded.files {
        tell_of(file, loaded.files.len(), control);
    }
    Ok(loaded)
}

fn tell_of(LoadedFile { name, summary, .. }: &LoadedFile, files: usize, control: &mut Control) {
    control.tell(Event::Read { name, summary, files });
}
