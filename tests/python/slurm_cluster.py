"""A real Slurm: a login node that runs the controller, and three compute nodes, each a host."""

import contextlib
import os
import subprocess
import tempfile
from pathlib import Path

from launch import Launcher, until
from network import Network

NODES = ["node1", "node2", "node3"]
CONFIGURATION = """
ClusterName=bakeoff
SlurmctldHost=login
SlurmUser=root
SlurmdUser=root
AuthInfo=socket={home}/munge.socket
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool/%n
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/%n.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
NodeName=node[1-3] CPUs=1
PartitionName=main Nodes=ALL Default=YES State=UP
PartitionName=urgent Nodes=ALL PriorityTier=2 State=UP
"""


class Cluster:
    def __init__(self, home, network):
        self.home = home
        self.network = network
        self.login = network.add_host("login")
        self.nodes = {name: network.add_host(name, own_processes=True) for name in NODES}
        self.environment = {"SLURM_CONF": str(home / "slurm.conf")}

    def __call__(self, *command, check=True, cwd="/", **environment):
        """What a command prints on the login node."""
        return subprocess.run(
            [*self.login.prefix(cwd), *command],
            env=os.environ | self.environment | environment,
            check=check,
            stdout=subprocess.PIPE,
            text=True,
        ).stdout

    def jobs(self, *filters, column="%T"):
        """Each unfinished job's state, or another column of `squeue`, by its id."""
        lines = self("squeue", "--array", "--noheader", f"--format=%i {column}", *filters)
        return dict(line.split() for line in lines.splitlines())

    def is_idle(self):
        states = self("sinfo", "--noheader", "--partition=main", "--format=%D %T", check=False)
        return states == f"{len(NODES)} idle\n"

    def clear(self):
        self("scancel", "--user=root")
        until(lambda: not self.jobs(), self.jobs)


@contextlib.contextmanager
def start(setting=""):
    """`setting` is one more line for slurm.conf."""
    # Short, because it holds sockets; open to all, because munged insists.
    with (
        tempfile.TemporaryDirectory(prefix="slurm") as folder,
        contextlib.closing(Launcher(Path(folder))) as launch,
        contextlib.closing(Network()) as network,
    ):
        home = Path(folder)
        home.chmod(0o755)
        for name in ["state", "spool"]:
            (home / name).mkdir()
        (home / "slurm.conf").write_text(CONFIGURATION.format(home=home) + setting + "\n")
        (home / "munge.key").touch(mode=0o600)
        (home / "munge.key").write_bytes(os.urandom(128))

        files = [f"--{kind}-file={home}/munge.{kind}" for kind in ["key", "pid", "seed"]]
        munge_socket = home / "munge.socket"
        munged = launch("-F", f"--socket={munge_socket}", *files, program="munged")
        until(munge_socket.exists, munged.log)

        cluster = Cluster(home, network)
        launch("-D", "-c", program="slurmctld", host=cluster.login, **cluster.environment)
        for node in cluster.nodes.values():
            launch("-D", program="slurmd", host=node, **cluster.environment)
        until(cluster.is_idle, lambda: "".join(daemon.log() for daemon in launch.processes))
        yield cluster
