//! OpenML's studies, tasks and data sets, by version 1 of its API.

use std::fs::File;
use std::io::{self, BufRead};
use std::path::Path;

use bakeoff_shared::data::{Credit, GivenSplits, MAX_CELLS, ReadErrorKind, SplitCount};
use bakeoff_shared::{Download, Remote};
use md5::{Digest, Md5};
use serde::de::DeserializeOwned;

use super::cache::Cache;
use super::http::{Failure, FailureKind};
use super::{Downloader, address, xml};

const SUPERVISED_CLASSIFICATION: u32 = 1;
/// As many as a glob may match.
const MAX_MEMBERS: usize = 10_000;

pub(super) struct OpenMl<'a> {
    downloader: &'a Downloader,
    api: String,
    cache: Cache<'a>,
}

impl<'a> OpenMl<'a> {
    pub(super) fn new(downloader: &'a Downloader) -> Result<Self, String> {
        let api = xml_api(&address("BAKEOFF_OPENML_URL", "https://www.openml.org"));
        Ok(Self { downloader, cache: Cache::new(&downloader.client, "openml", &api)?, api })
    }

    /// Its tasks or, if it has none, its data sets.
    pub(super) fn study(&self, id: &str) -> Result<Vec<Remote>, String> {
        let xml::Study { name, tasks, data } = self.ask(&format!("study/{id}"))?;
        let ids = if tasks.ids.is_empty() { data.ids } else { tasks.ids };
        if !(1..=MAX_MEMBERS).contains(&ids.len()) {
            return Err(format!(
                "{name:?} has {} tasks, and 1 to {MAX_MEMBERS} are needed",
                ids.len()
            ));
        }
        let member = |id| match id {
            xml::Id::Task(id) => Remote::Task(id),
            xml::Id::Data(id) => Remote::Data(id),
        };
        Ok(ids.into_iter().map(member).collect())
    }

    pub(super) fn task(&self, id: u32) -> Result<Download, String> {
        let xml::Task { task_type_id, task_type, input } = self.ask(&format!("task/{id}"))?;
        if task_type_id != SUPERVISED_CLASSIFICATION {
            return Err(format!("it is a task of {task_type:?}, and not of classification"));
        }
        let source = input.iter().find_map(|input| input.data_set.as_ref());
        let source = source.ok_or("the task names no data set")?;
        let procedure = input.iter().find_map(|input| input.estimation_procedure.as_ref());
        let mut download = self.data(source.data_set_id)?;
        download.target = source.target_feature.as_deref().and_then(stated).or(download.target);
        download.splits = Some(self.splits(id, procedure.ok_or("the task has no splits")?)?);
        download.credit.published_as += &format!(", task {id}");
        Ok(download)
    }

    pub(super) fn data(&self, id: u32) -> Result<Download, String> {
        let description: xml::Description = self.ask(&format!("data/{id}"))?;
        let (name, url) = (format!("data-{id}.arff"), description.url.trim());
        let path = self.cache.path(&name);
        let features = format!("data/features/{id}");
        // OpenML lacks the features of some data sets. They are asked for before the file is, so
        // that a file in the cache leaves nothing to ask.
        let features = if path.exists() {
            xml::read(&self.cache.path(&file_name(&features))).ok()
        } else {
            self.check_size(id, &description.name)?;
            let features = match self.ask(&features) {
                Err(Failure { kind: FailureKind::Refused(_), .. }) => None,
                answer => Some(answer?),
            };
            tracing::info!("downloading {url}");
            features
        };
        let checksum = description.md5_checksum.as_deref().and_then(stated);
        self.cache.get(&name, url, &|path| check_md5(path, checksum.as_deref()))?;
        if description.status.as_deref().map(str::trim) == Some("deactivated") {
            self.downloader.warn(format!(
                "OpenML has withdrawn data set {id} ({}); look there for a later version",
                description.name
            ));
        }
        let mut credit = Credit::default();
        credit.published_as = format!("OpenML data set {id}");
        credit.licence = description.licence.as_deref().and_then(stated);
        credit.creators = description.creator.iter().filter_map(|name| stated(name)).collect();
        credit.citation = description.citation.as_deref().and_then(stated);
        let target = description.default_target_attribute.as_deref().and_then(stated);
        let ignored = ignored(&description, features);
        Ok(Download { name: description.name, path, target, ignored, splits: None, credit })
    }

    /// Spares the download of a table that could not be read, if OpenML knows its size.
    fn check_size(&self, id: u32, name: &str) -> Result<(), String> {
        let qualities = self.ask::<xml::Qualities>(&format!("data/qualities/{id}")).ok();
        let number = |quality| qualities.as_ref()?.number(quality);
        match number("NumberOfInstances").zip(number("NumberOfFeatures")) {
            Some((rows, columns)) if rows * columns > MAX_CELLS as f64 => Err(format!(
                "{name:?} has {rows} rows of {columns} columns, and the limit is {MAX_CELLS} cells"
            )),
            _ => Ok(()),
        }
    }

    /// They have no checksum, so they are held to the numbers that the task states.
    fn splits(&self, task: u32, procedure: &xml::Procedure) -> Result<GivenSplits, String> {
        let url = procedure.data_splits_url.as_deref().and_then(stated);
        let check = |path: &Path| match GivenSplits::read(path) {
            Ok(splits) => {
                let SplitCount { repeats, folds } = splits.count();
                let is_short = |name, found| procedure.number(name).is_some_and(|n| found < n);
                if is_short("number_repeats", repeats) || is_short("number_folds", folds) {
                    return Err(format!("it has only {}, which is not all", splits.count()));
                }
                Ok(Ok(splits))
            }
            // These arrived whole, and another attempt would give the same.
            Err(error)
                if matches!(error.kind(), ReadErrorKind::Unsupported | ReadErrorKind::TooLarge) =>
            {
                Ok(Err(format!("its splits cannot be used: {error}")))
            }
            Err(error) => Err(error.to_string()),
        };
        let name = format!("task-{task}-splits.arff");
        self.cache.get(&name, &url.ok_or("the task has no splits")?, &check)?
    }

    fn ask<T: DeserializeOwned>(&self, route: &str) -> Result<T, Failure> {
        self.cache.get(&file_name(route), &format!("{}/{route}", self.api), &xml::read)
    }
}

/// From the address of a server, or of its API in any form.
fn xml_api(address: &str) -> String {
    let is_server = !address.split_once("://").map_or(address, |(_, rest)| rest).contains('/');
    let api = address.trim_end_matches("/xml").trim_end_matches("/json");
    if is_server { format!("{api}/api/v1/xml") } else { format!("{api}/xml") }
}

fn file_name(route: &str) -> String {
    route.replace('/', "-") + ".xml"
}

fn stated(text: &str) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

/// The columns that the description or the features rule out. A description may also name columns
/// that the data set no longer has.
fn ignored(description: &xml::Description, features: Option<xml::Features>) -> Vec<String> {
    let named = description.ignore_attribute.iter().chain(&description.row_id_attribute);
    let named: Vec<_> = named.filter_map(|name| stated(name)).collect();
    let Some(features) = features else { return named };
    let is_ignored = |feature: &xml::Feature| {
        feature.is_ignore || feature.is_row_identifier || named.contains(&feature.name)
    };
    features.feature.into_iter().filter(is_ignored).map(|feature| feature.name).collect()
}

fn check_md5(path: &Path, expected: Option<&str>) -> Result<(), String> {
    let Some(expected) = expected else { return Ok(()) };
    let found = md5(path).map_err(|error| error.to_string())?;
    if !found.eq_ignore_ascii_case(expected) {
        return Err(format!(
            "its MD5 checksum is {found}, and OpenML says it should be {expected}"
        ));
    }
    Ok(())
}

fn md5(path: &Path) -> io::Result<String> {
    let (mut file, mut md5) =
        (io::BufReader::with_capacity(1 << 16, File::open(path)?), Md5::new());
    while let bytes @ [_, ..] = file.fill_buf()? {
        md5.update(bytes);
        let length = bytes.len();
        file.consume(length);
    }
    Ok(hex::encode(md5.finalize()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_server_may_be_given_by_any_of_its_addresses() {
        for end in ["", "/api/v1", "/api/v1/xml", "/api/v1/json"] {
            let api = super::xml_api(&format!("http://127.0.0.1:80{end}"));
            assert_eq!(api, "http://127.0.0.1:80/api/v1/xml");
        }
    }
}
