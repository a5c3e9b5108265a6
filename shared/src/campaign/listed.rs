//! Reads a model as a command line lists it, where there is no `[model.x]` table to define it in.

use std::path::Path;

use bakeoff_learn::{LearnerSpec, PipelineSpec, PythonClass};

use super::CampaignError;
use super::error::{Problem, Result};
use super::model::{python_object, read_python};
use crate::spec::{checked_name, split_settings, with_settings};
use crate::{ModelChoice, PythonFiles};

impl ModelChoice {
    /// From `[NAME=]MODEL`, where the model is a built-in one, `package.Class` or `file.py:Class`,
    /// with any settings in brackets. A file is added to `files`. Errors call the text `label`.
    #[doc(hidden)]
    pub fn load(text: &str, label: &str, files: &mut PythonFiles) -> Result<Self, CampaignError> {
        read(text.trim(), files).map_err(|problem| problem.in_text(label, ""))
    }
}

fn read(text: &str, files: &mut PythonFiles) -> Result<ModelChoice> {
    let (head, settings) = split_settings(text);
    let named = head.rsplit_once('=').filter(|(name, _)| !name.contains(['/', '[']));
    let (name, base) = named.map_or((None, head), |(name, base)| (Some(name), base.trim()));
    let refuse = |error| Problem::of_spec(None, error);
    let mut model = match (python_object(base), name) {
        (None, None) => return Ok(text.into()),
        (None, Some(name)) => {
            ModelChoice::from(&text[name.len() + 1..]).resolve().map_err(refuse)?
        }
        (Some((class, file)), _) => {
            let read = |file| read_python(Path::new(file)).map_err(|it| it.fix("check its path"));
            let source = file.as_deref().map(read).transpose()?;
            files.files.extend(file.zip(source.clone()));
            let short_name = class.rsplit('.').next().unwrap_or(&class);
            let pipeline = PipelineSpec::new(LearnerSpec::Python(PythonClass::new(&class, source)));
            with_settings(short_name, pipeline, settings).map_err(refuse)?
        }
    };
    if let Some(name) = name {
        model.name = checked_name(name).map_err(refuse)?;
    }
    Ok(model.into())
}
