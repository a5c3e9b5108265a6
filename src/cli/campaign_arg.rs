//! What CAMPAIGN names: a TOML file, a preset, or a database.

use std::io::Read;
use std::path::{Path, PathBuf};

use bakeoff::{Campaign, Keys, Loaded, Results};
use bakeoff_shared::{PRESETS, preset};
use bakeoff_store::is_database;

use crate::cli::exit::Usage;
use crate::cli::summaries;

const MAX_CAMPAIGN_BYTES: u64 = 1 << 20;

pub(crate) struct CampaignArg {
    /// With the data files that were just read. A database holds its own.
    pub(crate) loaded: Loaded,
    pub(crate) database: Option<PathBuf>,
}

impl CampaignArg {
    pub(crate) fn open(path: &Path) -> anyhow::Result<Self> {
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
        let loaded = Campaign::load(&text, &label, path.parent().unwrap_or(Path::new("")))?;
        for warning in loaded.campaign.warnings() {
            tracing::warn!("{warning}");
        }
        summaries::log(&loaded.files, &Keys);
        Ok(Self { loaded, database: None })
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
