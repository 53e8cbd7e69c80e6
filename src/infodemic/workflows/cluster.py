"""Joining a Ray cluster, or starting a private one."""

import logging
import os
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from tempfile import TemporaryDirectory
from typing import Any, TextIO, cast
from unittest import mock

from infodemic.errors import InfodemicError
from infodemic.extras import import_extra

log = logging.getLogger(__name__)

# Ray reads these when it is imported. Without the second it listens on every interface, whatever address it is given.
_QUIET = {"RAY_USAGE_STATS_ENABLED": "0"}
_LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
_imported_for_loopback = threading.Event()
_OPTIONS = {"logging_level": logging.ERROR, "log_to_driver": False}
_STORE_BYTES = 200 << 20  # only file names and a few megabytes of posts at a time pass through Ray's store
_CONNECT_SECONDS = 10
"""Set by eye."""


class _TextToStandardError:
    """Stands for standard output. Ray prints its notes there, and scored rows go there as bytes, through `buffer`."""

    def __init__(self) -> None:
        self._output = sys.stdout

    def __getattr__(self, name: str) -> Any:
        return getattr(self._output if name == "buffer" else sys.stderr, name)


@contextmanager
def connected(address: str | None) -> Iterator[Any]:
    """Yield the `ray` module, connected to the cluster at `address`, or else to one of its own.

    Yield None if one of its own could not be kept to this machine.
    """
    address = None if address == "local" else address  # Ray's own word for starting one, which must be ours
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(cast(TextIO, _TextToStandardError())))
        if "ray" not in sys.modules and not address:
            _imported_for_loopback.set()
        is_loopback = _imported_for_loopback.is_set() or _LOOPBACK_ONLY.items() <= os.environ.items()
        stack.enter_context(mock.patch.dict(os.environ, _QUIET | ({} if address else _LOOPBACK_ONLY)))
        ray = import_extra("ray", "ray", "--engine ray")
        if ray.is_initialized():  # the calling program's own connection
            yield ray
            return
        if not (address or is_loopback):
            log.warning(
                "Ray was imported earlier, and would now listen on every network interface, so this process does the "
                "work. To share it, call ray.init() first, or import Ray afterwards."
            )
            yield None
            return
        try:
            if address:
                _join(ray, address)
            else:
                _start_local(ray, stack.enter_context(_private_folder()))
        except (OSError, ValueError) as error:
            cause = str(error).strip().partition("\n")[0]
            advice = (
                "Check --ray-address, and run this on one of the cluster's nodes, with its token in RAY_AUTH_TOKEN"
                if address
                else "Try --engine local"
            )
            raise InfodemicError(f"Could not reach Ray ({cause}). {advice}.") from None
        try:
            yield ray
        finally:
            ray.shutdown()


@contextmanager
def without_metadata_queries() -> Iterator[None]:
    """Hold while a node starts.

    With the dashboard and usage reports off, Ray 2.61 still starts a process that asks cloud metadata addresses where
    it runs. No option turns that off. So all its HTTP goes to a proxy on loopback at which nothing listens.
    """
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nowhere = f"http://127.0.0.1:{closed.getsockname()[1]}"
        proxy = {"http_proxy": nowhere, "https_proxy": nowhere, "no_proxy": "127.0.0.1,localhost"}
        with mock.patch.dict(os.environ, proxy | {name.upper(): value for name, value in proxy.items()}):
            yield


def _join(ray: Any, address: str) -> None:
    host, _, port = address.removeprefix("ray://").rpartition(":")
    if port.isdecimal():  # Ray would try a wrong address for minutes
        socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
    ray.init(address, **_OPTIONS)


def _private_folder() -> TemporaryDirectory[str]:
    """Ray's own folder, with the socket that posts pass through, is open to every user. The path must be short."""
    parent = os.environ.get("RAY_TMPDIR", "/tmp" if os.name == "posix" else None)
    return TemporaryDirectory(dir=parent, ignore_cleanup_errors=True)


def _start_local(ray: Any, folder: str) -> None:
    with without_metadata_queries(), mock.patch.dict(os.environ, RAY_TMPDIR=folder):
        # If Ray found a TPU, it would ask a metadata address about it.
        ray.init("local", include_dashboard=False, resources={"TPU": 0}, object_store_memory=_STORE_BYTES, **_OPTIONS)
