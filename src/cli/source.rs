//! What CAMPAIGN names: a TOML file, a preset, or a database.

use std::io::Read;
use std::path::{Path, PathBuf};

use bakeoff_coordinator::{Reader, is_database};
use bakeoff_shared::{Campaign, Loaded, LoadedFile, PRESETS, preset};

use crate::cli::exit::Usage;

const MAX_CAMPAIGN_BYTES: u64 = 1 << 20;

pub(crate) struct Source {
    pub(crate) campaign: Campaign,
    /// The data files that were just read. A database holds its own.
    pub(crate) files: Vec<LoadedFile>,
    pub(crate) database: Option<PathBuf>,
}

impl Source {
    pub(crate) fn open(path: &Path) -> anyhow::Result<Self> {
        if is_database(path) {
            let campaign = Reader::open(path)?.into_campaign();
            return Ok(Self { campaign, files: Vec::new(), database: Some(path.to_owned()) });
        }
        let label = path.display().to_string();
        let text = match preset(&label) {
            Some(text) if !path.is_file() => text.to_owned(),
            _ => read(path)?,
        };
        Self::parse(&text, &label, path.parent().unwrap_or(Path::new("")))
    }

    /// Paths in `text` are relative to `folder`.
    pub(crate) fn parse(text: &str, label: &str, folder: &Path) -> anyhow::Result<Self> {
        let Loaded { campaign, files } = Campaign::load(text, label, folder)?;
        campaign.warnings().iter().for_each(|warning| tracing::warn!("{warning}"));
        super::summaries::log(&files, &bakeoff_shared::data::Keys);
        Ok(Self { campaign, files, database: None })
    }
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
