//! A campaign's results in memory: for each model and quantity, one column indexed by data set.

mod census;
mod choices;
mod costs;
mod datasets;
mod detail;
mod intake;
mod model;
mod protocol;
mod races;
mod run_state;
mod scores;
mod splits;
mod thinning;

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use bakeoff_shared::data::SplitCount;
use bakeoff_shared::learn::Measure;
use bakeoff_shared::{Campaign, DatasetId, Protocol};
use foldhash::quality::FixedState;

use crate::confusion::is_class_wise;
use crate::design::FileDesign;
use crate::diagnosis::Diagnosis;
use crate::quantity::Quantity;
use crate::ranking::{ALSO_SHOWN, Question};

pub(crate) use census::Census;
pub(crate) use choices::{ChoiceCounts, Choices, SearchSpace};
use costs::CampaignCosts;
use datasets::{CellKey, DatasetInfo, fingerprint};
pub(crate) use datasets::{CellKind, GridCell};
pub(crate) use detail::Detail;
pub(crate) use model::{Degeneracies, HIGH_ACCURACY, ModelResults, Role, Tasks};
use protocol::Testing;
use races::Races;
pub use run_state::{RunState, SearchState};

pub(crate) use thinning::Thinning;

/// The results to analyse.
pub struct Table {
    /// That of every source, but for those in `given_splits`.
    pub(crate) protocol: Protocol,
    /// By source, for the files that come with their splits.
    pub(crate) given_splits: BTreeMap<String, SplitCount>,
    /// `None` if the table knows no campaign.
    testing: Option<Testing>,
    pub(crate) run: RunState,
    /// Whether some file's scores are weighted, and so do not follow from its counts.
    pub(crate) has_weights: bool,
    pub(crate) costs: Option<CampaignCosts>,
    /// The one to rank by.
    pub(crate) measure: Measure,
    /// What else is asked of that measure's ranking.
    pub(crate) question: Question,
    /// Whether the scores were made elsewhere, so that nothing else is known of their tasks.
    pub(crate) is_given: bool,
    /// The built-in ones, and then the campaign's own.
    pub(crate) measures: Vec<Measure>,
    pub(crate) models: Vec<ModelResults>,
    pub(crate) datasets: Vec<DatasetInfo>,
    pub(crate) cells: Vec<GridCell>,
    /// By source.
    pub(crate) designs: BTreeMap<String, FileDesign>,
    /// By source.
    pub(crate) diagnoses: BTreeMap<String, Diagnosis>,
    /// How many rows each version of the numerics computed.
    pub(crate) numerics: BTreeMap<u32, u64>,
    pub(crate) thinning: Thinning,
    pub(crate) census: Option<Census>,
    /// For a campaign that stops when its cells are decided.
    pub(crate) races: Option<Races>,
    /// For such a campaign: the data sets of each cell.
    pub(crate) by_cell: Vec<Vec<usize>>,
    pub(crate) contents: Contents,
    kept: Vec<Quantity>,
    class_wise: Vec<Measure>,
    /// The campaign's models that have no row yet.
    awaited: HashMap<String, ModelResults>,
    model_index: HashMap<String, usize, FixedState>,
    dataset_index: HashMap<DatasetId, usize, FixedState>,
    cell_index: HashMap<CellKey, usize, FixedState>,
}

/// What a [`Table`] keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Contents {
    /// Enough for a [`Ranking`](crate::Ranking), or for [`Findings`](crate::Findings).
    Ranking,
    /// Enough for a [`Report`](crate::Report).
    Everything,
}

impl Table {
    /// An empty table for the campaign's results, to be ranked by `measure`.
    ///
    /// Its memory is bounded but for that measure, of which it keeps every value. Of a very large
    /// campaign it keeps the rest for a random sample of the data sets, and what is computed from it
    /// says so.
    #[doc(hidden)]
    pub fn of(campaign: &Campaign, measure: Measure, contents: Contents) -> Self {
        let models = campaign.named_models().iter();
        let expected = if campaign.stop().is_some() { 0 } else { campaign.plan().tasks() };
        let mut plain = Self::unbounded(splits::protocol(campaign), measure, contents);
        let others = campaign.own_measures().iter().filter(|own| own.measure != measure);
        if contents == Contents::Everything {
            plain.kept.extend(others.map(|own| Quantity::from(own.measure)));
        }
        Self {
            measures: campaign.measures().collect(),
            awaited: models.map(|model| (model.name.clone(), ModelResults::of(model))).collect(),
            has_weights: campaign
                .sources()
                .any(|source| campaign.supplement_of(source).is_weighted),
            costs: CampaignCosts::of(campaign),
            given_splits: splits::given(campaign),
            testing: Some(Testing::of(campaign)),
            thinning: Thinning::BOUNDED,
            races: Races::of(campaign),
            census: Some(Census::expecting(expected, campaign.named_models().len())),
            ..plain
        }
    }

    /// A table that knows its models by their names alone, and keeps every data set.
    pub(crate) fn unbounded(protocol: Protocol, measure: Measure, contents: Contents) -> Self {
        let is_kept = |quantity: &Quantity| match (contents, quantity.measure()) {
            (Contents::Everything, _) => true,
            (Contents::Ranking, Some(other)) => {
                [measure, Measure::BALANCED_ACCURACY].contains(&other)
                    || ALSO_SHOWN.contains(&other)
            }
            (Contents::Ranking, None) => *quantity == Quantity::TotalTime,
        };
        let own = (measure.index() >= Measure::COUNT).then_some(measure.into());
        Self {
            protocol,
            given_splits: BTreeMap::new(),
            testing: None,
            run: RunState::default(),
            measure,
            question: Question::default(),
            is_given: false,
            measures: Measure::all().collect(),
            models: Vec::new(),
            datasets: Vec::new(),
            cells: Vec::new(),
            designs: BTreeMap::new(),
            diagnoses: BTreeMap::new(),
            numerics: BTreeMap::new(),
            has_weights: false,
            costs: None,
            thinning: Thinning::NEVER,
            census: None,
            races: None,
            by_cell: Vec::new(),
            contents,
            kept: Quantity::all().chain(own).filter(is_kept).collect(),
            class_wise: Measure::all().filter(|&measure| is_class_wise(measure)).collect(),
            awaited: HashMap::new(),
            model_index: HashMap::default(),
            dataset_index: HashMap::default(),
            cell_index: HashMap::default(),
        }
    }

    /// Has the ranking by the table's measure answer this too.
    #[doc(hidden)]
    pub fn ask(&mut self, question: Question) {
        self.question = question;
    }

    /// Adds what is known of how a file was split. Its warnings join the findings.
    #[doc(hidden)]
    pub fn add_design(&mut self, source: &str, design: FileDesign) {
        self.designs.insert(source.to_owned(), design);
    }

    /// Whether it holds no row.
    pub fn is_empty(&self) -> bool {
        self.models.is_empty()
    }

    /// What to call a result that counts as a failure. Why another's table lacks a score is not known.
    pub(crate) fn failure_word(&self) -> &'static str {
        if self.is_given { "missing" } else { "failed" }
    }

    pub(crate) fn cell(&self, dataset: usize) -> &GridCell {
        &self.cells[self.datasets[dataset].cell]
    }

    pub(crate) fn model(&self, name: &str) -> Option<&ModelResults> {
        self.model_index.get(name).map(|&index| &self.models[index])
    }

    /// The sources of these data sets, in order of name.
    pub(crate) fn sources_of(&self, datasets: &[usize]) -> Vec<&str> {
        let sources = datasets.iter().map(|&dataset| self.cell(dataset).source.as_str());
        sources.collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub(crate) fn datasets_by_source(&self) -> BTreeMap<&str, Vec<usize>> {
        let mut datasets = BTreeMap::<&str, Vec<usize>>::new();
        for dataset in self.all_datasets() {
            datasets.entry(&self.cell(dataset).source).or_default().push(dataset);
        }
        datasets
    }

    /// A model's place in `models`.
    pub(crate) fn place_of(&self, model: &ModelResults) -> usize {
        self.model_index[&model.name]
    }

    /// Those that every model was to run, whatever the results.
    pub(crate) fn all_datasets(&self) -> Vec<usize> {
        let is_balanced = |&dataset: &usize| !self.is_selective(self.datasets[dataset].repetition);
        (0..self.datasets.len()).filter(is_balanced).collect()
    }
}

/// Sets one place of a column, and fills with `gap` any that come before it and are new.
fn put<T: Clone>(column: &mut Vec<T>, index: usize, value: T, gap: T) {
    column.resize(column.len().max(index + 1), gap);
    column[index] = value;
}
