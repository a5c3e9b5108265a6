//! What a valid text means.

use std::time::Duration;

use bakeoff_shared::learn::{CutPoint, Method, Metric, Setting, Value};
use bakeoff_shared::{Axis, Campaign, PRESETS, SpecError, preset};

use crate::{ids, load};

fn values(axis: Axis, written: &str) -> Vec<f64> {
    let name = bakeoff_shared::learn::Named::name(axis);
    let campaign = load(&format!("models = ['nb']\n[[sweep]]\n{name} = {written}"));
    let datasets = campaign.plan().iter_datasets();
    datasets.map(|(.., address)| address.axes[axis as usize].unwrap()).collect()
}

#[test]
fn every_preset_loads_under_its_own_name_without_a_warning() {
    for (name, text) in PRESETS {
        if *name == "cc18" {
            let error = Campaign::load(text, name, "".as_ref()).unwrap_err();
            assert_eq!(error.spec_error(), Some(&SpecError::NeedsDownloads));
            continue;
        }
        let campaign = load(text);
        assert_eq!(campaign.name(), *name);
        assert_eq!(campaign.warnings(), [""; 0]);
    }
}

#[test]
fn the_presets_have_their_documented_sizes() {
    for (name, datasets, tasks) in [("quick", 24, 264), ("study", 2_800, 30_800)] {
        let campaign = load(preset(name).unwrap());
        assert_eq!((campaign.plan().datasets(), campaign.plan().tasks()), (datasets, tasks));
    }
}

#[test]
fn the_variants_that_quick_shows_in_comments_are_valid() {
    let (active, examples) = preset("quick").unwrap().split_once("# [model.").unwrap();
    let text = format!("{active}[model.{}", examples.replace("\n# ", "\n"));
    let campaign = load(&text.replace("\"knn\",", "'small_forest', 'my_search',"));
    assert_eq!(campaign.models().len(), 13);
}

#[test]
fn a_computed_value_is_the_one_that_would_be_typed() {
    let linear = values(Axis::Unbal, "{ from = 0.1, to = 0.7, steps = 5 }");
    assert_eq!(linear, [0.1, 0.25, 0.4, 0.55, 0.7]);
    let log = values(Axis::Alpha, "{ from = 1, to = 1e-4, steps = 5, log = true }");
    assert_eq!(log, [0.0001, 0.001, 0.01, 0.1, 1.0]);
}

#[test]
fn equal_values_are_one_cell() {
    assert_eq!(values(Axis::Noise, "[5, 0, 5.0, -0.0, 5.0000000000001]"), [0.0, 5.0]);
}

#[test]
fn a_range_of_counts_is_rounded() {
    assert_eq!(
        values(Axis::Points, "{ from = 100, to = 1e3, steps = 3, log = true }"),
        [1e2, 316.0, 1e3]
    );
    assert_eq!(values(Axis::Classes, "{ from = 2, to = 4, steps = 9 }"), [2.0, 3.0, 4.0]);
}

#[test]
fn each_makes_one_model_per_combination() {
    let campaign = load(
        "models = ['f']\n[[sweep]]\n[model.f]\nbase = 'rf'
         n_estimators = { each = [20, 50.0] }\nmax_features = { each = ['all', 1] }",
    );
    let names: Vec<_> = campaign.models().iter().map(|model| model.name.as_str()).collect();
    assert_eq!(names[1], "f[max_features=all,n_estimators=50]");
    assert_eq!(names[2], "f[max_features=1,n_estimators=20]");
    assert_eq!(names.len(), 4);
    assert_eq!(campaign.models()[1].spec.settings["n_estimators"], Setting::Fixed(Value::Int(50)));
}

#[test]
fn a_variant_keeps_what_it_does_not_change_of_its_base() {
    let campaign = load(
        "models = ['s']\n[[sweep]]\n[model.s]\nbase = 'svm_rbf_tuned'\ngamma = [0.1, 0.5]
         cut_point = 'youden'\nsearch = { method = 'tpe', objective = ['f1', 'recall'] }",
    );
    let spec = &campaign.model("s").unwrap().spec;
    assert_eq!(spec.settings["C"], Setting::LogUniform(0.01, 10.0));
    assert_eq!(spec.settings["gamma"], Setting::Choice([0.1, 0.5].map(Value::Float).into()));
    assert_eq!((spec.search.method, spec.search.candidates), (Method::Tpe, 25));
    assert_eq!(spec.search.objectives, [Metric::F1, Metric::Recall]);
    assert_eq!(spec.cut_point, Some(CutPoint::Youden));
}

#[test]
fn a_python_model_keeps_its_parameters_as_written() {
    let campaign = load("models = ['p']\n[[sweep]]\n[model.p]\npython = 'a.B'\nx = 1\ny = 1.0");
    let model = campaign.model("p").unwrap();
    assert_eq!(model.spec.settings["x"], Setting::Fixed(Value::Int(1)));
    assert_eq!(model.spec.settings["y"], Setting::Fixed(Value::Float(1.0)));
    assert!(!model.is_reproducible());
}

#[test]
fn a_timeout_is_seconds_or_a_time_with_its_unit() {
    for (written, seconds) in [("90", 90.0), ("0.5", 0.5), ("'10m'", 600.0), ("'1h 30m'", 5400.0)] {
        let campaign = load(&format!("task_timeout = {written}\nmodels = ['nb']\n[[sweep]]"));
        assert_eq!(campaign.task_timeout(), Some(Duration::from_secs_f64(seconds)));
    }
}

#[test]
fn a_file_saved_on_windows_is_the_same_campaign() {
    let text = preset("quick").unwrap();
    let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(ids(&load(&saved)), ids(&load(text)));
}

#[test]
fn what_has_no_effect_draws_a_warning() {
    let campaign =
        load("models = ['nb']\n[evaluation]\nfolds = 10\n[[sweep]]\n[model.f]\nbase = 'rf'");
    let [folds, unlisted] = campaign.warnings() else { panic!("{:?}", campaign.warnings()) };
    assert!(folds.starts_with("test.toml:3: `folds` has no effect"), "{folds}");
    assert!(unlisted.starts_with("test.toml:5: `f` will not run"), "{unlisted}");
}

#[test]
fn work_that_grows_with_a_square_draws_a_warning_once_it_is_long() {
    let warnings = |importance: bool, dimensions: u32, method: &str, candidates: u32| {
        let text = format!(
            "models = ['m']\n[evaluation]\nimportance = {importance}
             [[sweep]]\nname = 'wide'\npoints = 8000\ndimensions = [2, {dimensions}]
             [model.m]\nbase = 'nb_tuned'
             search = {{ method = '{method}', candidates = {candidates} }}"
        );
        load(&text).warnings().to_vec()
    };
    assert_eq!(warnings(true, 300, "tpe", 1000), [""; 0]);
    assert_eq!(warnings(false, 2000, "random", 8000), [""; 0]);
    let [importance, tpe] = warnings(true, 2000, "tpe", 8000).try_into().unwrap();
    assert!(importance.contains("`wide`") && importance.contains("10000 times"), "{importance}");
    assert!(tpe.starts_with("`m` will be slow") && tpe.contains("8000 candidates"), "{tpe}");
}

#[test]
fn each_varies_steps_as_it_does_parameters() {
    let campaign = load(
        "models = ['k']\n[[sweep]]\n[model.k]\nbase = 'knn'\nweights = { each = ['uniform'] }
         steps.scale = { each = ['none', 'robust'] }",
    );
    let names: Vec<_> = campaign.named_models().iter().map(|model| model.name.as_str()).collect();
    assert_eq!(names, ["k[weights=uniform,scale=none]", "k[weights=uniform,scale=robust]"]);
}

#[test]
fn a_python_parameter_can_be_a_list_or_a_table() {
    let campaign = load(
        "models = ['p']\n[[sweep]]\n[model.p]\npython = 'a.B'\nplain = ['[1]', 2]
         fixed = { value = [64, 32] }\nsearched = [[8], { a = 'none' }, 'x']",
    );
    let pipeline = &campaign.named_models()[0].pipeline;
    assert!(pipeline.python().unwrap().json_params.iter().eq(["fixed", "searched"]));
    assert_eq!(pipeline.settings["fixed"], Setting::from("[64,32]"));
    let choices = ["[8]", r#"{"a":null}"#, r#""x""#].map(Value::from);
    assert_eq!(pipeline.settings["searched"], Setting::Choice(choices.into()));
}
