//! When an estimator is given a pandas frame, and what its columns are called.

use bakeoff_learn::{Metadata, PipelineSpec, Setting, StepKind, Value};
use serde::Serialize;

/// When a model is given frames. It asks for them with `encode = "native"`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Frames {
    Never,
    /// A search tries other encodings too.
    WithCategories,
    Always,
}

#[derive(Serialize)]
pub(super) struct FrameColumn {
    name: String,
    /// By code; `None` for a number.
    categories: Option<Vec<String>>,
}

impl Frames {
    pub(crate) fn of(pipeline: &PipelineSpec) -> Self {
        let native = Value::text("native");
        match pipeline.steps.get(&StepKind::Encode) {
            Some(Setting::Fixed(step)) if *step == native => Self::Always,
            Some(Setting::Choice(steps)) if steps.contains(&native) => Self::WithCategories,
            _ => Self::Never,
        }
    }

    /// One for each of `features`, or `None` if this fit takes an array.
    ///
    /// Under the native encoding the table's columns are the first features, one each.
    pub(super) fn columns(
        self,
        names: &[String],
        features: usize,
        metadata: Metadata,
    ) -> Option<Vec<FrameColumn>> {
        let column = |feature: usize| {
            let name = match names.get(feature) {
                Some(name) => name.clone(),
                None => format!("derived_{}", feature - names.len() + 1),
            };
            let codes = metadata.categories.get(feature).copied().flatten();
            let categories = codes.map(|codes| (0..codes).map(|code| code.to_string()).collect());
            FrameColumn { name, categories }
        };
        let is_frame = self == Self::Always || !metadata.categories.is_empty();
        is_frame.then(|| (0..features).map(column).collect())
    }
}
