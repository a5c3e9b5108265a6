//! Reads a Parquet file a few thousand rows at a time, however large its row groups are.

use std::fs::File;

use parquet::file::reader::{FileReader, SerializedFileReader};

use super::pages::Pages;
use super::{chunk, damaged, empty_table, guarded, is_flat};
use crate::files::formats::stream::{Consumer, Halt};
use crate::files::raw::check_size;

const CELLS_AT_ONCE: usize = 1 << 19;
const FEWEST_ROWS: usize = 64;
const MOST_ROWS: usize = 1 << 15;

/// The columns that the consumer does not want are not read, and have no cells.
pub(in crate::files) fn read(file: File, consumer: &mut dyn Consumer) -> Result<(), Halt> {
    let reader = guarded(|| SerializedFileReader::new(file).map_err(damaged))?;
    let metadata = reader.metadata().file_metadata();
    let (schema, fields) = (metadata.schema_descr(), metadata.schema().get_fields());
    check_size(0, fields.len())?;
    let empty = guarded(|| Ok(empty_table(metadata)))?;
    let is_wanted = consumer.begin(&empty)?;
    let leaves = (0..schema.num_columns()).map(|leaf| (leaf, schema.get_column_root_idx(leaf)));
    let leaves: Vec<_> = leaves.filter(|&(_, at)| is_wanted[at] && is_flat(&fields[at])).collect();
    let at_once = (CELLS_AT_ONCE / leaves.len().max(1)).clamp(FEWEST_ROWS, MOST_ROWS);

    let mut rows_above = 0;
    for group in 0..reader.num_row_groups() {
        let (mut left, mut readers) = guarded(|| {
            let group = reader.get_row_group(group).map_err(damaged)?;
            let open = |&(leaf, _): &(usize, _)| Pages::open(&*group, leaf);
            let rows = usize::try_from(group.metadata().num_rows()).map_err(damaged)?;
            Ok((rows, leaves.iter().map(open).collect::<Result<Vec<_>, _>>()?))
        })?;
        while left > 0 {
            let (rows, mut table) = (left.min(at_once), empty.without_rows(Default::default()));
            table.lines.extend(rows_above + 1..=rows_above + rows);
            for (pages, &(_, at)) in readers.iter_mut().zip(&leaves) {
                let column = &mut table.columns[at];
                let bytes = guarded(|| chunk::read(pages, rows, column))?;
                table.count_bytes(bytes)?;
            }
            consumer.take(table)?;
            (rows_above, left) = (rows_above + rows, left - rows);
        }
    }
    if rows_above == 0 { consumer.take(empty) } else { Ok(()) }
}
