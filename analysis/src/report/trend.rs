//! A measure against a parameter or against overlap: one line for each model, with intervals.

use bakeoff_shared::Axis;
use bakeoff_shared::learn::Named;
use serde::Serialize;

use crate::chart::{Chart, Ink, Palette, Plot, Scale};
use crate::levels::{Condition, Levels, Scope, in_sweep};
use crate::page::Figure;
use crate::paired::{Paired, Unit};
use crate::quantity::Quantity;
use crate::samples::Samples;
use crate::stats::{Estimate, MIN_PAIRS, mean};
use crate::words::{capital, short};

const MAX_LEVELS: usize = 10;

/// Overlap is cut into fewer parts, down to this many, when a line has few data sets.
const MIN_OVERLAP_LEVELS: usize = 4;
const DATASETS_PER_OVERLAP_LEVEL: usize = 15;

/// The pixels across which the series at one level are fanned out.
const FAN: f64 = 14.0;

#[derive(Serialize)]
pub(super) struct Trend {
    pub(super) measure: Quantity,
    pub(super) against: &'static str,
    pub(super) sweep: Option<String>,
    pub(super) series: Vec<Series>,
}

#[derive(Serialize)]
pub(super) struct Series {
    pub(super) name: String,
    pub(super) points: Vec<Point>,
}

#[derive(Serialize)]
pub(super) struct Point {
    pub(super) x: f64,
    #[serde(flatten)]
    pub(super) y: Estimate,
}

pub(super) fn trends(paired: &Paired) -> Vec<Trend> {
    let by_axis = Axis::ALL.iter().flat_map(|&axis| {
        let scopes = Scope::varying(paired.table, &[axis]).into_iter();
        scopes.map(move |scope| {
            Trend::of_models(paired, Condition::Axis(axis), scope.sweep, &scope.units(paired))
        })
    });
    let by_overlap =
        Trend::of_models(paired, Condition::Overlap, None, &paired.units().collect::<Vec<_>>());
    by_axis.chain([by_overlap]).filter(|trend| trend.levels().len() > 1).collect()
}

/// The levels for `lines` lines that share these units among them.
pub(super) fn levels_for(against: Condition, units: &[Unit], lines: usize) -> Levels {
    let most = match against {
        Condition::Axis(_) => MAX_LEVELS,
        Condition::Overlap => (units.len() / lines.max(1) / DATASETS_PER_OVERLAP_LEVEL)
            .clamp(MIN_OVERLAP_LEVELS, MAX_LEVELS),
    };
    Levels::new(against, units, most)
}

impl Series {
    /// From the estimate at each level, where there is one.
    pub(super) fn new(
        name: &str,
        levels: &Levels,
        estimates: impl Iterator<Item = Option<Estimate>>,
    ) -> Self {
        let points = levels.centres().zip(estimates).filter_map(|(x, y)| Some(Point { x, y: y? }));
        Self { name: name.to_owned(), points: points.collect() }
    }
}

/// Each model's estimate on the units at one level.
fn estimates(paired: &Paired, against: Condition, units: &[Unit]) -> Vec<Option<Estimate>> {
    let measure = paired.quantity;
    if matches!(against, Condition::Axis(_)) && !measure.is_time() {
        let samples = Samples::of(&paired.on(units));
        return samples.models.iter().map(|sample| Some(samples.estimate(sample))).collect();
    }
    // Times span decades, and one stalled task would carry an ordinary mean away.
    let estimate = if measure.is_time() { Estimate::geometric } else { Estimate::of };
    let columns = paired.models.iter().map(|model| paired.column(model, units.iter().copied()));
    columns.map(|column| Some(estimate(&column)?.within(measure.range()))).collect()
}

impl Trend {
    fn of_models(paired: &Paired, against: Condition, sweep: Option<&str>, units: &[Unit]) -> Self {
        let levels = levels_for(against, units, 1);
        let (groups, measure) = (levels.split(units), paired.quantity);
        let estimates: Vec<_> = groups.iter().map(|it| estimates(paired, against, it)).collect();
        let series = paired.models.iter().enumerate().map(|(place, model)| {
            let at_each_level = estimates.iter().map(|models| *models.get(place)?);
            Series::new(&model.name, &levels, at_each_level)
        });
        Self {
            measure,
            against: against.name(),
            sweep: sweep.map(str::to_owned),
            series: series.collect(),
        }
    }

    pub(super) fn levels(&self) -> Vec<f64> {
        let mut levels: Vec<f64> =
            self.series.iter().flat_map(|series| &series.points).map(|point| point.x).collect();
        levels.sort_by(f64::total_cmp);
        levels.dedup();
        levels
    }

    pub(super) fn figure(&self, palette: &Palette) -> Option<Figure> {
        let shown = palette.in_order(&self.series, |series| &series.name);
        let is_learning_curve = self.against == Axis::Points.name() && !self.measure.is_time();
        let subject = format!(
            "{} against {}{}",
            self.measure.label(),
            self.against,
            in_sweep(self.sweep.as_deref())
        );
        let title = if is_learning_curve {
            format!("Learning curves: {subject}")
        } else {
            capital(&subject)
        };
        Some(Figure { reading: self.reading()?, chart: self.draw(&title, &shown) })
    }

    pub(super) fn draw(&self, title: &str, series: &[(&Series, Ink)]) -> Chart {
        let points = || series.iter().flat_map(|(series, _)| &series.points);
        // The interval of a thin level would squeeze the full ones into a line, so it is cut off.
        let thin = points().map(|point| point.y.n).max().unwrap_or(0).min(MIN_PAIRS);
        let extent =
            |point: &Point| if point.y.n < thin { [point.y.mean; 2] } else { point.y.extent() };
        let (label, values) = (self.measure.label(), points().flat_map(extent));
        let y = if self.measure.is_time() {
            Scale::seconds(&format!("geometric mean {label}"), values)
        } else {
            Scale::linear(&format!("Mean {label}"), values)
        };
        let mut plot = Plot::new(title, Scale::levels(self.against, &self.levels()), y);
        for (index, (line, ink)) in series.iter().enumerate() {
            let nudge = FAN * ((index as f64 + 0.5) / series.len() as f64 - 0.5);
            let points: Vec<_> = line
                .points
                .iter()
                .map(|point| ([point.x, point.y.mean], point.y.interval))
                .collect();
            plot.estimates(&line.name, *ink, nudge, &points);
        }
        plot.finish()
    }

    fn reading(&self) -> Option<String> {
        let relation = if self.against == Condition::Overlap.name() { "≈" } else { "=" };
        let end = |pick: fn(&[Point]) -> Option<&Point>| {
            let points = || {
                self.series.iter().filter_map(|series| Some((&series.name, pick(&series.points)?)))
            };
            let merit = |point: &Point| self.measure.sign() * point.y.mean;
            let (leader, point) = points().max_by(|a, b| merit(a.1).total_cmp(&merit(b.1)))?;
            let average = self.measure.format(mean(points().map(|(_, point)| point.y.mean))?);
            Some(format!(
                "{average} at {} {relation} {}, where {leader} leads",
                self.against,
                short(point.x)
            ))
        };
        let (first, last) = (end(<[Point]>::first)?, end(<[Point]>::last)?);
        Some(format!("The models' average goes from {first}, to {last}; bars are 95% intervals."))
    }
}
