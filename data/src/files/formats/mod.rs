//! From a file's bytes to a raw table. A new format is a file here and an arm in `read`.

pub(super) mod archive;
mod arff;
pub(super) mod bytes;
mod delimited;
mod dialect;
mod finder;
mod header;
mod layout;
mod libsvm;
pub(super) mod memory;
mod parquet;
mod records;
pub(super) mod stream;
mod unsupported;
mod windows;
mod xlsx;

use encoding_rs::{Encoding, UTF_8};
use memchr::memchr;

pub use self::parquet::panic_means_damage;
use super::FileOptions;
use super::error::{Refusal, refusal};
use super::message::{option, setting};
use super::raw::RawTable;
use super::text::quoted;

pub(super) fn read(bytes: Vec<u8>, options: &FileOptions) -> Result<RawTable, Refusal> {
    let archive::Unpacked { bytes, member } = archive::unpack(bytes)?;
    unsupported::check_bytes(&bytes)?;
    let checksum = checksum(&bytes);
    let mut table = if bytes.starts_with(b"PAR1") {
        parquet::read(bytes)?
    } else if bytes.starts_with(archive::ZIP) {
        xlsx::read(&bytes, options)?
    } else {
        read_text(decode(bytes, options)?, options)?
    };
    table.format.extend(member.map(|name| format!("from {} in the archive", quoted(&name))));
    table.checksum = Some(checksum);
    Ok(table)
}

/// The length of the bytes, a space, and their CRC.
#[doc(hidden)]
pub fn checksum(bytes: &[u8]) -> String {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    format!("{} {:08x}", bytes.len(), crc.sum())
}

fn read_text(text: String, options: &FileOptions) -> Result<RawTable, Refusal> {
    unsupported::check_text(&text)?;
    if arff::recognises(&text) {
        arff::read(&text)
    } else if libsvm::recognises(&text) {
        libsvm::read(&text)
    } else {
        delimited::read(text, options)
    }
}

/// The whole text, with "\n" for every kind of line end.
fn decode(bytes: Vec<u8>, options: &FileOptions) -> Result<String, Refusal> {
    let encoding = encoding(options)?;
    let is_ready = encoding == UTF_8 && Encoding::for_bom(&bytes).is_none();
    let transcode = |bytes: Vec<u8>| {
        let (text, encoding, is_malformed) = encoding.decode(&bytes);
        (text.into_owned(), encoding, is_malformed)
    };
    // Most files need no copy.
    let (text, encoding, is_malformed) = match String::from_utf8(bytes) {
        Ok(text) if is_ready => (text, UTF_8, false),
        Ok(text) => transcode(text.into_bytes()),
        Err(error) => transcode(error.into_bytes()),
    };
    // A NUL this early is UTF-16 without its mark, or no text at all.
    if is_malformed || text.bytes().take(4).any(|byte| byte == 0) {
        let line = text.lines().position(|line| line.contains(['\u{fffd}', '\0'])).unwrap_or(0) + 1;
        return Err(not_text(line, encoding));
    }
    Ok(with_line_feeds(text))
}

fn encoding(options: &FileOptions) -> Result<&'static Encoding, Refusal> {
    options.encoding.as_deref().map_or(Ok(UTF_8), |label| {
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            let advice = "is unknown; try windows-1252, utf-16le or shift_jis";
            refusal!(InvalidOption, option("encoding"), " ", quoted(label), " {advice}")
        })
    })
}

fn not_text(line: usize, encoding: &'static Encoding) -> Refusal {
    let name = encoding.name();
    refusal!(
        Encoding,
        "line {line} is not {name} text; name the file's encoding, as in ",
        setting("encoding", "windows-1252"),
    )
}

fn with_line_feeds(text: String) -> String {
    let Some(mut kept) = memchr(b'\r', text.as_bytes()) else { return text };
    let (mut bytes, mut start) = (text.into_bytes(), kept);
    // Each turn moves up what lies from one carriage return to the next.
    while start < bytes.len() {
        bytes[start] = b'\n';
        start += usize::from(bytes.get(start + 1) == Some(&b'\n'));
        let end = memchr(b'\r', &bytes[start..]).map_or(bytes.len(), |length| start + length);
        bytes.copy_within(start..end, kept);
        (kept, start) = (kept + end - start, end);
    }
    bytes.truncate(kept);
    String::from_utf8(bytes).expect("only ASCII characters were changed")
}
