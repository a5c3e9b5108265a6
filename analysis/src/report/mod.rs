//! The report: every number that a campaign's rows give, computed once.
//!
//! Each file here is one part of it, with its numbers first and then how they are shown.

mod about;
mod chosen;
mod correlation;
mod degenerate;
mod distribution;
mod growth;
mod layout;
mod levels;
mod overlap;
mod source;
mod trend;
mod tuning;
mod winners;

#[cfg(test)]
mod tests;

use std::fmt;

use bakeoff_shared::learn::{Metric, Named};
use serde::Serialize;

use crate::chart::Palette;
use crate::measure::Measure;
use crate::paired::Paired;
use crate::ranking::{Ranking, ranking};
use crate::table::Table;
use crate::words::printable;
pub use about::{About, Worker};

/// Pairs grow with the square of the models. Beyond this many, only the asked metric is ranked.
const MAX_MODELS_FOR_EVERY_METRIC: usize = 40;

/// Displays as the ranking and the findings, and serialises with every number.
#[derive(Serialize)]
pub struct Report {
    about: about::Provenance,
    /// The answer in words, for the asked metric.
    findings: Vec<String>,
    #[serde(flatten)]
    asked: ByMetric,
    other_metrics: Vec<ByMetric>,
    times: Vec<Profile>,
    regret: Option<Profile>,
    growth: Vec<growth::Growth>,
    overlap: overlap::Overlap,
    kendall: correlation::Correlations,
    degenerate: degenerate::Degenerates,
    tuning: Vec<tuning::Effect>,
    chosen_parameters: Vec<chosen::Chosen>,
    sources: Vec<source::Source>,
    /// The findings that hold whatever the metric.
    #[serde(skip)]
    notes: Vec<String>,
    #[serde(skip)]
    palette: Palette,
}

/// What changes with the metric that the reader picks.
#[derive(Serialize)]
struct ByMetric {
    ranking: Ranking,
    winners: Vec<winners::Map>,
    #[serde(flatten)]
    profile: Profile,
}

/// How one measure is spread, and how it moves with the conditions.
#[derive(Serialize)]
struct Profile {
    measure: Measure,
    trends: Vec<trend::Trend>,
    distributions: Vec<distribution::Distribution>,
}

impl Report {
    pub fn new(table: &Table, about: &About, metric: Metric) -> Self {
        let datasets = table.all_datasets();
        let paired = |measure: Measure| Paired::of_all_models(table, measure, &datasets);
        let by_metric = |metric: Metric| {
            let paired = paired(metric.into());
            ByMetric {
                ranking: ranking(table, metric),
                winners: winners::maps(&paired),
                profile: Profile::of(&paired),
            }
        };
        let defined = |measure: Measure| {
            table.models.iter().any(|model| model.values(measure).next().is_some())
        };
        let others = Metric::ALL.iter().copied().filter(|&other| {
            other != metric
                && defined(other.into())
                && table.models.len() <= MAX_MODELS_FOR_EVERY_METRIC
        });

        let asked = by_metric(metric);
        let provenance = about::Provenance::new(table, about);
        let degenerate = degenerate::Degenerates::of(table, about.campaign);
        let tuning = tuning::effects(table, about.campaign, metric);
        let notes = provenance.findings().into_iter().chain(degenerate.warning());
        let notes: Vec<String> = notes.chain(tuning::finding(&tuning, metric)).collect();
        Self {
            findings: [asked.ranking.findings(), notes.clone()].concat(),
            other_metrics: others.map(by_metric).collect(),
            times: Measure::TIMES.iter().map(|&time| Profile::of(&paired(time))).collect(),
            regret: defined(Measure::Regret).then(|| Profile::of(&paired(Measure::Regret))),
            growth: growth::fit(&paired(Measure::TotalTime)),
            overlap: overlap::Overlap::of(&paired(Metric::F1.into())),
            kendall: correlation::Correlations::of(table),
            chosen_parameters: chosen::tally(table, about.campaign),
            sources: source::sources(table, about.campaign, metric),
            palette: palette(about, &asked.ranking),
            about: provenance,
            asked,
            degenerate,
            tuning,
            notes,
        }
    }

    /// One page that needs no other file and no network.
    pub fn html(&self) -> String {
        self.page().html()
    }

    /// The page's tables as Markdown and as LaTeX: each file's name, and its text.
    pub fn tables(&self) -> Vec<(String, String)> {
        let page = self.page();
        let files = page.sheets().into_iter().flat_map(|(name, sheet)| {
            [(format!("{name}.md"), sheet.markdown()), (format!("{name}.tex"), sheet.latex())]
        });
        files.collect()
    }
}

impl Profile {
    fn of(paired: &Paired) -> Self {
        Self {
            measure: paired.measure,
            trends: trend::trends(paired),
            distributions: distribution::of_models(paired),
        }
    }
}

/// Colours follow the campaign's order, so that they survive a filter or another metric. Of too
/// many models, the best are drawn.
fn palette(about: &About, ranking: &Ranking) -> Palette {
    match about.campaign.models() {
        models if models.len() <= Palette::SIZE => {
            Palette::new(models.iter().map(|model| model.name.clone()))
        }
        _ => Palette::new(ranking.models.iter().map(|standing| standing.model.clone())),
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.asked.ranking)?;
        let verdicts = self.sources.iter().filter_map(source::Source::verdict);
        self.notes
            .iter()
            .cloned()
            .chain(verdicts)
            .try_for_each(|line| writeln!(f, "{}", printable(&line)))
    }
}
