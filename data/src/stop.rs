//! Giving up a long computation when the caller asks.

/// A computation ended without its result, because its `should_stop` returned true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("stopped before it was finished")]
pub struct Stopped;

pub(crate) fn check(should_stop: &dyn Fn() -> bool) -> Result<(), Stopped> {
    if should_stop() { Err(Stopped) } else { Ok(()) }
}
