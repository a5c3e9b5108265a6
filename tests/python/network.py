"""Hosts in namespaces on a switch of their own, with no route to this machine or beyond it.

Each host has its own name, address, mounts and /etc/hosts. Nothing outlives the test run: a
namespace is held open only by a shell that reads from a pipe of ours.
"""

import subprocess
import tempfile
from pathlib import Path

SUBNET = "10.77.0"


class Namespace:
    def __init__(self, *kinds):
        self.kinds = [f"--{kind}" for kind in kinds]
        # As the first process of a PID namespace, the shell reaps orphans, and its end ends them.
        fork = ["--fork", "--mount-proc"] if "pid" in kinds else []
        self.holder = subprocess.Popen(
            ["unshare", *self.kinds, *fork, "sh", "-c", "echo; cat; exit"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self.holder.stdout.readline(), "cannot make a namespace; this needs root"
        self.pid = self.holder.pid
        if fork:
            self.pid = int(Path(f"/proc/{self.pid}/task/{self.pid}/children").read_text())

    def prefix(self, folder="/"):
        """The words that run a command in here."""
        return ["nsenter", f"--target={self.pid}", *self.kinds, "env", f"--chdir={folder}"]

    def shell(self, script):
        subprocess.run([*self.prefix(), "sh", "-ec", script], check=True)

    def close(self):
        self.holder.stdin.close()
        self.holder.wait()
        self.holder.stdout.close()


class Host(Namespace):
    def __init__(self, name, number, *kinds):
        super().__init__("net", "uts", "mount", *kinds)
        self.name = name
        self.address = f"{SUBNET}.{number}"
        self.mac = f"02:00:00:00:00:{number:02x}"
        # The switch's end of this host's cable.
        self.port = f"port{number}"


class Network:
    def __init__(self):
        self.folder = tempfile.TemporaryDirectory(prefix="network")
        self.files = Path(self.folder.name)
        (self.files / "hosts").write_text("127.0.0.1 localhost\n")
        (self.files / "resolv.conf").write_text("nameserver 127.0.0.1\n")
        self.hosts = []
        self.switch = Namespace("net", "mount", "pid")
        self.switch.shell("ip link add switch up type bridge")

    def add_host(self, name, *, own_processes=False):
        """With `own_processes`, closing the host kills all that runs on it, daemons included.

        Its commands then run behind `nsenter`, which passes on no signal.
        """
        host = Host(name, len(self.hosts) + 1, *(["pid"] if own_processes else []))
        self.hosts.append(host)
        with (self.files / "hosts").open("a") as hosts:
            hosts.write(f"{host.address} {name}\n")
        cable = f"eth0 address {host.mac} netns {host.pid} type veth"
        cable += f" peer name {host.port} netns {self.switch.pid}"
        subprocess.run(["ip", "link", "add", *cable.split()], check=True)
        self.switch.shell(f"ip link set {host.port} master switch up")
        host.shell(
            f"""
            hostname {name}
            mount --bind {self.files}/hosts /etc/hosts
            mount --bind {self.files}/resolv.conf /etc/resolv.conf
            ip address add {host.address}/24 dev eth0
            ip link set eth0 up
            ip link set lo up
            """
        )
        return host

    def delay(self, host, milliseconds, jitter):
        """Delays the host's cable each way, in user space, as not every kernel has netem."""
        port, hub = host.port, self.files / host.port
        self.switch.shell(
            f"""
            ip tuntap add a{port} mode tap
            ip tuntap add b{port} mode tap
            ip link add via{port} up type bridge
            ip link set {port} master via{port}
            ip link set a{port} master via{port} up
            ip link set b{port} master switch up
            exec </dev/null >{hub}.log 2>&1
            vde_switch --daemon --hub --tap a{port} --sock {hub}
            setsid -f sh -c 'sleep infinity |
                wirefilter -v {hub}:tap://b{port} -d {milliseconds}+{jitter}'
            """
        )

    def lose(self, percent):
        """Drops that share of the IP packets that cross the switch, at random."""
        self._drop("loss", f"ether type ip numgen random mod 100 '<' {percent}")

    def partition(self, hosts):
        """Silently drops all that passes between `hosts` and the others."""
        side = "{ " + ", ".join(host.mac for host in hosts) + " }"
        self._drop(
            "partition",
            f"ether saddr {side} ether daddr != {side}",
            f"ether saddr != {side} ether daddr {side}",
        )

    def heal(self):
        self.switch.shell("nft delete table bridge partition")

    def dropped_by_loss(self):
        listing = [*self.switch.prefix(), "nft", "list", "counter", "bridge", "loss", "dropped"]
        return int(subprocess.check_output(listing, text=True).split("packets")[1].split()[0])

    def _drop(self, table, *matches):
        chain = f"bridge {table} forward"
        # A packet may cross two bridges, but it leaves for a host only once.
        rule = f"nft add rule {chain} oifname 'port*'"
        self.switch.shell(
            f"""
            nft add table bridge {table}
            nft add counter bridge {table} dropped
            nft add chain {chain} '{{ type filter hook forward priority 0; }}'
            """
            + "\n".join(f"{rule} {match} counter name dropped drop" for match in matches)
        )

    def close(self):
        for namespace in [*self.hosts, self.switch]:
            namespace.close()
        self.folder.cleanup()
