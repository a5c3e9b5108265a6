//! Gradient-boosted trees, and the search that sorts each fold once for all candidates.

use ndarray::s;

use crate::learner::Shortcut;
use crate::trees::{Boosting, Limits, MOST_BINS, MOST_TREES, Problem, optional_count};
use crate::{
    Context, Family, Metadata, Param, ParamError, Params, Prediction, Result, Seed, Split,
    Training, Value, select_rows,
};

/// A search keeps its folds sorted up to this many values, at 8 bytes each.
const MOST_SORTED_VALUES: usize = 1 << 25;

pub(super) const FAMILY: Family = Family {
    name: "gbdt",
    summary: "Gradient-boosted trees on the log-loss",
    params: &[
        Param { name: "n_estimators", default: Value::Int(100), help: "The number of stages" },
        Param {
            name: "learning_rate",
            default: Value::Float(0.1),
            help: "The share of its Newton step that each leaf takes",
        },
        Param {
            name: "subsample",
            default: Value::Float(0.5),
            help: "The share of the rows that each stage draws",
        },
        Limits::max_depth(Value::Int(3)),
        Limits::MIN_SAMPLES_SPLIT,
        Limits::MIN_SAMPLES_LEAF,
        Limits::max_features("all"),
        Param {
            name: "max_bins",
            default: Value::None,
            help: "Cut only between this many bins of each feature, up to 256: faster on many rows",
        },
        Param::CLASS_WEIGHT,
    ],
    steps: &[],
    numerics: 1,
    build: |params| Ok(Box::new(boosting(params)?)),
    shortcut: Some(sort_folds),
};

fn boosting(params: &Params) -> Result<Boosting, ParamError> {
    let up_to = |name, most: f64| {
        let expected = format!("a number above 0 and at most {most}");
        params.number(name, &expected, |number| number > 0.0 && number <= most)
    };
    Ok(Boosting {
        stages: params.count("n_estimators", 1, MOST_TREES)?,
        learning_rate: up_to("learning_rate", 1000.0)?,
        subsample: up_to("subsample", 1.0)?,
        balanced: params.is_balanced()?,
        max_bins: optional_count(params, "max_bins", 2, MOST_BINS)?,
        limits: Limits::new(params)?,
    })
}

struct SortedFolds(Vec<Problem>);

fn sort_folds<'a>(
    all: Training<'a>,
    splits: &'a [Split],
    context: &Context,
) -> Result<Option<Box<dyn Shortcut + 'a>>> {
    if all.x.len().saturating_mul(splits.len()) > MOST_SORTED_VALUES {
        return Ok(None);
    }
    let sort = |(): &mut (), fold: usize| {
        let Split { train, test } = &splits[fold];
        let x = select_rows(all.x, &[&train[..], test].concat());
        let y: Vec<_> = train.iter().map(|&row| all.y[row]).collect();
        let training = Training { x: x.slice(s![..y.len(), ..]), y: &y, classes: all.classes };
        Ok(Problem::new(x.view(), training, Metadata::default()))
    };
    Ok(Some(Box::new(SortedFolds(context.map(splits.len(), || (), sort)?))))
}

impl Shortcut for SortedFolds {
    fn cross_predict(
        &self,
        params: &Params,
        seed: Seed,
        context: &Context,
    ) -> Result<Vec<Prediction>> {
        let boosting = boosting(params)?;
        let predict =
            |(): &mut (), fold| boosting.predict_held_out(&self.0[fold], seed.nth(fold), context);
        context.map(self.0.len(), || (), predict)
    }
}
