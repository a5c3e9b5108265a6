//! How much the classes overlap, and how overlap, imbalance and noise act together on F1.

use bakeoff_shared::Axis;
use bakeoff_shared::learn::Named;
use serde::Serialize;

use super::trend::{Series, Trend, levels_for};
use crate::chart::{Ink, Plot, Scale};
use crate::levels::{Condition, Levels, Scope, in_sweep};
use crate::page::{Block, Figure};
use crate::paired::{Paired, Unit};
use crate::stats::{Estimate, MIN_PAIRS, mean};
use crate::words::{percent, score, short};

const BINS: usize = 20;

#[derive(Default, Serialize)]
pub(super) struct Overlap {
    /// Data sets in equal bins from 0 to 1. It is empty if too few have an overlap.
    histogram: Vec<usize>,
    interactions: Vec<Interaction>,
}

/// The models' average against one condition, with a line for each level of an axis.
#[derive(Serialize)]
struct Interaction {
    by: &'static str,
    #[serde(flatten)]
    trend: Trend,
}

impl Overlap {
    pub(super) fn of(f1: &Paired) -> Self {
        let units: Vec<Unit> = f1.units().collect();
        let groups = Levels::new(Condition::Overlap, &units, BINS).split(&units);
        let mut histogram: Vec<usize> = groups.iter().map(Vec::len).collect();
        if histogram.iter().sum::<usize>() < MIN_PAIRS {
            histogram.clear();
        }
        let unbal = Condition::Axis(Axis::Unbal);
        let by_unbal = Scope::varying(f1.table, &[Axis::Unbal]).into_iter();
        let by_noise = Scope::varying(f1.table, &[Axis::Unbal, Axis::Noise]).into_iter();
        let interactions = (by_unbal
            .map(|scope| Interaction::new(f1, scope, Condition::Overlap, Axis::Unbal)))
        .chain(by_noise.map(|scope| Interaction::new(f1, scope, unbal, Axis::Noise)));
        Self {
            histogram,
            interactions: interactions.filter(|chart| chart.trend.levels().len() > 1).collect(),
        }
    }

    pub(super) fn blocks(&self) -> Vec<Block> {
        let figures = self
            .histogram()
            .into_iter()
            .chain(self.interactions.iter().filter_map(Interaction::figure));
        let heading = || Block::Heading("Overlap, imbalance and noise".into());
        Block::figures(figures).into_iter().flat_map(|figures| [heading(), figures]).collect()
    }

    fn histogram(&self) -> Option<Figure> {
        let (fullest, &most) = self.histogram.iter().enumerate().max_by_key(|&(_, count)| count)?;
        let range = |bin: usize| [bin, bin + 1].map(|edge| edge as f64 / BINS as f64);
        let mut plot = Plot::new(
            "Overlap of the classes",
            Scale::shares("overlap"),
            Scale::counts("Data sets", most),
        );
        for (bin, &count) in self.histogram.iter().enumerate() {
            plot.bar(Ink::NEUTRAL, range(bin), count as f64);
        }
        let (share, [low, high]) =
            (most as f64 / self.histogram.iter().sum::<usize>() as f64, range(fullest).map(short));
        let reading =
            format!("The fullest bin, {low} to {high}, holds {} of the data sets.", percent(share));
        Some(Figure { chart: plot.finish(), reading })
    }
}

impl Interaction {
    fn new(paired: &Paired, scope: Scope, against: Condition, by: Axis) -> Self {
        let (units, measure) = (scope.units(paired), paired.quantity);
        let lines = Levels::new(Condition::Axis(by), &units, Ink::RAMP_STEPS);
        let labels = lines.labels();
        let levels = levels_for(against, &units, labels.len());
        let average =
            |unit: &Unit| mean(paired.models.iter().filter_map(|model| unit.value(model, measure)));
        let estimate = |units: &[Unit]| {
            Some(
                Estimate::of(&units.iter().filter_map(average).collect::<Vec<_>>())?
                    .within(measure.range()),
            )
        };
        let series = labels.iter().zip(lines.split(&units)).map(|(label, units)| {
            let groups = levels.split(&units);
            let estimates = groups.iter().map(|units| estimate(units));
            Series::new(&format!("{} = {label}", by.name()), &levels, estimates)
        });
        let trend = Trend {
            measure,
            against: against.name(),
            sweep: scope.sweep.map(str::to_owned),
            series: series.collect(),
        };
        Self { by: by.name(), trend }
    }

    fn figure(&self) -> Option<Figure> {
        let Trend { measure, against, sweep, series } = &self.trend;
        let title = format!(
            "{} against {against}, by {}{}",
            measure.label(),
            self.by,
            in_sweep(sweep.as_deref())
        );
        let inked: Vec<_> = series
            .iter()
            .enumerate()
            .map(|(index, line)| (line, Ink::ramp(index, series.len())))
            .collect();
        let course = |line: &Series| {
            let [from, to] =
                [line.points.first()?, line.points.last()?].map(|point| score(point.y.mean));
            Some(format!("from {from} to {to} at {}", line.name))
        };
        let (first, last) = (course(series.first()?)?, course(series.last()?)?);
        let reading = format!("As {against} grows, the models' average goes {first}, and {last}.");
        Some(Figure { chart: self.trend.draw(&title, &inked), reading })
    }
}
