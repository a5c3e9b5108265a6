//! Names the formats that we do not read, so that none is taken for text with separators.

use serde::de::IgnoredAny;

use crate::files::error::{Refusal, refusal};

const UNPACK: &str = "unpack it";
const CONVERT: &str = "save the table as CSV or Parquet";

/// Where a signature stands, the signature, what it marks and what to do about that.
const SIGNATURES: [(usize, &[u8], &str, &str); 14] = [
    (257, b"ustar\0", "a tar archive", UNPACK),
    (257, b"ustar  \0", "a tar archive", UNPACK),
    (0, b"7z\xbc\xaf\x27\x1c", "a 7z archive", UNPACK),
    (0, b"Rar!\x1a\x07", "a RAR archive", UNPACK),
    (0, b"\x1f\x9d", "a compressed .Z file", UNPACK),
    (0, b"\xd0\xcf\x11\xe0", "an old or password-protected workbook", "save it as xlsx or CSV"),
    (0, b"ARROW1\0", "an Arrow (Feather) file", CONVERT),
    (0, b"\x89HDF", "an HDF5 file", CONVERT),
    (0, b"\x93NUMPY", "a NumPy array", CONVERT),
    (0, b"MATLAB 5.0 MAT", "a MATLAB file", CONVERT),
    (0, b"$FL2@", "an SPSS file", CONVERT),
    (0, b"SQLite format 3\0", "an SQLite database", CONVERT),
    (0, b"%PDF-", "a PDF document", CONVERT),
    (0, b"version https://git-lfs", "a Git LFS pointer", "fetch its file with `git lfs pull`"),
];

pub(super) fn check_bytes(bytes: &[u8]) -> Result<(), Refusal> {
    for (offset, signature, format, fix) in SIGNATURES {
        if bytes.get(offset..).is_some_and(|rest| rest.starts_with(signature)) {
            return Err(not_read(format, fix));
        }
    }
    Ok(())
}

pub(super) fn check_text(text: &str) -> Result<(), Refusal> {
    let text = text.trim_start();
    let opens = |tag: &str| text.get(..tag.len()).is_some_and(|own| own.eq_ignore_ascii_case(tag));
    if opens("<?xml") {
        Err(not_read("XML", CONVERT))
    } else if opens("<!doctype html") || opens("<html") || opens("<table") {
        Err(not_read("a web page (HTML)", CONVERT))
    } else if text.starts_with(['{', '[']) {
        check_json(text)
    } else {
        Ok(())
    }
}

/// JSON's first value has its last line to itself, unlike a header such as `[1],[2]`.
fn check_json(text: &str) -> Result<(), Refusal> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let is_json = match values.next() {
        Some(Ok(_)) => text[values.byte_offset()..].lines().next().unwrap_or("").trim().is_empty(),
        // Python writes NaN, which is not JSON.
        _ => text.starts_with("{\"") || text.starts_with("[{"),
    };
    if is_json { Err(not_read("JSON or JSON Lines", CONVERT)) } else { Ok(()) }
}

fn not_read(format: &str, fix: &str) -> Refusal {
    refusal!(Unsupported, "it is {format}, which bakeoff does not read; {fix}")
}
