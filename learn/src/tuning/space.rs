//! The space that a search moves in, with one coordinate for each searched setting.

use crate::seed::Rng;
use crate::{Params, PipelineSpec, Setting, Value};

/// For a list, the index of a value; for a range, the share of the way along it.
pub(super) type Point = Vec<f64>;

#[derive(Clone, Copy)]
pub(super) enum Dimension {
    List(usize),
    Range,
}

impl Dimension {
    pub(super) fn draw(self, rng: &mut Rng) -> f64 {
        match self {
            Self::List(length) => rng.below(length) as f64,
            Self::Range => rng.unit(),
        }
    }
}

pub(super) struct Space<'a> {
    spec: &'a PipelineSpec,
    base: Params,
    pub(super) dimensions: Vec<Dimension>,
}

impl<'a> Space<'a> {
    pub(super) fn new(spec: &'a PipelineSpec) -> Self {
        let dimensions = spec.all_settings().filter_map(|(_, setting)| match setting {
            Setting::Fixed(_) => None,
            Setting::Choice(values) => Some(Dimension::List(values.len())),
            Setting::Uniform(..) | Setting::LogUniform(..) => Some(Dimension::Range),
        });
        Self { spec, base: spec.base_params(), dimensions: dimensions.collect() }
    }

    pub(super) fn params(&self, point: &Point) -> Params {
        let mut params = self.base.clone();
        let searched = self.spec.all_settings().filter(|(_, s)| !matches!(s, Setting::Fixed(_)));
        for ((name, setting), &at) in searched.zip(point) {
            let along = |low: f64, high: f64| low + at * (high - low);
            let value = match *setting {
                Setting::Fixed(ref value) => value.clone(),
                Setting::Choice(ref values) => values[at as usize].clone(),
                Setting::Uniform(low, high) => Value::Float(along(low, high).min(high)),
                Setting::LogUniform(low, high) => {
                    let value = libm::exp(along(libm::log(low), libm::log(high)));
                    Value::Float(value.max(low).min(high))
                }
            };
            params.0.insert(name.to_owned(), value);
        }
        params
    }

    /// Every combination of the lists; the last name varies fastest.
    pub(super) fn grid(&self) -> Vec<Point> {
        self.dimensions.iter().fold(vec![Point::new()], |points, dimension| {
            let length = if let Dimension::List(length) = *dimension { length } else { 0 };
            let extend =
                |point: Point| (0..length).map(move |at| [&point[..], &[at as f64]].concat());
            points.into_iter().flat_map(extend).collect()
        })
    }

    /// Uniform draws. A space of lists alone is drawn without replacement, and so may run out.
    pub(super) fn draw(&self, count: usize, rng: &mut Rng) -> Vec<Point> {
        let size = self.spec.grid_size();
        let mut points = Vec::new();
        while points.len() < size.map_or(count, |size| size.min(count)) {
            let point = self.dimensions.iter().map(|dimension| dimension.draw(rng)).collect();
            if size.is_none() || !points.contains(&point) {
                points.push(point);
            }
        }
        points
    }
}
