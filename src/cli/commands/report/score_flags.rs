//! The flags that say how to read a table of scores.

use bakeoff::Direction;
use bakeoff_analysis::ScoreOptions;

use crate::cli::flags::LayoutFlags;

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "A table of scores (a COLUMN is a name, or a position from 1)")]
pub(super) struct ScoreFlags {
    /// The column that names the models [default: told from the header]
    #[arg(long, value_name = "COLUMN")]
    model_column: Option<String>,
    /// The column that names the data sets [default: told from the header]
    #[arg(long, value_name = "COLUMN")]
    dataset_column: Option<String>,
    /// Further columns that number folds or repetitions
    #[arg(long, value_name = "COLUMNS")]
    fold_column: Vec<String>,
    /// The scores are of K-fold cross-validation, repeated or not [default: told from a column `fold`]
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(2..))]
    folds: Option<u32>,
    /// Whether a model loses where it has no score, or that data set is skipped [default: lose]
    #[arg(long, value_name = "RULE", value_parser = ["lose", "skip"])]
    if_missing: Option<String>,
    /// Leave these columns out
    #[arg(long, value_name = "COLUMNS")]
    drop: Vec<String>,
    #[command(flatten)]
    layout: LayoutFlags,
}

impl ScoreFlags {
    pub(super) fn any_given(&self) -> bool {
        *self != Self::default()
    }

    pub(super) fn options(
        &self,
        metric: Option<String>,
        better: Option<Direction>,
    ) -> ScoreOptions {
        let mut options = ScoreOptions {
            metric,
            better,
            model_column: self.model_column.clone(),
            dataset_column: self.dataset_column.clone(),
            fold_column: self.fold_column.clone(),
            folds: self.folds.map(|folds| folds as usize),
            skips_missing: self.if_missing.as_deref() == Some("skip"),
            file: self.layout.clone().into(),
        };
        options.file.drop = self.drop.clone();
        options
    }
}
