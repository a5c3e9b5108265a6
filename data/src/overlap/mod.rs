//! The R-value (Oh, 2011): the share of points with more than 3 of their 7 nearest neighbours in
//! another class.
//!
//! That is so exactly when a point's fourth nearest stranger is nearer than its fourth nearest
//! classmate. Where the two are equally far the point counts half, so that the order of the rows
//! never matters.

mod search;
#[cfg(test)]
mod tests;
mod tree;

use ndarray::ArrayView2;

use self::search::Search;
use self::tree::KdTree;
use crate::lanes::{LANES, Lanes, set_lane};
use crate::stop::{Stopped, to_the_end};

const NEIGHBOURS: usize = 7;
const MAJORITY: usize = 4;

/// Where a k-d tree prunes nothing, a search takes rows² × columns steps. This many are allowed.
const MAX_STEPS: f64 = 1e11;

/// `None` with fewer than eight rows, a missing value, or too many rows in too many dimensions.
pub fn r_value(x: ArrayView2<f64>, y: &[u32]) -> Option<f64> {
    to_the_end(|should_stop| r_value_until(x, y, should_stop))
}

/// [`r_value`], given up once `should_stop` returns true.
#[doc(hidden)]
pub fn r_value_until(
    features: ArrayView2<f64>,
    labels: &[u32],
    should_stop: &dyn Fn() -> bool,
) -> Result<Option<f64>, Stopped> {
    if !is_measurable(features) {
        return Ok(None);
    }
    let (rows, columns) = features.dim();
    let mut by_class: Vec<usize> = (0..rows).collect();
    by_class.sort_by_key(|&row| labels[row]);
    let trees = by_class
        .chunk_by(|&a, &b| labels[a] == labels[b])
        .map(|class| KdTree::new(features, class, should_stop))
        .collect::<Result<Vec<_>, _>>()?;
    let mut panel = vec![Lanes::ZERO; columns];
    let mut hidden = 0.0;
    for (class, tree) in trees.iter().enumerate() {
        for leaf in tree.leaves() {
            // Lanes to spare repeat a point, which adds nothing to the search.
            for (lane, point) in leaf.clone().cycle().take(LANES).enumerate() {
                set_lane(&mut panel, lane, point);
            }
            hidden += hiddenness(&panel, class, &trees, should_stop)?.take(leaf.len()).sum::<f64>();
        }
    }
    Ok(Some(hidden / rows as f64))
}

/// Whether a table is small enough for [`r_value`]. If not, neither is one with more columns.
#[doc(hidden)]
pub fn r_value_is_affordable(rows: usize, columns: usize) -> bool {
    // A k-d tree is sure to prune well only when there are many more rows than orthants.
    let prunes = columns <= 10 && rows >= 500 << columns;
    prunes || rows as f64 * (rows * columns) as f64 <= MAX_STEPS
}

fn is_measurable(features: ArrayView2<f64>) -> bool {
    let (rows, columns) = features.dim();
    rows > NEIGHBOURS
        && columns > 0
        && r_value_is_affordable(rows, columns)
        // The bound also refuses NaN, and keeps squared distances finite.
        && features.iter().all(|value| value.abs() < 1e150)
}

/// How much each point of a panel counts. All of them are in `trees[class]`.
fn hiddenness(
    panel: &[Lanes],
    class: usize,
    trees: &[KdTree],
    should_stop: &dyn Fn() -> bool,
) -> Result<impl Iterator<Item = f64>, Stopped> {
    // Each point also finds itself.
    let mut classmates = Search::<{ MAJORITY + 1 }>::unbounded(panel);
    classmates.visit(&trees[class], should_stop)?;
    let radii = classmates.farthest();
    let mut strangers = Search::<MAJORITY>::within(panel, radii);
    for tree in trees[..class].iter().chain(&trees[class + 1..]) {
        strangers.visit(tree, should_stop)?;
    }
    let distances = strangers.farthest().0.into_iter().zip(radii.0);
    Ok(distances.map(|(far, radius)| (f64::from(far < radius) + f64::from(far <= radius)) / 2.0))
}
