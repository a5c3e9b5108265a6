//! What linear and quadratic discriminant analysis share: the moments of each class, shrinkage, and
//! the algebra of covariance matrices.

mod classes;
mod matrix;
mod shrinkage;

pub(crate) use classes::{Class, Classes};
pub(crate) use matrix::{Block, Cholesky, Triangle};
pub(crate) use shrinkage::Shrinkage;
