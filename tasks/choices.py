"""Refuses a mistyped choice before any work is done."""

from finreason.core.errors import InputError
from finreason.core.example import names_in
from finreason.core.files import user_path
from finreason.core.settings import home
from finreason.models.profiles import TrainingOptions
from finreason.registry.datasets import load_dataset
from finreason.registry.starting import check_filings_choices, is_for_the_finder, is_own_dataset
from finreason.tasks.stage import is_deployed


def check_choices(
    options: TrainingOptions, dataset: str, source: str, may_train_finder: bool = False
) -> None:
    _check_encoder(options.encoder)
    if may_train_finder and is_for_the_finder(dataset):
        if source:
            raise InputError(f"--source says where FinQA is, so it cannot go with {dataset}.")
        check_filings_choices(dataset, options.start_from)
        return
    if source and "://" not in source and not (home() / user_path(source)).is_dir():
        raise InputError(f"{source} is not a folder. Set --source to a folder or URL with data.")
    for name in filter(is_own_dataset, names_in(dataset) or [dataset]):
        load_dataset(name)
    if not is_deployed() and (options.device not in ("auto", "cpu") or options.processes > 1):
        from finreason.core.context import run_context
        from finreason.models.training.devices import resolve_device

        with run_context(device=options.device):
            resolve_device(options.processes)


def _check_encoder(encoder: str) -> None:
    path = user_path(encoder)
    is_path = encoder.startswith(("/", ".", "~")) or encoder.count("/") > 1 or "\\" in encoder
    if not encoder or (path / "config.json").is_file() or not (is_path or path.exists()):
        return
    cause = "has no config.json" if path.is_dir() else "is not a folder"
    raise InputError(
        f"The encoder {encoder} {cause}. Set --encoder to the folder that holds an "
        "encoder's config.json or to a Hugging Face name, or leave it out."
    )
