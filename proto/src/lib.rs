//! The protocol between a coordinator and its workers: the wire types, their conversions, and the
//! security of a connection.

mod batch;
mod capabilities;
mod compat;
mod finished;
mod hello;
mod model;
mod parts;
mod scored;
mod security;
mod ticket;

pub use batch::AssignedTask;
pub use capabilities::{Capabilities, Lack};
pub use compat::*;
pub use finished::FinishedTask;
pub use hello::{Handshake, REVISION_HEADER};
pub use parts::{AssembledResults, Assembly, EncodedResults};
pub use security::{SecurityError, Token, client_tls, server_tls};
pub use ticket::{Activity, Ticket};

/// The code generated from `bakeoff.proto`. Its messages gain fields and kinds as that file does, so
/// build them with `..Default::default()`.
#[allow(clippy::large_enum_variant)]
pub mod wire {
    include!("generated/bakeoff.v1.rs");
}

/// The largest message that a coordinator reads.
pub const MAX_MESSAGE_BYTES: usize = 16 << 20;

/// A message that no sound peer would send.
#[derive(Debug, thiserror::Error)]
#[error("malformed message: {0}")]
pub struct Malformed(pub &'static str);

impl From<Malformed> for tonic::Status {
    fn from(malformed: Malformed) -> Self {
        Self::invalid_argument(malformed.to_string())
    }
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), Malformed> {
    if holds { Ok(()) } else { Err(Malformed(otherwise)) }
}

fn hash<const N: usize>(bytes: &[u8]) -> Result<[u8; N], Malformed> {
    bytes.try_into().map_err(|_| Malformed("a hash of the wrong length"))
}

fn named<T: bakeoff_shared::learn::Named>(name: &str) -> Result<T, Malformed> {
    T::from_name(name).ok_or(Malformed("a name that this version does not know"))
}

fn seconds(seconds: f64) -> Result<std::time::Duration, Malformed> {
    std::time::Duration::try_from_secs_f64(seconds).map_err(|_| Malformed("an impossible time"))
}
