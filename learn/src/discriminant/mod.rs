//! What linear and quadratic discriminant analysis share: the moments of each class, shrinkage, and
//! the algebra of covariance matrices.

mod cholesky;
mod classes;
mod matrix;
mod search;
mod shrinkage;

pub(crate) use cholesky::{Cholesky, Lanes};
pub(crate) use classes::{Class, Classes};
use matrix::Block;
pub(crate) use matrix::Triangle;
pub(crate) use search::search;
pub(crate) use shrinkage::Shrinkage;
