//! Released items that newer ones have replaced. Nothing of ours calls them.

use std::path::Path;

use crate::{Dataset, FileOptions, ReadError, Summary, read_file};

/// The first fields of [`FileOptions`], which describes each.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct ReadOptions {
    pub target: Option<String>,
    pub positive: Option<String>,
    pub threshold: Option<f64>,
    pub drop: Vec<String>,
    pub categorical: Vec<String>,
    pub missing: Vec<String>,
    pub drop_duplicates: bool,
    pub group: Option<String>,
    pub order_by: Option<String>,
    pub date_format: Option<String>,
    pub encoding: Option<String>,
    pub separator: Option<String>,
    pub decimal: Option<String>,
    pub header: Option<bool>,
    pub sheet: Option<String>,
}

impl From<ReadOptions> for FileOptions {
    fn from(options: ReadOptions) -> Self {
        Self {
            target: options.target,
            positive: options.positive,
            threshold: options.threshold,
            drop: options.drop,
            categorical: options.categorical,
            missing: options.missing,
            drop_duplicates: options.drop_duplicates,
            group: options.group,
            order_by: options.order_by,
            date_format: options.date_format,
            encoding: options.encoding,
            separator: options.separator,
            decimal: options.decimal,
            header: options.header,
            sheet: options.sheet,
            ..Self::default()
        }
    }
}

/// [`read_file`], with [`ReadOptions`].
pub fn read(path: &Path, options: &ReadOptions) -> Result<(Dataset, Summary), ReadError> {
    read_file(path, &options.clone().into())
}
