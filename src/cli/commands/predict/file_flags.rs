//! The flags that say how the new file is written.

use bakeoff::FileOptions;

use crate::cli::flags::LayoutFlags;

#[derive(clap::Args)]
#[command(next_help_heading = "The file, where it is written otherwise than the training file")]
pub(super) struct FileFlags {
    /// Another spelling of a missing value; repeatable
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// How the file writes dates, such as %d/%m/%Y
    #[arg(long, value_name = "FORMAT")]
    date_format: Option<String>,
    /// Whether the first row names the columns
    #[arg(long, value_name = "BOOL")]
    header: Option<bool>,
    #[command(flatten)]
    layout: LayoutFlags,
}

impl From<FileFlags> for FileOptions {
    fn from(flags: FileFlags) -> Self {
        let mut options = Self::from(flags.layout);
        options.missing = flags.missing;
        options.date_format = flags.date_format;
        options.header = flags.header;
        options
    }
}
