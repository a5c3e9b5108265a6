//! The R-value (Oh, 2011): the share of points with more than 3 of their 7 nearest neighbours in
//! another class.
//!
//! That is so exactly when a point's fourth nearest stranger is nearer than its fourth nearest
//! classmate. Where the two are equally far the point counts half, so that the order of the rows
//! never matters.

use linfa_nn::distance::L2Dist;
use linfa_nn::{KdTree, NearestNeighbour};
use ndarray::{ArrayView1, ArrayView2, Axis};

use crate::stop::{Stopped, check};

const NEIGHBOURS: usize = 7;
const MAJORITY: usize = 4;

/// Comparing all pairs takes rows² × columns steps. Past this many, it would take minutes.
const MAX_STEPS: f64 = 1e11;

/// `None` with fewer than eight rows, a missing value, or too many rows in too many dimensions.
pub fn r_value(x: ArrayView2<f64>, y: &[u32]) -> Option<f64> {
    let (rows, columns) = x.dim();
    // The bound also refuses NaN, and keeps squared distances finite.
    if rows <= NEIGHBOURS || columns == 0 || !x.iter().all(|value| value.abs() < 1e150) {
        return None;
    }
    // A k-d tree prunes well only when there are many more rows than orthants.
    let hidden = if columns <= 10 && rows >= 500 << columns {
        by_tree(x, y)?
    } else if rows as f64 * x.len() as f64 <= MAX_STEPS {
        by_all_pairs(x, y)
    } else {
        return None;
    };
    Some(hidden / rows as f64)
}

/// [`r_value`], given up once `should_stop` returns true.
pub fn r_value_until(
    features: ArrayView2<f64>,
    labels: &[u32],
    should_stop: &dyn Fn() -> bool,
) -> Result<Option<f64>, Stopped> {
    check(should_stop)?;
    Ok(r_value(features, labels))
}

/// How much a point counts, from the squared distances to its class (itself included) and the rest.
fn hiddenness(own_class: &[f64], strangers: [&[f64]; 2]) -> f64 {
    let radius = fifth_smallest(own_class);
    let (mut inside, mut within) = (0, 0);
    for part in strangers {
        inside += part.iter().filter(|&&distance| distance < radius).count();
        within += part.iter().filter(|&&distance| distance <= radius).count();
    }
    (f64::from(inside >= MAJORITY) + f64::from(within >= MAJORITY)) / 2.0
}

fn fifth_smallest(values: &[f64]) -> f64 {
    let mut smallest = [f64::INFINITY; MAJORITY + 1];
    for &(mut value) in values {
        if value < smallest[MAJORITY] {
            for kept in &mut smallest {
                (*kept, value) = (kept.min(value), kept.max(value));
            }
        }
    }
    smallest[MAJORITY]
}

fn by_all_pairs(x: ArrayView2<f64>, y: &[u32]) -> f64 {
    // Column by column and class by class, every loop below runs over one contiguous slice.
    let mut order: Vec<usize> = (0..y.len()).collect();
    order.sort_unstable_by_key(|&row| y[row]);
    let mut columns = Vec::with_capacity(x.len());
    for column in x.columns() {
        columns.extend(order.iter().map(|&row| column[row]));
    }
    let mut distances = vec![0.0; y.len()];
    let (mut hidden, mut start) = (0.0, 0);
    for class in order.chunk_by(|&a, &b| y[a] == y[b]) {
        let end = start + class.len();
        for point in start..end {
            distances.fill(0.0);
            for column in columns.chunks_exact(y.len()) {
                let centre = column[point];
                for (distance, value) in distances.iter_mut().zip(column) {
                    *distance += (value - centre) * (value - centre);
                }
            }
            hidden += hiddenness(&distances[start..end], [&distances[..start], &distances[end..]]);
        }
        start = end;
    }
    hidden
}

fn by_tree(x: ArrayView2<f64>, y: &[u32]) -> Option<f64> {
    // The tree is built by insertion, so sorted rows would make it a list.
    let mut order: Vec<usize> = (0..y.len()).collect();
    order.sort_unstable_by_key(|row| row.reverse_bits());
    let scattered = x.select(Axis(0), &order);
    let scattered = scattered.as_standard_layout();
    let tree = KdTree.from_batch(&scattered, L2Dist).ok()?;
    let (mut own_class, mut strangers, mut hidden) = (Vec::new(), Vec::new(), 0.0);
    for (point, &row) in scattered.outer_iter().zip(&order) {
        // The point, its neighbours, and as many more as it takes to see past a tie.
        let mut wanted = NEIGHBOURS + 2;
        loop {
            let found = tree.k_nearest(point, wanted).ok()?;
            own_class.clear();
            strangers.clear();
            for (other, index) in &found {
                let side = if y[order[*index]] == y[row] { &mut own_class } else { &mut strangers };
                side.push(squared_distance(point, *other));
            }
            let distance = |rank: usize| squared_distance(point, found[rank].0);
            if found.len() < wanted || distance(NEIGHBOURS) < distance(wanted - 1) {
                break;
            }
            wanted *= 8;
        }
        hidden += hiddenness(&own_class, [&strangers, &[]]);
    }
    Some(hidden)
}

fn squared_distance(a: ArrayView1<f64>, b: ArrayView1<f64>) -> f64 {
    a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + (a - b) * (a - b))
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;
    use crate::{Dataset, Population, Recipe};

    fn sample(seed: u64) -> Dataset {
        let (classes, dimensions) = (2 + seed as usize % 3, 2 + seed as usize % 2);
        let recipe = Recipe {
            points: 120,
            classes,
            dimensions,
            noise: 15.0,
            unbal: 0.5,
            ..Recipe::default()
        };
        Population::new(&recipe, seed).sample()
    }

    #[test]
    fn it_is_the_share_of_points_outvoted_by_their_seven_nearest() {
        for Dataset { features: x, labels: y, .. } in (0..6).map(sample) {
            let outvoted = (0..y.len()).filter(|&i| {
                let mut others: Vec<_> = (0..y.len()).filter(|&j| j != i).collect();
                others.sort_by_cached_key(|&j| squared_distance(x.row(i), x.row(j)).to_bits());
                others[..7].iter().filter(|&&j| y[j] != y[i]).count() > 3
            });
            assert_eq!(r_value(x.view(), &y), Some(outvoted.count() as f64 / 120.0));
        }
    }

    #[test]
    fn the_tree_and_all_pairs_agree_even_on_ties() {
        for Dataset { features, labels, .. } in (0..6).map(sample) {
            for x in [features.mapv(|value| (value / 20.0).round()), features] {
                assert_eq!(by_tree(x.view(), &labels), Some(by_all_pairs(x.view(), &labels)));
            }
        }
    }

    #[test]
    fn classes_at_one_spot_overlap_fully() {
        let y: Vec<u32> = (0..20).map(|row| row % 2).collect();
        assert_eq!(r_value(Array2::zeros((20, 2)).view(), &y), Some(0.5));
    }

    #[test]
    fn it_is_undefined_with_too_few_rows_or_a_missing_value() {
        assert_eq!(r_value(Array2::zeros((7, 2)).view(), &[0; 7]), None);
        assert_eq!(r_value(Array2::from_elem((9, 2), f64::NAN).view(), &[0; 9]), None);
    }
}
