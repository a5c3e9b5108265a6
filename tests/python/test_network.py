"""A campaign over twenty hosts, on a network that delays, loses and partitions."""

import os
import subprocess
import sys
from contextlib import closing

import pytest
from launch import Launcher, digest, until, workers, write_campaign
from network import Network

WORKERS, CUT_OFF = 20, 8
DELAY_MS, JITTER_MS, LOSS_PERCENT = 25, 10, 2


@pytest.fixture
def network():
    with closing(Network()) as network:
        yield network


@pytest.fixture
def launch(network, tmp_path):
    with closing(Launcher(tmp_path)) as launcher:
        yield launcher


def handshake_ms(host, address):
    curl = ["curl", "--silent", "--output", os.devnull, "--write-out", "%{time_connect}", address]
    return 1000 * float(subprocess.check_output([*host.prefix(), *curl]))


def test_delay_loss_and_a_partition_end_on_the_digest_of_a_local_run(network, launch, tmp_path):
    head = network.add_host("head")
    hosts = [network.add_host(f"host{number}") for number in range(WORKERS)]
    # Every packet between the coordinator and a worker crosses this one cable.
    network.delay(head, DELAY_MS, JITTER_MS)
    network.lose(LOSS_PERCENT)

    write_campaign(tmp_path, ["knn", "rf", "gbdt", "svm_rbf"], python=["Slow"], repetitions=1000)
    shared = {"BAKEOFF_TOKEN": os.urandom(16).hex(), "BAKEOFF_PYTHON": sys.executable}
    flags = ["--listen=0.0.0.0:7070", "--http=0.0.0.0:8080", "--lease-timeout=5s", "--linger=10s"]
    coordinator = launch("coordinator", "c.toml", *flags, host=head, **shared)
    coordinator.says("status page at")
    assert handshake_ms(hosts[0], "head:8080/healthz") >= 2 * (DELAY_MS - JITTER_MS)
    work = ["worker", "--connect=head:7070", "--jobs=1", "--allow-python"]
    crowd = [launch(*work, f"--name={host.name}", host=host, **shared) for host in hosts]
    database = tmp_path / "tiny.db"
    until(lambda: workers(database) == {host.name for host in hosts}, coordinator.log)

    start = len(coordinator.log())
    network.partition(hosts[:CUT_OFF])

    def of_each_cut_off_worker(words):
        log = coordinator.log()[start:]
        return all(f'"{host.name}" {words}' in log for host in hosts[:CUT_OFF])

    until(lambda: of_each_cut_off_worker("went silent"), coordinator.log)
    start = len(coordinator.log())
    network.heal()
    until(lambda: of_each_cut_off_worker("joined"), coordinator.log)

    (tmp_path / "gate").touch()
    for process in [*crowd, coordinator]:
        process.exits_with(0)
    assert network.dropped_by_loss() > 0
    launch("run", "c.toml", "--db=local.db", **shared).exits_with(0)
    assert digest(database) == digest(tmp_path / "local.db")
