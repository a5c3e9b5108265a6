//! What people call the columns and rows of a table of scores.

use bakeoff_shared::learn::Measure;
use unicode_normalization::UnicodeNormalization;

use crate::words::shorten_to;

pub(super) const MODELS: &str =
    "model method classifier algorithm algo learner estimator framework system approach";
/// `source` comes first, as `export` has both that and a `dataset` for each repetition.
pub(super) const DATASETS: &str = "source dataset data task problem benchmark db";
pub(super) const METRICS: &str = "metric measure";
pub(super) const SCORES: &str = "score value result performance mean metricvalue metricerror";
pub(super) const DEVIATIONS: &str = "std sd stdev stddev deviation";

const FOLDS: &str = "fold split cvfold";
const REPETITIONS: &str = "repetition repeat rep seed run trial iteration";
const SUMMARIES: &str =
    "mean average avg median total overall rank meanrank avgrank averagerank wins elo std sd";
const FACTS: &str = "n id rows instances samples examples size features attributes columns classes";
const LOSSES: &str = "loss error err rmse mse mae brier regret cost time seconds rank";
const KNOWN_MODELS: &str = "rf randomforest forest svm svc knn nb bayes lda qda lr logistic logreg ridge mlp \
    dt tree trees cart c45 gbm gbdt hgb xgb xgboost lgbm lightgbm catboost adaboost boosting tabpfn resnet \
    baseline ours proposed majority";

/// In lower case, split at anything but a letter or a digit.
fn words(name: &str) -> Vec<String> {
    let words =
        name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

/// Equal for `Data set`, `data_set` and `DataSet`.
pub(super) fn key(name: &str) -> String {
    words(name).concat()
}

/// Equal for names that differ only in letter case, Unicode form or a final full stop.
pub(super) fn folded(name: &str) -> String {
    name.trim_end_matches('.').nfkc().collect::<String>().to_lowercase()
}

/// The place in `list` of the word that a name is, also as a plural, a name or an id.
pub(super) fn place_in(list: &str, name: &str) -> Option<usize> {
    let key = key(name);
    let is_it =
        |word| key.strip_prefix(word).is_some_and(|end| ["", "s", "name", "id"].contains(&end));
    list.split_whitespace().position(is_it)
}

pub(super) fn is_in(list: &str, name: &str) -> bool {
    place_in(list, name).is_some()
}

fn has_word_of(list: &str, name: &str) -> bool {
    words(name).iter().any(|word| list.split_whitespace().any(|listed| listed == word))
}

pub(super) fn is_fold(name: &str) -> bool {
    is_in(FOLDS, name)
}

pub(super) fn is_repetition(name: &str) -> bool {
    is_in(REPETITIONS, name)
}

pub(super) fn is_summary(name: &str) -> bool {
    SUMMARIES.split_whitespace().any(|summary| summary == key(name))
}

/// Whether a column describes the data sets, as `n_rows` does.
pub(super) fn is_fact(name: &str) -> bool {
    let key = key(name);
    let is_it =
        |fact| key.strip_suffix(fact).is_some_and(|start| ["", "n", "num"].contains(&start));
    FACTS.split_whitespace().any(is_it)
}

pub(super) fn is_known_model(name: &str) -> bool {
    has_word_of(KNOWN_MODELS, name)
}

/// scikit-learn negates its losses, and says so in their names.
pub(super) fn is_loss(name: &str) -> bool {
    (has_word_of(LOSSES, name) || key(name).ends_with("loss")) && !has_word_of("neg", name)
}

pub(super) fn measure(name: &str) -> Option<Measure> {
    let mut words = words(name);
    words.retain(|word| !["test", "mean", "score"].contains(&word.as_str()));
    let name = match &*words.concat() {
        "acc" => "accuracy".to_owned(),
        "bacc" | "balacc" => "balancedaccuracy".to_owned(),
        "auc" | "auroc" => "rocauc".to_owned(),
        other => other.to_owned(),
    };
    Measure::all().find(|measure| key(measure.name()) == name)
}

/// What a column such as `rf_std` is the deviation of.
pub(super) fn deviation_of(name: &str) -> Option<String> {
    let words = words(name);
    let (last, stem) = words.split_last()?;
    is_in(DEVIATIONS, last).then(|| stem.concat())
}

/// `rf`, of a column `rf_mean`.
pub(super) fn without_mean(name: &str) -> &str {
    ["_mean", " mean", ".mean"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name)
}

pub(super) fn quoted(text: &str) -> String {
    format!("{:?}", shorten_to(text, 40))
}
