//! The registry: every family of classifiers.

mod majority;

use crate::Family;

pub fn families() -> &'static [&'static Family] {
    FAMILIES
}

#[rustfmt::skip]
const FAMILIES: &[&Family] = &[
    &majority::FAMILY,
];
