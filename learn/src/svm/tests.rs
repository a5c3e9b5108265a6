//! Each solver and shortcut is held to a plainer way of getting the same answer.

use std::time::Duration;

use ndarray::Array2;

use super::*;
use crate::simd::testing::on_every_instruction_set;
use crate::simd::{dot, padded};
use crate::{Cancel, IdleThreads, Params, PipelineSpec, Prediction, Value};

/// Overlapping clouds, with classes taking turns, times `scale`.
struct Clouds {
    x: Array2<f64>,
    y: Vec<u32>,
    classes: usize,
}

impl Clouds {
    fn new(seed: u64, shape: (usize, usize), classes: usize, scale: f64) -> Self {
        let mut rng = Seed(seed).rng();
        let centres = Array2::from_shape_simple_fn((classes, shape.1), || rng.unit());
        let x = Array2::from_shape_fn(shape, |(row, column)| {
            scale * (centres[[row % classes, column]] + rng.unit() - rng.unit())
        });
        Self { x, y: (0..shape.0).map(|row| (row % classes) as u32).collect(), classes }
    }

    fn training(&self) -> Training<'_> {
        Training { x: self.x.view(), y: &self.y, classes: self.classes }
    }

    fn fit(&self, svm: &Svm) -> Box<dyn Model> {
        svm.fit(self.training(), Seed(0), &Context::default()).unwrap()
    }

    fn predict(&self, model: &dyn Model) -> Prediction {
        model.predict(self.x.view(), &Context::default()).unwrap()
    }
}

/// The defaults of `svm_poly`, whose parameters include the others', with some changes.
fn params(changes: &[(&str, Value)]) -> Params {
    let mut params = PipelineSpec::builtin("svm_poly").unwrap().base_params();
    params.0.extend(changes.iter().map(|(name, value)| (name.to_string(), value.clone())));
    params
}

fn polynomial(c: f64, gamma: f64, degree: i64) -> Svm {
    let changes =
        [("C", Value::Float(c)), ("gamma", Value::Float(gamma)), ("degree", Value::Int(degree))];
    Svm::polynomial(&params(&changes)).unwrap()
}

#[test]
fn smo_meets_the_optimality_conditions_whatever_its_cache_holds() {
    for seed in 0..4 {
        let clouds = Clouds::new(seed, (500, 3), 2, 1.0);
        let gram = Computed::new(Kernel::Rbf { gamma: 2.0 }, Points::new(clouds.x.view()));
        let pair = Pair::new(
            &clouds.y,
            &Vec::from_iter(clouds.y.iter().map(|&label| [30.0, 10.0][label as usize])),
            (0, 1),
        );
        let solve = |capacity| {
            let (cache, context) = (&mut Cache::new(capacity), &Context::default());
            let smo = Smo { tolerance: 1e-3, steps_left: usize::MAX, context };
            smo.solve(&gram, &pair, cache).unwrap()
        };
        let dual = on_every_instruction_set(|| solve(cache::CAPACITY));
        assert_eq!(solve(0), dual);
        assert_eq!(solve(10_000), dual);

        assert!(dual.converged && dual.beta.iter().sum::<f64>().abs() < 1e-9);
        let mut row = vec![0.0; padded(500)];
        for (k, sign) in pair.signs.iter().enumerate() {
            gram.row(k, &mut row);
            let (alpha, margin) =
                (sign * dual.beta[k], sign * (dot(&row[..500], &dual.beta) + dual.bias));
            assert!((0.0..=pair.costs[k]).contains(&alpha));
            assert!(alpha == 0.0 || margin < 1.001, "seed {seed}, row {k}");
            assert!(alpha == pair.costs[k] || margin > 0.999, "seed {seed}, row {k}");
        }
    }
}

#[test]
fn the_interior_point_method_agrees_with_smo() {
    for (seed, degree, gamma) in [(0, 1, 1.0), (1, 2, 1.0), (2, 3, 0.5), (3, 4, 0.3), (4, 2, 1e-3)]
    {
        let clouds = Clouds::new(seed, (90, 2), 2, 1.0);
        let mut svm = polynomial(2.0, gamma, degree);
        svm.tolerance = 1e-10;
        let interior = on_every_instruction_set(|| clouds.predict(&*clouds.fit(&svm)));

        let mut problem = Problem::new(&svm, clouds.training(), Metadata::default()).unwrap();
        problem.explicit_map = None;
        let expansion = problem.expand_by_smo(&Context::default()).unwrap();
        let smo = clouds.predict(&SupportVectors::new(clouds.x.view(), 2, expansion));

        assert_eq!(interior.labels, smo.labels);
        let errors = interior.scores.values() - smo.scores.values();
        assert!(errors.iter().all(|error| error.abs() < 1e-4), "degree {degree}: {errors}");
    }
}

#[test]
fn the_interior_point_method_converges_from_vanishing_to_huge_kernels() {
    let mut rng = Seed(5).rng();
    for case in 0..400 {
        let scale = [1.0, 50.0, 5e3, 1e12][case % 4];
        let clouds = Clouds::new(case as u64, (10 + rng.below(150), 2), 2, scale);
        let (c, gamma) =
            (libm::exp10(3.0 * rng.unit() - 2.0), libm::exp10(11.0 * rng.unit() - 14.0));
        let svm = polynomial(c, gamma, 1 + rng.below(4) as i64);
        assert!(clouds.fit(&svm).converged(), "case {case}");
    }
}

#[test]
fn a_wide_map_falls_back_from_smo_when_the_data_is_unscaled() {
    let clouds = Clouds::new(6, (300, 40), 2, 1e4);
    let mut mixed = clouds.y.clone();
    Seed(6).rng().shuffle(&mut mixed);
    let clouds = Clouds { y: mixed, ..clouds };
    assert!(clouds.fit(&Svm::linear(&params(&[])).unwrap()).converged());
}

#[test]
fn a_vanishing_kernel_gives_the_bits_of_smo_in_linear_time() {
    let (clouds, context) = (Clouds::new(10, (700, 3), 2, 1.0), &Context::default());
    let (mut rng, mut taken) = (Seed(10).rng(), 0);
    for case in 0..60 {
        let gamma = libm::exp10(3.0 * rng.unit() - 8.0);
        let kernel = Kernel::Polynomial(Polynomial { gamma, coef0: 0.0, degree: 3 });
        let cost = |&label| [1.0, 1.0 + f64::from(label), 0.1 + rng.unit()][case % 3];
        let pair = Pair::new(&clouds.y, &Vec::from_iter(clouds.y.iter().map(cost)), (0, 1));
        let smo = Smo { tolerance: 1e-3, steps_left: [usize::MAX, 220][case % 2], context };
        if let Some(dual) = smo.solve_if_vanishing(kernel.bound(clouds.x.view()), &pair) {
            let gram = Computed::new(kernel, Points::new(clouds.x.view()));
            assert_eq!(smo.solve(&gram, &pair, &mut Cache::new(0)), Ok(dual), "case {case}");
            taken += 1;
        }
    }
    assert!((15..45).contains(&taken), "{taken}");
}

#[test]
fn a_solver_that_reaches_its_cap_says_so() {
    let (clouds, capped) =
        (Clouds::new(7, (100, 2), 2, 1.0), params(&[("max_iter", Value::Int(2))]));
    for svm in [Svm::rbf(&capped), Svm::linear(&capped)] {
        assert!(!clouds.fit(&svm.unwrap()).converged());
    }
}

#[test]
fn both_solvers_stop_when_time_is_up() {
    let clouds = Clouds::new(8, (100, 2), 2, 1.0);
    let context = &Context::new(Cancel::default(), Some(Duration::ZERO), IdleThreads::default());
    let pair = Pair::new(&clouds.y, &vec![1.0; clouds.y.len()], (0, 1));
    let gram = Computed::new(Kernel::Rbf { gamma: 1.0 }, Points::new(clouds.x.view()));
    let smo = Smo { tolerance: 1e-3, steps_left: 1000, context };
    assert_eq!(smo.solve(&gram, &pair, &mut Cache::new(0)), Err(Error::TimedOut));
    let features = Polynomial::LINEAR.map(clouds.x.view());
    assert_eq!(Plane::fit(&features, &pair, 100, context).err(), Some(Error::TimedOut));
}

#[test]
fn a_kernel_that_overflows_is_refused_with_advice() {
    let clouds = Clouds::new(9, (20, 2), 2, 1e12);
    let outcome = polynomial(1.0, 1.0, 20).fit(clouds.training(), Seed(0), &Context::default());
    assert!(outcome.err().unwrap().to_string().contains("scale the features"));
}
