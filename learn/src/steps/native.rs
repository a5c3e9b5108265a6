//! Gaps and categories left as they are, for a learner that has its own way with them.

use super::columns::CategoricalColumn;
use super::encoding::{Category, Encoding, FittedEncoding};
use super::{Fit, Step};
use crate::stored::{self, require};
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
    Ok(FittedEncoding::new(Codes::new(column.by_frequency(), column.counts.len())))
}

struct Codes {
    /// By the table's number for the category; NaN if no training row has it.
    codes: Vec<f64>,
    coded: Vec<usize>,
}

impl Codes {
    fn new(coded: Vec<usize>, categories: usize) -> Self {
        let mut codes = vec![f64::NAN; categories];
        for (code, &category) in coded.iter().enumerate() {
            codes[category] = code as f64;
        }
        Self { codes, coded }
    }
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

    fn stored(&self) -> stored::Encoding {
        stored::Encoding::Codes(self.coded.clone())
    }
}

pub(super) fn load(coded: Vec<usize>, categories: usize) -> Result<Box<dyn Encoding<Category>>> {
    require(coded.iter().all(|&category| category < categories), "a category's code")?;
    Ok(Box::new(Codes::new(coded, categories)))
}
