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
            target: schema.target_name().map(str::to_owned),
            group: options.group.clone(),
            order: options.order_by.clone(),
            weight: options.weight.clone(),
        }
    }
}
