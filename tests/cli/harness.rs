//! A scratch folder to run `bakeoff` in, and processes that end with their test.

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rusqlite::types::FromSql;
use rusqlite::{Connection, OpenFlags};
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

/// Twelve tasks, in the blink of an eye.
pub(crate) const TINY: &str = r#"
name = "tiny"
repetitions = 2
models = ["knn", "nb", "majority"]

[[sweep]]
name = "noise"
points = 60
noise = [5, 20]
"#;

/// Stands in for OpenML and PMLB, so that no test can reach them. It hangs up on everyone.
static NO_REPOSITORY: LazyLock<String> = LazyLock::new(|| {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    address
});

pub(crate) struct Folder {
    root: TempDir,
    processes: AtomicUsize,
}

/// How a process ended, and what it printed.
#[derive(Debug)]
pub(crate) struct Output {
    /// `None` if a signal killed it.
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

pub(crate) struct Process {
    child: Child,
    stdout: PathBuf,
    stderr: PathBuf,
}

impl Folder {
    pub(crate) fn new() -> Self {
        Self { root: TempDir::new().unwrap(), processes: AtomicUsize::new(0) }
    }

    /// A folder with this campaign in `c.toml`.
    pub(crate) fn with(campaign: &str) -> Self {
        let folder = Self::new();
        folder.write("c.toml", campaign);
        folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    /// Starts `bakeoff` with arguments as a shell would split them.
    pub(crate) fn spawn(&self, args: &str) -> Process {
        self.spawn_after("", args)
    }

    /// The same after some shell commands, such as `ulimit` or `export`.
    pub(crate) fn spawn_after(&self, setup: &str, args: &str) -> Process {
        let number = self.processes.fetch_add(1, Ordering::Relaxed);
        let [stdout, stderr] =
            ["out", "err"].map(|stream| self.path(&format!(".{number}.{stream}")));
        let child = Command::new("sh")
            .args(["-c", &format!("{setup}\nexec \"$0\" {args}"), env!("CARGO_BIN_EXE_bakeoff")])
            .current_dir(self.root.path())
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .envs(["BAKEOFF_OPENML_URL", "BAKEOFF_PMLB_URL"].map(|name| (name, &*NO_REPOSITORY)))
            .stdin(Stdio::null())
            .stdout(File::create(&stdout).unwrap())
            .stderr(File::create(&stderr).unwrap())
            .spawn();
        Process { child: child.unwrap(), stdout, stderr }
    }

    pub(crate) fn run(&self, args: &str) -> Output {
        self.spawn(args).wait()
    }

    /// Runs a command that must succeed.
    #[track_caller]
    pub(crate) fn ok(&self, args: &str) -> Output {
        self.run(args).exited(0)
    }

    #[track_caller]
    pub(crate) fn json(&self, args: &str) -> serde_json::Value {
        serde_json::from_str(&self.ok(args).stdout).unwrap()
    }

    #[track_caller]
    pub(crate) fn digest(&self, db: &str) -> String {
        self.json(&format!("status {db} --json"))["digest"].as_str().unwrap().to_owned()
    }

    pub(crate) fn open(&self, db: &str) -> Connection {
        Connection::open(self.path(db)).unwrap()
    }

    #[track_caller]
    pub(crate) fn query<T: FromSql>(&self, db: &str, sql: &str) -> T {
        self.open(db).query_row(sql, [], |row| row.get(0)).unwrap()
    }

    /// Waits until `sql` gives true, on a database that may not exist yet.
    #[track_caller]
    pub(crate) fn wait_for(&self, db: &str, sql: &str) {
        wait_until(sql, || {
            let connection =
                Connection::open_with_flags(self.path(db), OpenFlags::SQLITE_OPEN_READ_ONLY)
                    .ok()?;
            connection.query_row(sql, [], |row| row.get::<_, bool>(0)).ok()?.then_some(())
        });
    }
}

impl Output {
    #[track_caller]
    pub(crate) fn exited(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        self
    }

    /// Asserts that standard error has `text`.
    #[track_caller]
    pub(crate) fn said(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no `{text}` in:\n{}", self.stderr);
        self
    }
}

impl Process {
    pub(crate) fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// Waits for a line of standard error with `text`, and returns the rest of that line.
    #[track_caller]
    pub(crate) fn wait_for(&self, text: &str) -> String {
        wait_until(text, || {
            let log = fs::read_to_string(&self.stderr).ok()?;
            Some(log.split_once(text)?.1.split_once('\n')?.0.to_owned())
        })
    }

    /// The address of a coordinator.
    #[track_caller]
    pub(crate) fn address(&self) -> String {
        self.wait_for("listening on ")
    }

    #[track_caller]
    pub(crate) fn wait(mut self) -> Output {
        let code = wait_until("the process's exit", || self.child.try_wait().unwrap()).code();
        let [stdout, stderr] = [&self.stdout, &self.stderr]
            .map(|path| String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned());
        Output { code, stdout, stderr }
    }
}

/// This is `kill -9`.
impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            eprintln!(
                "--- {}\n{}",
                self.stderr.display(),
                fs::read_to_string(&self.stderr).unwrap_or_default()
            );
        }
    }
}

#[track_caller]
fn wait_until<T>(what: &str, mut condition: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(180);
    loop {
        if let Some(value) = condition() {
            return value;
        }
        assert!(Instant::now() < deadline, "gave up waiting for: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
