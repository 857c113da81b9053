"""The stored models, and which of them are the champions. Imports neither torch nor Prefect.

Checkpoints are folders in the home; the warehouse's `promotions` say who is champion.
"""

import logging
import shutil
from pathlib import Path

from finreason.core.errors import CheckpointError, InputError
from finreason.core.files import user_path
from finreason.core.report_example import OUR_REPORT_DATASETS
from finreason.core.settings import models_folder
from finreason.models.checkpoint import MANIFEST, Manifest, read_manifest
from finreason.models.families import SHIPPED, Kind, kind_of_system, variant_names
from finreason.models.metarule.migration import on_current_rules

logger = logging.getLogger(__name__)

CHAMPION = "champion"
ROLLBACK = "rollback"  # as a promotion's reason, it undoes the promotions since that model's own

_FORMERLY_SHIPPED: dict[str, Kind] = {"ranker-shipped-d82c37": "finqa"}

_PURPOSES: dict[Kind, str] = {
    "finqa": "questions about reports",
    "arithmetic": "arithmetic",
    "concepts": "reading statements",
    "filings": "finding figures in filings",
}


def kind_of(manifest: Manifest) -> Kind:
    return kind_of_system(manifest.system)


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


def find_answering_model(name: str | None) -> Path:
    """Of a model that is scored on questions: a finder, or else one for FinQA's."""
    folder = find_any_model(name or CHAMPION)
    return folder if kind_of(read_manifest(folder)) == "filings" else find_model(name, "finqa")


def find_arithmetic_model(name: str | None) -> Path:
    """The folder of the network that runs for this model."""
    return on_current_rules(find_model(name, "arithmetic"), SHIPPED["arithmetic"])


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
    if (user_path(name) / MANIFEST).is_file():
        return user_path(name).resolve()
    if (successor := current_id(name)) != name:
        logger.warning("%s came with an earlier release. Using %s instead.", name, successor)
        return find_any_model(successor)
    if name in variant_names():
        raise InputError(f"No {name} model is stored yet. Run `finreason train {name}`.")
    raise InputError(
        f"There is no model or checkpoint folder called {name!r}. "
        "Give champion, a system such as ranker, or an id that `finreason models` lists."
    )


def stored_models() -> dict[Path, Manifest]:
    """Every checkpoint with a readable manifest: the newest first, and the shipped ones last."""
    trained = _readable([models_folder() / model_id for model_id in _stored_ids()])
    newest_first = sorted(trained.items(), key=lambda item: item[1].created_at, reverse=True)
    return dict(newest_first) | _readable([*SHIPPED.values()])


def damaged_ids() -> list[str]:
    """The folders that `stored_models` leaves out, because their manifests cannot be read."""
    readable = stored_models()
    return sorted(name for name in _stored_ids() if models_folder() / name not in readable)


def succession(kind: Kind) -> list[str]:
    """The ids that rollbacks would go back through, from the shipped model's to the champion's."""
    shipped = read_manifest(SHIPPED[kind]).model_id
    line = [shipped]
    systems = tuple(variant_names(kind)) if kind in ("concepts", "filings") else ()
    if systems and not any(name.startswith(systems) for name in _stored_ids()):
        return line  # without opening the warehouse, which reading a report need not wait for
    from finreason.warehouse.reader import fetch

    for row in fetch("select model_id, reason from promotions where kind = ?", [kind]):
        # After an upgrade, this release's shipped model stands in for one that it lacks.
        model_id = shipped if is_shipped(row["model_id"]) else row["model_id"]
        if row["reason"] == ROLLBACK:
            del line[-1:]
            while line and line[-1] != model_id:
                line.pop()
        if line[-1:] != [model_id]:
            line.append(model_id)
    return line


def champion_id(kind: Kind) -> str:
    return succession(kind)[-1]


def kind_scored_on(dataset: str) -> Kind:
    """Whose results a dataset's are, unless a model is named."""
    return "filings" if dataset in OUR_REPORT_DATASETS else "finqa"


def models_behind_ask(**chosen: str) -> str:
    """The id of every model that an answer on a filing depends on: these, or else the champions."""
    kinds: tuple[Kind, ...] = ("filings", "concepts", "finqa")
    return ", ".join(chosen.get(kind) or champion_id(kind) for kind in kinds)


def is_shipped(model_id: str) -> bool:
    return "-shipped-" in model_id


def current_id(model_id: str) -> str:
    """This release's shipped model stands in for an earlier release's."""
    kind = _FORMERLY_SHIPPED.get(model_id)
    return read_manifest(SHIPPED[kind]).model_id if kind else model_id


def prunable_models(keep: int) -> list[Path]:
    """All but the champions, the model before each, and each kind's `keep` newest others."""
    models = stored_models()
    prunable = []
    for kind in _PURPOSES:
        protected = succession(kind)[-2:]
        others = [
            folder
            for folder, manifest in models.items()
            if kind_of(manifest) == kind
            and not is_shipped(manifest.model_id)
            and folder.name not in protected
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
    if is_shipped(model_id):
        return SHIPPED[kind]
    if model_id in _stored_ids():
        return models_folder() / model_id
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
