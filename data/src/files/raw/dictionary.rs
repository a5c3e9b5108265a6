//! The cells of a column that are not plain numbers. Equal texts share an entry, so that whatever is
//! asked of one is worked out once.

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::{StoredValue, out_of_memory};
use crate::files::error::Refusal;

/// Beside a stored number or instant, `text` is only its name as a category, and may be empty.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::files) struct Entry<'a> {
    pub text: &'a str,
    pub stored: StoredValue,
}

impl<'a> Entry<'a> {
    /// As a category or a message names it.
    pub(in crate::files) fn spelling(self) -> Cow<'a, str> {
        match (self.text, self.stored) {
            ("", StoredValue::Number(number)) => format!("{number:?}").into(),
            ("", StoredValue::Instant(instant)) => instant.to_string().into(),
            (text, _) => text.into(),
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Dictionary {
    /// How many rows have each entry.
    pub uses: Vec<u32>,
    texts: Texts,
    /// It ends at the last entry that is not text, so that plain text pays nothing for it.
    stored: Vec<StoredValue>,
    /// By [`short_key`].
    short: HashMap<u128, u32, RandomState>,
    long: HashTable<u32>,
    null: Option<u32>,
}

#[derive(Debug, Default)]
struct Texts {
    joined: String,
    ends: Vec<u32>,
}

impl Texts {
    fn get(&self, index: u32) -> &str {
        let start = index.checked_sub(1).map_or(0, |above| self.ends[above as usize]);
        &self.joined[start as usize..self.ends[index as usize] as usize]
    }
}

impl Dictionary {
    pub(super) fn get(&self, index: u32) -> Entry<'_> {
        let stored = self.stored.get(index as usize).copied().unwrap_or_default();
        Entry { text: self.texts.get(index), stored }
    }

    /// The index of a short text in a file, if it has one.
    #[inline(always)]
    pub(super) fn find_short(&self, file: &[u8], place: Range<usize>) -> Option<u32> {
        self.short.get(&short_key(*file.get(place.start..)?.first_chunk()?, place.len())?).copied()
    }

    /// Adds the entry, unless it is there.
    pub(super) fn index(&mut self, entry: Entry) -> Result<u32, Refusal> {
        let new = self.uses.len() as u32;
        let index = match entry.stored {
            StoredValue::Text => self.index_of_text(entry.text, new),
            StoredValue::Null if entry.text.is_empty() => *self.null.get_or_insert(new),
            _ => new,
        };
        if index == new {
            if entry.stored != StoredValue::Text {
                self.stored.resize(new as usize, StoredValue::Text);
                self.stored.push(entry.stored);
            }
            self.texts.joined.try_reserve(entry.text.len()).map_err(|_| out_of_memory())?;
            self.texts.joined.push_str(entry.text);
            self.texts.ends.push(self.texts.joined.len() as u32);
            self.uses.push(0);
        }
        Ok(index)
    }

    /// A text that has no index yet gets `new`.
    fn index_of_text(&mut self, text: &str, new: u32) -> u32 {
        let bytes = std::array::from_fn(|at| text.as_bytes().get(at).copied().unwrap_or(0));
        if let Some(key) = short_key(bytes, text.len()) {
            return *self.short.entry(key).or_insert(new);
        }
        let (texts, hasher) = (&self.texts, self.short.hasher());
        let is_same = |&index: &u32| texts.get(index) == text;
        let hash = |&index: &u32| hasher.hash_one(texts.get(index));
        *self.long.entry(hasher.hash_one(text), is_same, hash).or_insert(new).get()
    }
}

/// A short text and its length as one number, which is hashed and compared without a branch.
#[inline(always)]
fn short_key(bytes: [u8; 16], length: usize) -> Option<u128> {
    let text = || u128::from_le_bytes(bytes) & !(u128::MAX << (8 * length));
    (length < bytes.len()).then(|| text() | (length as u128) << 120)
}
