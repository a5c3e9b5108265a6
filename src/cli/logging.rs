//! Logs on standard error: plain lines for people, or JSON for collectors.

use std::fmt;
use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;

use indicatif::{MultiProgress, ProgressBar};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::prelude::*;
use tracing_subscriber::registry::LookupSpan;

use crate::cli::package;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum LogFormat {
    Text,
    Json,
    #[value(hide = true)]
    Package,
}

/// Set when a person is watching.
static BARS: OnceLock<MultiProgress> = OnceLock::new();

pub(crate) fn start(format: LogFormat) {
    let logger = tracing_subscriber::fmt()
        .with_max_level(Level::INFO)
        .log_internal_errors(false)
        .with_writer(|| AboveBars);
    let mut ours = Targets::new().with_target("bakeoff", Level::INFO);
    if format == LogFormat::Package {
        package::serve();
        ours = ours.with_target(package::SHELL_HINT, LevelFilter::OFF);
    }
    match format {
        LogFormat::Text => logger.event_format(Plain).finish().with(ours).init(),
        LogFormat::Json | LogFormat::Package => {
            logger.json().flatten_event(true).with_target(false).finish().with(ours).init()
        }
    }
    if format == LogFormat::Text && io::stderr().is_terminal() {
        BARS.get_or_init(MultiProgress::new);
    }
    let print_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !bakeoff_shared::data::panic_means_damage() {
            print_panic(panic);
        }
    }));
}

/// A bar that log lines will not tear, or `None` where no bar should be drawn.
pub(crate) fn progress_bar(length: u64) -> Option<ProgressBar> {
    BARS.get().map(|bars| bars.add(ProgressBar::new(length)))
}

struct AboveBars;

impl Write for AboveBars {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let write = || io::stderr().write_all(line).map(|()| line.len());
        BARS.get().map_or_else(write, |bars| bars.suspend(write))
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}

struct Plain;

impl<S, N> FormatEvent<S, N> for Plain
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        context: &FmtContext<S, N>,
        mut writer: Writer,
        event: &Event,
    ) -> fmt::Result {
        match *event.metadata().level() {
            Level::ERROR => writer.write_str("error: ")?,
            Level::WARN => writer.write_str("warning: ")?,
            _ => {}
        }
        let mut message = String::new();
        context.format_fields(Writer::new(&mut message), event)?;
        writeln!(writer, "{}", crate::cli::output::printable(&message))
    }
}
