//! Feeds the analysis from a database.

use std::path::Path;

use bakeoff_analysis::{
    About, Contents, FileDesign, Findings, PredictedFile, Ranking, Report, RunState, Table, Worker,
};
use bakeoff_execute::Resampling;
use bakeoff_shared::data::{Dataset, Provenance, Supplement};
use bakeoff_shared::learn::Measure;
use bakeoff_shared::{Campaign, DatasetId, Loaded, Machine};
use bakeoff_store::{Reader, StoreError};

use crate::level::RankedLevel;
use crate::{Control, Error, Result, Results};

/// So many of a file's repetitions show the flaws of its design.
const REPETITIONS_EXAMINED: usize = 10;

impl Results {
    /// What the commands rank by unless they are told: the measure that the campaign stops by, or
    /// its cost, or else balanced accuracy.
    pub fn default_measure(&self) -> Measure {
        default_measure(self.campaign())
    }

    /// Has the ranking and the report also test this model against each of the others.
    pub fn against(mut self, model: &str) -> Result<Self> {
        self.campaign().named_model(model).ok_or_else(|| Error::UnknownModel(model.to_owned()))?;
        self.question.against = Some(model.to_owned());
        Ok(self)
    }

    /// Has the ranking and the report also test which models' means differ by less than `margin`,
    /// which must be above zero.
    pub fn with_margin(mut self, margin: f64) -> Result<Self> {
        if !(margin > 0.0 && margin.is_finite()) {
            return Err(Error::BadMargin(margin));
        }
        self.question.margin = Some(margin);
        Ok(self)
    }

    /// The models in order of `measure`, with the verdict on their differences.
    pub fn ranking(&mut self, measure: Measure, control: &mut Control) -> Result<Ranking> {
        Ok(Ranking::of(self.table(measure, Contents::Ranking, control)?))
    }

    /// The ranking and the findings in words, as plain `bakeoff report` prints them.
    pub fn findings(&mut self, measure: Measure, control: &mut Control) -> Result<Findings> {
        let table = self.table(measure, Contents::Ranking, control)?;
        Ok(Findings::of(table, &self.about(String::new())?))
    }

    /// Every statistic and chart: as text, as JSON through serde, as a page, or as tables.
    pub fn report(&mut self, measure: Measure, control: &mut Control) -> Result<Report> {
        for other in Vec::from_iter(self.campaign().measures().filter(|&other| other != measure)) {
            self.compute_without_refitting(other, control)?;
        }
        let table = self.table(measure, Contents::Everything, control)?;
        Ok(Report::of(table, &self.about(self.digest()?)?))
    }

    /// The flaws in how the campaign splits one of its files.
    pub(crate) fn design_warnings(&self, source: &str) -> Result<Vec<String>> {
        let file = self.read(|reader| SourceFile::read(reader, source))?;
        Ok(file.map_or_else(Vec::new, |file| file.design(self.campaign(), source).warnings(source)))
    }

    fn table(
        &mut self,
        measure: Measure,
        contents: Contents,
        control: &mut Control,
    ) -> Result<Table> {
        self.compute(measure, control)?;
        let mut table = Table::of(self.campaign(), measure, contents);
        table.ask(self.question.clone());
        let RankedLevel { repetitions, search } = self.read(RankedLevel::read)?;
        table.set_run_state(RunState {
            database: Some(self.path.clone()),
            pending: self.counts()?.pending,
            filter: self.filter.clone(),
            search,
        });
        self.for_each_task(|row| {
            if repetitions.contains(&row.repetition) {
                table.add(row);
            }
        })?;
        if let Some(filter) = self.filter.as_ref().filter(|_| table.is_empty()) {
            return Err(Error::NothingSelected(filter.clone()));
        }
        for source in self.campaign().sources() {
            let diagnosed = table.wants_diagnosis(source);
            self.read(|reader| add_file(reader, source, &diagnosed, &mut table))?;
        }
        Ok(table)
    }

    fn about(&self, digest: String) -> Result<About<'_>> {
        let describe = |Machine { name, host, cpu, threads, version }| Worker {
            name,
            description: format!("{host}, {threads} × {cpu}, bakeoff {version}"),
        };
        let workers = self.read(Reader::workers)?.into_iter().map(describe).collect();
        let (campaign, filter) = (self.campaign(), self.filter.as_deref());
        Ok(About { campaign, pending: self.counts()?.pending, digest, workers, filter })
    }
}

fn default_measure(campaign: &Campaign) -> Measure {
    let cost = campaign.cost_table().map(|_| Measure::COST);
    campaign.stop().map(|stop| stop.metric).or(cost).unwrap_or(Measure::BALANCED_ACCURACY)
}

/// For the status page, which must not hold up the run.
pub(crate) fn ranking_so_far(reader: Reader, path: &Path) -> Result<String, String> {
    let campaign = reader.campaign();
    let read = || {
        let mut table = Table::of(campaign, default_measure(campaign), Contents::Ranking);
        let RankedLevel { repetitions, search } = RankedLevel::read(&reader)?;
        table.set_run_state(RunState { search, ..RunState::default() });
        reader.for_each_task_in_slices(|row| {
            if repetitions.contains(&row.repetition) {
                table.add(row);
            }
        })?;
        for source in campaign.sources() {
            add_file(&reader, source, &[], &mut table)?;
        }
        Ok(table)
    };
    let table = read().map_err(|cause| Error::in_database(path)(cause).to_string())?;
    Ok(Ranking::of(table).standings())
}

/// The flaws in how a campaign would split the files that were just read.
pub(crate) fn design_warnings(loaded: &Loaded) -> Vec<String> {
    let campaign = &loaded.campaign;
    let warnings = |source| {
        let file = SourceFile {
            dataset: loaded.dataset(campaign.file(source)?.content)?,
            common: campaign.supplement_of(source).common.and_then(|hash| loaded.supplement(hash)),
            provenance: loaded.provenance(source),
        };
        Some(file.design(campaign, source).without_identifiers().warnings(source))
    };
    campaign.sources().filter_map(warnings).flatten().collect()
}

/// If `source` is a file, adds its design and the stored predictions that the intervals have a use
/// for. Those on the data sets that are to be `diagnosed` also give the findings on thresholds.
fn add_file(
    reader: &Reader,
    source: &str,
    diagnosed: &[DatasetId],
    table: &mut Table,
) -> Result<(), StoreError> {
    let Some(file) = SourceFile::read(reader, source)? else { return Ok(()) };
    let mut design = file.design(reader.campaign(), source);
    if let Some(schema) = reader.schema(source)? {
        design.name_columns(&schema);
    }
    table.add_design(source, design);

    let for_intervals = table.wants_predictions(source);
    if for_intervals.is_empty() && diagnosed.is_empty() {
        return Ok(());
    }
    let SourceFile { dataset, common, provenance } = file;
    let groups = dataset.groups.as_deref();
    let weights = common.as_ref().and_then(|common| common.weights.as_deref());
    let row_numbers = &provenance.unwrap_or_default().rows;
    let file = PredictedFile { source, dataset: &dataset, weights, row_numbers };
    for position in reader.successes(None, Some(source))? {
        let (task, address) = reader.task(position)?;
        let is_for_intervals = for_intervals.contains(&task.dataset);
        let is_diagnosed = diagnosed.contains(&task.dataset);
        if !is_for_intervals && !is_diagnosed {
            continue;
        }
        let folds = reader.predictions(position)?;
        if is_for_intervals {
            for fold in &folds {
                table.add_predictions(task.dataset, &address.model, fold, groups, weights);
            }
        }
        if is_diagnosed {
            table.diagnose(file, task.dataset, &address.model, &folds);
        }
    }
    Ok(())
}

/// What the analysis needs of a data file.
struct SourceFile {
    dataset: Dataset,
    /// The part of its supplement that bears on every model.
    common: Option<Supplement>,
    provenance: Option<Provenance>,
}

impl SourceFile {
    /// `None` for a sweep.
    fn read(reader: &Reader, source: &str) -> Result<Option<Self>, StoreError> {
        let Some(info) = reader.campaign().file(source) else { return Ok(None) };
        Ok(Some(Self {
            dataset: reader.file(info.content)?,
            common: reader.common_supplement(source)?,
            provenance: reader.provenance(source)?,
        }))
    }

    fn design(&self, campaign: &Campaign, source: &str) -> FileDesign {
        let Self { dataset, common, provenance } = self;
        let datasets = campaign.plan().datasets_of(source).take(REPETITIONS_EXAMINED);
        // Where no split can be made, every task fails and says why.
        let splits = datasets.filter_map(|(id, repetition)| {
            let resampling = Resampling::new(campaign.evaluation(), common.as_ref(), repetition);
            resampling.splits(id, dataset).ok()
        });
        let time_ranks = provenance.as_ref().and_then(|it| it.time_ranks.as_deref());
        let mut design = FileDesign::of(dataset, &splits.collect::<Vec<_>>(), time_ranks);
        if let Some(weights) = common.as_ref().and_then(|it| it.weights.as_deref()) {
            design.weigh_rows(weights);
        }
        design
    }
}
