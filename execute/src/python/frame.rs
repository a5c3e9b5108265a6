//! When an estimator is given a pandas frame, and what its columns are called.

use bakeoff_data::Column;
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
        table: &[Column],
        features: usize,
        metadata: Metadata,
    ) -> Option<Vec<FrameColumn>> {
        let column = |feature: usize| {
            let codes = metadata.categories.get(feature).copied().flatten();
            match table.get(feature) {
                Some(Column { name, categories }) => {
                    let named = categories.as_ref().zip(codes.and(metadata.coded.get(feature)));
                    let categories = named
                        .map(|(names, coded)| coded.iter().map(|&at| names[at].clone()).collect());
                    FrameColumn { name: name.clone(), categories }
                }
                None => FrameColumn {
                    name: format!("derived_{}", feature - table.len() + 1),
                    categories: codes.map(|codes| (0..codes).map(|it| it.to_string()).collect()),
                },
            }
        };
        let is_frame = self == Self::Always || !metadata.categories.is_empty();
        is_frame.then(|| (0..features).map(column).collect())
    }
}
