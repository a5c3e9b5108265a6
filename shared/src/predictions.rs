//! What a model said of one fold's test rows, and the form in which that is sent and stored.
//!
//! The form is frozen. Numbers are little-endian. After a header (the version, whether the scores
//! are probabilities, and the numbers of classes and of rows, each a `u32`) come the rows as `u32`,
//! the true and then the predicted classes as `u8`, and the scores as `f64`, row by row.

use bakeoff_learn::{Prediction, Scores, confusion};
use ndarray::Array2;

const VERSION: u32 = 1;
const HEADER_BYTES: usize = 4 * size_of::<u32>();

/// A fold's test rows, their true classes, and the model's classes and scores for them. Every
/// measure is a function of these.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FoldPredictions {
    /// Positions in the data set, from 0.
    pub rows: Vec<u32>,
    pub truth: Vec<u32>,
    pub prediction: Prediction,
}

impl FoldPredictions {
    pub fn new(rows: Vec<u32>, truth: Vec<u32>, prediction: Prediction) -> Self {
        Self { rows, truth, prediction }
    }

    pub fn classes(&self) -> usize {
        self.prediction.scores.values().ncols()
    }

    /// Classes × classes counts, row-major; rows are true classes.
    pub fn confusion(&self) -> Vec<u64> {
        confusion(&self.truth, &self.prediction.labels, self.classes())
    }

    /// The length of [`Self::to_bytes`].
    #[doc(hidden)]
    pub fn byte_count(&self) -> usize {
        HEADER_BYTES + self.rows.len() * row_bytes(self.classes())
    }

    #[doc(hidden)]
    pub fn to_bytes(&self) -> Vec<u8> {
        let Prediction { labels, scores } = &self.prediction;
        let are_probabilities = matches!(scores, Scores::Probabilities(_));
        let header =
            [VERSION, are_probabilities.into(), self.classes() as u32, self.rows.len() as u32];
        let mut bytes = Vec::with_capacity(self.byte_count());
        bytes.extend(header.iter().chain(&self.rows).flat_map(|number| number.to_le_bytes()));
        // A data set has at most 256 classes.
        bytes.extend(self.truth.iter().chain(labels).map(|&class| class as u8));
        bytes.extend(scores.values().iter().flat_map(|score| score.to_le_bytes()));
        bytes
    }

    /// `None` unless the bytes are whole, every class is in range, and every score is finite.
    #[doc(hidden)]
    pub fn from_bytes(mut bytes: &[u8]) -> Option<Self> {
        let numbers = |bytes: &[u8]| -> Vec<u32> {
            bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
        };
        let [VERSION, kind @ (0 | 1), classes, count] =
            numbers(bytes.split_off(..HEADER_BYTES)?)[..]
        else {
            return None;
        };
        let (width, count) = (classes as usize, count as usize);
        if count.checked_mul(row_bytes(width))? != bytes.len() {
            return None;
        }
        let rows = numbers(bytes.split_off(..count * size_of::<u32>())?);
        let mut class_list = || -> Option<Vec<u32>> {
            let list = bytes.split_off(..count)?.iter().map(|&class| u32::from(class));
            list.map(|class| (class < classes).then_some(class)).collect()
        };
        let (truth, labels) = (class_list()?, class_list()?);
        let scores = bytes.as_chunks().0.iter().copied().map(f64::from_le_bytes).collect();
        let scores = Array2::from_shape_vec((count, width), scores).ok()?;
        if !scores.iter().all(|score| score.is_finite()) {
            return None;
        }
        let scores =
            if kind == 1 { Scores::Probabilities(scores) } else { Scores::Decisions(scores) };
        Some(Self { rows, truth, prediction: Prediction { labels, scores } })
    }
}

fn row_bytes(classes: usize) -> usize {
    size_of::<u32>() + 2 + classes * size_of::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tiny() -> FoldPredictions {
        let prediction = Prediction::most_probable(ndarray::array![[0.0, 1.0]]);
        FoldPredictions::new(vec![7], vec![0], prediction)
    }

    #[test]
    fn the_form_is_frozen() {
        let header = b"\x01\0\0\0\x01\0\0\0\x02\0\0\0\x01\0\0\0";
        let row = b"\x07\0\0\0\0\x01\0\0\0\0\0\0\0\0\0\0\0\0\0\0\xf0\x3f";
        let bytes = [&header[..], row].concat();
        assert_eq!((tiny().to_bytes(), tiny().byte_count()), (bytes.clone(), bytes.len()));
        assert_eq!(FoldPredictions::from_bytes(&bytes), Some(tiny()));
    }

    #[test]
    fn cut_or_inconsistent_bytes_are_refused() {
        let bytes = tiny().to_bytes();
        for length in 0..bytes.len() {
            assert_eq!(FoldPredictions::from_bytes(&bytes[..length]), None);
        }
        // The version, the number of rows, the true class, and the score's exponent.
        for (at, wrong) in [(0, 2), (15, 0xff), (20, 2), (37, 0x7f)] {
            let mut damaged = bytes.clone();
            damaged[at] = wrong;
            assert_eq!(FoldPredictions::from_bytes(&damaged), None, "{at}");
        }
    }
}
