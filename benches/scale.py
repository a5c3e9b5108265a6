"""How fast and how far the coordinator goes: `python benches/scale.py [SECTION...]`."""

import argparse
import asyncio
import json
import os
import re
import signal
import sqlite3
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import closing
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

BAKEOFF = str(Path(os.environ.get("BAKEOFF_BIN", "target/release/bakeoff")).resolve())
CORES = len(os.sched_getaffinity(0))
TRIVIAL = 'models = ["majority"]\nrepetitions = {}\n[[sweep]]\nname = "s"\npoints = 20\n'
LONG = """models = ["long"]\nrepetitions = {}\n[[sweep]]\nname = "s"\npoints = 20000\nnoise = 50
[model.long]\nbase = "gbdt"\nn_estimators = 10000\n[evaluation]\noverlap = false\n"""
DELAY_S = 0.05


class Run:
    """A coordinator, which is listening once this returns."""

    def __init__(self, folder: Path, campaign: str, *, own_session: bool = False) -> None:
        (folder / "c.toml").write_text(campaign)
        self.database, self.log = folder / "c.db", folder / "log"
        self.started = time.monotonic()
        command = [BAKEOFF, "coordinator", "c.toml", "--listen", "127.0.0.1:0"]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                command,
                cwd=folder,
                stdout=subprocess.DEVNULL,
                stderr=log,
                start_new_session=own_session,
            )
        while not (found := re.search(r"listening on .*:(\d+)\n", self.log.read_text())):
            self.pause()
        self.port = int(found[1])

    def pause(self) -> None:
        if self.process.poll() is not None:
            raise SystemExit(self.log.read_text())
        time.sleep(0.02)

    def query(self, sql: str) -> float:
        with closing(sqlite3.connect(self.database)) as connection:
            return float(connection.execute(sql).fetchone()[0] or 0)

    def rows(self) -> int:
        return int(self.query("SELECT max(id) FROM outcomes"))

    def wait_for_rows(self, rows: int) -> None:
        while self.rows() < rows:
            self.pause()

    def peak_mb(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1000

    def cpu_s(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        user, system = fields[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def finish(self) -> float:
        """Waits for the ranking to be printed, and returns the peak memory in MB."""
        _, status, usage = os.wait4(self.process.pid, 0)
        if status != 0:
            raise SystemExit(self.log.read_text())
        return usage.ru_maxrss / 1000

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


def start_worker(port: int, jobs: int, **variables: str) -> subprocess.Popen[bytes]:
    command = [BAKEOFF, "worker", f"--connect=127.0.0.1:{port}", f"--jobs={jobs}"]
    return subprocess.Popen(command, stderr=subprocess.DEVNULL, env=os.environ | variables)


def work(port: int, jobs: int) -> tuple[float, float]:
    """The wall and CPU seconds of one worker that does a whole campaign."""
    start = time.monotonic()
    _, status, usage = os.wait4(start_worker(port, jobs).pid, 0)
    if status != 0:
        raise SystemExit("the worker failed")
    return time.monotonic() - start, usage.ru_utime + usage.ru_stime


def delayed(port: int) -> int:
    """A loopback port that reaches `port` with DELAY_S added in each direction."""
    loop = asyncio.new_event_loop()

    async def relay(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        while data := await source.read(1 << 20):
            loop.call_later(DELAY_S, sink.write, data)
        loop.call_later(DELAY_S, sink.close)

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        relays = relay(reader, far_writer), relay(far_reader, writer)
        await asyncio.gather(*relays, return_exceptions=True)

    server = loop.run_until_complete(asyncio.start_server(serve, "127.0.0.1", 0))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return int(server.sockets[0].getsockname()[1])


def dask_rate(tasks: int) -> float:
    from dask.distributed import Client

    with Client(n_workers=CORES, threads_per_worker=1, dashboard_address=None) as client:
        start = time.monotonic()
        client.gather(client.map(abs, range(tasks)))
        return tasks / (time.monotonic() - start)


def optuna_rate(folder: Path, tasks: int) -> float:
    import optuna

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.RandomSampler()
    study = optuna.create_study(storage=f"sqlite:///{folder}/optuna.db", sampler=sampler)
    start = time.monotonic()
    study.optimize(lambda trial: trial.suggest_float("x", 0, 1), n_trials=tasks)
    return tasks / (time.monotonic() - start)


def throughput(folder: Path, size: int) -> None:
    tasks = size // 5
    run = Run(folder, TRIVIAL.format(tasks))
    ours = tasks / work(run.port, CORES)[0]
    run.kill()
    print(f"bakeoff, over TCP and committed: {ours:,.0f} tasks/s")
    for name, rate in ("Dask, in memory", dask_rate(4000)), ("Optuna", optuna_rate(folder, 300)):
        print(f"{name}: {rate:,.0f} tasks/s; bakeoff is {ours / rate:,.0f} times as fast")


def delay(folder: Path, size: int) -> None:
    """One thread works, which leaves a core to the coordinator and the delaying relay."""
    for name, campaign in ("trivial", TRIVIAL.format(size // 5)), ("long", LONG.format(3)):
        for is_delayed in False, True:
            with TemporaryDirectory(dir=folder) as own:
                run = Run(Path(own), campaign)
                wall, cpu = work(delayed(run.port) if is_delayed else run.port, 1)
                each = cpu / run.rows()
                run.kill()
            link = f"{DELAY_S * 1000:.0f} ms each way" if is_delayed else "no delay"
            print(f"{name} tasks of {each:.2g} s, {link}: worker busy {cpu / wall:.0%}")


def resume(folder: Path, size: int) -> None:
    first = Run(folder, TRIVIAL.format(size))
    worker = start_worker(first.port, CORES)
    first.wait_for_rows(size * 9 // 10)
    running_mb, rate = first.peak_mb(), first.rows() / (time.monotonic() - first.started)
    first.kill()
    worker.kill()
    worker.wait()

    second = Run(folder, TRIVIAL.format(size))
    rows = second.rows()
    worker = start_worker(second.port, CORES)
    second.wait_for_rows(rows + 1)
    resumed_s = time.monotonic() - second.started
    worker.wait()
    print(
        f"{size:,} tasks at {rate:,.0f}/s: coordinator {running_mb:.0f} MB while running, "
        f"{second.finish():.0f} MB with the ranking; after kill -9 at 90%, first new result "
        f"committed in {resumed_s:.1f} s; database {second.database.stat().st_size / 1e6:,.0f} MB"
    )


def digest(database: Path) -> str:
    status = subprocess.check_output([BAKEOFF, "status", database, "--json"])
    return str(json.loads(status)["digest"])


def most_connected(log: str) -> int:
    changes = re.findall(r'^worker "[^"]*" (joined|disconnected|went silent)', log, re.MULTILINE)
    return max(accumulate(1 if change == "joined" else -1 for change in changes))


def workers(folder: Path, size: int) -> None:
    """Real processes of one thread each, on every core but the one that the coordinator has."""
    count, cores = min(2000, size // 100), sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, cores[:1])
    # Linux may share CPU time by session, which would leave it one part in thousands.
    run = Run(folder, TRIVIAL.format(size), own_session=True)
    os.sched_setaffinity(0, cores[1:] or cores)
    # Held back until all have started, or the first few would do the whole campaign.
    run.process.send_signal(signal.SIGSTOP)
    crowd: list[subprocess.Popen[bytes]] = []
    try:
        # Huge pages would cost each of them 6 MB more, which thousands on one machine cannot spare.
        crowd.extend(start_worker(run.port, 1, MIMALLOC_ALLOW_THP="0") for _ in range(count))
        os.sched_setaffinity(0, cores)
        run.process.send_signal(signal.SIGCONT)
        start, cpu_before = time.monotonic(), run.cpu_s()
        run.wait_for_rows(size)
        seconds, peak_mb = time.monotonic() - start, run.peak_mb()
        busy = (run.cpu_s() - cpu_before) / seconds
        run.finish()
        # A worker that missed the end would go on looking for ten minutes.
        deadline = time.monotonic() + 10
        while time.monotonic() < deadline and any(worker.poll() is None for worker in crowd):
            time.sleep(0.2)
        clean = sum(worker.poll() == 0 for worker in crowd)
    finally:
        for process in [run.process, *crowd]:
            process.kill()
    log, served = run.log.read_text(), run.query("SELECT count(DISTINCT worker) FROM results")
    print(
        f"{count:,} workers: {most_connected(log):,} connected at once, {served:,.0f} returned "
        f"results, {log.count('went silent')} leases expired, {clean:,} exited 0; {size:,} tasks "
        f"at {size / seconds:,.0f}/s; coordinator {peak_mb:.0f} MB and {busy:.0%} of a core"
    )
    alone = [BAKEOFF, "run", "c.toml", "--db=alone.db"]
    subprocess.run(alone, cwd=folder, check=True, capture_output=True)
    if digest(run.database) != digest(folder / "alone.db"):
        raise SystemExit("the digest differs from that of a run in one process")
    print("the digest is that of a run in one process")


SECTIONS: dict[str, Callable[[Path, int], None]] = {
    section.__name__: section for section in (throughput, delay, resume, workers)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--size", type=int, default=1_000_000, help="tasks in the largest campaign")
    arguments = parser.parse_args()
    for chosen in arguments.sections or SECTIONS:
        with TemporaryDirectory() as scratch:
            SECTIONS[chosen](Path(scratch), arguments.size)
