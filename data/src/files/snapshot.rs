//! A table as it was once read, in a file of its own. A data set's id is a hash of its exact bits,
//! categories and order of classes, which no guess about a CSV file could be trusted to give again.
//!
//! The form is frozen. After the signature, which ends in the version, comes a gzip stream of a line
//! of JSON, the stored data set and the stored supplement.

use std::io::{self, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

use super::error::{Refusal, refusal};
use super::formats::archive;
use super::{Credit, FileOptions, Provenance, Schema, Summary, assemble};
use crate::{Dataset, Supplement};

const SIGNATURE: &[u8] = b"bakeoff snapshot ";
const VERSION: &[u8] = b"1\n";

/// All that a database holds of a file.
#[derive(Debug, Default, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Snapshot {
    /// A database of the first release has neither this nor the schema.
    pub provenance: Option<Provenance>,
    pub schema: Option<Schema>,
    /// Of the file that was read.
    pub checksum: Option<String>,
    pub credit: Option<Credit>,
    #[serde(skip)]
    pub supplement: Supplement,
}

impl Snapshot {
    pub fn write(&self, dataset: &Dataset, mut out: impl Write) -> io::Result<()> {
        out.write_all(&[SIGNATURE, VERSION].concat())?;
        let (mut out, dataset) = (GzEncoder::new(out, Compression::fast()), dataset.to_bytes());
        writeln!(out, "{}", serde_json::to_string(&(dataset.len(), self))?)?;
        out.write_all(&dataset)?;
        out.write_all(&self.supplement.to_bytes())?;
        out.finish()?.flush()
    }

    fn parse(bytes: &[u8]) -> Option<(Dataset, Self)> {
        let (json, stored) = bytes.split_at(memchr::memchr(b'\n', bytes)? + 1);
        let (length, snapshot): (usize, Self) = serde_json::from_slice(json).ok()?;
        let (dataset, supplement) = stored.split_at_checked(length)?;
        let dataset = Dataset::from_bytes(dataset).ok()?;
        let supplement = Supplement::from_bytes(supplement).ok().filter(|it| it.fits(&dataset))?;
        let is_whole = snapshot.schema.as_ref().is_none_or(Schema::is_consistent);
        is_whole.then_some((dataset, Self { supplement, ..snapshot }))
    }
}

pub(super) fn recognises(bytes: &[u8]) -> bool {
    bytes.starts_with(SIGNATURE)
}

pub(super) fn read(
    mut bytes: Vec<u8>,
    options: &FileOptions,
) -> Result<(Dataset, Summary), Refusal> {
    if !bytes[SIGNATURE.len()..].starts_with(VERSION) {
        return Err(refusal!(Unsupported, "it is a snapshot by a later bakeoff; upgrade this one"));
    } else if *options != FileOptions::default() {
        return Err(refusal!(
            InvalidOption,
            "it is a snapshot of a table that has been read, so its target and columns are settled; \
             remove the options that say how to read it"
        ));
    }
    bytes.drain(..SIGNATURE.len() + VERSION.len());
    let (dataset, Snapshot { provenance, schema, checksum, credit, supplement }) =
        Snapshot::parse(&archive::unpack(bytes)?.bytes)
            .ok_or_else(|| refusal!(Malformed, "the snapshot is damaged; extract it again"))?;

    let rows = dataset.labels.len();
    let mut classes: Vec<_> = dataset.classes.iter().map(|name| (name.clone(), 0)).collect();
    for &label in &dataset.labels[..rows - supplement.test_rows.unwrap_or(0)] {
        classes[label as usize].1 += 1;
    }
    let mut summary = Summary {
        format: vec!["snapshot".to_owned()],
        target: "the snapshot's target".to_owned(),
        provenance: provenance.unwrap_or_else(|| Provenance::new(0..rows, None)),
        classes,
        checksum,
        credit,
        supplement,
        schema,
        ..Summary::default()
    };
    let columns = dataset.features.columns().into_iter();
    let gaps = columns.map(|column| column.iter().filter(|value| value.is_nan()).count());
    assemble::describe(&dataset, gaps.collect(), &mut summary);
    Ok((dataset, summary))
}
