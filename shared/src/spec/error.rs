//! Why a campaign cannot run, in terms that each interface puts in its own words.

use std::path::PathBuf;

use bakeoff_data::ReadError;
use bakeoff_learn::{Measure, ParamError};

use crate::Protocol;

/// What is wrong with a [`CampaignSpec`](super::CampaignSpec). An option is named by its key in a
/// campaign file; [`Self::worded`] spells it for another interface.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum SpecError {
    NoData,
    NoModels,
    /// A name is empty, too long, or has a control character.
    BadName {
        name: String,
    },
    /// The campaign's name has a slash, and so cannot name its database.
    SlashInName,
    OutOfRange {
        option: &'static str,
        expected: String,
        found: String,
    },
    /// An option that the protocol rules out.
    Conflict {
        option: &'static str,
        protocol: Protocol,
        reason: &'static str,
    },
    UnknownModel {
        name: String,
    },
    DuplicateModel {
        name: String,
    },
    TooManyModels,
    Parameter {
        model: String,
        error: ParamError,
    },
    BayesHasSettings,
    BayesOnFile,
    EnsembleHasSettings,
    /// The campaign cannot give `ensemble` what it blends.
    EnsembleLacks {
        what: &'static str,
    },
    RungsNeedOneFile,
    /// A model that the prequential protocol cannot use.
    NotOnline {
        model: String,
    },
    CutPointNeedsTwoClasses {
        model: String,
        source: String,
        classes: usize,
    },
    /// `option` names a class that no sweep or file has.
    UnknownClass {
        option: &'static str,
        name: String,
        known: Vec<String>,
    },
    ClassNamedTwice {
        option: &'static str,
        class: String,
    },
    /// `option` names none of the classes of one sweep or file.
    NoClassNamed {
        option: &'static str,
        source: String,
        known: Vec<String>,
    },
    BadCost {
        class: String,
        cost: f64,
    },
    /// Something needs costs, and the campaign has none.
    NoCosts {
        wanted_by: String,
    },
    /// `fix` offers the nearest name.
    UnknownMeasure {
        name: String,
        fix: String,
    },
    OwnMeasure {
        name: String,
        cause: String,
    },
    TestPointsOnFile,
    StopOnFile,
    /// A campaign that runs until it is decided has fewer than two models to decide between.
    StopWithoutRivals,
    StopNeedsBayesError {
        metric: Measure,
    },
    /// A sweep's parameter that the generator cannot take.
    Generator {
        sweep: String,
        key: &'static str,
        cause: String,
    },
    Glob {
        pattern: PathBuf,
        cause: String,
    },
    Read(ReadError),
    /// A public data set could not be fetched, or could not be read once it was.
    Download {
        name: String,
        cause: String,
    },
    /// The campaign names public data sets, and was built by a function that does not download.
    NeedsDownloads,
    /// A suite's tables could not be put in the folder for temporary files.
    NoRoom {
        cause: String,
    },
    Cancelled,
    DuplicateSource {
        name: String,
    },
    /// `source` is the sweep or the file that passes the limit.
    TooManyTasks {
        source: String,
        cells: u64,
        repetitions: u32,
        models: usize,
    },
    TooManyAxisValues {
        source: String,
    },
}

/// The part of a campaign that an error is about. Numbers are places in the spec's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Place {
    Whole,
    /// A key at the top, or of `[evaluation]` or `[stop]`.
    Key(&'static str),
    Model(usize),
    Search(usize),
    Cost(usize),
    Measure(usize),
    Sweep(usize, &'static str),
    Data(usize, &'static str),
}

pub(crate) type Located = (Place, SpecError);

impl SpecError {
    pub(crate) fn no_room(error: &std::io::Error) -> Self {
        Self::NoRoom { cause: format!("{}: {error}", std::env::temp_dir().display()) }
    }
}

impl std::error::Error for SpecError {}
