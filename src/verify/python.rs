//! How far the rows of Python models are from their recomputation.

use std::collections::BTreeSet;
use std::path::Path;

use bakeoff_shared::TaskOutcome;
use bakeoff_shared::learn::Measure;

use crate::recompute::{Purpose, Recomputation};
use crate::{Control, Result, Results};

/// Another processor or linear algebra library moves scores by less than this.
const ROUNDING: f64 = 1e-6;

/// What [`Results::verify_python`] found of one model, in tasks.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PythonVerification {
    pub model: String,
    pub recomputed: usize,
    /// By more than 10⁻⁶ in some number, or in anything else. Those that now fail are among them.
    pub differing: usize,
    /// For each measure that moved at all, the most that it did in any task.
    pub largest: Vec<(Measure, f64)>,
    /// How the first of the differing tasks differs, or why it now fails.
    pub example: Option<String>,
    /// A phrase for each library whose version here is not one that computed the rows.
    pub other_libraries: BTreeSet<String>,
}

impl Results {
    /// The Python models that have rows with scores, and how many. [`Self::verify`] skips those.
    pub fn python_rows(&self) -> Result<Vec<(String, u64)>> {
        let mut counts = Vec::new();
        for model in self.campaign().named_models() {
            if model.pipeline.python().is_some() {
                let rows = self.read(|reader| reader.successes(Some(&model.name), None))?.len();
                counts.extend((rows > 0).then(|| (model.name.clone(), rows)));
            }
        }
        Ok(counts)
    }

    /// Recomputes about `tasks` rows of Python models, picked at random and evenly among the models.
    /// This runs whatever code the database holds.
    pub fn verify_python(
        &self,
        tasks: u32,
        interpreter: &Path,
        control: &mut Control,
    ) -> Result<Vec<PythonVerification>> {
        let models = self.python_rows()?;
        let each = tasks.div_ceil(models.len().max(1) as u32);
        let verify = |(model, _)| self.verify_model(model, each, interpreter, control);
        models.into_iter().map(verify).collect()
    }

    fn verify_model(
        &self,
        model: String,
        tasks: u32,
        interpreter: &Path,
        control: &mut Control,
    ) -> Result<PythonVerification> {
        let positions = self.read(|reader| reader.sample_of(&model, tasks))?;
        let stored = self.read(|reader| reader.libraries(Some(&model)))?;
        let mut found =
            PythonVerification { model, recomputed: positions.len(), ..Default::default() };
        let purpose = Purpose::PythonVerification(interpreter);
        let mut recomputation = Recomputation::start(self, positions, purpose, control)?;
        while let Some((row, outcome)) = recomputation.next(control)? {
            let difference = match outcome {
                TaskOutcome::Failed(cause) | TaskOutcome::Timeout(cause) => {
                    Some(format!("it fails here: {cause}"))
                }
                TaskOutcome::Ok(ref result) => {
                    for (name, version) in &result.libraries {
                        let before = stored.get(name).filter(|before| !before.contains(version));
                        let before = before.and_then(BTreeSet::first);
                        found
                            .other_libraries
                            .extend(before.map(|it| format!("{name} {version}, not {it}")));
                    }
                    for (measure, gap) in row.gaps(outcome.clone()) {
                        found.note(measure, gap);
                    }
                    row.differences_beyond(ROUNDING, outcome).into_iter().next()
                }
            };
            if let Some(difference) = difference {
                found.differing += 1;
                found.example.get_or_insert(format!("task {}: {difference}", row.task.id));
            }
        }
        Ok(found)
    }
}

impl PythonVerification {
    fn note(&mut self, measure: Measure, gap: f64) {
        match self.largest.iter_mut().find(|(known, _)| *known == measure) {
            Some((_, largest)) => *largest = largest.max(gap),
            None => self.largest.push((measure, gap)),
        }
    }
}
