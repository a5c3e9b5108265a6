//! The machine behind a result.

/// What is recorded of each worker, since times from unlike machines do not compare.
#[derive(Clone, Debug, PartialEq)]
pub struct Machine {
    pub name: String,
    pub host: String,
    pub cpu: String,
    pub threads: u32,
    pub version: String,
}
