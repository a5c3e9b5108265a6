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
    let Value::Bool(early_stopping) = *params.get("early_stopping") else {
        return Err(params.reject("early_stopping", "true or false"));
    };
    let activations = [("selu", Activation::Selu), ("relu", Activation::Relu)];
    let (is_rate, is_share) = (|x| x > 0.0 && x <= 10.0, |x| (0.0..1.0).contains(&x));
    Ok(Mlp {
        layers: params.count("hidden_layers", 1, MOST_HIDDEN_LAYERS)?,
        units: count_or_auto(params, "hidden_units", 4096)?,
        activation: params.choice("activation", &activations)?,
        learning_rate: params.number(
            "learning_rate_init",
            "a number above 0 and at most 10",
            is_rate,
        )?,
        label_smoothing: params.number(
            "label_smoothing",
            "a number from 0 to below 1",
            is_share,
        )?,
        batch_size: count_or_auto(params, "batch_size", 65_536)?,
        epochs: count_or_auto(params, "max_iter", 1_000_000)?,
        networks: count_or_auto(params, "n_estimators", 100)?,
        early_stopping,
        balanced: params.is_balanced()?,
    })
}

fn count_or_auto(params: &Params, name: &str, most: usize) -> Result<Option<usize>, ParamError> {
    if *params.get(name) == AUTO {
        return Ok(None);
    }
    let expected = |_| params.reject(name, &format!("\"auto\" or a whole number from 1 to {most}"));
    params.count(name, 1, most).map(Some).map_err(expected)
}
