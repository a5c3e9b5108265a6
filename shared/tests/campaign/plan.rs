//! Positions, and unions of campaigns.

use std::collections::{BTreeMap, BTreeSet};

use bakeoff_shared::Campaign;

use crate::{ids, load, tasks, union};

const A: &str = "name = 'a'\nrepetitions = 2\nmodels = ['nb', 'p', 'knn']\nmodel.p.python = 'a.B'
    sweep = [{ name = 's', noise = [0, 5, 9], alpha = [0.1, 1] }, { name = 't' }]";
const B: &str = "name = 'b'\nrepetitions = 3\nmodels = ['p', 'rf']\nmodel.p.python = 'a.B'
    sweep = [{ name = 's', noise = [5, 7], unbal = [0, 0.5] }, { name = 't', points = 50 }]";

/// Holds every view of a plan to what walking its positions gives.
fn assert_consistent(campaign: &Campaign) {
    let plan = campaign.plan();
    let python = plan.python_positions();
    let mut kinds = BTreeMap::new();
    for (position, (task, address)) in plan.positions().iter().zip(tasks(campaign)) {
        assert_eq!(plan.locate(&address, task.id), Some(position));
        assert_eq!(python.contains(position), task.model.python.is_some());
        let pair = (address.source, address.model);
        assert_eq!(*kinds.entry(plan.kind(position)).or_insert(pair.clone()), pair);
    }
    assert!(python.is_subset(&plan.positions()));
    assert_eq!(ids(campaign).len() as u64, plan.tasks());

    let walked: BTreeSet<_> = tasks(campaign).iter().map(|(task, _)| task.dataset).collect();
    let mut listed: Vec<_> = plan.iter_datasets().map(|(id, ..)| id).collect();
    listed.sort();
    assert_eq!(listed, Vec::from_iter(walked));
    assert_eq!(listed.len() as u64, plan.datasets());
}

#[test]
fn every_task_is_found_where_the_plan_put_it() {
    let campaign = load(A);
    assert_consistent(&campaign);
    assert_eq!(campaign.plan().tasks(), 42);
    assert_eq!(campaign.plan().task(42), None);
}

#[test]
fn a_task_of_another_campaign_is_not_found() {
    let (a, b) = (load(A), load(B));
    let own = ids(&a);
    for (task, address) in tasks(&b) {
        assert_eq!(a.plan().locate(&address, task.id).is_some(), own.contains(&task.id));
    }
}

#[test]
fn a_billion_tasks_are_planned_without_being_listed() {
    let campaign = load(
        "repetitions = 1000\nmodels = ['nb']\n[[sweep]]
         noise = { from = 1, to = 1000, steps = 1000 }\nalpha = { from = 1, to = 1000, steps = 1000 }",
    );
    let (task, address) = campaign.plan().task(999_999_999).unwrap();
    assert_eq!((address.repetition, address.axes[0]), (999, Some(1000.0)));
    assert_eq!(campaign.plan().locate(&address, task.id), Some(999_999_999));
}

#[test]
fn the_fingerprint_changes_exactly_when_a_position_means_another_task() {
    let edits = [
        ("name = 'a'", "name = 'z'\ntask_timeout = 3"),
        ("[0, 5, 9]", "[9, 0, 5.0]"),
        ("[0, 5, 9]", "[0, 5, 8]"),
        ("'p', 'knn'", "'knn', 'p'"),
        ("repetitions = 2", "repetitions = 3"),
        ("name = 't'", "name = 't', points = [500]"),
        ("name = 't'", "name = 't', points = 50"),
        ("a.B", "a.C"),
    ];
    for (old, new) in edits {
        let (before, after) = (load(A), load(&A.replace(old, new)));
        let same = before.plan().fingerprint() == after.plan().fingerprint();
        assert_eq!(same, tasks(&before) == tasks(&after), "{new}");
    }
}

#[test]
fn a_union_has_each_task_of_its_parts_once() {
    let (a, b, reseeded) = (load(A), load(B), load(&format!("seed = 1\n{A}")));
    assert_eq!(ids(&a).intersection(&ids(&b)).count(), 2);
    let all = union(&[&a, &b, &a, &reseeded]).unwrap();
    assert_eq!(ids(&all), &(&ids(&a) | &ids(&b)) | &ids(&reseeded));
    assert_eq!((all.name(), all.documents().len(), all.models().len()), ("a+b", 3, 4));
    assert_consistent(&all);
}

#[test]
fn campaigns_that_do_not_compare_are_not_joined() {
    let join = |other: &str| union(&[&load(A), &load(other)]).unwrap_err();
    assert!(join(&B.replace("a.B", "a.C")).contains("define the model `p` differently"));
    assert!(join(&format!("evaluation.stratify = true\n{B}")).contains("[evaluation]"));
}
