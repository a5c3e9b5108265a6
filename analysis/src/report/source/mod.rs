//! What is particular to one file or sweep: its own ranking, confusion matrices, curves and
//! feature importance.

mod classes;
mod figures;

use std::collections::BTreeMap;

use bakeoff_shared::Campaign;
use bakeoff_shared::learn::Metric;
use serde::Serialize;

use crate::chart::Palette;
use crate::page::Block;
use crate::ranking::Ranking;
use crate::table::Table;
use crate::words::count;

/// The page details this many sources, and gives one line to each of the rest.
const MAX_DETAILED: usize = 12;

#[derive(Serialize)]
pub(super) struct Source {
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
    /// Rows are true classes.
    confusion: Vec<Vec<u64>>,
    per_class: Vec<classes::ClassScores>,
    roc: Vec<[f64; 2]>,
    precision_recall: Vec<[f64; 2]>,
    accuracy_over_time: Vec<[f64; 2]>,
    importance: BTreeMap<String, f64>,
}

pub(super) fn sources(table: &Table, campaign: &Campaign, metric: Metric) -> Vec<Source> {
    let mut datasets = BTreeMap::<&str, Vec<usize>>::new();
    for dataset in 0..table.datasets.len() {
        datasets.entry(&table.cell(dataset).source).or_default().push(dataset);
    }
    let is_only_source = datasets.len() == 1;
    datasets.retain(|&name, _| table.models.iter().any(|model| model.details.contains_key(name)));
    let source = |(name, datasets): (&str, Vec<usize>)| {
        let (ranking, file) = (Ranking::on(table, metric, &datasets), campaign.file(name));
        let order = ranking
            .models
            .iter()
            .map(|m| &m.model)
            .chain(ranking.unranked.iter().map(|m| &m.model));
        let models = order.filter_map(|model| {
            let detail = table.model(model)?.details.get(name)?;
            Some(OnSource {
                model: model.clone(),
                confusion: detail.confusion.clone(),
                per_class: classes::scores(&detail.confusion),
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
        Source {
            name: name.to_owned(),
            classes: file.map(|file| file.classes.clone()).unwrap_or_default(),
            models: models.collect(),
            ranking: (file.is_some() && !is_only_source).then_some(ranking),
        }
    };
    datasets.into_iter().map(source).collect()
}

pub(super) fn blocks(sources: &[Source], palette: &Palette) -> Vec<Block> {
    let (detailed, rest) = sources.split_at(sources.len().min(MAX_DETAILED));
    let mut blocks = Vec::new();
    for (index, source) in detailed.iter().enumerate() {
        // A source's own name need not be fit for a file's.
        let prefix = format!("source-{}", index + 1);
        blocks.push(Block::Heading(source.name.clone()));
        if let Some(ranking) = &source.ranking {
            blocks.extend([
                Block::Findings(ranking.findings()),
                Block::Sheet(format!("{prefix}-ranking"), ranking.sheet()),
            ]);
        }
        blocks.extend(Block::figures(source.figures(palette)));
        blocks.extend(
            source
                .class_sheet(palette)
                .map(|sheet| Block::Sheet(format!("{prefix}-classes"), sheet)),
        );
    }
    if !rest.is_empty() {
        blocks.push(Block::Heading(count(rest.len(), "more source")));
        blocks.push(Block::Text(
            "For the details of one, narrow the report with --where \"source = 'NAME'\".".into(),
        ));
        blocks.push(Block::Findings(rest.iter().filter_map(Source::verdict).collect()));
    }
    blocks
}

impl Source {
    pub(super) fn verdict(&self) -> Option<String> {
        Some(format!("On {}: {}", self.name, self.ranking.as_ref()?.verdict()))
    }
}
