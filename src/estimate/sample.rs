//! Which tasks to time.

use std::sync::Arc;

use bakeoff_shared::{Address, Axis, NamedModel, Plan, TaskSpec};

/// The tasks whose sizes are looked at, of all the models together, and the fewest of one model.
const FRAME: usize = 8192;
const MIN_FRAME: usize = 16;

/// More tasks of one model would hardly narrow the range.
const MAX_DRAWS: usize = 40;

/// The tasks of one model.
pub(super) struct Stratum {
    pub(super) model: String,
    /// Of all its tasks.
    pub(super) size: f64,
    /// In the order in which to time them. Any first few are a fair sample.
    pub(super) draws: Vec<Draw>,
}

#[derive(Clone)]
pub(super) struct Draw {
    pub(super) task: TaskSpec,
    /// Rows times columns.
    pub(super) size: f64,
}

/// A stratum for each model. They are shuffled, as like models stand together, and the time may run
/// out before each has had a turn.
pub(super) fn draw(plan: &Plan, models: &[Arc<NamedModel>]) -> Vec<Stratum> {
    let frame = MIN_FRAME.max(FRAME / models.len().max(1));
    let mut order: Vec<usize> = (0..models.len()).collect();
    order.sort_by(|&a, &b| scattered(a).total_cmp(&scattered(b)));
    order.into_iter().map(|model| Stratum::new(plan, &models[model].name, frame)).collect()
}

impl Stratum {
    fn new(plan: &Plan, model: &str, frame: usize) -> Self {
        let positions = plan.positions_of(|candidate| candidate.name == model);
        let tasks = positions.len() as usize;
        let frame = frame.min(tasks);
        let evenly_spaced = |step: usize| {
            let rank = (2 * step + 1) * tasks / (2 * frame);
            let (task, address) = plan.get(positions.select(rank as u32)?)?;
            Some(Draw { task, size: size(&address) })
        };
        let candidates: Vec<Draw> = (0..frame).filter_map(evenly_spaced).collect();

        let (mut total, mut ends) = (0.0, Vec::new());
        for candidate in &candidates {
            total += candidate.size;
            ends.push(total);
        }
        let by_size = |turn| ends.partition_point(|&end| end <= scattered(turn) * total);
        let draws = (0..MAX_DRAWS.min(tasks)).filter_map(|turn| candidates.get(by_size(turn)));
        Self {
            model: model.to_owned(),
            size: total * tasks as f64 / frame.max(1) as f64,
            draws: draws.cloned().collect(),
        }
    }
}

fn size(address: &Address) -> f64 {
    let count = |axis: Axis| address.axes[axis as usize].unwrap_or(0.0);
    (count(Axis::Points) * (count(Axis::Dimensions) + count(Axis::Irrelevant))).max(1.0)
}

/// Steps of the golden ratio spread evenly over [0, 1), and cannot fall in step with a grid.
fn scattered(step: usize) -> f64 {
    ((step + 1) as f64 * 0.618_033_988_749_895).fract()
}
