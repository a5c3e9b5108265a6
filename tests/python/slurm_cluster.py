"""A real one-node Slurm on loopback, with its own munge key, ports and state."""

import contextlib
import getpass
import os
import socket
import subprocess
import tempfile
from pathlib import Path

from launch import Launcher, until

CONFIGURATION = """
ClusterName=bakeoff
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={home}/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=main Nodes=localhost Default=YES State=UP
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Cluster:
    def __init__(self, home):
        self.home = home
        self.environment = {"SLURM_CONF": str(home / "slurm.conf")}

    def __call__(self, *command, check=True, cwd=None, **environment):
        """What one of Slurm's commands prints."""
        environment = os.environ | self.environment | environment
        return subprocess.run(
            command,
            env=environment,
            cwd=cwd,
            check=check,
            stdout=subprocess.PIPE,
            text=True,
        ).stdout

    def jobs(self, *filters):
        """Each unfinished job's state, by its id."""
        lines = self("squeue", "--array", "--noheader", "--format=%i %T", *filters)
        return dict(line.split() for line in lines.splitlines())

    def clear(self):
        self("scancel", "--partition=main")
        until(lambda: not self.jobs(), self.jobs)


@contextlib.contextmanager
def start():
    # Short, because it holds sockets; open to all, because munged insists.
    with (
        tempfile.TemporaryDirectory(prefix="slurm") as folder,
        contextlib.closing(Launcher(Path(folder))) as launch,
    ):
        home = Path(folder)
        home.chmod(0o755)
        for name in ["state", "spool"]:
            (home / name).mkdir()
        ports = {"controller_port": free_port(), "node_port": free_port()}
        text = CONFIGURATION.format(home=home, user=getpass.getuser(), **ports)
        (home / "slurm.conf").write_text(text)
        (home / "munge.key").touch(mode=0o600)
        (home / "munge.key").write_bytes(os.urandom(128))

        files = [f"--{kind}-file={home}/munge.{kind}" for kind in ["key", "pid", "seed"]]
        munge_socket = home / "munge.socket"
        munged = launch("-F", f"--socket={munge_socket}", *files, program="munged")
        until(munge_socket.exists, munged.log)

        cluster = Cluster(home)
        controller = launch("-D", "-c", program="slurmctld", **cluster.environment)
        node = launch("-D", "-N", "localhost", program="slurmd", **cluster.environment)
        until(
            lambda: cluster("sinfo", "--noheader", "-o%T", check=False) == "idle\n",
            lambda: controller.log() + node.log(),
        )
        yield cluster
