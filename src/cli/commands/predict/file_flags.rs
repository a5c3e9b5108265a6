//! The flags that say how the new file is written.

use bakeoff::FileOptions;

#[derive(clap::Args)]
#[command(next_help_heading = "The file, where it is written otherwise than the training file")]
pub(super) struct FileFlags {
    /// Another spelling of a missing value; repeatable
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// How the file writes dates, such as %d/%m/%Y
    #[arg(long, value_name = "FORMAT")]
    date_format: Option<String>,
    /// The text's encoding, such as windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// One character, `tab`, or `space` for runs of spaces and tabs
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
    /// Whether the first row names the columns
    #[arg(long, value_name = "BOOL")]
    header: Option<bool>,
    /// The workbook's sheet
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

impl From<FileFlags> for FileOptions {
    fn from(flags: FileFlags) -> Self {
        let mut options = Self::default();
        options.missing = flags.missing;
        options.date_format = flags.date_format;
        options.encoding = flags.encoding;
        options.separator = flags.separator;
        options.quote = flags.quote;
        options.comment = flags.comment;
        options.skip = flags.skip;
        options.decimal = flags.decimal;
        options.header = flags.header;
        options.sheet = flags.sheet;
        options
    }
}
