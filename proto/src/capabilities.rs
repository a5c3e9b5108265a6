//! What a worker can do, and what a model asks of it. A worker gets only what it can do, since one
//! that dropped a setting would answer under the wrong id.

use std::collections::BTreeSet;

use bakeoff_shared::learn::{
    LearnerSpec, Measure, Named, PipelineSpec, Threshold, families, steps,
};
use bakeoff_shared::{Campaign, NamedModel};

/// What a worker declared when it joined.
#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub struct Capabilities {
    pub(crate) allows_python: bool,
    /// Empty for a worker of the first release, which declared nothing.
    pub(crate) declared: BTreeSet<String>,
}

/// Why a worker cannot run a model.
#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub enum Lack {
    /// Leave to run a user's code.
    Python,
    /// Something of another version, which the text names.
    Feature(String),
}

impl Capabilities {
    pub fn of_this_build(allows_python: bool) -> Self {
        let mut declared = BTreeSet::from([learner(&LearnerSpec::Bayes), cut_point(None)]);
        declared.extend([SUPPLEMENTS, GIVEN_SPLITS, RUNGS, CLASS_WEIGHTS].map(str::to_owned));
        for family in families() {
            declared.insert(learner(&LearnerSpec::Builtin(family.name.to_owned())));
            declared.extend(family.params.iter().map(|param| parameter(family.name, param.name)));
        }
        declared.extend(steps().iter().map(|one| step(one.kind().name(), one.name)));
        declared.extend(Measure::all().map(measure));
        declared.extend(Threshold::names().map(|name| cut_point(Some(name))));
        Self { allows_python, declared }
    }

    /// `None` if the worker can run every task of the model in the campaign.
    pub fn lack_in(&self, campaign: &Campaign, model: &NamedModel) -> Option<Lack> {
        let has_splits = |source| campaign.supplement_of(source).splits.is_some();
        if !self.declared.contains(GIVEN_SPLITS) && campaign.sources().any(has_splits) {
            return Some(Lack::Feature(GIVEN_SPLITS.to_owned()));
        }
        if !self.declared.contains(SUPPLEMENTS) && campaign.needs_supplement(model) {
            return Some(Lack::Feature(SUPPLEMENTS.to_owned()));
        }
        if !self.declared.contains(RUNGS) && campaign.plan().ladder().is_some() {
            return Some(Lack::Feature(RUNGS.to_owned()));
        }
        self.lack_for(&model.pipeline)
    }

    /// `None` if the worker can run the model on a plain data set.
    fn lack_for(&self, pipeline: &PipelineSpec) -> Option<Lack> {
        let missing = if self.declared.is_empty() {
            (!pipeline.is_in_first_release()).then(|| "a later version of bakeoff".to_owned())
        } else {
            requirements(pipeline).find(|requirement| !self.declared.contains(requirement))
        };
        let is_forbidden = pipeline.python().is_some() && !self.allows_python;
        missing.map(Lack::Feature).or(is_forbidden.then_some(Lack::Python))
    }
}

fn requirements(pipeline: &PipelineSpec) -> impl Iterator<Item = String> {
    // A Python model's class and parameters are not ours to know.
    let ours = pipeline.python().is_none().then_some(&pipeline.learner);
    let parameters = ours
        .into_iter()
        .flat_map(|learner| pipeline.settings.keys().map(|name| parameter(learner.family(), name)));
    let steps = pipeline
        .steps
        .iter()
        .flat_map(|(kind, setting)| setting.words().map(|name| step(kind.name(), name)));
    let measures = pipeline.search.objectives.iter().copied().map(measure);
    let decisions = [
        pipeline.costs.as_ref().map(|_| measure(Measure::COST)),
        pipeline.cut_point.map(|threshold| cut_point(threshold.name())),
        (!pipeline.class_weight_tables().is_empty()).then(|| CLASS_WEIGHTS.to_owned()),
    ];
    let decisions = decisions.into_iter().flatten();
    ours.map(learner).into_iter().chain(parameters).chain(steps).chain(measures).chain(decisions)
}

// These texts are part of the protocol, and also what a user is told.

const SUPPLEMENTS: &str = "support for weights, test files, dates and text";
const RUNGS: &str = "support for rungs";
const GIVEN_SPLITS: &str = "support for given splits";
const CLASS_WEIGHTS: &str = "class_weight as a table";

fn cut_point(name: Option<&str>) -> String {
    format!("cut_point = {}", name.unwrap_or("a number"))
}

fn learner(learner: &LearnerSpec) -> String {
    let numerics = PipelineSpec::new(learner.clone()).family_numerics();
    format!("the model {} with numerics {numerics}", learner.family())
}

fn parameter(family: &str, name: &str) -> String {
    format!("the parameter {name} of {family}")
}

fn step(kind: &str, name: &str) -> String {
    format!("the step {kind} = {name}")
}

fn measure(measure: Measure) -> String {
    format!("the measure {}", measure.name())
}

#[cfg(test)]
mod tests {
    use bakeoff_shared::data::{FileOptions, GivenSplits, Values, read_file};
    use bakeoff_shared::learn::{CostTable, PythonClass, StepKind};
    use bakeoff_shared::{CampaignSpec, DataSpec, ModelChoice};

    use super::*;

    fn builtin(name: &str) -> PipelineSpec {
        PipelineSpec::builtin(name).unwrap()
    }

    #[test]
    fn this_build_can_run_every_builtin_model_and_python_only_with_leave() {
        let python = PipelineSpec::new(LearnerSpec::Python(PythonClass::new("a.B", None)));
        let [forbidden, allowed] = [false, true].map(Capabilities::of_this_build);
        for name in PipelineSpec::builtin_names() {
            assert_eq!(forbidden.lack_for(&builtin(name)), None, "{name}");
        }
        assert_eq!(forbidden.lack_for(&python), Some(Lack::Python));
        assert_eq!(allowed.lack_for(&python.set("anything", 1)), None);
    }

    #[test]
    fn a_worker_of_the_first_release_gets_no_weighted_task() {
        let lacks = |weight: Option<&str>| {
            let column =
                |name: &str, values: [f64; 4]| (name.into(), Values::Numbers(values.into()));
            let columns = ["x", "w", "y"].map(|name| column(name, [0.0, 1.0, 0.0, 1.0]));
            let mut data = DataSpec::columns("table", columns.into());
            data.options.weight = weight.map(str::to_owned);
            let spec = CampaignSpec::new("c").data(data).models(["logistic"]);
            let campaign = spec.build().unwrap().campaign;
            let first = Capabilities { allows_python: false, declared: BTreeSet::new() };
            [first, Capabilities::of_this_build(false)]
                .map(|worker| worker.lack_in(&campaign, &campaign.named_models()[0]).is_some())
        };
        assert_eq!([lacks(None), lacks(Some("w"))], [[false, false], [true, false]]);
    }

    #[test]
    fn given_splits_go_only_to_a_worker_that_declares_them_and_must_arrive_as_sent() {
        let folder = tempfile::tempdir().unwrap();
        let (table, splits) = (folder.path().join("table"), folder.path().join("splits"));
        std::fs::write(&table, "x,y\n1,a\n2,b\n3,a\n").unwrap();
        std::fs::write(&splits, "type,rowid,repeat,fold\nTRAIN,0,0,0\nTRAIN,1,0,0\nTEST,2,0,0\n")
            .unwrap();
        let mut read = read_file(&table, &FileOptions::default()).unwrap();
        read.1.give_splits(&GivenSplits::read(&splits).unwrap()).unwrap();
        let data = DataSpec::already_read(table, FileOptions::default(), read);
        let campaign = CampaignSpec::new("c").data(data).models(["nb"]).build().unwrap().campaign;

        let (mut worker, nb) = (Capabilities::of_this_build(false), &campaign.named_models()[0]);
        assert_eq!(worker.lack_in(&campaign, nb), None);
        worker.declared.remove(GIVEN_SPLITS);
        assert_eq!(worker.lack_in(&campaign, nb), Some(Lack::Feature(GIVEN_SPLITS.to_owned())));

        let mut batch = crate::wire::Batch::new(&campaign, &[0]);
        assert_eq!(batch.clone().unpack().unwrap().0.len(), 1);
        batch.assignments[0].given_folds = Some(2);
        assert_eq!(batch.unpack().unwrap().0.len(), 0);
    }

    #[test]
    fn a_worker_is_barred_only_from_the_models_that_need_what_it_lacks() {
        let mut tuned = builtin("nb_tuned");
        tuned.search.objectives = vec![Measure::ECE];
        let named = |name: &str| ModelChoice::from(name).resolve().unwrap().pipeline;
        let costs = CostTable::new().wrong("1", 2.0);
        for (lacking, needs_it) in [
            ("the measure cost", named("nb[cut_point=none]").under_costs(Some(&costs))),
            ("cut_point = a number", named("nb[cut_point=0.2]")),
            ("class_weight as a table", named("nb[class_weight={1=2}]")),
            ("the model rf with numerics 1", builtin("rf")),
            ("the parameter n_neighbors of knn", builtin("knn").set("n_neighbors", 3)),
            ("the step scale = robust", builtin("knn").step(StepKind::Scale, "robust")),
            ("the measure ece", tuned),
        ] {
            let mut worker = Capabilities::of_this_build(false);
            worker.declared.remove(lacking);
            assert_eq!(worker.lack_for(&needs_it), Some(Lack::Feature(lacking.to_owned())));
            assert_eq!(worker.lack_for(&builtin("knn")), None);
            assert_eq!(Capabilities::of_this_build(false).lack_for(&needs_it), None);
        }
    }
}
