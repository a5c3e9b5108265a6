//! The flags that say how to read a table of scores.

use bakeoff::Direction;
use bakeoff_analysis::ScoreOptions;

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "A table of scores (a COLUMN is a name, or a position from 1)")]
pub(crate) struct ScoreFlags {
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
    /// The text's encoding, such as windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// One character, `tab` or `space`
    #[arg(long, value_name = "CHAR")]
    separator: Option<String>,
    /// The character that quotes a cell, or `none`
    #[arg(long, value_name = "CHAR")]
    quote: Option<String>,
    /// The character that starts a comment, or `none`
    #[arg(long, value_name = "CHAR")]
    comment: Option<String>,
    /// How many lines lie above the table
    #[arg(long, value_name = "N")]
    skip: Option<usize>,
    /// The decimal mark
    #[arg(long, value_name = "MARK", value_parser = [".", ","])]
    decimal: Option<String>,
    /// The workbook's sheet
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

impl ScoreFlags {
    pub(crate) fn any_given(&self) -> bool {
        *self != Self::default()
    }

    pub(crate) fn options(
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
            ..ScoreOptions::default()
        };
        let file = &mut options.file;
        file.drop = self.drop.clone();
        file.encoding = self.encoding.clone();
        file.separator = self.separator.clone();
        file.quote = self.quote.clone();
        file.comment = self.comment.clone();
        file.skip = self.skip;
        file.decimal = self.decimal.clone();
        file.sheet = self.sheet.clone();
        options
    }
}
