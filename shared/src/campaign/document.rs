//! A campaign's text together with what its paths resolved to, so that it needs no other file.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::error::{Problem, Result, Span};
use super::file::{FileInfo, LoadedFile, PATHS_ARE_RELATIVE};
use super::outline::Outline;
use crate::ModelDef;
use crate::plan::{Block, Cells, MAX_TASKS};

/// A Python file travels with its tasks.
const MAX_PYTHON_BYTES: u64 = 256 << 10;

/// What a database stores of a campaign.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Document {
    pub text: String,
    pub attachments: Attachments,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Attachments {
    /// For a text with no `name`: that of the file it came from.
    pub(super) name: Option<String>,
    /// For each `[[data]]` entry, the files that it matched, with their names.
    pub(super) files: Vec<Vec<(String, FileInfo)>>,
    /// Sources, by their paths as the text gives them.
    python: BTreeMap<String, String>,
}

impl Attachments {
    pub(super) fn read(
        outline: &Outline,
        label: &str,
        folder: &Path,
    ) -> Result<(Self, Vec<LoadedFile>)> {
        let stem = Path::new(label).file_stem().filter(|_| outline.name.is_none());
        let name = stem.map(|stem| stem.to_string_lossy().into_owned());
        let mut attachments = Self { name, ..Self::default() };
        for (path, span) in outline.models.iter().filter_map(|model| model.python_file.as_ref()) {
            attachments.python.insert(path.clone(), read_python(&folder.join(path), span)?);
        }
        let mut loaded = Vec::new();
        for entry in &outline.files {
            let (files, infos): (Vec<_>, Vec<_>) = entry.load(folder)?.into_iter().unzip();
            attachments.files.push(files.iter().map(|file| file.name.clone()).zip(infos).collect());
            loaded.extend(files);
        }
        Ok((attachments, loaded))
    }

    /// The outline's models, each Python file's source in its place.
    pub(super) fn models(&self, outline: &Outline) -> Result<Vec<Arc<ModelDef>>> {
        let mut models = Vec::new();
        for entry in &outline.models {
            let mut def = entry.def.clone();
            if let (Some(python), Some((path, span))) = (&mut def.python, &entry.python_file) {
                python.source = Some(self.python.get(path).ok_or_else(|| lost(span))?.clone());
            }
            models.push(Arc::new(def));
        }
        Ok(models)
    }

    /// The tasks of each sweep and each file.
    pub(super) fn blocks(&self, outline: &Outline, models: &[Arc<ModelDef>]) -> Result<Vec<Block>> {
        let mut sources = Vec::new();
        for sweep in &outline.sweeps {
            let cells = Cells::Generated(sweep.grid.clone());
            sources.push((&sweep.name, &sweep.span, cells, outline.repetitions));
        }
        // Rows taken in order would only give the same split again.
        let repetitions =
            if outline.evaluation.protocol.is_ordered() { 1 } else { outline.repetitions };
        for (index, entry) in outline.files.iter().enumerate() {
            for (name, info) in self.files.get(index).ok_or_else(|| lost(&entry.span))? {
                let cells = Cells::File { info: info.clone(), scale: entry.scale };
                sources.push((name, &entry.span, cells, repetitions));
            }
        }

        let entrants = Block::entrants(models, &outline.evaluation);
        let mut names = BTreeSet::new();
        let mut tasks = 0_u64;
        let mut blocks = Vec::new();
        for (name, span, cells, repetitions) in sources {
            if !names.insert(name) {
                return Err(Problem::at(span, format!("two sweeps or files are named `{name}`"))
                    .fix("give each its own `name`"));
            }
            outline.check_classes(name, cells.most_classes())?;
            let (source, seed, entrants) = (name.clone(), outline.seed, Arc::clone(&entrants));
            let block = Block { source, seed, cells, repetitions, entrants };
            tasks = tasks.saturating_add(block.tasks());
            if tasks > MAX_TASKS {
                let cause = format!(
                    "`{name}` ({} cells × {repetitions} repetitions × {} models) takes the \
                     campaign past the limit of {MAX_TASKS} tasks",
                    block.cells.count(),
                    models.len(),
                );
                return Err(Problem::at(span, cause).fix("use fewer values, repetitions or models"));
            }
            blocks.push(block);
        }
        Ok(blocks)
    }
}

fn lost(span: &Span) -> Problem {
    Problem::at(span, "the stored campaign lacks this file").fix("run it from its TOML file")
}

fn read_python(path: &Path, span: &Span) -> Result<String> {
    let problem = |cause: &dyn std::fmt::Display| {
        Problem::at(span, format!("cannot read {}: {cause}", path.display()))
    };
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_PYTHON_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error: io::Error| problem(&error).fix(PATHS_ARE_RELATIVE))?;
    if bytes.len() as u64 > MAX_PYTHON_BYTES {
        return Err(problem(&format!("it is larger than {} KiB", MAX_PYTHON_BYTES >> 10))
            .fix("install it on the workers as a package, and name it as \"package.Class\""));
    }
    let source =
        String::from_utf8(bytes).map_err(|error| problem(&error).fix("save it as UTF-8"))?;
    // Python reads past both, so the editor that saved the file should not change its identity.
    Ok(source.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}
