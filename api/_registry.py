"""The stored models, and which of them are the champions. Imports neither torch nor Prefect.

Checkpoints are folders in the home; the warehouse's `promotions` say who is champion.
"""

import shutil
from pathlib import Path
from typing import Literal

import finreason.models
from finreason.core.errors import CheckpointError, InputError
from finreason.core.settings import models_folder
from finreason.models.checkpoint import MANIFEST, Manifest, read_manifest
from finreason.warehouse.reader import fetch

Kind = Literal["finqa", "arithmetic"]

CHAMPION = "champion"
ROLLBACK = "rollback"  # as a promotion's reason, it undoes the promotions since that model's own

_SHIPPED = Path(finreason.models.__file__).parent / "metarule" / "shipped"
_ARITHMETIC_SYSTEMS = ("metarule", "whole_sum")
_PURPOSES: dict[Kind, str] = {"finqa": "questions about reports", "arithmetic": "arithmetic"}


def kind_of(manifest: Manifest) -> Kind:
    return "arithmetic" if manifest.system.startswith(_ARITHMETIC_SYSTEMS) else "finqa"


def find_model(name: str | None, kind: Kind) -> Path:
    """The folder of a model id, a system's newest model, a checkpoint's path, or the champion."""
    if not name or name == CHAMPION:
        return _find_champion(kind)
    folder = find_any_model(name)
    if kind_of(read_manifest(folder)) != kind:
        raise InputError(
            f"{name} is not a model for {_PURPOSES[kind]}. `finreason models` lists the models."
        )
    return folder


def find_any_model(name: str) -> Path:
    """As `find_model`, for a model of either kind. The champion is the one for questions."""
    if not name or name == CHAMPION:
        return _find_champion("finqa")
    # By folder first, so that a model with a damaged manifest is reported as damaged.
    if name in _stored_ids():
        return models_folder() / name
    for folder, manifest in stored_models().items():
        if name in (manifest.model_id, manifest.system):
            return folder
    if (Path(name).expanduser() / MANIFEST).is_file():
        return Path(name).expanduser().resolve()
    raise InputError(
        f"There is no model or checkpoint folder called {name!r}. `finreason models` lists them."
    )


def stored_models() -> dict[Path, Manifest]:
    """Every checkpoint with a readable manifest: the newest first, and the shipped one last."""
    trained = _readable([models_folder() / model_id for model_id in _stored_ids()])
    newest_first = sorted(trained.items(), key=lambda item: item[1].created_at, reverse=True)
    return dict(newest_first) | _readable([_SHIPPED])


def succession(kind: Kind) -> list[str]:
    """The ids that rollbacks would go back through, ending with the champion's."""
    line: list[str] = []
    for row in fetch("select model_id, reason from promotions where kind = ?", [kind]):
        if row["reason"] == ROLLBACK:
            del line[-1:]
            while line and line[-1] != row["model_id"]:
                line.pop()
        if line[-1:] != [row["model_id"]]:
            line.append(row["model_id"])
    return line


def champion_id(kind: Kind) -> str | None:
    """Until an arithmetic model is promoted, the shipped one is that kind's champion."""
    if line := succession(kind):
        return line[-1]
    return shipped_id() if kind == "arithmetic" else None


def shipped_id() -> str:
    return read_manifest(_SHIPPED).model_id


def prunable_models(keep: int) -> list[Path]:
    """All but the champions, the model before each, and each kind's `keep` newest others."""
    models = stored_models()
    prunable = []
    for kind in _PURPOSES:
        protected = succession(kind)[-2:]
        others = [
            folder
            for folder, manifest in models.items()
            if kind_of(manifest) == kind and folder != _SHIPPED and folder.name not in protected
        ]
        prunable += others[keep:]
    return prunable


def delete_model(folder: Path) -> None:
    """Hidden first, so that an interrupted deletion leaves no half of a checkpoint in view."""
    hidden = folder.with_name(f".{folder.name}.pruned")
    shutil.rmtree(hidden, ignore_errors=True)
    shutil.rmtree(folder.rename(hidden))


def _find_champion(kind: Kind) -> Path:
    model_id = champion_id(kind)
    if model_id is None:
        advice = (
            "Choose one with `finreason models promote MODEL`."
            if any(kind_of(manifest) == kind for manifest in stored_models().values())
            else "Train one with `finreason run`."
        )
        raise InputError(f"There is no champion model yet. {advice}")
    if model_id in _stored_ids():
        return models_folder() / model_id
    if kind == "arithmetic" and model_id == shipped_id():
        return _SHIPPED
    raise CheckpointError(
        f"The champion's checkpoint, {models_folder() / model_id}, is missing. "
        "Restore it, or run `finreason models rollback`."
    )


def _stored_ids() -> list[str]:
    return [folder.name for folder in models_folder().glob("[!.]*") if folder.is_dir()]


def _readable(folders: list[Path]) -> dict[Path, Manifest]:
    manifests = {}
    for folder in folders:
        try:
            manifests[folder] = read_manifest(folder)
        except CheckpointError:
            continue  # one damaged model must not hide the others; using it reports the damage
    return manifests
