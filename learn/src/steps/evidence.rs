//! What all of a text's words say together, which a few hundred counts cannot hold. It is naive
//! Bayes: for each class, Σ over the distinct words of log(the class's share of the word's rows /
//! its share of all rows), less the mean of that over the classes.

use std::collections::HashMap;
use std::sync::Arc;

use ndarray::Array2;

use super::columns::TextColumn;
use super::cross_fit::{Scaled, cross_fit};
use super::encoding::{Encoding, FittedEncoding};
use super::words::{Vocabulary, hashes, in_order, places};
use super::{Fit, Step, hash};
use crate::Result;
use crate::stored::{self, Scaling, table};

/// Each word also gets imaginary rows in the usual shares, with this many of the smallest class.
const PRIOR_ROWS: f64 = 5.0;

pub(crate) const STEP: Step = Step::new(
    "target",
    "As hash, with each class's naive Bayes score from all the words, cross-fitted",
    Fit::Text(fit),
);

fn fit(column: &TextColumn) -> Result<Vec<FittedEncoding<str>>> {
    let (fitting, vocabulary) = (column.fitting, Vocabulary::new(column)?);
    let words: Arc<HashMap<_, _>> = Arc::new(vocabulary.hashes.iter().copied().zip(0..).collect());
    let fit = |places: &[usize]| {
        let mut logs = vocabulary.counts(column, places);
        let priors = fitting.class_shares(places);
        let smallest = priors.iter().copied().filter(|&prior| prior > 0.0).fold(1.0, f64::min);
        let imaginary = PRIOR_ROWS / smallest;
        for mut word in logs.rows_mut() {
            let rows: f64 = word.iter().sum();
            for (count, &prior) in word.iter_mut().zip(&priors) {
                let likeness = if prior > 0.0 { *count / prior } else { rows };
                *count = libm::log((likeness + imaginary) / (rows + imaginary));
            }
            let mean = word.iter().sum::<f64>() / priors.len() as f64;
            word -= mean;
        }
        let logs = logs.slice_move(ndarray::s![.., fitting.featured_classes()]);
        Evidence { words: Arc::clone(&words), logs }
    };
    let evidence = cross_fit(fitting, column.scale, |place| column.values[place], fit)?;
    Ok(vec![hash::fit(column, &vocabulary), evidence])
}

struct Evidence {
    /// Each word's row of `logs`, by its hash.
    words: Arc<HashMap<u64, usize>>,
    /// What each word adds to each feature.
    logs: Array2<f64>,
}

impl Encoding<str> for Evidence {
    fn width(&self) -> usize {
        self.logs.ncols()
    }

    fn encode(&self, text: &str, features: &mut Vec<f64>) {
        let mut words: Vec<_> = hashes(text).filter_map(|hash| self.words.get(&hash)).collect();
        words.sort_unstable();
        words.dedup();
        let sum = |feature| words.iter().fold(0.0, |sum, &&word| sum + self.logs[[word, feature]]);
        features.extend((0..self.width()).map(sum));
    }

    fn stored(&self) -> stored::Encoding {
        let (words, terms) = (in_order(&self.words), self.logs.iter().copied().collect());
        stored::Encoding::WordSums { words, terms, scalings: Vec::new() }
    }
}

pub(super) fn load(
    words: Vec<u64>,
    terms: Vec<f64>,
    scalings: Vec<Scaling>,
) -> Result<Box<dyn Encoding<str>>> {
    let logs = table(terms, (words.len(), scalings.len()), "the evidence of words")?;
    let encoding = Evidence { words: Arc::new(places(words)?), logs };
    Ok(Box::new(Scaled { encoding, scalings }))
}
