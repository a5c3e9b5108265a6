//! The optimal rule for generated data: the class with the largest true posterior.

use bakeoff_data::Population;
use bakeoff_learn::{Context, Error, Model, Prediction, Result};
use ndarray::ArrayView2;

pub(crate) struct BayesRule<'a>(pub(crate) Option<&'a Population>);

impl Model for BayesRule<'_> {
    fn predict(&self, x: ArrayView2<f64>, context: &Context) -> Result<Prediction> {
        context.check()?;
        let population = self.0.ok_or_else(|| {
            Error::failed("`bayes` needs the true distribution, which a file does not have")
        })?;
        let posterior = population.posterior_until(x, &|| context.check().is_err());
        context.check()?;
        posterior.ok().flatten().map(Prediction::most_probable).ok_or_else(|| {
            Error::failed(
                "`bayes` needs a density, and a cloud with more dimensions than points has none; \
                 add `noise` or `points`",
            )
        })
    }
}
