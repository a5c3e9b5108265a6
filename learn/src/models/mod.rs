//! The registry: every family of classifiers.

mod boosting;
mod forest;
mod hgb;
mod knn;
mod logistic;
mod majority;
mod nb;
mod perceptron;
mod svm;
mod tree;

use crate::Family;
pub(crate) use knn::nearest_others;

pub fn families() -> &'static [&'static Family] {
    FAMILIES
}

#[rustfmt::skip]
const FAMILIES: &[&Family] = &[
    &knn::FAMILY,
    &nb::FAMILY,
    &forest::FAMILY,
    &boosting::FAMILY,
    &svm::LINEAR,
    &svm::RBF,
    &svm::POLY,
    &majority::FAMILY,
    &tree::FAMILY,
    &logistic::FAMILY,
    &perceptron::FAMILY,
    &hgb::FAMILY,
];
