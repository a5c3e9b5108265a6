//! The `ensemble` model, which trains nothing: it blends what the other models predicted.

use bakeoff_learn::{
    Blend, Candidates, Error, Goal, Order, Params, Prediction, Result, Scores, Seed,
};
use bakeoff_learn::{Split, Splitter, Value};
use bakeoff_shared::{FoldPredictions, Times};
use ndarray::Axis;

/// How many blends are selected, each without the rows that it is to score.
const PARTS: usize = 5;

/// One model's predictions on a data set.
#[derive(Clone)]
pub struct MemberPredictions {
    pub name: String,
    pub folds: Vec<FoldPredictions>,
    pub times: Times,
}

/// The folds of several models, each joined into one table.
pub struct Pooled {
    pub scores: Vec<Scores>,
    /// Positions in the data set. Several repetitions give a row several times.
    pub rows: Vec<u32>,
    pub labels: Vec<u32>,
    pub weights: Option<Vec<f64>>,
    /// The classes that the first model named.
    pub first_answers: Vec<u32>,
    fold_sizes: Vec<usize>,
}

impl Pooled {
    /// `weights` has one for each row of the data set.
    pub fn new(members: &[MemberPredictions], weights: Option<&[f64]>) -> Result<Self> {
        let first = members.first().ok_or_else(|| Error::failed("no other model has a result"))?;
        let fold_sizes = first.folds.iter().map(|fold| fold.rows.len()).collect();
        let rows: Vec<_> = first.folds.iter().flat_map(|fold| &fold.rows).copied().collect();
        let labels = first.folds.iter().flat_map(|fold| &fold.truth).copied().collect();
        let join = |MemberPredictions { name, folds, .. }: &MemberPredictions| {
            if !folds.iter().flat_map(|fold| &fold.rows).eq(&rows) {
                return Err(Error::Failed(format!("`{name}` was tested on other rows")));
            }
            let scores = || folds.iter().map(|fold| &fold.prediction.scores);
            let tables: Vec<_> = scores().map(|scores| scores.values().view()).collect();
            let table = ndarray::concatenate(Axis(0), &tables).map_err(Error::failed)?;
            Ok(match scores().all(|scores| matches!(scores, Scores::Probabilities(_))) {
                true => Scores::Probabilities(table),
                false => Scores::Decisions(table),
            })
        };
        let scores = members.iter().map(join).collect::<Result<_>>()?;
        let weights = weights.map(|all| rows.iter().map(|&row| all[row as usize]).collect());
        let first_answers =
            first.folds.iter().flat_map(|it| &it.prediction.labels).copied().collect();
        Ok(Self { scores, rows, labels, weights, first_answers, fold_sizes })
    }

    pub fn candidates<'a>(&'a self, prices: &'a [f64], goal: Goal<'a>) -> Candidates<'a> {
        let Self { scores, labels, weights, .. } = self;
        Candidates { scores, labels, weights: weights.as_deref(), prices, goal }
    }

    /// Parts that test on every row once. A row's repeats stay together, and so does its group. In
    /// time order a part trains only on those before it, and the first on nothing.
    pub fn parts(
        &self,
        groups: Option<&[u32]>,
        is_ordered: bool,
        seed: Seed,
    ) -> Result<Vec<Split>> {
        let count = self.rows.len();
        if is_ordered {
            let start = |part: usize| part * count / PARTS;
            let part = |part| Split {
                train: (0..start(part)).collect(),
                test: (start(part)..start(part + 1)).collect(),
            };
            return Ok((0..PARTS).map(part).collect());
        }
        let unit = |&row: &u32| groups.map_or(row, |groups| groups[row as usize]);
        let units: Vec<_> = self.rows.iter().map(unit).collect();
        let distinct = units.iter().collect::<std::collections::HashSet<_>>().len();
        if distinct < 2 {
            return Ok(vec![Split { train: Vec::new(), test: (0..count).collect() }]);
        }
        let splitter =
            Splitter { labels: &self.labels, groups: Some(&units), order: Order::Stratified };
        splitter.kfold(PARTS.min(distinct), seed)
    }

    /// Each fold as a part; or of very many, every tenth together.
    fn parts_of_folds(&self) -> Vec<Split> {
        let parts = self.fold_sizes.len().min(2 * PARTS);
        let folds = self.fold_sizes.iter().enumerate();
        let part_of_row: Vec<_> =
            folds.flat_map(|(fold, &size)| std::iter::repeat_n(fold % parts, size)).collect();
        (0..parts).map(|part| Split::of_fold(&part_of_row, part)).collect()
    }
}

/// Each fold's prediction, and the weights behind it.
pub(crate) fn blend(
    members: &[MemberPredictions],
    weights: Option<&[f64]>,
    groups: Option<&[u32]>,
    is_ordered: bool,
    goal: Goal,
    seed: Seed,
) -> Result<Vec<(Prediction, Params)>> {
    let pooled = Pooled::new(members, weights)?;
    let has_folds = pooled.fold_sizes.len() > 1 && !is_ordered;
    let parts =
        if has_folds { pooled.parts_of_folds() } else { pooled.parts(groups, is_ordered, seed)? };
    let (blends, prediction) = pooled.candidates(&[], goal).cross_fit(&parts);

    let mut end = 0;
    let fold = |(number, size): (usize, &usize)| {
        end += size;
        let used = if has_folds { &blends[number % blends.len()..][..1] } else { &blends };
        (prediction.of_rows(&Vec::from_iter(end - size..end)), mean_weights(used, members))
    };
    Ok(pooled.fold_sizes.iter().enumerate().map(fold).collect())
}

fn mean_weights(blends: &[Blend], members: &[MemberPredictions]) -> Params {
    let mut means = vec![0.0; members.len()];
    for &(model, weight) in blends.iter().flat_map(|blend| &blend.members) {
        means[model] += weight / blends.len() as f64;
    }
    let used = members.iter().zip(means).filter(|&(_, mean)| mean > 0.0);
    Params(used.map(|(member, mean)| (member.name.clone(), Value::Float(mean))).collect())
}
