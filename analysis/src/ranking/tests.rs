//! What a ranking says of rows whose answer is known.

use bakeoff_shared::{Protocol, Row, Times};

use super::*;
use crate::testing::{failed, generated, on_file};

fn rank<'a>(
    protocol: Protocol,
    metric: Metric,
    rows: impl IntoIterator<Item = Row<'a>>,
) -> Ranking {
    let mut table = Table::for_ranking(protocol, metric);
    rows.into_iter().for_each(|row| table.push(&row));
    ranking(&table, metric)
}

/// `good` and `twin` take turns to lead by a hair, and `poor` is always far behind.
fn three_models(datasets: usize) -> Vec<Row<'static>> {
    let rows = (0..datasets).flat_map(|dataset| {
        let (base, hair) = (0.6 + dataset as f64 / 200.0, [0.011, -0.011, 0.001, 0.0][dataset % 4]);
        [("poor", base - 0.2), ("good", base + hair), ("twin", base)]
            .map(|(model, score)| generated(dataset, model, score, &[]))
    });
    rows.collect()
}

fn names(ranking: &Ranking) -> Vec<&str> {
    ranking.models.iter().map(|standing| standing.model.as_str()).collect()
}

#[test]
fn models_that_cannot_be_told_apart_share_the_top() {
    let ranking = rank(Protocol::Holdout, Metric::F1, three_models(20));
    assert_eq!(names(&ranking), ["good", "twin", "poor"]);
    assert_eq!(ranking.groups, [["good", "twin"]]);
    assert_eq!(ranking.models.iter().map(|m| m.mean_rank).collect::<Vec<_>>(), [1.375, 1.625, 3.0]);
    let Pair { wins, ties, losses, .. } = ranking.pairs[0];
    assert_eq!([wins, ties, losses], [10, 5, 5]);
    assert!(ranking.to_string().contains("No model beats good or twin"), "{ranking}");
}

#[test]
fn a_loss_ranks_the_lowest_first() {
    let ranking = rank(Protocol::Holdout, Metric::LogLoss, three_models(20));
    assert_eq!(names(&ranking), ["poor", "twin", "good"]);
    assert_eq!((ranking.models[0].mean_rank, ranking.pairs[0].wins), (1.0, 20));
    assert!(ranking.verdict().contains("beats every other model"));
}

#[test]
fn an_interval_ends_where_its_metric_does() {
    let interval = |metric| {
        let rows = [generated(0, "a", 0.2, &[]), generated(1, "a", 1.0, &[])];
        rank(Protocol::Holdout, metric, rows).models[0].score.extent()
    };
    assert_eq!([interval(Metric::F1), interval(Metric::Kappa)], [[0.0, 1.0], [-1.0, 1.0]]);
    assert!(interval(Metric::LogLoss)[1] > 5.0);
}

#[test]
fn too_few_data_sets_give_no_p_value() {
    let ranking = rank(Protocol::Holdout, Metric::F1, three_models(5));
    assert!(ranking.friedman.is_none() && ranking.pairs.iter().all(|pair| pair.p.is_none()));
    assert!(ranking.verdict().contains("not enough to tell"));
    assert!(ranking.verdict().ends_with("takes 7 data sets, not 5."));
    assert!(rank(Protocol::Holdout, Metric::F1, three_models(7)).tested);
}

#[test]
fn a_failed_task_takes_its_data_set_from_every_model() {
    let mut rows = three_models(20);
    rows.extend([generated(20, "good", 0.0, &[]), generated(20, "twin", 1.0, &[])]);
    rows.push(failed(generated(20, "poor", 0.0, &[])));
    let (ranking, whole) = (
        rank(Protocol::Holdout, Metric::F1, rows),
        rank(Protocol::Holdout, Metric::F1, three_models(20)),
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
    let ranking = rank(Protocol::Holdout, Metric::F1, rows);
    assert_eq!((names(&ranking), ranking.datasets), (vec!["good", "twin", "poor"], 20));
    assert!(
        ranking.to_string().lines().any(|line| line.starts_with("broken") && line.ends_with(" 19"))
    );
}

#[test]
fn the_ranking_of_one_file_counts_only_its_own_failures() {
    let mut table = Table::new(Protocol::Holdout);
    table.push(&on_file("sound", 0, "a", 0.5));
    table.push(&failed(on_file("broken", 1, "a", 0.5)));
    assert_eq!(Ranking::on(&table, Metric::F1, &[0]).models[0].tasks.failed, 0);
    assert_eq!(ranking(&table, Metric::F1).models[0].tasks.failed, 1);
}

#[test]
fn a_file_counts_once_however_often_it_is_repeated() {
    let on_big = (0..50).flat_map(|repetition| {
        [("a", 0.9), ("b", 0.8)].map(|(m, score)| on_file("big", repetition, m, score))
    });
    let on_small = [on_file("small", 50, "a", 0.1), on_file("small", 50, "b", 0.4)];
    let ranking = rank(Protocol::Holdout, Metric::F1, on_big.chain(on_small));
    assert_eq!((names(&ranking), ranking.samples, ranking.tested), (vec!["b", "a"], 2, false));
}

fn one_file() -> impl Iterator<Item = Row<'static>> {
    let scores = [0.80, 0.83, 0.78, 0.86, 0.81, 0.84].into_iter().enumerate();
    scores.flat_map(|(repetition, score)| {
        [on_file("f", repetition, "a", score), on_file("f", repetition, "b", 0.78)]
    })
}

#[test]
fn hold_outs_of_one_file_take_the_corrected_test() {
    // The differences have mean 0.04 and variance 0.00084: t = 0.04 / √(0.00084 · (1/6 + 25/75)).
    let ranking = rank(Protocol::Holdout, Metric::F1, one_file());
    assert!(ranking.verdict().contains("Nadeau-Bengio corrected t-test, p = 0.108"), "{ranking}");
}

#[test]
fn a_file_in_its_own_order_gets_no_p_value() {
    for protocol in [Protocol::TimeOrdered, Protocol::Prequential] {
        let ranking = rank(protocol, Metric::F1, one_file());
        assert!(ranking.pairs[0].p.is_none() && ranking.models[0].score.interval.is_none());
        assert!(ranking.verdict().contains("no p-value"));
    }
}

#[test]
fn the_pareto_front_drops_what_is_both_worse_and_slower() {
    let rows = [("slow_best", 0.9, 10.0), ("slow", 0.7, 5.0), ("fast", 0.8, 1.0)].map(
        |(model, score, train)| Row {
            times: Some(Times { train, ..Times::default() }),
            ..generated(0, model, score, &[])
        },
    );
    let front: Vec<bool> =
        rank(Protocol::Holdout, Metric::F1, rows).models.iter().map(|m| m.pareto).collect();
    assert_eq!(front, [true, true, false]);
}
