//! From a file of any size to raw tables of a bounded size, one after another.
//!
//! Delimited text and Parquet stream, packed or not. A workbook, ARFF and LIBSVM come as one table.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;

use zip::ZipArchive;

use super::archive::{self, MAX_LAYERS, Packing, ZIP, damaged_zip};
use super::bytes::{self, unreadable};
use super::windows::{Failed, Windows};
use super::{arff, delimited, libsvm, parquet, unsupported};
use crate::files::error::{Refusal, refusal};
use crate::files::message::message;
use crate::files::raw::RawTable;
use crate::files::{FileOptions, ReadErrorKind, STANDARD_INPUT};

/// Enough for every signature.
const HEAD_BYTES: u64 = 512;

/// Takes the tables.
pub(in crate::files) trait Consumer {
    /// Looks at the first table, and says which of its columns are wanted. If it refuses that, it may
    /// be shown another reading of the same file.
    fn begin(&mut self, table: &RawTable) -> Result<Vec<bool>, Refusal>;

    /// Is called at least once, and with the columns that `begin` has accepted.
    fn take(&mut self, table: RawTable) -> Result<(), Halt>;
}

/// Why a file was not read to its end.
pub(in crate::files) enum Halt {
    Refused(Refusal),
    Asked,
}

impl From<Refusal> for Halt {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

/// The ways in which a file may be laid out, in the order in which to try them.
pub(in crate::files) struct Layouts {
    /// They name one encoding.
    pub all: Vec<FileOptions>,
    /// The one whose refusal is reported, if none fits.
    pub likeliest: usize,
}

impl Layouts {
    fn first_that_fits<'a, T>(
        &'a self,
        mut read: impl FnMut(&'a FileOptions) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let mut refusals = Vec::new();
        for options in &self.all {
            match read(options) {
                Ok(found) => return Ok(found),
                Err(refusal) => refusals.push(refusal),
            }
        }
        Err(refusals.swap_remove(self.likeliest))
    }
}

pub(in crate::files) fn read(
    path: &Path,
    layouts: &Layouts,
    consumer: &mut dyn Consumer,
) -> Result<(), Halt> {
    let mut stream = Stream { layouts, consumer, layers: 0 };
    if path == Path::new(STANDARD_INPUT) {
        return stream.bytes(&mut io::stdin().lock(), &unreadable, None);
    }
    let (file, metadata) = bytes::open(path)?;
    stream.bytes(&mut &file, &unreadable, metadata.is_file().then_some(&file))
}

struct Stream<'a> {
    layouts: &'a Layouts,
    consumer: &'a mut dyn Consumer,
    /// How many it has begun to unpack.
    layers: usize,
}

impl Stream<'_> {
    /// `file` is what `input` reads, if that is a plain file.
    fn bytes(
        &mut self,
        input: &mut dyn Read,
        failed: Failed,
        file: Option<&File>,
    ) -> Result<(), Halt> {
        if self.layers > MAX_LAYERS {
            return Err(archive::too_many_layers().into());
        }
        self.layers += 1;
        let mut head = Vec::new();
        input.take(HEAD_BYTES).read_to_end(&mut head).map_err(failed)?;
        let mut input = BufReader::new(head.chain(input));
        if let Some(packing) = Packing::of(&head) {
            let failed = |error| archive::damaged(packing.name(), error);
            return self.bytes(&mut packing.decoder(&mut input)?, &failed, None);
        }
        unsupported::check_bytes(&head)?;
        let is_parquet = head.starts_with(b"PAR1");
        if !is_parquet && !head.starts_with(ZIP) {
            return self.text(Windows::new(&mut input, failed, &self.layouts.all[0])?);
        }
        // Both formats have their index at the end.
        let file =
            file.map_or_else(|| spooled(&mut input), |file| file.try_clone().map_err(unreadable))?;
        if is_parquet { parquet::stream::read(file, self.consumer) } else { self.zip(file) }
    }

    fn zip(&mut self, mut file: File) -> Result<(), Halt> {
        let mut zip = ZipArchive::new(&file).map_err(damaged_zip)?;
        if let Some(name) = archive::table_in(&zip)? {
            let failed = |error| archive::damaged("zip", error);
            return self.bytes(&mut zip.by_name(&name).map_err(damaged_zip)?, &failed, None);
        }
        file.rewind().map_err(unreadable)?;
        let workbook = bytes::read_all(file, 0, unreadable).map_err(not_streamed)?;
        let table = self.layouts.first_that_fits(|options| {
            let table = super::read(workbook.clone(), options).map_err(not_streamed)?;
            self.consumer.begin(&table).map(|_| table)
        })?;
        self.consumer.take(table)
    }

    fn text(&mut self, mut windows: Windows) -> Result<(), Halt> {
        let first = windows.window()?.to_owned();
        unsupported::check_text(&first)?;
        if arff::recognises(&first) || libsvm::recognises(&first) {
            let table =
                windows.rest().and_then(|text| super::read_text(text, &self.layouts.all[0]));
            let table = table.map_err(not_streamed)?;
            self.consumer.begin(&table)?;
            return self.consumer.take(table);
        }
        let (mut reader, mut table, left) = self.layouts.first_that_fits(|options| {
            let (mut reader, start) = delimited::Reader::new(&first, options)?;
            let left =
                reader.add(first.clone(), start, options.skip.unwrap_or(0), windows.is_last)?;
            let table = reader.table()?;
            self.consumer.begin(&table)?;
            Ok((reader, table, left))
        })?;
        let mut read = first.len() - left;
        drop(first);
        while !windows.is_last {
            self.consumer.take(table)?;
            windows.pass(read);
            let text = windows.window()?.to_owned();
            read = text.len() - reader.add(text, 0, windows.lines_above, windows.is_last)?;
            table = reader.table()?;
        }
        self.consumer.take(table)
    }
}

/// A copy on the disk, which has no name and so is never left behind.
fn spooled(input: &mut dyn Read) -> Result<File, Refusal> {
    let copy = tempfile::tempfile().and_then(|mut file| io::copy(input, &mut file).map(|_| file));
    copy.map_err(|error| refusal!(Io(error.kind()), "cannot copy it to a temporary file: {error}"))
}

/// Gives a limit of the formats that are read whole the advice that suits new rows.
fn not_streamed(refusal: Refusal) -> Refusal {
    if refusal.kind != ReadErrorKind::TooLarge {
        return refusal;
    }
    let advice = "it is too large for a format that is read whole; save it as CSV or Parquet";
    Refusal { message: message!(advice), ..refusal }
}
