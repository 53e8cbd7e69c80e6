"""Network namespaces that have no route out. They have no names, so they end with their processes."""

import shutil
import subprocess
from contextlib import contextmanager, suppress

import psutil
import pytest


class Host:
    """A network namespace, which `holder` keeps open."""

    def __init__(self, holder):
        self.pid = holder.pid

    def command(self, *words):
        return ["nsenter", f"--target={self.pid}", "--user", "--net", "--preserve-credentials", *map(str, words)]

    def run(self, script):
        done = subprocess.run(self.command("sh", "-ec", script), capture_output=True, text=True)
        if done.returncode:
            pytest.skip(f"cannot set up network namespaces here: {done.stderr.strip()}")
        return done.stdout


@contextmanager
def two_hosts(first_address, second_address):
    """Yield two hosts that are joined to each other and to nothing else."""
    if missing := [tool for tool in ("unshare", "nsenter", "ip") if not shutil.which(tool)]:
        pytest.skip(f"network namespaces need Linux with util-linux and iproute2, and {missing[0]} is missing")
    with (
        _host(["unshare", "--user", "--map-root-user", "--net"]) as first,
        _host(first.command("unshare", "--net")) as second,
    ):
        first.run(f"ip link add name wire type veth peer name wire netns {second.pid}")
        for host, address in ((first, first_address), (second, second_address)):
            host.run(f"ip link set lo up; ip address add {address}/30 dev wire; ip link set wire up")
            assert [route.split()[1:3] for route in host.run("ip route").splitlines()] == [["dev", "wire"]]
        yield first, second


@contextmanager
def started(command, **options):
    """Run a process until the block ends, and then kill it with all that it started."""
    with psutil.Popen(command, text=True, stdout=subprocess.PIPE, **options) as process:
        try:
            yield process
        finally:
            kill_tree(process)


def kill_tree(process):
    with suppress(psutil.NoSuchProcess):
        for one in (process, *process.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                one.kill()


@contextmanager
def _host(unshare):
    with started(
        [*unshare, "sh", "-c", "echo made; exec cat"], stdin=subprocess.PIPE, stderr=subprocess.PIPE
    ) as holder:
        if not holder.stdout.readline():
            pytest.skip(f"cannot make a network namespace here: {holder.stderr.read().strip()}")
        yield Host(holder)
