"""How long the commands take, in a new home: python benchmarks/pipeline.py [--quick | --cpu]"""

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


def time_run(title, target, *arguments):
    started, peak = time.monotonic(), 0
    process = psutil.Popen([FINREASON, "run", *arguments], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, memory_of(process))
        time.sleep(0.5)
    if process.returncode:
        sys.exit(f"{title} failed")
    seconds = time.monotonic() - started
    print(f"{title}: {seconds:.0f} s and {peak / 1e9:.1f} GB (target: {target})", flush=True)


def memory_of(process):
    try:
        return sum(part.memory_info().rss for part in [process, *process.children(recursive=True)])
    except psutil.NoSuchProcess:
        return 0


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
    print(f"up: {seconds:.0f} s (target: 60 s)", flush=True)


def time_run_and_rerun(profile, target, *data):
    time_run(profile, target, "--profile", profile, *data)
    time_run(f"{profile} again", "90 s", "--profile", profile, *data)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--quick", nargs="?", const="sample", help="time only quick: on sample, or a FinQA folder"
    )
    parser.add_argument("--cpu", metavar="FINQA", help="time only cpu, on a FinQA folder")
    arguments = parser.parse_args()
    quick = arguments.quick
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FINREASON_HOME"] = f"{folder}/run"
        if arguments.cpu:
            time_run_and_rerun("cpu", "90 minutes and 8 GB", "--source", arguments.cpu)
        elif quick == "sample":
            time_run_and_rerun("quick", "6 minutes", "--dataset", "sample")
        elif quick:
            time_run_and_rerun("quick", "15 minutes and 4 GB", "--source", quick)
        else:
            time_run_and_rerun("smoke", "about a minute", "--dataset", "sample")
            os.environ["FINREASON_HOME"] = f"{folder}/up"
            time_up()


if __name__ == "__main__":
    main()
