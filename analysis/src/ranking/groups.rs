//! Groups of models that cannot be told apart. Two share a group exactly when their pair has no
//! winner, and no group can take another member.

use serde::{Serialize, Serializer};

use super::RankedModel;
use super::pairs::{Outcome, Pairs, places};

#[derive(Clone, Debug, Default)]
pub(super) struct Groups {
    /// In order of mean rank.
    names: Vec<String>,
    /// Sets of places in `names`.
    groups: Vec<Set>,
}

impl Groups {
    /// Among the models at these places, which are in order of mean rank.
    pub(super) fn new(models: &[RankedModel], order: &[usize], pairs: &Pairs) -> Self {
        let mut alike = vec![Set::empty(order.len()); order.len()];
        for [a, b] in places(order.len()) {
            if pairs.outcome(order[a], order[b]) == Outcome::Level {
                alike[a].insert(b);
                alike[b].insert(a);
            }
        }
        let (mut unjoined, mut groups) = (alike.clone(), Vec::new());
        for a in 0..order.len() {
            while let Some(b) = unjoined[a].first() {
                let (mut group, mut candidates) = (Set::empty(order.len()), alike[a].clone());
                group.insert(a);
                let mut next = Some(b);
                while let Some(member) = next {
                    group.insert(member);
                    candidates.combine(&alike[member], |own, other| own & other);
                    next = candidates.first();
                }
                for member in group.members() {
                    unjoined[member].combine(&group, |own, other| own & !other);
                }
                groups.push(group);
            }
        }
        Self { names: order.iter().map(|&place| models[place].model.clone()).collect(), groups }
    }

    /// Each group's places in the order that was given.
    pub(super) fn places(&self) -> Vec<Vec<usize>> {
        self.groups.iter().map(|group| group.members().collect()).collect()
    }

    pub(super) fn named(&self) -> impl ExactSizeIterator<Item = Vec<&str>> {
        self.groups.iter().map(|group| group.members().map(|at| &*self.names[at]).collect())
    }
}

impl Serialize for Groups {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.named())
    }
}

/// A bit for each model.
#[derive(Clone, Debug)]
struct Set(Vec<u64>);

impl Set {
    fn empty(models: usize) -> Self {
        Self(vec![0; models.div_ceil(64)])
    }

    fn insert(&mut self, place: usize) {
        self.0[place / 64] |= 1 << (place % 64);
    }

    fn combine(&mut self, other: &Self, by: impl Fn(u64, u64) -> u64) {
        for (own, &other) in self.0.iter_mut().zip(&other.0) {
            *own = by(*own, other);
        }
    }

    fn first(&self) -> Option<usize> {
        let word = self.0.iter().position(|&bits| bits != 0)?;
        Some(64 * word + self.0[word].trailing_zeros() as usize)
    }

    fn members(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(word, &bits)| {
            let mut bits = bits;
            std::iter::from_fn(move || {
                let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
                bits &= bits - 1;
                Some(64 * word + lowest)
            })
        })
    }
}
