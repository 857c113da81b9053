"""How long the commands take, in a new home: python benchmarks/pipeline.py [PROFILE]

Any other option is handed to `finreason run`.
"""

import argparse
import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

FINREASON = str(Path(sys.executable).with_name("finreason"))


def time_runs(title, arguments, homes):
    """A run in each home, all at once."""
    started, peak = time.monotonic(), 0
    processes = [
        psutil.Popen(
            [FINREASON, "run", *arguments],
            stdout=subprocess.DEVNULL,
            env=os.environ | {"FINREASON_HOME": home},
        )
        for home in homes
    ]
    while None in [process.poll() for process in processes]:
        peak = max(peak, sum(map(memory_of, processes)))
        time.sleep(2)
    if any(process.returncode for process in processes):
        sys.exit(f"{title} failed")
    print(f"{title}: {time.monotonic() - started:.0f} s and {peak / 1e9:.1f} GB", flush=True)


def memory_of(process):
    """On Linux, libraries that the processes share count once."""
    try:
        used = [part.memory_full_info() for part in [process, *process.children(recursive=True)]]
    except psutil.Error:
        return 0
    return sum(getattr(own, "pss", own.rss) for own in used)


def time_up():
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    started = time.monotonic()
    command = [FINREASON, "up", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        line = process.stdout.readline()
        seconds = time.monotonic() - started
        process.terminate()
    if "is up" not in line:
        sys.exit("up failed")
    print(f"up: {seconds:.0f} s", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profile", nargs="?", default="smoke")
    parser.add_argument("--source", help="a folder with FinQA; by default, the sample is used")
    parser.add_argument("--two", action="store_true", help="also time two runs at once")
    parser.add_argument("--keep", help="a new folder for the home, to keep its models")
    chosen, others = parser.parse_known_args()
    data = ["--source", chosen.source] if chosen.source else ["--dataset", "sample"]
    arguments = ["--profile", chosen.profile, *data, *others]
    with tempfile.TemporaryDirectory() as folder:
        home = chosen.keep or f"{folder}/one"
        time_runs(chosen.profile, arguments, [home])
        time_runs("The same again", arguments, [home])
        if chosen.two:
            time_runs("Two at once", arguments, [f"{folder}/left", f"{folder}/right"])
        os.environ["FINREASON_HOME"] = f"{folder}/up"
        time_up()


if __name__ == "__main__":
    main()
