//! KEEL's `@inputs` and `@outputs`.

use crate::files::message::message;
use crate::files::raw::RawTable;
use crate::files::text::{fold, quoted, tidy};

/// What follows each of those keywords: names, with commas between them.
#[derive(Default)]
pub(super) struct KeelRoles<'a> {
    pub inputs: Vec<&'a str>,
    pub outputs: Vec<&'a str>,
}

impl KeelRoles<'_> {
    pub(super) fn apply(&self, table: &mut RawTable) {
        if self.inputs.is_empty() && self.outputs.is_empty() {
            return;
        }
        table.format = vec!["KEEL".into()];
        let inputs = columns_named(table, "@inputs", &self.inputs);
        let outputs = columns_named(table, "@outputs", &self.outputs);
        let is_input = |index: &usize| match (&inputs[..], &outputs[..]) {
            ([], []) => true,
            ([], _) => !outputs.contains(index),
            _ => inputs.contains(index),
        };
        let others: Vec<_> = (0..table.columns.len()).filter(|index| !is_input(index)).collect();
        table.target = outputs.last().or(others.last()).copied();
        for index in others.into_iter().filter(|&index| Some(index) != table.target) {
            table.columns[index].excluded = Some("not among the @inputs");
        }
    }
}

/// None, and a warning, if a name is unknown: a typo must not cost a feature.
fn columns_named(table: &mut RawTable, keyword: &str, lists: &[&str]) -> Vec<usize> {
    let mut columns = Vec::new();
    let names = lists.iter().flat_map(|list| list.split(','));
    for name in
        names.map(|name| name.trim().trim_matches(['\'', '"'])).filter(|name| !name.is_empty())
    {
        let (exact, folded) = (tidy(name), fold(name));
        let found = (table.columns.iter().position(|column| column.name == exact))
            .or_else(|| table.columns.iter().position(|column| fold(&column.name) == folded));
        let Some(index) = found else {
            let name = quoted(name);
            table
                .notes
                .warn(message!("{keyword} is ignored, as it names {name}, which is no attribute"));
            return Vec::new();
        };
        columns.push(index);
    }
    columns
}
