//! The stored form of each kind of model. A table of numbers is one list, row after row.

use serde::{Deserialize, Serialize};

use super::require;
use crate::Result;

#[derive(Serialize, Deserialize)]
pub(crate) enum Model {
    Priors(Priors),
    Gaussians(Gaussians),
    Logistic(Logistic),
    Perceptron(Perceptron),
    LinearDiscriminant(LinearDiscriminant),
    QuadraticDiscriminant(QuadraticDiscriminant),
    Neighbours(Neighbours),
    KernelExpansion(KernelExpansion),
    PolynomialPlanes(PolynomialPlanes),
    Forest(Forest),
    LabelTree(LabelTree),
    BoostedTrees(BoostedTrees),
    BinnedTrees(BinnedTrees),
    Networks(Networks),
    /// Whatever a learner from outside this crate has made of its model.
    Foreign(Vec<u8>),
}

/// Each class's probability.
#[derive(Serialize, Deserialize)]
pub(crate) struct Priors(pub(crate) Vec<f64>);

#[derive(Serialize, Deserialize)]
pub(crate) struct Gaussians {
    /// Those that varied, ascending.
    pub(crate) features: Vec<usize>,
    /// Each class's log prior, and its mean and variance in each of the features.
    pub(crate) classes: Vec<(f64, Vec<[f64; 2]>)>,
}

/// For each score, a weight for each feature and then the intercept.
#[derive(Serialize, Deserialize)]
pub(crate) struct Logistic(pub(crate) Vec<f64>);

/// As [`Logistic`].
#[derive(Serialize, Deserialize)]
pub(crate) struct Perceptron(pub(crate) Vec<f64>);

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Plane {
    pub(crate) weights: Vec<f64>,
    pub(crate) intercept: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct LinearDiscriminant {
    pub(crate) centre: Vec<f64>,
    /// For each class, over the offsets from the centre.
    pub(crate) planes: Vec<Plane>,
}

/// One for each class.
#[derive(Serialize, Deserialize)]
pub(crate) struct QuadraticDiscriminant(pub(crate) Vec<Normal>);

#[derive(Serialize, Deserialize)]
pub(crate) struct Normal {
    pub(crate) mean: Vec<f64>,
    /// The lower triangle of its covariance's Cholesky factor.
    pub(crate) factor: Vec<f64>,
    pub(crate) log_height: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Neighbours {
    pub(crate) k: usize,
    pub(crate) metric: Metric,
    pub(crate) weights: VoteWeights,
    pub(crate) points: Vec<f64>,
    pub(crate) labels: Vec<u32>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Metric {
    Manhattan,
    Euclidean,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum VoteWeights {
    Distance,
    Uniform,
}

/// A decision for each pair of classes, in the order (0, 1), (0, 2) … (1, 2) and so on.
#[derive(Serialize, Deserialize)]
pub(crate) struct KernelExpansion {
    pub(crate) kernel: Kernel,
    pub(crate) vectors: Vec<f64>,
    /// A vector, a pair, and the first's coefficient in the second. The vectors ascend.
    pub(crate) terms: Vec<(u32, u32, f64)>,
    pub(crate) biases: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Kernel {
    Gaussian { gamma: f64 },
    Polynomial(Polynomial),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Polynomial {
    pub(crate) gamma: f64,
    pub(crate) coef0: f64,
    pub(crate) degree: usize,
}

/// For each pair of classes, a plane over the kernel's monomials.
#[derive(Serialize, Deserialize)]
pub(crate) struct PolynomialPlanes {
    pub(crate) kernel: Polynomial,
    pub(crate) planes: Vec<Plane>,
}

/// A tree as the history of its growth, which cannot loop: all rows start in leaf 0, and fork `i`
/// moves some rows of an earlier leaf to leaf `i + 1`.
#[derive(Serialize, Deserialize)]
pub(crate) struct Tree<Rule, Leaf> {
    /// The leaf that each fork splits, the feature that it reads, and which rows it moves.
    pub(crate) forks: Vec<(u32, u32, Rule)>,
    pub(crate) leaves: Vec<Leaf>,
}

impl<Rule, Leaf> Tree<Rule, Leaf> {
    pub(crate) fn check(&self, features: usize, most_leaves: usize) -> Result<()> {
        let fits = |(at, &(leaf, feature, _)): (usize, &(u32, u32, Rule))| {
            leaf as usize <= at && (feature as usize) < features
        };
        let is_whole = self.leaves.len() == self.forks.len() + 1;
        let forks_fit = self.forks.iter().enumerate().all(fits);
        require(is_whole && self.leaves.len() <= most_leaves && forks_fit, "a tree")
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Forest(pub(crate) Vec<VotingTree>);

#[derive(Serialize, Deserialize)]
pub(crate) struct VotingTree {
    /// A fork moves the rows above its threshold. A leaf is a class or, counting on from the last
    /// class, the next of `divided`.
    pub(crate) tree: Tree<f32, u32>,
    /// Classes with their shares of a leaf.
    pub(crate) divided: Vec<Vec<(u32, f64)>>,
}

/// A tree that gives a class and no probabilities. Each node comes before those below it.
#[derive(Serialize, Deserialize)]
pub(crate) struct LabelTree(pub(crate) Vec<LabelNode>);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum LabelNode {
    Leaf(u32),
    /// The rows below the threshold go on to the next node.
    Split {
        feature: usize,
        threshold: f64,
        otherwise: usize,
    },
}

#[derive(Serialize, Deserialize)]
pub(crate) struct BoostedTrees {
    /// The weight of each class.
    pub(crate) prior: Vec<f64>,
    /// Stage by stage, one for each score. A fork moves the rows above its threshold.
    pub(crate) trees: Vec<Tree<f32, f64>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct BinnedTrees {
    /// What the trees read: a column, and how its values fall into bins. Bin 0 is for gaps.
    pub(crate) features: Vec<(usize, Binning)>,
    /// Where each score starts.
    pub(crate) prior: Vec<f32>,
    /// The boosters to average. Each has, stage by stage, a tree for each score.
    pub(crate) boosters: Vec<Vec<Tree<BinRule, f32>>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Binning {
    /// The rising values at which bins end.
    Number(Vec<f64>),
    /// A bin for each of so many codes.
    Category(usize),
    /// A number for each code and for a gap, which is then binned.
    ClassShare { of_category: Vec<f64>, of_missing: f64, edges: Vec<f64> },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum BinRule {
    Above {
        cut: u8,
        with_missing: bool,
    },
    /// A bit for each bin.
    Among(u32),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Networks {
    /// For each feature, its median and the inverse of its spread.
    pub(crate) scaling: Vec<(f64, f64)>,
    pub(crate) networks: Vec<Network>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Network {
    pub(crate) activation: Activation,
    pub(crate) layers: Vec<Layer>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Activation {
    Selu,
    Relu,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Layer {
    /// A row for each input.
    pub(crate) weights: Vec<f32>,
    pub(crate) biases: Vec<f32>,
}
