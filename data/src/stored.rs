//! The form in which a data set is stored and sent. Its hash is a file's identity, so it is frozen.
//!
//! Numbers are little-endian; a list or a text is preceded by its length as a `u32`, and an option
//! by a `u32` that is 0 or 1. After the signature and the version come the columns (name, optional
//! categories), the classes, the labels, the optional groups, and the features row by row.
//!
//! A supplement has its own signature, and then the dates (name, seconds), the texts (column,
//! values), the optional weights, and the number of test rows or 0. Any given splits follow: their
//! repeats, their folds, and a list of bytes that says for each fold and row whether the row does
//! nothing (0), trains (1) or tests (2).

use ndarray::{Array2, ArrayView1};

use crate::splits::Side;
use crate::{Column, Dataset, DateColumn, GivenSplits, SplitCount, Supplement, TextColumn};

const SIGNATURE: &[u8; 8] = b"bakeoffD";
const SUPPLEMENT_SIGNATURE: &[u8; 8] = b"bakeoffS";
const VERSION: u32 = 1;
/// Platforms disagree on the bits of NaN.
const MISSING: u64 = 0x7ff8_0000_0000_0000;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StoredError {
    #[error("the stored data set is damaged")]
    Damaged,
    #[error("the stored data set has format {0}, which this bakeoff cannot read; upgrade it")]
    Version(u32),
}

impl Dataset {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = ByteWriter(SIGNATURE.to_vec());
        out.number(&VERSION);
        out.list(&self.columns, |out, column| {
            out.text(&column.name);
            out.optional_list(column.categories.as_deref(), |out, name| out.text(name));
        });
        out.list(&self.classes, |out, name| out.text(name));
        out.list(&self.labels, ByteWriter::number);
        out.optional_list(self.groups.as_deref(), ByteWriter::number);
        out.0.reserve_exact(self.features.len() * size_of::<f64>());
        let features = self.features.as_standard_layout();
        let values = features.as_slice().unwrap_or_default();
        out.0.extend(values.iter().flat_map(|&value| stored_real(value)));
        out.0
    }

    /// Also checks that every label and category is in range, so that callers may index by them.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, StoredError> {
        let input = ByteReader::after(SIGNATURE, bytes)?;
        input.dataset().filter(Self::is_consistent).ok_or(StoredError::Damaged)
    }

    fn is_consistent(&self) -> bool {
        let fits = |(column, &value): (&Column, &f64)| match &column.categories {
            Some(names) => {
                let index = value as u32;
                value.is_nan() || f64::from(index) == value && (index as usize) < names.len()
            }
            None => !value.is_infinite(),
        };
        let row_fits = |row: ArrayView1<f64>| self.columns.iter().zip(row).all(fits);
        let rows = self.labels.len();
        let numbers_rows =
            |ids: &Vec<u32>| ids.len() == rows && ids.iter().all(|&id| (id as usize) < rows);
        self.labels.iter().all(|&label| (label as usize) < self.classes.len())
            && self.groups.as_ref().is_none_or(numbers_rows)
            && self.features.rows().into_iter().all(row_fits)
    }
}

impl Supplement {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = ByteWriter(SUPPLEMENT_SIGNATURE.to_vec());
        out.number(&VERSION);
        out.list(&self.dates, |out, dates| {
            out.text(&dates.name);
            out.list(&dates.seconds, ByteWriter::real);
        });
        out.list(&self.texts, |out, texts| {
            out.number(&(texts.column as u32));
            out.list(&texts.values, |out, value| out.text(value));
        });
        out.optional_list(self.weights.as_deref(), ByteWriter::real);
        out.number(&(self.test_rows.unwrap_or(0) as u32));
        if let Some(splits) = &self.splits {
            out.number(&splits.count().repeats);
            out.number(&splits.count().folds);
            out.list(splits.sides(), |out, &side| out.0.push(side as u8));
        }
        out.0
    }

    /// [`Self::fits`] says whether the result goes with a data set.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, StoredError> {
        ByteReader::after(SUPPLEMENT_SIGNATURE, bytes)?.supplement().ok_or(StoredError::Damaged)
    }
}

fn stored_real(value: f64) -> [u8; 8] {
    if value.is_nan() { MISSING } else { value.to_bits() }.to_le_bytes()
}

struct ByteWriter(Vec<u8>);

impl ByteWriter {
    fn number(&mut self, number: &u32) {
        self.0.extend(number.to_le_bytes());
    }

    fn real(&mut self, value: &f64) {
        self.0.extend(stored_real(*value));
    }

    fn text(&mut self, text: &str) {
        self.list(text.as_bytes(), |out, &byte| out.0.push(byte));
    }

    fn list<T>(&mut self, items: &[T], write: impl Fn(&mut Self, &T)) {
        self.number(&(items.len() as u32));
        for item in items {
            write(self, item);
        }
    }

    fn optional_list<T>(&mut self, items: Option<&[T]>, write: impl Fn(&mut Self, &T)) {
        self.number(&items.is_some().into());
        if let Some(items) = items {
            self.list(items, write);
        }
    }
}

struct ByteReader<'a>(&'a [u8]);

impl<'a> ByteReader<'a> {
    /// Past the signature and the version.
    fn after(signature: &[u8], bytes: &'a [u8]) -> Result<Self, StoredError> {
        let mut input = Self(bytes.strip_prefix(signature).ok_or(StoredError::Damaged)?);
        match input.number() {
            Some(VERSION) | None => Ok(input),
            Some(other) => Err(StoredError::Version(other)),
        }
    }

    fn supplement(mut self) -> Option<Supplement> {
        let dates = self.list(|input| {
            Some(DateColumn { name: input.text()?, seconds: input.list(Self::real)? })
        })?;
        let texts = self.list(|input| {
            Some(TextColumn { column: input.number()? as usize, values: input.list(Self::text)? })
        })?;
        let weights = self.optional_list(Self::real)?;
        let test_rows = Some(self.number()? as usize).filter(|&rows| rows > 0);
        let splits = if self.0.is_empty() { None } else { Some(self.splits()?) };
        self.0.is_empty().then_some(Supplement { dates, texts, weights, test_rows, splits })
    }

    fn splits(&mut self) -> Option<GivenSplits> {
        let count = SplitCount { repeats: self.number()?, folds: self.number()? };
        let side = |input: &mut Self| {
            let byte = *input.0.split_off_first()?;
            [Side::Neither, Side::Train, Side::Test].get(usize::from(byte)).copied()
        };
        GivenSplits::new(count, self.list(side)?)
    }

    fn real(&mut self) -> Option<f64> {
        Some(f64::from_le_bytes(self.0.split_off(..size_of::<f64>())?.try_into().ok()?))
    }

    fn dataset(mut self) -> Option<Dataset> {
        let columns = self.list(|input| {
            Some(Column { name: input.text()?, categories: input.optional_list(Self::text)? })
        })?;
        let classes = self.list(Self::text)?;
        let labels = self.list(Self::number)?;
        let groups = self.optional_list(Self::number)?;
        let (values, []) = self.0.as_chunks() else { return None };
        let values = values.iter().copied().map(f64::from_le_bytes).collect();
        let features = Array2::from_shape_vec((labels.len(), columns.len()), values).ok()?;
        Some(Dataset { features, columns, labels, classes, groups })
    }

    fn number(&mut self) -> Option<u32> {
        Some(u32::from_le_bytes(self.0.split_off(..size_of::<u32>())?.try_into().ok()?))
    }

    fn text(&mut self) -> Option<String> {
        let length = self.number()? as usize;
        String::from_utf8(self.0.split_off(..length)?.to_vec()).ok()
    }

    fn list<T>(&mut self, read: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number()?).map(|_| read(self)).collect()
    }

    fn optional_list<T>(
        &mut self,
        read: impl Fn(&mut Self) -> Option<T>,
    ) -> Option<Option<Vec<T>>> {
        match self.number()? {
            0 => Some(None),
            1 => self.list(read).map(Some),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    fn tiny() -> Dataset {
        Dataset {
            features: array![[1.0], [0.0]],
            columns: vec![Column {
                name: "c".into(),
                categories: Some(vec!["p".into(), "q".into()]),
            }],
            labels: vec![0, 1],
            classes: vec!["n".into(), "é".into()],
            groups: Some(vec![0, 0]),
        }
    }

    #[test]
    fn the_format_is_frozen() {
        let bytes = [
            &b"bakeoffD\x01\0\0\0"[..],
            b"\x01\0\0\0\x01\0\0\0c\x01\0\0\0\x02\0\0\0\x01\0\0\0p\x01\0\0\0q",
            b"\x02\0\0\0\x01\0\0\0n\x02\0\0\0\xc3\xa9",
            b"\x02\0\0\0\0\0\0\0\x01\0\0\0",
            b"\x01\0\0\0\x02\0\0\0\0\0\0\0\0\0\0\0",
            b"\0\0\0\0\0\0\xf0\x3f\0\0\0\0\0\0\0\0",
        ]
        .concat();
        assert_eq!(tiny().to_bytes(), bytes);
        assert_eq!(Dataset::from_bytes(&bytes), Ok(tiny()));
    }

    #[test]
    fn the_format_of_a_supplement_is_frozen() {
        let supplement = Supplement {
            dates: vec![DateColumn { name: "d".into(), seconds: vec![f64::NAN] }],
            texts: vec![TextColumn { column: 2, values: vec!["t".into()] }],
            weights: Some(vec![1.0]),
            test_rows: Some(3),
            splits: None,
        };
        let bytes = [
            &b"bakeoffS\x01\0\0\0"[..],
            b"\x01\0\0\0\x01\0\0\0d\x01\0\0\0\0\0\0\0\0\0\xf8\x7f",
            b"\x01\0\0\0\x02\0\0\0\x01\0\0\0\x01\0\0\0t",
            b"\x01\0\0\0\x01\0\0\0\0\0\0\0\0\0\xf0\x3f",
            b"\x03\0\0\0",
        ]
        .concat();
        assert_eq!(supplement.to_bytes(), bytes);
        assert_eq!(Supplement::from_bytes(&bytes), Ok(supplement));
        for length in 0..bytes.len() {
            assert_eq!(Supplement::from_bytes(&bytes[..length]), Err(StoredError::Damaged));
        }
    }

    #[test]
    fn the_format_of_given_splits_is_frozen() {
        let sides = vec![Side::Train, Side::Neither, Side::Test];
        let splits = GivenSplits::new(SplitCount { repeats: 1, folds: 1 }, sides);
        let mut bytes = Supplement { splits: splits.clone(), ..Supplement::default() }.to_bytes();
        assert_eq!(bytes[28..], *b"\x01\0\0\0\x01\0\0\0\x03\0\0\0\x01\0\x02");
        assert_eq!(Supplement::from_bytes(&bytes).map(|read| read.splits), Ok(splits));
        // With no row to test on.
        bytes[42] = 1;
        assert_eq!(Supplement::from_bytes(&bytes), Err(StoredError::Damaged));
    }

    #[test]
    fn cut_newer_or_inconsistent_bytes_are_refused() {
        let mut bytes = tiny().to_bytes();
        for length in 0..bytes.len() {
            assert_eq!(Dataset::from_bytes(&bytes[..length]), Err(StoredError::Damaged));
        }
        bytes[8] = 2;
        assert_eq!(Dataset::from_bytes(&bytes), Err(StoredError::Version(2)));
        for wrong in [
            Dataset { labels: vec![0, 2], ..tiny() },
            Dataset { features: array![[2.0], [0.0]], ..tiny() },
            Dataset { groups: Some(vec![0]), ..tiny() },
        ] {
            assert_eq!(Dataset::from_bytes(&wrong.to_bytes()), Err(StoredError::Damaged));
        }
    }
}
