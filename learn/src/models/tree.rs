//! A single Gini tree, ours or linfa's.

use linfa::prelude::{Fit, Predict};
use linfa_trees::{DecisionTree, TreeNode};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2};

use crate::stored::{self, Dimensions, LabelNode, Load, StoredModel, require};
use crate::trees::{Cuts, Forest, Limits};
use crate::{
    Context, Error, Family, Learner, Model, Param, ParamError, Params, Prediction, Result, Scores,
    Seed, Training, Value,
};

/// linfa recurses once per level and keeps a mask of all rows at each, so its depth needs a bound.
const LINFA_MOST_DEPTH: usize = 500;

pub(super) const FAMILY: Family = Family {
    name: "tree",
    summary: "One Gini decision tree",
    params: &[
        Limits::max_depth(Value::None),
        Limits::MIN_SAMPLES_SPLIT,
        Limits::MIN_SAMPLES_LEAF,
        Limits::max_features("all"),
        Param::CLASS_WEIGHT,
        Param {
            name: "engine",
            default: Value::text("bakeoff"),
            help: "\"linfa\" uses linfa-trees: no probabilities, and ties fall differently each run",
        },
    ],
    steps: &[],
    numerics: 1,
    build,
    shortcut: None,
};

fn build(params: &Params) -> Result<Box<dyn Learner>, ParamError> {
    let (limits, balanced) = (Limits::new(params)?, params.is_balanced()?);
    if !params.uses_linfa()? {
        let tree = Forest { trees: 1, cuts: Cuts::All, bootstrap: false, balanced, limits };
        return Ok(Box::new(tree));
    }
    if !limits.tries_all_features() {
        return Err(params.reject("max_features", "\"all\" with engine = \"linfa\""));
    }
    if balanced {
        // linfa would count its limits on rows in weights, and refuse leaves of the larger class.
        return Err(params.reject("class_weight", "\"none\" with engine = \"linfa\""));
    }
    Ok(Box::new(Linfa(limits)))
}

struct Linfa(Limits);

impl Learner for Linfa {
    fn fit(&self, training: Training, _: Seed, context: &Context) -> Result<Box<dyn Model>> {
        context.check()?;
        let labels: Array1<usize> = training.y.iter().map(|&label| label as usize).collect();
        let tree = DecisionTree::params()
            .max_depth(Some(self.0.max_depth.unwrap_or(usize::MAX).min(LINFA_MOST_DEPTH)))
            .min_weight_split(self.0.min_samples_split as f32)
            .min_weight_leaf(self.0.min_samples_leaf as f32)
            .fit(&linfa::DatasetBase::new(training.x, labels))
            .map_err(|error| Error::Failed(format!("linfa-trees: {error}")))?;
        Ok(Box::new(LinfaTree { tree, classes: training.classes }))
    }

    fn gives_probabilities(&self) -> bool {
        false
    }

    fn is_reproducible(&self) -> bool {
        false
    }
}

struct LinfaTree {
    tree: DecisionTree<f64, usize>,
    classes: usize,
}

impl Model for LinfaTree {
    fn predict(&self, x: ArrayView2<f64>, _: &Context) -> Result<Prediction> {
        let labels: Array1<usize> = self.tree.predict(&x);
        Ok(decided(labels.iter().map(|&label| label as u32).collect(), self.classes))
    }

    fn stored(&self) -> Result<StoredModel> {
        let mut nodes = Vec::new();
        flatten(self.tree.root_node(), &mut nodes);
        Ok(stored::Model::LabelTree(stored::LabelTree(nodes)).into())
    }
}

fn decided(labels: Vec<u32>, classes: usize) -> Prediction {
    let decision = |(row, class)| if labels[row] == class as u32 { 1.0 } else { -1.0 };
    let scores = Scores::Decisions(Array2::from_shape_fn((labels.len(), classes), decision));
    Prediction { labels, scores }
}

fn flatten(node: &TreeNode<f64, usize>, nodes: &mut Vec<LabelNode>) {
    let at = nodes.len();
    nodes.push(LabelNode::Leaf(node.prediction().unwrap_or_default() as u32));
    if let (false, [Some(left), Some(right)]) = (node.is_leaf(), &node.children()[..]) {
        let (feature, threshold, _) = node.split();
        flatten(left, nodes);
        nodes[at] = LabelNode::Split { feature, threshold, otherwise: nodes.len() };
        flatten(right, nodes);
    }
}

/// A [`LinfaTree`] as it is loaded.
struct FlatTree {
    nodes: Vec<LabelNode>,
    classes: usize,
}

impl FlatTree {
    fn label(&self, row: ArrayView1<f64>) -> u32 {
        let mut at = 0;
        loop {
            match self.nodes[at] {
                LabelNode::Leaf(label) => return label,
                LabelNode::Split { feature, threshold, otherwise } => {
                    at = if row[feature] < threshold { at + 1 } else { otherwise };
                }
            }
        }
    }
}

impl Model for FlatTree {
    fn predict(&self, x: ArrayView2<f64>, _: &Context) -> Result<Prediction> {
        Ok(decided(x.rows().into_iter().map(|row| self.label(row)).collect(), self.classes))
    }

    fn stored(&self) -> Result<StoredModel> {
        Ok(stored::Model::LabelTree(stored::LabelTree(self.nodes.clone())).into())
    }
}

impl Load for stored::LabelTree {
    fn load(self, Dimensions { features, classes }: Dimensions) -> Result<Box<dyn Model>> {
        let nodes = self.0;
        let fits = |(at, node): (usize, &LabelNode)| match *node {
            LabelNode::Leaf(label) => (label as usize) < classes,
            LabelNode::Split { feature, otherwise, .. } => {
                feature < features && (at + 2..nodes.len()).contains(&otherwise)
            }
        };
        require(!nodes.is_empty() && nodes.iter().enumerate().all(fits), "a tree")?;
        Ok(Box::new(FlatTree { nodes, classes }))
    }
}
