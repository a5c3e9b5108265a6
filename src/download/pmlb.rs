//! The Penn Machine Learning Benchmarks: one gzipped table for each name.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bakeoff_shared::Download;
use bakeoff_shared::data::Credit;

use super::cache::Cache;
use super::http::{Failure, FailureKind, MAX_BYTES};
use super::{Downloader, address};

const ADDRESS: &str = "https://github.com/EpistasisLab/pmlb/raw/master/datasets";

pub(super) fn download(downloader: &Downloader, name: &str) -> Result<Download, String> {
    let address = address("BAKEOFF_PMLB_URL", ADDRESS);
    let cache = Cache::new(&downloader.client, "pmlb", &address)?;
    let file = |name: &str| format!("{name}.tsv.gz");
    // Papers still cite the sets that PMLB has withdrawn and renamed.
    let mut names = [name.to_owned(), format!("_deprecated_{name}")];
    names.sort_by_key(|name| !cache.path(&file(name)).exists());
    for published in &names {
        let (file, url) = (file(published), format!("{address}/{published}/{}", file(published)));
        let path = cache.path(&file);
        if !path.exists() && published == name {
            tracing::info!("downloading {url}");
        }
        match cache.get(&file, &url, &check_gzip) {
            Err(Failure { kind: FailureKind::Refused(404), .. }) => continue,
            outcome => outcome?,
        }
        if published != name {
            downloader.warn(format!("PMLB has deprecated `{name}`, and keeps it as `{published}`"));
        }
        let mut credit = Credit::default();
        credit.published_as = format!("PMLB data set {published}");
        credit.licence = Some("MIT, for PMLB's collection".to_owned());
        let (name, target) = (name.to_owned(), Some("target".to_owned()));
        return Ok(Download { name, path, target, ignored: Vec::new(), splits: None, credit });
    }
    Err(format!("{address} has no data set `{name}`; check its spelling and its letter case"))
}

/// PMLB publishes no checksums, but a gzip stream ends in its own.
fn check_gzip(path: &Path) -> Result<(), String> {
    let unpack = |file| {
        io::copy(&mut flate2::read::MultiGzDecoder::new(file).take(MAX_BYTES), &mut io::sink())
    };
    let unpacked = File::open(path).and_then(unpack);
    unpacked.map(drop).map_err(|error| format!("it is not a whole gzip file: {error}"))
}
