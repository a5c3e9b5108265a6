//! The registry: every family of classifiers.

mod majority;

use crate::Family;

#[rustfmt::skip]
pub(crate) const FAMILIES: &[&Family] = &[
    &majority::FAMILY,
];
