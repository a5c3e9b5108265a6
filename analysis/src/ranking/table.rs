//! A ranking as a table.

use bakeoff_shared::learn::Measure;

use super::{ALSO_SHOWN, Ranking};
use crate::quantity::Quantity;
use crate::samples::{Basis, Design};
use crate::text_table::TextTable;
use crate::words::{self, capital, count, optional, score};

const MEAN_RANK: &str = "Mean rank";

impl Ranking {
    pub(crate) fn table(&self) -> TextTable {
        let also = ALSO_SHOWN.into_iter().filter(|&measure| measure != self.measure);
        let tasks = self.models.iter().map(|model| model.tasks);
        let any_failed = tasks
            .chain(self.unranked.iter().map(|model| model.tasks))
            .any(|tasks| tasks.failed > 0);

        let mut header = vec![
            "Model".to_owned(),
            capital(self.measure.label()),
            format!("95% interval{}", self.scope_of_intervals()),
            MEAN_RANK.into(),
        ];
        let has_totals = self.leader().is_some_and(|leader| leader.total_cost.is_some());
        header.splice(3..3, has_totals.then(|| "Total cost".to_owned()));
        header.extend(also.clone().map(|measure| capital(measure.label())));
        header.push("Time".into());
        header.extend(any_failed.then(|| capital(self.failure_word)));
        let mut table = TextTable::new(self.title(), header.clone());
        for ranked in &self.models {
            let mut row = vec![
                ranked.model.clone(),
                score(ranked.score.mean),
                optional(ranked.score.interval, |ends| words::interval(ends, score)),
                format!("{:.2}", ranked.mean_rank),
            ];
            row.splice(3..3, ranked.total_cost.map(words::amount));
            row.extend(also.clone().map(|measure| optional(ranked.also[measure.name()], score)));
            row.push(optional(ranked.seconds, words::seconds));
            row.extend(any_failed.then(|| words::number(ranked.tasks.failed)));
            table.push(row);
        }
        for model in &self.unranked {
            let mut row = vec![model.model.clone()];
            row.resize(header.len() - usize::from(any_failed), words::NONE.into());
            row.extend(any_failed.then(|| words::number(model.tasks.failed)));
            table.push(row);
        }
        let ranked = self.models.iter().map(|ranked| ranked.full_name.clone());
        let unranked = self.unranked.iter().map(|model| model.full_name.clone());
        table.without_empty_columns().full_names(ranked.chain(unranked))
    }

    /// For the terminal, where the full names take the room of the columns that say the least.
    pub(super) fn narrow_table(&self) -> TextTable {
        let mut table = self.table();
        if self.measure != Measure::KAPPA {
            table = table.without_column(&capital(Measure::KAPPA.label()));
        }
        if self.file.is_some() { table.without_column(MEAN_RANK) } else { table }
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
