//! Refuses a spec that cannot run, and gives each one that can a single spelling.

use crate::{ClassWeights, Input, Learner, Setting, Step, Value};
use crate::{Family, Measure, Method, Named, Needs, Param, ParamError, PipelineSpec, SearchSpec};

const MAX_CANDIDATES: usize = 10_000;
const MAX_FOLDS: usize = 100;
/// Names that are less alike than this are not taken for a slip of the keys.
const LEAST_LIKENESS: f64 = 0.75;

impl PipelineSpec {
    /// The spec in its canonical form: `5` and `5.0` are one value, and defaults are left out.
    /// Of a family outside the registry, only the ranges and the search are checked.
    pub fn checked(mut self) -> Result<Self, ParamError> {
        for (name, setting) in self.all_settings() {
            check_space(name, setting)?;
        }
        self.check_steps()?;
        self.check_search()?;
        let tables = self.class_weight_tables();
        tables.iter().try_for_each(ClassWeights::check)?;
        let Some(family) = self.registered_family() else {
            return self.check_threshold().map(|()| self);
        };
        for (name, mut setting) in std::mem::take(&mut self.settings) {
            let param = find_param(family, &name)?;
            match &mut setting {
                Setting::Fixed(value) => respell(param, value),
                Setting::Choice(values) => values.iter_mut().for_each(|v| respell(param, v)),
                Setting::Uniform(..) | Setting::LogUniform(..) => {}
            }
            if !matches!(&setting, Setting::Fixed(value) if *value == param.default) {
                self.settings.insert(name, setting);
            }
        }
        for params in self.sample_params() {
            let learner = (family.build)(&params).map_err(|error| self.blame_range(error))?;
            self.check_inputs(&*learner)?;
            if !tables.is_empty() && !learner.accepts(Input::Weights) {
                let message = "`class_weight` cannot be a table with that `engine`".to_owned();
                return Err(ParamError { param: ClassWeights::PARAMETER.to_owned(), message });
            }
        }
        self.check_threshold()?;
        Ok(self)
    }

    /// Refuses an objective that no candidate could be scored by.
    #[doc(hidden)]
    pub fn check_objectives(&self) -> Result<(), ParamError> {
        let lacks_probabilities = self.gives_probabilities() == Some(false);
        for objective in &self.search.objectives {
            let lack = match objective.needs() {
                Needs::Probabilities if lacks_probabilities => {
                    format!(
                        "probabilities, which `{}` does not give without a `calibrate` step",
                        self.learner.family()
                    )
                }
                Needs::BayesRule => "the true distribution, which no model may see".to_owned(),
                Needs::Python => "Python, which scores only finished tasks".to_owned(),
                Needs::Labels | Needs::Scores | Needs::Probabilities | Needs::Costs => continue,
            };
            let (name, instead) = (objective.name(), Measure::ROC_AUC.name());
            let message =
                format!("the objective `{name}` needs {lack}; choose another, such as `{instead}`");
            return Err(ParamError { param: "search".to_owned(), message });
        }
        Ok(())
    }

    /// Refuses a model that cannot use row weights. Of a learner outside the registry, that is
    /// known only when it is fitted.
    #[doc(hidden)]
    pub fn check_weights(&self) -> Result<(), ParamError> {
        self.sample_learners().try_for_each(|learner| self.check_weights_suit(&*learner))
    }

    pub(crate) fn check_weights_suit(&self, learner: &dyn Learner) -> Result<(), ParamError> {
        if learner.accepts(Input::Weights) {
            return Ok(());
        }
        let family = self.learner.family();
        let engine = Param::ENGINE.name;
        let how = if self.registered_family().is_some() && self.settings.contains_key(engine) {
            " with that `engine`"
        } else {
            ""
        };
        let message = format!(
            "`{family}` cannot use {}{how}; choose another model, or leave the weights out",
            Input::Weights.noun()
        );
        Err(ParamError { param: "weight".to_owned(), message })
    }

    /// Refuses a step that gives the learner what it cannot take.
    pub(crate) fn check_inputs(&self, learner: &dyn Learner) -> Result<(), ParamError> {
        for &kind in self.steps.keys() {
            for step in self.possible_steps(kind) {
                if let Some(input) = step.needs.filter(|&input| !learner.accepts(input)) {
                    let message = format!(
                        "`{}` cannot take {}, which {} = {:?} gives it; choose another, such as {:?}",
                        self.learner.family(),
                        input.noun(),
                        kind.name(),
                        step.name,
                        kind.default_step(false).name
                    );
                    return Err(ParamError { param: kind.key().to_owned(), message });
                }
            }
        }
        Ok(())
    }

    /// Also writes each step by its name in the registry.
    fn check_steps(&mut self) -> Result<(), ParamError> {
        for (&kind, setting) in &mut self.steps {
            let values = match setting {
                Setting::Fixed(value) => std::slice::from_mut(value),
                Setting::Choice(values) => values,
                Setting::Uniform(..) | Setting::LogUniform(..) => {
                    let message = format!("`{}` takes names, and not a range", kind.name());
                    return Err(ParamError { param: kind.key().to_owned(), message });
                }
            };
            for value in values {
                *value = Value::text(Step::find(kind, value)?.name);
            }
        }
        Ok(())
    }

    /// The number of combinations, if every searched setting is a list.
    pub(crate) fn grid_size(&self) -> Option<usize> {
        self.all_settings().try_fold(1, |size: usize, (_, setting)| match setting {
            Setting::Fixed(_) => Some(size),
            Setting::Choice(values) => Some(size.saturating_mul(values.len())),
            Setting::Uniform(..) | Setting::LogUniform(..) => None,
        })
    }

    fn blame_range(&self, mut error: ParamError) -> ParamError {
        if let Some(Setting::Uniform(..) | Setting::LogUniform(..)) =
            self.settings.get(&error.param)
        {
            error.message += ", which its range can give; narrow the range, or list the values";
        }
        error
    }

    fn check_search(&self) -> Result<(), ParamError> {
        let SearchSpec { method, candidates, folds, ref objectives } = self.search;
        let default = SearchSpec::default();
        let refuse = |message: String| Err(ParamError { param: "search".to_owned(), message });
        if !(1..=MAX_CANDIDATES).contains(&candidates) {
            return refuse(format!(
                "`candidates` must be from 1 to {MAX_CANDIDATES}, not {candidates}"
            ));
        }
        if !(2..=MAX_FOLDS).contains(&folds) {
            return refuse(format!("`folds` must be from 2 to {MAX_FOLDS}, not {folds}"));
        }
        if objectives.is_empty() {
            return refuse("`objective` is an empty list; name at least one metric".to_owned());
        }
        if let Some(measure) = first_repeat(objectives) {
            return refuse(format!("`objective` names `{}` twice; remove one", measure.name()));
        }
        // A calibration and a cut-point use the search's folds, even where nothing is searched.
        let used = if self.needs_out_of_fold_scores() { folds } else { default.folds };
        let idle = SearchSpec { folds: used, ..default };
        if !self.is_tuned() && self.search != idle {
            return refuse(
                "there is nothing to search; give a parameter a list or a range, or remove `search`"
                    .to_owned(),
            );
        }
        match (method, self.grid_size()) {
            (Method::Grid, None) => refuse(
                "a grid cannot cover a range; list its values, or use method = \"random\"".into(),
            ),
            (Method::Grid, Some(size)) if size > MAX_CANDIDATES => refuse(format!(
                "the grid has more than {MAX_CANDIDATES} combinations; shorten its lists, or use \
                 method = \"random\""
            )),
            (Method::Grid, Some(size)) if ![size, idle.candidates].contains(&candidates) => {
                refuse(format!("a grid tries all its {size} combinations; remove `candidates`"))
            }
            _ => Ok(()),
        }
    }
}

fn first_repeat<T: PartialEq>(items: &[T]) -> Option<&T> {
    items.iter().enumerate().find(|&(at, item)| items[..at].contains(item)).map(|(_, item)| item)
}

fn check_space(name: &str, setting: &Setting) -> Result<(), ParamError> {
    let is_finite = |value: &Value| value.as_f64().is_none_or(f64::is_finite);
    let problem = match *setting {
        _ if !setting.samples().iter().all(is_finite) => "must be finite".to_owned(),
        Setting::Choice(ref values) if values.is_empty() => {
            "is an empty list; give it at least one value".to_owned()
        }
        Setting::Choice(ref values) if values.len() > MAX_CANDIDATES => {
            format!("lists more than {MAX_CANDIDATES} values; use a range")
        }
        Setting::Uniform(low, high) | Setting::LogUniform(low, high) if low >= high => {
            format!("has the range [{low}, {high}]; its first end must be below its second")
        }
        Setting::LogUniform(low, _) if low <= 0.0 => {
            format!("has a log-uniform range from {low}; start it above 0, or use `uniform`")
        }
        _ => return Ok(()),
    };
    Err(ParamError { param: name.to_owned(), message: format!("`{name}` {problem}") })
}

fn find_param(family: &Family, name: &str) -> Result<&'static Param, ParamError> {
    family.params.iter().find(|param| param.name == name).ok_or_else(|| {
        let names: Vec<_> = family.params.iter().map(|param| param.name).collect();
        let likeness =
            |known: &str| strsim::jaro_winkler(&known.to_lowercase(), &name.to_lowercase());
        let nearest = names.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let fix = match nearest {
            Some(nearest) if likeness(nearest) > LEAST_LIKENESS => {
                format!("did you mean `{nearest}`? It takes {}", names.join(", "))
            }
            Some(_) => format!("it takes {}", names.join(", ")),
            None => "it takes none".to_owned(),
        };
        let message = format!("`{}` has no parameter `{name}`; {fix}", family.name);
        ParamError { param: name.to_owned(), message }
    })
}

/// Writes a whole number as a float where the default is one, and as an integer elsewhere.
fn respell(param: &Param, value: &mut Value) {
    const EXACT_INTEGERS: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    let Some(number) = value.as_f64() else { return };
    // The one place where the spelling matters: 1 is one feature, and 1.0 is all of them.
    let is_count_or_share = param.name == "max_features";
    if is_count_or_share && *value == Value::Float(1.0) {
        *value = Value::text("all");
    } else if !is_count_or_share && matches!(param.default, Value::Float(_)) {
        *value = Value::Float(number + 0.0); // The sum turns −0 into 0.
    } else if number.fract() == 0.0 && number.abs() < EXACT_INTEGERS {
        *value = Value::Int(number as i64);
    }
}
