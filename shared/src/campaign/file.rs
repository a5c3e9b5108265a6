//! Reads a `[[data]]` entry.

use super::error::Result;
use super::file_options;
use super::outline::Outline;
use super::syntax::{Field, Table};
use crate::DataSpec;
use crate::spec::Place;

pub(super) fn read(table: Table, outline: &mut Outline) -> Result<()> {
    let keys = [&["name", "path", "scale"], file_options::KEYS].concat();
    let table = table.allowing(&keys)?;
    let mut data = DataSpec::file(table.required("path", "\"churn.csv\"")?.text()?);
    data.options = file_options::read(&table)?;
    data.name = table.optional("name", Field::name)?;
    data.scale = table.optional("scale", Field::flag)?.unwrap_or(data.scale);

    let at = outline.spec.data.len();
    outline.spans.note(&table, &keys, |key| Place::Data(at, key));
    outline.spec.data.push(data);
    Ok(())
}
