//! Gaps and categories left as they are, for a learner that has its own way with them.

use super::columns::CategoricalColumn;
use super::encoding::{Category, Encoding, FittedEncoding};
use super::{Fit, Step};
use crate::{Input, Result};

pub(crate) const MISSING_VALUES: Step = Step {
    needs: Some(Input::MissingValues),
    ..Step::new("native", "The learner deals with missing numbers", Fit::Impute(|_| None))
};

pub(crate) const CATEGORIES: Step = Step {
    needs: Some(Input::Categories),
    ..Step::new("native", "The learner deals with categories", Fit::Encode(number))
};

fn number(
    CategoricalColumn { counts: column, .. }: &CategoricalColumn,
) -> Result<FittedEncoding<Category>> {
    let mut codes = vec![f64::NAN; column.counts.len()];
    let coded = column.by_frequency();
    for (code, &category) in coded.iter().enumerate() {
        codes[category] = code as f64;
    }
    Ok(FittedEncoding::new(Codes { codes, coded }))
}

struct Codes {
    /// By the table's number for the category; NaN if no training row has it.
    codes: Vec<f64>,
    coded: Vec<usize>,
}

impl Encoding<Category> for Codes {
    fn width(&self) -> usize {
        1
    }

    fn encode(&self, category: &Category, features: &mut Vec<f64>) {
        let code = category.and_then(|category| self.codes.get(category));
        features.push(code.copied().unwrap_or(f64::NAN));
    }

    fn coded(&self) -> Option<&[usize]> {
        Some(&self.coded)
    }
}
