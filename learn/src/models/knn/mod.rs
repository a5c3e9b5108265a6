//! k nearest neighbours: the k training rows nearest to a point vote on its class. Of rows equally
//! far, the earlier is nearer.

mod grid;
mod scan;
mod search;
mod sieve;

use ndarray::{Array2, ArrayView2};
use search::{Neighbour, Search};

use crate::simd::Points;
use crate::stored::{self, Dimensions, Load, Metric, StoredModel, VoteWeights, require, table};
use crate::{
    Context, Error, Family, Learner, Model, Param, Prediction, Result, Seed, Training, Value,
};

pub(super) const FAMILY: Family = Family {
    name: "knn",
    summary: "A vote among the nearest training rows",
    params: &[
        Param { name: "n_neighbors", default: Value::Int(7), help: "How many rows vote" },
        Param {
            name: "metric",
            default: Value::text("manhattan"),
            help: "\"manhattan\" or \"euclidean\"",
        },
        Param {
            name: "weights",
            default: Value::text("distance"),
            help: "\"distance\" weighs a vote by 1 / distance; \"uniform\" weighs all alike",
        },
    ],
    steps: &[],
    numerics: 1,
    build: |params| {
        Ok(Box::new(Knn {
            k: params.count("n_neighbors", 1, MOST_NEIGHBOURS)?,
            metric: params.choice(
                "metric",
                &[("manhattan", Metric::Manhattan), ("euclidean", Metric::Euclidean)],
            )?,
            weights: params.choice(
                "weights",
                &[("distance", VoteWeights::Distance), ("uniform", VoteWeights::Uniform)],
            )?,
        }))
    },
    shortcut: None,
};

const MOST_NEIGHBOURS: usize = 100_000;

/// Up to this size, no sum of squared differences overflows.
const LARGEST_VALUE: f64 = 1e150;

#[derive(Clone, Copy)]
struct Knn {
    k: usize,
    metric: Metric,
    weights: VoteWeights,
}

impl Metric {
    /// What a gap along one feature adds to the sum between two points.
    fn term(self, gap: f64) -> f64 {
        match self {
            Self::Manhattan => gap.abs(),
            Self::Euclidean => gap * gap,
        }
    }

    fn sum<'a>(
        self,
        a: impl IntoIterator<Item = &'a f64>,
        b: impl IntoIterator<Item = &'a f64>,
    ) -> f64 {
        a.into_iter().zip(b).fold(0.0, |sum, (a, b)| sum + self.term(a - b))
    }

    fn distance(self, sum: f64) -> f64 {
        match self {
            Self::Manhattan => sum,
            Self::Euclidean => sum.sqrt(),
        }
    }

    fn length(self, gaps: impl Iterator<Item = f64>) -> f64 {
        self.distance(gaps.map(|gap| self.term(gap)).sum())
    }
}

impl Learner for Knn {
    fn fit(&self, training: Training, _: Seed, _: &Context) -> Result<Box<dyn Model>> {
        let Training { x, y, classes } = training;
        if y.len() < self.k {
            return Err(Error::Failed(format!(
                "`n_neighbors` is {}, but there are only {} training rows; lower it",
                self.k,
                y.len()
            )));
        }
        check_size(x)?;
        Ok(Box::new(FittedKnn { knn: *self, points: Points::new(x), labels: y.to_vec(), classes }))
    }
}

struct FittedKnn {
    knn: Knn,
    points: Points,
    labels: Vec<u32>,
    classes: usize,
}

impl Model for FittedKnn {
    fn predict(&self, x: ArrayView2<f64>, context: &Context) -> Result<Prediction> {
        check_size(x)?;
        let search = Search { points: &self.points, k: self.knn.k, metric: self.knn.metric };
        let shares = search.run(&Points::new(x), |neighbours| self.vote(neighbours), context)?;
        let shape = (x.nrows(), self.classes);
        Ok(Prediction::most_probable(Array2::from_shape_fn(shape, |(row, class)| {
            shares[row][class]
        })))
    }

    fn stored(&self) -> Result<StoredModel> {
        let Knn { k, metric, weights } = self.knn;
        let (points, labels) = (self.points.view().iter().copied().collect(), self.labels.clone());
        Ok(stored::Model::Neighbours(stored::Neighbours { k, metric, weights, points, labels })
            .into())
    }
}

impl Load for stored::Neighbours {
    fn load(self, Dimensions { features, classes }: Dimensions) -> Result<Box<dyn Model>> {
        let Self { k, metric, weights, points, labels } = self;
        let are_known = labels.iter().all(|&label| (label as usize) < classes);
        let are_small = points.iter().all(|value| value.abs() <= LARGEST_VALUE);
        let are_enough = (1..=labels.len().min(MOST_NEIGHBOURS)).contains(&k);
        require(are_known && are_small && are_enough, "the neighbours")?;
        let points = Points::new(table(points, (labels.len(), features), "the neighbours")?.view());
        Ok(Box::new(FittedKnn { knn: Knn { k, metric, weights }, points, labels, classes }))
    }
}

impl FittedKnn {
    /// Each class's share of the vote. `neighbours` starts with the nearest.
    fn vote(&self, neighbours: &[Neighbour]) -> Vec<f64> {
        // A distance too small to invert counts as 0, and those at 0 take the whole vote.
        let touches = |neighbour: &Neighbour| neighbour.sum < 1e-300;
        let mut shares = vec![0.0; self.classes];
        for neighbour in neighbours {
            shares[self.labels[neighbour.row] as usize] += match self.knn.weights {
                VoteWeights::Uniform => 1.0,
                VoteWeights::Distance if touches(&neighbours[0]) => f64::from(touches(neighbour)),
                VoteWeights::Distance => 1.0 / self.knn.metric.distance(neighbour.sum),
            };
        }
        let total: f64 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= total);
        shares
    }
}

/// For each of more than `k` rows, the `k` others that are nearest by Euclidean distance.
pub(crate) fn nearest_others(
    x: ArrayView2<f64>,
    k: usize,
    context: &Context,
) -> Result<Vec<Vec<usize>>> {
    check_size(x)?;
    let points = &Points::new(x);
    let rows =
        |found: &[Neighbour]| found.iter().map(|neighbour| neighbour.row).collect::<Vec<_>>();
    let mut nearest =
        Search { points, k: k + 1, metric: Metric::Euclidean }.run(points, rows, context)?;
    for (own, rows) in nearest.iter_mut().enumerate() {
        rows.retain(|&row| row != own);
        rows.truncate(k);
    }
    Ok(nearest)
}

fn check_size(x: ArrayView2<f64>) -> Result<()> {
    match x.iter().find(|value| value.abs() > LARGEST_VALUE) {
        Some(value) => Err(Error::Failed(format!(
            "{value:e} is too large to take distances; scale the features"
        ))),
        None => Ok(()),
    }
}
