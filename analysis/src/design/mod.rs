//! Whether the way that a file is split can answer the question at all.

mod copies;
mod roles;
mod shape;

#[cfg(test)]
mod tests;

use std::collections::HashSet;

use bakeoff_shared::data::{Dataset, Schema};
use bakeoff_shared::learn::{Preprocessing, Split};

use crate::stats;
use crate::words::{count, list, number, percent};
use roles::ColumnRoles;
pub(crate) use shape::Shape;

/// Weights with a smaller mean make every penalty over ten times as strong as its default intends.
const LEAST_MEAN_WEIGHT: f64 = 0.1;

/// What the analysis needs to know of a file and its splits: the flaws that would make its scores
/// mislead, its size, and the number of its groups.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct FileDesign {
    pub(crate) groups: Option<Groups>,
    pub(crate) shape: Shape,
    /// Each with its rows.
    pub(crate) classes: Vec<(String, usize)>,
    pub(crate) roles: ColumnRoles,
    flaws: Vec<Flaw>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Groups {
    pub(crate) all: usize,
    /// Those that have a row outside the largest class.
    pub(crate) with_minority: usize,
}

#[derive(Clone, Debug, PartialEq)]
enum Flaw {
    /// Test rows that are also among the training rows of their split.
    Copies {
        copied: usize,
        tested: usize,
    },
    /// In this many repetitions, all the test rows are of one class.
    OneClassTested {
        class: String,
        repetitions: usize,
        of: usize,
    },
    NeverTested {
        classes: Vec<String>,
    },
    InOneGroup {
        classes: Vec<String>,
    },
    /// The rows on each side of the cut that share its time.
    CutInTiedTimes {
        trained: usize,
        tested: usize,
    },
    /// Most rows have a value of their own.
    Identifier {
        column: String,
    },
    /// `lost` is the share of the rows whose value gets no feature.
    TooManyValues {
        column: String,
        values: usize,
        lost: f64,
    },
    /// `mean` is of the weights above 0.
    SmallWeights {
        mean: f64,
    },
}

impl FileDesign {
    /// Examines a file with the splits of some of its repetitions. `time_ranks` has each row's place
    /// in time, where tied times are equal.
    pub fn of(dataset: &Dataset, repetitions: &[Vec<Split>], time_ranks: Option<&[u32]>) -> Self {
        let first = repetitions.first().map_or(&[][..], Vec::as_slice);
        let flaws = [
            copies::find(dataset, first),
            untested_classes(dataset, repetitions),
            classes_in_one_group(dataset),
            time_ranks.and_then(|times| first.iter().find_map(|split| tied_cut(split, times))),
        ];
        let flaws = flaws.into_iter().flatten().chain(cut_categories(dataset)).collect();
        let sizes = class_sizes(dataset, 0..dataset.labels.len());
        Self {
            groups: Groups::of(dataset),
            shape: Shape::of(dataset),
            classes: dataset.classes.iter().cloned().zip(sizes).collect(),
            roles: ColumnRoles::default(),
            flaws,
        }
    }

    /// Adds the names of the columns that are not features.
    pub fn name_columns(&mut self, schema: &Schema) {
        self.roles = ColumnRoles::of(schema);
    }

    /// Examines the rows' weights.
    pub fn weigh_rows(&mut self, weights: &[f64]) {
        let mean = stats::mean(weights.iter().copied().filter(|&weight| weight > 0.0));
        if let Some(mean) = mean.filter(|&mean| mean < LEAST_MEAN_WEIGHT) {
            self.flaws.push(Flaw::SmallWeights { mean });
        }
    }

    /// The smallest class, if it has under half the rows of the largest.
    pub(crate) fn rare_class(&self) -> Option<&str> {
        let (name, rows) = self.classes.iter().min_by_key(|(_, rows)| rows)?;
        self.classes.iter().any(|(_, other)| 2 * rows < *other).then_some(name)
    }

    pub(crate) fn is_flawed(&self) -> bool {
        !self.flaws.is_empty()
    }

    /// For just after the file was read, since the reader itself warns of identifiers.
    pub fn without_identifiers(mut self) -> Self {
        self.flaws.retain(|flaw| !matches!(flaw, Flaw::Identifier { .. }));
        self
    }

    /// A few sentences on each flaw: what it is, what it does, and what to do. `source` names the file.
    pub fn warnings(&self, source: &str) -> Vec<String> {
        self.flaws.iter().map(|flaw| format!("{source}: {}", flaw.describe())).collect()
    }
}

impl Groups {
    fn of(dataset: &Dataset) -> Option<Self> {
        let (groups, sizes) =
            (dataset.groups.as_ref()?, class_sizes(dataset, 0..dataset.labels.len()));
        let largest = (0..sizes.len()).max_by_key(|&class| sizes[class])?;
        let minority = groups.iter().zip(&dataset.labels).filter(|&(_, &c)| c as usize != largest);
        Some(Self {
            all: groups.iter().collect::<HashSet<_>>().len(),
            with_minority: minority.map(|(group, _)| group).collect::<HashSet<_>>().len(),
        })
    }
}

impl Flaw {
    fn describe(&self) -> String {
        match self {
            Self::Copies { copied, tested } => format!(
                "{} of {} are copies of training rows, so a model that remembers rows scores too \
                 well; remove them with --drop-duplicates (drop_duplicates in a campaign), or keep \
                 them together with a group column",
                number(copied),
                count(tested, "test row"),
            ),
            Self::OneClassTested { class, repetitions, of } => {
                let some = format!("in {repetitions} of the first {of} repetitions, ");
                format!(
                    "{}every test row is of class {class}, so no measure that tells classes apart \
                     can be computed, and the others reward naming that class; test on more rows, \
                     or split them another way",
                    if repetitions == of { "" } else { &some },
                )
            }
            Self::NeverTested { classes } => format!(
                "no test row is of class {}, so the scores cover only the other classes; test on \
                 more rows, or split them another way",
                list(classes, "or"),
            ),
            Self::InOneGroup { classes } => format!(
                "every row of class {} lies in one group, so no model that is tested on that class \
                 has seen it; add groups that have the class, or leave it out",
                list(classes, "and that of class"),
            ),
            Self::CutInTiedTimes { trained, tested } => format!(
                "the cut between past and future falls inside tied times: {} and {} have the same \
                 time, so the test is not wholly on the future; choose a test fraction that cuts \
                 between two times, or order by a finer time",
                count(trained, "training row"),
                count(tested, "test row"),
            ),
            Self::Identifier { column } => format!(
                "column {column} looks like an identifier, so it says nothing of new rows, and can \
                 sink nb to chance; drop the column"
            ),
            Self::TooManyValues { column, values, lost } => format!(
                "column {column} has {} values, and one-hot encoding keeps only the {} commonest, \
                 so {} of the rows lose theirs; its rare values can also sink nb to chance; if it \
                 says whose row this is, make it the group column, and otherwise merge values, drop \
                 it, or use a model that reads it whole, such as hgb",
                number(values),
                Preprocessing::MAX_CATEGORIES,
                percent(*lost),
            ),
            Self::SmallWeights { mean } => format!(
                "each row weighs only about 1/{:.0} on average, and a weight counts as that many \
                 rows, so models with a penalty, such as logistic and the SVMs, may learn nothing; \
                 rescale the weights to a mean of 1",
                mean.recip(),
            ),
        }
    }
}

fn class_sizes(dataset: &Dataset, rows: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut sizes = vec![0; dataset.classes.len()];
    for row in rows {
        sizes[dataset.labels[row] as usize] += 1;
    }
    sizes
}

fn untested_classes(dataset: &Dataset, repetitions: &[Vec<Split>]) -> Option<Flaw> {
    let tested = |splits: &Vec<Split>| {
        class_sizes(dataset, splits.iter().flat_map(|split| &split.test).copied())
    };
    let tested: Vec<Vec<usize>> = repetitions.iter().map(tested).collect();
    let only_class = |sizes: &Vec<usize>| {
        let mut present = dataset.classes.iter().zip(sizes).filter(|&(_, &size)| size > 0);
        present.next().filter(|_| present.next().is_none()).map(|(class, _)| class.clone())
    };
    let mut only: Vec<String> = tested.iter().filter_map(only_class).collect();
    if let (repetitions, Some(class)) = (only.len(), only.pop()) {
        return Some(Flaw::OneClassTested { class, repetitions, of: tested.len() });
    }
    let sizes = class_sizes(dataset, 0..dataset.labels.len());
    let is_untested = |&class: &usize| sizes[class] > 0 && tested.iter().all(|of| of[class] == 0);
    let untested = (0..sizes.len()).filter(is_untested).map(|class| dataset.classes[class].clone());
    let classes: Vec<String> = untested.collect();
    (!classes.is_empty() && !tested.is_empty()).then_some(Flaw::NeverTested { classes })
}

fn classes_in_one_group(dataset: &Dataset) -> Option<Flaw> {
    let mut groups = vec![HashSet::new(); dataset.classes.len()];
    for (&class, group) in dataset.labels.iter().zip(dataset.groups.as_ref()?) {
        groups[class as usize].insert(group);
    }
    let confined = dataset.classes.iter().zip(groups).filter(|(_, groups)| groups.len() == 1);
    let classes: Vec<String> = confined.map(|(class, _)| class.clone()).collect();
    (!classes.is_empty()).then_some(Flaw::InOneGroup { classes })
}

/// Only for a split whose training rows all come before its test rows.
fn tied_cut(split: &Split, times: &[u32]) -> Option<Flaw> {
    let (&last, &first) = (split.train.last()?, split.test.first()?);
    let cut = times.get(last).filter(|&cut| last < first && times.get(first) == Some(cut))?;
    let tied = |rows: &[usize]| rows.iter().filter(|&&row| times.get(row) == Some(cut)).count();
    Some(Flaw::CutInTiedTimes { trained: tied(&split.train), tested: tied(&split.test) })
}

fn cut_categories(dataset: &Dataset) -> impl Iterator<Item = Flaw> {
    dataset.columns.iter().zip(dataset.features.columns()).filter_map(|(column, values)| {
        let mut sizes = vec![0usize; column.categories.as_ref()?.len()];
        for &value in values.iter().filter(|value| !value.is_nan()) {
            *sizes.get_mut(value as usize)? += 1;
        }
        sizes.retain(|&size| size > 0);
        sizes.sort_unstable_by(|a, b| b.cmp(a));
        let lost: usize = sizes.iter().skip(Preprocessing::MAX_CATEGORIES).sum();
        let (column, rows) = (column.name.clone(), values.len());
        (lost > 0).then(|| match sizes.len() {
            values if 2 * values > rows => Flaw::Identifier { column },
            values => Flaw::TooManyValues { column, values, lost: lost as f64 / rows as f64 },
        })
    })
}
