//! A fitted forest: trees whose leaves vote with the shares of their classes.

use ndarray::{Array2, ArrayView2, s};

use crate::stored::{self, Dimensions, Load, StoredModel, misfit, require};
use crate::trees::columns::Columns;
use crate::trees::kernels::{BLOCK, MOST_FORKS_TO_SWEEP};
use crate::trees::tree::{MOST_LEAVES, Tree, Walk};
use crate::{Context, Model, Prediction, Result};

/// The rows that one job takes through all trees: enough to be worth bringing a large tree into the
/// cache. With an odd number of blocks, columns do not compete for the same sets of that cache.
const ROWS_AT_ONCE: usize = 63 * BLOCK;

/// A class, and its share of a leaf.
pub(super) type Vote = (u32, f64);

/// Marks the verdict of a leaf of several classes, whose other bits are its place in `spans`. Most
/// leaves have one class, and that class is their verdict.
const DIVIDED: u32 = 1 << 30;

#[derive(Clone, Default)]
struct DividedLeaves {
    /// Where the votes of each start and end.
    spans: Vec<[u32; 2]>,
    votes: Vec<Vote>,
}

/// The votes of a growing tree's leaves.
#[derive(Default)]
pub(super) struct Ballots {
    verdicts: Vec<u32>,
    divided: DividedLeaves,
}

impl Ballots {
    pub(super) fn reset(&mut self, most_leaves: usize) {
        self.verdicts.resize(most_leaves, 0);
        self.divided.spans.clear();
        self.divided.votes.clear();
    }

    #[inline(always)]
    pub(super) fn unanimous(&mut self, leaf: u32, class: u32) {
        self.verdicts[leaf as usize] = class;
    }

    pub(super) fn divided(&mut self, leaf: u32, shares: impl IntoIterator<Item = Vote>) {
        let DividedLeaves { spans, votes } = &mut self.divided;
        self.verdicts[leaf as usize] = DIVIDED | spans.len() as u32;
        let first = votes.len() as u32;
        votes.extend(shares);
        spans.push([first, votes.len() as u32]);
    }
}

pub(super) struct VotingTree {
    shape: Shape,
    divided: DividedLeaves,
}

enum Shape {
    /// With the verdict of each leaf.
    Small(Tree, Vec<u32>),
    /// It leads straight to the verdicts.
    Large(Walk),
}

impl VotingTree {
    pub(super) fn new(tree: &Tree, Ballots { verdicts, divided }: &Ballots) -> Self {
        let shape = if tree.forks.len() <= MOST_FORKS_TO_SWEEP {
            Shape::Small(tree.clone(), verdicts[..tree.leaves()].to_vec())
        } else {
            Shape::Large(Walk::new(tree, |leaf| verdicts[leaf as usize]))
        };
        Self { shape, divided: divided.clone() }
    }

    /// Adds its votes to each row's `shares`. `reached` has room for the padded rows.
    fn vote(&self, columns: &Columns, reached: &mut [u32], shares: &mut [f64], classes: usize) {
        match &self.shape {
            Shape::Small(tree, verdicts) => {
                tree.route(columns, reached);
                for leaf in &mut reached[..columns.rows] {
                    *leaf = verdicts[*leaf as usize];
                }
            }
            Shape::Large(walk) => walk.route(columns, reached),
        }
        for (shares, &verdict) in shares.chunks_exact_mut(classes).zip(&*reached) {
            if verdict & DIVIDED == 0 {
                shares[verdict as usize] += 1.0;
            } else {
                let [first, end] = self.divided.spans[(verdict ^ DIVIDED) as usize];
                for &(class, share) in &self.divided.votes[first as usize..end as usize] {
                    shares[class as usize] += share;
                }
            }
        }
    }

    fn stored(&self, classes: u32) -> stored::VotingTree {
        let (tree, verdicts) = match &self.shape {
            Shape::Small(tree, verdicts) => (tree.clone(), verdicts.clone()),
            Shape::Large(walk) => walk.history(),
        };
        // Numbered by their leaves, whichever was grown first.
        let mut divided = Vec::new();
        let leaf = |verdict: u32| {
            if verdict & DIVIDED == 0 {
                return verdict;
            }
            let [first, end] = self.divided.spans[(verdict ^ DIVIDED) as usize];
            divided.push(self.divided.votes[first as usize..end as usize].to_vec());
            classes + divided.len() as u32 - 1
        };
        let tree = tree.stored(verdicts.into_iter().map(leaf).collect());
        stored::VotingTree { tree, divided }
    }

    fn load(
        stored: stored::VotingTree,
        Dimensions { features, classes }: Dimensions,
    ) -> Result<Self> {
        let (tree, leaves) = Tree::load(stored.tree, features)?;
        let (mut ballots, mut divided) = (Ballots::default(), stored.divided.into_iter());
        ballots.reset(leaves.len());
        for (leaf, verdict) in (0..).zip(leaves) {
            if (verdict as usize) < classes {
                ballots.unanimous(leaf, verdict);
                continue;
            }
            let is_next = verdict as usize == classes + ballots.divided.spans.len();
            let votes = divided.next().filter(|votes| is_next && votes.len() <= classes);
            ballots.divided(leaf, votes.ok_or_else(|| misfit("a leaf"))?);
        }
        let votes = &ballots.divided.votes;
        let are_known = votes.iter().all(|&(class, _)| (class as usize) < classes);
        require(are_known && votes.len() <= MOST_LEAVES, "a leaf")?;
        Ok(Self::new(&tree, &ballots))
    }
}

pub(super) struct FittedForest {
    pub(super) trees: Vec<VotingTree>,
    pub(super) classes: usize,
}

impl Model for FittedForest {
    fn predict(&self, x: ArrayView2<f64>, context: &Context) -> Result<Prediction> {
        let (rows, classes) = (x.nrows(), self.classes);
        let parts = context.map(rows.div_ceil(ROWS_AT_ONCE), Vec::new, |reached, part| {
            let first = part * ROWS_AT_ONCE;
            let columns = Columns::new(x.slice(s![first..rows.min(first + ROWS_AT_ONCE), ..]));
            reached.resize(columns.padded_rows(), 0);
            let mut shares = vec![0.0; columns.rows * classes];
            for tree in &self.trees {
                context.check()?;
                tree.vote(&columns, reached, &mut shares, classes);
            }
            Ok(shares)
        })?;
        let mut shares = Array2::zeros((rows, classes));
        for (mean, sum) in shares.iter_mut().zip(parts.into_iter().flatten()) {
            *mean = sum / self.trees.len() as f64;
        }
        Ok(Prediction::most_probable(shares))
    }

    fn stored(&self) -> Result<StoredModel> {
        let trees = self.trees.iter().map(|tree| tree.stored(self.classes as u32));
        Ok(stored::Model::Forest(stored::Forest(trees.collect())).into())
    }
}

impl Load for stored::Forest {
    fn load(self, dimensions: Dimensions) -> Result<Box<dyn Model>> {
        require(!self.0.is_empty(), "the number of trees")?;
        let trees = self.0.into_iter().map(|tree| VotingTree::load(tree, dimensions));
        Ok(Box::new(FittedForest {
            trees: trees.collect::<Result<_>>()?,
            classes: dimensions.classes,
        }))
    }
}
