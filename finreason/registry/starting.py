"""Which model a training starts from, if any."""

import logging
from collections.abc import Sequence

from finreason.core.errors import InputError
from finreason.core.example import names_in
from finreason.core.report_example import OUR_REPORT_DATASETS
from finreason.models.checkpoint import Manifest, read_manifest
from finreason.models.families import Kind, family_of, pipeline_variants, variant_names
from finreason.models.job import tunable_variants
from finreason.models.profiles import TrainingOptions
from finreason.registry.datasets import is_built_in, is_of_whole_reports, load_report_dataset
from finreason.registry.models import find_model, stored_models, succession

logger = logging.getLogger(__name__)


def with_start(options: TrainingOptions, dataset: str) -> TrainingOptions:
    """With `start_from` naming the model to fine-tune, or empty."""
    return _planned([options], dataset)[0]


def pipeline_plan(
    options: TrainingOptions, dataset: str, further: Sequence[str] = ()
) -> list[TrainingOptions]:
    """What the pipeline trains, each after its parts: fine-tuning, only the base's systems."""
    variants = pipeline_variants(options.profile)
    if options.start_from not in ("", "scratch"):
        variants = tunable_variants(read_manifest(find_model(options.start_from, "finqa")))
    plan = _planned([options.model_copy(update={"variant": name}) for name in variants], dataset)
    known = variant_names("finqa")
    if unknown := [name for name in further if name not in known]:
        raise InputError(f"There is no variant {unknown[0]!r}. Choose from: {', '.join(known)}.")
    wanted = [part for name in further for part in (*family_of(name).parts, name)]
    added = [name for name in dict.fromkeys(wanted) if name not in {own.variant for own in plan}]
    # No base has their shape, so the further variants start from nothing.
    return plan + [options.model_copy(update={"variant": n, "start_from": ""}) for n in added]


def is_own_dataset(name: str) -> bool:
    """Of several, whether any is."""
    return not all(own == "auto" or is_built_in(own) for own in names_in(name) or [name])


def is_for_the_finder(name: str) -> bool:
    """Whether it names questions on whole reports."""
    names = names_in(name)
    whole = [
        own
        for own in names
        if own in OUR_REPORT_DATASETS or (is_own_dataset(own) and is_of_whole_reports(own))
    ]
    if whole and len(names) > 1:
        raise InputError(f"{whole[0]} is a dataset of whole reports. Name it by itself.")
    return bool(whole)


def check_filings_choices(dataset: str, start_from: str) -> None:
    """Before any long work."""
    if dataset not in OUR_REPORT_DATASETS:
        load_report_dataset(dataset)
    if start_from not in ("", "scratch"):
        find_model(start_from, "filings")


def _planned(plan: list[TrainingOptions], dataset: str) -> list[TrainingOptions]:
    """The plan's steps differ only in variant. Own data starts from the champion, if it fits."""
    first = plan[0]
    start = "" if first.start_from == "scratch" else first.start_from
    if not first.start_from and is_own_dataset(dataset):
        base = champion_before(dataset, "finqa")
        if base and (fitting := [options for options in plan if _fits(base, options)]):
            logger.info("Fine-tuning %s. `--start-from scratch` would not.", base.model_id)
            plan, start = fitting, base.model_id
        else:
            logger.info("No champion has this system and shape: training from scratch.")
    return [options.model_copy(update={"start_from": start}) for options in plan]


def champion_before(dataset: str, kind: Kind) -> Manifest | None:
    """Not one that this dataset made, or each rerun would fine-tune the last one's result."""
    stored = {manifest.model_id: manifest for manifest in stored_models().values()}
    champions = [stored[model_id] for model_id in succession(kind) if model_id in stored]
    return next((model for model in reversed(champions) if model.dataset != dataset), None)


def _fits(base: Manifest, options: TrainingOptions) -> bool:
    is_good_enough = base.profile != "smoke" or options.profile == "smoke"
    return options.variant in tunable_variants(base) and is_good_enough and not options.sets_shape
