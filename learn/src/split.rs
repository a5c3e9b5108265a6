//! Which rows train and which test.

use std::collections::{BTreeMap, HashSet};

use crate::{Error, Result, Seed};

/// Row numbers on each side of one fold, ascending.
#[derive(Clone, Debug, PartialEq)]
pub struct Split {
    pub train: Vec<usize>,
    pub test: Vec<usize>,
}

impl Split {
    #[doc(hidden)]
    pub fn of_fold(fold_of_row: &[usize], fold: usize) -> Self {
        let side = |tests: bool| {
            let mut rows = Vec::with_capacity(fold_of_row.len());
            rows.extend((0..fold_of_row.len()).filter(|&row| (fold_of_row[row] == fold) == tests));
            rows.shrink_to_fit();
            rows
        };
        Self { train: side(false), test: side(true) }
    }

    /// With about so many rows on each side at the most. Each class keeps its share, and a few rows
    /// however rare it is.
    #[doc(hidden)]
    #[must_use]
    pub fn thinned(&self, labels: &[u32], train: usize, test: usize) -> Self {
        const FEW: usize = 3;
        let thin = |rows: &[usize], most: usize| {
            let mut by_class = BTreeMap::<u32, Vec<usize>>::new();
            for &row in rows {
                by_class.entry(labels[row]).or_default().push(row);
            }
            let share = |all: usize| (all * most / rows.len()).max(FEW).min(all);
            let mut kept: Vec<_> =
                by_class.values().flat_map(|all| spread_over(all, share(all.len()))).collect();
            kept.sort_unstable();
            kept
        };
        Self { train: thin(&self.train, train), test: thin(&self.test, test) }
    }
}

/// `count` of the rows, at even steps.
pub(crate) fn spread_over(rows: &[usize], count: usize) -> impl Iterator<Item = usize> {
    (0..count).map(move |step| rows[step * rows.len() / count])
}

/// The rows to split, and how.
#[derive(Clone, Copy, Debug)]
pub struct Splitter<'a> {
    pub labels: &'a [u32],
    /// Rows that share a number stay on one side.
    pub groups: Option<&'a [u32]>,
    pub order: Order,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Shuffled,
    /// Shuffled, with each class in the same proportion on every side.
    Stratified,
    /// Every training row comes before every test row.
    Time,
}

impl Splitter<'_> {
    /// Tests on `fraction` of the rows, rounded up; with groups, on about that many.
    pub fn holdout(self, fraction: f64, seed: Seed) -> Result<Split> {
        let rows = self.labels.len();
        let tests = (fraction * rows as f64).ceil() as usize;
        if tests == 0 || tests >= rows {
            return Err(Error::Failed(format!(
                "testing on {fraction} of {rows} rows leaves one side empty; change \
                 `test_fraction`, or add rows"
            )));
        }
        let fold_of_row = match (self.order, self.groups) {
            (Order::Time, _) => return self.past_and_future(rows - tests, rows),
            (_, Some(groups)) => self.deal_groups(groups, &[fraction, 1.0 - fraction], seed)?,
            (_, None) => {
                // Even steps through the deck take each class's share, to within one row.
                let tests_before = |place: usize| (place * tests + rows / 2) / rows;
                self.deal_rows(seed, |place| {
                    usize::from(tests_before(place + 1) == tests_before(place))
                })
            }
        };
        Ok(Split::of_fold(&fold_of_row, 0))
    }

    /// Tests on each row once. In time order the first block of rows only trains, and each of the
    /// `folds` that follow is tested on a model of all before it.
    pub fn kfold(self, folds: usize, seed: Seed) -> Result<Vec<Split>> {
        let rows = self.labels.len();
        let blocks = folds + usize::from(self.order == Order::Time);
        if folds < 2 || blocks > rows {
            return Err(Error::Failed(format!(
                "{rows} rows cannot make {folds} folds; change `folds`, or add rows"
            )));
        }
        let fold_of_row = match (self.order, self.groups) {
            (Order::Time, _) => {
                let start = |fold: usize| rows - (folds - fold) * (rows / blocks);
                return (0..folds).map(|k| self.past_and_future(start(k), start(k + 1))).collect();
            }
            (_, Some(groups)) => self.deal_groups(groups, &vec![1.0; folds], seed)?,
            (_, None) => self.deal_rows(seed, |place| place % folds),
        };
        Ok((0..folds).map(|fold| Split::of_fold(&fold_of_row, fold)).collect())
    }

    /// Trains before `now` and tests from there to `end`, but not on a group that has trained.
    pub(crate) fn past_and_future(self, now: usize, end: usize) -> Result<Split> {
        let mut test: Vec<_> = (now..end).collect();
        if let Some(groups) = self.groups {
            let trained: HashSet<_> = groups[..now].iter().collect();
            test.retain(|&row| !trained.contains(&groups[row]));
        }
        if test.is_empty() {
            return Err(Error::Failed(
                "every group among the later rows also has earlier rows, so none can be tested; \
                 remove `group`, or use another protocol"
                    .to_owned(),
            ));
        }
        Ok(Split { train: (0..now).collect(), test })
    }

    fn stratum(self, row: usize) -> usize {
        if self.order == Order::Stratified { self.labels[row] as usize } else { 0 }
    }

    /// Shuffles the rows, gathers each stratum, and gives each row the fold of its place.
    fn deal_rows(self, seed: Seed, fold_of_place: impl Fn(usize) -> usize) -> Vec<usize> {
        let mut deck: Vec<_> = (0..self.labels.len()).collect();
        seed.rng().shuffle(&mut deck);
        let strata = (0..deck.len()).map(|row| self.stratum(row) + 1).max().unwrap_or(0);
        let mut next_places = vec![0; strata + 1];
        for row in 0..deck.len() {
            next_places[self.stratum(row) + 1] += 1;
        }
        for stratum in 1..strata {
            next_places[stratum] += next_places[stratum - 1];
        }
        let mut fold_of_row = vec![0; deck.len()];
        for row in deck {
            let place = &mut next_places[self.stratum(row)];
            fold_of_row[row] = fold_of_place(*place);
            *place += 1;
        }
        fold_of_row
    }

    /// Takes the groups in random order, each to the fold where it adds least to
    /// Σ (the fold's part of a stratum)² / (the fold's share), which is least when they are in step.
    fn deal_groups(self, groups: &[u32], shares: &[f64], seed: Seed) -> Result<Vec<usize>> {
        let mut rows: Vec<_> = (0..groups.len()).collect();
        rows.sort_by_key(|&row| (groups[row], self.stratum(row)));
        let mut deck: Vec<_> = rows.chunk_by(|&a, &b| groups[a] == groups[b]).collect();
        if deck.len() < shares.len() {
            return Err(Error::Failed(format!(
                "the split needs at least {} groups and there are {}; use fewer folds, or another \
                 `group` column",
                shares.len(),
                deck.len()
            )));
        }
        seed.rng().shuffle(&mut deck);

        let strata = rows.iter().map(|&row| self.stratum(row) + 1).max().unwrap_or(0);
        let mut totals = vec![0.0; strata];
        for &row in &rows {
            totals[self.stratum(row)] += 1.0;
        }
        let mut parts = vec![vec![0.0; strata]; shares.len()];
        let mut sizes = vec![0; shares.len()];
        let mut fold_of_row = vec![0; rows.len()];
        for (dealt, group) in deck.iter().enumerate() {
            let additions = || {
                let runs = group.chunk_by(|&a, &b| self.stratum(a) == self.stratum(b));
                runs.map(|run| (self.stratum(run[0]), run.len() as f64))
                    .map(|(stratum, count)| (stratum, count / totals[stratum]))
            };
            let cost = |fold: usize| {
                let growth = additions().map(|(s, part)| part * (2.0 * parts[fold][s] + part));
                growth.sum::<f64>() / shares[fold]
            };
            let must_fill = sizes.iter().filter(|&&size| size == 0).count() == deck.len() - dealt;
            let fold = (0..shares.len())
                .filter(|&fold| !must_fill || sizes[fold] == 0)
                .min_by(|&a, &b| cost(a).total_cmp(&cost(b)).then(sizes[a].cmp(&sizes[b])))
                .unwrap_or(0);
            for (stratum, part) in additions() {
                parts[fold][stratum] += part;
            }
            sizes[fold] += group.len();
            for &row in *group {
                fold_of_row[row] = fold;
            }
        }
        Ok(fold_of_row)
    }
}
