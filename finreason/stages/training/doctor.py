"""What `doctor` checks. Only the machine's checks are needed on a bare GPU host."""

import logging
import uuid
from collections.abc import Iterator

import torch

from finreason.core.errors import FinreasonError, UnavailableError
from finreason.core.settings import home, source_setting, store_setting
from finreason.models.profiles import ProfileName
from finreason.models.training.devices import resolve_device
from finreason.models.trial.machine import MachineCheck, check_machine
from finreason.models.trial.speed import Speed, time_profile
from finreason.rules.questions.sample import sample_dataset
from finreason.sources.finqa import OFFICIAL_COUNTS, fetch_finqa, read_examples
from finreason.sources.store import Store

_TIMED_QUESTIONS = 640

logger = logging.getLogger(__name__)


def all_checks() -> Iterator[MachineCheck]:
    yield from check_machine()
    for subject, check in (("store", _store), ("warehouse", _warehouse)):
        try:
            yield MachineCheck(subject, "ok", check())
        except FinreasonError as error:
            yield MachineCheck(subject, "failed", str(error))


def _store() -> str:
    if not store_setting():
        return "FINREASON_STORE is not set, so workers need the server's home folder"
    store, key = Store(), f"doctor/{uuid.uuid4().hex}"
    store.write(key, key.encode())
    found = store.read(key)
    store.delete(key)
    if found != key.encode():
        raise FinreasonError(f"{store.url} did not give back what was written to it.")
    return f"{store.url} can be written, read and deleted from"


def _warehouse() -> str:
    if not (home() / "warehouse").exists():
        return "none here yet"
    from finreason.warehouse.integrity import verify_warehouse

    return f"all {verify_warehouse():,} Parquet parts match their hashes"


def training_speeds(source: str) -> tuple[str, list[Speed]]:
    """Which questions were timed, and the speed of each profile that suits the device."""
    try:
        dev = fetch_finqa(source or source_setting("finqa"), ["dev"])["dev"]
        questions, examples = "FinQA's dev questions", read_examples(dev)
    except UnavailableError:
        questions = "synthetic questions, which are shorter than FinQA's"
        examples = list(sample_dataset(0, {"train": 0, "dev": 200, "test": 0}).splits["dev"])
    device = torch.device(resolve_device())
    profiles: list[ProfileName] = ["gpu", "paper"] if device.type == "cuda" else ["quick", "cpu"]
    speeds = []
    for profile in profiles:
        logger.info("Timing the %s profile.", profile)
        try:
            size = OFFICIAL_COUNTS["train"]
            speeds.append(time_profile(profile, examples[:_TIMED_QUESTIONS], device, size))
        except UnavailableError as error:
            logger.warning("%s", error)
    return questions, speeds
