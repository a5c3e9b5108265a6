//! Why a campaign cannot run, in terms that each interface puts in its own words.

use std::fmt;
use std::path::PathBuf;

use bakeoff_data::{Keys, ReadError, Vocabulary};
use bakeoff_learn::{CostTable, Measure, Named, ParamError};

use super::check::{MAX_AXIS_VALUES, MAX_NAME_CHARS};
use super::{MAX_MODELS, builtin_names};
use crate::Protocol;
use crate::plan::MAX_TASKS;
use crate::spelling::suggestion;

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

    /// The cause and the fix, with options named as in `vocabulary`.
    pub fn worded(&self, vocabulary: &dyn Vocabulary) -> String {
        match self.cause_and_fix(vocabulary) {
            (cause, Some(fix)) => format!("{cause}; {fix}"),
            (cause, None) => cause,
        }
    }

    pub(crate) fn cause_and_fix(&self, words: &dyn Vocabulary) -> (String, Option<String>) {
        let protocol = |protocol: Protocol| words.setting("protocol", protocol.name());
        let apart = "remove it, or move the files to a campaign of their own";
        // A model's parameter is written alike in flags and in files.
        let named = |key: &str| if key == "cost" { words.option(key) } else { format!("`{key}`") };
        let (cause, fix) = match self {
            Self::NoData => ("the campaign has no data".into(), "add a sweep or a file".into()),
            Self::NoModels => {
                (format!("{} is missing", words.option("models")), "name at least one".into())
            }
            Self::BadName { name } => (
                format!("{:?} cannot be a name", name.chars().take(40).collect::<String>()),
                format!("use 1 to {MAX_NAME_CHARS} printable characters"),
            ),
            Self::SlashInName => (
                format!(
                    "{} also names the database, so it cannot hold a slash",
                    words.option("name")
                ),
                "remove the slash".into(),
            ),
            Self::OutOfRange { option, expected, found } => {
                return (format!("{} must be {expected}, not {found}", words.option(option)), None);
            }
            Self::Conflict { option, protocol: chosen, reason } => (
                format!(
                    "{} {reason}, so it cannot go with {}",
                    words.option(option),
                    protocol(*chosen)
                ),
                "remove it, or choose another protocol".into(),
            ),
            Self::UnknownModel { name } => (
                format!("unknown model `{}`", name.escape_debug()),
                suggestion(name, &builtin_names()),
            ),
            Self::DuplicateModel { name } => {
                (format!("the model `{name}` is listed twice"), "remove one of them".into())
            }
            Self::TooManyModels => (
                format!("this makes more than {MAX_MODELS} models"),
                "shorten the lists under `each`, or drop `each` to search among the values".into(),
            ),
            Self::Parameter { model, error } => return (format!("in `{model}`, {error}"), None),
            Self::BayesHasSettings => (
                "`bayes` is the optimal rule, and has no settings".into(),
                format!("list it in {} as it is", words.option("models")),
            ),
            Self::BayesOnFile => (
                "`bayes` needs the true distribution, and a file's is unknown".into(),
                apart.into(),
            ),
            Self::EnsembleHasSettings => (
                "`ensemble` blends the other models, and has no settings".into(),
                format!("list it in {} as it is", words.option("models")),
            ),
            Self::EnsembleLacks { what } => {
                return (
                    format!("`ensemble` blends the other models' predictions, and {what}"),
                    None,
                );
            }
            Self::RungsNeedOneFile => (
                "`until = \"hopeless\"` is for a campaign of one file that brings no splits".into(),
                "remove [stop], or give each file a campaign of its own".into(),
            ),
            Self::NotOnline { model } => (
                format!(
                    "`{model}` cannot learn one row at a time, as {} needs",
                    protocol(Protocol::Prequential)
                ),
                format!("use untuned `perceptron` or `nb`, or {}", protocol(Protocol::TimeOrdered)),
            ),
            Self::CutPointNeedsTwoClasses { model, source, classes } => (
                format!(
                    "the `cut_point` of `{model}` is for two classes; `{source}` has {classes}"
                ),
                "remove it, or try `class_weight = \"balanced\"`".into(),
            ),
            Self::UnknownClass { option, name, known } => (
                format!("{}: there is no class `{}`", named(option), name.escape_debug()),
                suggestion(name, &Vec::from_iter(known.iter().map(String::as_str))),
            ),
            Self::ClassNamedTwice { option, class } => {
                (format!("{} names the class {class:?} twice", named(option)), "remove one".into())
            }
            Self::NoClassNamed { option, source, known } => (
                format!("{} names no class of `{source}`", named(option)),
                format!("name one of: {}", known.join(", ")),
            ),
            Self::BadCost { class, cost } => (
                format!(
                    "a cost must be from 0 to {:e}, and {class:?} has {cost}",
                    CostTable::LIMIT
                ),
                "count a gain that is missed as a cost".into(),
            ),
            Self::NoCosts { wanted_by } => (
                format!("{wanted_by} needs costs, and there are none"),
                format!("state them with {}", words.option("cost")),
            ),
            Self::UnknownMeasure { name, fix } => {
                (format!("there is no metric `{}`", name.escape_debug()), fix.clone())
            }
            Self::OwnMeasure { name, cause } => {
                return (format!("the measure `{}` {cause}", name.escape_debug()), None);
            }
            Self::TestPointsOnFile => (
                format!(
                    "{} draws a fresh sample, which a file cannot give",
                    words.option("test_points")
                ),
                apart.into(),
            ),
            Self::StopOnFile => (
                "[stop] needs independent repetitions, and those of a file share their rows".into(),
                apart.into(),
            ),
            Self::StopWithoutRivals => (
                "[stop] needs two models to decide between, other than `bayes`".into(),
                "add a model, or remove [stop]".into(),
            ),
            Self::StopNeedsBayesError { metric } => (
                format!("`{}` is not measured with `bayes_error = false`", metric.name()),
                "remove that, or choose another metric".into(),
            ),
            Self::Generator { cause, .. } => return (cause.clone(), None),
            Self::Glob { pattern, cause } => {
                return (format!("`{}` {cause}", pattern.display()), None);
            }
            Self::Read(error) => return (error.worded(words), None),
            Self::Download { name, cause } => return (format!("{name}: {cause}"), None),
            Self::NeedsDownloads => (
                "public data sets must be downloaded, which this function does not do".into(),
                "use `bakeoff::load` or `bakeoff::build`".into(),
            ),
            Self::NoRoom { cause } => (
                format!("cannot hold the tables that were read in {cause}"),
                "set TMPDIR to a folder with room for them".into(),
            ),
            Self::Cancelled => return ("the reading was cancelled".into(), None),
            Self::DuplicateSource { name } => (
                format!("two sweeps or files are named `{name}`"),
                format!("give each its own {}", words.option("name")),
            ),
            Self::TooManyTasks { source, cells, repetitions, models } => (
                format!(
                    "`{source}` ({cells} cells × {repetitions} repetitions × {models} models) takes \
                     the campaign past the limit of {MAX_TASKS} tasks"
                ),
                "use fewer values, repetitions or models".into(),
            ),
            Self::TooManyAxisValues { source } => (
                format!(
                    "`{source}` takes the sweeps past the limit of {MAX_AXIS_VALUES} values on all their axes"
                ),
                "use fewer steps".into(),
            ),
        };
        (cause, Some(fix))
    }
}

impl fmt::Display for SpecError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.worded(&Keys))
    }
}

impl std::error::Error for SpecError {}
