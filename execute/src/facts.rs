//! What is known of a data set whatever the model: its overlap, and what the optimal rule scores.

use std::time::Instant;

use bakeoff_data::{Stopped, r_value_is_affordable, r_value_until};
use bakeoff_learn::{Error, Prediction, Result, select_rows};
use bakeoff_shared::{Origin, Phase};
use ndarray::s;

use crate::prepared::PreparedData;
use crate::runner::Watch;

#[derive(Clone, Copy)]
pub(crate) struct Overlap {
    pub(crate) r_value: Option<f64>,
    pub(crate) seconds: f64,
}

pub(crate) fn overlap(data: &PreparedData, origin: &Origin, watch: Watch) -> Result<Overlap> {
    let (started, should_stop) = (Instant::now(), &|| watch.is_cancelled());
    let (x, labels) = (data.dataset.features.view(), &data.dataset.labels);
    let r_value = match (origin, &data.preprocessing) {
        // Fresh test points are no part of the sample.
        (Origin::Generated(recipe), _) => {
            r_value_until(x.slice(s![..recipe.points, ..]), &labels[..recipe.points], should_stop)
        }
        (Origin::File { .. }, steps) => {
            // Each column of numbers gives a feature, so a large file is not encoded in vain.
            let numeric = data.dataset.columns.iter().filter(|it| it.categories.is_none()).count();
            let steps = steps.as_ref().filter(|_| r_value_is_affordable(x.nrows(), numeric));
            match steps.and_then(|steps| steps.describe(x).ok()) {
                Some(features) => r_value_until(features.view(), labels, should_stop),
                None => Ok(None),
            }
        }
    };
    Ok(Overlap { r_value: r_value.map_err(cancelled)?, seconds: started.elapsed().as_secs_f64() })
}

/// Finds what the optimal rule scores, on the distribution and on the test rows.
pub(crate) fn add_bayes_rule(data: &mut PreparedData, watch: Watch) -> Result<()> {
    let Some(population) = &data.population else { return Ok(()) };
    watch.enter(Phase::BayesError);
    let (started, should_stop) = (Instant::now(), &|| watch.is_cancelled());
    let error = population.bayes_error_until(should_stop).map_err(cancelled)?;
    data.facts.bayes_error = error.as_ref().map(|error| error.plain);
    data.facts.balanced_bayes_error = error.map(|error| error.balanced);

    let rows: Vec<_> = data.splits.iter().flat_map(|split| &split.test).copied().collect();
    let x = select_rows(data.dataset.features.view(), &rows);
    let posterior = population.posterior_until(x.view(), should_stop).map_err(cancelled)?;
    data.bayes_accuracy = posterior.map(|posterior| {
        let pairs = rows.iter().zip(Prediction::most_probable(posterior).labels);
        let hits = pairs.filter(|&(&row, label)| data.dataset.labels[row] == label).count();
        hits as f64 / rows.len() as f64
    });
    data.fact_times.bayes = Some(started.elapsed().as_secs_f64());
    Ok(())
}

fn cancelled(Stopped: Stopped) -> Error {
    Error::Cancelled
}
