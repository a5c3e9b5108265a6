//! Isotonic regression (Zadrozny and Elkan, 2002): the rising curve of least squared error, found
//! by pooling adjacent violators. It is linear between the pools, and flat beyond them.

use super::{Curve, Fit, ScoreKind, ScoredRow, Step};

pub(crate) const STEP: Step = Step::new(
    "isotonic",
    "The best rising curve through the out-of-fold scores",
    Fit::Calibrate(Some(fit)),
);

/// The rows whose scores are from `lowest` to `highest`.
#[derive(Clone, Copy)]
struct Pool {
    lowest: f64,
    highest: f64,
    members: f64,
    weight: f64,
}

impl Pool {
    fn share(self) -> f64 {
        self.members / self.weight
    }
}

fn fit(mut rows: Vec<ScoredRow>, _: ScoreKind) -> Curve {
    rows.sort_by(|a, b| a.score.total_cmp(&b.score));
    let mut pools = Vec::<Pool>::new();
    for tie in rows.chunk_by(|a, b| a.score == b.score) {
        let mut pool = Pool {
            lowest: tie[0].score,
            highest: tie[0].score,
            members: tie.iter().map(|row| row.weight * f64::from(row.is_member)).sum(),
            weight: tie.iter().map(|row| row.weight).sum(),
        };
        while let Some(before) = pools.pop_if(|before| before.share() >= pool.share()) {
            pool.lowest = before.lowest;
            pool.members += before.members;
            pool.weight += before.weight;
        }
        pools.push(pool);
    }
    Curve::Isotonic(pools.iter().map(|pool| [pool.lowest, pool.highest, pool.share()]).collect())
}

/// Takes at least one pool.
pub(super) fn interpolate(pools: &[[f64; 3]], score: f64) -> f64 {
    let at = pools.partition_point(|&[lowest, ..]| lowest <= score).saturating_sub(1);
    let [_, end, below] = pools[at];
    match pools.get(at + 1) {
        Some(&[start, _, above]) if score > end => {
            below + (score - end) / (start - end) * (above - below)
        }
        _ => below,
    }
}
