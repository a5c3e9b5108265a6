//! Reads the `[measure.x]` tables, and finds a campaign's measures by their names.

use std::path::Path;

use bakeoff_learn::{Direction, Measure};

use super::error::{Problem, Result};
use super::model::{ReadPython, python_object, read_python};
use super::outline::Outline;
use super::syntax::{Field, Table};
use super::{Campaign, CampaignError};
use crate::spec::{Place, declare_all};
use crate::spelling::suggestion;
use crate::{DeclaredMeasure, OwnMeasure, SpecError};

const FORMS: &str = "write it as \"my_file.py:my_function\" or \"sklearn.metrics.jaccard_score\"";

pub(super) fn read(root: &Table, read_python: ReadPython, outline: &mut Outline) -> Result<()> {
    for field in root.optional("measure", Field::table)?.iter().flat_map(Table::fields) {
        let table =
            field.table().map_err(|problem| problem.fix("begin the table with [measure.NAME]"))?;
        let table = table.section_of(&["python", "better"])?;
        let python = table.required("python", "\"my_file.py:my_function\"")?;
        let better = table.required("better", "\"higher\"")?.variant()?;
        let measure =
            with_source(OwnMeasure::new(field.key, python.text()?.trim(), better), read_python);
        outline.spans.insert(Place::Measure(outline.spec.measures.len()), field.key_span.clone());
        outline.spec.measures.push(measure.map_err(|problem| problem.placed(&python.span()))?);
    }
    Ok(())
}

fn with_source(measure: OwnMeasure, read_python: ReadPython) -> Result<OwnMeasure> {
    let unnamed = || Problem::new(format!("`{}` names no function", measure.python)).fix(FORMS);
    let (_, file) = python_object(&measure.python).ok_or_else(unnamed)?;
    Ok(OwnMeasure { source: file.as_deref().map(read_python).transpose()?, ..measure })
}

impl OwnMeasure {
    /// From `[NAME=]file.py:function` or `[NAME=]package.function`. Errors call that `label`.
    #[doc(hidden)]
    pub fn load(text: &str, better: Direction, label: &str) -> Result<Self, CampaignError> {
        let function = text.rsplit([':', '.']).next().unwrap_or(text);
        let named = text.split_once('=').filter(|(name, _)| !name.contains('/'));
        let (name, python) = named.unwrap_or((function, text));
        let read = |path: &str| read_python(Path::new(path)).map_err(|problem| problem.fix(FORMS));
        with_source(Self::new(name.trim(), python.trim(), better), &read)
            .map_err(|problem| problem.in_text(label, ""))
    }
}

impl Campaign {
    /// The built-in measures, and then its own.
    pub fn measures(&self) -> impl Iterator<Item = Measure> + Clone {
        Measure::all().chain(self.own_measures.iter().map(|own| own.measure))
    }

    /// The measure of that name, if the campaign can be scored by it.
    pub fn measure(&self, name: &str) -> Result<Measure, SpecError> {
        // Its own come first, so that a new built-in measure changes no stored campaign.
        match self.measures().filter(|measure| measure.name() == name).last() {
            Some(Measure::COST) if self.cost_table.is_none() => {
                Err(SpecError::NoCosts { wanted_by: "the metric `cost`".to_owned() })
            }
            Some(measure) => Ok(measure),
            None => {
                let fix = suggestion(name, &Vec::from_iter(self.measures().map(Measure::name)));
                Err(SpecError::UnknownMeasure { name: name.to_owned(), fix })
            }
        }
    }

    #[doc(hidden)]
    pub fn own_measures(&self) -> &[DeclaredMeasure] {
        &self.own_measures
    }

    /// The same tasks with one more measure, which replaces any of its name.
    #[doc(hidden)]
    pub fn with_measure(mut self, measure: OwnMeasure) -> Result<Self, SpecError> {
        let mut all: Vec<_> = self.own_measures.drain(..).map(|own| own.definition).collect();
        match all.iter_mut().find(|own| own.name == measure.name) {
            Some(namesake) => *namesake = measure,
            None => all.push(measure),
        }
        self.own_measures = declare_all(&all).map_err(|(_, error)| error)?;
        Ok(self)
    }

    /// Whether it was read from a database, and so may hold a stranger's code.
    #[doc(hidden)]
    pub fn is_stored(&self) -> bool {
        self.is_stored
    }
}
