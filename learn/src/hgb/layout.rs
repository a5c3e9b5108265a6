//! Where each feature lies in a histogram.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::atomic::AtomicU64;

use super::bins::{Column, Kind};
use super::block::{Block, MOST_BLOCK_LINES, Tallies};
use super::histogram::Histogram;
use super::lanes::{LANES, Lanes};
use crate::{Context, Result};

pub(super) struct Layout {
    pub(super) groups: Vec<Group>,
    blocks: Vec<Block>,
}

/// The features that share some lines of a histogram.
pub(super) struct Group {
    /// By lane.
    pub(super) features: Vec<usize>,
    /// As many as its widest feature has bins.
    pub(super) lines: Range<usize>,
    /// For each lane, the number of bins if they are in order, or else 0.
    pub(super) ordered_bins: Lanes,
    /// A bit for each lane whose bins are not in order.
    pub(super) unordered: u8,
}

impl Layout {
    pub(super) fn new(columns: &[Column], rows: usize, context: &Context) -> Result<Self> {
        // Features of like width go together, so that few lanes run empty.
        let mut features: Vec<_> = (0..columns.len()).collect();
        features.sort_by_key(|&feature| Reverse(columns[feature].width));
        let (mut groups, mut blocks) = (Vec::<Group>::new(), Vec::<Range<usize>>::new());
        for features in features.chunks(LANES) {
            let start = groups.last().map_or(0, |group| group.lines.end);
            let lines = start..start + columns[features[0]].width;
            match blocks.last_mut() {
                Some(block) if lines.end - groups[block.start].lines.start <= MOST_BLOCK_LINES => {
                    block.end += 1;
                }
                _ => blocks.push(groups.len()..groups.len() + 1),
            }
            let (mut ordered_bins, mut unordered) = ([0; LANES], 0);
            for (lane, &feature) in features.iter().enumerate() {
                match columns[feature].kind {
                    Kind::Ordered => ordered_bins[lane] = columns[feature].width as i32,
                    Kind::Unordered => unordered |= 1 << lane,
                }
            }
            groups.push(Group { features: features.to_vec(), lines, ordered_bins, unordered });
        }
        let lay_out = |at: usize| Ok(Block::new(&groups[blocks[at].clone()], columns, rows));
        Ok(Self { blocks: context.map_indices(blocks.len(), lay_out)?, groups })
    }

    /// The length of a histogram.
    pub(super) fn lines(&self) -> usize {
        self.groups.last().map_or(0, |group| group.lines.end)
    }

    /// Overwrites `histogram` with that of `rows`. `derivatives` has each training row's tally.
    pub(super) fn sum(
        &self,
        rows: &[u32],
        derivatives: &[AtomicU64],
        tallies: &mut Tallies,
        histogram: &mut Histogram,
    ) {
        histogram.0.resize(self.lines(), Default::default());
        for block in &self.blocks {
            block.sum(rows, derivatives, tallies, histogram);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seed;
    use crate::hgb::sums::{Sums, Tally, unit};
    use crate::simd::testing::on_every_instruction_set;

    #[test]
    fn every_form_of_cells_gives_the_plain_sums() {
        let mut rng = Seed(5).rng();
        // Each has the width and the share of uncommon bins of its features.
        let wide = [vec![(256, 1.0); 33], vec![(5, 0.05); 60]].concat();
        let tables = [(300, &wide[..]), (20_000, &wide[20..35]), (20_000, &wide[32..50])];
        for (rows, shapes) in tables {
            let column = |&(width, uncommon): &(usize, f64)| {
                let bin = |_| if rng.unit() < uncommon { rng.below(width) as u8 } else { 2 };
                Column::new((0..rows).map(bin).collect(), width, Kind::Ordered)
            };
            let columns: Vec<_> = shapes.iter().map(column).collect();
            // The first rows have most of the gradient, and fill a tally before their number does.
            let gradient = |row| (rng.unit() - 0.01) * if row < 6000 { -1.0 } else { 1e-3 };
            let gradients: Vec<f64> = (0..rows).map(gradient).collect();
            let magnitude = |some: &[f64]| some.iter().map(|g| g.abs()).sum::<f64>() as f32;
            let unit = unit(gradients.chunks(1000).map(magnitude), rows);
            let tallies: Vec<_> =
                gradients.iter().map(|g| Tally::of_row(g / unit, g.abs() / unit)).collect();
            let derivatives: Vec<_> = tallies.iter().map(|tally| tally.0.into()).collect();
            let chosen: Vec<u32> = (0..rows as u32).filter(|row| row % 7 > 0).collect();

            let layout = Layout::new(&columns, rows, &Context::default()).unwrap();
            let mut plain = vec![[Sums::default(); LANES]; layout.lines()];
            for Group { features, lines, .. } in &layout.groups {
                for (lane, &feature) in features.iter().enumerate() {
                    for row in chosen.iter().map(|&row| row as usize) {
                        let line = lines.start + usize::from(columns[feature].bins[row]);
                        plain[line][lane] = plain[line][lane] + tallies[row].sums();
                    }
                    for line in lines.clone().skip(1) {
                        plain[line][lane] = plain[line][lane] + plain[line - 1][lane];
                    }
                }
            }
            let summed = on_every_instruction_set(|| {
                let (mut table, mut histogram) = Default::default();
                layout.sum(&chosen[..99], &derivatives, &mut table, &mut histogram);
                layout.sum(&chosen, &derivatives, &mut table, &mut histogram);
                Vec::from_iter(
                    histogram.0.iter().map(|line| std::array::from_fn(|at| line.get(at))),
                )
            });
            assert!(summed == plain, "{rows} rows of {} features", shapes.len());
        }
    }
}
