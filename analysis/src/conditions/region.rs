//! A set of places in words: "up to noise 5", or "at unbal from 0.4 with noise 20".
//!
//! The set is covered by boxes, the largest first, and each box is a range of each axis.

use std::ops::RangeInclusive;

use crate::levels::Levels;
use crate::words::{count, list, short};

/// A sentence names this many boxes for one model, and counts the places that are left.
const MAX_BOXES: usize = 3;

/// Boxes are grown from this many of the places.
const MAX_SEEDS: usize = 50;

pub(super) enum Dimension {
    Axis(&'static str, Levels),
    /// As a sentence names them.
    Sources(Vec<String>),
}

type Bounds = Vec<RangeInclusive<usize>>;

impl Dimension {
    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Axis(name, _) => name,
            Self::Sources(_) => "source",
        }
    }

    pub(super) fn len(&self) -> usize {
        match self {
            Self::Axis(_, levels) => levels.ranges().len(),
            Self::Sources(names) => names.len(),
        }
    }

    pub(super) fn label(&self, level: usize) -> String {
        match self {
            Self::Axis(_, levels) => levels.label(level),
            Self::Sources(names) => names[level].clone(),
        }
    }

    /// A preposition and the values that follow it; `None` for the whole axis.
    fn span(&self, levels: &RangeInclusive<usize>) -> Option<(&'static str, String)> {
        let Self::Axis(_, all) = self else { return None };
        let (&first, &last) = (levels.start(), levels.end());
        let [low, high] = [all.ranges()[first][0], all.ranges()[last][1]];
        match (first == 0, last + 1 == self.len()) {
            (true, true) => None,
            _ if low == high => Some(("at", short(low))),
            (true, false) => Some(("up to", short(high))),
            (false, true) => Some(("from", short(low))),
            (false, false) => Some(("at", format!("{} to {}", short(low), short(high)))),
        }
    }
}

/// Words regions for one sentence, which names a lone axis only once.
pub(super) struct Regions<'v> {
    dimensions: &'v [Dimension],
    has_named_axis: bool,
}

impl<'v> Regions<'v> {
    pub(super) fn new(dimensions: &'v [Dimension]) -> Self {
        Self { dimensions, has_named_axis: false }
    }

    pub(super) fn describe(&mut self, places: &[&[usize]]) -> String {
        if let [Dimension::Sources(names)] = self.dimensions {
            return match places.len() == names.len() {
                true => "on every source".to_owned(),
                false => format!("on {}", list(places.iter().map(|at| &names[at[0]]), "and")),
            };
        }
        let (mut left, mut boxes) = (places.to_vec(), Vec::new());
        while boxes.len() < MAX_BOXES
            && let Some(largest) = (left.iter().take(MAX_SEEDS).rev())
                .map(|seed| grow(seed, places))
                .max_by_key(|bounds| left.iter().filter(|at| holds(bounds, at)).count())
        {
            left.retain(|at| !holds(&largest, at));
            boxes.push(largest);
        }
        boxes.sort_by_key(|bounds| bounds.iter().map(|range| *range.start()).collect::<Vec<_>>());
        let mut parts: Vec<String> = boxes.iter().map(|bounds| self.of_box(bounds)).collect();
        parts.extend((!left.is_empty()).then(|| format!("in {}", count(left.len(), "more place"))));
        list(parts, "and")
    }

    fn of_box(&mut self, bounds: &Bounds) -> String {
        let spans = self.dimensions.iter().zip(bounds);
        let spans: Vec<_> = spans.filter_map(|(by, it)| Some((by.name(), by.span(it)?))).collect();
        let is_known = std::mem::replace(&mut self.has_named_axis, self.dimensions.len() == 1);
        match &spans[..] {
            [] => format!("at every {}", list(self.dimensions.iter().map(Dimension::name), "and")),
            [(_, (preposition, values))] if is_known => format!("{preposition} {values}"),
            [(axis, (preposition, values))] => format!("{preposition} {axis} {values}"),
            _ => {
                let parts = spans.iter().map(|(axis, (preposition, values))| match *preposition {
                    "at" => format!("{axis} {values}"),
                    _ => format!("{axis} {preposition} {values}"),
                });
                format!("at {}", parts.collect::<Vec<_>>().join(" with "))
            }
        }
    }
}

/// A box around `seed` that is full of `places`, and cannot be made longer in any direction.
fn grow(seed: &[usize], places: &[&[usize]]) -> Bounds {
    let is_full = |bounds: &Bounds| {
        let volume: usize = bounds.iter().map(|range| range.clone().count()).product();
        places.iter().filter(|at| holds(bounds, at)).count() == volume
    };
    let mut bounds: Bounds = seed.iter().map(|&level| level..=level).collect();
    loop {
        let longer = (0..bounds.len()).flat_map(|axis| {
            let (&first, &last) = (bounds[axis].start(), bounds[axis].end());
            let ranges = [Some(first..=last + 1), first.checked_sub(1).map(|first| first..=last)];
            ranges.into_iter().flatten().map(move |range| (axis, range))
        });
        let mut longer = longer.map(|(axis, range)| {
            let mut longer = bounds.clone();
            longer[axis] = range;
            longer
        });
        match longer.find(is_full) {
            Some(longer) => bounds = longer,
            None => return bounds,
        }
    }
}

fn holds(bounds: &Bounds, at: &[usize]) -> bool {
    bounds.iter().zip(at).all(|(range, level)| range.contains(level))
}
