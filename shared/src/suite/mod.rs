//! Reading a campaign's tables. Those of a suite are read side by side and put in a [`Spool`], and
//! one that cannot be read is skipped.

mod remote;
mod request;
mod spool;

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

pub use remote::{Download, Remote, Repository};
use request::Request;
pub use spool::Spool;

use crate::campaign::FileSource;
use crate::spec::{Located, Place};
use crate::{ContentHash, DataSpec, LoadedFile, SpecError};

/// Each reader holds one file in memory, and may have a download under way.
const MAX_READERS: usize = 8;

/// A table that a campaign names, and goes without because it could not be read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SkippedFile {
    pub name: String,
    pub cause: String,
    pub(crate) request: ContentHash,
    /// Among all the campaign's tables, whether read or not.
    pub(crate) place: usize,
}

/// What reading a suite needs of its surroundings.
#[doc(hidden)]
pub struct SuiteReader<'a> {
    pub repository: &'a dyn Repository,
    pub threads: NonZeroUsize,
    pub should_stop: &'a (dyn Fn() -> bool + Sync),
    /// Gets each file once it is in the spool, and the number of the suite's files.
    pub on_spooled: &'a (dyn Fn(LoadedFile, usize) + Sync),
}

/// The tables of a campaign's `[[data]]` entries.
#[derive(Default)]
pub(crate) struct Tables {
    /// By entry.
    pub(crate) sources: Vec<Vec<FileSource>>,
    pub(crate) in_memory: Vec<LoadedFile>,
    pub(crate) spool: Option<Spool>,
    pub(crate) skipped: Vec<SkippedFile>,
}

impl Tables {
    /// With no `suite`, or only one table, all are kept in memory, and each must be readable.
    pub(crate) fn read(
        entries: Vec<DataSpec>,
        folder: &Path,
        suite: Option<&SuiteReader>,
    ) -> Result<Self, Located> {
        let repository = suite.map(|suite| suite.repository);
        let mut tables = Self { sources: vec![Vec::new(); entries.len()], ..Self::default() };
        let mut requests = Vec::new();
        for (at, entry) in entries.into_iter().enumerate() {
            let place = Place::Data(at, entry.key());
            let own = entry.requests(folder, repository).map_err(|error| (place, error))?;
            requests.extend(own.into_iter().map(|request| ((at, place), request)));
        }
        let (entries, requests): (Vec<_>, Vec<_>) = requests.into_iter().unzip();
        let Some(suite) = suite.filter(|_| requests.len() > 1) else {
            for ((at, place), request) in entries.into_iter().zip(requests) {
                let (file, source) = request.read(repository).map_err(|error| (place, error))?;
                tables.in_memory.push(file);
                tables.sources[at].push(source);
            }
            return Ok(tables);
        };

        let labels: Vec<_> = requests.iter().map(Request::label).collect();
        let whole = |error| (Place::Whole, error);
        let spool = Spool::new().map_err(|error| whole(SpecError::no_room(&error)))?;
        let outcomes = suite.read_all(requests, &spool).map_err(whole)?;
        if let (false, Some(Err(first))) = (outcomes.iter().any(Result::is_ok), outcomes.first()) {
            return Err((entries[0].1, first.clone()));
        }
        let mut names = BTreeSet::new();
        for (place, (outcome, label)) in outcomes.into_iter().zip(labels).enumerate() {
            match outcome {
                Ok(mut source) => {
                    // A repository may have several tasks on one data set, or data sets of one name.
                    if !names.insert(source.name.clone())
                        && let Some(remote) = label.remote
                    {
                        source.name = format!("{} ({remote})", source.name);
                    }
                    tables.sources[entries[place].0].push(source);
                }
                Err(error) => {
                    let (name, request, cause) = (label.name, label.hash, error.to_string());
                    tables.skipped.push(SkippedFile { name, cause, request, place });
                }
            }
        }
        Ok(Self { spool: Some(spool), ..tables })
    }
}

type Reading = Result<FileSource, SpecError>;

impl SuiteReader<'_> {
    /// The outcomes are in the order of the requests. An error is no fault of any one file.
    fn read_all(&self, requests: Vec<Request>, spool: &Spool) -> Result<Vec<Reading>, SpecError> {
        let count = requests.len();
        let queue = Mutex::new(requests.into_iter().enumerate());
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work = || {
            let mut outcomes = Vec::new();
            while !(self.should_stop)()
                && let Some((place, request)) = next()
            {
                let outcome = match request.read(Some(self.repository)) {
                    Ok((file, source)) => {
                        spool.add(&file).map_err(|error| SpecError::no_room(&error))?;
                        (self.on_spooled)(file, count);
                        Ok(source)
                    }
                    Err(error) => Err(error),
                };
                outcomes.push((place, outcome));
            }
            Ok::<_, SpecError>(outcomes)
        };
        let mut outcomes = std::thread::scope(|scope| {
            // This thread reads too, so a helper that the system refuses is not missed.
            let helper = |_| std::thread::Builder::new().spawn_scoped(scope, work).ok();
            let readers = self.threads.get().min(MAX_READERS).min(count);
            let helpers: Vec<_> = (1..readers).filter_map(helper).collect();
            let mut outcomes = work()?;
            for helper in helpers {
                outcomes.extend(helper.join().unwrap_or_else(|it| std::panic::resume_unwind(it))?);
            }
            Ok::<_, SpecError>(outcomes)
        })?;
        if (self.should_stop)() {
            return Err(SpecError::Cancelled);
        }
        outcomes.sort_by_key(|&(place, _)| place);
        Ok(outcomes.into_iter().map(|(_, outcome)| outcome).collect())
    }
}
