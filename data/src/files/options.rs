//! What a user can say about a file.

/// Columns are given by name or, where no column has that name, by position from 1.
/// The fields are the keys of a campaign's `[[data]]` table.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct ReadOptions {
    /// The column to predict; by default, the last.
    pub target: Option<String>,
    /// The positive class; by default, the minority. Of more than two, it stands against the rest.
    pub positive: Option<String>,
    /// Turns a numeric target into "at least this".
    pub threshold: Option<f64>,
    pub drop: Vec<String>,
    /// Columns whose values are names, even where they look like numbers or dates.
    pub categorical: Vec<String>,
    /// Further spellings of a missing value.
    pub missing: Vec<String>,
    pub drop_duplicates: bool,
    /// The column that says which rows belong together. It is not a feature.
    pub group: Option<String>,
    /// The column of numbers or dates to sort the rows by. It is not a feature.
    pub order_by: Option<String>,
    /// How `order_by` writes dates, such as `%d/%m/%Y`.
    pub date_format: Option<String>,
    /// For text without a byte-order mark; by default, UTF-8.
    pub encoding: Option<String>,
    /// One character, `tab` or `space`.
    pub separator: Option<String>,
    /// `.` or `,`.
    pub decimal: Option<String>,
    /// Whether the first row names the columns.
    pub header: Option<bool>,
    /// A workbook's sheet, by name.
    pub sheet: Option<String>,
}
