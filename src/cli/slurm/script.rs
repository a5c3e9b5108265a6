//! The batch script. It holds the token, so it goes to `sbatch` on standard input, and from there
//! to places that only the job's owner and Slurm's administrators can read.

use std::ffi::OsString;
use std::net::SocketAddr;

use anyhow::Context;
use bakeoff_proto::Token;

use super::Request;
use super::queue::JobId;

const NAME_PREFIX: &str = "slurm-";
/// Jobs inherit the coordinator's variables, and these would mislead a worker.
const UNSET: &str = "BAKEOFF_TOKEN_FILE BAKEOFF_JOBS BAKEOFF_ALLOW_PYTHON BAKEOFF_TLS_CA";
/// A restarted run submits its own jobs, so a worker that has lost its coordinator only holds a node.
const GIVE_UP_AFTER: &str = "1m";

/// What a worker needs to know of this run.
pub(crate) struct Invitation {
    pub(crate) bound: SocketAddr,
    pub(crate) token: Token,
    pub(crate) needs_python: bool,
}

/// The host stays as it was typed, since a certificate names it. A wildcard is this machine.
fn authority(listen: &str, bound: SocketAddr) -> anyhow::Result<String> {
    let host = match listen.rsplit_once(':') {
        Some((host, _)) if !bound.ip().is_unspecified() => host.to_owned(),
        _ => sysinfo::System::host_name()
            .context("this machine has no name; give one with --listen HOST:0")?,
    };
    Ok(format!("{host}:{}", bound.port()))
}

pub(super) fn write(request: &Request, invitation: &Invitation) -> anyhow::Result<Vec<u8>> {
    let program = std::env::current_exe().context("cannot find this executable")?;
    let scheme = if request.tls_ca.is_some() { "https" } else { "http" };
    let mut words: Vec<OsString> = vec![
        program.into(),
        "worker".into(),
        format!("--connect={scheme}://{}", authority(&request.listen, invitation.bound)?).into(),
        format!("--give-up-after={GIVE_UP_AFTER}").into(),
    ];
    if let Some(authority) = &request.tls_ca {
        words.extend(["--tls-ca".into(), std::path::absolute(authority)?.into()]);
    }
    if invitation.needs_python {
        words.extend(["--allow-python".into(), "--python".into(), request.python.clone().into()]);
    }
    let command = shlex::bytes::try_join(words.iter().map(|word| word.as_encoded_bytes()))?;
    let token = shlex::try_quote(invitation.token.reveal())?;
    let preamble = format!(
        "#!/bin/sh\n\
         unset {UNSET}\n\
         export BAKEOFF_TOKEN={token}\n\
         export BAKEOFF_NAME=\"{NAME_PREFIX}${{SLURM_ARRAY_JOB_ID}}_$SLURM_ARRAY_TASK_ID\"\n\
         exec "
    );
    Ok([preamble.as_bytes(), &command, b"\n"].concat())
}

pub(super) fn job_of(worker: &str) -> Option<JobId> {
    JobId::parse(worker.strip_prefix(NAME_PREFIX)?)
}
