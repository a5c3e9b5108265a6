//! Hashed word counts. Features are dense, so there is room for few words, and folding all words
//! into so few buckets would drown each telling word in dozens of others. Instead some get a
//! feature to themselves: first those whose classes differ from the rest beyond chance, and then the
//! most frequent. Ranking all by their classes would favour flukes, which a learner then trusts.

use std::collections::HashMap;

use ndarray::ArrayView1;

use super::columns::TextColumn;
use super::encoding::{Encoding, FittedEncoding};
use super::words::{Vocabulary, hashes, in_order, places};
use super::{Fit, Step};
use crate::{Result, stored};

const MOST_WORDS: usize = 256;
const FEWEST_WORDS: usize = 16;
/// On many rows, fewer words are counted, so that all texts fit in this many cells (128 MiB).
const MOST_CELLS: usize = 1 << 24;

pub(crate) const DROP: Step = Step::new("drop", "Free text is left out", Fit::Text(drop)).online();

pub(crate) const STEP: Step = Step::new(
    "hash",
    "Counts of up to 256 words: the most telling, then the most frequent",
    Fit::Text(|column| Ok(vec![fit(column, &Vocabulary::new(column)?)])),
);

pub(super) fn drop(_: &TextColumn) -> Result<Vec<FittedEncoding<str>>> {
    Ok(Vec::new())
}

pub(super) fn fit(column: &TextColumn, vocabulary: &Vocabulary) -> FittedEncoding<str> {
    let all: Vec<_> = (0..column.values.len()).collect();
    let (counts, priors) = (vocabulary.counts(column, &all), column.fitting.class_shares(&all));
    // By chance, less than one word in the vocabulary is expected to pass this.
    let chance = libm::log(counts.nrows() as f64) + (priors.len() as f64 - 2.0);
    let merit =
        |counts: ArrayView1<f64>| (log_likelihood_ratio(counts, &priors).max(chance), counts.sum());
    let mut words: Vec<_> = counts.rows().into_iter().map(merit).zip(&vocabulary.hashes).collect();
    words.sort_by(|(a, _), (b, _)| b.0.total_cmp(&a.0).then(b.1.total_cmp(&a.1)));

    let room = MOST_CELLS / (all.len() * column.text_columns).max(1);
    words.truncate(room.clamp(FEWEST_WORDS, MOST_WORDS));
    let places = words.into_iter().enumerate().map(|(place, (_, &hash))| (hash, place));
    FittedEncoding::new(WordCounts { places: places.collect() })
}

/// Of a word's rows having their own shares of the classes, against those of all (Dunning, 1993).
fn log_likelihood_ratio(counts: ArrayView1<f64>, priors: &[f64]) -> f64 {
    let rows = counts.sum();
    let seen = counts.iter().zip(priors).filter(|(count, _)| **count > 0.0);
    seen.map(|(count, prior)| count * libm::log(count / (rows * prior))).sum()
}

struct WordCounts {
    /// Each counted word's feature, by its hash.
    places: HashMap<u64, usize>,
}

impl Encoding<str> for WordCounts {
    fn width(&self) -> usize {
        self.places.len()
    }

    fn encode(&self, text: &str, features: &mut Vec<f64>) {
        let first = features.len();
        features.resize(first + self.width(), 0.0);
        for place in hashes(text).filter_map(|hash| self.places.get(&hash)) {
            features[first + place] += 1.0;
        }
    }

    fn stored(&self) -> stored::Encoding {
        stored::Encoding::WordCounts(in_order(&self.places))
    }
}

pub(super) fn load(words: Vec<u64>) -> Result<Box<dyn Encoding<str>>> {
    Ok(Box::new(WordCounts { places: places(words)? }))
}
