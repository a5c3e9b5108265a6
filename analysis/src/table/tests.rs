//! A table that keeps only a sample still ranks exactly, and says what it approximates.

use bakeoff_shared::Axis;
use serde_json::Value;

use super::*;
use crate::Ranking;
use crate::testing::{Dice, failed, generated, on_file, table, with};

const DATASETS: usize = 4000;

/// One model after another, with failures, and with files among the generated data sets.
fn filled(thinning: Thinning) -> Table {
    let mut table = Table { thinning, census: Some(Census::default()), ..table(Protocol::Holdout) };
    let mut dice = Dice::new(1);
    for (model, level) in [("a", 0.6), ("b", 0.603), ("c", 0.5)] {
        for dataset in 0..DATASETS {
            let score = level + 0.05 * dice.bell();
            let row = match ["iris", "iris again", "wine"].get(dataset % 100) {
                Some(file) => on_file(file, dataset, model, score),
                None => generated(dataset, model, score, &[(Axis::Noise, dataset as f64)]),
            };
            let row = with(row, |row| row.repetition = dataset as u32 / 100);
            table.add(&if dice.below(50) == 0 { failed(row) } else { row });
        }
    }
    table
}

fn numbers(table: Table) -> (Value, String) {
    let ranking = Ranking::of(table);
    (serde_json::to_value(&ranking).unwrap(), ranking.to_string())
}

#[test]
fn a_sample_changes_nothing_of_the_ranked_measure() {
    let thinned = filled(Thinning::at(1 << 20, 1 << 19));
    assert!((100..DATASETS / 4).contains(&thinned.datasets.len()), "{}", thinned.datasets.len());
    assert!(thinned.cells.len() <= thinned.datasets.len());
    assert_eq!(
        thinned.sources_of(&thinned.all_datasets()),
        ["iris", "iris again", "sweep", "wine"]
    );

    let ((sampled, text), (whole, whole_text)) =
        (numbers(thinned), numbers(filled(Thinning::NEVER)));
    for key in ["datasets", "datasets_left_out", "samples", "friedman", "pairs", "groups"] {
        assert_eq!(sampled[key], whole[key], "{key}");
    }
    for (sampled, whole) in (0..3).map(|at| (&sampled["models"][at], &whole["models"][at])) {
        for key in ["model", "mean", "interval", "mean_rank", "ok", "failed"] {
            assert_eq!(sampled[key], whole[key], "{key}");
        }
        let [sampled, whole] = [sampled, whole].map(|model| model["also"]["f1"].as_f64().unwrap());
        assert!(sampled != whole && (sampled - whole).abs() < 0.01);
    }
    assert!(text.contains("approximated from a random sample") && !whole_text.contains("sample"));
}

#[test]
fn a_sample_keeps_each_value_with_its_own_data_set() {
    let (thinned, whole) = (filled(Thinning::at(1 << 20, 1 << 19)), filled(Thinning::NEVER));
    for (place, dataset) in thinned.datasets.iter().enumerate() {
        let before = whole.dataset_index[&dataset.id];
        assert_eq!(thinned.cell(place).axes, whole.cell(before).axes);
        for (kept, all) in thinned.models.iter().zip(&whole.models) {
            assert_eq!(kept.value(Measure::F1, place), all.value(Measure::F1, before));
        }
    }
}
