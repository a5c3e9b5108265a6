//! From a comparison to a model: choose, refit on all rows, and say what to expect.

mod balance;
mod choice;
mod evidence;
mod expectation;
mod timing;
mod trials;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use bakeoff_execute::{FittedMember, Pooled};
use bakeoff_shared::learn::{Blend, Candidates, Costs, Goal, Needs, Seed, Split};

pub use self::choice::{CandidateSearch, Choice, ClassThreshold, MemberShare};
use self::evidence::Evidence;
pub use self::expectation::Expectation;
use self::expectation::expectations;
pub(crate) use self::timing::{has_candidates, time_to_fit};
use self::trials::Trials;
use crate::model::Refit;
use crate::{Campaign, Control, Error, Event, FittedModel, Measure, Member, ModelRecipe};
use crate::{NamedModel, Prediction, Result, Results};

/// The best model that takes no more than this share of the time is fitted whatever the clock says.
const FALLBACK_SHARE: f64 = 0.05;
/// The refit has this long even if the search has overrun, or a small file would get its cheapest
/// model, however poor, to save some milliseconds.
const LEAST_TIME: Duration = Duration::from_millis(300);

/// What [`Results::fit`] is to make. The default is the best model for the campaign's one file and
/// its own measure, however long that takes to fit.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FitOptions {
    /// The file, where the campaign has several.
    pub source: Option<String>,
    /// What the model should be best by; by default, [`Results::default_measure`].
    pub measure: Option<Measure>,
    /// Fits this model as it is, and chooses nothing. It need not be one of the campaign's.
    pub model: Option<NamedModel>,
    /// Only members that can be fitted within this time are chosen.
    pub budget: Option<Duration>,
    /// The interpreter for a `model` that is in Python. No other Python model is ever chosen.
    pub python: Option<PathBuf>,
}

/// One call of [`Results::fit`].
struct Fitting<'a> {
    results: &'a Results,
    source: &'a str,
    measure: Measure,
    trials: Trials,
    refit: Refit,
    seed: u64,
    /// What the blend's rule goes by, where that is not the measure's own.
    rule_costs: Option<Costs>,
}

impl Results {
    /// Chooses a model, or an ensemble of several, from the predictions on one file, and fits it on
    /// all of that file's rows.
    ///
    /// ```no_run
    /// use bakeoff::{Control, FitOptions, Results};
    ///
    /// let results = Results::open("churn.db")?;
    /// let (model, choice) = results.fit(&FitOptions::default(), &mut Control::new())?;
    /// model.save("churn.model")?;
    /// println!("{choice}");
    /// # Ok::<(), bakeoff::Error>(())
    /// ```
    pub fn fit(
        &self,
        options: &FitOptions,
        control: &mut Control,
    ) -> Result<(FittedModel, Choice)> {
        let deadline = options.budget.and_then(|budget| Instant::now().checked_add(budget));
        let (campaign, source) = (self.campaign(), self.file_to_fit(options.source.as_deref())?);
        let measure = options.measure.unwrap_or(self.default_measure());
        match measure.needs() {
            Needs::Labels | Needs::Scores | Needs::Probabilities => {}
            Needs::Costs if campaign.costs(source).is_some() => {}
            _ => return Err(Error::CannotFitFor(measure)),
        }
        // A flawed split flatters the expectation too. A search with rungs gave these warnings as it
        // began, and its budget leaves no time to look again.
        if campaign.plan().ladder().is_none() {
            for warning in self.design_warnings(source)? {
                control.tell(Event::Warning(&warning));
            }
        }
        let seed = campaign.seed_of(source).unwrap_or_default();
        let refit = Refit::of_source(self, source, seed)?;
        let rule_costs = match measure {
            Measure::COST => campaign.costs(source).map(|costs| Costs::clone(costs)),
            Measure::BALANCED_ACCURACY => balance::despite_stray_classes(&refit.class_sizes),
            _ => None,
        };
        let fitting = Fitting {
            results: self,
            source,
            measure,
            refit,
            rule_costs,
            trials: Trials::read(self, source, control.threads)?,
            seed,
        };
        match options.model.as_ref().filter(|model| model.pipeline.members().is_none()) {
            Some(model) => fitting.named(model, options.python.as_deref(), control),
            None => fitting.best(deadline, control),
        }
    }

    fn file_to_fit<'a>(&'a self, named: Option<&'a str>) -> Result<&'a str> {
        let files: Vec<_> = files_of(self.campaign()).collect();
        match (named, &files[..]) {
            (Some(named), _) if files.contains(&named) => Ok(named),
            (None, &[only]) => Ok(only),
            _ => Err(Error::WhichFile(files.into_iter().map(str::to_owned).collect())),
        }
    }
}

fn files_of(campaign: &Campaign) -> impl Iterator<Item = &str> {
    campaign.sources().filter(|source| campaign.file(source).is_some())
}

impl Fitting<'_> {
    fn named(
        self,
        model: &NamedModel,
        python: Option<&Path>,
        control: &mut Control,
    ) -> Result<(FittedModel, Choice)> {
        let (mut expected, mut tested_with) = (Vec::new(), None);
        if let Some(evidence) = self.trials.of_model(model) {
            tested_with = Some(evidence.train_rows());
            let pooled = evidence.pool(self.results, self.refit.weights.as_deref(), control)?;
            let (labels, scores) = (pooled.first_answers.clone(), pooled.scores[0].clone());
            let (prediction, parts) = (Prediction { labels, scores }, self.parts(&pooled)?);
            expected = expectations(self.measure, &prediction, &pooled, &parts, self.costs());
        }
        let recipe =
            ModelRecipe::new(self.source, self.seed, vec![Member::new(model.clone(), 1.0)]);
        let fitted = self.refit.follow(&recipe, python, control)?;
        let choice = Choice::new(&fitted, self.measure, expected, tested_with, None);
        Ok((fitted, choice))
    }

    fn best(
        self,
        deadline: Option<Instant>,
        control: &mut Control,
    ) -> Result<(FittedModel, Choice)> {
        let left = |after: f64| {
            let left = deadline.map(|it| it.saturating_duration_since(Instant::now()));
            (left.map_or(f64::INFINITY, |it| it.as_secs_f64()) - after)
                .max(LEAST_TIME.as_secs_f64())
        };
        let evidence = self.trials.evidence(left(0.0));
        let evidence = evidence.ok_or_else(|| Error::NothingToChoose(self.source.to_owned()))?;
        let pooled = evidence.pool(self.results, self.refit.weights.as_deref(), control)?;
        let parts = self.parts(&pooled)?;
        // A price is a share of the time that is left, and a blend may spend 1 in all.
        let mut prices = evidence.prices(left(evidence.seconds_to_select()));
        let fallback = evidence.best_within(&prices, FALLBACK_SHARE);
        prices[fallback] = 0.0;

        let every_row = Vec::from_iter(0..pooled.rows.len());
        let expect = |prices: &[f64]| {
            let (_, prediction) = self.candidates(&pooled, prices).cross_fit(&parts);
            expectations(self.measure, &prediction, &pooled, &parts, self.costs())
        };
        let mut blend = self.candidates(&pooled, &prices).select(&every_row);
        let mut expected = expect(&prices);
        let (mut fitted, lost) =
            self.fit_members(&evidence, &blend, fallback, deadline, control)?;
        if !lost.is_empty() {
            let price = |member: &Option<_>| if member.is_some() { 0.0 } else { f64::INFINITY };
            let at_hand: Vec<_> = fitted.iter().map(price).collect();
            blend = self.candidates(&pooled, &at_hand).select(&every_row);
            // Those at hand were picked on every row, so the expectation still picks among the rest.
            for &at in &lost {
                prices[at] = f64::INFINITY;
            }
            expected = expect(&prices);
        }

        let search = evidence.search(blend.basis, &prices);
        let member = |&(at, weight): &_| Member::new(evidence.model(at).clone(), weight);
        let recipe = ModelRecipe {
            calibration: Some(blend.calibration),
            rule: blend.rule,
            ..ModelRecipe::new(self.source, self.seed, blend.members.iter().map(member).collect())
        };
        let members = blend.members.iter().filter_map(|&(at, _)| fitted[at].take()).collect();
        let model = self.refit.into_model(&recipe, members, control);
        let choice =
            Choice::new(&model, self.measure, expected, Some(search.train_rows), Some(search));
        Ok((model, choice))
    }

    /// By candidate, those that were fitted; and the members that failed or ran out of time.
    fn fit_members(
        &self,
        evidence: &Evidence,
        blend: &Blend,
        fallback: usize,
        deadline: Option<Instant>,
        control: &mut Control,
    ) -> Result<(Vec<Option<FittedMember>>, Vec<usize>)> {
        let others = blend.members.iter().map(|&(at, _)| at).filter(|&at| at != fallback);
        let order: Vec<_> = [fallback].into_iter().chain(others).collect();
        let deadline = deadline.map(|it| it.max(Instant::now() + LEAST_TIME));
        let job = |&at: &usize| (evidence.model(at), deadline.filter(|_| at != fallback));
        let outcomes =
            self.refit.fit_each(&Vec::from_iter(order.iter().map(job)), None, control)?;
        let (mut fitted, mut lost) =
            (Vec::from_iter((0..evidence.len()).map(|_| None)), Vec::new());
        for (at, outcome) in order.into_iter().zip(outcomes) {
            match outcome {
                Ok(member) => fitted[at] = Some(member),
                Err(cause) if at == fallback => return Err(Error::Fit(cause)),
                Err(cause) => {
                    control.tell(Event::Warning(&format!("the model goes without {cause}")));
                    lost.push(at);
                }
            }
        }
        Ok((fitted, lost))
    }

    fn candidates<'a>(&'a self, pooled: &'a Pooled, prices: &'a [f64]) -> Candidates<'a> {
        let costs = self.rule_costs.as_ref();
        pooled.candidates(prices, costs.map_or(Goal::Measure(self.measure), Goal::Costs))
    }

    fn parts(&self, pooled: &Pooled) -> Result<Vec<Split>> {
        let is_ordered = self.results.campaign().evaluation().protocol.is_ordered();
        let parts =
            pooled.parts(self.refit.groups.as_deref(), is_ordered, Seed(self.seed).derive("blend"));
        parts.map_err(|error| Error::Fit(error.to_string()))
    }

    fn costs(&self) -> Option<&Costs> {
        self.results.campaign().costs(self.source).map(|costs| &**costs)
    }
}
