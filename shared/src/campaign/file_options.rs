//! Reads the keys of a `[[data]]` entry that say how to read its file.

use bakeoff_data::FileOptions;

use super::error::Result;
use super::syntax::{Field, Table};

pub(super) const KEYS: &[&str] = &[
    "target",
    "positive",
    "threshold",
    "drop",
    "drop_duplicates",
    "group",
    "order_by",
    "encoding",
    "separator",
    "decimal",
    "header",
    "sheet",
    "date_format",
    "categorical",
    "missing",
    "numeric",
    "exact_labels",
    "exact_missing",
    "quote",
    "comment",
    "skip",
    "weight",
    "test",
];

pub(super) fn read(table: &Table) -> Result<FileOptions> {
    let label = |key| table.optional(key, Field::label);
    let labels = |key| -> Result<Vec<String>> {
        table.get(key).iter().flat_map(Field::items).map(|item| item.label()).collect()
    };
    let flag = |key| -> Result<bool> { Ok(table.optional(key, Field::flag)?.unwrap_or(false)) };
    let mut options = FileOptions::default();
    options.target = label("target")?;
    options.positive = label("positive")?;
    options.threshold = table.optional("threshold", Field::number)?;
    options.drop = labels("drop")?;
    options.drop_duplicates = flag("drop_duplicates")?;
    options.group = label("group")?;
    options.order_by = label("order_by")?;
    options.weight = label("weight")?;
    options.test = table.optional("test", |field| Ok(field.text()?.into()))?;
    options.encoding = label("encoding")?;
    options.separator = label("separator")?;
    options.decimal = label("decimal")?;
    options.header = table.optional("header", Field::flag)?;
    options.sheet = label("sheet")?;
    options.date_format = label("date_format")?;
    options.categorical = labels("categorical")?;
    options.missing = labels("missing")?;
    options.numeric = labels("numeric")?;
    options.exact_labels = flag("exact_labels")?;
    options.exact_missing = flag("exact_missing")?;
    options.quote = label("quote")?;
    options.comment = label("comment")?;
    let lines = |field: &Field| Ok(field.whole(0..=u32::MAX.into())? as usize);
    options.skip = table.optional("skip", lines)?;
    Ok(options)
}
