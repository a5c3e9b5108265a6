//! What a ranking says of rows whose answer is known.

use bakeoff_shared::{Protocol, TaskRow, Times};

use super::*;
use crate::Contents;
use crate::testing::{failed, generated, on_file, table, with};

fn rank<'a>(
    protocol: Protocol,
    measure: Measure,
    rows: impl IntoIterator<Item = TaskRow<'a>>,
) -> Ranking {
    let mut table = Table::unbounded(protocol, measure, Contents::Ranking);
    for row in rows {
        table.add(&row);
    }
    Ranking::of(table)
}

/// `good` and `twin` take turns to lead by a hair, and `poor` is always far behind.
fn three_models(datasets: usize) -> Vec<TaskRow<'static>> {
    let rows = (0..datasets).flat_map(|dataset| {
        let (base, hair) = (0.6 + dataset as f64 / 200.0, [0.011, -0.011, 0.001, 0.0][dataset % 4]);
        [("poor", base - 0.2), ("good", base + hair), ("twin", base)]
            .map(|(model, score)| generated(dataset, model, score, &[]))
    });
    rows.collect()
}

fn names(ranking: &Ranking) -> Vec<&str> {
    ranking.models.iter().map(RankedModel::name).collect()
}

#[test]
fn models_that_cannot_be_told_apart_share_the_top() {
    let ranking = rank(Protocol::Holdout, Measure::F1, three_models(20));
    assert_eq!(names(&ranking), ["good", "twin", "poor"]);
    assert_eq!(ranking.groups.named().collect::<Vec<_>>(), [["good", "twin"]]);
    assert_eq!(ranking.models.iter().map(|m| m.mean_rank).collect::<Vec<_>>(), [1.375, 1.625, 3.0]);
    assert_eq!(
        [(0, 1), (1, 0)].map(|(a, b)| ranking.pairs.record(a, b)),
        [[10, 5, 5], [5, 5, 10]].map(Some)
    );
    assert!(ranking.to_string().contains("cannot be told from twin; it beats only "), "{ranking}");
}

#[test]
fn groups_of_more_models_than_a_word_has_bits_follow_the_tests() {
    let names: Vec<String> = (0..70).map(|model| format!("m{model}")).collect();
    let mut dice = crate::testing::Dice::new(1);
    let tasks =
        (0..25).flat_map(|dataset| names.iter().zip(0..).map(move |model| (dataset, model)));
    let rows = tasks.map(|(dataset, (name, place))| {
        generated(dataset, name, 0.002 * f64::from(place) + 0.03 * dice.bell(), &[])
    });
    let ranking = rank(Protocol::Holdout, Measure::F1, rows);
    let groups: Vec<Vec<&str>> = ranking.groups.named().collect();
    for [a, b] in pairs::places(names.len()) {
        let both = [a, b].map(|place| ranking.models[place].name());
        let share = groups.iter().any(|group| both.iter().all(|name| group.contains(name)));
        assert_eq!(share, ranking.pairs.outcome(a, b) == Outcome::Level, "{both:?}");
    }
    assert!(
        groups.len() > 12
            && ranking.to_string().contains(&format!("] and {} more.", groups.len() - 11))
    );
}

#[test]
fn a_loss_ranks_the_lowest_first() {
    let ranking = rank(Protocol::Holdout, Measure::LOG_LOSS, three_models(20));
    assert_eq!(names(&ranking), ["poor", "twin", "good"]);
    assert_eq!((ranking.models[0].mean_rank, ranking.pairs.record(0, 1)), (1.0, Some([20, 0, 0])));
    assert!(ranking.verdict().contains("beats every other model"));
}

#[test]
fn an_interval_ends_where_its_metric_does() {
    let interval = |metric| {
        let rows = [generated(0, "a", 0.2, &[]), generated(1, "a", 1.0, &[])];
        rank(Protocol::Holdout, metric, rows).models[0].score.extent()
    };
    assert_eq!([interval(Measure::F1), interval(Measure::KAPPA)], [[0.0, 1.0], [-1.0, 1.0]]);
    assert!(interval(Measure::LOG_LOSS)[1] > 5.0);
}

#[test]
fn too_few_data_sets_give_no_p_value() {
    let ranking = rank(Protocol::Holdout, Measure::F1, three_models(5));
    assert!(ranking.friedman.is_none() && !ranking.pairs.are_tested());
    assert!(ranking.verdict().contains("not enough to tell"));
    assert!(ranking.verdict().ends_with("takes 7 data sets, not 5."));
    assert!(rank(Protocol::Holdout, Measure::F1, three_models(7)).tested);
}

#[test]
fn a_failed_task_takes_its_data_set_from_every_model() {
    let mut rows = three_models(20);
    rows.extend([generated(20, "good", 0.0, &[]), generated(20, "twin", 1.0, &[])]);
    rows.push(failed(generated(20, "poor", 0.0, &[])));
    let (ranking, whole) = (
        rank(Protocol::Holdout, Measure::F1, rows),
        rank(Protocol::Holdout, Measure::F1, three_models(20)),
    );
    assert_eq!(ranking.models[0].score.mean, whole.models[0].score.mean);
    assert_eq!(ranking.models[2].tasks.failed, 1);
    assert!(ranking.to_string().contains("1 of 21 data sets"));
}

#[test]
fn a_model_that_mostly_fails_does_not_take_the_ranking_with_it() {
    let mut rows = three_models(20);
    rows.extend((1..20).map(|dataset| failed(generated(dataset, "broken", 0.0, &[]))));
    rows.push(generated(0, "broken", 1.0, &[]));
    let ranking = rank(Protocol::Holdout, Measure::F1, rows);
    assert_eq!((names(&ranking), ranking.datasets), (vec!["good", "twin", "poor"], 20));
    assert!(
        ranking.to_string().lines().any(|line| line.starts_with("broken") && line.ends_with(" 19"))
    );
}

#[test]
fn the_ranking_of_one_file_counts_only_its_own_failures() {
    let mut table = table(Protocol::Holdout);
    table.add(&on_file("sound", 0, "a", 0.5));
    table.add(&failed(on_file("broken", 1, "a", 0.5)));
    assert_eq!(Ranking::on(&table, Measure::F1, &[0]).models[0].tasks.failed, 0);
    assert_eq!(Ranking::of(table).models[0].tasks.failed, 1);
}

#[test]
fn a_file_counts_once_however_often_it_is_repeated() {
    let on_big = (0..50).flat_map(|repetition| {
        [("a", 0.9), ("b", 0.8)].map(|(m, score)| on_file("big", repetition, m, score))
    });
    let on_small = [on_file("small", 50, "a", 0.1), on_file("small", 50, "b", 0.4)];
    let ranking = rank(Protocol::Holdout, Measure::F1, on_big.chain(on_small));
    assert_eq!((names(&ranking), ranking.samples, ranking.tested), (vec!["b", "a"], 2, false));
}

#[test]
fn one_file_under_six_names_is_not_six_data_sets() {
    let entries = |names: [&'static str; 6]| {
        let rows = names.into_iter().enumerate().flat_map(|(dataset, name)| {
            let luck = [0.01, 0.09][dataset % 2];
            [on_file(name, dataset, "a", 0.5 + luck), on_file(name, dataset, "b", 0.5)]
        });
        rank(Protocol::Holdout, Measure::F1, rows).to_string()
    };
    assert!(entries(["a", "b", "c", "d", "e", "f"]).contains("beats every other model"));
    let of_one = entries(["f1", "f2", "f3", "f4", "f5", "f6"]);
    assert!(of_one.contains("no two models can be told apart"), "{of_one}");
    assert!(of_one.contains("count as one data set: [f1, f2, f3, f4, f5 and f6]"));
    assert!(entries(["f1", "f2", "f3", "g1", "g2", "g3"]).contains("takes 6 data sets, not 2"));
}

fn one_file() -> impl Iterator<Item = TaskRow<'static>> {
    let scores = [0.80, 0.83, 0.78, 0.86, 0.81, 0.84].into_iter().enumerate();
    scores.flat_map(|(repetition, score)| {
        [on_file("f", repetition, "a", score), on_file("f", repetition, "b", 0.78)]
    })
}

#[test]
fn hold_outs_of_one_file_take_the_corrected_test() {
    // The differences have mean 0.04 and variance 0.00084: t = 0.04 / √(0.00084 · (1/6 + 25/75)).
    let ranking = rank(Protocol::Holdout, Measure::F1, one_file());
    assert!(
        ranking.method().unwrap().contains("Nadeau-Bengio corrected t-test, p = 0.108"),
        "{ranking}"
    );
}

#[test]
fn a_file_in_its_own_order_gets_no_p_value() {
    for protocol in [Protocol::TimeOrdered, Protocol::Prequential] {
        let ranking = rank(protocol, Measure::F1, one_file());
        assert!(!ranking.pairs.are_tested() && ranking.models[0].score.interval.is_none());
        assert!(ranking.verdict().contains("no p-value"));
    }
}

fn pareto_front(models: &[(&'static str, f64, f64)]) -> Vec<String> {
    let rows = models.iter().map(|&(model, score, train)| {
        let times = Some(Times { train, ..Times::default() });
        with(generated(0, model, score, &[]), |row| row.times = times)
    });
    let ranked = rank(Protocol::Holdout, Measure::F1, rows).models.into_iter();
    ranked.filter(|ranked| ranked.pareto).map(|ranked| ranked.model).collect()
}

#[test]
fn the_pareto_front_drops_what_is_both_worse_and_slower() {
    let models = [("slow_best", 0.9, 10.0), ("slow", 0.7, 5.0), ("fast", 0.8, 1.0)];
    assert_eq!(pareto_front(&models), ["slow_best", "fast"]);
}

#[test]
fn neither_the_baseline_nor_what_is_no_better_is_cheap() {
    let models = [("good", 0.9, 10.0), ("majority", 0.5, 0.2), ("useless", 0.5, 0.1)];
    assert_eq!(pareto_front(&models), ["good"]);
}

#[test]
fn a_measure_gives_its_own_direction_and_range() {
    for measure in Measure::all() {
        let rows = [(0, "low", 0.1), (1, "low", 0.3), (0, "high", 0.7), (1, "high", 0.9)];
        let rows = rows.map(|(dataset, model, score)| {
            with(generated(dataset, model, 0.0, &[]), |row| row.measures[measure] = Some(score))
        });
        let (ranking, [least, most]) = (rank(Protocol::Holdout, measure, rows), measure.range());
        let is_a_loss = measure.direction() == bakeoff_shared::learn::Direction::Lower;
        assert_eq!(names(&ranking)[0], if is_a_loss { "low" } else { "high" });
        assert_eq!(ranking.to_string().contains("lower is better"), is_a_loss);
        let mut ends = ranking.models.iter().flat_map(|ranked| ranked.score.extent());
        assert!(ends.all(|end| (least..=most).contains(&end)));
    }
}
