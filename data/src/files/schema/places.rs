//! Finds the table in a new file, and the training file's columns in that table.

use std::collections::HashMap;

use super::Schema;
use crate::files::FileOptions;
use crate::files::formats::stream::Layouts;
use crate::files::raw::RawTable;
use crate::files::text::{fold, tidy};

impl Schema {
    /// Where each of the training file's columns is in `table`. Namesakes are matched in their order.
    pub(in crate::files) fn places_by_name(&self, table: &RawTable) -> Vec<Option<usize>> {
        let width = table.columns.len();
        if let (Some(first), Some(own_first)) = (self.first_index, table.first_index) {
            // Sparse files may start from different indices. Their last column is the label.
            let feature =
                |at: usize| (at + first).checked_sub(own_first).filter(|&at| at + 1 < width);
            return (0..self.names.len() - 1).map(feature).chain([Some(width - 1)]).collect();
        }
        let mut places = vec![None; self.names.len()];
        let mut is_taken = vec![false; width];
        for spell in [tidy, fold] {
            let mut free: HashMap<_, Vec<_>> = HashMap::new();
            for at in (0..width).rev().filter(|&at| !is_taken[at]) {
                free.entry(spell(&table.name(at))).or_default().push(at);
            }
            for (place, name) in places.iter_mut().zip(&self.names).filter(|(it, _)| it.is_none()) {
                *place = free.get_mut(&spell(name)).and_then(Vec::pop);
                if let Some(at) = *place {
                    is_taken[at] = true;
                }
            }
        }
        places
    }

    /// For a table that has the training file's columns in their order, with the target or without.
    pub(super) fn places_by_position(&self, table: &RawTable) -> Option<Vec<Option<usize>>> {
        let (known, target) = (self.names.len(), self.target.column);
        // Separators at the ends of lines make blank columns.
        match table.columns.get(known..) {
            Some(more) if more.iter().all(|column| column.is_blank()) => {
                Some((0..known).map(Some).collect())
            }
            None if table.columns.len() + 1 == known => Some(
                (0..known)
                    .map(|at| (at != target).then(|| at - usize::from(at > target)))
                    .collect(),
            ),
            _ => None,
        }
    }

    /// As the training file was laid out, and else as this one seems to be.
    pub(super) fn layouts(&self, given: &FileOptions) -> Layouts {
        let known = &self.options;
        let or = |given: &Option<String>, known: &Option<String>| given.clone().or(known.clone());
        let own = FileOptions {
            encoding: or(&given.encoding, &known.encoding),
            header: given.header.or(Some(self.has_header)),
            ..given.clone()
        };
        let inherited = FileOptions {
            separator: or(&given.separator, &known.separator),
            quote: or(&given.quote, &known.quote),
            comment: or(&given.comment, &known.comment),
            sheet: or(&given.sheet, &known.sheet),
            // With no header to miss, rows could be skipped unnoticed.
            skip: given.skip.or(known.skip.filter(|_| own.header == Some(true))),
            ..own.clone()
        };
        let mut all = Vec::new();
        if given.header.is_none() && !self.has_header {
            all.push(FileOptions { header: Some(true), ..own.clone() });
        } else if given.separator.is_none()
            && own.header == Some(true)
            && self.inputs().count() == 1
        {
            // A file of one column has no separator to be told from.
            all.push(FileOptions { separator: Some("tab".to_owned()), ..inherited.clone() });
        }
        let likeliest = all.len();
        all.extend([inherited, own]);
        all.dedup();
        Layouts { likeliest: likeliest.min(all.len() - 1), all }
    }
}
