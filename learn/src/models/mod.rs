//! The registry: every family of classifiers.

mod boosting;
mod forest;
mod knn;
mod majority;
mod svm;
mod tree;
mod logistic;
mod majority;
mod nb;
mod perceptron;

use crate::Family;

pub fn families() -> &'static [&'static Family] {
    FAMILIES
}

#[rustfmt::skip]
const FAMILIES: &[&Family] = &[
    &knn::FAMILY,
    &forest::FAMILY,
    &boosting::FAMILY,
    &svm::LINEAR,
    &svm::RBF,
    &svm::POLY,
    &majority::FAMILY,
    &tree::FAMILY,
    &nb::FAMILY,
    &majority::FAMILY,
    &logistic::FAMILY,
    &perceptron::FAMILY,
];
