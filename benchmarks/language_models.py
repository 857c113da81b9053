"""How long FinQA's test split takes against a stand-in server that needs a second for each reply.

python benchmarks/language_models.py [FINQA_FOLDER]
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CONCURRENCY, SECONDS = 16, 1
REPLY = {"choices": [{"message": {"content": "divide(1, 2)"}, "finish_reason": "stop"}]}

arrivals = []


class StandIn(ThreadingHTTPServer):
    request_queue_size = 4 * CONCURRENCY


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        arrivals.append(time.monotonic())
        self.rfile.read(int(self.headers["Content-Length"]))
        time.sleep(SECONDS)
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(REPLY).encode())

    def log_message(self, *arguments):
        pass


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("finqa", nargs="?", default="")
    command = [sys.executable, "-m", "finreason", "evaluate", "--model", "openai:stand-in"]
    command += ["--split", "test", "--concurrency", str(CONCURRENCY)]
    command += ["--source", parser.parse_args().finqa]
    with StandIn(("127.0.0.1", 0), Handler) as server, tempfile.TemporaryDirectory() as home:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        settings = {"FINREASON_HOME": home, "OPENAI_BASE_URL": url, "OPENAI_API_KEY": ""}
        subprocess.run(command, env=os.environ | settings, check=True)
        taken = time.monotonic() - arrivals[0]
        server.shutdown()
    least = math.ceil(len(arrivals) / CONCURRENCY) * SECONDS
    print(f"{len(arrivals):,} requests, {CONCURRENCY} at once, need {least} s. From the first:")
    asking = arrivals[-1] + SECONDS - arrivals[0]
    for end, seconds in (("the last reply", asking), ("the command's end", taken)):
        print(f"  to {end}: {seconds:.1f} s, {seconds / least:.2f} times that")


if __name__ == "__main__":
    main()
