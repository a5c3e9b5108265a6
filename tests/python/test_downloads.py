"""Downloads from a local server that misbehaves, and the cache that they go to."""

import select
import shutil
import signal
import socket
import socketserver
import ssl
import subprocess
import threading
from contextlib import closing, suppress

import pytest
from launch import PATIENCE, until
from repositories import API, Repositories, answer, error
from suite import User, publish

DATA, SPLITS, PMLB = "/store/data/11", "/splits/1", "/store/pmlb/iris/iris.tsv.gz"
BOTH = "openml = 'task/1'\n[[data]]\npmlb = 'iris'"
AT_ONCE = {"Retry-After": 0}


@pytest.fixture
def server():
    with closing(Repositories()) as server:
        publish(server)
        yield server


@pytest.fixture
def user(tmp_path, server):
    user = User(tmp_path, server)
    user.write(BOTH)
    return user


def cached(user, pattern):
    return [path for path in user.cache.glob(f"*/{pattern}") if path.is_file()]


def test_passing_faults_are_outlasted_and_the_cache_then_serves_alone(user, server):
    data, splits, pmlb = (server.files[path] for path in [DATA, SPLITS, PMLB])
    unmeasured = {"Content-Length": None}
    faults = {
        f"{API}/task/1": [error(107, "Database connection error"), answer(503, headers=AT_ONCE)],
        f"{API}/data/11": [answer(200, b"<html><body>Sign in to the network</body></html>")],
        DATA: [answer(200, data, cut_at=100), answer(200, data.replace(b"yes", b"no"))],
        SPLITS: [answer(200, splits[: splits.index(b",1,0\n") + 5], unmeasured)],
        PMLB: [answer(429, headers=AT_ONCE), answer(200, pmlb[:-5], unmeasured)],
    }
    server.faults.update({path: list(answers) for path, answers in faults.items()})
    user.run("run c.toml")
    for path, answers in faults.items():
        assert server.requests.count(path) == len(answers) + 1, path
    held = [path.read_bytes() for path in cached(user, "*")]
    assert data in held and splits in held and pmlb in held

    server.close()
    assert "trying again" not in user.run("run c.toml --db offline.db").stderr
    assert user.digest("offline.db") == user.digest()


@pytest.mark.parametrize(
    ("entry", "path", "fault", "attempts", "cause"),
    [
        ("openml = 'data/404'", f"{API}/data/404", None, 1, '111, "Unknown dataset"'),
        ("openml = 'task/404'", f"{API}/task/404", None, 1, '151, "Unknown task"'),
        ("openml = 'study/404'", f"{API}/study/404", None, 1, "601"),
        ("openml = 'data/11'", f"{API}/data/11", error(112, "No access granted"), 1, "private"),
        ("openml = 'study/99'", f"{API}/study/99", error(372, "No results"), 1, "No results"),
        ("openml = 'task/1'", f"{API}/task/1", error(107, "Busy", headers=AT_ONCE), 5, "later"),
        ("openml = 'data/11'", DATA, answer(502, headers=AT_ONCE), 5, "502"),
        ("openml = 'data/11'", DATA, answer(200, b"@relation other"), 3, "MD5 checksum"),
        ("openml = 'data/11'", DATA, answer(200, headers={"Content-Length": 2**31}), 1, "1 GiB"),
        ("pmlb = 'iris'", PMLB, answer(200, b"x" * 99, cut_at=9), 3, "broke off"),
        ("pmlb = 'Iris'", "/pmlb/Iris/Iris.tsv.gz", None, 1, "no data set `Iris`"),
    ],
)
def test_a_lasting_fault_is_named_and_nothing_of_it_is_cached(
    user, server, entry, path, fault, attempts, cause
):
    server.faults[path] = [fault] * 9 if fault else []
    user.write(entry)
    said = user.run("run c.toml", 2).stderr
    assert "c.toml:5: " in said and cause in said.partition("error: c.toml")[2]
    assert server.requests.count(path) == attempts
    assert {path.suffix for path in cached(user, "*")} <= {".xml"}


def test_a_damaged_copy_in_the_cache_is_fetched_again(user, server):
    user.run("plan c.toml")
    for path in cached(user, "data-11.arff") + cached(user, "*.gz"):
        path.write_bytes(path.read_bytes()[:-30])
    user.run("plan c.toml")
    assert [server.requests.count(path) for path in [DATA, PMLB, SPLITS]] == [2, 2, 1]


def test_a_resume_takes_what_can_no_longer_be_downloaded_from_the_database(user, server):
    user.run("run c.toml")
    digest = user.digest()
    shutil.rmtree(user.cache)
    del server.files[f"{API}/task/1"]
    assert "`tidy` cannot be read now" in user.run("run c.toml").stderr
    assert user.digest() == digest


@pytest.mark.parametrize("interruption", [None, signal.SIGINT, signal.SIGKILL])
def test_a_process_waits_for_anothers_download_and_takes_over_if_that_dies(
    user, server, interruption
):
    hold = threading.Event()
    server.faults[DATA].append(answer(200, server.files[DATA], cut_at=100, hold=hold))
    user.write("openml = 'task/1'")
    with user.start("run c.toml --db first.db") as first:
        until(lambda: any(path.stat().st_size for path in cached(user, "*.arff.part")))
        with user.start("run c.toml") as second:
            try:
                assert "downloading" in second.stderr.readline()
                assert not cached(user, "data-11.arff")
                if interruption:
                    first.send_signal(interruption)
                    assert first.wait(PATIENCE) == -interruption
            finally:
                hold.set()
            assert second.wait(PATIENCE) == 0
        assert interruption or first.wait(PATIENCE) == 0
    assert server.requests.count(DATA) == (2 if interruption else 1)
    assert [path.read_bytes() for path in cached(user, "data-11.arff*")] == [server.files[DATA]]


@pytest.fixture
def proxy():
    """Tunnels to ports of this machine, and lists them."""

    class Tunnel(socketserver.StreamRequestHandler):
        def handle(self):
            port = int(self.rfile.readline().split()[1].split(b":")[1])
            while self.rfile.readline().strip():
                pass
            proxy.ports.append(port)
            with socket.create_connection(("127.0.0.1", port)) as far, suppress(ConnectionError):
                self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                other = {far: self.request, self.request: far}
                while data := (end := select.select(list(other), [], [])[0][0]).recv(65536):
                    other[end].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        proxy.ports = []
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        yield proxy
        proxy.shutdown()


def test_the_systems_certificates_and_proxy_are_used(tmp_path, proxy):
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    make += " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
    subprocess.run([*make.split(), "-keyout", "key", "-out", "cert"], cwd=tmp_path, check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    with closing(Repositories(tls)) as server:
        publish(server)
        user = User(tmp_path, server)
        user.write(BOTH)
        assert "certificate" in user.run("plan c.toml", 2).stderr
        user.env["SSL_CERT_FILE"] = str(tmp_path / "cert")
        user.env["https_proxy"] = f"http://127.0.0.1:{proxy.server_address[1]}"
        user.run("plan c.toml")
        assert proxy.ports == [server.server.server_port] * len(server.requests) != []
