//! The readers of one row group's part of a flat column.
//!
//! Most pages of strings hold indices into a dictionary. The parquet crate would make a
//! reference-counted string of each, for us to look up again. So those pages go to a reader of
//! integers, whose dictionary has each index as its own value.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use parquet::basic::{Encoding, Type as PhysicalType};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::{ByteArray, Int32Type};
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::reader::RowGroupReader;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor, Type};

use super::{damaged, inconsistent};
use crate::files::error::Refusal;

pub(super) struct Pages {
    pub described: ColumnDescPtr,
    values: ColumnReader,
    /// Only a column of strings has one.
    dealer: Option<Box<Dealer>>,
}

/// What some rows are to be read from.
pub(super) enum Rows<'a> {
    Values(&'a mut ColumnReader),
    Indices(&'a mut ColumnReaderImpl<Int32Type>, &'a [ByteArray]),
}

impl Pages {
    pub(super) fn open(group: &dyn RowGroupReader, leaf: usize) -> Result<Self, Refusal> {
        let described = group.metadata().schema_descr().column(leaf);
        let (mut pages, mut dealer) = (group.get_column_page_reader(leaf).map_err(damaged)?, None);
        if let PhysicalType::BYTE_ARRAY | PhysicalType::FIXED_LEN_BYTE_ARRAY =
            described.physical_type()
        {
            let own = dealer.insert(Box::new(Dealer::new(pages, &described)?));
            pages = Box::new(own.to_values.clone());
        }
        Ok(Self { values: get_column_reader(described.clone(), pages), described, dealer })
    }

    /// The next rows, which the caller must read, and how many they are: at least one, and no more
    /// than `most`.
    pub(super) fn next(&mut self, most: usize) -> Result<(Rows<'_>, usize), Refusal> {
        let values = Rows::Values(&mut self.values);
        let Some(dealer) = &mut self.dealer else { return Ok((values, most)) };
        while dealer.rows_left == 0 {
            dealer.deal(&self.described)?;
        }
        let count = most.min(dealer.rows_left);
        dealer.rows_left -= count;
        let indices = Rows::Indices(&mut dealer.indices, &dealer.dictionary);
        Ok((if dealer.is_indexed { indices } else { values }, count))
    }
}

/// Hands each page of strings to the reader of values or to that of indices.
struct Dealer {
    source: Box<dyn PageReader>,
    to_values: Inbox,
    to_indices: Inbox,
    indices: ColumnReaderImpl<Int32Type>,
    dictionary: Vec<ByteArray>,
    /// Of the page that was dealt last.
    rows_left: usize,
    is_indexed: bool,
}

impl Dealer {
    fn new(source: Box<dyn PageReader>, described: &ColumnDescriptor) -> Result<Self, Refusal> {
        let integers = Type::primitive_type_builder("index", PhysicalType::INT32).build();
        let (level, path) = (described.max_def_level(), described.path().clone());
        let integers = ColumnDescriptor::new(Arc::new(integers.map_err(damaged)?), level, 0, path);
        let to_indices = Inbox::default();
        Ok(Self {
            source,
            indices: ColumnReaderImpl::new(Arc::new(integers), Box::new(to_indices.clone())),
            to_values: Inbox::default(),
            to_indices,
            dictionary: Vec::new(),
            rows_left: 0,
            is_indexed: false,
        })
    }

    fn deal(&mut self, described: &ColumnDescriptor) -> Result<(), Refusal> {
        let mut page = self.source.get_next_page().map_err(damaged)?.ok_or_else(inconsistent)?;
        if page.is_dictionary_page() {
            self.dictionary = strings_in(&page, described)?;
        }
        self.is_indexed = page.is_dictionary_page()
            || matches!(page.encoding(), Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY);
        match &mut page {
            Page::DictionaryPage { buf, num_values, .. } => {
                *buf = (0..*num_values).flat_map(u32::to_le_bytes).collect();
            }
            rows if rows.num_values() == 0 => return Ok(()),
            rows => self.rows_left = rows.num_values() as usize,
        }
        let inbox = if self.is_indexed { &self.to_indices } else { &self.to_values };
        inbox.pages().push_back(page);
        Ok(())
    }
}

/// A dictionary is written like a page of rows that cannot be null.
fn strings_in(dictionary: &Page, described: &ColumnDescriptor) -> Result<Vec<ByteArray>, Refusal> {
    let as_rows = Page::DataPage {
        buf: dictionary.buffer().clone(),
        num_values: dictionary.num_values(),
        encoding: Encoding::PLAIN,
        def_level_encoding: Encoding::RLE,
        rep_level_encoding: Encoding::RLE,
        statistics: None,
    };
    let required = ColumnDescriptor::new(described.self_type_ptr(), 0, 0, described.path().clone());
    let (inbox, count, mut strings) = (Inbox::default(), as_rows.num_values() as usize, Vec::new());
    // The reader meets it as itself first, so that an error names the right kind of page.
    inbox.pages().extend([dictionary.clone(), as_rows]);
    match get_column_reader(Arc::new(required), Box::new(inbox)) {
        ColumnReader::ByteArrayColumnReader(mut reader) => {
            reader.read_records(count, None, None, &mut strings).map_err(damaged)?;
        }
        ColumnReader::FixedLenByteArrayColumnReader(mut reader) => {
            let mut fixed = Vec::new();
            reader.read_records(count, None, None, &mut fixed).map_err(damaged)?;
            strings.extend(fixed.into_iter().map(ByteArray::from));
        }
        _ => {}
    }
    Ok(strings)
}

/// The pages that wait for a reader.
#[derive(Clone, Default)]
struct Inbox(Arc<Mutex<VecDeque<Page>>>);

impl Inbox {
    fn pages(&self) -> MutexGuard<'_, VecDeque<Page>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Iterator for Inbox {
    type Item = ParquetResult<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.pages().pop_front().map(Ok)
    }
}

impl PageReader for Inbox {
    fn get_next_page(&mut self) -> ParquetResult<Option<Page>> {
        self.next().transpose()
    }

    /// Only lists and skipping need it.
    fn peek_next_page(&mut self) -> ParquetResult<Option<PageMetadata>> {
        Err(ParquetError::NYI("looking ahead".to_owned()))
    }

    fn skip_next_page(&mut self) -> ParquetResult<()> {
        self.get_next_page().map(drop)
    }
}
