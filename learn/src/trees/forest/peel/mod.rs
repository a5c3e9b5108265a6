//! Splits the large nodes of presorted lists, so that a lopsided split costs little.
//!
//! On noisy labels the best cut mostly peels a few rows off a node, again and again, and to scan
//! and part every list each time would take far more than `n log n`. So the rows that leave are
//! only marked, and taken out of each feature's [`Blocks`]. The next search scans only the blocks
//! that may hold its best cut. The lists are parted once, when such a chain of splits ends.

mod blocks;
mod search;

use std::ops::Range;

use blocks::{Blocks, Entries};
use search::ListCut;

use super::tally::{Rules, Tally};
use crate::Seed;
use crate::trees::Limits;
use crate::trees::columns::{Columns, threshold_between};
use crate::trees::draws::FeatureOrder;
use crate::trees::kernels::{Kernels, SLACK};
use crate::trees::tree::Tree;

/// A smaller node is quicker to scan whole. Tests reach long chains with few rows.
pub(super) const FEWEST_ROWS: usize = if cfg!(test) { 48 } else { 4096 };

/// A class is kept in a byte.
pub(super) const MOST_CLASSES: usize = 256;

/// A chain goes on after a split whose smaller side has at most one row in this many.
const LOPSIDED: usize = 12;

/// A node, and its range of every list.
#[derive(Clone, Copy)]
pub(crate) struct Piece {
    pub(crate) id: u32,
    pub(crate) depth: usize,
    pub(crate) start: usize,
    pub(crate) len: usize,
}

/// What a chain knows of one feature.
#[derive(Clone, Default)]
struct Feature {
    blocks: Blocks,
    /// How many of the peeled rows the blocks are rid of. `None` until they are filled.
    removed: Option<usize>,
    /// Every row outside this part of the list has been peeled.
    span: Range<usize>,
}

/// The lists of the node at which a chain began.
#[derive(Clone, Copy)]
struct Lists<'a> {
    all: &'a [u32],
    stride: usize,
    len: usize,
}

impl<'a> Lists<'a> {
    #[inline(always)]
    fn of(self, feature: usize) -> &'a [u32] {
        &self.all[feature * self.stride..][..self.len]
    }
}

pub(crate) struct Peeler<'a> {
    columns: &'a Columns,
    limits: Limits,
    order: FeatureOrder,
    tally: Tally,
    entries: Entries<'a>,
    features: Vec<Feature>,
    /// The weight of each class that is still in the node.
    totals: Vec<f64>,
    /// What is left of the node, then the pieces that the chain has cut from it.
    pieces: Vec<Piece>,
    /// For each row, its place in `pieces`.
    piece_of: Vec<u16>,
    /// The rows that have left the node, each with its class and weight.
    peeled: Vec<(u32, (usize, f64))>,
    values: Vec<f32>,
    spill: Vec<u32>,
}

impl<'a> Peeler<'a> {
    pub(super) fn new(
        columns: &'a Columns,
        classes: usize,
        weights: Option<&'a [f64]>,
        limits: Limits,
        rules: Rules,
    ) -> Self {
        let Columns { rows, features, .. } = *columns;
        Self {
            columns,
            limits,
            order: FeatureOrder::new(features, limits.features_tried(features)),
            tally: Tally::new(rules),
            entries: Entries { tags: Vec::new(), weights },
            features: vec![Feature::default(); features],
            totals: vec![0.0; classes],
            pieces: Vec::new(),
            piece_of: vec![0; rows],
            peeled: Vec::new(),
            values: Vec::new(),
            spill: vec![0; rows + 2 * SLACK],
        }
    }

    /// Takes each row's class, and how often it is in the next tree.
    pub(super) fn weigh(&mut self, labels: &[u32], counts: &[f32]) {
        let tags = labels.iter().zip(counts).map(|(&class, &count)| [class as u8, count as u8]);
        self.entries.tags.clear();
        self.entries.tags.extend(tags);
    }

    /// Grows `tree` from `root` for as long as its nodes are large, and returns its leaves.
    #[inline(always)]
    pub(crate) fn carve(
        &mut self,
        kernels: impl Kernels,
        lists: &mut [u32],
        root: Piece,
        seed: Seed,
        tree: &mut Tree,
    ) -> Vec<Piece> {
        let stride = self.columns.rows + SLACK;
        let (mut pending, mut leaves) = (vec![root], Vec::new());
        while let Some(node) = pending.pop() {
            if self.may_split(node) {
                let all = &mut lists[node.start..];
                self.chain(Lists { all, stride, len: node.len }, node, seed, tree);
                if self.pieces.len() > 1 {
                    self.part(kernels, all, node, tree);
                    pending.extend(&self.pieces);
                    continue;
                }
            }
            leaves.push(node);
        }
        leaves
    }

    fn may_split(&self, node: Piece) -> bool {
        node.len >= self.limits.rows_to_split(node.depth).max(FEWEST_ROWS)
    }

    /// Splits `node`, then its larger child and so on, and fills `pieces`.
    fn chain(&mut self, lists: Lists, node: Piece, seed: Seed, tree: &mut Tree) {
        self.pieces.clear();
        self.pieces.push(node);
        self.totals.fill(0.0);
        for &row in lists.of(0) {
            let (class, weight) = self.entries.at(row);
            self.totals[class] += weight;
        }
        for feature in &mut self.features {
            (feature.removed, feature.span) = (None, 0..node.len);
        }
        while self.totals.iter().filter(|&&total| total > 0.0).count() > 1
            && let Some(cut) = self.best_cut(lists, seed)
        {
            let (peeled, rest) = (self.peel(lists, cut, tree), self.pieces[0]);
            let has_room = self.pieces.len() <= usize::from(u16::MAX);
            if !(peeled.len * LOPSIDED <= rest.len && self.may_split(rest) && has_room) {
                break;
            }
        }
    }

    /// Makes the cut, and returns its smaller side, whose rows leave the node.
    fn peel(&mut self, lists: Lists, cut: ListCut, tree: &mut Tree) -> Piece {
        let (list, span) = (lists.of(cut.feature), &mut self.features[cut.feature].span);
        let (lower, upper) = (&list[span.start..cut.place], &list[cut.place..span.end]);
        let column = self.columns.column(cut.feature);
        let value = |&row: &u32| (self.piece_of[row as usize] == 0).then(|| column[row as usize]);
        let (Some(low), Some(high)) =
            (lower.iter().rev().find_map(value), upper.iter().find_map(value))
        else {
            unreachable!("an allowed cut has rows on both sides")
        };
        let Piece { id, depth, start, len } = self.pieces[0];
        let new = tree.fork(id, cut.feature, threshold_between(low, high));
        let left = Piece { id, depth: depth + 1, start, len: cut.left };
        let right = Piece { id: new, start: start + left.len, len: len - left.len, ..left };
        let (rows, peeled, rest) = if left.len < right.len {
            span.start = cut.place;
            (lower, left, right)
        } else {
            span.end = cut.place;
            (upper, right, left)
        };
        for &row in rows {
            if self.piece_of[row as usize] == 0 {
                let (class, weight) = self.entries.at(row);
                self.totals[class] -= weight;
                self.piece_of[row as usize] = self.pieces.len() as u16;
                self.peeled.push((row, (class, weight)));
            }
        }
        self.pieces[0] = rest;
        self.pieces.push(peeled);
        peeled
    }

    /// Ends a chain: moves each piece's rows, in their order, to its range of `node`'s lists.
    #[inline(always)]
    fn part(&mut self, kernels: impl Kernels, lists: &mut [u32], node: Piece, tree: &Tree) {
        let (mut cursors, mut pieces) = (Vec::new(), Vec::new());
        for (feature, list) in lists.chunks_mut(self.columns.rows + SLACK).enumerate() {
            if let ([_, _], [.., fork]) = (&self.pieces[..], &tree.forks[..]) {
                if feature != fork.feature as usize {
                    let column = self.columns.lookup(fork.feature as usize);
                    kernels.partition(list, node.len, column, fork.threshold, &mut self.spill);
                }
                continue;
            }
            cursors.clear();
            cursors.extend(self.pieces.iter().map(|piece| piece.start - node.start));
            let (cursors, rows) = (&mut cursors[..], &mut self.spill[..node.len]);
            rows.copy_from_slice(&list[..node.len]);
            pieces.clear();
            pieces.extend(rows.iter().map(|&row| self.piece_of[row as usize]));
            for (&row, &piece) in rows.iter().zip(&pieces) {
                let cursor = &mut cursors[usize::from(piece)];
                list[*cursor] = row;
                *cursor += 1;
            }
        }
        for (row, _) in self.peeled.drain(..) {
            self.piece_of[row as usize] = 0;
        }
    }
}
