//! The generator's parameters.

/// What a generated data set is made from, its seed aside.
///
/// The defaults are frozen: a task's identity leaves them out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Recipe {
    pub points: usize,
    pub dimensions: usize,
    pub classes: usize,
    pub alpha: f64,
    pub unbal: f64,
    pub noise: f64,
    pub covariance_mean: [f64; 2],
    pub covariance_variance: [f64; 2],
    /// The columns of the covariance's factor; by default, the number of points in the cloud.
    pub covariance_columns: Option<usize>,
    /// Clouds per class.
    pub clusters: usize,
    /// The share of training labels that are replaced by another class.
    pub label_noise: f64,
    /// Further columns that say nothing about the class.
    pub irrelevant: usize,
    /// Student's t clouds with these degrees of freedom, in place of normal ones.
    pub tail_df: Option<f64>,
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            points: 500,
            dimensions: 2,
            classes: 2,
            alpha: 1.0,
            unbal: 0.0,
            noise: 0.0,
            covariance_mean: [0.0, 50.0],
            covariance_variance: [0.25, 25.0],
            covariance_columns: None,
            clusters: 1,
            label_noise: 0.0,
            irrelevant: 0,
            tail_df: None,
        }
    }
}
