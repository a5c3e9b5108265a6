//! A folder from which anyone can run a database's campaign again.

mod notes;

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use bakeoff_shared::data::Snapshot;
use bakeoff_shared::{Campaign, ContentHash, FileNames, Part, PythonFiles};

use crate::{Control, Error, Event, Result, Results};

const DATA: &str = "data";

/// What [`Results::extract`] wrote.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Extraction {
    /// The names of the campaign files: `campaign.toml` alone, unless the database was merged from
    /// campaigns that no one file describes. Their databases must then be merged again.
    pub campaigns: Vec<String>,
    /// The commands that compute the results again, from inside the folder.
    pub commands: Vec<String>,
    /// The database's.
    pub digest: String,
    /// Each says why those commands may give another digest.
    pub caveats: Vec<String>,
}

/// A folder that is being filled.
struct Extractor<'a> {
    results: &'a Results,
    folder: &'a Path,
    names: FileNames,
    /// By source, and by the hash of its supplement.
    snapshots: HashMap<(String, Option<ContentHash>), PathBuf>,
    python: PythonFiles,
}

impl Results {
    /// Writes the campaign, its data, its Python sources and the versions of their libraries into a
    /// new or empty folder. They are first read back, to check that they give the same tasks.
    pub fn extract(&self, folder: impl AsRef<Path>, control: &mut Control) -> Result<Extraction> {
        let (folder, unwritable) = (folder.as_ref(), unwritable(folder.as_ref()));
        fs::create_dir_all(folder).map_err(&unwritable)?;
        if fs::read_dir(folder).map_err(&unwritable)?.next().is_some() {
            return Err(unwritable(io::ErrorKind::DirectoryNotEmpty.into()));
        }
        let scratch = tempfile::tempdir_in(folder).map_err(&unwritable)?;
        let (names, snapshots, python) = Default::default();
        let mut extractor =
            Extractor { results: self, folder: scratch.path(), names, snapshots, python };

        let parts = self.campaign().parts()?;
        let name = |number| match parts.len() {
            1 => "campaign.toml".to_owned(),
            _ => format!("campaign-{number}.toml"),
        };
        let campaigns: Vec<_> = (1..=parts.len()).map(name).collect();
        for (part, name) in parts.iter().zip(&campaigns) {
            extractor.add(part, name, control)?;
        }
        let (commands, caveats) = (notes::commands(&campaigns), notes::caveats(self)?);
        let extraction = Extraction { campaigns, commands, digest: self.digest()?, caveats };
        let libraries = self.read(|reader| reader.libraries(None))?;
        extractor.write("README.txt", &notes::readme(self.campaign(), &extraction, &libraries))?;
        if !libraries.is_empty() {
            extractor.write("requirements.txt", &notes::requirements(&libraries))?;
        }

        for entry in fs::read_dir(scratch.path()).map_err(&unwritable)? {
            let entry = entry.map_err(&unwritable)?;
            fs::rename(entry.path(), folder.join(entry.file_name())).map_err(&unwritable)?;
        }
        for caveat in &extraction.caveats {
            control.tell(Event::Warning(caveat));
        }
        Ok(extraction)
    }
}

impl Extractor<'_> {
    fn add(&mut self, part: &Part, name: &str, control: &Control) -> Result<()> {
        let mut paths = HashMap::new();
        for source in part.campaign.sources() {
            paths.insert(source, self.snapshot(&part.campaign, source)?);
        }
        let spec = part.to_spec(&mut |source| paths.remove(source).flatten().unwrap_or_default());
        let text = spec.to_toml_with(&mut self.python);
        let text = text.map_err(|error| Error::NotExtractable(error.to_string()))?;
        self.write(name, &text)?;
        for (name, source) in &self.python.files {
            self.write(name, source)?;
        }

        let mut quiet = Control::new().threads(control.threads).cancel_on(control.cancel.clone());
        let again = match crate::load(&text, name, self.folder, &mut quiet) {
            Err(Error::Campaign(error)) => return Err(Error::NotExtractable(error.to_string())),
            loaded => loaded?.campaign,
        };
        if again.plan().fingerprint() != part.campaign.plan().fingerprint() {
            let skipped = again.skipped_files().first().map(|file| file.cause.clone());
            let cause = skipped.unwrap_or_else(|| "its text would give other tasks".to_owned());
            return Err(Error::NotExtractable(cause));
        }
        Ok(())
    }

    /// Its path from the folder. `None` for a sweep.
    fn snapshot(&mut self, campaign: &Campaign, source: &str) -> Result<Option<PathBuf>> {
        let Some(file) = campaign.file(source) else { return Ok(None) };
        let key = (source.to_owned(), campaign.supplement_of(source).hash());
        if let Some(path) = self.snapshots.get(&key) {
            return Ok(Some(path.clone()));
        }
        let (dataset, snapshot) = self.results.read(|reader| {
            let snapshot = Snapshot {
                provenance: reader.provenance(source)?,
                schema: reader.schema(source)?,
                checksum: campaign.original_of(source).map(str::to_owned),
                credit: campaign.credit_of(source).cloned(),
                supplement: key
                    .1
                    .map(|hash| reader.supplement(hash))
                    .transpose()?
                    .unwrap_or_default(),
            };
            Ok((reader.file(file.content)?, snapshot))
        })?;
        let path = Path::new(DATA).join(self.names.add(source, "snapshot"));
        fs::create_dir_all(self.folder.join(DATA))
            .and_then(|()| File::create(self.folder.join(&path)))
            .and_then(|file| snapshot.write(&dataset, BufWriter::new(file)))
            .map_err(unwritable(&self.folder.join(&path)))?;
        self.snapshots.insert(key, path.clone());
        Ok(Some(path))
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.folder.join(name);
        fs::write(&path, text).map_err(unwritable(&path))
    }
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::Unwritable { path: path.to_owned(), cause }
}
