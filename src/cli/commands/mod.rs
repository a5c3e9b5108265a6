//! One module per command, each with its `Args` and its `run`.

pub(crate) mod compare;
pub(crate) mod completions;
pub(crate) mod coordinator;
pub(crate) mod dataset;
pub(crate) mod export;
pub(crate) mod extract;
pub(crate) mod fit;
pub(crate) mod init;
pub(crate) mod inspect;
pub(crate) mod man;
pub(crate) mod merge;
pub(crate) mod models;
pub(crate) mod plan;
pub(crate) mod predict;
pub(crate) mod predictions;
pub(crate) mod report;
pub(crate) mod run;
pub(crate) mod skew;
pub(crate) mod status;
pub(crate) mod verify;
pub(crate) mod worker;
