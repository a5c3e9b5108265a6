//! Notes down how the columns of a training file were read.

use super::{Contents, Feature, Levels, Naming, NumberStyle, Schema, Target};
use crate::files::FileOptions;
use crate::files::assemble::LabelledRows;
use crate::files::column::ColumnView;
use crate::files::missing::Absence;
use crate::files::numeric::known_mark;
use crate::files::raw::Declared;
use crate::files::roles::Asked;
use crate::files::selection::Selection;
use crate::files::units;

impl Schema {
    /// Its classes are the target's levels, until they are [settled](Self::settle_classes).
    pub(in crate::files) fn learn(selection: &Selection, labelled: &mut LabelledRows) -> Self {
        let Selection { table, roles, options, .. } = selection;
        let LabelledRows { features, target, .. } = labelled;
        let column = selection.column(roles.target);
        let first_row = |class| target.labels.iter().position(|&label| label == class);
        let classes = 0..target.classes.len() as u32;
        let spellings = (classes.clone().filter(|_| options.threshold.is_none()))
            .filter_map(|class| Some(column.spelling(first_row(class)?).into_owned()));
        Self {
            options: FileOptions { test: None, ..(*options).clone() },
            names: (0..table.columns.len()).map(|column| table.name(column)).collect(),
            has_header: table.first_index.is_none()
                && table.columns.iter().any(|column| !column.name.is_empty()),
            first_index: table.first_index,
            point_may_group: table.point_may_group,
            features: std::mem::take(&mut features.learnt),
            dates: features.dates.iter().map(|date| (date.index, date.format.clone())).collect(),
            target: Target {
                column: roles.target,
                levels: Levels::new(&column, spellings.collect()),
                classes: classes.collect(),
                numbers: options.threshold.map(|_| NumberStyle::of(&column)),
            },
            weight: roles.weight.map(|index| (index, NumberStyle::of(&selection.column(index)))),
            classes: target.classes.clone(),
        }
    }

    /// The level `positive`, if there is one, has become the second of two `classes`.
    pub(in crate::files) fn settle_classes(&mut self, classes: &[String], positive: Option<usize>) {
        classes.clone_into(&mut self.classes);
        if let Some(positive) = positive {
            for (level, class) in self.target.classes.iter_mut().enumerate() {
                *class = (level == positive).into();
            }
        }
    }
}

impl Feature {
    pub(in crate::files) fn new(column: &ColumnView, contents: Contents, is_ticks: bool) -> Self {
        let null_is_zero = is_ticks && column.entries(Some(Absence::Null)).next().is_none();
        Self { column: column.index, contents, blank_is_zero: is_ticks, null_is_zero }
    }
}

impl NumberStyle {
    pub(in crate::files) fn of(column: &ColumnView) -> Self {
        let unit = units::shared(column);
        Self { decimal: known_mark(column, unit), unit: unit.map(str::to_owned) }
    }
}

impl Levels {
    pub(in crate::files) fn new(column: &ColumnView, spellings: Vec<String>) -> Self {
        let naming = match (column.asked, column.declared()) {
            (Asked::Numbers, _) => Naming::Guessed,
            (_, Declared::Strings) => Naming::Strings,
            (_, Declared::Nominal(_)) => Naming::Listed,
            (Asked::Categories, _) => Naming::Asked,
            (Asked::Nothing, _) => Naming::Guessed,
        };
        Self { spellings, naming }
    }
}
