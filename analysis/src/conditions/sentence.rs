//! What one view shows, in a sentence.

use std::collections::BTreeSet;

use super::cells::State;
use super::region::{Dimension, Regions};
use super::view::{Place, View};
use crate::words::{capital, count, list};

/// A sentence says where this many models lead.
const MAX_LEADERS: usize = 4;

/// With more rivals, a sentence only counts them.
const MAX_RIVALS: usize = 3;

pub(super) struct Sentence {
    pub(super) kind: ClaimKind,
    /// Says which view is meant, if that is not plain.
    setting: Vec<String>,
    claim: String,
}

/// What a sentence claims. Those that add the most to the ranking come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ClaimKind {
    /// No model is the best throughout.
    Reversal,
    /// The first of the ranking is beaten somewhere.
    Exception,
    Leads,
}

impl Sentence {
    /// `first` leads the ranking. `None` if no place tells anything.
    pub(super) fn of(view: &View, first: &String, names_sweep: bool) -> Option<Self> {
        let is_reversed = |place: &Place| {
            let undoes = |other: &Place| {
                place.beats(&other.contest.leader) && other.beats(&place.contest.leader)
            };
            view.tested().any(undoes)
        };
        let tells = |place: &&Place| place.is_won() || place.beats(first) || is_reversed(place);
        let telling =
            view.tested().filter(tells).map(|place| (place.contest.leader.clone(), place));
        let leaders = by_leader(telling);
        if leaders.is_empty() {
            return None;
        }
        let mut regions = Regions::new(&view.dimensions);
        let mut claim = leads(&leaders, "leads", &mut regions, level_with);
        let upsets: Vec<&Place> = view.tested().filter(|place| place.beats(first)).collect();
        let told: usize = leaders.iter().map(|(_, places)| places.len()).sum();
        let kind = if view.lead_changes() {
            claim += if leaders.len() > 1 { "; the lead changes between them" } else { "" };
            ClaimKind::Reversal
        } else if !upsets.is_empty() {
            let there = match upsets.len() == told {
                true => "there".to_owned(),
                false => regions.describe(&coordinates(&upsets)),
            };
            claim += &format!("; {first}, the first overall, is beaten {there}");
            ClaimKind::Exception
        } else {
            if told < view.places.len() {
                claim += "; elsewhere no model is shown to lead";
            }
            ClaimKind::Leads
        };
        Some(Self { kind, setting: setting(view, names_sweep), claim })
    }

    /// The stopping rule's winners, if the view's places are its cells.
    pub(super) fn of_cells(view: &View, names_sweep: bool) -> Option<Self> {
        let won = view.calls().filter(|(_, call)| call.state == Some(State::Won));
        let winners = by_leader(won.map(|(place, call)| (call.leader, place)));
        let claim = leads(&winners, "wins", &mut Regions::new(&view.dimensions), |_| String::new());
        let mut setting = setting(view, names_sweep);
        setting.push("taking each cell on its own".to_owned());
        (!winners.is_empty()).then_some(Self { kind: ClaimKind::Leads, setting, claim })
    }

    pub(super) fn as_headline(&self) -> Option<String> {
        let hidden = match self.kind {
            ClaimKind::Reversal => "a reversal",
            ClaimKind::Exception => "an exception",
            ClaimKind::Leads => return None,
        };
        Some(format!("The ranking hides {hidden}: {}{}.", self.opening(), self.claim))
    }

    pub(super) fn as_finding(&self) -> String {
        format!("{}{}.", capital(&self.opening()), self.claim)
    }

    fn opening(&self) -> String {
        self.setting.iter().map(|clause| format!("{clause}, ")).collect()
    }
}

fn setting(view: &View, names_sweep: bool) -> Vec<String> {
    let sweep = view.sweep.as_ref().filter(|_| names_sweep).map(|it| format!("in the {it} sweep"));
    let others = &view.averaged_over;
    let average = (!others.is_empty()).then(|| format!("averaged over {}", list(others, "and")));
    sweep.into_iter().chain(average).collect()
}

/// In the order of each one's first place.
fn by_leader<'v>(
    places: impl Iterator<Item = (String, &'v Place)>,
) -> Vec<(String, Vec<&'v Place>)> {
    let mut leaders: Vec<(String, Vec<&Place>)> = Vec::new();
    for (leader, place) in places {
        match leaders.iter_mut().find(|(known, _)| *known == leader) {
            Some((_, places)) => places.push(place),
            None => leaders.push((leader, vec![place])),
        }
    }
    leaders
}

/// "rf leads up to noise 5, and logistic from 10". Of too many, those with the most places are named.
fn leads(
    leaders: &[(String, Vec<&Place>)],
    verb: &str,
    regions: &mut Regions,
    aside: fn(&[&Place]) -> String,
) -> String {
    let mut named: Vec<usize> = (0..leaders.len()).collect();
    named.sort_by_key(|&index| std::cmp::Reverse(leaders[index].1.len()));
    let others = named.split_off(named.len().min(MAX_LEADERS));
    named.sort_unstable();
    let mut clauses = Vec::new();
    for (leader, places) in named.into_iter().map(|index| &leaders[index]) {
        let verb = if clauses.is_empty() { format!(" {verb}") } else { String::new() };
        let region = regions.describe(&coordinates(places));
        clauses.push(format!("{leader}{verb} {region}{}", aside(places)));
    }
    if !others.is_empty() {
        clauses.push(format!("{} elsewhere", count(others.len(), "other model")));
    }
    match clauses.pop() {
        Some(last) if !clauses.is_empty() => format!("{}, and {last}", clauses.join(", ")),
        last => last.unwrap_or_default(),
    }
}

fn level_with(places: &[&Place]) -> String {
    let rivals: BTreeSet<&String> = places.iter().flat_map(|place| place.rivals()).collect();
    match rivals.len() {
        0 => String::new(),
        1..=MAX_RIVALS => format!(" (where it is not shown to beat {})", list(rivals, "or")),
        many => format!(" (where it is not shown to beat {many} of the others)"),
    }
}

fn coordinates<'v>(places: &[&'v Place]) -> Vec<&'v [usize]> {
    places.iter().map(|place| &place.at[..]).collect()
}

/// For a campaign in which no view has a reversal or an exception.
pub(super) fn no_change(views: &[View]) -> Option<String> {
    let tested = views.iter().filter(|view| view.tested().count() > 1);
    let mut names: Vec<&str> = Vec::new();
    for name in tested.flat_map(|view| &view.dimensions).map(Dimension::name) {
        names.extend((!names.contains(&name)).then_some(name));
    }
    let names =
        names.into_iter().map(|name| if name == "source" { "the data source" } else { name });
    let names = list(names, "or");
    (!names.is_empty()).then(|| format!("The lead is not shown to change with {names}."))
}
