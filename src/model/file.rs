//! The model file, which is data and never code, but for a Python model's pickle.
//!
//! It is the signature, the format as a `u32`, some sections, and the SHA-256 of all before. A section
//! is its length as a `u64` and then its bytes. Numbers are little-endian. The sections are the
//! recipe and the schema, both JSON, and two for each member: its facts as JSON, and its pipeline.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use bakeoff_execute::FittedMember;
use bakeoff_shared::ContentHash;
use bakeoff_shared::data::Schema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{FittedModel, Member, ModelRecipe};
use crate::{Draft, Error, Result};

const SIGNATURE: &[u8; 8] = b"bakeoffM";
const FORMAT: u32 = 1;
const HEAD_BYTES: usize = SIGNATURE.len() + size_of::<u32>();
const MAX_BYTES: u64 = 8 << 30;
const TOO_LARGE: &str = "it is larger than the limit of 8 GiB for a model";

impl FittedModel {
    /// Creates or replaces the file, which is never seen half written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let write = |bytes: Vec<u8>| {
            let draft = Draft::of(path)?;
            draft.file().write_all(&bytes)?;
            draft.finish()
        };
        let unwritable = |error: io::Error| format!("cannot write it: {error}");
        let saved = self.to_bytes().and_then(|bytes| write(bytes).map_err(unwritable));
        saved.map_err(|cause| Error::ModelFile { path: path.to_owned(), cause })
    }

    /// Reads a model from anyone: no code from the file is run. A Python model is refused.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(path.as_ref(), None)
    }

    /// As [`Self::load`], but a Python model is loaded into this interpreter. That runs whatever code
    /// the file holds, so its author must be trusted.
    pub fn load_with_python(path: impl AsRef<Path>, interpreter: impl AsRef<Path>) -> Result<Self> {
        Self::read(path.as_ref(), Some(interpreter.as_ref()))
    }

    /// Whether the file begins as a model does. A pipe is not read, as that would use it up.
    #[doc(hidden)]
    pub fn is_in(path: &Path) -> bool {
        let mut head = [0; SIGNATURE.len()];
        path.is_file()
            && File::open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok()
            && head == *SIGNATURE
    }

    fn to_bytes(&self) -> Result<Vec<u8>, String> {
        let mut bytes = [&SIGNATURE[..], &FORMAT.to_le_bytes()].concat();
        let mut add = |section: Vec<u8>| {
            bytes.reserve(size_of::<u64>() + section.len() + size_of::<ContentHash>());
            bytes.extend((section.len() as u64).to_le_bytes());
            bytes.extend(section);
        };
        add(to_json(&self.recipe)?);
        add(to_json(&self.schema)?);
        for (Member { model, .. }, fitted) in self.recipe.members.iter().zip(&self.members) {
            add(to_json(&fitted.facts)?);
            let unsaved = |error| format!("cannot save `{}`: {error}", model.name);
            add(fitted.pipeline.to_bytes().map_err(unsaved)?);
        }
        bytes.extend(ContentHash::of(&bytes).0);
        if bytes.len() as u64 > MAX_BYTES { Err(TOO_LARGE.to_owned()) } else { Ok(bytes) }
    }

    fn read(path: &Path, python: Option<&Path>) -> Result<Self> {
        let refuse = |cause| Error::ModelFile { path: path.to_owned(), cause };
        let bytes = checked_bytes(path).map_err(refuse)?;
        let mut sections = Sections(&bytes[HEAD_BYTES..]);
        let recipe: ModelRecipe = sections.json("recipe").map_err(refuse)?;
        let is_python = |member: &Member| member.model.pipeline.python().is_some();
        if python.is_none() && recipe.members.iter().any(is_python) {
            return Err(Error::NeedsPython(path.to_owned()));
        }
        sections.model(recipe, python).map_err(refuse)
    }
}

fn to_json(value: &impl Serialize) -> Result<Vec<u8>, String> {
    serde_json::to_vec(value).map_err(|error| error.to_string())
}

/// All that comes before the checksum, if that is right. Any other kind of file is not read on.
fn checked_bytes(path: &Path) -> Result<Vec<u8>, String> {
    let unreadable = |error: io::Error| format!("cannot read it: {error}");
    let (file, mut bytes) = (File::open(path).map_err(unreadable)?, Vec::new());
    (&file).take(HEAD_BYTES as u64).read_to_end(&mut bytes).map_err(unreadable)?;
    match bytes.strip_prefix(SIGNATURE).map(|rest| rest.try_into().map(u32::from_le_bytes)) {
        None => return Err("it is not a model; `bakeoff fit` makes one".to_owned()),
        Some(Ok(format)) if format != FORMAT => {
            return Err(format!(
                "it has model format {format}, and this bakeoff reads format {FORMAT}; upgrade \
                 bakeoff, unless the file is damaged"
            ));
        }
        Some(_) => {}
    }
    let length = file.metadata().map_err(unreadable)?.len();
    if length > MAX_BYTES {
        return Err(TOO_LARGE.to_owned());
    }
    bytes.try_reserve_exact(length as usize).map_err(|_| "it does not fit in memory")?;
    file.take(MAX_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
    match bytes.split_last_chunk() {
        Some((body, checksum))
            if body.len() >= HEAD_BYTES && ContentHash::of(body).0 == *checksum =>
        {
            bytes.truncate(body.len());
            Ok(bytes)
        }
        _ => Err("it is damaged or cut short, as its checksum is wrong; copy it again".to_owned()),
    }
}

/// Those that are still to be read.
struct Sections<'a>(&'a [u8]);

impl<'a> Sections<'a> {
    fn model(mut self, recipe: ModelRecipe, python: Option<&Path>) -> Result<FittedModel, String> {
        recipe.check_weights().map_err(|cause| invalid(&cause))?;
        let schema: Schema = self.json("schema")?;
        if !schema.is_consistent() {
            return Err(invalid("its schema cannot be right"));
        }
        recipe.check_classes(schema.classes().len()).map_err(|cause| invalid(&cause))?;
        let mut members = Vec::new();
        for Member { model, .. } in &recipe.members {
            let (facts, bytes) = (self.json("list of members")?, self.next()?);
            let member = FittedMember::load(bytes, facts, &model.pipeline, &schema, python);
            members.push(member.map_err(|error| match model.pipeline.python() {
                Some(_) => format!("cannot load `{}`: {error}", model.name),
                None => invalid(&format!("in `{}`, {error}", model.name)),
            })?);
        }
        let model = FittedModel { recipe, schema, members };
        if !self.0.is_empty() || model.members.len() > 1 && !model.gives_probabilities() {
            return Err(invalid("its members are not those of its recipe"));
        }
        Ok(model)
    }

    fn next(&mut self) -> Result<&'a [u8], String> {
        let section = self.0.split_first_chunk().and_then(|(length, rest)| {
            rest.split_at_checked(usize::try_from(u64::from_le_bytes(*length)).ok()?)
        });
        let (section, rest) = section.ok_or_else(|| invalid("a part of it is missing"))?;
        self.0 = rest;
        Ok(section)
    }

    fn json<T: DeserializeOwned>(&mut self, part: &str) -> Result<T, String> {
        let unread = |error| invalid(&format!("its {part} cannot be read: {error}"));
        serde_json::from_slice(self.next()?).map_err(unread)
    }
}

/// The refusal of a file whose checksum is right.
fn invalid(cause: &str) -> String {
    format!("{cause}; the file is damaged, or a newer bakeoff wrote it")
}
