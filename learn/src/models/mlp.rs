//! The multilayer perceptron's parameters.

use crate::mlp::{Activation, MOST_HIDDEN_LAYERS, Mlp};
use crate::steps::{calendar, evidence, impute};
use crate::{Family, Param, ParamError, Params, Value};

const AUTO: Value = Value::text("auto");

pub(super) const FAMILY: Family = Family {
    name: "mlp",
    summary: "Neural network, after RealMLP",
    params: &[
        Param {
            name: "hidden_layers",
            default: Value::Int(3),
            help: "The number of hidden layers",
        },
        Param {
            name: "hidden_units",
            default: AUTO,
            help: "The width of each; \"auto\" takes 64 below 5,000 rows, and then 128",
        },
        Param { name: "activation", default: Value::text("selu"), help: "\"selu\" or \"relu\"" },
        Param {
            name: "learning_rate_init",
            default: Value::Float(0.1),
            help: "Adam's rate at the peaks of its schedule, in units of a layer's first weights",
        },
        Param {
            name: "label_smoothing",
            default: Value::Float(0.1),
            help: "The share of each label that is spread over all classes",
        },
        Param { name: "batch_size", default: AUTO, help: "The rows of a step, or \"auto\"" },
        Param {
            name: "max_iter",
            default: AUTO,
            help: "The epochs of the schedule; \"auto\" takes fewer on many rows",
        },
        Param {
            name: "n_estimators",
            default: AUTO,
            help: "The networks to average; \"auto\" takes 5 below 5,000 rows, and then 1",
        },
        Param {
            name: "early_stopping",
            default: Value::Bool(true),
            help: "Holds rows out, to choose the epoch and the temperature",
        },
        Param::CLASS_WEIGHT,
    ],
    steps: &[&impute::INDICATOR, &calendar::STEP, &evidence::STEP],
    numerics: 1,
    build: |params| Ok(Box::new(mlp(params)?)),
    shortcut: None,
};

fn mlp(params: &Params) -> Result<Mlp, ParamError> {
    let activations = [("selu", Activation::Selu), ("relu", Activation::Relu)];
    let is_share = |share| (0.0..1.0).contains(&share);
    Ok(Mlp {
        layers: params.count("hidden_layers", 1, MOST_HIDDEN_LAYERS)?,
        units: params.count_or(&AUTO, "hidden_units", 1, 4096)?,
        activation: params.choice("activation", &activations)?,
        learning_rate: params.positive_up_to("learning_rate_init", 10.0)?,
        label_smoothing: params.number(
            "label_smoothing",
            "a number from 0 to below 1",
            is_share,
        )?,
        batch_size: params.count_or(&AUTO, "batch_size", 1, 65_536)?,
        epochs: params.count_or(&AUTO, "max_iter", 1, 1_000_000)?,
        networks: params.count_or(&AUTO, "n_estimators", 1, 100)?,
        early_stopping: params.flag("early_stopping")?,
        balanced: params.is_balanced()?,
    })
}
