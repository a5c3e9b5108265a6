//! The flags that bring a user's own measure, and that let a database's own measures run.

use bakeoff::{Direction, OwnMeasure, Results};
use bakeoff_shared::learn::Named;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::Python;
use crate::cli::exit::Usage;

#[derive(clap::Args)]
pub(crate) struct MeasureFlags {
    /// Also measure by this Python function of the predictions, given as [NAME=]FILE.py:FUNCTION
    #[arg(long, value_name = "FUNCTION", requires = "better")]
    measure: Option<String>,
    /// Which values of --measure are the better ones
    #[arg(long, value_name = "WAY", value_parser = directions())]
    pub(crate) better: Option<Direction>,
    #[command(flatten)]
    pub(crate) python: Python,
}

fn directions() -> impl TypedValueParser<Value = Direction> {
    PossibleValuesParser::new(Direction::ALL.iter().map(|direction| direction.name()))
        .try_map(|name| Direction::from_name(&name).ok_or("no such direction"))
}

#[derive(clap::Args)]
pub(crate) struct StoredCode {
    /// Let a database's own measures run, where their values are not stored; only if you trust it
    #[arg(long)]
    pub(crate) allow_python: bool,
}

impl MeasureFlags {
    pub(crate) fn is_given(&self) -> bool {
        self.measure.is_some()
    }

    pub(crate) fn measure(&self) -> anyhow::Result<Option<OwnMeasure>> {
        if self.better.is_some() && self.measure.is_none() {
            return Err(Usage("--better is for --measure, or for a table of scores".into()).into());
        }
        let named = self.measure.as_deref().zip(self.better);
        Ok(named
            .map(|(text, direction)| OwnMeasure::load(text, direction, "--measure"))
            .transpose()?)
    }

    /// The results with the flags' measure, and its name.
    pub(crate) fn apply(
        &self,
        mut results: Results,
        stored: &StoredCode,
    ) -> anyhow::Result<(Results, Option<String>)> {
        let python = &self.python.python;
        if stored.allow_python {
            results = results.allow_python(python);
        }
        let Some(measure) = self.measure()? else { return Ok((results, None)) };
        let name = measure.name.clone();
        Ok((results.with_measure(measure, python)?, Some(name)))
    }
}
