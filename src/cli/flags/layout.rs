//! The flags that say how a table is written in its file.

use bakeoff::FileOptions;

#[derive(Clone, Default, PartialEq, clap::Args)]
pub(crate) struct LayoutFlags {
    /// The text's encoding, such as windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// What is between cells: one character, `tab`, or `space` for runs of spaces and tabs
    #[arg(long, value_name = "CHAR")]
    separator: Option<String>,
    /// The character that quotes a cell, or `none`
    #[arg(long, value_name = "CHAR")]
    quote: Option<String>,
    /// The character that starts a line of comment, or `none`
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

impl From<LayoutFlags> for FileOptions {
    fn from(flags: LayoutFlags) -> Self {
        let mut options = Self::default();
        options.encoding = flags.encoding;
        options.separator = flags.separator;
        options.quote = flags.quote;
        options.comment = flags.comment;
        options.skip = flags.skip;
        options.decimal = flags.decimal;
        options.sheet = flags.sheet;
        options
    }
}
