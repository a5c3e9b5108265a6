//! The three support vector machines. Their solvers are in [`crate::svm`].

use crate::svm::{Svm, search};
use crate::{Family, Param, Value};

pub(super) const LINEAR: Family = Family {
    name: "svm_linear",
    summary: "Support vector machine with a linear kernel",
    params: &[C, TOL, MAX_ITER, Param::CLASS_WEIGHT, Param::ENGINE],
    steps: &[],
    numerics: 1,
    build: |params| Ok(Box::new(Svm::linear(params)?)),
    shortcut: Some(|folds, candidates, context| search(Svm::linear, folds, candidates, context)),
};

pub(super) const RBF: Family = Family {
    name: "svm_rbf",
    summary: "Support vector machine with a Gaussian kernel",
    params: &[C, GAMMA, TOL, MAX_ITER, Param::CLASS_WEIGHT, Param::ENGINE],
    steps: &[],
    numerics: 1,
    build: |params| Ok(Box::new(Svm::rbf(params)?)),
    shortcut: Some(|folds, candidates, context| search(Svm::rbf, folds, candidates, context)),
};

pub(super) const POLY: Family = Family {
    name: "svm_poly",
    summary: "Support vector machine with a polynomial kernel",
    params: &[C, GAMMA, DEGREE, COEF0, TOL, MAX_ITER, Param::CLASS_WEIGHT, Param::ENGINE],
    steps: &[],
    numerics: 1,
    build: |params| Ok(Box::new(Svm::polynomial(params)?)),
    shortcut: Some(|folds, candidates, context| {
        search(Svm::polynomial, folds, candidates, context)
    }),
};

const C: Param =
    Param { name: "C", default: Value::Float(1.0), help: "The cost of a point inside the margin" };
const GAMMA: Param = Param {
    name: "gamma",
    default: Value::text("scale"),
    help: "The kernel's coefficient: a number, \"scale\" for 1 / (features × variance), or \"auto\" for 1 / features",
};
const DEGREE: Param =
    Param { name: "degree", default: Value::Int(3), help: "The polynomial's degree" };
const COEF0: Param =
    Param { name: "coef0", default: Value::Float(0.0), help: "The constant inside the polynomial" };
const TOL: Param = Param {
    name: "tol",
    default: Value::Float(1e-3),
    help: "Where SMO stops; the interior-point solver always goes to a relative gap of 1e-8",
};
const MAX_ITER: Param = Param {
    name: "max_iter",
    default: Value::Int(-1),
    help: "The most steps for a pair of classes; -1 leaves it to the solver",
};
