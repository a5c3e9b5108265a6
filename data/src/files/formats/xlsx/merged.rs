//! Gives a merged cell's value, which is stored in its top left corner, to the cells that it covers.

use std::cmp::Reverse;

use calamine::Dimensions;

use super::rows::place;
use crate::files::error::Refusal;
use crate::files::raw::{RawValue, StoredValue};

pub(super) struct MergedCells {
    /// The regions not yet reached, the nearest last.
    ahead: Vec<Dimensions>,
    /// The regions that cover the current row, with their values.
    open: Vec<(Dimensions, RawValue<'static>)>,
    /// How many cells have been given a value.
    pub filled: usize,
}

impl MergedCells {
    pub(super) fn new(mut regions: Vec<Dimensions>) -> Self {
        regions.sort_unstable_by_key(|region| Reverse(region.start));
        Self { ahead: regions, open: Vec::new(), filled: 0 }
    }

    /// Rows must come in order.
    pub(super) fn fill(&mut self, row: u32, cells: &mut Vec<RawValue>) -> Result<(), Refusal> {
        while let Some(region) = self.ahead.pop_if(|region| region.start.0 <= row) {
            let corner = cells.get(region.start.1 as usize).filter(|_| region.start.0 == row);
            if let Some(value) = corner.filter(|value| value.is_filled()) {
                self.open.push((region, value.clone().into_owned()));
            }
        }
        self.open.retain(|(region, _)| row <= region.end.0);
        // Spread sideways, a title or a footnote would pass for a row of the table.
        let is_number = |cell: &RawValue| matches!(cell.stored, StoredValue::Number(_));
        let is_data = cells.iter().any(is_number) && super::filled(cells) > 1;
        for (region, value) in &self.open {
            let (first, last) = (region.start.1 as usize, region.end.1 as usize);
            for column in first..=if is_data { last } else { first } {
                if !cells.get(column).is_some_and(RawValue::is_filled) {
                    place(cells, column, value.clone())?;
                    self.filled += 1;
                }
            }
        }
        Ok(())
    }
}
