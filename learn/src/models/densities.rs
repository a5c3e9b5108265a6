//! What Gaussian naive Bayes predicts by: for each class, a normal density along each feature.

use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut1, Axis};

use crate::simd::vectorized;
use crate::stored::{self, Dimensions, Load, StoredModel, require};
use crate::{Context, Model, Prediction, Result};

/// Rows that are scored side by side.
const BLOCK: usize = 64;

pub(super) struct Densities {
    /// The features that count.
    pub(super) varied: Vec<usize>,
    /// Each class's log prior, and its normal along each of those.
    pub(super) classes: Vec<(f64, Vec<Normal>)>,
}

impl Model for Densities {
    fn predict(&self, x: ArrayView2<f64>, _: &Context) -> Result<Prediction> {
        let Self { varied, classes } = self;
        let mut logs = Array2::zeros((x.nrows(), classes.len()));
        let mut features = vec![0.0; varied.len() * x.nrows().min(BLOCK)];
        let blocks = x.axis_chunks_iter(Axis(0), BLOCK);
        for (block, mut logs) in blocks.zip(logs.axis_chunks_iter_mut(Axis(0), BLOCK)) {
            let rows = block.nrows();
            for (feature, &column) in features.chunks_exact_mut(rows).zip(varied) {
                ArrayViewMut1::from(feature).assign(&block.column(column));
            }
            for ((log_prior, normals), mut logs) in classes.iter().zip(logs.columns_mut()) {
                let sums = &mut [*log_prior; BLOCK][..rows];
                add_log_densities(sums, normals, &features);
                logs.assign(&ArrayView1::from(&*sums));
            }
        }
        Ok(Prediction::softmax(logs))
    }

    fn stored(&self) -> Result<StoredModel> {
        let class = |(log_prior, normals): &(f64, Vec<Normal>)| {
            (*log_prior, normals.iter().map(|normal| [normal.mean, normal.variance]).collect())
        };
        let (features, classes) = (self.varied.clone(), self.classes.iter().map(class).collect());
        Ok(stored::Model::Gaussians(stored::Gaussians { features, classes }).into())
    }
}

impl Load for stored::Gaussians {
    fn load(self, Dimensions { features, classes }: Dimensions) -> Result<Box<dyn Model>> {
        let varied = self.features;
        let are_whole = self.classes.iter().all(|(_, normals)| normals.len() == varied.len());
        let all_exist = varied.iter().all(|&feature| feature < features);
        require(self.classes.len() == classes && are_whole && all_exist, "a class's distribution")?;
        let class = |(log_prior, normals): (f64, Vec<_>)| {
            (log_prior, normals.into_iter().map(Normal::new).collect())
        };
        Ok(Box::new(Densities { varied, classes: self.classes.into_iter().map(class).collect() }))
    }
}

pub(super) struct Normal {
    mean: f64,
    variance: f64,
    log_variance: f64,
}

impl Normal {
    pub(super) fn new([mean, variance]: [f64; 2]) -> Self {
        Self { mean, variance, log_variance: libm::log(variance) }
    }
}

/// `features` has a value for each of the `sums`, for one normal after another.
fn add_log_densities(sums: &mut [f64], normals: &[Normal], features: &[f64]) {
    vectorized(
        #[inline(always)]
        move || {
            for (normal, feature) in normals.iter().zip(features.chunks_exact(sums.len())) {
                let Normal { mean, variance, log_variance } = *normal;
                for (sum, value) in sums.iter_mut().zip(feature) {
                    *sum -= 0.5 * (log_variance + (value - mean) * (value - mean) / variance);
                }
            }
        },
    );
}
