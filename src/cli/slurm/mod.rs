//! `run --slurm N`: keeps N workers in Slurm's queue for as long as the campaign lasts.

mod client;
mod command;
mod fleet;
mod overrun;
mod queue;
mod roster;
mod script;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

pub(crate) use self::fleet::Fleet;
pub(crate) use self::script::Invitation;
use crate::cli::exit::Usage;
use crate::cli::flags::{Cluster, Python, duration};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Slurm")]
pub(crate) struct Slurm {
    /// Keep N workers in Slurm's queue; no task runs here unless --jobs is given too
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=4000))]
    slurm: Option<u32>,
    /// An argument for sbatch, as in --sbatch-arg=--time=30; repeatable
    #[arg(long, value_name = "ARG", requires = "slurm", allow_hyphen_values = true)]
    sbatch_arg: Vec<OsString>,
    /// How long sbatch, squeue or scancel may take to answer
    #[arg(long, env = "BAKEOFF_SLURM_TIMEOUT", value_name = "TIME", default_value = "1m", value_parser = duration)]
    slurm_timeout: Duration,
    /// With --tls-cert, the PEM certificate that those workers trust
    #[arg(long, value_name = "FILE", requires = "slurm", requires = "tls_cert")]
    tls_ca: Option<PathBuf>,
}

impl Slurm {
    /// Also opens `cluster` to the nodes, unless it says where to listen.
    pub(crate) fn request(
        self,
        cluster: &mut Cluster,
        python: &Python,
    ) -> Result<Option<Request>, Usage> {
        let Self { slurm: Some(jobs), sbatch_arg: arguments, slurm_timeout: timeout, tls_ca } =
            self
        else {
            return Ok(None);
        };
        if cluster.tls_cert.is_some() && tls_ca.is_none() {
            let advice =
                "--slurm with --tls-cert needs --tls-ca, the certificate for workers to trust";
            return Err(Usage(advice.to_owned()));
        }
        let listen = cluster.listen.get_or_insert_with(|| "0.0.0.0:0".to_owned()).clone();
        Ok(Some(Request {
            jobs,
            arguments,
            timeout,
            listen,
            tls_ca,
            python: python.python.clone(),
        }))
    }
}

pub(crate) struct Request {
    jobs: u32,
    arguments: Vec<OsString>,
    timeout: Duration,
    listen: String,
    tls_ca: Option<PathBuf>,
    python: PathBuf,
}
