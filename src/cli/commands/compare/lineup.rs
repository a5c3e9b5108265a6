//! Which models to run, given roughly how long each would take on the file.

use bakeoff::{ModelChoice, Protocol};
use bakeoff_shared::Loaded;
use bakeoff_shared::data::Summary;
use bakeoff_shared::learn::{PipelineSpec, Preprocessing};

pub(crate) const BASELINE: &str = "majority";
const DEFAULTS: [&str; 11] = [
    "knn",
    "nb",
    "rf",
    "extra_trees",
    "gbdt",
    "hgb",
    "mlp",
    "svm_linear",
    "svm_rbf",
    "svm_poly",
    "logistic",
];
const HOUR: f64 = 3600.0;

pub(crate) struct Lineup {
    pub(crate) models: Vec<String>,
    pub(crate) warnings: Vec<String>,
}

impl Lineup {
    /// A slow model is left out unless it was asked for. Unknown names are the campaign's to refuse.
    pub(crate) fn new(asked: &[String], workload: &Workload) -> Self {
        let protocol = workload.protocol;
        let suits = |name: &&str| {
            protocol != Protocol::Prequential
                || PipelineSpec::builtin(name).is_some_and(|spec| spec.learns_online())
        };
        let all = || PipelineSpec::builtin_names().into_iter().filter(suits).collect::<Vec<_>>();
        let asked: Vec<_> = asked.iter().flat_map(|list| split(list)).collect();
        let expanded = |&name| if name == "all" { all() } else { vec![name] };
        let candidates = match asked[..] {
            [] if protocol == Protocol::Prequential => all(),
            [] => DEFAULTS.to_vec(),
            _ => asked.iter().flat_map(expanded).collect(),
        };
        let mut lineup = Self { models: Vec::new(), warnings: Vec::new() };
        let mut unweighted = Vec::new();
        for name in candidates.into_iter().chain(Some(BASELINE).filter(suits)) {
            if workload.rules_out(name) && !asked.contains(&name) {
                unweighted.push(format!("`{name}`"));
                continue;
            }
            let model = ModelChoice::from(name).resolve();
            let hours = model.map_or(0.0, |model| workload.seconds(&model.pipeline) / HOUR);
            if hours >= 1.0 {
                let cost = format!("could take about {hours:.0} h of CPU time on this file");
                if asked.is_empty() {
                    lineup.warnings.push(format!(
                        "`{name}` is left out, as it {cost}; to include it, name it in --models"
                    ));
                    continue;
                }
                lineup.warnings.push(format!(
                    "`{name}` {cost}; fewer --repetitions or --folds would shorten that"
                ));
            }
            if !lineup.models.iter().any(|model| model == name) {
                lineup.models.push(name.to_owned());
            }
        }
        if !unweighted.is_empty() {
            let names = unweighted.join(", ");
            lineup.warnings.push(format!("left out, as they cannot use --weight: {names}"));
        }
        lineup
    }
}

/// Says which of the models read the file's dates, and which its text.
pub(super) fn readers_of_dates_and_text(Loaded { campaign, files }: &Loaded) -> Vec<String> {
    let describe = |noun: &str, step: &str, uses: fn(&PipelineSpec) -> bool| {
        let models = campaign.named_models().iter().filter(|model| uses(&model.pipeline));
        match &models.map(|model| model.name.as_str()).collect::<Vec<_>>()[..] {
            [] => format!("no model reads the {noun}; 'logistic[{step}]' in --models would"),
            names => format!("reading the {noun}: {}", names.join(", ")),
        }
    };
    let mut lines = Vec::new();
    for supplement in files.iter().map(|file| file.summary.supplement()) {
        if !supplement.dates.is_empty() {
            lines.push(describe("dates", "dates=calendar", PipelineSpec::uses_dates));
        }
        if !supplement.texts.is_empty() {
            lines.push(describe("text", "text=hash", PipelineSpec::uses_text));
        }
    }
    lines
}

/// The names in a list. A comma inside brackets parts one model's settings.
fn split(list: &str) -> impl Iterator<Item = &str> {
    let mut is_in_brackets = false;
    let parts_names = move |c| {
        is_in_brackets = c == '[' || (is_in_brackets && c != ']');
        c == ',' && !is_in_brackets
    };
    list.split(parts_names).map(str::trim)
}

pub(crate) struct Workload {
    rows: usize,
    /// After one-hot encoding.
    features: usize,
    classes: usize,
    /// How many times each model is trained and tested.
    fits: f64,
    pub(crate) protocol: Protocol,
    is_weighted: bool,
    pub(crate) has_dates: bool,
    pub(crate) has_text: bool,
    /// Whether one-hot encoding would lump some together.
    pub(crate) has_many_categories: bool,
}

impl Workload {
    pub(super) fn new(summary: &Summary, protocol: Protocol, fits: f64) -> Self {
        let one_hot = summary
            .categorical_columns
            .iter()
            .map(|&count| count.min(Preprocessing::MAX_CATEGORIES));
        let features = summary.numeric_columns + one_hot.sum::<usize>();
        let (supplement, most) = (summary.supplement(), summary.categorical_columns.iter().max());
        Self {
            rows: summary.rows,
            features,
            classes: summary.classes.len(),
            fits,
            protocol,
            is_weighted: supplement.weights.is_some(),
            has_dates: !supplement.dates.is_empty(),
            has_text: !supplement.texts.is_empty(),
            has_many_categories: most > Some(&Preprocessing::MAX_CATEGORIES),
        }
    }

    /// Whether the rows have weights, which that model cannot use.
    pub(crate) fn rules_out(&self, name: &str) -> bool {
        let model = ModelChoice::from(name).resolve();
        self.is_weighted && model.is_ok_and(|model| model.pipeline.check_weights().is_err())
    }

    fn seconds(&self, spec: &PipelineSpec) -> f64 {
        self.fits * self.seconds_of_one_fit(spec)
    }

    /// CPU time, to an order of magnitude: each family's growth, with a constant fitted to runs on
    /// overlapping classes. It takes no measurement, so the same command always runs the same models.
    pub(crate) fn seconds_of_one_fit(&self, spec: &PipelineSpec) -> f64 {
        let [rows, features, classes] = [self.rows, self.features, self.classes].map(|n| n as f64);
        let trees_per_round = if self.classes > 2 { classes } else { 1.0 };
        let by_kernel = 4e-10 * rows * rows * (features + 20.0);
        let one_fit = match spec.learner.family() {
            "knn" => 2.5e-11 * rows * rows * features,
            "rf" => 3e-6 * rows * rows.log2() * features.sqrt(),
            // Its search tries much deeper trees than the default's.
            "gbdt" if spec.is_tuned() => 2e-6 * rows * features * trees_per_round,
            "gbdt" => 3e-7 * rows * features * trees_per_round,
            // Early stopping mostly ends it after a few hundred stages.
            "hgb" => 5e-7 * rows * features * trees_per_round,
            "extra_trees" => 6e-7 * rows * rows.log2() * features.sqrt(),
            "mlp" => {
                let (networks, units) = if rows < 5000.0 { (4.0, 64.0) } else { (1.0, 128.0) };
                let epochs = (2e6 / rows).clamp(16.0, 64.0);
                1e-10 * networks * epochs * rows * units * (features + 2.0 * units + classes)
            }
            "lda" => 2e-10 * features * features * (rows + features),
            "qda" => 2e-10 * features * features * (rows + classes * features),
            "svm_linear" => by_kernel.min(2e-8 * rows * features * features),
            "svm_rbf" | "svm_poly" => by_kernel,
            BASELINE | "ensemble" => 0.0,
            _ => 1e-7 * rows * features,
        };
        let search = if spec.is_tuned() { spec.search.candidates * spec.search.folds } else { 1 };
        search as f64 * one_fit
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SMALL: Workload = Workload {
        rows: 2_000,
        features: 20,
        classes: 2,
        fits: 25.0,
        protocol: Protocol::Kfold,
        is_weighted: false,
        has_dates: false,
        has_text: false,
        has_many_categories: false,
    };
    const LARGE: Workload = Workload { rows: 100_000, features: 50, ..SMALL };

    #[test]
    fn only_a_large_file_loses_default_models_and_is_told_how_to_get_them_back() {
        assert_eq!(Lineup::new(&[], &SMALL).models.len(), DEFAULTS.len() + 1);
        let Lineup { models, warnings } = Lineup::new(&[], &LARGE);
        let left_out: Vec<_> =
            DEFAULTS.into_iter().filter(|name| !models.iter().any(|model| model == name)).collect();
        assert_eq!(left_out, ["svm_rbf", "svm_poly"]);
        assert!(
            warnings[0].starts_with("`svm_rbf` is left out") && warnings[0].ends_with("--models")
        );
    }

    #[test]
    fn all_may_stand_beside_other_models() {
        let models = Lineup::new(&["all,nb,mine.py:Mine".into()], &SMALL).models;
        let (own, built_in) = models.split_last().unwrap();
        assert_eq!(own, "mine.py:Mine");
        assert_eq!(built_in, Lineup::new(&["all".into()], &SMALL).models);
    }

    #[test]
    fn a_slow_model_that_is_asked_for_runs_with_a_warning() {
        let Lineup { models, warnings } =
            Lineup::new(&["majority".into(), "svm_rbf".into()], &LARGE);
        assert_eq!(models, ["majority", "svm_rbf"]);
        assert_eq!(warnings.len(), 1);
    }
}
