//! The handshake: who a worker is, and whether its results would be ours.

use bakeoff_shared::{Machine, NUMERICS};
use tonic::Status;

use crate::{Capabilities, require, wire};

/// Raised only for a change that an older peer would misread.
const PROTOCOL: u32 = 1;
const MAX_TEXT_BYTES: usize = 256;
const MAX_CAPABILITIES: usize = 10_000;

/// A coordinator's response has this header if it takes parts, and takes models back.
#[doc(hidden)]
pub const REVISION_HEADER: &str = "bakeoff-revision";

#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Handshake {
    pub instance: u64,
    pub machine: Machine,
    pub capabilities: Capabilities,
}

impl From<Handshake> for wire::Hello {
    fn from(Handshake { instance, machine, capabilities }: Handshake) -> Self {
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
            allows_python: capabilities.allows_python,
            capabilities: capabilities.declared.into_iter().collect(),
        }
    }
}

impl TryFrom<wire::Hello> for Handshake {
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
            capabilities,
        } = hello;
        let is_short = |text: &String| text.len() <= MAX_TEXT_BYTES;
        require(
            [&name, &host, &cpu, &version].into_iter().chain(&capabilities).all(is_short),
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
        require(capabilities.len() <= MAX_CAPABILITIES, "too many capabilities")?;
        let capabilities =
            Capabilities { allows_python, declared: capabilities.into_iter().collect() };
        Ok(Self { instance, machine: Machine { name, host, cpu, threads, version }, capabilities })
    }
}
