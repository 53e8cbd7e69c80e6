"""Real servers on loopback, for tests."""

import json
import re
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection


@contextmanager
def running(*arguments, port=0):
    """Run the command until the block ends. Yield the process and its port."""
    command = [sys.executable, "-m", "infodemic", *map(str, arguments), "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            found = re.search(r"127\.0\.0\.1:(\d+)", process.stdout.readline())
            assert found, process.stderr.read()
            yield process, int(found[1])
        finally:
            process.kill()


def ask(port, path, body=None, **headers):
    """Return the status and the answer. Underscores in a header's name stand for hyphens."""
    headers = {"Content-Type": "application/json"} | {name.replace("_", "-"): value for name, value in headers.items()}
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        content = json.dumps(body) if isinstance(body, dict) else body
        connection.request("GET" if body is None else "POST", path, content, headers)
        response = connection.getresponse()
        text = response.read().decode()
        return response.status, json.loads(text) if "json" in response.getheader("content-type", "") else text
