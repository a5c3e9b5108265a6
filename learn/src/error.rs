//! Why a fit or a prediction gave no answer.

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("cancelled")]
    Cancelled,
    #[error("the task ran past its time limit")]
    TimedOut,
    #[error(transparent)]
    Param(#[from] crate::ParamError),
    /// The learner cannot handle this data; the text says why.
    #[error("{0}")]
    Failed(String),
}

impl Error {
    /// A failure whose cause is another library's error.
    pub fn failed(cause: impl std::fmt::Display) -> Self {
        Self::Failed(cause.to_string())
    }
}
