//! Giving up a long computation when the caller asks.

/// A computation ended without its result, because its `should_stop` returned true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("stopped before it was finished")]
#[doc(hidden)]
pub struct Stopped;

pub(crate) fn check(should_stop: &dyn Fn() -> bool) -> Result<(), Stopped> {
    if should_stop() { Err(Stopped) } else { Ok(()) }
}

/// Runs a computation that could be stopped, without ever stopping it.
pub(crate) fn to_the_end<T>(job: impl FnOnce(&dyn Fn() -> bool) -> Result<T, Stopped>) -> T {
    job(&|| false).expect("nothing asks it to stop")
}
