//! What is particular to one file or sweep: its own ranking, confusion matrices, curves and
//! feature importance.

mod classes;
mod figures;

use std::collections::{BTreeMap, BTreeSet};

use bakeoff_shared::Campaign;
use bakeoff_shared::learn::Measure;
use serde::Serialize;

use super::findings::verdict_on;
use crate::chart::Palette;
use crate::page::Block;
use crate::paired::Paired;
use crate::ranking::Ranking;
use crate::samples::Samples;
use crate::table::Table;
use crate::words::count;

/// The page details this many sources, and gives one line to each of the rest.
const MAX_DETAILED: usize = 12;

#[derive(Serialize)]
pub(super) struct SourceReport {
    name: String,
    /// For a file, unless it is the only source: then the report's ranking is this one.
    ranking: Option<Ranking>,
    /// For a file, the names of its classes. Of two, the second is the positive one.
    classes: Vec<String>,
    /// The best first.
    models: Vec<OnSource>,
}

/// One model on one source. Counts are summed over the repetitions, and the rest is averaged.
#[derive(Serialize)]
struct OnSource {
    model: String,
    repetitions: u64,
    /// Rows are true classes.
    confusion: Vec<Vec<u64>>,
    per_class: Vec<classes::ClassScores>,
    roc: Vec<[f64; 2]>,
    precision_recall: Vec<[f64; 2]>,
    accuracy_over_time: Vec<[f64; 2]>,
    importance: BTreeMap<String, f64>,
}

/// `rankings` are those of the files, if there are several sources.
pub(super) fn sources(
    table: &Table,
    campaign: &Campaign,
    measure: Measure,
    mut rankings: BTreeMap<String, Ranking>,
) -> Vec<SourceReport> {
    let mut datasets = table.datasets_by_source();
    datasets.retain(|&name, _| table.models.iter().any(|model| model.details.contains_key(name)));
    let source = |(name, datasets): (&str, Vec<usize>)| {
        let own = rankings.remove(name);
        let order = own.as_ref().map_or_else(|| best_first(table, measure, &datasets), names_in);
        let models = order.iter().filter_map(|model| {
            let detail = table.model(model)?.details.get(name)?;
            let confusion: Vec<Vec<u64>> = detail.confusion.rows().map(Vec::from).collect();
            Some(OnSource {
                model: model.clone(),
                repetitions: detail.repetitions,
                per_class: classes::scores(&confusion),
                confusion,
                roc: detail.roc.points(),
                precision_recall: detail.precision_recall.points(),
                accuracy_over_time: detail.accuracy_over_time.points(),
                importance: detail
                    .importance
                    .iter()
                    .map(|(feature, (sum, n))| (feature.clone(), sum / *n as f64))
                    .collect(),
            })
        });
        SourceReport {
            name: name.to_owned(),
            classes: campaign.file(name).map(|file| file.classes.clone()).unwrap_or_default(),
            models: models.collect(),
            ranking: own,
        }
    };
    datasets.into_iter().map(source).collect()
}

fn names_in(ranking: &Ranking) -> Vec<String> {
    let unranked = ranking.unranked.iter().map(|unranked| &unranked.model);
    ranking.models.iter().map(|ranked| &ranked.model).chain(unranked).cloned().collect()
}

/// The order that a ranking would give, without the cost of its tests.
fn best_first(table: &Table, measure: Measure, datasets: &[usize]) -> Vec<String> {
    let mut samples = Samples::of(&Paired::of_all_models(table, measure.into(), datasets));
    samples.sort();
    let mut unranked: BTreeSet<&str> = table.models.iter().map(|model| &*model.name).collect();
    for sample in &samples.models {
        unranked.remove(sample.name);
    }
    samples.models.iter().map(|sample| sample.name).chain(unranked).map(str::to_owned).collect()
}

pub(super) fn blocks(sources: &[SourceReport], palette: &Palette) -> Vec<Block> {
    let (detailed, rest) = sources.split_at(sources.len().min(MAX_DETAILED));
    let mut blocks = Vec::new();
    for (index, source) in detailed.iter().enumerate() {
        // A source's own name need not be fit for a file's.
        let prefix = format!("source-{}", index + 1);
        blocks.push(Block::Heading(source.name.clone()));
        if let Some(ranking) = &source.ranking {
            blocks.extend([
                Block::Findings(ranking.findings()),
                Block::Table(format!("{prefix}-ranking"), ranking.table()),
            ]);
        }
        blocks.extend(Block::figures(source.figures(palette)));
        blocks.extend(
            source
                .class_table(palette)
                .map(|table| Block::Table(format!("{prefix}-classes"), table)),
        );
    }
    if !rest.is_empty() {
        blocks.push(Block::Heading(count(rest.len(), "more source")));
        blocks.push(Block::Text(
            "For the details of one, narrow the report with --where \"source = 'NAME'\".".into(),
        ));
        let verdicts = rest.iter().filter_map(SourceReport::named_ranking);
        blocks.push(Block::Findings(
            verdicts.map(|(name, ranking)| verdict_on(name, ranking)).collect(),
        ));
    }
    blocks
}

impl SourceReport {
    pub(super) fn named_ranking(&self) -> Option<(&String, &Ranking)> {
        Some((&self.name, self.ranking.as_ref()?))
    }
}
