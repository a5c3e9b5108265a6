//! A scripted worker sends a real coordinator what a sound one would not.

use std::path::Path;
use std::time::Duration;

use bakeoff_proto::wire::coordinator_client::CoordinatorClient;
use bakeoff_proto::wire::{self, coordinator_message, finished, worker_message::Kind};
use bakeoff_proto::{Finished, Hello, MAX_MESSAGE_BYTES, Machine, Ticket};
use bakeoff_shared::Campaign;
use bakeoff_shared::learn::Context;
use tokio_stream::StreamExt;
use tonic::{Code, Status};

use crate::harness::{Folder, TINY};

fn hello() -> wire::Hello {
    let text = || "scripted".to_owned();
    let machine = Machine { name: text(), host: text(), cpu: text(), threads: 1, version: text() };
    Hello { instance: 1, machine, allows_python: false }.into()
}

/// The true result of the campaign's first task, which nobody has leased.
fn first_result() -> wire::Finished {
    let campaign = Campaign::load(TINY, "c.toml", Path::new("")).unwrap().campaign;
    let (task, address) = campaign.plan().task(0).unwrap();
    let outcome =
        bakeoff_worker::Executor::new(None).run(&task, None, &Context::default()).unwrap();
    Finished { ticket: Ticket { id: task.id, address }, busy: Duration::ZERO, outcome }.into()
}

fn altered(alter: impl Fn(&mut wire::Scored)) -> wire::Finished {
    let mut result = first_result();
    let Some(finished::Outcome::Scored(scored)) = &mut result.outcome else {
        panic!("the task failed")
    };
    alter(scored);
    result
}

/// Sends one result, and waits for its acknowledgement.
#[tokio::main(flavor = "current_thread")]
async fn submit(address: &str, hello: wire::Hello, result: wire::Finished) -> Result<(), Status> {
    let messages =
        [Kind::Hello(hello), Kind::Results(wire::Results { sequence: 7, finished: vec![result] })];
    let messages =
        tokio_stream::iter(messages.map(|kind| wire::WorkerMessage { kind: Some(kind) }));
    let mut client = CoordinatorClient::connect(format!("http://{address}")).await.unwrap();
    let mut replies = client.work(messages.chain(tokio_stream::pending())).await?.into_inner();
    while replies.message().await?.unwrap().kind != Some(coordinator_message::Kind::Committed(7)) {}
    Ok(())
}

#[test]
fn bad_results_are_refused_without_harming_the_run() {
    let folder = Folder::with(TINY);
    let coordinator = folder.spawn("coordinator c.toml --listen 127.0.0.1:0 --linger 0");
    let address = coordinator.address();
    let refusal = |hello, result| submit(&address, hello, result).unwrap_err().code();

    assert_eq!(
        refusal(wire::Hello { numerics: 0, ..hello() }, first_result()),
        Code::FailedPrecondition
    );
    assert_eq!(refusal(hello(), wire::Finished::default()), Code::InvalidArgument);
    assert_eq!(
        refusal(hello(), altered(|scored| scored.folds[0].confusion.push(1))),
        Code::InvalidArgument
    );
    assert_eq!(
        refusal(hello(), altered(|scored| scored.folds[0].brier = Some(f64::NAN))),
        Code::InvalidArgument
    );
    assert_eq!(
        refusal(hello(), altered(|scored| scored.roc = vec![0.0; MAX_MESSAGE_BYTES / 4])),
        Code::OutOfRange
    );

    let mut unknown = first_result();
    unknown.ticket.as_mut().unwrap().task[0] ^= 1;
    submit(&address, hello(), unknown).unwrap();
    assert_eq!(folder.json("status tiny.db --json")["pending"], 12);

    submit(&address, hello(), first_result()).unwrap();
    assert_eq!(
        folder.query::<String>("tiny.db", "SELECT group_concat(worker) FROM results"),
        "scripted"
    );

    folder.ok(&format!("worker --connect {address}"));
    coordinator.wait().exited(0).said("not tasks of this campaign");
    folder.ok("run c.toml --db local.db");
    assert_eq!(folder.digest("tiny.db"), folder.digest("local.db"));
}

#[test]
fn the_first_result_wins_and_a_second_that_disagrees_is_reported() {
    let folder = Folder::with(TINY);
    let coordinator = folder.spawn("coordinator c.toml --listen 127.0.0.1:0 --linger 0");
    let address = coordinator.address();
    for result in
        [first_result(), first_result(), altered(|scored| scored.folds[0].confusion[0] += 1)]
    {
        submit(&address, hello(), result).unwrap();
    }
    folder.ok(&format!("worker --connect {address}"));
    coordinator.wait().exited(1).said("RESULTS DISAGREE").said("1 task ran twice and disagreed");
    folder.ok("verify tiny.db");
}
