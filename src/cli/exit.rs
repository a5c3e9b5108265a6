//! Exit codes: 0 done, 1 an error or failed tasks, 2 bad usage or campaign, 128 + a signal.

use std::io;
use std::process::ExitCode;

use bakeoff::{CampaignError, Error, StoreError};
use bakeoff_coordinator::ListenError;
use bakeoff_worker::ConnectError;

use crate::cli::input;

/// The user asked for something that cannot be done, and the text says what would work.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Usage(pub(crate) String);

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub(crate) struct Interrupted {
    pub(crate) signal: u8,
    pub(crate) message: String,
}

pub(crate) fn code(result: anyhow::Result<()>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    if error.chain().any(is_closed_pipe) {
        return ExitCode::SUCCESS;
    }
    if let Some(interrupted) = error.downcast_ref::<Interrupted>() {
        tracing::warn!("{interrupted}");
        return ExitCode::from(128 + interrupted.signal);
    }
    tracing::error!("{error:#}{}", error.downcast_ref().and_then(hint).unwrap_or_default());
    ExitCode::from(if is_usage(&error) { 2 } else { 1 })
}

/// What the command line adds to the library's message.
fn hint(error: &Error) -> Option<String> {
    let hint = match error {
        Error::Database {
            cause: StoreError::Missing(path) | StoreError::Foreign(path), ..
        } => {
            return input::database_named_like(path).map(|name| format!(". Did you mean {name}?"));
        }
        Error::Database { cause: StoreError::Locked(_), .. } => " with --db",
        Error::NothingSelected(_) => "; widen or drop --where",
        Error::NotReproduced { .. } => "; `bakeoff verify` looks for more",
        Error::WhichFile(files) if !files.is_empty() => ", with --source",
        Error::NothingToChoose(_) => "; a Python model is fitted only if --model names it",
        Error::NeedsPython(_) => "; if you trust its author, pass --allow-python",
        _ => return None,
    };
    Some(hint.to_owned())
}

fn is_usage(error: &anyhow::Error) -> bool {
    error.is::<Usage>()
        || error.is::<CampaignError>()
        || error.is::<ConnectError>()
        || matches!(error.downcast_ref(), Some(ListenError::NeedsToken(_)))
        || matches!(
            error.downcast_ref(),
            Some(
                Error::Database { cause: StoreError::Filter { .. }, .. }
                    | Error::Campaign(_)
                    | Error::NothingSelected(_)
                    | Error::Scoring(_)
                    | Error::PythonNotAllowed { .. }
                    | Error::UnknownModel(_)
                    | Error::UnknownSource(_)
                    | Error::WhichFile(_)
                    | Error::CannotFitFor(_)
                    | Error::NoSchema(_)
                    | Error::NeedsPython(_)
            )
        )
}

fn is_closed_pipe(error: &(dyn std::error::Error + 'static)) -> bool {
    let kind = match (
        error.downcast_ref::<csv::Error>().map(csv::Error::kind),
        error.downcast_ref::<serde_json::Error>(),
    ) {
        (Some(csv::ErrorKind::Io(error)), _) => Some(error.kind()),
        (_, Some(error)) => error.io_error_kind(),
        _ => error.downcast_ref::<io::Error>().map(io::Error::kind),
    };
    kind == Some(io::ErrorKind::BrokenPipe)
}
