//! The shared token and TLS.

use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use subtle::ConstantTimeEq;
use tonic::metadata::{AsciiMetadataValue, MetadataMap};
use tonic::transport::{Certificate, ClientTlsConfig, Identity, ServerTlsConfig};

#[derive(Debug, thiserror::Error)]
pub enum SecurityError {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error(
        "a token must be one line of printable ASCII, and not empty; `openssl rand -hex 32` makes one"
    )]
    BadToken,
    #[error("cannot draw a token: {0}")]
    Random(getrandom::Error),
}

/// The secret that admits a worker. It has no `Display`, and its `Debug` shows nothing.
#[derive(Clone)]
pub struct Token {
    secret: String,
    header: AsciiMetadataValue,
}

impl Token {
    pub fn new(text: &str) -> Result<Self, SecurityError> {
        let secret = text.trim().to_owned();
        if secret.is_empty() || !secret.is_ascii() {
            return Err(SecurityError::BadToken);
        }
        let mut header: AsciiMetadataValue =
            format!("Bearer {secret}").parse().map_err(|_| SecurityError::BadToken)?;
        header.set_sensitive(true);
        Ok(Self { secret, header })
    }

    pub fn read(path: &Path) -> Result<Self, SecurityError> {
        Self::new(&read(path)?)
    }

    pub fn random() -> Result<Self, SecurityError> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).map_err(SecurityError::Random)?;
        Self::new(&hex::encode(bytes))
    }

    /// The secret itself, for handing to a worker.
    pub fn reveal(&self) -> &str {
        &self.secret
    }

    /// Compares in constant time.
    pub fn matches(&self, offered: &[u8]) -> bool {
        self.secret.as_bytes().ct_eq(offered).into()
    }

    pub fn sign(&self, metadata: &mut MetadataMap) {
        metadata.insert("authorization", self.header.clone());
    }

    pub fn admits(&self, metadata: &MetadataMap) -> bool {
        let offered = metadata
            .get("authorization")
            .and_then(|header| header.as_bytes().strip_prefix(b"Bearer "));
        offered.is_some_and(|offered| self.matches(offered))
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Token(..)")
    }
}

pub fn server_tls(certificate: &Path, key: &Path) -> Result<ServerTlsConfig, SecurityError> {
    let identity = Identity::from_pem(read(certificate)?, read(key)?);
    Ok(ServerTlsConfig::new().identity(identity).timeout(std::time::Duration::from_secs(10)))
}

pub fn client_tls(authority: &Path) -> Result<ClientTlsConfig, SecurityError> {
    Ok(ClientTlsConfig::new().ca_certificate(Certificate::from_pem(read(authority)?)))
}

fn read(path: &Path) -> Result<String, SecurityError> {
    fs::read_to_string(path).map_err(|cause| SecurityError::Read { path: path.to_owned(), cause })
}
