//! A ranking as a table.

use super::{ALSO_SHOWN, RankedModel, Ranking};
use crate::quantity::Quantity;
use crate::samples::{Basis, Design};
use crate::text_table::TextTable;
use crate::words::{self, capital, count, optional, score};

struct Column {
    heading: String,
    /// Of the ranked models, and then of the others.
    cells: Vec<Option<String>>,
}

impl Ranking {
    pub(crate) fn table(&self) -> TextTable {
        let columns = self.scores().into_iter().chain([self.mean_ranks()]);
        let columns = columns.chain(self.other_measures()).chain(self.times_and_failures());
        self.table_of(self.title(), columns).full_names(self.full_names())
    }

    /// The same in two tables, as one with the full names is too wide for a terminal.
    pub(super) fn terminal_tables(&self) -> Vec<TextTable> {
        let others = self.other_measures();
        if others.iter().flat_map(|column| &column.cells).all(Option::is_none) {
            return vec![self.table()];
        }
        let main = self.scores().into_iter().chain(self.times_and_failures());
        let rest = [self.mean_ranks()].into_iter().chain(others);
        vec![
            self.table_of(self.title(), main).full_names(self.full_names()),
            self.table_of("Mean rank and other metrics".to_owned(), rest),
        ]
    }

    fn table_of(&self, title: String, columns: impl Iterator<Item = Column>) -> TextTable {
        let columns: Vec<Column> = columns.collect();
        let headings = columns.iter().map(|column| column.heading.as_str());
        let mut table = TextTable::new(title, ["Model"].into_iter().chain(headings));
        let unranked = self.unranked.iter().map(|model| &model.model);
        for (row, name) in self.models.iter().map(|it| &it.model).chain(unranked).enumerate() {
            let cells =
                columns.iter().map(|column| optional(column.cells[row].as_ref(), String::from));
            table.push([name.clone()].into_iter().chain(cells));
        }
        table.without_empty_columns()
    }

    fn column(&self, heading: &str, cell: &dyn Fn(&RankedModel) -> Option<String>) -> Column {
        let cells = self.models.iter().map(cell).chain(self.unranked.iter().map(|_| None));
        Column { heading: capital(heading), cells: cells.collect() }
    }

    fn scores(&self) -> [Column; 3] {
        let interval = format!("95% interval{}", self.scope_of_intervals());
        [
            self.column(self.measure.label(), &|it| Some(score(it.mean()))),
            self.column(&interval, &|it| Some(words::interval(it.interval()?, score))),
            self.column("Total cost", &|it| it.total_cost.map(words::amount)),
        ]
    }

    fn mean_ranks(&self) -> Column {
        self.column("Mean rank", &|it| Some(format!("{:.2}", it.mean_rank)))
    }

    fn other_measures(&self) -> Vec<Column> {
        let others = ALSO_SHOWN.into_iter().filter(|&measure| measure != self.measure);
        others
            .map(|other| self.column(other.label(), &|it| it.also[other.name()].map(score)))
            .collect()
    }

    fn times_and_failures(&self) -> [Column; 2] {
        let unranked = self.unranked.iter().map(|model| model.tasks.failed);
        let failed: Vec<u64> =
            self.models.iter().map(|it| it.tasks.failed).chain(unranked).collect();
        let any_failed = failed.iter().any(|&tasks| tasks > 0);
        let cells = failed.iter().map(|tasks| any_failed.then(|| words::number(tasks)));
        [
            self.column("Time", &|it| it.seconds.map(words::seconds)),
            Column { heading: capital(self.failure_word), cells: cells.collect() },
        ]
    }

    fn full_names(&self) -> impl Iterator<Item = Option<String>> {
        let unranked = self.unranked.iter().map(|model| model.full_name.clone());
        self.models.iter().map(|ranked| ranked.full_name.clone()).chain(unranked)
    }

    fn title(&self) -> String {
        let over = match self.design {
            Design::Independent => count(self.samples, "data set"),
            Design::Resampled { .. } => format!("{} of one file", count(self.samples, "split")),
            Design::Ordered => "one file, in its own order".to_owned(),
            Design::Given => format!("{} of one data set", count(self.samples, "score")),
            Design::Stopped { cells, datasets, .. } => {
                format!("{} in {}", count(datasets, "data set"), count(cells, "cell"))
            }
        };
        let file = self.file.as_ref().map(|file| format!(" ({file})")).unwrap_or_default();
        format!("Ranking by {}, over {over}{file}", Quantity::from(self.measure).title())
    }

    /// Names the file, if there is just one.
    pub(super) fn on_file(&self) -> String {
        self.file.as_ref().map(|file| format!(" on {file}")).unwrap_or_default()
    }

    /// What follows "95% interval".
    pub(super) fn scope_of_intervals(&self) -> &'static str {
        match self.basis {
            Basis::TestRows(_) => " (test rows)",
            Basis::Stopped(_) => " (sequential)",
            Basis::Units | Basis::Resamples(_) | Basis::Lacking(_) => "",
        }
    }
}
