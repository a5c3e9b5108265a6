//! A fitted pipeline to bytes and back. `conformance.rs` and `steps.rs` hold every model and step
//! to this; here are the forms that their small tables and plain settings do not reach.

use super::{Table, spec};
use crate::{Context, CostTable, Error, Estimator, Examples, Extras, FittedPipeline, PipelineSpec};
use crate::{Seed, TableShape, Threshold};

/// Fits on the first three quarters. The loaded pipeline must give the same bits for every row,
/// whichever others come with it, and the same bytes again.
pub(super) fn assert_survives_saving(
    name: &str,
    spec: &PipelineSpec,
    examples: &Examples,
    extras: Extras,
) {
    let (rows, context) = (Vec::from_iter(0..examples.y.len()), Context::default());
    let (estimator, training) = (Estimator::new(spec).unwrap(), &rows[..rows.len() * 3 / 4]);
    let fitted = estimator.fit_with(examples, extras, training, Seed(0), &context).unwrap();
    let table = TableShape {
        categories: &examples.categories(),
        dates: extras.dates.len(),
        texts: extras.texts.len(),
        classes: examples.classes,
    };
    let bytes = fitted.to_bytes().unwrap();
    let loaded = FittedPipeline::from_bytes(&bytes, table, &|_, _| Err(Error::Cancelled));
    let loaded = loaded.unwrap_or_else(|error| panic!("{name}: {error}"));
    assert!(loaded.to_bytes().unwrap() == bytes, "{name}");

    let answers = |pipeline: &FittedPipeline, rows: &[usize]| -> Vec<_> {
        let answer = pipeline.predict_rows(examples.x, extras, rows, &context).unwrap();
        let kind = std::mem::discriminant(&answer.scores);
        let scores = answer.scores.values().rows().into_iter();
        scores
            .zip(&answer.labels)
            .map(|(row, &label)| (kind, label, row.mapv(f64::to_bits)))
            .collect()
    };
    let (first, rest) = rows.split_at(1);
    assert!(
        [answers(&loaded, first), answers(&loaded, rest)].concat() == answers(&fitted, &rows),
        "{name}"
    );
}

#[test]
fn trees_too_large_to_sweep_survive() {
    let mut table = Table::boxes(3000, 3);
    table.x.column_mut(0).fill(0.0);
    let few = ("n_estimators", 2.into());
    let deep = [
        few.clone(),
        ("max_leaf_nodes", 400.into()),
        ("early_stopping", false.into()),
        ("min_samples_leaf", 1.into()),
    ];
    for spec in [
        spec("rf", &[few.clone(), ("min_samples_leaf", 2.into())]),
        spec("gbdt", &[few, ("max_depth", 30.into())]),
        spec("hgb", &deep),
    ] {
        assert_survives_saving(spec.learner.family(), &spec, &table.examples(), Extras::default());
    }
}

#[test]
fn every_rule_of_decision_survives() {
    let costs = CostTable::new().wrong("1", 5.0);
    let of_any = [Threshold::Cost, Threshold::ExpectedCost];
    let of_two = [Threshold::Youden, Threshold::F1, Threshold::At(0.2), Threshold::Cost];
    for (classes, rules) in [(2, &of_two[..]), (3, &of_any)] {
        for &rule in rules {
            let mut spec = spec("nb", &[]).under_costs(Some(&costs));
            spec.cut_point = Some(rule);
            let table = Table::boxes(120, classes);
            assert_survives_saving(
                &format!("{rule:?}"),
                &spec,
                &table.examples(),
                Extras::default(),
            );
        }
    }
}
