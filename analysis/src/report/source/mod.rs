//! What is particular to one file or sweep: its own ranking, confusion matrices, curves and
//! feature importance.

mod classes;
mod figures;

use std::collections::{BTreeMap, BTreeSet};

use bakeoff_shared::learn::Measure;
use serde::Serialize;

use crate::chart::Palette;
use crate::page::{Block, Stems};
use crate::paired::Paired;
use crate::ranking::Ranking;
use crate::samples::Samples;
use crate::table::Table;

/// The page has the rankings of this many sources, and the charts and classes of fewer.
const MAX_SHOWN: usize = 240;
const MAX_CHARTED: usize = 80;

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
    classes_of: impl Fn(&str) -> Option<Vec<String>>,
    measure: Measure,
    mut rankings: BTreeMap<String, Ranking>,
) -> Vec<SourceReport> {
    let mut datasets = table.datasets_by_source();
    datasets.retain(|&name, _| {
        rankings.contains_key(name) && table.is_given
            || table.models.iter().any(|model| model.details.contains_key(name))
    });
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
            classes: classes_of(name).unwrap_or_default(),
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

/// What the id and the files of each source on the page are called.
pub(super) fn stems(sources: &[SourceReport]) -> BTreeMap<&str, String> {
    let (mut stems, shown) = (Stems::default(), sources.iter().take(MAX_SHOWN));
    shown.map(|source| (&*source.name, stems.of(&format!("source-{}", source.name)))).collect()
}

pub(super) fn blocks(
    sources: &[SourceReport],
    stems: &BTreeMap<&str, String>,
    is_folded: bool,
    palette: &Palette,
) -> Vec<Block> {
    let mut blocks = Vec::new();
    if is_folded && !sources.is_empty() {
        blocks.push(Block::Heading("Each data set".into()));
        blocks.push(Block::Text(
            "For its details, click its line here or its row in the heat map.".into(),
        ));
    }
    for (index, source) in sources.iter().take(MAX_SHOWN).enumerate() {
        let (name, stem) = (source.name.clone(), &stems[&*source.name]);
        let mut details = Vec::new();
        if let Some(ranking) = &source.ranking {
            details.push(Block::Findings(ranking.findings()));
            details.push(Block::Table(format!("{stem}-ranking"), ranking.table()));
        }
        if index < MAX_CHARTED {
            details.extend(Block::figures(source.figures(palette)));
            let classes = source.class_table(palette);
            let (file, summary) = (format!("{stem}-classes"), "How each model does on each class");
            details.extend(classes.map(|table| match is_folded {
                true => Block::Table(file, table),
                false => Block::folded_table(&file, summary, table),
            }));
        }
        if is_folded {
            let gist = source.ranking.as_ref().map(Ranking::gist).unwrap_or_default();
            blocks.push(Block::Folded { id: stem.clone(), name, gist, blocks: details });
        } else if !details.is_empty() {
            blocks.push(Block::Heading(name));
            blocks.extend(details);
        }
    }
    if sources.len() > MAX_CHARTED && sources.iter().any(|source| !source.models.is_empty()) {
        blocks.push(Block::Text(format!(
            "Only the first {MAX_CHARTED} sources have charts. For those of another, narrow the \
             report with --where \"source = 'NAME'\"."
        )));
    }
    blocks
}

impl SourceReport {
    pub(super) fn named_ranking(&self) -> Option<(&String, &Ranking)> {
        Some((&self.name, self.ranking.as_ref()?))
    }
}
