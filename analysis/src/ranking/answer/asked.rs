//! What was asked: of which data, tested how, and judged by what.

use std::collections::HashSet;

use bakeoff_shared::Axis;
use bakeoff_shared::learn::{Measure, Named};
use serde::Serialize;

use crate::design::FileDesign;
use crate::levels::varied_axes;
use crate::quantity::Quantity;
use crate::ranking::Ranking;
use crate::samples::Design;
use crate::table::{CellKind, GridCell, Table};
use crate::words::{MAX_LISTED, count, list, number, percent, short};

/// For a reader who does not know the metric's name.
const MEANINGS: [(Measure, &str); 7] = [
    (
        Measure::BALANCED_ACCURACY,
        "the share of each class that a model gets right, averaged over the classes",
    ),
    (Measure::ACCURACY, "the share of the rows that a model gets right"),
    (
        Measure::F1,
        "a balance of finding a class and raising no false alarm of it, where 1 is perfect",
    ),
    (
        Measure::ROC_AUC,
        "how well the scores sort the classes apart, where 0.5 is chance and 1 is perfect",
    ),
    (Measure::KAPPA, "agreement with the true classes, where 0 is chance and 1 is perfect"),
    (Measure::LOG_LOSS, "how far the probabilities are from what happened"),
    (Measure::BRIER, "the squared error of the probabilities"),
];

#[derive(Clone, Debug, Serialize)]
pub(super) struct Fact {
    pub(super) label: &'static str,
    pub(super) text: String,
}

type Facts = Vec<(&'static str, String)>;

pub(super) fn facts(ranking: &Ranking, table: &Table) -> Vec<Fact> {
    let (files, generated): (Vec<_>, Vec<_>) = table.cells.iter().partition(|it| it.is_file());
    let design = match (&files[..], &generated[..]) {
        ([only], []) => table.designs.get(&only.source).map(|design| (&only.source, design)),
        _ => None,
    };
    let mut facts = match design {
        Some((name, design)) => of_one_file(name, design),
        None => {
            [of_files(table, &files), of_sweeps(ranking, &generated, files.is_empty())].concat()
        }
    };
    facts.extend(protocol(table).map(|text| ("Protocol", text)));
    facts.extend(design.into_iter().flat_map(|(_, design)| of_roles(design)));
    if table.run.search.is_some() {
        let search = "candidates begin with short trials on one split, and only the highest level \
            that was reached is ranked";
        facts.push(("Search", search.to_owned()));
    }
    facts.extend(table.run.filter.iter().map(|it| ("Filter", format!("only results where {it}"))));
    facts.push(("Metric", metric(ranking.measure, table)));
    facts.extend(table.costs.iter().map(|costs| ("Costs", costs.stated())));
    facts.into_iter().map(|(label, text)| Fact { label, text }).collect()
}

fn of_one_file(name: &str, FileDesign { shape, classes, roles, .. }: &FileDesign) -> Facts {
    let (rows, features) = (count(shape.rows, "row"), count(shape.features, "feature"));
    let share = |(class, rows): &(String, usize)| {
        format!("{class} ({})", percent(*rows as f64 / shape.rows as f64))
    };
    let mut facts = vec![("Data", format!("{name}, with {rows} and {features}"))];
    facts.extend(roles.target.clone().map(|target| ("Target", target)));
    let ends = classes
        .iter()
        .max_by_key(|(_, rows)| rows)
        .zip(classes.iter().min_by_key(|(_, rows)| rows));
    let classes = match ends.filter(|_| classes.len() > MAX_LISTED) {
        Some((largest, smallest)) => format!(
            "{}, of which the largest is {} and the smallest is {}",
            classes.len(),
            share(largest),
            share(smallest)
        ),
        None => list(classes.iter().map(share), "and"),
    };
    facts.push(("Classes", classes));
    facts
}

fn of_roles(FileDesign { roles, groups, .. }: &FileDesign) -> Facts {
    let by = |column: &Option<String>| {
        column.as_ref().map(|name| format!(" by {name}")).unwrap_or_default()
    };
    let groups = groups.map(|groups| {
        let groups = count(groups.all, "group");
        format!("{groups}{}, each kept on one side of every split", by(&roles.group))
    });
    let weights = roles.weight.as_ref().map(|it| format!("by {it}, in fitting and in every score"));
    let order = roles.order.as_ref().map(|column| format!("by {column}"));
    let facts = [("Order", order), ("Groups", groups), ("Weights", weights)];
    facts.into_iter().filter_map(|(label, text)| Some((label, text?))).collect()
}

fn of_files(table: &Table, files: &[&GridCell]) -> Facts {
    let unit = |cell: &&GridCell| match cell.kind {
        CellKind::File { unit } => Some(unit),
        CellKind::Generated => None,
    };
    let mut data = match files.iter().filter_map(unit).collect::<HashSet<_>>().len() {
        0 => return Vec::new(),
        units if table.is_given => count(units, "data set"),
        units if units == files.len() => count(units, "file"),
        units => format!("{} entries of {}", number(files.len()), count(units, "file")),
    };
    let shapes = || files.iter().filter_map(|cell| Some(table.designs.get(&cell.source)?.shape));
    let rows = span(shapes().map(|shape| shape.rows as f64), whole);
    let features = span(shapes().map(|shape| shape.features as f64), whole);
    if let Some((rows, features)) = rows.zip(features) {
        data += &format!(", with {rows} rows and {features} features");
    }
    let classes = classes(shapes().map(|shape| (shape.classes as f64, shape.smallest_class)));
    [("Data", data)].into_iter().chain(classes).collect()
}

/// `are_all` says that the ranking's data sets are these cells' alone.
fn of_sweeps(ranking: &Ranking, cells: &[&GridCell], are_all: bool) -> Facts {
    if cells.is_empty() {
        return Vec::new();
    }
    let values = |axis: Axis| cells.iter().filter_map(move |cell| cell.axis(axis));
    let datasets =
        ranking.design.datasets().unwrap_or(ranking.datasets + ranking.datasets_left_out);
    let mut data = match are_all {
        true => count(datasets, "generated data set"),
        false => "generated data sets".to_owned(),
    };
    data.extend(span(values(Axis::Points), whole).map(|rows| format!(", with {rows} rows each")));
    let classes = classes(cells.iter().filter_map(|cell| {
        let classes = cell.axis(Axis::Classes)?;
        Some((classes, (1.0 - cell.axis(Axis::Unbal)?) / classes))
    }));
    let mut facts: Facts = [("Data", data)].into_iter().chain(classes).collect();
    let axes = varied_axes(cells).into_iter();
    let axes =
        axes.filter_map(|it| Some(format!("{} from {}", it.name(), span(values(it), short)?)));
    let mut varied = list(axes, "and");
    if !varied.is_empty() {
        if let Design::Stopped { .. } = ranking.design {
            varied += "; each setting is a cell";
        }
        facts.push(("Varied", varied));
    }
    facts
}

/// From each data set's number of classes, and the share of its smallest.
fn classes(each: impl Iterator<Item = (f64, f64)>) -> Option<(&'static str, String)> {
    let (classes, smallest): (Vec<_>, Vec<_>) = each.unzip();
    let (classes, smallest) = (span(classes, whole)?, span(smallest, percent)?);
    Some(("Classes", format!("{classes}, of which the smallest has {smallest} of the rows")))
}

fn protocol(table: &Table) -> Option<String> {
    if table.is_given {
        return Some("not known, as the scores were made elsewhere".to_owned());
    }
    table.protocol_in_words().map(|protocol| format!("each model was {protocol}"))
}

fn metric(measure: Measure, table: &Table) -> String {
    let title = Quantity::from(measure).title();
    match MEANINGS.iter().find(|(known, _)| *known == measure && !table.is_given) {
        Some((_, meaning)) => format!("{title}: {meaning}"),
        None => title,
    }
}

/// "3 to 60", or one value if the least and the most read alike.
fn span(values: impl IntoIterator<Item = f64>, format: fn(f64) -> String) -> Option<String> {
    let widen = |[low, high]: [f64; 2], [value, _]: [f64; 2]| [low.min(value), high.max(value)];
    let [low, high] = values.into_iter().map(|value| [value; 2]).reduce(widen)?.map(format);
    Some(if low == high { low } else { format!("{low} to {high}") })
}

fn whole(value: f64) -> String {
    number(value as u64)
}
