//! A learner that picks its rows from the data set meets the features that a copy would hold.

use std::sync::{Arc, Mutex};

use ndarray::ArrayView2;

use super::{Predict, Table, spec};
use crate::prepared::unanimous;
use crate::{Context, Estimator, Examples, Input, Learner, Metadata, Model, Params, Preprocessing};
use crate::{Result, Seed, Training, select_rows};

/// Whether the rows were picked, and the bits of their features.
type Met = (bool, Vec<u64>);

struct Witness {
    picks: bool,
    met: Arc<Mutex<Met>>,
}

impl Learner for Witness {
    fn fit_with(
        &self,
        Training { x, .. }: Training,
        metadata: Metadata,
        _: Seed,
        _: &Context,
    ) -> Result<Box<dyn Model>> {
        let x = metadata.picked_rows.map_or_else(|| x.to_owned(), |rows| select_rows(x, rows));
        let bits = x.iter().map(|value| value.to_bits()).collect();
        *self.met.lock().unwrap() = (metadata.picked_rows.is_some(), bits);
        Ok(Box::new(Predict(|x: ArrayView2<f64>| unanimous(x.nrows()))))
    }

    fn accepts(&self, input: Input) -> bool {
        input != Input::PickedRows || self.picks
    }
}

#[test]
fn rows_are_picked_only_where_no_step_would_change_them() {
    let preprocessing =
        |first, scale| Some(Preprocessing { categories: vec![first, None, None], scale });
    for (family, preprocessing, value, is_picked) in [
        ("knn", None, 1.0, true),
        ("knn", preprocessing(None, false), 1.0, true),
        ("knn", preprocessing(None, true), 1.0, false),
        ("knn", preprocessing(None, false), f64::NAN, false),
        ("hgb", preprocessing(None, true), f64::NAN, true),
        ("hgb", preprocessing(Some(9), true), 1.0, false),
        ("hgb", preprocessing(None, true), f64::INFINITY, false),
        ("knn", None, f64::INFINITY, false),
    ] {
        let (mut table, spec) = (Table::boxes(40, 2), spec(family, &[]));
        table.x[[3, 1]] = value;
        let examples = Examples { preprocessing: preprocessing.as_ref(), ..table.examples() };
        let [copied, picked] = [false, true].map(|picks| {
            let met = Arc::new(Mutex::default());
            let build = |_: &Params| Ok(Box::new(Witness { picks, met: met.clone() }) as _);
            let rows = [0, 3, 4, 9, 20];
            let fitted = Estimator::external(&spec, &build).fit(
                &examples,
                &rows,
                Seed(0),
                &Context::default(),
            );
            assert_eq!(fitted.is_err(), value.is_infinite());
            met.lock().unwrap().clone()
        });
        assert_eq!((picked, copied.0), ((is_picked, copied.1), false), "{family}, {value}");
    }
}

#[test]
fn hgb_learns_from_picked_rows_what_it_does_from_their_copy() {
    let (table, spec) = (Table::boxes(400, 3), spec("hgb", &[("n_estimators", 5.into())]));
    let learner = Estimator::new(&spec).unwrap().learner(&spec.base_params()).unwrap();
    let (rows, context) = (Vec::from_iter((0..400).filter(|row| row % 4 != 1)), Context::default());
    let (copy, y) = (select_rows(table.x.view(), &rows), crate::examples::pick(&table.y, &rows));
    let predict = |x: ArrayView2<f64>, picked_rows| {
        let training = Training { x: x.reborrow(), y: &y, classes: 3 };
        let metadata = Metadata { picked_rows, ..Metadata::default() };
        let model = learner.fit_with(training, metadata, Seed(0), &context).unwrap();
        model.predict(table.x.view(), &context).unwrap()
    };
    assert_eq!(predict(table.x.view(), Some(&rows[..])), predict(copy.view(), None));
}
