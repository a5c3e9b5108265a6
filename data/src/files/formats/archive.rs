//! Unpacks gzip, bzip2, xz and Zstandard streams, and zip archives of one table.

use std::fmt::Display;
use std::io::{BufRead, Cursor, Read, Seek};
use std::path::Path;

use zip::ZipArchive;

use super::bytes;
use crate::files::error::{Refusal, refusal};
use crate::files::raw::{MAX_BYTES, too_many_bytes};
use crate::files::text::{listed, quoted};

pub(super) const ZIP: &[u8] = b"PK\x03\x04";
const ENDINGS: [&str; 5] = ["gz", "bz2", "xz", "zst", "zip"];
const TABLE_ENDINGS: [&str; 8] = ["csv", "tsv", "tab", "data", "dat", "arff", "xlsx", "parquet"];
/// An archive can hold itself.
pub(super) const MAX_LAYERS: usize = 3;
/// Four times what `xz -9` needs.
const MAX_XZ_KIB: u32 = 256 << 10;

type Zip<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub(in crate::files) struct Unpacked {
    pub bytes: Vec<u8>,
    /// The file that was taken from a zip archive.
    pub member: Option<String>,
}

/// A way to compress one stream.
#[derive(Clone, Copy)]
pub(super) enum Packing {
    Gzip,
    Bzip2,
    Xz,
    Zstandard,
}

impl Packing {
    /// By the first bytes.
    pub(super) fn of(packed: &[u8]) -> Option<Self> {
        match packed {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..] => Some(Self::Bzip2),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Some(Self::Zstandard),
            _ => None,
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Gzip => "gzip",
            Self::Bzip2 => "bzip2",
            Self::Xz => "xz",
            Self::Zstandard => "Zstandard",
        }
    }

    pub(super) fn decoder<'a>(
        self,
        packed: &'a mut dyn BufRead,
    ) -> Result<Box<dyn Read + 'a>, Refusal> {
        Ok(match self {
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(packed)),
            Self::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(packed)),
            Self::Xz => Box::new(lzma_rust2::XzReader::new_mem_limit(packed, true, MAX_XZ_KIB)),
            Self::Zstandard => {
                let decoder = zstd::Decoder::with_buffer(packed);
                Box::new(decoder.map_err(|error| damaged(self.name(), error))?)
            }
        })
    }
}

pub(in crate::files) fn is_named_as_packed(path: &Path) -> bool {
    ends_in(path, &ENDINGS)
}

fn ends_in(path: &Path, endings: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
}

/// A workbook, though a zip archive, is left as it is.
pub(in crate::files) fn unpack(mut bytes: Vec<u8>) -> Result<Unpacked, Refusal> {
    let mut member = None;
    for _ in 0..=MAX_LAYERS {
        let packed = &bytes[..];
        bytes = match Packing::of(packed) {
            Some(packing) => inflate(packing.name(), packing.decoder(&mut { packed })?)?,
            None if packed.starts_with(ZIP) => {
                let mut zip = Zip::new(Cursor::new(packed)).map_err(damaged_zip)?;
                let Some(name) = table_in(&zip)? else {
                    check_unpacked_size(&mut zip)?;
                    return Ok(Unpacked { bytes, member });
                };
                inflate("zip", zip.by_name(member.insert(name)).map_err(damaged_zip)?)?
            }
            None => return Ok(Unpacked { bytes, member }),
        };
    }
    Err(too_many_layers())
}

pub(super) fn too_many_layers() -> Refusal {
    refusal!(Unsupported, "it is packed more than {MAX_LAYERS} times over; unpack it")
}

fn inflate(format: &str, decoder: impl Read) -> Result<Vec<u8>, Refusal> {
    bytes::read_all(decoder, 0, |error| damaged(format, error))
}

pub(super) fn damaged(format: &str, error: impl Display) -> Refusal {
    refusal!(Malformed, "cannot read it as {format}: {error}; fetch or pack it again")
}

pub(super) fn damaged_zip(error: impl Display) -> Refusal {
    refusal!(
        Malformed,
        "it is not a readable xlsx workbook or zip archive ({error}); unpack it, or save it again"
    )
}

/// The name of the archive's one table, or `None` if the archive is a workbook.
pub(super) fn table_in(zip: &ZipArchive<impl Read + Seek>) -> Result<Option<String>, Refusal> {
    let names = zip.file_names().collect::<Result<Vec<_>, _>>().map_err(damaged_zip)?;
    let has = |wanted: &str| names.iter().any(|name| name.eq_ignore_ascii_case(wanted));
    let foreign = if has("mimetype") && has("content.xml") {
        "an OpenDocument file (ods)"
    } else if has("xl/workbook.bin") {
        "a binary workbook (xlsb)"
    } else if has("[Content_Types].xml") || has("xl/workbook.xml") {
        return Ok(None);
    } else {
        return only_table(names.iter().map(AsRef::as_ref)).map(Some);
    };
    Err(refusal!(
        Unsupported,
        "it is {foreign}, which bakeoff does not read; save it as xlsx or CSV"
    ))
}

/// The only file, or the only one that is named like a table.
fn only_table<'a>(names: impl Iterator<Item = &'a str>) -> Result<String, Refusal> {
    let is_hidden = |name: &str| {
        name.starts_with("__MACOSX/")
            || name.rsplit('/').next().is_some_and(|own| own.starts_with('.'))
    };
    let files: Vec<_> = names.filter(|name| !name.ends_with('/') && !is_hidden(name)).collect();
    let tables: Vec<_> =
        files.iter().copied().filter(|name| ends_in(Path::new(name), &TABLE_ENDINGS)).collect();
    match if tables.is_empty() { &files[..] } else { &tables[..] } {
        [] => Err(refusal!(Empty, "it is a zip archive of no files")),
        [only] => Ok((*only).to_owned()),
        several => {
            let names = listed(several.iter().map(|name| quoted(name)));
            Err(refusal!(Ambiguous, "it is a zip archive of several files; unpack one of {names}"))
        }
    }
}

/// By unpacking, as the sizes that an archive states may be false.
fn check_unpacked_size(zip: &mut Zip) -> Result<(), Refusal> {
    let mut room = MAX_BYTES;
    for index in 0..zip.len() {
        let part = zip.by_index(index).map_err(damaged_zip)?;
        let length = bytes::count(part, room).map_err(damaged_zip)?;
        room = room.checked_sub(length).ok_or_else(too_many_bytes)?;
    }
    Ok(())
}
