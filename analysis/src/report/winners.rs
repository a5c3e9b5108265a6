//! Which model wins where, over a pair of parameters.

use std::collections::BTreeMap;

use bakeoff_shared::Axis;
use bakeoff_shared::learn::Named;
use serde::Serialize;

use crate::chart::{Fill, Ink, Palette, Tile, Tiles};
use crate::conditions::{Call, Contest, State};
use crate::levels::{Condition, Levels, Scope, in_sweep};
use crate::page::Figure;
use crate::paired::{Paired, Unit};
use crate::quantity::Quantity;
use crate::words::{count, list};

const MAX_MAPS: usize = 6;
const MAX_COLUMNS: usize = 6;
const MAX_ROWS: usize = 8;

const TIED: Fill = Fill::Shade(0.45);

#[derive(Serialize)]
pub(super) struct Map {
    measure: Quantity,
    sweep: Option<String>,
    x: &'static str,
    y: &'static str,
    x_levels: Vec<String>,
    y_levels: Vec<String>,
    cells: Vec<MapCell>,
}

#[derive(Serialize)]
struct MapCell {
    /// Indices into the levels.
    x: usize,
    y: usize,
    datasets: usize,
    /// The model with the best mean.
    leader: String,
    mean: f64,
    /// The models that the leader does not beat; `None` if there is not enough to tell.
    rivals: Option<Vec<String>>,
    /// What the stopping rule decided, if this is one of its cells.
    #[serde(skip_serializing_if = "Option::is_none")]
    verdict: Option<State>,
}

pub(super) fn maps(paired: &Paired) -> Vec<Map> {
    if paired.models.len() < 2 {
        return Vec::new();
    }
    let varied: Vec<Axis> = Axis::ALL
        .iter()
        .copied()
        .filter(|&axis| !Scope::varying(paired.table, &[axis]).is_empty())
        .collect();
    let pairs = varied
        .iter()
        .enumerate()
        .flat_map(|(at, &x)| varied[at + 1..].iter().map(move |&y| [x, y]));
    let maps = pairs.flat_map(|axes| {
        Scope::varying(paired.table, &axes)
            .into_iter()
            .map(move |scope| Map::new(paired, scope, axes))
    });
    maps.filter(|map| map.cells.len() > 1).take(MAX_MAPS).collect()
}

impl Map {
    fn new(paired: &Paired, scope: Scope, [x_axis, y_axis]: [Axis; 2]) -> Self {
        let units = scope.units(paired);
        let columns = Levels::new(Condition::Axis(x_axis), &units, MAX_COLUMNS);
        let rows = Levels::new(Condition::Axis(y_axis), &units, MAX_ROWS);
        let mut cells = Vec::new();
        for (x, column) in columns.split(&units).iter().enumerate() {
            cells.extend(
                rows.split(column)
                    .iter()
                    .enumerate()
                    .filter_map(|(y, units)| MapCell::new(paired, x, y, units)),
            );
        }
        Self {
            measure: paired.quantity,
            sweep: scope.sweep.map(str::to_owned),
            x: x_axis.name(),
            y: y_axis.name(),
            x_levels: columns.labels(),
            y_levels: rows.labels(),
            cells,
        }
    }

    pub(super) fn figure(&self, palette: &Palette) -> Figure {
        let tile = |cell: &MapCell| {
            let (fill, verdict) = cell.look();
            let ink = palette.ink(&cell.leader).unwrap_or(Ink::NEUTRAL);
            Tile {
                column: cell.x,
                row: self.y_levels.len() - 1 - cell.y,
                ink,
                fill,
                lines: [cell.leader.clone(), verdict],
            }
        };
        let tiles = Tiles {
            title: format!(
                "Best {} by {} and {}{}",
                self.measure.label(),
                self.x,
                self.y,
                in_sweep(self.sweep.as_deref())
            ),
            x_label: self.x.into(),
            y_label: self.y.into(),
            columns: self.x_levels.clone(),
            rows: self.y_levels.iter().rev().cloned().collect(),
            tiles: self.cells.iter().map(tile).collect(),
        };
        Figure { chart: tiles.draw(), reading: self.reading() }
    }

    fn reading(&self) -> String {
        let mut won = BTreeMap::<&str, usize>::new();
        for cell in self.cells.iter().filter(|cell| cell.rivals.as_ref().is_some_and(Vec::is_empty))
        {
            *won.entry(&cell.leader).or_default() += 1;
        }
        let winners = if won.is_empty() {
            "no model wins any".to_owned()
        } else {
            list(won.iter().map(|(model, cells)| format!("{model} wins {cells}")), "and")
        };
        let is_tied = |cell: &&MapCell| cell.verdict == Some(State::PracticallyTheSame);
        let ties = match self.cells.iter().filter(is_tied).count() {
            0 => String::new(),
            tied => format!("; in {tied}, marked =, the best are practically the same"),
        };
        format!(
            "Of {}, {winners}{ties}; a pale cell is undecided, and names a leader that is not shown to beat all the others.",
            count(self.cells.len(), "cell")
        )
    }
}

impl MapCell {
    fn new(paired: &Paired, x: usize, y: usize, units: &[Unit]) -> Option<Self> {
        let contest = Contest::new(paired, units)?;
        let (Call { leader, rivals, state }, Contest { datasets, mean, .. }) =
            (contest.call(), contest);
        Some(Self { x, y, datasets, leader, mean, rivals, verdict: state })
    }

    fn look(&self) -> (Fill, String) {
        match (self.verdict, self.rivals.as_deref()) {
            (_, Some([])) => (Fill::Shade(1.0), "wins".to_owned()),
            (Some(State::PracticallyTheSame), Some([rival])) => (TIED, format!("= {rival}")),
            (Some(State::PracticallyTheSame), Some(rivals)) => {
                (TIED, format!("= {}", count(rivals.len(), "other")))
            }
            (Some(State::Undecided), _) => (Fill::Undecided, "undecided".to_owned()),
            (_, Some(rivals)) => (Fill::Undecided, format!("or {}", count(rivals.len(), "other"))),
            (_, None) => (Fill::Undecided, "too few".to_owned()),
        }
    }
}
