//! No wait is silent, deaf to a signal, or in the power of a stranger.

use std::io::{Read, Write};
use std::net::TcpStream;

use rustix::process::Signal;

use crate::harness::{Folder, TINY};

/// As a notebook does that has fetched only the first row.
fn with_an_open_cursor(folder: &Folder, db: &str) -> rusqlite::Connection {
    let notebook = folder.open(db);
    notebook.execute_batch("BEGIN; SELECT count(*) FROM results").unwrap();
    notebook
}

#[test]
fn a_run_says_that_it_waits_for_an_open_cursor_and_hears_the_first_signal() {
    let folder = Folder::with(TINY);
    folder.ok("run c.toml");
    let notebook = with_an_open_cursor(&folder, "tiny.db");
    let waiting = || {
        let run = folder.spawn("run c.toml");
        run.wait_for("tiny.db, which another program is using");
        run
    };
    let interrupted = waiting();
    interrupted.signal(Signal::INT);
    interrupted.wait().exited(130);

    let patient = waiting();
    drop(notebook);
    patient.wait().exited(0);
}

#[test]
fn so_does_a_commit_under_the_rollback_journal() {
    let folder = Folder::with(TINY);
    let coordinator = folder.spawn("coordinator c.toml --listen 127.0.0.1:0 --journal delete");
    let address = coordinator.address();
    let _notebook = with_an_open_cursor(&folder, "tiny.db");
    let _worker = folder.spawn(&format!("worker --connect {address}"));
    coordinator.wait_for("another program is using");
    coordinator.signal(Signal::TERM);
    coordinator.wait().exited(143);
}

#[test]
fn a_model_that_no_worker_can_run_ends_the_run_and_fails_no_task() {
    let folder = Folder::with(
        &TINY
            .replace(r#""knn","#, r#""own","#)
            .replace("[[sweep]]", "model.own.python = 'a.B'\n[[sweep]]"),
    );
    folder
        .run("run c.toml --python absent")
        .exited(1)
        .said("4 tasks of `own`")
        .said("cannot start absent");
    let status = folder.json("status tiny.db --json");
    assert_eq!([&status["done"], &status["failed"], &status["pending"]], [8, 0, 4]);

    let coordinator = folder.spawn("coordinator c.toml --listen 127.0.0.1:0 --lease-timeout 1s");
    let worker = format!(
        "worker --connect {} --allow-python --python absent --name bare",
        coordinator.address()
    );
    folder.run(&worker).exited(1).said("cannot run `own`");
    coordinator.wait().exited(1).said("worker \"bare\" cannot run `own`").said("no worker can run");
}

#[test]
fn progress_names_a_long_task_and_counts_its_folds() {
    let folder = Folder::with(
        "models = ['gbdt[n_estimators=10000,learning_rate=1e-6]']\nsweep = [{ points = 20000 }]
         evaluation = { protocol = 'kfold', folds = 100, overlap = false, bayes_error = false }",
    );
    let rest = folder.spawn("run c.toml -j1").wait_for("on sweep, repetition 0: ");
    assert!(rest.contains(" of 100 folds done (") && rest.ends_with("s)"), "{rest}");
}

fn get(page: &str, headers: &str) -> String {
    let mut stream = TcpStream::connect(page).unwrap();
    write!(stream, "GET /metrics HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    response["HTTP/1.1 ".len()..][..3].to_owned()
}

fn page_of(coordinator: &crate::harness::Process) -> String {
    coordinator.wait_for("status page at http://").trim_end_matches('/').to_owned()
}

const WITH_A_PAGE: &str = "coordinator c.toml --listen 127.0.0.1:0 --http 127.0.0.1:0 --linger 0";

#[test]
fn more_silent_connections_than_descriptors_keep_nobody_out() {
    let folder = Folder::with(TINY);
    let coordinator = folder.spawn_after("ulimit -n 100", WITH_A_PAGE);
    let (address, page) = (coordinator.address(), page_of(&coordinator));
    let connect =
        |to: &String| (0..120).map(|_| TcpStream::connect(to).unwrap()).collect::<Vec<_>>();
    let mut silent = [connect(&address), connect(&page)];
    assert_eq!(get(&page, "Host: localhost"), "200");
    // The last has not been displaced, and is closed once its time is up.
    silent[0].pop().unwrap().read_to_end(&mut Vec::new()).unwrap();

    silent[0].extend(connect(&address));
    folder.ok(&format!("worker --connect {address}"));
    coordinator
        .wait()
        .exited(0)
        .said("connections to the workers' port")
        .said("to the status page");
}

#[test]
fn on_loopback_the_page_answers_another_host_only_with_the_token() {
    let folder = Folder::with(TINY);
    for (setup, refusal, with_token) in
        [("", "403", "403"), ("export BAKEOFF_TOKEN=t", "401", "200")]
    {
        let coordinator = folder.spawn_after(setup, WITH_A_PAGE);
        let page = page_of(&coordinator);
        for host in [&*page, "localhost:9000", "[::1]"] {
            assert_eq!(get(&page, &format!("Host: {host}")), "200", "{host}");
        }
        assert_eq!(get(&page, "Host: localhost.example"), refusal);
        assert_eq!(get(&page, "Host: proxy.example\r\nAuthorization: Bearer t"), with_token);
    }
}
