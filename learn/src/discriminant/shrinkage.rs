//! Pulls a class's covariance towards a diagonal matrix, as scikit-learn's `shrinkage` does.

use super::{Class, Triangle};
use crate::{Context, Param, ParamError, Params, Result, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shrinkage {
    None,
    /// This share of the way to the mean variance times the identity.
    Fixed(f64),
    /// The same on standardised features, by the share that Ledoit and Wolf (2004) derive.
    LedoitWolf,
}

impl Shrinkage {
    pub(crate) const PARAM: Param = Param {
        name: "shrinkage",
        default: Value::text("auto"),
        help: "How far covariances move to a diagonal: 0 to 1, \"auto\" (Ledoit-Wolf) or \"none\"",
    };

    pub(crate) fn new(params: &Params) -> Result<Self, ParamError> {
        let (name, expected) = (Self::PARAM.name, "\"auto\", \"none\" or a number from 0 to 1");
        match params.get(name) {
            Value::None => Ok(Self::None),
            value if *value == Self::PARAM.default => Ok(Self::LedoitWolf),
            _ => params.number(name, expected, |x| (0.0..=1.0).contains(&x)).map(Self::Fixed),
        }
    }

    /// The shrunk covariance of `class`.
    pub(crate) fn covariance(self, class: &Class, context: &Context) -> Result<Triangle> {
        let mut covariance = class.covariance(context)?;
        let features = class.variances.len() as f64;
        match self {
            Self::None => {}
            Self::Fixed(share) => {
                let mean_variance = class.variances.iter().sum::<f64>() / features;
                covariance.blend(1.0 - share, |_| share * mean_variance);
            }
            Self::LedoitWolf => {
                // Standardising leaves a constant feature as it is, and gives the rest variance 1.
                let units: Vec<_> =
                    class.variances.iter().map(|&own| if own > 0.0 { own } else { 1.0 }).collect();
                let varying = class.variances.iter().filter(|&&own| own > 0.0).count();
                let mean_variance = varying as f64 / features;
                let share = || ledoit_wolf_share(class, &covariance, &units, mean_variance);
                let share = *class.ledoit_wolf_share.get_or_init(share);
                covariance.blend(1.0 - share, |feature| share * mean_variance * units[feature]);
            }
        }
        Ok(covariance)
    }
}

/// min(b², d²) / d², where d² = ‖S − m I‖² is how far the covariance S lies from its target, and
/// b² = (E ‖x‖⁴ − ‖S‖²) / n is how much of that is sampling error. All are of features divided by
/// the roots of `units`.
fn ledoit_wolf_share(class: &Class, covariance: &Triangle, units: &[f64], m: f64) -> f64 {
    let scales: Vec<_> = units.iter().map(|unit| 1.0 / unit.sqrt()).collect();
    let mut norm = 0.0;
    for (i, scale) in scales.iter().enumerate() {
        for (j, (entry, other)) in covariance.row(i).iter().zip(&scales).enumerate() {
            let correlation = entry * scale * other;
            norm += if i == j { 1.0 } else { 2.0 } * correlation * correlation;
        }
    }
    let mut fourth_moment = 0.0;
    for (row, share) in class.rows() {
        let standardised = row.iter().zip(&class.mean).zip(&scales).map(|((x, m), s)| (x - m) * s);
        let square: f64 = standardised.map(|z| z * z).sum();
        fourth_moment += share * square * square;
    }
    let distance = norm - units.len() as f64 * m * m;
    let error = ((fourth_moment - norm) / class.weight).min(distance);
    if error > 0.0 { error / distance } else { 0.0 }
}
