//! From a file's bytes to a table of text. A new format is a file here and an arm in `load`.

mod arff;
mod delimited;
mod grid;
mod header;
mod libsvm;
pub(super) mod memory;
mod parquet;
mod xlsx;

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use flate2::read::MultiGzDecoder;

use super::table::{MAX_BYTES, TOO_MANY_BYTES, Table};
use super::text::quoted;
use super::{FileOptions, Problem};

pub(super) fn load(path: &Path, options: &FileOptions) -> Result<Table, Problem> {
    let mut file = File::open(path).map_err(unreadable)?;
    if file.metadata().map_err(unreadable)?.len() > MAX_BYTES as u64 {
        return Err(TOO_MANY_BYTES.into());
    }
    let mut magic = Vec::new();
    (&file).take(4).read_to_end(&mut magic).map_err(unreadable)?;
    let mut rewound = || file.rewind().and_then(|()| file.try_clone()).map_err(unreadable);
    let text = match &magic[..] {
        b"PAR1" => return parquet::read(rewound()?),
        b"PK\x03\x04" => return xlsx::read(rewound()?, options),
        b"\xd0\xcf\x11\xe0" => {
            return Err(
                "it is an old or password-protected workbook; save it as xlsx or CSV".into()
            );
        }
        [0x1f, 0x8b, ..] => decode(MultiGzDecoder::new(magic.chain(file)), options)?,
        _ => decode(magic.chain(file), options)?,
    };
    if arff::recognises(&text) {
        arff::read(&text)
    } else if libsvm::recognises(&text) {
        libsvm::read(&text)
    } else {
        delimited::read(&text, options)
    }
}

fn unreadable(error: io::Error) -> Problem {
    format!("cannot read it: {error}")
}

/// The whole text, with "\n" for every kind of line end.
fn decode(input: impl Read, options: &FileOptions) -> Result<String, Problem> {
    let encoding = options.encoding.as_deref().map_or(Ok(UTF_8), |label| {
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            format!(
                "--encoding {} is unknown; try windows-1252, utf-16le or shift_jis",
                quoted(label)
            )
        })
    })?;
    let mut bytes = Vec::new();
    input.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() > MAX_BYTES {
        return Err(TOO_MANY_BYTES.into());
    }
    let (text, encoding, is_malformed) = encoding.decode(&bytes);
    // A NUL this early is UTF-16 without its mark, or no text at all.
    if is_malformed || text.bytes().take(4).any(|byte| byte == 0) {
        let line = text.lines().position(|line| line.contains(['\u{fffd}', '\0'])).unwrap_or(0) + 1;
        return Err(format!(
            "line {line} is not {} text; name the file's encoding, as in --encoding windows-1252",
            encoding.name()
        ));
    }
    let text = text.replace("\r\n", "\n");
    drop(bytes);
    Ok(if text.contains('\r') { text.replace('\r', "\n") } else { text })
}
