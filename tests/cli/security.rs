//! Tokens and TLS.

use crate::harness::{Folder, TINY};

const TOKEN: &str = "a-secret-for-this-test";

#[test]
fn listening_beyond_loopback_needs_a_token() {
    let folder = Folder::with(TINY);
    for args in ["coordinator c.toml --listen 0.0.0.0:0", "run c.toml --listen 0.0.0.0:0"] {
        folder.run(args).exited(2).said("needs a token");
    }
    assert!(!folder.path("tiny.db").exists());
}

#[test]
fn only_the_right_token_admits_a_worker_and_it_is_written_nowhere() {
    let folder = Folder::with(TINY);
    folder.write("token", format!("{TOKEN}\r\n"));
    let coordinator =
        folder.spawn("coordinator c.toml --listen 127.0.0.1:0 --token-file token --linger 0");
    let args = format!("worker --connect {}", coordinator.address());
    let with_token =
        |token| folder.spawn_after(&format!("export BAKEOFF_TOKEN={token}"), &args).wait();
    for wrong in ["", "a-secret", "a-secret-for-this-tesT"] {
        with_token(wrong).exited(1).said("wrong or missing token");
    }
    let logs = with_token(TOKEN).exited(0).stderr + &coordinator.wait().exited(0).stderr;
    let database = std::fs::read(folder.path("tiny.db")).unwrap();
    assert!(!logs.contains(TOKEN) && !String::from_utf8_lossy(&database).contains(TOKEN));
}

#[test]
fn over_tls_a_worker_trusts_only_the_authority_that_it_was_given() {
    let folder = Folder::with(TINY);
    for name in ["ours", "theirs"] {
        let certified = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        folder.write(&format!("{name}.pem"), certified.cert.pem());
        folder.write(&format!("{name}.key"), certified.signing_key.serialize_pem());
    }
    let coordinator = folder.spawn(
        "coordinator c.toml --listen 127.0.0.1:0 --linger 0 --tls-cert ours.pem --tls-key ours.key",
    );
    let address = coordinator.address();
    folder
        .run(&format!("worker --connect https://{address} --tls-ca theirs.pem"))
        .exited(1)
        .said("certificate");
    folder.run(&format!("worker --connect https://{address}")).exited(2).said("--tls-ca");
    folder.run(&format!("worker --connect http://{address} --give-up-after 0")).exited(1);
    folder.ok(&format!("worker --connect https://{address} --tls-ca ours.pem"));
    coordinator.wait().exited(0);
}
