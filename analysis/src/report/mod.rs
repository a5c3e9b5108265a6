//! The report: every number that a campaign's rows give, computed once.
//!
//! Each file here is one part of it, with its numbers first and then how they are shown.

mod about;
mod chosen;
mod correlation;
mod credits;
mod decisions;
mod degenerate;
mod distribution;
mod findings;
mod given;
mod growth;
mod layout;
mod methods;
mod overlap;
mod source;
mod suite;
mod time_taken;
mod trend;
mod tuning;
mod variants;
mod winners;

#[cfg(test)]
mod tests;

use std::fmt;

use bakeoff_shared::learn::Measure;
use serde::Serialize;

use crate::chart::Palette;
use crate::latex;
use crate::paired::Paired;
use crate::quantity::Quantity;
use crate::ranking::{Answer, Ranking};
use crate::table::{Census, Table};
use crate::text_table::markdown;
pub use about::{About, Worker};
pub use findings::Findings;

/// Pairs grow with the square of the models. Beyond this many, only the asked metric is ranked.
const MAX_MODELS_FOR_EVERY_MEASURE: usize = 40;

/// Displays as the ranking and the findings, and serialises with every number.
#[derive(Serialize)]
pub struct Report {
    about: about::RunSummary,
    /// The answer in words, for the asked metric.
    findings: Vec<String>,
    #[serde(flatten)]
    asked: ByMeasure,
    other_metrics: Vec<ByMeasure>,
    times: Vec<Profile>,
    regret: Option<Profile>,
    growth: Vec<growth::Growth>,
    overlap: overlap::Overlap,
    kendall: correlation::Correlations,
    degenerate: degenerate::Degenerates,
    variants: Vec<variants::Grouping>,
    tuning: Vec<tuning::Effect>,
    chosen_parameters: Vec<chosen::Chosen>,
    sources: Vec<source::SourceReport>,
    decisions: Vec<decisions::Decisions>,
    scores: suite::Scores,
    datasets: suite::Shapes,
    /// A paragraph for a paper.
    methods: String,
    mean_times: time_taken::MeanTimes,
    /// What the text and the page open with, for the asked metric.
    answer: Option<Box<Answer>>,
    /// The findings that hold whatever the metric.
    #[serde(skip)]
    notes: Vec<String>,
    #[serde(skip)]
    palette: Palette,
}

/// What changes with the metric that the reader picks.
#[derive(Serialize)]
struct ByMeasure {
    ranking: Ranking,
    winners: Vec<winners::Map>,
    #[serde(flatten)]
    profile: Profile,
}

/// How one measure is spread, and how it moves with the conditions.
#[derive(Serialize)]
struct Profile {
    measure: Quantity,
    trends: Vec<trend::Trend>,
    distributions: Vec<distribution::Distribution>,
}

impl Report {
    /// By the table's measure. The table must keep [`Contents::Everything`](crate::Contents).
    #[doc(hidden)]
    pub fn of(mut table: Table, about: &About) -> Self {
        let census = table.census.take();
        table.run.pending = about.pending;
        Self::by(&table, about, table.measure, census)
    }

    /// The ranking over all the sources.
    pub fn ranking(&self) -> &Ranking {
        &self.asked.ranking
    }

    pub(crate) fn by(
        table: &Table,
        about: &About,
        measure: Measure,
        census: Option<Census>,
    ) -> Self {
        let Findings { ranking, notes, files, variants, summary } =
            Findings::by(table, about, measure, census);
        let datasets = table.all_datasets();
        let paired = |quantity: Quantity| Paired::of_all_models(table, quantity, &datasets);
        let by_measure = |ranking: Ranking| {
            let paired = paired(ranking.measure.into());
            ByMeasure { ranking, winners: winners::maps(&paired), profile: Profile::of(&paired) }
        };
        let classes_of = |source: &str| Some(about.campaign.file(source)?.classes.clone());
        let is_defined = |measure: Measure| table.models.iter().any(|model| model.has(measure));
        let others = table.measures.iter().copied().filter(|&other| {
            other != measure
                && is_defined(other)
                && table.models.len() <= MAX_MODELS_FOR_EVERY_MEASURE
        });
        Self {
            about: summary,
            findings: [ranking.findings(), notes.clone()].concat(),
            other_metrics: others
                .map(|other| by_measure(Ranking::overall(table, other, None)))
                .collect(),
            times: Quantity::TIMES.iter().map(|&time| Profile::of(&paired(time))).collect(),
            regret: is_defined(Measure::REGRET)
                .then(|| Profile::of(&paired(Measure::REGRET.into()))),
            growth: growth::fit(&paired(Quantity::TotalTime)),
            overlap: overlap::Overlap::of(&paired(Measure::F1.into())),
            kendall: correlation::Correlations::of(table),
            degenerate: degenerate::Degenerates::of(table, about.campaign),
            tuning: tuning::effects(table, about.campaign, measure),
            chosen_parameters: chosen::tally(table, about.campaign),
            sources: source::sources(table, classes_of, measure, files),
            decisions: decisions::of_files(table),
            scores: suite::Scores::of(table, &ranking),
            datasets: suite::Shapes::of(table),
            methods: methods::of_run(table, about, &ranking),
            mean_times: time_taken::MeanTimes::of(&paired(measure.into())),
            answer: ranking.answer.clone(),
            palette: palette(about, &ranking),
            asked: by_measure(ranking),
            variants,
            notes,
        }
    }

    /// One page that needs no other file and no network.
    pub fn html(&self) -> String {
        self.page(self.about.has_sweeps()).html()
    }

    /// The page's tables and the methods paragraph, as Markdown and as LaTeX: each file's name, and
    /// its text.
    pub fn tables(&self) -> Vec<(String, String)> {
        // The first release wrote the tables of the study for files too.
        let mut files = self.page(true).table_files();
        files.push(("methods.md".to_owned(), markdown(&self.methods) + "\n"));
        files.push(("methods.tex".to_owned(), latex::paragraph(&self.methods)));
        files
    }

    /// The page's charts as SVG and as PDF, and `figures.tex` with their captions: each file's name,
    /// and its bytes.
    pub fn figures(&self) -> Vec<(String, Vec<u8>)> {
        self.page(self.about.has_sweeps()).figure_files()
    }
}

impl Profile {
    fn of(paired: &Paired) -> Self {
        Self {
            measure: paired.quantity,
            trends: trend::trends(paired),
            distributions: distribution::of_models(paired),
        }
    }
}

/// Colours follow the campaign's order, so that they survive a filter or another metric. Of too
/// many models, the best are drawn.
fn palette(about: &About, ranking: &Ranking) -> Palette {
    match about.campaign.named_models() {
        models if models.len() <= Palette::SIZE => {
            Palette::new(models.iter().map(|model| model.name.clone()))
        }
        _ => Palette::new(ranking.models.iter().map(|ranked| ranked.model.clone())),
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let files = self.sources.iter().filter_map(source::SourceReport::named_ranking);
        findings::write(f, &self.asked.ranking, &self.notes, files)
    }
}
