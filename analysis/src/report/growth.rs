//! How each model's time grows with the data: the exponent b of a fitted time = a · sizeᵇ.

use bakeoff_shared::Axis;
use bakeoff_shared::learn::Named;
use serde::Serialize;

use crate::levels::{Scope, in_sweep};
use crate::page::Block;
use crate::paired::{Paired, Unit};
use crate::quantity::Quantity;
use crate::stats::{Estimate, slope};
use crate::text_table::TextTable;
use crate::words::{capital, interval, optional};

#[derive(Serialize)]
pub(super) struct Growth {
    against: &'static str,
    sweep: Option<String>,
    models: Vec<Exponents>,
}

#[derive(Serialize)]
struct Exponents {
    model: String,
    train: Option<Estimate>,
    test: Option<Estimate>,
    total: Option<Estimate>,
}

pub(super) fn fit(paired: &Paired) -> Vec<Growth> {
    let growth = |axis: Axis, scope: Scope| {
        let units = scope.units(paired);
        let models = paired.models.iter().map(|model| {
            let [train, test, total] = Quantity::TIMES.map(|time| {
                let point = |unit: &Unit| {
                    Some(
                        [unit.cell().axis(axis)?, unit.value(model, time).filter(|&t| t > 0.0)?]
                            .map(f64::ln),
                    )
                };
                slope(&units.iter().filter_map(point).collect::<Vec<_>>())
            });
            Exponents { model: model.name.clone(), train, test, total }
        });
        Growth {
            against: axis.name(),
            sweep: scope.sweep.map(str::to_owned),
            models: models.collect(),
        }
    };
    let scopes =
        |axis| Scope::varying(paired.table, &[axis]).into_iter().map(move |scope| (axis, scope));
    [Axis::Points, Axis::Dimensions]
        .into_iter()
        .flat_map(scopes)
        .map(|(axis, scope)| growth(axis, scope))
        .collect()
}

pub(super) fn blocks(all: &[Growth]) -> Vec<Block> {
    let two_places: fn(f64) -> String = |value| format!("{value:.2}");
    let cell = |fit: Estimate| {
        format!(
            "{} ({})",
            two_places(fit.mean),
            optional(fit.interval, |ends| interval(ends, two_places))
        )
    };
    let tables = all.iter().enumerate().map(|(index, growth)| {
        let title =
            format!("Growth of time with {}{}", growth.against, in_sweep(growth.sweep.as_deref()));
        let mut table = TextTable::new(
            title,
            ["model"].into_iter().chain(Quantity::TIMES.map(Quantity::label)).map(capital),
        );
        for Exponents { model, train, test, total } in &growth.models {
            table.push(
                [model.clone()]
                    .into_iter()
                    .chain([train, test, total].map(|&fit| optional(fit, cell))),
            );
        }
        Block::Table(format!("growth-{}-{}", index + 1, growth.against), table)
    });
    let meaning = "Growth is the exponent of a power law fitted to the times, with its 95% interval: 1 is linear, and 2 quadratic.";
    (!all.is_empty()).then(|| Block::Text(meaning.into())).into_iter().chain(tables).collect()
}
