//! Target encoding (Micci-Barreca, 2001), as scikit-learn's `TargetEncoder`. A category of n rows,
//! of which a share p is of a class that has the share π of all rows, becomes λp + (1 − λ)π, with
//! λ = nπ(1 − π) / (nπ(1 − π) + p(1 − p)). A gap is a category, and an unseen one becomes π.

use ndarray::{Array2, ArrayView1};

use super::columns::CategoricalColumn;
use super::cross_fit::{Scaled, cross_fit};
use super::encoding::{Category, Encoding, FittedEncoding, category};
use super::{Fit, Step};
use crate::Result;
use crate::examples::check_cells;
use crate::stored::{self, Scaling, table};

pub(crate) const STEP: Step = Step::new(
    "target",
    "Each class's share of the category's rows, cross-fitted",
    Fit::Encode(fit),
);

fn fit(column: &CategoricalColumn) -> Result<FittedEncoding<Category>> {
    let values: Vec<_> = (column.values)().into_iter().map(category).collect();
    let (fitting, categories) = (column.fitting, column.counts.counts.len());
    check_cells(categories, fitting.classes, "target encoding", "choose another step")?;
    let fit = |places: &[usize]| {
        let (classes, priors) = (fitting.featured_classes(), fitting.class_shares(places));
        let mut counts = Array2::<f64>::zeros((categories + 2, fitting.classes));
        for &place in places {
            counts[[slot(values[place], categories), fitting.label(place)]] += 1.0;
        }
        let totals: Vec<_> = counts.rows().into_iter().map(|counts| counts.sum()).collect();
        let share = |(slot, feature): (usize, usize)| {
            let class = classes.start + feature;
            shrunk_share(counts[[slot, class]], totals[slot], priors[class])
        };
        Shares(Array2::from_shape_fn((categories + 2, classes.len()), share))
    };
    cross_fit(fitting, column.scale, |place| &values[place], fit)
}

/// Gaps come first, and anything past the table's categories last.
fn slot(category: Category, categories: usize) -> usize {
    category.map_or(0, |category| category.min(categories) + 1)
}

fn shrunk_share(members: f64, rows: f64, prior: f64) -> f64 {
    let between = rows * prior * (1.0 - prior);
    if between == 0.0 {
        return prior;
    }
    let share = members / rows;
    let trust = between / (between + share * (1.0 - share));
    trust * share + (1.0 - trust) * prior
}

/// The features of each [`slot`].
struct Shares(Array2<f64>);

impl Encoding<Category> for Shares {
    fn width(&self) -> usize {
        self.0.ncols()
    }

    fn encode(&self, &category: &Category, features: &mut Vec<f64>) {
        let shares: ArrayView1<f64> = self.0.row(slot(category, self.0.nrows() - 2));
        features.extend(shares);
    }

    fn stored(&self) -> stored::Encoding {
        stored::Encoding::Shares { shares: self.0.iter().copied().collect(), scalings: Vec::new() }
    }
}

pub(super) fn load(
    shares: Vec<f64>,
    scalings: Vec<Scaling>,
    categories: usize,
) -> Result<Box<dyn Encoding<Category>>> {
    let shares = table(shares, (categories + 2, scalings.len()), "a target encoding")?;
    Ok(Box::new(Scaled { encoding: Shares(shares), scalings }))
}
