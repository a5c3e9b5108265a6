//! What CAMPAIGN names: a TOML file, a preset, or a database.

use std::io::Read;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use bakeoff::{Campaign, Control, Event, Keys, Loaded, Results, SkippedFile};
use bakeoff_shared::{PRESETS, preset};
use bakeoff_store::is_database;

use crate::cli::exit::Usage;
use crate::cli::input::{self, FileKind};
use crate::cli::progress::Display;
use crate::cli::summaries;

const MAX_CAMPAIGN_BYTES: u64 = 1 << 20;

pub(crate) struct CampaignArg {
    /// With the data files that were just read. A database holds its own.
    pub(crate) loaded: Loaded,
    pub(crate) database: Option<PathBuf>,
}

impl CampaignArg {
    pub(crate) fn open(path: &Path, threads: NonZeroUsize) -> anyhow::Result<Self> {
        input::expect(path, &[FileKind::Campaign, FileKind::Database])?;
        if is_database(path) {
            let loaded =
                Loaded { campaign: Results::open(path)?.campaign().clone(), files: Vec::new() };
            return Ok(Self { loaded, database: Some(path.to_owned()) });
        }
        let label = path.display().to_string();
        let text = match preset(&label) {
            Some(text) if !path.is_file() => text.to_owned(),
            _ => read(path)?,
        };
        let (folder, mut display) = (path.parent().unwrap_or(Path::new("")), Display::new());
        let mut control = Control::new().threads(threads).observe(|event| match event {
            Event::Read { name, summary, files } => summaries::log_one(name, summary, files, &Keys),
            _ => display.show(event, None),
        });
        let loaded = bakeoff::load(&text, &label, folder, &mut control)?;
        for warning in loaded.campaign.warnings() {
            tracing::warn!("{warning}");
        }
        for SkippedFile { name, cause, .. } in loaded.campaign.skipped_files() {
            tracing::warn!("cannot read `{name}`: {cause}");
        }
        Ok(Self { loaded, database: None })
    }
}

/// Says which files the campaign goes without, if any.
pub(crate) fn skipped_files(campaign: &Campaign) -> Option<String> {
    let skipped: Vec<_> = campaign.skipped_files().iter().map(|file| &*file.name).collect();
    let files = campaign.sources().filter(|source| campaign.file(source).is_some()).count();
    let (count, all, names) = (skipped.len(), files + skipped.len(), skipped.join(", "));
    (count > 0).then(|| format!("skipped {count} of {all} files, which could not be read: {names}"))
}

fn read(path: &Path) -> Result<String, Usage> {
    let refuse =
        |cause: String| Usage(format!("cannot read the campaign {}: {cause}", path.display()));
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_CAMPAIGN_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| {
            refuse(format!(
                "{error}. Give a TOML file, a database, or a preset: {}",
                preset_names().join(", ")
            ))
        })?;
    if bytes.len() as u64 > MAX_CAMPAIGN_BYTES {
        return Err(refuse(
            "it is over the limit of 1 MiB. For a data file, use `bakeoff compare`".to_owned(),
        ));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(refuse(
            "it is neither a bakeoff database nor UTF-8 text; save it as UTF-8".to_owned(),
        )),
    }
}

pub(crate) fn preset_names() -> Vec<&'static str> {
    PRESETS.iter().map(|&(name, _)| name).collect()
}
