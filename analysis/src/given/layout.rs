//! Which columns of a table name the models, the data sets and the folds, and which hold scores.
//!
//! | Columns of names | The table is | Its other columns are |
//! |---|---|---|
//! | Data sets | Wide | Models |
//! | Models | Wide and transposed, or long if a column is named as scores are | Data sets, or metrics |
//! | Both | Long | Metrics, of which one is taken |

use super::names::{self, DATASETS, METRICS, MODELS, SCORES, is_in, key};
use super::{Reading, ScoreError};

pub(super) struct Layout {
    pub(super) model: Names,
    pub(super) dataset: Names,
    /// Together they tell a model's scores on one data set apart.
    pub(super) folds: Vec<usize>,
    /// Each with the column of its deviations.
    pub(super) scores: Vec<(usize, Option<usize>)>,
    /// In a table with a row for each metric: the column that names it. Only rows of `metric` count.
    pub(super) metric_column: Option<usize>,
    pub(super) metric: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Names {
    Column(usize),
    Header,
    /// There is only one, which is named after the file.
    File,
}

impl Layout {
    pub(super) fn of(reading: &mut Reading) -> Result<Self, ScoreError> {
        if reading.cells.rows.is_empty() {
            return Err(ScoreError("it has no rows below its header".into()));
        }
        let (options, header) = (reading.options, reading.cells.header.clone());
        let mut rest: Vec<usize> = (0..header.len()).collect();
        let dropped = reading.named_all(&options.file.drop)?;
        let mut folds = reading.named_all(&options.fold_column)?;
        let [model, dataset] = [&options.model_column, &options.dataset_column]
            .map(|name| name.as_ref().map(|name| reading.named(name)).transpose());
        let (model, dataset) = (model?, dataset?);
        rest.retain(|&c| {
            !dropped.contains(&c) && !folds.contains(&c) && ![model, dataset].contains(&Some(c))
        });

        let mut take = |list: &str| {
            let places = rest.iter().filter_map(|&c| Some((names::place_in(list, &header[c])?, c)));
            let (_, column) = places.min()?;
            rest.retain(|&other| other != column);
            Some(column)
        };
        let (mut model, mut dataset) =
            (model.or_else(|| take(MODELS)), dataset.or_else(|| take(DATASETS)));
        let metric_column = take(METRICS);
        let is_fold =
            |c: &mut usize| names::is_fold(&header[*c]) || names::is_repetition(&header[*c]);
        folds.extend(rest.extract_if(.., is_fold));
        if model.or(dataset).is_some() || rest.iter().any(|&c| !reading.holds_scores(c)) {
            rest.retain(|&column| !reading.numbers_the_rows(column));
        }
        if model.or(dataset).is_none() {
            [model, dataset] = reading.orientation(&mut rest, !folds.is_empty())?;
        }

        let is_scores = |&c: &usize| {
            is_in(SCORES, &header[c]) && !names::is_summary(&header[c])
                || names::measure(&header[c]).is_some()
        };
        let is_asked =
            |&c: &usize| options.metric.as_ref().is_some_and(|name| key(name) == key(&header[c]));
        let is_long = model.is_some()
            && (dataset.is_some() || rest.iter().any(|c| is_scores(c) || is_asked(c)));
        if model.is_none() && !rest.is_empty() && rest.iter().all(is_scores) {
            let option = reading.vocabulary.option("model_column");
            return Err(ScoreError(format!("no column names the models; give one with {option}")));
        }
        let deviations: Vec<usize> =
            rest.extract_if(.., |c| names::deviation_of(&header[*c]).is_some()).collect();
        let mut metric = options.metric.clone();
        let metric_column = metric_column.filter(|_| {
            !is_long || rest.iter().all(|&c| !key(&header[c]).ends_with("metricerror"))
        });
        if let Some(column) = metric_column {
            metric = Some(reading.metric_among_rows(column)?);
        }
        if is_long {
            rest = vec![reading.score_column(&rest, metric_column.is_some())?];
            let name = &header[rest[0]];
            metric = metric
                .or_else(|| (!is_in(SCORES, name) || names::is_loss(name)).then(|| name.clone()));
        } else {
            reading.leave_out_facts(&mut rest);
        }
        let with_deviations = |column: usize| {
            let stem = key(names::without_mean(&header[column]));
            let is_own = |&other: &usize| {
                names::deviation_of(&header[other])
                    .is_some_and(|of| of == stem || is_long && of.is_empty())
            };
            (column, deviations.iter().copied().find(is_own))
        };
        let otherwise = if is_long || model.is_none() { Names::File } else { Names::Header };
        Ok(Self {
            model: model.map_or(Names::Header, Names::Column),
            dataset: dataset.map_or(otherwise, Names::Column),
            folds,
            scores: rest.into_iter().map(with_deviations).collect(),
            metric_column,
            metric,
        })
    }
}
