//! The columns of a file that are not features.

use bakeoff_shared::data::Schema;

/// Each is `None` if the file has no such column, or its database does not say.
#[derive(Clone, Debug, Default)]
pub(crate) struct ColumnRoles {
    pub(crate) target: Option<String>,
    pub(crate) group: Option<String>,
    pub(crate) order: Option<String>,
    pub(crate) weight: Option<String>,
}

impl ColumnRoles {
    pub(super) fn of(schema: &Schema) -> Self {
        let options = schema.options();
        Self {
            target: target_name(schema),
            group: options.group.clone(),
            order: options.order_by.clone(),
            weight: options.weight.clone(),
        }
    }
}

/// The options lack it where the target was left to be the last column. The stored form, whose keys
/// never change, always has it.
fn target_name(schema: &Schema) -> Option<String> {
    let stored = serde_json::to_value(schema).ok()?;
    let column = stored["target"]["column"].as_u64()? as usize;
    stored["names"][column].as_str().map(str::to_owned)
}
