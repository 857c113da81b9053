"""Brings a server up to date with prefect.yaml, and changes nothing that already is."""

import pkgutil
import subprocess
import sys
import tempfile
from datetime import timedelta
from pathlib import Path
from typing import Any

import yaml
from prefect import Flow, get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.client.schemas.objects import StateType
from prefect.events.actions import ChangeFlowRunState
from prefect.events.schemas.automations import AutomationCore, EventTrigger, Posture
from prefect.events.schemas.events import ResourceSpecification
from prefect.exceptions import ObjectNotFound
from prefect.flows import load_flow_from_entrypoint
from prefect.workers.process import ProcessWorker

import finreason
from finreason.core.errors import FinreasonError, InputError
from finreason.core.files import content_hash
from finreason.core.settings import home, store_setting
from finreason.server.connection import HEARTBEAT_SECONDS
from finreason.sources.store import Store
from finreason.tasks.flow_runs import PAUSED_EVENT
from finreason.tasks.outages import HEARTBEATS_STOPPED

_CRASH_AUTOMATION = "finreason: mark silent runs as crashed"


def read_definition() -> dict[str, Any]:
    path = Path(finreason.__file__).with_name("prefect.yaml")
    definition: dict[str, Any] = yaml.safe_load(path.read_text("utf-8"))
    if store_setting():  # whatever uses the warehouse stays beside it
        for entry in definition["deployments"]:
            if entry["name"] != "train-from-store":
                entry["work_pool"] = {"name": "cpu"}
    return definition


def create_pools(names: list[str]) -> None:
    template = ProcessWorker.get_default_base_job_template()
    with get_client(sync_client=True) as client:
        existing = {pool.name for pool in client.read_work_pools()}
        for name in set(names) - existing:
            pool = WorkPoolCreate(name=name, type="process", base_job_template=template)
            client.create_work_pool(pool)


def has_worker(pool: str, name: str) -> bool:
    with get_client(sync_client=True) as client:
        return any(worker.name == name for worker in client.read_workers_for_work_pool(pool))


def mark_home() -> None:
    """Leave the id of the server's `gpu` pool in the home and the store, for `check_worker`."""
    (home() / _mark()).touch()
    if store_setting():
        Store().write(_mark(), b"")


def check_worker(pool: str) -> None:
    """A worker with another home or store would train models that nothing else can see."""
    try:
        mark = _mark()
        with get_client(sync_client=True) as client:
            server_has_store = client.read_deployment_by_name("train/train").work_pool_name == "cpu"
    except ObjectNotFound:
        raise InputError(
            "That server has no finreason pools. Start it with `finreason up`."
        ) from None
    if server_has_store and not (store_setting() and Store().has(mark)):
        raise InputError("That server has a store. Set FINREASON_STORE to the same one here.")
    if store_setting() and not server_has_store:
        raise InputError("That server has no store. Set FINREASON_STORE there, or unset it here.")
    if not (server_has_store and pool == "gpu") and not (home() / mark).exists():
        raise InputError(
            f"{home()} is not the home folder of that server. Mount that folder on this machine "
            "and set FINREASON_HOME to it. A gpu worker can use FINREASON_STORE instead."
        )


def _mark() -> str:
    with get_client(sync_client=True) as client:
        return f".server-{client.read_work_pool('gpu').id}"


def create_crash_automation() -> None:
    """A run whose worker dies with it would otherwise stay Running for ever."""
    signs_of_life = ("heartbeat", "Completed", "Failed", "Cancelled", "Crashed", "Suspended")
    silence = EventTrigger(
        match=ResourceSpecification({"prefect.resource.id": "prefect.flow-run.*"}),
        after={"prefect.flow-run.Pending", "prefect.flow-run.heartbeat"},
        expect={f"prefect.flow-run.{sign}" for sign in signs_of_life} | {PAUSED_EVENT},
        for_each={"prefect.resource.id"},
        posture=Posture.Proactive,
        within=timedelta(seconds=3 * HEARTBEAT_SECONDS),
    )
    crash = ChangeFlowRunState(
        name="Crashed",
        state=StateType.CRASHED,
        force=False,  # never overrules a run that has ended
        message=HEARTBEATS_STOPPED,
    )
    with get_client(sync_client=True) as client:
        existing = client.read_automations_by_name(_CRASH_AUTOMATION)
        if not existing:
            client.create_automation(
                AutomationCore(name=_CRASH_AUTOMATION, trigger=silence, actions=[crash])
            )
        for own in existing:  # whatever else was changed in the UI stands
            if isinstance(own.trigger, EventTrigger) and silence.expect - own.trigger.expect:
                own.trigger.expect |= silence.expect
                kept = own.model_dump(include=set(AutomationCore.model_fields))
                client.update_automation(own.id, AutomationCore.model_validate(kept))


def deploy() -> None:
    definition = read_definition()
    with get_client(sync_client=True) as client:
        _delete_obsolete(client)
        updates = [_update(client, entry) for entry in definition["deployments"]]
    if not any(updates):
        return
    with tempfile.TemporaryDirectory() as folder:
        changed = definition | {"deployments": [update for update in updates if update]}
        Path(folder, "prefect.yaml").write_text(yaml.safe_dump(changed), encoding="utf-8")
        command = [sys.executable, "-m", "prefect", "--no-prompt", "deploy", "--all"]
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if result.returncode:
        raise FinreasonError(f"Prefect refused prefect.yaml:\n{result.stdout}{result.stderr}")


def _delete_obsolete(client: SyncPrefectClient) -> None:
    """Those whose flow this version lacks: they could only crash."""
    for deployment in client.read_deployments():
        if (entrypoint := deployment.entrypoint or "").startswith("finreason.flows."):
            try:
                pkgutil.resolve_name(entrypoint)
            except (AttributeError, ImportError):
                client.delete_deployment(deployment.id)


def _update(client: SyncPrefectClient, entry: dict[str, Any]) -> dict[str, Any] | None:
    """The entry to deploy, keeping the schedules that the server has; None if it is current."""
    flow: Flow[..., Any] = load_flow_from_entrypoint(entry["entrypoint"])
    version = content_hash(entry, flow.description, flow.parameters.model_dump(mode="json"))[:12]
    try:
        existing = client.read_deployment_by_name(f"{flow.name}/{entry['name']}")
    except ObjectNotFound:
        return entry | {"version": version}
    if existing.version == version:
        return None
    schedules = [
        kept.schedule.model_dump(mode="json", exclude_none=True)
        | kept.model_dump(mode="json", include={"active", "slug", "parameters"}, exclude_none=True)
        for kept in existing.schedules
    ]
    return entry | {"version": version, "schedules": schedules, "paused": existing.paused}
