//! The handshake: who a worker is, and whether its results would be ours.

use bakeoff_shared::NUMERICS;
use tonic::Status;

use crate::{require, wire};

/// Raised only for a change that an older peer would misread.
const PROTOCOL: u32 = 1;
const MAX_TEXT_BYTES: usize = 256;

/// What is recorded of each worker, since times from unlike machines do not compare.
#[derive(Clone, Debug, PartialEq)]
pub struct Machine {
    pub name: String,
    pub host: String,
    pub cpu: String,
    pub threads: u32,
    pub version: String,
}

#[derive(Clone, Debug)]
pub struct Hello {
    pub instance: u64,
    pub machine: Machine,
    pub allows_python: bool,
}

impl From<Hello> for wire::Hello {
    fn from(Hello { instance, machine, allows_python }: Hello) -> Self {
        let Machine { name, host, cpu, threads, version } = machine;
        Self {
            protocol: PROTOCOL,
            numerics: NUMERICS,
            instance,
            name,
            host,
            cpu,
            threads,
            version,
            allows_python,
        }
    }
}

impl TryFrom<wire::Hello> for Hello {
    type Error = Status;

    fn try_from(hello: wire::Hello) -> Result<Self, Status> {
        let wire::Hello {
            protocol,
            numerics,
            instance,
            name,
            host,
            cpu,
            threads,
            version,
            allows_python,
        } = hello;
        let is_short = |text: &&String| text.len() <= MAX_TEXT_BYTES;
        require(
            [&name, &host, &cpu, &version].iter().all(is_short),
            "a name longer than 256 bytes",
        )?;
        if (protocol, numerics) != (PROTOCOL, NUMERICS) {
            return Err(Status::failed_precondition(format!(
                "the worker is version {version} (protocol {protocol}, numerics {numerics}) and the coordinator is \
                 version {} (protocol {PROTOCOL}, numerics {NUMERICS}); install the same version on both",
                env!("CARGO_PKG_VERSION"),
            )));
        }
        require((1..=4096).contains(&threads), "a worker needs from 1 to 4096 threads")?;
        Ok(Self { instance, machine: Machine { name, host, cpu, threads, version }, allows_python })
    }
}
