//! What each [`SpecError`] tells a user: its cause, and what to do about it.

use std::fmt;

use bakeoff_data::{Keys, Vocabulary};
use bakeoff_learn::{CostTable, Named};

use super::check::{MAX_AXIS_VALUES, MAX_NAME_CHARS};
use super::{MAX_MODELS, SpecError, builtin_names};
use crate::Protocol;
use crate::plan::MAX_TASKS;
use crate::spelling::suggestion;

impl SpecError {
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
