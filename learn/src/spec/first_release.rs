//! What the first release knew. Its workers declare nothing, and its digests cover its parameters'
//! defaults, so this is a record of the past: nothing here ever changes.

use crate::{LearnerSpec, Measure, Params, PipelineSpec, Setting, Threshold, Value};

#[rustfmt::skip]
const FAMILIES: &[(&str, &[&str])] = &[
    ("knn", &["n_neighbors", "metric", "weights"]),
    ("nb", &["var_smoothing", "class_weight"]),
    ("rf", &["n_estimators", "max_depth", "min_samples_split", "min_samples_leaf", "max_features",
             "bootstrap", "class_weight"]),
    ("gbdt", &["n_estimators", "learning_rate", "subsample", "max_depth", "min_samples_split",
               "min_samples_leaf", "max_features", "max_bins", "class_weight"]),
    ("svm_linear", &["C", "tol", "max_iter", "class_weight", "engine"]),
    ("svm_rbf", &["C", "gamma", "tol", "max_iter", "class_weight", "engine"]),
    ("svm_poly", &["C", "gamma", "degree", "coef0", "tol", "max_iter", "class_weight", "engine"]),
    ("majority", &[]),
    ("tree", &["max_depth", "min_samples_split", "min_samples_leaf", "max_features", "class_weight",
               "engine"]),
    ("logistic", &["C", "tol", "max_iter", "class_weight", "engine"]),
    ("perceptron", &["max_iter", "tol", "class_weight"]),
];

/// Every text that was the value of one of those parameters.
#[rustfmt::skip]
const WORDS: &[&str] = &[
    "all", "auto", "bakeoff", "balanced", "distance", "euclidean", "linfa", "manhattan", "scale",
    "sqrt", "uniform",
];

impl Measure {
    /// Whether it is one of the sixteen that the first release computed for every fold.
    #[doc(hidden)]
    pub fn is_in_first_release(self) -> bool {
        self <= Self::BRIER
    }
}

impl PipelineSpec {
    /// Whether a worker of the first release would understand all of it, and give today's result.
    #[doc(hidden)]
    pub fn is_in_first_release(&self) -> bool {
        // Taken apart, so that a new field cannot be forgotten here.
        let Self { steps, learner, settings, search, cut_point, costs } = self;
        let is_known_value = |value: &Value| match value {
            Value::Text(word) => WORDS.contains(&&**word),
            Value::None | Value::Bool(_) | Value::Int(_) | Value::Float(_) => true,
        };
        let knows = |known: &[&str], name: &str, setting: &Setting| {
            known.contains(&name) && setting.samples().iter().all(is_known_value)
        };
        let knows_learner = match learner {
            LearnerSpec::Builtin(_) => self.first_parameters().is_some_and(|known| {
                settings.iter().all(|(name, setting)| knows(known, name, setting))
            }),
            LearnerSpec::Python(class) => class.json_params.is_empty(),
            LearnerSpec::Bayes => true,
            LearnerSpec::Ensemble(_) => false,
        };
        knows_learner
            && steps.is_empty()
            && matches!(cut_point, None | Some(Threshold::Youden | Threshold::F1))
            && costs.is_none()
            && self.class_weight_tables().is_empty()
            && self.family_numerics() == 1
            && search.objectives.iter().all(|objective| objective.is_in_first_release())
    }

    /// What a result shows of the parameters that were used. That is digested, so a parameter or a
    /// step from a later release appears only where the model sets it.
    pub(crate) fn recorded(&self, mut params: Params, is_scaled: bool) -> Params {
        let always = self.first_parameters().unwrap_or_default();
        params.0.retain(|name, _| {
            always.contains(&name.as_str())
                || self.settings.contains_key(name)
                || self.changed_steps(is_scaled).any(|(kind, _)| kind.key() == name)
        });
        params
    }

    fn first_parameters(&self) -> Option<&'static [&'static str]> {
        let family = self.registered_family()?.name;
        FAMILIES.iter().find(|&&(name, _)| name == family).map(|&(_, parameters)| parameters)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::StepKind;

    fn knn() -> PipelineSpec {
        PipelineSpec::builtin("knn").unwrap()
    }

    #[test]
    fn a_later_parameter_is_recorded_only_where_it_is_set() {
        let mut used = knn().base_params();
        used.0.insert("leaf_size".into(), Value::Int(30));
        let recorded =
            |spec: PipelineSpec| serde_json::to_string(&spec.recorded(used.clone(), true));
        let first = r#"{"metric":"manhattan","n_neighbors":7,"weights":"distance"}"#;
        assert_eq!(recorded(knn()).unwrap(), first);
        assert!(recorded(knn().set("leaf_size", 30)).unwrap().contains(r#""leaf_size":30"#));
    }

    #[test]
    fn anything_later_sets_a_model_apart_from_the_first_release() {
        assert!(knn().set("n_neighbors", 3).set("metric", "euclidean").is_in_first_release());
        let mut by_g_mean = knn();
        by_g_mean.search.objectives = vec![Measure::G_MEAN];
        for later in [
            knn().set("leaf_size", 30),
            knn().set("metric", "cosine"),
            knn().step(StepKind::Scale, "robust"),
            PipelineSpec::new(LearnerSpec::Builtin("hgb".into())),
            by_g_mean,
        ] {
            assert!(!later.is_in_first_release(), "{later:?}");
        }
    }
}
