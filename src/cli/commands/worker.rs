//! `bakeoff worker`: runs a remote coordinator's tasks.

use std::path::PathBuf;
use std::time::Duration;

use bakeoff_worker::{Exit, Options};

use crate::cli::flags::{Jobs, Python, TokenFile, duration};
use crate::cli::signals;

/// Docker sends SIGKILL ten seconds after SIGTERM.
const GRACE: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The coordinator, as http://HOST:PORT or https://HOST:PORT
    #[arg(long, env = "BAKEOFF_CONNECT", value_name = "URL")]
    connect: String,
    #[command(flatten)]
    jobs: Jobs,
    /// What to call this worker in results [default: the host's name and a random suffix]
    #[arg(long, env = "BAKEOFF_NAME")]
    name: Option<String>,
    /// Take Python models too, which runs whatever code the coordinator sends
    #[arg(long, env = "BAKEOFF_ALLOW_PYTHON", value_parser = clap::builder::BoolishValueParser::new())]
    allow_python: bool,
    #[command(flatten)]
    python: Python,
    #[command(flatten)]
    token_file: TokenFile,
    /// Use TLS, and trust this PEM certificate
    #[arg(long, env = "BAKEOFF_TLS_CA", value_name = "FILE", help_heading = "Cluster")]
    tls_ca: Option<PathBuf>,
    /// Exit with an error after this long without a coordinator
    #[arg(long, env = "BAKEOFF_GIVE_UP_AFTER", value_name = "TIME", default_value = "10m", value_parser = duration, help_heading = "Cluster")]
    give_up_after: Duration,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let tls = args.tls_ca.as_deref().map(bakeoff_proto::client_tls).transpose()?;
    let options = Options {
        threads: args.jobs.threads(),
        name: args.name,
        token: args.token_file.token()?,
        python: args.allow_python.then_some(args.python.python),
        give_up_after: args.give_up_after,
        grace: GRACE,
    };
    signals::block_on(async |signals| {
        let channel = bakeoff_worker::channel(&args.connect, tls)?;
        let noun = if options.threads.get() == 1 { "thread" } else { "threads" };
        tracing::info!("working for {} with {} {noun}", args.connect, options.threads);
        match bakeoff_worker::work(channel, options, signals.stop.clone()).await? {
            Exit::Done => tracing::info!("the campaign is done"),
            Exit::Stopped => {
                return Err(signals
                    .interrupted("interrupted; other workers will take this one's tasks".to_owned())
                    .into());
            }
        }
        Ok(())
    })
}
