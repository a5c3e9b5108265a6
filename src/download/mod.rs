//! Fetches data sets from OpenML and PMLB into a cache. Nothing else in bakeoff asks them anything.

mod cache;
mod http;
mod openml;
mod pmlb;
mod xml;

use std::sync::mpsc::Sender;

use bakeoff_shared::{Download, Remote, Repository};
use tokio_util::sync::CancellationToken;

use http::Client;

pub(crate) struct Downloader {
    client: Client,
    warnings: Sender<String>,
}

impl Downloader {
    /// Touches neither the network nor the disk.
    pub(crate) fn new(cancel: CancellationToken, warnings: Sender<String>) -> Self {
        Self { client: Client::new(cancel), warnings }
    }

    /// The bytes that have arrived, and those that have been announced.
    pub(crate) fn progress(&self) -> (u64, u64) {
        self.client.progress()
    }

    fn warn(&self, warning: String) {
        // Nobody is listening if the work was given up.
        let _ = self.warnings.send(warning);
    }
}

impl Repository for Downloader {
    fn members(&self, remote: &Remote) -> Result<Vec<Remote>, String> {
        match remote {
            Remote::Study(id) => openml::OpenMl::new(self)?.study(id),
            other => Ok(vec![other.clone()]),
        }
    }

    fn download(&self, member: &Remote) -> Result<Download, String> {
        match *member {
            Remote::Task(id) => openml::OpenMl::new(self)?.task(id),
            Remote::Data(id) => openml::OpenMl::new(self)?.data(id),
            Remote::Pmlb(ref name) => pmlb::download(self, name),
            Remote::Study(_) => Err("a study is no data set".to_owned()),
        }
    }
}

/// The address in an environment variable, or else the default, with no slash at its end.
fn address(variable: &str, default: &str) -> String {
    let given = std::env::var(variable).ok().filter(|address| !address.trim().is_empty());
    given.as_deref().unwrap_or(default).trim().trim_end_matches('/').to_owned()
}
