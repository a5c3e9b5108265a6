//! A map of winners as text: a sweep's places along one or two axes, or the sources.

use std::collections::BTreeSet;

use super::cells::State;
use super::contest::Call;
use super::region::Dimension;
use super::view::View;
use crate::levels::in_sweep;
use crate::quantity::Quantity;
use crate::text_table::TextTable;
use crate::words::{NONE, list};

/// A map that would be wider gives each model a number in place of its name.
const MAX_WIDTH: usize = 100;

/// Of more sources, there is no map.
const MAX_ROWS: usize = 12;

#[derive(Clone, Debug)]
pub(super) struct TextMap {
    pub(super) table: TextTable,
    /// Whether it has only one dimension, for which the page has no chart.
    pub(super) is_strip: bool,
    marks: BTreeSet<Mark>,
    /// What its numbers stand for.
    key: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Mark {
    Wins,
    Same,
    Unproven,
    Undecided,
}

impl TextMap {
    pub(super) fn of(view: &View, measure: Quantity, names_sweep: bool) -> Option<Self> {
        // The longer dimension runs down the page, where names take no room.
        let (down, across) = match &view.dimensions[..] {
            [_] => (0, None),
            [first, second] if first.len() >= second.len() => (0, Some(1)),
            [_, _] => (1, Some(0)),
            _ => return None,
        };
        let (rows, columns) = (&view.dimensions[down], across.map(|at| &view.dimensions[at]));
        if rows.len() > MAX_ROWS || view.tested().next().is_none() {
            return None;
        }
        let calls: Vec<_> = view.calls().collect();
        let leaders = Vec::from_iter(BTreeSet::from_iter(calls.iter().map(|(_, it)| &it.leader)));
        let longest = leaders.iter().map(|name| name.chars().count()).max().unwrap_or(0);
        let width = columns.map_or(1, Dimension::len);
        let is_numbered = width > 1 && (longest + 3) * width > MAX_WIDTH;

        let mut tiles = vec![vec![NONE.to_owned(); width]; rows.len()];
        for (place, call) in &calls {
            let name = match leaders.binary_search(&&call.leader) {
                Ok(index) if is_numbered => format!("#{}", index + 1),
                _ => call.leader.clone(),
            };
            tiles[place.at[down]][across.map_or(0, |at| place.at[at])] =
                name + Mark::of(call).sign();
        }
        let header: Vec<String> = match columns {
            Some(columns) => [format!("{} \\ {}", rows.name(), columns.name())]
                .into_iter()
                .chain((0..width).map(|level| columns.label(level)))
                .collect(),
            None => vec![rows.name().to_owned(), "best".to_owned()],
        };
        let mut table =
            TextTable::new(title(view, measure, names_sweep), header).text_columns(1 + width);
        for (level, row) in tiles.into_iter().enumerate() {
            table.push([rows.label(level)].into_iter().chain(row));
        }
        let key = leaders.iter().zip(1..).map(|(name, number)| format!("#{number} is {name}"));
        Some(Self {
            table,
            is_strip: columns.is_none(),
            marks: calls.iter().map(|(_, call)| Mark::of(call)).collect(),
            key: key.filter(|_| is_numbered).collect(),
        })
    }

    pub(super) fn key(&self) -> Option<String> {
        (!self.key.is_empty()).then(|| self.key.join(", ") + ".")
    }
}

fn title(view: &View, measure: Quantity, names_sweep: bool) -> String {
    let by = list(view.dimensions.iter().map(Dimension::name), "and");
    let average = match &view.averaged_over[..] {
        [] => String::new(),
        others => format!(", averaged over {}", list(others, "and")),
    };
    let sweep = in_sweep(view.sweep.as_deref().filter(|_| names_sweep));
    format!("Best {} by {by}{average}{sweep}", measure.label())
}

/// What the marks on these maps mean.
pub(super) fn legend<'m>(maps: impl IntoIterator<Item = &'m TextMap>) -> String {
    let marks: BTreeSet<&Mark> = maps.into_iter().flat_map(|map| &map.marks).collect();
    let meanings: Vec<&str> = marks.into_iter().map(|mark| mark.meaning()).collect();
    format!("Each entry is judged on its own: {}.", meanings.join("; "))
}

impl Mark {
    fn of(call: &Call) -> Self {
        match (call.state, call.rivals.as_deref()) {
            (Some(State::PracticallyTheSame), _) => Self::Same,
            (Some(State::Undecided), _) => Self::Undecided,
            (_, Some([])) => Self::Wins,
            _ => Self::Unproven,
        }
    }

    fn sign(self) -> &'static str {
        match self {
            Self::Wins => "",
            Self::Same => "=",
            Self::Unproven | Self::Undecided => "?",
        }
    }

    fn meaning(self) -> &'static str {
        match self {
            Self::Wins => "a plain name beats every other model",
            Self::Same => "a name with = is practically the same as another",
            Self::Unproven => {
                "a name with ? has the best mean, but is not shown to beat all the others"
            }
            Self::Undecided => "a name with ? was still undecided when the repetitions ran out",
        }
    }
}
