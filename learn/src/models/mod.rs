//! The registry: every family of classifiers.

mod boosting;
mod forest;
mod majority;
mod tree;

use crate::Family;

pub fn families() -> &'static [&'static Family] {
    FAMILIES
}

#[rustfmt::skip]
const FAMILIES: &[&Family] = &[
    &forest::FAMILY,
    &boosting::FAMILY,
    &majority::FAMILY,
    &tree::FAMILY,
];
