//! A fitted forest: trees whose leaves vote with the shares of their classes.

use ndarray::{Array2, ArrayView2};

use super::columns::Columns;
use super::tree::Tree;
use crate::{Context, Model, Prediction, Result};

/// A class, and its share of a leaf.
pub(super) type Vote = (u32, f64);

#[derive(Clone, Default)]
pub(super) struct VotingTree {
    pub(super) tree: Tree,
    /// For each leaf, where its votes start and end.
    pub(super) spans: Vec<[u32; 2]>,
    pub(super) votes: Vec<Vote>,
}

pub(super) struct FittedForest {
    pub(super) trees: Vec<VotingTree>,
    pub(super) classes: usize,
}

impl Model for FittedForest {
    fn predict(&self, x: ArrayView2<f64>, context: &Context) -> Result<Prediction> {
        let columns = Columns::new(x);
        let mut leaves = vec![0; columns.padded_rows()];
        let mut shares = Array2::zeros((columns.rows, self.classes));
        for VotingTree { tree, spans, votes } in &self.trees {
            context.check()?;
            tree.route(&columns, &mut leaves);
            for (row, &leaf) in leaves[..columns.rows].iter().enumerate() {
                let [first, end] = spans[leaf as usize];
                for &(class, share) in &votes[first as usize..end as usize] {
                    shares[[row, class as usize]] += share;
                }
            }
        }
        Ok(Prediction::most_probable(shares / self.trees.len() as f64))
    }
}
