//! Gaussian naive Bayes: log P(c | x) = log P(c) − ½ Σⱼ (log σ²ⱼ + (xⱼ − μⱼ)²/σ²ⱼ) + constant,
//! with each class's own means μ and variances σ².

use linfa::ParamGuard;
use linfa::prelude::{DatasetView, FitWith};
use linfa_bayes::{GaussianNb, NaiveBayes as _};
use ndarray::{Array1, Array2, ArrayView2};

use crate::examples::rows;
use crate::moments::Moments;
use crate::{Context, Error, Family, Learner, Model, Online, Param, ParamError, Params};
use crate::{Prediction, Result, Seed, Training, Value};

pub(super) const FAMILY: Family = Family {
    name: "nb",
    summary: "Gaussian naive Bayes",
    params: &[
        Param {
            name: "var_smoothing",
            default: Value::Float(1e-9),
            help: "The share of the largest feature variance that is added to every variance",
        },
        Param::CLASS_WEIGHT,
        Param::ENGINE,
    ],
    build,
    shortcut: None,
};

fn build(params: &Params) -> Result<Box<dyn Learner>, ParamError> {
    let smoothing = params.number("var_smoothing", "a number of at least 0", |n| n >= 0.0)?;
    if params.uses_unweighted_linfa()? {
        return Ok(Box::new(Linfa { smoothing }));
    }
    Ok(Box::new(NaiveBayes { smoothing, balanced: params.is_balanced()? }))
}

#[derive(Clone, Copy)]
struct NaiveBayes {
    smoothing: f64,
    balanced: bool,
}

impl NaiveBayes {
    fn unfitted(self, columns: usize, classes: usize) -> Gaussians {
        Gaussians { settings: self, moments: Array2::default((classes, columns)) }
    }
}

impl Learner for NaiveBayes {
    fn fit(&self, training: Training, _: Seed, context: &Context) -> Result<Box<dyn Model>> {
        context.check()?;
        let mut model = self.unfitted(training.x.ncols(), training.classes);
        for (row, &label) in rows(&training.x)?.zip(training.y) {
            model.learn(row, label);
        }
        Ok(Box::new(model))
    }

    fn online(&self, columns: usize, classes: usize) -> Option<Box<dyn Online>> {
        Some(Box::new(self.unfitted(columns, classes)))
    }
}

struct Gaussians {
    settings: NaiveBayes,
    /// A row for each class, and a column for each feature.
    moments: Array2<Moments>,
}

impl Online for Gaussians {
    fn learn(&mut self, row: &[f64], label: u32) {
        for (column, &value) in row.iter().enumerate() {
            self.moments[[label as usize, column]].add(value);
        }
    }
}

impl Model for Gaussians {
    fn predict(&self, x: ArrayView2<f64>, _: &Context) -> Result<Prediction> {
        let pooled = self.moments.columns().into_iter();
        let pooled: Vec<_> = pooled
            .map(|column| column.iter().copied().fold(Moments::default(), Moments::merge))
            .collect();
        let widest = pooled.iter().map(|moments| moments.variance()).fold(0.0, f64::max);
        let is_blank = pooled.iter().all(|moments| moments.count == 0.0);

        let mut logs = Array2::zeros((x.nrows(), self.moments.nrows()));
        for (moments, mut logs) in self.moments.rows().into_iter().zip(logs.columns_mut()) {
            let count = moments.first().map_or(0.0, |moments| moments.count);
            if count == 0.0 {
                logs.fill(if is_blank { 0.0 } else { f64::NEG_INFINITY });
                continue;
            }
            logs.fill(if self.settings.balanced { 0.0 } else { libm::log(count) });
            // A feature that never varied counts the same for every class, and so is left out.
            for column in (0..pooled.len()).filter(|&column| pooled[column].squares != 0.0) {
                let mean = moments[column].mean;
                let variance = moments[column].variance() + self.settings.smoothing * widest;
                let log_variance = libm::log(variance);
                logs.zip_mut_with(&x.column(column), |log, value| {
                    *log -= 0.5 * (log_variance + (value - mean) * (value - mean) / variance);
                });
            }
        }
        Ok(Prediction::softmax(logs))
    }
}

struct Linfa {
    smoothing: f64,
}

impl Learner for Linfa {
    fn fit(&self, training: Training, _: Seed, context: &Context) -> Result<Box<dyn Model>> {
        context.check()?;
        let labels: Array1<_> = training.y.iter().map(|&label| label as usize).collect();
        let params = GaussianNb::params().var_smoothing(self.smoothing).check();
        let dataset = DatasetView::new(training.x.view(), labels.view());
        let model = params.and_then(|params| params.fit_with(None, &dataset));
        Ok(Box::new(model.map_err(Error::failed)?))
    }

    /// Its logarithm is the platform's.
    fn is_reproducible(&self) -> bool {
        false
    }
}

impl Model for GaussianNb<f64, usize> {
    /// linfa's own probabilities overflow on outliers, and its ties follow hash order.
    fn predict(&self, x: ArrayView2<f64>, _: &Context) -> Result<Prediction> {
        let by_class = self.joint_log_likelihood(x);
        let mut logs = Array2::zeros((x.nrows(), by_class.len()));
        by_class.iter().for_each(|(&&class, column)| logs.column_mut(class).assign(column));
        Ok(Prediction::softmax(logs))
    }
}
