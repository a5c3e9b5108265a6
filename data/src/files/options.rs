//! What a user can say about a file.

/// How to read a file, where the defaults would not do. The fields are the keys of a campaign's
/// `[[data]]` table, and it serialises to those that are set.
///
/// A column is given by name or, where no column has that name, by position from 1. An item of a
/// list of columns may name several, with commas between them.
///
/// ```
/// let mut options = bakeoff_data::FileOptions::default();
/// options.target = Some("left".to_owned());
/// options.drop.push("name".to_owned());
/// ```
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct FileOptions {
    /// The column to predict; by default, the last.
    #[serde(skip_serializing_if = "is_default")]
    pub target: Option<String>,
    /// The positive class; by default, the minority. Of more than two, it stands against the rest.
    #[serde(skip_serializing_if = "is_default")]
    pub positive: Option<String>,
    /// Turns a numeric target into "at least this".
    #[serde(skip_serializing_if = "is_default")]
    pub threshold: Option<f64>,
    /// Columns to leave out.
    #[serde(skip_serializing_if = "is_default")]
    pub drop: Vec<String>,
    /// Columns whose values are names, even where they look like numbers or dates.
    #[serde(skip_serializing_if = "is_default")]
    pub categorical: Vec<String>,
    /// Columns whose values are numbers, even where they are stored as strings or carry a unit.
    #[serde(skip_serializing_if = "is_default")]
    pub numeric: Vec<String>,
    /// Keeps apart labels and categories that differ only in spelling, such as `Bb` and `bb`.
    #[serde(skip_serializing_if = "is_default")]
    pub exact_labels: bool,
    /// Further spellings of a missing value. A number matches however it is written.
    #[serde(skip_serializing_if = "is_default")]
    pub missing: Vec<String>,
    /// Takes only blanks and `missing` for missing values, and not `NA`, `?` and the like.
    #[serde(skip_serializing_if = "is_default")]
    pub exact_missing: bool,
    /// Keeps only the first of identical rows.
    #[serde(skip_serializing_if = "is_default")]
    pub drop_duplicates: bool,
    /// The column that says which rows belong together. It is not a feature.
    #[serde(skip_serializing_if = "is_default")]
    pub group: Option<String>,
    /// The column of numbers or dates to sort the rows by. It is not a feature.
    #[serde(skip_serializing_if = "is_default")]
    pub order_by: Option<String>,
    /// The column that says how much each row counts, in fitting and in measures. It is not a feature.
    #[serde(skip_serializing_if = "is_default")]
    pub weight: Option<String>,
    /// A file to test on, which is read as this one was. Its rows follow this one's in the data set.
    #[serde(skip_serializing_if = "is_default")]
    pub test: Option<std::path::PathBuf>,
    /// How the file writes dates, such as `%d/%m/%Y`.
    #[serde(skip_serializing_if = "is_default")]
    pub date_format: Option<String>,
    /// For text without a byte-order mark; by default, UTF-8.
    #[serde(skip_serializing_if = "is_default")]
    pub encoding: Option<String>,
    /// One character, `tab`, or `space` for any run of spaces and tabs.
    #[serde(skip_serializing_if = "is_default")]
    pub separator: Option<String>,
    /// The character that quotes a cell, or `none`.
    #[serde(skip_serializing_if = "is_default")]
    pub quote: Option<String>,
    /// The character that starts a line of comment, or `none`.
    #[serde(skip_serializing_if = "is_default")]
    pub comment: Option<String>,
    /// How many lines, or rows of a sheet, lie above the table.
    #[serde(skip_serializing_if = "is_default")]
    pub skip: Option<usize>,
    /// The decimal mark of numbers that are written as text: `.` or `,`.
    #[serde(skip_serializing_if = "is_default")]
    pub decimal: Option<String>,
    /// Whether the first row names the columns.
    #[serde(skip_serializing_if = "is_default")]
    pub header: Option<bool>,
    /// A workbook's sheet, by name.
    #[serde(skip_serializing_if = "is_default")]
    pub sheet: Option<String>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
