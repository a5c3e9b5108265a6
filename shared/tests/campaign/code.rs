//! Campaigns built in code.

use bakeoff_shared::learn::{Measure, PipelineSpec, Setting, StepKind, Threshold};
use bakeoff_shared::{Axis, AxisValues, CampaignSpec, DataSpec, Evaluation, NamedModel};
use bakeoff_shared::{Protocol, SpecError, SweepSpec};

use crate::{ids, load};

fn swept() -> CampaignSpec {
    CampaignSpec::new("c").sweep(SweepSpec::new("s"))
}

#[test]
fn a_printed_campaign_has_the_same_tasks() {
    let steps = Setting::Choice(vec!["none".into(), "robust".into()]);
    let mut tuned = PipelineSpec::builtin("svm_rbf_tuned").unwrap().step(StepKind::Scale, steps);
    (tuned.search.objectives, tuned.cut_point) = (vec![Measure::G_MEAN], Some(Threshold::F1));
    let range = AxisValues::Range { from: 10.0, to: 1e3, steps: 3, log: true };
    let mut sweep = SweepSpec::new("t").axis(Axis::Points, range).axis(Axis::Noise, [0.1, 5.0]);
    sweep.covariance_mean = [1.0, 2.0];
    let spec = (swept().sweep(sweep).repetitions(2))
        .evaluation(Evaluation { protocol: Protocol::Kfold, folds: 3, ..Evaluation::default() })
        .models(["nb", "rf [max_depth = 3.0, max_features=none, scale=standard]"])
        .models([NamedModel::new("mine", tuned)]);
    let (printed, built) = (load(&spec.to_toml().unwrap()), spec.build().unwrap().campaign);
    assert_eq!((ids(&printed), built.plan().tasks()), (ids(&built), 42));
    assert_eq!(built.named_models()[1].name, "rf[max_depth=3,max_features=none,scale=standard]");
}

#[test]
fn a_refusal_can_be_matched() {
    let refusal = |spec: CampaignSpec| spec.build().unwrap_err();
    assert_eq!(refusal(swept()), SpecError::NoModels);
    assert_eq!(refusal(swept().models(["knm"])), SpecError::UnknownModel { name: "knm".into() });
    assert!(matches!(
        refusal(swept().models(["knn[n_neighbors=0]"])),
        SpecError::Parameter { error, .. } if error.param == "n_neighbors"
    ));
    assert!(matches!(
        refusal(swept().models(["nb"]).repetitions(0)),
        SpecError::OutOfRange { option: "repetitions", .. }
    ));
    let missing = swept().models(["nb"]).data(DataSpec::file("absent.csv"));
    assert!(matches!(refusal(missing), SpecError::Read(_)));
}

#[test]
fn arrays_are_a_table_like_any_other() {
    let features = ndarray::array![[1.0, 5.0], [2.0, f64::NAN], [4.0, 4.0], [3.0, 9.0], [7.0, 1.0]];
    let data = DataSpec::arrays("mine", features.view(), ["no", "no", "yes", "no", "yes"]);
    let campaign = CampaignSpec::new("c").data(data).models(["nb"]).build().unwrap().campaign;
    let info = campaign.file("mine").unwrap();
    assert_eq!((info.rows, info.columns, info.classes.join(",").as_str()), (5, 2, "no,yes"));
}
