//! The models under one condition: which has the best mean, and what the tests say of its lead.

use super::cells::{CellVerdict, State};
use crate::paired::{Paired, Unit};
use crate::samples::Samples;
use crate::stats::{LEVEL, snap};

pub(crate) struct Contest {
    pub(crate) datasets: usize,
    pub(crate) leader: String,
    pub(crate) mean: f64,
    /// Each other model, and the p-value of the leader's being no better. `None` if there is not
    /// enough to tell.
    pub(super) duels: Option<Vec<(String, f64)>>,
    /// What the stopping rule decided, if this is one cell and the measure is the rule's.
    pub(super) verdict: Option<CellVerdict>,
}

/// A contest judged on its own, as a map shows it.
pub(crate) struct Call {
    pub(crate) leader: String,
    /// The models that the leader does not beat; `None` if there is not enough to tell.
    pub(crate) rivals: Option<Vec<String>>,
    /// Where the stopping rule made the call.
    pub(crate) state: Option<State>,
}

impl Contest {
    pub(crate) fn new(paired: &Paired, units: &[Unit]) -> Option<Self> {
        let (paired, sign) = (paired.on(units), paired.quantity.sign());
        let samples = Samples::of(&paired);
        let loss = |mean: f64| snap(-sign * mean);
        let leader = samples.models.iter().min_by(|a, b| loss(a.mean).total_cmp(&loss(b.mean)))?;
        let duels = samples.models.iter().filter(|other| other.name != leader.name).map(|other| {
            let test = samples.t_test(leader, other)?;
            let p = if sign * test.statistic > 0.0 { test.cautious_p } else { 1.0 };
            Some((other.name.to_owned(), p))
        });
        let verdict = match paired.table.cells_of(&paired.datasets)[..] {
            [cell] => CellVerdict::of(&paired, cell).filter(CellVerdict::is_final),
            _ => None,
        };
        Some(Self {
            datasets: samples.design.datasets().unwrap_or(units.len()),
            leader: leader.name.to_owned(),
            mean: leader.mean,
            duels: duels.collect(),
            verdict,
        })
    }

    /// The leader wins only by beating each other model. That claim needs every one of those tests
    /// to pass, so they take no correction for their number.
    pub(crate) fn call(&self) -> Call {
        if let Some(CellVerdict { state, left, .. }) = &self.verdict
            && let [leader, rivals @ ..] = &left[..]
        {
            let (leader, rivals) = (leader.clone(), Some(rivals.to_vec()));
            return Call { leader, rivals, state: Some(*state) };
        }
        let rivals = self.duels.as_ref().map(|duels| {
            duels.iter().filter(|(_, p)| *p >= LEVEL).map(|(rival, _)| rival.clone()).collect()
        });
        Call { leader: self.leader.clone(), rivals, state: None }
    }
}
