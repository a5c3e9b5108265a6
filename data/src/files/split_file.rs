//! Reads OpenML's table of splits. Each of its lines puts a row (`rowid`) on one side (`type`) of a
//! `fold` of a `repeat`, all counted from 0.

use std::path::Path;

use super::error::{Refusal, refusal};
use super::{FileOptions, ReadError, Summary, read_file};
use crate::dataset::MAX_CELLS;
use crate::splits::Side;
use crate::{Dataset, GivenSplits, SplitCount};

/// As many as a campaign may ask for.
const MAX_FOLDS: usize = 1_000;

impl GivenSplits {
    /// The rows are those of the data's file, until [`Summary::give_splits`] has followed them.
    pub fn read(path: &Path) -> Result<Self, ReadError> {
        let (target, positive) = (Some("type".to_owned()), Some("TEST".to_owned()));
        let numeric = ["rowid", "repeat", "fold"].map(str::to_owned).into();
        let options = FileOptions { target, positive, numeric, ..FileOptions::default() };
        let (lines, _) = read_file(path, &options)?;
        of_lines(&lines).map_err(|refusal| ReadError::new(None, refusal))
    }
}

fn of_lines(lines: &Dataset) -> Result<GivenSplits, Refusal> {
    let indices = |name: &str| {
        let at = lines.columns.iter().position(|column| column.name.eq_ignore_ascii_case(name));
        let index = |&value: &f64| (f64::from(value as u32) == value).then_some(value as usize);
        let values = at.and_then(|at| lines.features.column(at).iter().map(index).collect());
        values.ok_or_else(|| refusal!(Malformed, "each `{name}` must be a whole number, from 0"))
    };
    let columns: [Vec<usize>; 3] = [indices("repeat")?, indices("fold")?, indices("rowid")?];
    let [repeats, folds, rows] =
        columns.each_ref().map(|column| column.iter().max().map_or(0, |last| last + 1));
    let size = repeats.saturating_mul(folds).saturating_mul(rows);
    if folds > MAX_FOLDS || size > MAX_CELLS {
        return Err(refusal!(
            TooLarge,
            "{repeats} × {folds} folds of {rows} rows are past the limit of {MAX_FOLDS} folds, or \
             of {MAX_CELLS} for all three multiplied"
        ));
    }

    let (mut sides, mut is_tested) = (vec![Side::Neither; size], vec![false; repeats * rows]);
    for (line, &is_test) in lines.labels.iter().enumerate() {
        let [repeat, fold, row] = columns.each_ref().map(|column| column[line]);
        let side = &mut sides[(repeat * folds + fold) * rows + row];
        if *side != Side::Neither {
            return Err(refusal!(
                Unsupported,
                "fold {fold} of repeat {repeat} has row {row} twice, but a row may either train \
                 or test, and only once"
            ));
        } else if is_test == 1 && std::mem::replace(&mut is_tested[repeat * rows + row], true) {
            return Err(refusal!(
                Unsupported,
                "repeat {repeat} tests row {row} in two folds, so their scores cannot be pooled"
            ));
        }
        *side = if is_test == 1 { Side::Test } else { Side::Train };
    }
    let count = SplitCount { repeats: repeats as u32, folds: folds as u32 };
    GivenSplits::new(count, sides)
        .ok_or_else(|| refusal!(Malformed, "a fold has no training rows or no test rows"))
}

impl Summary {
    /// Adds splits of the file's rows, following each row to wherever it now is. A row that was left
    /// out of the data set is left out of them.
    #[doc(hidden)]
    pub fn give_splits(&mut self, splits: &GivenSplits) -> Result<(), ReadError> {
        let refuse = |refusal| ReadError::new(None, refusal);
        let removed = if self.duplicates_dropped { self.duplicates } else { 0 };
        let (own, split) = (self.rows + self.unlabelled + removed, splits.rows());
        if split > own {
            return Err(refuse(refusal!(
                Malformed,
                "its splits are of {split} rows, and it has only {own}"
            )));
        }
        let rows: Vec<_> = self.provenance.rows.iter().map(|&row| row as usize - 1).collect();
        self.supplement.splits = Some(splits.of_rows(&rows).ok_or_else(|| {
            refuse(refusal!(
                Empty,
                "without the rows that are left out, one of its folds has nothing to train or test on"
            ))
        })?);
        Ok(())
    }
}
