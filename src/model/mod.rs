//! A model for use: fitted on all of a file's rows, saved, loaded, and applied to new ones.

mod columns;
mod file;
mod predict;
mod recipe;
mod refit;

use bakeoff_execute::FittedMember;
use bakeoff_shared::data::Schema;
use bakeoff_shared::learn::Params;

pub use self::predict::{PredictOptions, PredictedRows, PredictionSummary};
pub use self::recipe::{Member, ModelRecipe, TrainingRecord};
pub(crate) use self::refit::{ClassSize, Refit};

/// The fitted members of a [`ModelRecipe`], and how to read rows for them.
///
/// ```no_run
/// use bakeoff::{Control, FittedModel, Member, ModelChoice, ModelRecipe, Results};
///
/// let hgb = Member::new(ModelChoice::from("hgb").resolve()?, 1.0);
/// let recipe = ModelRecipe::new("churn", 42, vec![hgb]);
/// Results::open("churn.db")?.refit(&recipe, None, &mut Control::new())?.save("churn.model")?;
/// println!("{:?}", FittedModel::load("churn.model")?.classes());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct FittedModel {
    recipe: ModelRecipe,
    schema: Schema,
    /// One for each of the recipe's.
    members: Vec<FittedMember>,
}

impl FittedModel {
    /// With what it was fitted on.
    pub fn recipe(&self) -> &ModelRecipe {
        &self.recipe
    }

    /// The names of the classes, by their numbers in a prediction.
    pub fn classes(&self) -> &[String] {
        self.schema.classes()
    }

    /// False if its scores are on no fixed scale, as an SVM's are.
    pub fn gives_probabilities(&self) -> bool {
        self.recipe.calibration.is_some()
            || self.members.iter().all(|member| member.facts.gives_probabilities)
    }

    /// Each member's parameters as they were used, and so with what a search chose.
    pub fn params(&self) -> impl Iterator<Item = &Params> {
        self.members.iter().map(|member| &member.facts.params)
    }
}
