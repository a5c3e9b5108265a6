//! What `report` prints: the ranking, notes on the run, and each file's verdict.

use std::collections::BTreeMap;
use std::fmt;

use bakeoff_shared::learn::Measure;

use super::about::{About, RunSummary};
use super::degenerate::Degenerates;
use super::tuning;
use super::variants::{self, Grouping};
use crate::ranking::Ranking;
use crate::table::{Census, Table};
use crate::text_table::TextTable;
use crate::words::{capital, count, optional, score, write_sentence};

/// The verdicts on more files than this are a table.
const MAX_FILES_IN_WORDS: usize = 6;

/// The answer in words, which costs far less than a whole [`Report`](super::Report). It displays as
/// the ranking, followed by a line on each further point.
pub struct Findings {
    pub(super) ranking: Ranking,
    /// What holds whatever the measure, and what tuning and varied settings do to the ranked one.
    pub(super) notes: Vec<String>,
    /// Each file's own ranking, unless it is the only source.
    pub(super) files: BTreeMap<String, Ranking>,
    pub(super) variants: Vec<Grouping>,
    pub(super) summary: RunSummary,
}

impl Findings {
    /// By the table's measure. The digest and the workers of `about` are not used.
    #[doc(hidden)]
    pub fn of(mut table: Table, about: &About) -> Self {
        let census = table.census.take();
        table.run.pending = about.pending;
        Self::by(&table, about, table.measure, census)
    }

    /// The ranking over all the sources.
    pub fn ranking(&self) -> &Ranking {
        &self.ranking
    }

    pub(super) fn by(
        table: &Table,
        about: &About,
        measure: Measure,
        census: Option<Census>,
    ) -> Self {
        let summary = RunSummary::new(table, about, census.as_ref());
        let ranking = Ranking::overall(table, measure, census);
        let mut notes = summary.findings();
        // Under costs, models give up accuracy on purpose.
        if table.costs.as_ref().is_none_or(|costs| costs.is_rescored) {
            notes.extend(Degenerates::of(table, about.campaign).warning());
        }
        notes.extend(tuning::finding(table, about.campaign, measure));
        let variants = variants::groupings(table, measure);
        notes.extend(variants.iter().filter_map(Grouping::finding));

        let files = rankings_of_files(table, measure);
        Self { ranking, notes, files, variants, summary }
    }
}

/// Empty unless there are several sources.
pub(super) fn rankings_of_files(table: &Table, measure: Measure) -> BTreeMap<String, Ranking> {
    let (mut files, sources) = (BTreeMap::new(), table.datasets_by_source());
    for (&source, datasets) in sources.iter().filter(|_| sources.len() > 1) {
        if table.cell(datasets[0]).is_file() {
            files.insert(source.to_owned(), Ranking::on(table, measure, datasets));
        }
    }
    files
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write(f, &self.ranking, &self.notes, self.files.iter())
    }
}

pub(super) fn write<'a>(
    f: &mut fmt::Formatter<'_>,
    ranking: &Ranking,
    notes: &[String],
    files: impl Iterator<Item = (&'a String, &'a Ranking)>,
) -> fmt::Result {
    fmt::Display::fmt(ranking, f)?;
    if ranking.conditions.has_maps() {
        writeln!(f)?;
    }
    for note in notes {
        write_sentence(f, "", note)?;
    }
    let files: Vec<_> = files.collect();
    if files.len() > MAX_FILES_IN_WORDS {
        writeln!(f)?;
        return fmt::Display::fmt(&leaders(ranking.measure, &files), f);
    }
    for (name, ranking) in files {
        write_sentence(f, "", &format!("On {name}: {}", ranking.verdict()))?;
    }
    Ok(())
}

/// Each file's verdict as a row.
fn leaders(measure: Measure, files: &[(&String, &Ranking)]) -> TextTable {
    let score_heading = capital(measure.label());
    let header = ["Data set", "Leader", &score_heading, "Beats guessing", "Cannot be told from"];
    let mut table = TextTable::new("The best mean on each data set", header).text_columns(2);
    for &(name, ranking) in files {
        let rivals = ranking.is_tested().then(|| ranking.level_with_leader().count());
        table.push([
            name.clone(),
            optional(ranking.leader(), |leader| leader.name().to_owned()),
            optional(ranking.leader(), |leader| score(leader.mean())),
            optional(ranking.beats_guessing(), |beats| {
                if beats { "yes" } else { "not shown" }.to_owned()
            }),
            optional(rivals, |rivals| count(rivals, "other")),
        ]);
    }
    table.without_empty_columns()
}
