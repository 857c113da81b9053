"""Time to a full certificate, by seed: python benchmarks/arithmetic_training.py [SEED ...]"""

import argparse
import os
import tempfile
import time

from finreason.core.context import run_context
from finreason.stages.data.synthesis import synthesized
from finreason.stages.evaluation.arithmetic import train_metarule
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import record_run

_CERTIFICATE = """
    select system, sum(correct) as correct, sum(windows) as windows, min(min_margin) as margin
    from certificates where model_id = ? group by system
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="*", type=int, default=range(5))
    seeds = parser.parse_args().seeds
    with tempfile.TemporaryDirectory() as home:
        os.environ["FINREASON_HOME"] = home
        synthesized()
        for seed in seeds:
            started = time.perf_counter()
            with record_run("train-metarule") as run, run_context(device="cpu"):
                model_id = train_metarule(run, "quick", seed)
            seconds = time.perf_counter() - started
            (row,) = fetch(_CERTIFICATE, [model_id])
            print(
                f"Seed {seed}: {row['system']} in {seconds:.0f} s, {row['correct']:,} of "
                f"{row['windows']:,} windows, smallest margin {row['margin']:.1f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
