"""The shipped weights are certified afresh here, and so on every CI run."""

from collections import Counter

import pytest
import torch

from finreason.core.errors import CheckpointError
from finreason.core.files import content_hash
from finreason.models.metarule.storage import WEIGHTS, load_model, save_model
from finreason.models.metarule.training import certify
from finreason.registry.models import find_model
from finreason.rules.arithmetic.records import rule_records
from finreason.rules.arithmetic.worked_steps import all_records


@pytest.fixture
def shipped():
    return load_model(find_model(None, "arithmetic"))


def test_the_shipped_weights_get_every_window_right(shipped):
    fresh = certify(shipped.network)
    assert fresh.objection(shipped.manifest.files[WEIGHTS]) is None
    assert {check.family: check.correct for check in fresh.checks} == Counter(
        record.family for record in all_records()
    )
    assert [check.min_margin for check in fresh.checks] == pytest.approx(
        [check.min_margin for check in shipped.certificate.checks], abs=0.01
    )
    assert shipped.manifest.data_hash == content_hash(list(rule_records())), (
        "Raise RULE_SET and ship new weights."
    )
    assert (find_model(None, "arithmetic") / WEIGHTS).stat().st_size < 2_000_000


def test_a_certificate_does_not_cover_other_weights(shipped, tmp_path):
    with torch.no_grad():
        shipped.network.bytes.weight[ord("7")] += 0.01
    save_model(tmp_path / "changed", shipped)
    with pytest.raises(CheckpointError, match="for other weights"):
        load_model(tmp_path / "changed").require_certified()


@pytest.mark.parametrize(
    ("change", "objection"),
    [
        ({"correct": 241}, "1 of the 20,000 windows wrong"),
        ({"min_margin": 0.2}, "margin is 0.20"),
        ({"held_out": True}, "a control"),
    ],
)
def test_one_weak_family_voids_the_certificate(shipped, change, objection):
    checks = shipped.certificate.checks
    checks[0] = checks[0].model_copy(update=change)
    with pytest.raises(CheckpointError, match=objection):
        shipped.require_certified()


def test_a_certificate_for_other_rules_is_void(shipped):
    shipped.certificate.rule_set += 1
    with pytest.raises(CheckpointError, match="another release's rules"):
        shipped.require_certified()
