//! The registry: every family of classifiers.

mod boosting;
mod densities;
mod extra_trees;
mod forest;
mod hgb;
mod knn;
mod lda;
mod logistic;
mod majority;
mod mlp;
mod nb;
mod perceptron;
mod qda;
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
    &extra_trees::FAMILY,
    &lda::FAMILY,
    &qda::FAMILY,
    &mlp::FAMILY,
];
