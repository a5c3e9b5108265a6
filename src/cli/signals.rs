//! SIGINT and SIGTERM: the first asks for an orderly stop, and a second exits at once.

use std::sync::{Arc, OnceLock};

use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::cli::exit::Interrupted;

pub(crate) struct Signals {
    pub(crate) stop: CancellationToken,
    received: Arc<OnceLock<u8>>,
}

impl Signals {
    pub(crate) fn watch() -> std::io::Result<Self> {
        let signals = Self { stop: CancellationToken::new(), received: Arc::default() };
        for kind in [SignalKind::interrupt(), SignalKind::terminate()] {
            let (mut arrivals, stop, received) =
                (signal(kind)?, signals.stop.clone(), signals.received.clone());
            tokio::spawn(async move {
                while arrivals.recv().await.is_some() {
                    if received.set(kind.as_raw_value() as u8).is_err() {
                        std::process::exit(128 + kind.as_raw_value());
                    }
                    stop.cancel();
                }
            });
        }
        // With a handler, a file-size limit is a failed write like any other, and not sudden death.
        drop(signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?);
        Ok(signals)
    }

    pub(crate) fn interrupted(&self, message: String) -> Interrupted {
        Interrupted { signal: self.received.get().copied().unwrap_or_default(), message }
    }
}

/// Runs `main`, and returns without waiting for tasks that are still winding down.
pub(crate) fn block_on<T>(
    main: impl AsyncFnOnce(Signals) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(async { main(Signals::watch()?).await });
    runtime.shutdown_background();
    result
}
