"""The archive's static binary, on a host whose name service has plug-ins."""

import signal
import subprocess
from contextlib import closing

import pytest
from deployment import BAKEOFF, run
from network import Network

# What a plug-in built for another glibc comes to, without the need for one.
PLUG_IN = """
#include <stdlib.h>
__attribute__((constructor)) static void load(void) { abort(); }
"""


@pytest.fixture
def on_host(tmp_path):
    """Runs a command on a host named `head`, whose every look-up starts at that plug-in."""
    run("cc", "-shared", "-xc", "-", "-o", tmp_path / "libnss_foreign.so.2", input=PLUG_IN)
    lines = [f"{kind}: foreign files\n" for kind in ["hosts", "services", "passwd", "group"]]
    (tmp_path / "nsswitch.conf").write_text("".join(lines))
    with closing(Network()) as network:
        host = network.add_host("head")
        host.shell(f"mount --bind {tmp_path}/nsswitch.conf /etc/nsswitch.conf")
        prefix = [*host.prefix(tmp_path), f"LD_LIBRARY_PATH={tmp_path}", "BAKEOFF_TOKEN=for-a-test"]
        yield lambda *command: subprocess.run(
            [*prefix, *command], capture_output=True, text=True, timeout=180
        )


def test_the_static_binary_looks_names_up_without_loading_a_plug_in(
    on_host, release, small_campaign
):
    worker = ["worker", "--connect=head:7070", "--give-up-after=0"]
    assert on_host(BAKEOFF, *worker).returncode == -signal.SIGABRT

    static = release / "bakeoff"
    assert "Connection refused" in on_host(static, *worker).stderr
    unknown = on_host(static, "worker", "--connect=nowhere:7070", "--give-up-after=0")
    assert "failed to lookup address" in unknown.stderr
    listening = on_host(static, "run", small_campaign, "--listen=head:7070")
    assert listening.returncode == 0, listening.stderr
