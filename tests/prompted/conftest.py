"""A stand-in for an OpenAI-compatible server, on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class StandIn(ThreadingHTTPServer):
    """`respond(prompt)` gives a reply's text, or a dict of how the response differs from one."""

    key = "sk-stand-in-0123456789"
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests = []
        self.model = None
        self.respond = lambda prompt: "0"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        given = self.server.respond(request["messages"][-1]["content"])
        given = {"content": given} if isinstance(given, str) else given
        message = {"content": given.get("content"), "refusal": given.get("refusal")}
        tokens = 1000 * (1 + len(str(request["messages"])) // 4800)
        completion = {
            "model": self.server.model,
            "choices": [{"message": message, "finish_reason": given.get("finish", "stop")}],
            "usage": {"prompt_tokens": given.get("read", tokens), "completion_tokens": 10},
        }
        body = {"error": given.get("error", {})} if "status" in given else completion
        data = given.get("raw") or json.dumps(body).encode()
        self.send_response(given.get("status", 200))
        for name, value in given.get("headers", {"Retry-After-Ms": "1"}).items():
            self.send_header(name, value)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    with StandIn() as stand_in:
        threading.Thread(target=stand_in.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{stand_in.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", stand_in.key)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield stand_in
        stand_in.shutdown()
