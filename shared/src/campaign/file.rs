//! Reads a `[[data]]` entry.

use super::error::{Problem, Result};
use super::file_options;
use super::outline::Outline;
use super::syntax::{Field, Table};
use crate::DataSpec;
use crate::spec::Place;

pub(super) fn read(table: Table, outline: &mut Outline) -> Result<()> {
    let keys = [&["name", "path", "openml", "pmlb", "scale"], file_options::KEYS].concat();
    let table = table.section_of(&keys)?;
    let mut data = tables(&table)?;
    data.options = file_options::read(&table)?;
    data.name = table.optional("name", Field::name)?;
    data.scale = table.optional("scale", Field::flag)?.unwrap_or(data.scale);

    let at = outline.spec.data.len();
    outline.spans.note(&table, &keys, |key| Place::Data(at, key));
    outline.spec.data.push(data);
    Ok(())
}

/// What the entry's `path`, `openml` or `pmlb` names.
fn tables(table: &Table) -> Result<DataSpec> {
    let mut given = ["path", "openml", "pmlb"].into_iter().filter_map(|key| table.get(key));
    match (given.next(), given.next()) {
        (Some(one), Some(other)) => {
            let cause = format!("an entry cannot have both `{}` and `{}`", one.key, other.key);
            Err(Problem::at(&other.key_span, cause).fix("give each its own [[data]]"))
        }
        (Some(field), None) if field.key == "openml" => {
            Ok(DataSpec::openml(field.list(Field::label)?))
        }
        (Some(field), None) if field.key == "pmlb" => Ok(DataSpec::pmlb(field.list(Field::label)?)),
        _ => Ok(DataSpec::file(table.required("path", "\"churn.csv\"")?.text()?)),
    }
}
