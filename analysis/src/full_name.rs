//! What a model is called in full, beside its short name.

use bakeoff_shared::learn::PipelineSpec;

const FAMILIES: &[(&str, &str)] = &[
    ("bayes", "optimal rule"),
    ("ensemble", "blend of the other models"),
    ("extra_trees", "extremely randomised trees"),
    ("gbdt", "gradient boosting"),
    ("hgb", "histogram gradient boosting"),
    ("knn", "k-nearest neighbours"),
    ("lda", "linear discriminant analysis"),
    ("logistic", "logistic regression"),
    ("majority", "guessing, as a baseline"),
    ("mlp", "neural network"),
    ("nb", "naive Bayes"),
    ("perceptron", "linear perceptron"),
    ("qda", "quadratic discriminant analysis"),
    ("rf", "random forest"),
    ("svm_linear", "linear support vector machine"),
    ("svm_poly", "polynomial support vector machine"),
    ("svm_rbf", "Gaussian support vector machine"),
    ("tree", "decision tree"),
];

/// It goes by the learner and not by the short name, which is the user's to choose.
pub(crate) fn of(pipeline: &PipelineSpec) -> Option<String> {
    let learner = match pipeline.python() {
        Some(class) => format!("{} in Python", class.name.rsplit('.').next()?),
        None => FAMILIES.iter().find(|it| it.0 == pipeline.learner.family())?.1.to_owned(),
    };
    Some(if pipeline.is_tuned() { format!("tuned {learner}") } else { learner })
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use bakeoff_shared::learn::{LearnerSpec, PythonClass};

    use super::*;

    #[test]
    fn every_built_in_model_has_a_full_name_of_its_own() {
        let builtins = PipelineSpec::builtin_names().into_iter().filter_map(PipelineSpec::builtin);
        let others = [LearnerSpec::Bayes, LearnerSpec::Ensemble(Vec::new())].map(PipelineSpec::new);
        let mut names = HashSet::new();
        for pipeline in builtins.chain(others) {
            let name = of(&pipeline).unwrap_or_else(|| panic!("{:?}", pipeline.learner));
            assert!(names.insert(name), "{:?}", pipeline.learner);
        }
        assert!(names.contains("naive Bayes") && names.contains("tuned naive Bayes"));
    }

    #[test]
    fn a_python_model_is_named_after_its_class() {
        let class = PythonClass::new("sklearn.svm.NuSVC", None);
        assert_eq!(of(&PipelineSpec::new(LearnerSpec::Python(class))).unwrap(), "NuSVC in Python");
    }
}
