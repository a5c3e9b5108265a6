//! The models that a campaign can name without defining them.

use crate::Setting::{Choice, LogUniform, Uniform};
use crate::{LearnerSpec, PipelineSpec, Setting, Value, families};

type Space = fn() -> Vec<(&'static str, Setting)>;

const SVM_C: (&str, Setting) = ("C", LogUniform(1e-2, 10.0));

/// The searches, the reference study's first: each one's name, its family and its space.
const TUNED: &[(&str, &str, Space)] = &[
    ("nb_tuned", "nb", || vec![("var_smoothing", LogUniform(1e-9, 1.0))]),
    ("svm_rbf_tuned", "svm_rbf", || vec![SVM_C, ("gamma", LogUniform(1e-9, 1e3))]),
    ("svm_poly_tuned", "svm_poly", || {
        vec![SVM_C, ("gamma", LogUniform(1e-14, 1e-3)), ("degree", one_of(&[2, 3, 4]))]
    }),
    ("gbdt_tuned", "gbdt", || {
        vec![
            ("learning_rate", Uniform(0.01, 1.01)),
            ("n_estimators", one_of(&[50, 100, 150, 200, 250])),
            ("subsample", Uniform(0.2, 0.99)),
            ("max_depth", one_of(&[3, 6, 12, 24, 48])),
            ("max_features", Choice(vec![Value::text("all"), Value::text("sqrt")])),
        ]
    }),
    // After auto-sklearn's space for scikit-learn's histogram boosting, less its slowest corners.
    ("hgb_tuned", "hgb", || {
        vec![
            ("learning_rate", LogUniform(0.03, 1.0)),
            ("max_leaf_nodes", one_of(&[4, 8, 16, 32, 64, 128])),
            ("min_samples_leaf", one_of(&[1, 2, 5, 10, 20, 50])),
            ("l2_regularization", LogUniform(1e-3, 10.0)),
            ("max_features", Uniform(0.2, 1.0)),
            ("samples_per_cut", Choice(vec![Value::Int(64), Value::None])),
        ]
    }),
    // After TabArena's.
    ("extra_trees_tuned", "extra_trees", || {
        let shares = [0.5, 0.75, 1.0].map(Value::Float);
        vec![
            ("max_features", Choice([Value::text("sqrt")].into_iter().chain(shares).collect())),
            ("min_samples_split", one_of(&[2, 4, 8, 16, 32])),
        ]
    }),
    // Both are auto-sklearn's.
    ("lda_tuned", "lda", || vec![("shrinkage", Uniform(0.0, 1.0))]),
    ("qda_tuned", "qda", || vec![("reg_param", Uniform(0.0, 1.0))]),
    // The part of RealMLP's that applies, with the width left as it is to bound the cost.
    ("mlp_tuned", "mlp", || {
        vec![
            ("learning_rate_init", LogUniform(0.02, 0.3)),
            ("label_smoothing", Choice(vec![Value::Float(0.0), Value::Float(0.1)])),
            ("activation", Choice(vec![Value::text("selu"), Value::text("relu")])),
            ("hidden_layers", one_of(&[1, 3, 5])),
        ]
    }),
];

fn one_of(counts: &[i64]) -> Setting {
    Choice(counts.iter().copied().map(Value::Int).collect())
}

impl PipelineSpec {
    /// Every family at its defaults, then the tuned models.
    pub fn builtin_names() -> Vec<&'static str> {
        let tuned = TUNED.iter().map(|&(name, ..)| name);
        families().iter().map(|family| family.name).chain(tuned).collect()
    }

    /// The model of that name, which is one of [`Self::builtin_names`].
    pub fn builtin(name: &str) -> Option<Self> {
        let Some((_, family, space)) = TUNED.iter().find(|&&(tuned, ..)| tuned == name) else {
            let family = families().iter().find(|family| family.name == name)?;
            return Some(Self::new(LearnerSpec::Builtin(family.name.to_owned())));
        };
        let settings = space().into_iter().map(|(name, space)| (name.to_owned(), space)).collect();
        Some(Self { settings, ..Self::new(LearnerSpec::Builtin((*family).to_owned())) })
    }
}
