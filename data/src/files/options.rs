//! What a user can say about a file.

/// Columns are given by name or, where no column has that name, by position from 1.
/// The fields are the keys of a campaign's `[[data]]` table.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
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
    #[serde(skip_serializing_if = "is_default")]
    pub drop: Vec<String>,
    /// Columns whose values are names, even where they look like numbers or dates.
    #[serde(skip_serializing_if = "is_default")]
    pub categorical: Vec<String>,
    /// Further spellings of a missing value.
    #[serde(skip_serializing_if = "is_default")]
    pub missing: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub drop_duplicates: bool,
    /// The column that says which rows belong together. It is not a feature.
    #[serde(skip_serializing_if = "is_default")]
    pub group: Option<String>,
    /// The column of numbers or dates to sort the rows by. It is not a feature.
    #[serde(skip_serializing_if = "is_default")]
    pub order_by: Option<String>,
    /// How `order_by` writes dates, such as `%d/%m/%Y`.
    #[serde(skip_serializing_if = "is_default")]
    pub date_format: Option<String>,
    /// For text without a byte-order mark; by default, UTF-8.
    #[serde(skip_serializing_if = "is_default")]
    pub encoding: Option<String>,
    /// One character, `tab` or `space`.
    #[serde(skip_serializing_if = "is_default")]
    pub separator: Option<String>,
    /// `.` or `,`.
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
