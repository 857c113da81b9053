"""Records what a release offers and stores. Run it with that release installed:

python tests/release_1/record.py FOLDER
"""

import inspect
import json
import os
import pkgutil
import shutil
import sys
import tarfile
import tempfile
from dataclasses import fields
from pathlib import Path
from typing import get_args

import typer
import yaml

import finreason
from finreason.cli.app import app


def _commands(command, path):
    yield path
    for parameter in command.params:
        is_option = parameter.param_type_name == "option"
        for name in (parameter.opts + parameter.secondary_opts) if is_option else ["ARGUMENT"]:
            yield f"{path} {name}"
            choices = get_args(parameter.type_descriptor.annotation) if is_option else ()
            yield from (f"{path} {name} {choice}" for choice in choices if isinstance(choice, str))
    for name, child in getattr(command, "commands", {}).items():
        yield from _commands(child, f"{path} {name}")


def _deployments():
    definition = yaml.safe_load(Path(finreason.__file__).with_name("prefect.yaml").read_text())
    for entry in definition["deployments"]:
        flow = pkgutil.resolve_name(entry["entrypoint"])
        for name, parameter in inspect.signature(flow.fn).parameters.items():
            yield f"{flow.name}/{entry['name']} {name}"
            for field in getattr(parameter.annotation, "model_fields", ()):
                yield f"{flow.name}/{entry['name']} {name}.{field}"


def _python():
    reasoner = finreason.Reasoner
    yield from finreason.__all__
    for function in (reasoner.load, reasoner.ask, finreason.calculate, finreason.query):
        for place, (name, own) in enumerate(inspect.signature(function).parameters.items()):
            position = "keyword" if own.kind == own.KEYWORD_ONLY else place
            yield f"{function.__qualname__} {name} {position}"
    answer = inspect.signature(reasoner.ask).return_annotation
    yield from (f"Answer.{field.name}" for field in fields(answer))


def public_names():
    columns = finreason.query(
        "select table_name || '.' || column_name || ' ' || data_type as name"
        " from information_schema.columns where table_schema = 'main'"
    )
    return {
        "commands": sorted(set(_commands(typer.main.get_command(app), "finreason"))),
        "deployments": sorted(_deployments()),
        "python": sorted(_python()),
        "views": sorted(columns["name"]),
    }


def run(*arguments):
    app([*map(str, arguments)], standalone_mode=False)


def predictions(model, questions, folder):
    run("predict", questions, "--model", model, "--out", folder / "predicted.json")
    return [
        " ".join(row["predicted"]) for row in json.loads((folder / "predicted.json").read_text())
    ]


def _shrink(model, copy):
    """Stores the weights as the release stores those that it ships."""
    from finreason.models.checkpoint import MANIFEST
    from finreason.models.shipping import ship

    manifest = ship(model, copy).model_copy(update={"model_id": model.name})
    (copy / MANIFEST).write_text(manifest.model_dump_json())
    shutil.rmtree(model)
    copy.rename(model)


def main(out):
    from finreason.rules.questions.sample import sample_dataset
    from finreason.warehouse.sources.finqa import write_examples

    with tempfile.TemporaryDirectory() as name:
        folder, home = Path(name), Path(name, "home")
        os.environ |= {"FINREASON_HOME": str(home), "PREFECT_HOME": str(folder / "prefect")}
        for split, examples in sample_dataset(
            0, {"train": 60, "dev": 12, "test": 6}
        ).splits.items():
            write_examples(home / "source" / f"{split}.json", examples)
        source = ["--profile", "smoke", "--source", home / "source"]
        for command in (["run", *source], ["train", "ensemble", *source]):
            os.spawnv(os.P_WAIT, sys.executable, [sys.executable, __file__, *map(str, command)])
        for model in sorted((home / "models").glob("[er]*")):
            _shrink(model, folder / "copy")
        dev = home / "source" / "dev.json"
        views = finreason.query("show tables")["name"]
        record = {
            "names": public_names(),
            "predictions": {
                model.name: predictions(model.name, dev, folder)
                for model in sorted((home / "models").iterdir())
                if not model.name.startswith((".", "metarule"))
            },
            "rows": {view: len(finreason.query(f"from {view}")) for view in views},
        }
        (out / "record.json").write_text(json.dumps(record, indent=0) + "\n")
        with tarfile.open(out / "home.tar.xz", "w:xz") as archive:
            # MetaRuleGPT's weights are large, and the package holds the release's own.
            for part in (
                "source",
                "warehouse",
                "datasets",
                *(f"models/{m}" for m in record["predictions"]),
            ):
                archive.add(home / part, part)


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else run(*sys.argv[1:])
