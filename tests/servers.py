"""Real servers on loopback, for tests."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import pytest


@contextmanager
def serving(*arguments, port=0):
    """Run the command until the block ends. Yield the process and the link that it printed."""
    command = [sys.executable, "-m", "infodemic", *map(str, arguments), "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            found = re.search(r"http://127\.0\.0\.1:\d+\S*", process.stdout.readline())
            assert found, process.stderr.read()
            yield process, found[0]
        finally:
            process.kill()


@contextmanager
def running(*arguments, port=0):
    """The same, with the port in place of the link."""
    with serving(*arguments, port=port) as (process, link):
        yield process, port_of(link)


def port_of(link):
    return int(re.search(r":(\d+)", link)[1])


def program(*names):
    """Return the first of these that is installed. With none the test skips, or under CI fails."""
    search = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
    found = next(filter(None, (shutil.which(name, path=search) for name in names)), None)
    return found or (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")


@contextmanager
def behind_nginx(port, folder):
    """Put a server under /desk/ of a reverse proxy, with nginx's own defaults. Yield the proxy's port."""
    temporary = " ".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    with socket.create_server(("127.0.0.1", 0)) as free:
        own = free.getsockname()[1]
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log access.log; {temporary} "
        f"server {{ listen 127.0.0.1:{own}; location /desk/ {{ proxy_pass http://127.0.0.1:{port}/; }} }} }}"
    )
    with subprocess.Popen([program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as proxy:
        try:
            while not (folder / "nginx.pid").exists():  # it is written once the port is open
                assert proxy.poll() is None, (folder / "error.log").read_text()
                time.sleep(0.05)
            yield own
        finally:
            proxy.terminate()


def ask(port, path, body=None, **headers):
    """Return the status and the answer. Underscores in a header's name stand for hyphens."""
    headers = {"Content-Type": "application/json"} | {name.replace("_", "-"): value for name, value in headers.items()}
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        content = json.dumps(body) if isinstance(body, dict) else body
        connection.request("GET" if body is None else "POST", path, content, headers)
        response = connection.getresponse()
        text = response.read().decode()
        return response.status, json.loads(text) if "json" in response.getheader("content-type", "") else text
