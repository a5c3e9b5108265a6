//! What the stopping rule made of each cell.

use std::collections::BTreeMap;

use bakeoff_shared::learn::Named;
use bakeoff_shared::{Axis, CellState, Fate};
use serde::Serialize;

use crate::levels::varied_axes;
use crate::page::Block;
use crate::paired::Paired;
use crate::stats::mean;
use crate::table::GridCell;
use crate::text_table::TextTable;
use crate::words::{count, list, number, short};

/// The page lists this many cells; the JSON has them all.
const MAX_ROWS: usize = 100;

#[derive(Clone, Debug, Serialize)]
pub(super) struct Cells {
    margin: f64,
    ceiling: u32,
    verdicts: Vec<CellVerdict>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct CellVerdict {
    sweep: String,
    /// The values of the axes that differ between the campaign's cells.
    at: BTreeMap<&'static str, f64>,
    pub(super) state: State,
    repetitions: u32,
    /// The models that are not beaten, with the best mean first.
    pub(super) left: Vec<String>,
    /// Each beaten model with the one that beat it, and each other that is left with the first.
    comparisons: Vec<Comparison>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum State {
    Won,
    PracticallyTheSame,
    Undecided,
    /// Still running, or with some of its rows filtered out.
    Open,
}

/// `a` minus `b`, on the repetitions that they share.
#[derive(Clone, Debug, Serialize)]
struct Comparison {
    a: String,
    b: String,
    repetitions: u32,
    difference: f64,
    interval: Option<[f64; 2]>,
}

impl CellVerdict {
    /// `None` unless the campaign stops by the paired measure.
    pub(super) fn of(paired: &Paired, cell: usize) -> Option<Self> {
        let (races, cell) = (paired.table.races.as_ref()?, &paired.table.cells[cell]);
        paired.quantity.measure().filter(|&measure| measure == races.rule.stop().metric)?;
        let (standing, scores) = races.judge(cell)?;
        let state = match standing.state {
            CellState::Won => State::Won,
            CellState::Same => State::PracticallyTheSame,
            CellState::Undecided => State::Undecided,
            CellState::Running | CellState::Unscored => State::Open,
        };
        let until =
            |model: usize, end: u32| &scores[model][..scores[model].len().min(end as usize)];
        let merit = |model: usize| {
            let score = mean(until(model, standing.repetitions).iter().flatten().copied());
            score.map_or(f64::NEG_INFINITY, |score| paired.quantity.sign() * score)
        };
        let mut left: Vec<usize> = standing.left().collect();
        left.sort_by(|&a, &b| merit(b).total_cmp(&merit(a)));

        let compare = |(b, fate): (usize, &Fate)| {
            let (a, end) = match *fate {
                Fate::Beaten { at, by } => (by, at),
                Fate::Standing => (*left.first().filter(|&&a| a != b)?, standing.repetitions),
                Fate::Unscored { .. } | Fate::Reference => return None,
            };
            let interval = races.rule.interval(until(a, end), until(b, end));
            Some(Comparison {
                a: races.models[a].clone(),
                b: races.models[b].clone(),
                repetitions: interval.shared,
                difference: interval.mean,
                interval: interval.radius.is_finite().then(|| [interval.low(), interval.high()]),
            })
        };
        Some(Self {
            sweep: cell.source.clone(),
            at: BTreeMap::new(),
            state,
            repetitions: standing.repetitions,
            comparisons: standing.fates.iter().enumerate().filter_map(compare).collect(),
            left: left.iter().map(|&model| races.models[model].clone()).collect(),
        })
    }

    pub(super) fn is_final(&self) -> bool {
        self.state != State::Open
    }

    fn place(&self) -> String {
        let values = self.at.iter().map(|(axis, &value)| format!(", {axis} {}", short(value)));
        self.sweep.clone() + &values.collect::<String>()
    }
}

impl Cells {
    pub(super) fn of(paired: &Paired) -> Option<Self> {
        let (table, rule) = (paired.table, &paired.table.races.as_ref()?.rule);
        let axes = varied_axes(&table.cells.iter().collect::<Vec<_>>());
        let verdict = |(index, cell): (usize, &GridCell)| {
            let at = axes.iter().filter_map(|&axis: &Axis| Some((axis.name(), cell.axis(axis)?)));
            Some(CellVerdict { at: at.collect(), ..CellVerdict::of(paired, index)? })
        };
        let verdicts = table.cells.iter().enumerate().map(verdict).collect::<Option<_>>()?;
        Some(Self { margin: rule.stop().margin, ceiling: rule.ceiling(), verdicts })
    }

    pub(super) fn any_undecided(&self) -> bool {
        self.verdicts.iter().any(|cell| cell.state == State::Undecided)
    }

    pub(super) fn finding(&self) -> String {
        let those = |state| self.verdicts.iter().filter(move |cell| cell.state == state);
        let mut won = BTreeMap::<&String, usize>::new();
        for winner in those(State::Won).flat_map(|cell| &cell.left) {
            *won.entry(winner).or_default() += 1;
        }
        let mut won = Vec::from_iter(won);
        won.sort_by_key(|&(_, cells)| std::cmp::Reverse(cells));
        let wins = won.iter().map(|(model, cells)| format!("{model} wins {}", number(cells)));

        let (margin, ceiling) = (short(self.margin), count(self.ceiling, "repetition"));
        let clause = |state, words: &dyn Fn(String, &str) -> String| match those(state).count() {
            0 => None,
            cells => Some(words(number(cells), if cells == 1 { "is" } else { "are" })),
        };
        let clauses = [
            (!won.is_empty()).then(|| list(wins, "and")),
            clause(State::PracticallyTheSame, &|cells, _| {
                format!("in {cells} the best are practically the same (within {margin})")
            }),
            clause(State::Undecided, &|cells, are| {
                format!("{cells} {are} undecided at the ceiling of {ceiling}")
            }),
            clause(State::Open, &|cells, are| format!("{cells} {are} short of rows for a verdict")),
        ];
        let clauses: Vec<String> = clauses.into_iter().flatten().collect();
        format!("Of {}, {}.", count(self.verdicts.len(), "cell"), clauses.join("; "))
    }

    pub(super) fn block(&self) -> Block {
        let (all, shown) = (self.verdicts.len(), self.verdicts.len().min(MAX_ROWS));
        let some = if shown < all { format!("the first {shown} of ") } else { String::new() };
        let title = format!("The verdicts on {some}{}", count(all, "cell"));
        let header = ["Cell", "Verdict", "Not beaten", "Repetitions"];
        let mut table = TextTable::new(title, header).text_columns(3);
        for cell in &self.verdicts[..shown] {
            let (state, left) = (cell.state.label().to_owned(), list(&cell.left, "and"));
            table.push([cell.place(), state, left, number(cell.repetitions)]);
        }
        Block::Table("cells".into(), table)
    }
}

impl State {
    fn label(self) -> &'static str {
        match self {
            Self::Won => "won",
            Self::PracticallyTheSame => "practically the same",
            Self::Undecided => "undecided",
            Self::Open => "open",
        }
    }
}
