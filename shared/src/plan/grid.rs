//! The product of a sweep's axes, numbered in mixed radix and never expanded.

use bakeoff_data::Recipe;

use crate::Axis;

#[derive(Clone, Debug)]
pub(crate) struct Grid {
    /// The first cell.
    base: Recipe,
    /// Those with several values, each ascending. The last varies fastest.
    axes: Vec<(Axis, Vec<f64>)>,
}

impl Grid {
    /// The order of an axis's values, and any repeats, make no difference.
    pub(crate) fn new(mut base: Recipe, mut axes: Vec<(Axis, Vec<f64>)>) -> Self {
        for (axis, values) in &mut axes {
            values.sort_by(f64::total_cmp);
            values.dedup();
            if let Some(&first) = values.first() {
                axis.set(&mut base, first);
            }
        }
        axes.retain(|(_, values)| values.len() > 1);
        Self { base, axes }
    }

    pub(super) fn axes(&self) -> &[(Axis, Vec<f64>)] {
        &self.axes
    }

    /// Saturates, so that a grid of any size can be measured against a limit.
    pub(super) fn count(&self) -> u64 {
        self.axes.iter().fold(1, |cells, (_, values)| cells.saturating_mul(values.len() as u64))
    }

    pub(super) fn recipe(&self, mut cell: u32) -> Recipe {
        let mut recipe = self.base;
        for (axis, values) in self.axes.iter().rev() {
            let radix = values.len() as u32;
            axis.set(&mut recipe, values[(cell % radix) as usize]);
            cell /= radix;
        }
        recipe
    }

    /// The cell with these values, by [`Axis`], on the axes that vary.
    pub(super) fn cell(&self, at: &[Option<f64>]) -> Option<u32> {
        self.axes.iter().try_fold(0, |cell, (axis, values)| {
            let wanted = at[*axis as usize]?;
            let digit = values.binary_search_by(|value| value.total_cmp(&wanted)).ok()?;
            Some(cell * values.len() as u32 + digit as u32)
        })
    }

    /// The cells in which every axis is at its least or its greatest.
    pub(crate) fn corners(&self) -> impl Iterator<Item = Recipe> {
        (0..1_u32 << self.axes.len()).map(|corner| {
            let mut recipe = self.base;
            for (bit, (axis, values)) in self.axes.iter().enumerate() {
                if corner >> bit & 1 == 1 {
                    axis.set(&mut recipe, values[values.len() - 1]);
                }
            }
            recipe
        })
    }
}
