//! Which rows train and which test.

/// Row numbers on each side of one fold, ascending.
#[derive(Clone, Debug, PartialEq)]
pub struct Split {
    pub train: Vec<usize>,
    pub test: Vec<usize>,
}
