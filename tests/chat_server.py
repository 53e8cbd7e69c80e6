"""A mock of an OpenAI-compatible server on loopback, whose replies a test scripts."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content, finish_reason="stop", **message):
    return 200, {"choices": [{"message": {"content": content, **message}, "finish_reason": finish_reason}]}, {}


def failure(status, message="no", code=None, **headers):
    """The client waits only a millisecond before it tries again."""
    return status, {"error": {"message": message, "code": code}}, {"retry-after-ms": "1"} | headers


def posts_in(prompt):
    """A prompt's posts, by their numbers."""
    return {int(number): json.loads(post) for number, post in re.findall(r'^(\d+) (".*")$', prompt, re.MULTILINE)}


def claims_in(prompt):
    return {tag: json.loads(claim) for tag, claim in re.findall(r'^(C\d+) (".*")$', prompt, re.MULTILINE)}


def opinion(post):
    """The chance, stance and claim of a model that knows the planted topics."""
    word = next((word for word in ("poison", "chip", "glow") if word in post), None)
    return (0.9, "repeats", f"The water holds a {word}.") if word else (0.1, "", "")


def answer_lines(posts):
    return "\n".join(json.dumps([number, *opinion(post)]) for number, post in posts.items())


def judged(posts):
    return completion(answer_lines(posts))


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(*failure(404))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        posts = posts_in(body["messages"][-1]["content"])
        self.server.bodies.append(body)
        self.server.posts.extend(posts.values())
        self._send(*self.server.reply(posts))

    def _send(self, status, body, headers):
        self.server.headers.append({name.lower(): value for name, value in self.headers.items()})
        self.send_response(status)
        for name, value in {"content-type": "application/json", **headers}.items():
            self.send_header(name, value)
        with suppress(ConnectionError):  # the client has been stopped
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def chat_server():
    """Set `reply` to a function of a request's posts by number. It keeps the `headers`, `bodies` and `posts`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.reply, server.headers, server.bodies, server.posts = judged, [], [], []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
