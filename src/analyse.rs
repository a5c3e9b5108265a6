//! Feeds the analysis from a database.

use std::path::Path;

use bakeoff_analysis::{
    About, Contents, FileDesign, Findings, PredictedFile, Ranking, Report, RunState, Table, Worker,
};
use bakeoff_execute::Resampling;
use bakeoff_shared::data::{Dataset, Provenance, Supplement};
use bakeoff_shared::learn::Measure;
use bakeoff_shared::{Campaign, Loaded, Machine};
use bakeoff_store::{Reader, StoreError};

use crate::run_state::{comparable_repetitions, search_state};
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
            self.compute_without_refitting(other)?;
        }
        let table = self.table(measure, Contents::Everything, control)?;
        Ok(Report::of(table, &self.about(self.digest()?)?))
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
        table.set_run_state(RunState {
            database: Some(self.path.clone()),
            pending: self.counts()?.pending,
            filter: self.filter.clone(),
            search: self.read(search_state)?,
        });
        let comparable = self.read(comparable_repetitions)?;
        self.for_each_task(|row| {
            if comparable.contains(&row.repetition) {
                table.add(row);
            }
        })?;
        if let Some(filter) = self.filter.as_ref().filter(|_| table.is_empty()) {
            return Err(Error::NothingSelected(filter.clone()));
        }
        self.read(|reader| {
            add_files(reader, &mut table).and_then(|()| diagnose(reader, &mut table))
        })?;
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
    let mut table =
        Table::of(reader.campaign(), default_measure(reader.campaign()), Contents::Ranking);
    let read = comparable_repetitions(&reader).and_then(|comparable| {
        reader.for_each_task_in_slices(|row| {
            if comparable.contains(&row.repetition) {
                table.add(row);
            }
        })
    });
    let read =
        read.and_then(|()| add_files(&reader, &mut table)).and_then(|()| search_state(&reader));
    let search = read.map_err(|cause| Error::in_database(path)(cause).to_string())?;
    table.set_run_state(RunState { search, ..RunState::default() });
    Ok(Ranking::of(table).standings())
}

/// The flaws in how a campaign would split the files that were just read.
pub(crate) fn design_warnings(loaded: &Loaded) -> Vec<String> {
    let campaign = &loaded.campaign;
    let warnings = |source| {
        let dataset = loaded.dataset(campaign.file(source)?.content)?;
        let common = campaign.supplement_of(source).common.and_then(|hash| loaded.supplement(hash));
        let provenance = loaded.provenance(source);
        let design = design(campaign, source, &dataset, common.as_ref(), provenance.as_ref());
        Some(design.warnings(source))
    };
    campaign.sources().filter_map(warnings).flatten().collect()
}

/// Adds each file's design, and whichever of its stored predictions the table has a use for.
fn add_files(reader: &Reader, table: &mut Table) -> Result<(), StoreError> {
    let campaign = reader.campaign();
    for source in campaign.sources() {
        let Some(file) = campaign.file(source) else { continue };
        let (dataset, provenance) = (reader.file(file.content)?, reader.provenance(source)?);
        let common = reader.common_supplement(source)?;
        let mut design = design(campaign, source, &dataset, common.as_ref(), provenance.as_ref());
        if let Some(schema) = reader.schema(source)? {
            design.name_columns(&schema);
        }
        table.add_design(source, design);
        let wanted = table.wants_predictions(source);
        if wanted.is_empty() {
            continue;
        }
        let weights = common.and_then(|supplement| supplement.weights);
        for position in reader.successes(None, Some(source))? {
            let Some((task, address)) = campaign.plan().get(position) else { continue };
            if wanted.contains(&task.dataset) {
                for fold in reader.predictions(position)? {
                    table.add_weighted_predictions(
                        task.dataset,
                        &address.model,
                        &fold,
                        dataset.groups.as_deref(),
                        weights.as_deref(),
                    );
                }
            }
        }
    }
    Ok(())
}

/// Shows the table the stored predictions that it draws its findings on thresholds from.
fn diagnose(reader: &Reader, table: &mut Table) -> Result<(), StoreError> {
    let campaign = reader.campaign();
    for source in campaign.sources() {
        let Some(info) = campaign.file(source) else { continue };
        let wanted = table.wants_diagnosis(source);
        if wanted.is_empty() {
            continue;
        }
        let (dataset, weights) = (&reader.file(info.content)?, reader.weights(source)?);
        let row_numbers = &reader.provenance(source)?.unwrap_or_default().rows;
        let file = PredictedFile { source, dataset, weights: weights.as_deref(), row_numbers };
        for position in reader.successes(None, Some(source))? {
            let task =
                campaign.plan().get(position).filter(|(task, _)| wanted.contains(&task.dataset));
            if let Some((task, address)) = task {
                table.diagnose(file, task.dataset, &address.model, &reader.predictions(position)?);
            }
        }
    }
    Ok(())
}

fn design(
    campaign: &Campaign,
    source: &str,
    dataset: &Dataset,
    supplement: Option<&Supplement>,
    provenance: Option<&Provenance>,
) -> FileDesign {
    let datasets = campaign.plan().datasets_of(source).take(REPETITIONS_EXAMINED);
    // Where no split can be made, every task fails and says why.
    let splits = datasets.filter_map(|(id, repetition)| {
        Resampling::new(campaign.evaluation(), supplement, repetition).splits(id, dataset).ok()
    });
    let time_ranks = provenance.and_then(|provenance| provenance.time_ranks.as_deref());
    FileDesign::of(dataset, &splits.collect::<Vec<_>>(), time_ranks)
}
