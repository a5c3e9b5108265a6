//! The Bayes error of two normal classes in a plane, ∫∫ min(π₀·p₀, π₁·p₁), in microseconds.
//!
//! An affine map, which leaves the error as it is, makes the first class standard and the second
//! one's axes independent. Along one axis the boundary is then the roots of a quadratic, and the
//! integral is in closed form. Along the other it is taken by Gauss-Legendre quadrature, in pieces
//! that end where those roots vanish.

use std::f64::consts::{SQRT_2, TAU};

use super::density::Component;
use super::matrix::{dot, solve_lower};

/// Less than 10⁻⁷ of a normal distribution lies beyond this many standard deviations.
const REACH: f64 = 5.5;

/// The positive nodes of the 12-point Gauss-Legendre rule on [−1, 1], with their weights.
const GAUSS_LEGENDRE: [(f64, f64); 6] = [
    (0.1252334085114689, 0.2491470458134027),
    (0.3678314989981802, 0.2334925365383546),
    (0.5873179542866175, 0.20316742672306573),
    (0.7699026741943047, 0.16007832854334642),
    (0.9041172563704748, 0.10693932599531907),
    (0.9815606342467192, 0.04717533638651141),
];

pub(super) struct NormalPair {
    outer: Marginal,
    inner: Marginal,
}

impl NormalPair {
    pub(super) fn new(first: &Component, second: &Component) -> Self {
        let whitened = |mut vector: [f64; 2]| {
            solve_lower(&first.lower, &mut vector);
            vector
        };
        let mean = whitened([0, 1].map(|i| second.cloud.mean[i] - first.cloud.mean[i]));
        let [u, v] = [0, 1].map(|j| whitened([second.lower[j], second.lower[2 + j]]));
        let covariance = |i: usize, j: usize| u[i] * u[j] + v[i] * v[j];
        let angle = libm::atan2(2.0 * covariance(0, 1), covariance(0, 0) - covariance(1, 1)) / 2.0;
        let (sin, cos) = libm::sincos(angle);
        let [a, b] = [[cos, sin], [-sin, cos]].map(|axis| Marginal {
            mean: dot(&axis, &mean),
            deviation: libm::hypot(dot(&axis, &u), dot(&axis, &v)),
        });
        // The integrand is smoothest along the axis that tells the classes apart least.
        let (outer, inner) = if a.separation() < b.separation() { (a, b) } else { (b, a) };
        Self { outer, inner }
    }

    /// The error when the second class has the probability `prior`.
    pub(super) fn error(&self, prior: f64) -> f64 {
        let Marginal { mean, deviation } = self.outer;
        let low = (mean - REACH * deviation).max(-REACH);
        let high = (mean + REACH * deviation).min(REACH);
        if low >= high {
            return 0.0;
        }
        let outer = self.outer.log_ratio().plus(libm::log(prior / (1.0 - prior)));
        let inner = self.inner.log_ratio();
        let slice = |x: f64| {
            let log_odds = outer.at(x);
            let [taken, missed] = self.inner.mistakes(inner.plus(log_odds));
            let z = (x - mean) / deviation;
            // A density that would be multiplied by 0 need not be found.
            let bell =
                |z: f64, share: f64| if share == 0.0 { 0.0 } else { libm::exp(-z * z / 2.0) };
            (1.0 - prior) * bell(x, taken) * taken + prior * bell(z, missed) / deviation * missed
        };
        let [from, to] = outer.plus(inner.extreme()).roots().unwrap_or([low; 2]);
        let mut ends = [low, high, (low + high) / 2.0, from, to].map(|x| x.max(low).min(high));
        ends.sort_by(f64::total_cmp);
        let pieces = ends.windows(2).filter(|ends| ends[0] < ends[1]);
        pieces.map(|ends| integrate(slice, ends[0], ends[1])).sum::<f64>() / TAU.sqrt()
    }
}

fn integrate(f: impl Fn(f64) -> f64, from: f64, to: f64) -> f64 {
    let (middle, half) = ((from + to) / 2.0, (to - from) / 2.0);
    let term = |&(x, weight): &(f64, f64)| weight * (f(middle - half * x) + f(middle + half * x));
    half * GAUSS_LEGENDRE.iter().map(term).sum::<f64>()
}

/// The second class along an axis on which the first is standard normal.
#[derive(Clone, Copy)]
struct Marginal {
    mean: f64,
    deviation: f64,
}

impl Marginal {
    /// Four times the Bhattacharyya distance between the classes.
    fn separation(self) -> f64 {
        let pooled = 1.0 + self.deviation * self.deviation;
        self.mean * self.mean / pooled + 2.0 * libm::log(pooled / (2.0 * self.deviation))
    }

    /// log(p₁/p₀).
    fn log_ratio(self) -> Quadratic {
        let precision = 1.0 / (self.deviation * self.deviation);
        Quadratic {
            a: (1.0 - precision) / 2.0,
            b: self.mean * precision,
            c: -self.mean * self.mean * precision / 2.0 - libm::log(self.deviation),
        }
    }

    /// The share of each class on the wrong side, if the second is chosen where `log_odds` > 0.
    fn mistakes(self, log_odds: Quadratic) -> [f64; 2] {
        let Some(roots) = log_odds.roots() else {
            return if log_odds.c > 0.0 { [1.0, 0.0] } else { [0.0, 1.0] };
        };
        let between = |[low, high]: [f64; 2]| normal_cdf(high) - normal_cdf(low);
        let first = between(roots);
        let second = between(roots.map(|x| (x - self.mean) / self.deviation));
        if log_odds.a < 0.0 { [first, 1.0 - second] } else { [1.0 - first, second] }
    }
}

fn normal_cdf(x: f64) -> f64 {
    // The tails cost most to evaluate, and are below rounding error.
    if x.abs() > 8.5 { f64::from(x > 0.0) } else { libm::erfc(-x / SQRT_2) / 2.0 }
}

/// a·x² + b·x + c.
#[derive(Clone, Copy)]
struct Quadratic {
    a: f64,
    b: f64,
    c: f64,
}

impl Quadratic {
    fn at(self, x: f64) -> f64 {
        (self.a * x + self.b) * x + self.c
    }

    fn plus(self, constant: f64) -> Self {
        Self { c: self.c + constant, ..self }
    }

    fn extreme(self) -> f64 {
        self.c - self.b * self.b / (4.0 * self.a)
    }

    /// In ascending order, without cancellation. A line has one of them at infinity.
    fn roots(self) -> Option<[f64; 2]> {
        let discriminant = self.b * self.b - 4.0 * self.a * self.c;
        (discriminant > 0.0).then(|| {
            let q = -(self.b + discriminant.sqrt().copysign(self.b)) / 2.0;
            let (one, other) = (q / self.a, self.c / q);
            [one.min(other), one.max(other)]
        })
    }
}
