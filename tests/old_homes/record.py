"""Makes a small home with a little of everything, by a release's own commands.

Run it in that release's checkout. It writes COMMIT.tar.xz and COMMIT.json beside itself:

    PYTHONPATH=. python PATH/TO/tests/old_homes/record.py COMMIT
"""

import json
import os
import runpy
import shutil
import sys
import tarfile
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from safetensors.numpy import load_file, save_file

import finreason
from finreason.cli.app import app
from finreason.core.errors import FinreasonError
from finreason.models import job, profiles
from finreason.models.checkpoint import MANIFEST, open_checkpoint, saving_checkpoint
from finreason.models.metarule import config as metarule
from finreason.models.shipping import ship
from finreason.rules.questions.sample import sample_dataset
from finreason.server.connection import any_server
from finreason.sources.finqa import write_examples

HERE, CHECKOUT = Path(__file__).resolve().parent, Path.cwd()
KEPT = ("source", "warehouse", "datasets", "models")
SALES = "Larch {0} plc\n\n| ($ million) | 2025 | 2024 |\n|---|---|---|\n| Net sales | {1} | 100 |"

# The smallest networks that run. Some of the settings that 26c60b1 lacked are on.
RECIPE = profiles.smoke().model_dump(mode="json")
RECIPE["retriever"] |= {"trees": 3, "leaves": 4}
RECIPE["ranker"] |= {"members": 1, "width": 4, "doubt": 0.5}
RECIPE["ranker_training"] |= {"epochs": 8, "learning_rate": 0.02}
RECIPE["rmmanr"] |= {"width": 8}
RECIPE["rmmanr"]["additions"] |= {"neighbours": True}
NETWORK = {"layers": 1, "width": 8, "heads": 2}


def run(*arguments):
    print(*arguments, flush=True)
    app([*map(str, arguments)], standalone_mode=False)


def shrink_the_recipes():
    job.resolve_recipe = lambda options: profiles.Recipe.model_validate(RECIPE)
    usual, network = metarule.metarule_recipe, metarule.NetworkConfig(**NETWORK)
    metarule.metarule_recipe = lambda *named: usual(*named).model_copy(update={"network": network})


def shrink_the_weights(model):
    """Blanks most of each large table of random numbers, and quantises as a shipped model is."""
    with saving_checkpoint(model, open_checkpoint(model)) as staging:
        shutil.copytree(model, staging, dirs_exist_ok=True, ignore=shutil.ignore_patterns(MANIFEST))
        for path in staging.glob("*/weights.safetensors"):
            weights = load_file(path)
            for table in (own for own in weights.values() if own.size > 10_000):
                table[len(table) // 50 :] = 0
            save_file(weights, path)
    manifest = ship(model, Path("copy")).model_copy(update={"model_id": model.name})
    Path("copy", MANIFEST).write_text(manifest.model_dump_json())
    shutil.rmtree(model)
    Path("copy").rename(model)


def add_dataset(name, reports, *options):
    for number in range(reports):
        Path(f"{number}.md").write_text(SALES.format(number, 100 + 10 * number))
    rows = [
        {"report": f"{number}.md", "question": "What was the change in net sales in 2025?"}
        | {"answer": 10 * number}
        | ({} if options else {"formula": f"{100 + 10 * number} - 100"})
        for number in range(1, reports)
    ]
    Path("questions.json").write_text(json.dumps(rows))
    run("dataset", "add", name, "questions.json", *options)


def ask_a_stand_in():
    with runpy.run_path(CHECKOUT / "tests/prompted/conftest.py")["StandIn"]() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/v1"
        os.environ |= {"OPENAI_BASE_URL": address, "OPENAI_API_KEY": server.key}
        run("evaluate", "--model", "openai:stand-in", "--dataset", "finqa", "--limit", 3)
        server.shutdown()


def fill(home):
    for split, examples in sample_dataset(0, {"train": 60, "dev": 12, "test": 2}).splits.items():
        write_examples(home / "source" / f"{split}.json", examples)
    (home / "source/test.jsonl").write_text(json.dumps({"answer": "<<3*4=12>>"}))
    shutil.copytree(CHECKOUT / "tests/documents/excerpts", "tagged")
    shutil.copy(CHECKOUT / "docs/examples/alder-annual-report.md", "alder.md")

    run("train", "ranker", "--profile", "smoke", "--split", "dev")
    run("models", "promote", "ranker")
    run("train", "ensemble", "--profile", "smoke", "--split", "dev")
    run("train", "metarulegpt", "--profile", "smoke")
    run("train", "concepts", "--source", "tagged")
    run("read", "alder.md", "--store")
    add_dataset("mine", 9)
    add_dataset("mine", 11)
    add_dataset("whole", 9, "--whole-reports")
    ask_a_stand_in()
    with suppress(FinreasonError):  # it compacts, and finds the champion worse than the last
        run("nightly", "--profile", "smoke")
    run("answer", "questions.json")


def observe(home):
    predictions = {}
    for model in sorted((home / "models").glob("[er]*")):
        shrink_the_weights(model)
        run("predict", home / "source/dev.json", "--model", model.name, "--out", "predicted.json")
        rows = json.loads(Path("predicted.json").read_text())
        predictions[model.name] = [" ".join(row["predicted"]) for row in rows]
    views = set(finreason.query("show tables")["name"]) - {"published_results"}
    rows = {view: len(finreason.query(f"from {view}")) for view in sorted(views)}
    return {"recipe": RECIPE, "network": NETWORK, "predictions": predictions, "rows": rows}


def main(commit):
    shrink_the_recipes()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        home = Path(folder, "home")
        os.environ |= {"FINREASON_HOME": str(home), "PREFECT_HOME": str(Path(folder, "prefect"))}
        os.environ |= dict.fromkeys(("FINREASON_FINQA", "FINREASON_GSM8K"), str(home / "source"))
        os.environ["NO_PROXY"] = "127.0.0.1"
        with any_server():
            fill(home)
        (HERE / f"{commit}.json").write_text(json.dumps(observe(home), indent=0) + "\n")
        with tarfile.open(HERE / f"{commit}.tar.xz", "w:xz", preset=9) as archive:
            for part in KEPT:
                archive.add(home / part, part)


if __name__ == "__main__":
    main(sys.argv[1])
