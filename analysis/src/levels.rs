//! Which parameters vary, in which sweeps, and how their values are grouped for a chart.

use std::collections::BTreeMap;

use bakeoff_shared::Axis;
use bakeoff_shared::learn::Named;

use crate::paired::{Paired, Unit};
use crate::table::{GridCell, Table};
use crate::words::short;

/// One parameter gets a chart for at most this many sweeps.
const MAX_SWEEPS: usize = 3;

/// The generated data sets of one sweep, or of all.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'t> {
    pub(crate) sweep: Option<&'t str>,
}

impl<'t> Scope<'t> {
    /// The sweeps in which all of `axes` vary; if some are named after one of them, only those.
    /// One axis that differs only from sweep to sweep takes them all together.
    ///
    /// Sweeps are kept apart because their grids differ: pooled, a value that only one of them has
    /// would carry that sweep's other settings with it, and show an effect that is not its own.
    pub(crate) fn varying(table: &'t Table, axes: &[Axis]) -> Vec<Self> {
        let generated: Vec<&GridCell> = table.cells.iter().filter(|cell| !cell.is_file()).collect();
        if !axes.iter().all(|&axis| varies(&generated, axis)) {
            return Vec::new();
        }
        let mut sweeps = BTreeMap::<&str, Vec<&GridCell>>::new();
        for cell in generated {
            sweeps.entry(&cell.source).or_default().push(cell);
        }
        let is_only_sweep = sweeps.len() == 1;
        sweeps.retain(|_, cells| axes.iter().all(|&axis| varies(cells, axis)));
        if is_only_sweep || (sweeps.is_empty() && axes.len() == 1) {
            return vec![Self { sweep: None }];
        }
        let is_namesake = |sweep: &str| axes.iter().any(|axis| axis.name() == sweep);
        if sweeps.keys().any(|sweep| is_namesake(sweep)) {
            sweeps.retain(|sweep, _| is_namesake(sweep));
        }
        sweeps.into_keys().take(MAX_SWEEPS).map(|sweep| Self { sweep: Some(sweep) }).collect()
    }

    pub(crate) fn units<'p>(self, paired: &'p Paired) -> Vec<Unit<'p>> {
        let holds = |cell: &GridCell| {
            !cell.is_file() && self.sweep.is_none_or(|sweep| sweep == cell.source)
        };
        paired.units().filter(|unit| holds(unit.cell())).collect()
    }
}

/// The axes on which these cells differ.
pub(crate) fn varied_axes(cells: &[&GridCell]) -> Vec<Axis> {
    Axis::ALL.iter().copied().filter(|&axis| varies(cells, axis)).collect()
}

fn varies(cells: &[&GridCell], axis: Axis) -> bool {
    let mut values = cells.iter().filter_map(|cell| cell.axis(axis));
    values.next().is_some_and(|first| values.any(|value| value != first))
}

/// Ends a title with the sweep that it is about.
pub(crate) fn in_sweep(sweep: Option<&str>) -> String {
    sweep.map(|sweep| format!(" ({sweep} sweep)")).unwrap_or_default()
}

/// What a chart can set a measure against.
#[derive(Clone, Copy)]
pub(crate) enum Condition {
    Axis(Axis),
    Overlap,
}

impl Condition {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Axis(axis) => axis.name(),
            Self::Overlap => "overlap",
        }
    }

    fn of(self, unit: Unit) -> Option<f64> {
        match self {
            Self::Axis(axis) => unit.cell().axis(axis),
            Self::Overlap => unit.overlap(),
        }
    }
}

/// A condition's values in a bounded number of ranges, in order.
pub(crate) struct Levels {
    condition: Condition,
    ranges: Vec<[f64; 2]>,
}

impl Levels {
    /// Each value of an axis is a level, unless there are more than `most`: then neighbours share
    /// one. Overlap is cut into `most` equal parts.
    pub(crate) fn new(condition: Condition, units: &[Unit], most: usize) -> Self {
        let ranges = match condition {
            Condition::Overlap => {
                (0..most).map(|part| [part, part + 1].map(|end| end as f64 / most as f64)).collect()
            }
            Condition::Axis(_) => {
                let mut values: Vec<f64> =
                    units.iter().filter_map(|&unit| condition.of(unit)).collect();
                values.sort_unstable_by(f64::total_cmp);
                values.dedup();
                values
                    .chunks(values.len().div_ceil(most).max(1))
                    .map(|run| [run[0], run[run.len() - 1]])
                    .collect()
            }
        };
        Self { condition, ranges }
    }

    /// The units at each level.
    pub(crate) fn split<'p>(&self, units: &[Unit<'p>]) -> Vec<Vec<Unit<'p>>> {
        let mut groups = vec![Vec::new(); self.ranges.len()];
        for &unit in units {
            if let Some(value) = self.condition.of(unit) {
                groups[self.ranges.partition_point(|&[low, _]| low <= value).saturating_sub(1)]
                    .push(unit);
            }
        }
        groups
    }

    pub(crate) fn centres(&self) -> impl Iterator<Item = f64> {
        self.ranges.iter().map(|&[low, high]| low.midpoint(high))
    }

    /// The least and the greatest value of each level.
    pub(crate) fn ranges(&self) -> &[[f64; 2]] {
        &self.ranges
    }

    pub(crate) fn labels(&self) -> Vec<String> {
        (0..self.ranges.len()).map(|level| self.label(level)).collect()
    }

    pub(crate) fn label(&self, level: usize) -> String {
        let [low, high] = self.ranges[level];
        if low == high { short(low) } else { format!("{}–{}", short(low), short(high)) }
    }
}
