//! The words of a column of text, each known by its hash.

use std::collections::HashMap;
use std::hash::Hasher;

use fnv::FnvHasher;
use ndarray::Array2;

use super::columns::TextColumn;
use crate::Result;
use crate::examples::check_cells;
use crate::stored::require;

/// The 64-bit FNV-1a hash of each word, in lower case. As in scikit-learn, a word is a run of two
/// or more letters, digits or underscores.
pub(super) fn hashes(text: &str) -> impl Iterator<Item = u64> {
    let runs = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    runs.filter(|run| run.chars().nth(1).is_some()).map(|word| {
        let mut hasher = FnvHasher::default();
        for letter in word.chars().flat_map(char::to_lowercase) {
            hasher.write(letter.encode_utf8(&mut [0; 4]).as_bytes());
        }
        hasher.finish()
    })
}

/// The words, each at its place.
pub(super) fn in_order(places: &HashMap<u64, usize>) -> Vec<u64> {
    let mut words = vec![0; places.len()];
    for (&word, &place) in places {
        words[place] = word;
    }
    words
}

/// Undoes [`in_order`].
pub(super) fn places(words: Vec<u64>) -> Result<HashMap<u64, usize>> {
    let places: HashMap<_, _> = words.iter().copied().zip(0..).collect();
    require(places.len() == words.len(), "a list of words")?;
    Ok(places)
}

/// Which words the training rows hold. Words are numbered as they first appear, and one that only
/// a single row has is left out, since it can tell nothing of another.
pub(super) struct Vocabulary {
    pub(super) hashes: Vec<u64>,
    /// For each training row, the numbers of its distinct words.
    rows: Vec<Vec<u32>>,
}

impl Vocabulary {
    pub(super) fn new(column: &TextColumn) -> Result<Self> {
        let mut numbers = HashMap::new();
        let (mut words, mut rows) = (Vec::<(u64, usize)>::new(), Vec::new());
        for text in &column.values {
            column.fitting.context.check()?;
            let number = |hash| {
                *numbers.entry(hash).or_insert_with(|| {
                    words.push((hash, 0));
                    words.len() as u32 - 1
                })
            };
            let mut row: Vec<_> = hashes(text).map(number).collect();
            row.sort_unstable();
            row.dedup();
            for &word in &row {
                words[word as usize].1 += 1;
            }
            rows.push(row);
        }

        let mut hashes = Vec::new();
        let mut keep = |hash| {
            hashes.push(hash);
            hashes.len() as u32 - 1
        };
        let kept: Vec<_> =
            words.iter().map(|&(hash, rows)| (rows > 1).then(|| keep(hash))).collect();
        for row in &mut rows {
            *row = row.iter().filter_map(|&word| kept[word as usize]).collect();
        }
        check_cells(hashes.len(), column.fitting.classes, "counting words", "drop the text")?;
        Ok(Self { hashes, rows })
    }

    /// For each word and class, how many of the rows at `places` have both.
    pub(super) fn counts(&self, column: &TextColumn, places: &[usize]) -> Array2<f64> {
        let mut counts = Array2::zeros((self.hashes.len(), column.fitting.classes));
        for &place in places {
            let label = column.fitting.label(place);
            for &word in &self.rows[place] {
                counts[[word as usize, label]] += 1.0;
            }
        }
        counts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_hashed_in_lower_case_by_a_fixed_function() {
        // FNV's own test vector for "foobar".
        assert!(hashes("a FooBar, é!").eq([0x8594_4171_f739_67e8]));
        assert!(hashes("ÉTÉ-été x_1").eq(hashes("été été X_1")));
        assert_eq!(hashes("ÉTÉ-été x_1").count(), 3);
    }
}
