//! Reads a stream to its end, or to the limit on bytes.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::Path;

use crate::files::error::{Refusal, refusal};
use crate::files::raw::{MAX_BYTES, out_of_memory, too_many_bytes};

/// A buffer that doubles would ask for twice the limit before it found the limit passed.
const CHUNK_BYTES: usize = 8 << 20;

pub(super) fn open(path: &Path) -> Result<(File, Metadata), Refusal> {
    let file = File::open(path).map_err(unreadable)?;
    let metadata = file.metadata().map_err(unreadable)?;
    if metadata.is_dir() {
        return Err(refusal!(Io(io::ErrorKind::IsADirectory), "it is a folder; give a file"));
    }
    Ok((file, metadata))
}

pub(in crate::files) fn of_file(path: &Path) -> Result<Vec<u8>, Refusal> {
    let (file, metadata) = open(path)?;
    if metadata.len() > MAX_BYTES as u64 {
        return Err(too_many_bytes());
    }
    read_all(file, metadata.len() as usize, unreadable)
}

pub(in crate::files) fn of_standard_input() -> Result<Vec<u8>, Refusal> {
    read_all(io::stdin().lock(), 0, unreadable)
}

pub(super) fn unreadable(error: io::Error) -> Refusal {
    refusal!(Io(error.kind()), "cannot read it: {error}")
}

/// `expected` is a guess at the length, which spares a copy if it is right.
pub(super) fn read_all(
    mut input: impl Read,
    expected: usize,
    failed: impl Fn(io::Error) -> Refusal,
) -> Result<Vec<u8>, Refusal> {
    let (mut chunks, mut total, mut room) = (Vec::new(), 0, expected + 1);
    loop {
        let mut chunk = Vec::new();
        if chunk.try_reserve_exact(room).is_err() {
            drop(chunks);
            let rest = count(input, MAX_BYTES - total).map_err(failed)?;
            return Err(if total + rest > MAX_BYTES { too_many_bytes() } else { out_of_memory() });
        }
        let length = input.by_ref().take(room as u64).read_to_end(&mut chunk).map_err(&failed)?;
        total += length;
        if total > MAX_BYTES {
            return Err(too_many_bytes());
        }
        if length < room && chunks.is_empty() {
            return Ok(chunk);
        }
        chunks.push(chunk);
        if length < room {
            break;
        }
        room = CHUNK_BYTES;
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(total).map_err(|_| out_of_memory())?;
    for chunk in chunks {
        bytes.extend(chunk);
    }
    Ok(bytes)
}

/// The length of a stream, or `limit` + 1 if it is longer.
pub(super) fn count(input: impl Read, limit: usize) -> io::Result<usize> {
    io::copy(&mut input.take(limit as u64 + 1), &mut io::sink()).map(|length| length as usize)
}
