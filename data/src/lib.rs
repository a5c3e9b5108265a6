//! Data sets: the generator, the overlap measure and the file readers.

mod dataset;
mod recipe;

pub use dataset::{Column, Dataset};
pub use recipe::Recipe;
