//! Cross-fitting, for an encoding that reads the labels. A row whose features held its own label
//! would teach the learner to trust them too far, so each training row is encoded from other folds.

use ndarray::{Array2, ArrayView1};

use super::columns::FittingRows;
use super::encoding::{Encoding, FittedEncoding, Scaling};
use super::{FitScaling, NumericColumn};
use crate::Result;
use crate::examples::check_cells;
use crate::moments::Moments;
use crate::stored;

const FOLDS: usize = 5;

/// `value` and `fit` take places among the training rows. `fit` must also cope with none: that
/// encodes the rows that no fold tests, as the earliest in time. The features are then scaled.
pub(super) fn cross_fit<'v, V: ?Sized + 'v, E: Encoding<V> + 'static>(
    fitting: &FittingRows,
    scale: FitScaling,
    value: impl Fn(usize) -> &'v V,
    fit: impl Fn(&[usize]) -> E,
) -> Result<FittedEncoding<V>> {
    let all: Vec<_> = (0..fitting.rows.len()).collect();
    let encoding = fit(&all);
    check_cells(all.len(), encoding.width(), "a feature for each class", "choose another step")?;
    let mut out_of_fold = Array2::zeros((all.len(), encoding.width()));
    let mut features = Vec::new();
    let mut fill = |train: &[usize], test: &[usize]| {
        let encoding = fit(train);
        for &place in test {
            features.clear();
            encoding.encode(value(place), &mut features);
            out_of_fold.row_mut(place).assign(&ArrayView1::from(&features));
        }
        fitting.context.check()
    };

    // Few rows or groups make fewer folds.
    let seed = fitting.seed.derive("cross-fit");
    let splits = (2..=FOLDS).rev().find_map(|folds| fitting.splitter.kfold(folds, seed).ok());
    let mut is_tested = vec![false; all.len()];
    for split in splits.unwrap_or_default() {
        fill(&split.train, &split.test)?;
        for place in split.test {
            is_tested[place] = true;
        }
    }
    fill(&[], &Vec::from_iter(all.into_iter().filter(|&place| !is_tested[place])))?;

    let mut scalings = Vec::new();
    for mut feature in out_of_fold.columns_mut() {
        let mut moments = Moments::default();
        for &value in &feature {
            moments.add(value);
        }
        let column = NumericColumn { moments, rows: feature.len(), values: &|| feature.to_vec() };
        let scaling = scale(&column, None);
        feature.mapv_inplace(|value| scaling.apply(value));
        scalings.push(scaling);
    }
    Ok(FittedEncoding {
        out_of_fold: Some(out_of_fold),
        ..FittedEncoding::new(Scaled { encoding, scalings })
    })
}

pub(super) struct Scaled<E> {
    pub(super) encoding: E,
    pub(super) scalings: Vec<Scaling>,
}

impl<V: ?Sized, E: Encoding<V>> Encoding<V> for Scaled<E> {
    fn width(&self) -> usize {
        self.scalings.len()
    }

    fn encode(&self, value: &V, features: &mut Vec<f64>) {
        let first = features.len();
        self.encoding.encode(value, features);
        for (feature, scaling) in features[first..].iter_mut().zip(&self.scalings) {
            *feature = scaling.apply(*feature);
        }
    }

    fn stored(&self) -> stored::Encoding {
        use stored::Encoding::{Shares, WordSums};
        let mut stored = self.encoding.stored();
        if let Shares { scalings, .. } | WordSums { scalings, .. } = &mut stored {
            scalings.clone_from(&self.scalings);
        }
        stored
    }
}
