"""Trains MetaRuleGPT or a control, and certifies the result."""

from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

import torch

from finreason.models.checkpoint import Manifest
from finreason.models.metarule.certificate import Certificate, FamilyCheck
from finreason.models.metarule.config import CERTIFIED, MetaRuleRecipe
from finreason.models.metarule.rule_objective import RuleObjective, held_out_windows
from finreason.models.metarule.storage import StoredModel, rewriter, weights_hash
from finreason.models.metarule.transformer import ByteTransformer, encode
from finreason.models.metarule.whole_sums import WholeSumObjective
from finreason.models.training.loop import Objective, train
from finreason.rules.arithmetic.records import Record, rule_records
from finreason.rules.arithmetic.refeed import RefeedFormatter
from finreason.rules.arithmetic.verigate import RULE_SET
from finreason.rules.arithmetic.worked_steps import WORKED, all_records


def train_network(manifest: Manifest, rules: Sequence[Record], state_folder: Path) -> StoredModel:
    """The manifest's system becomes `metarulegpt` only if the certificate allows it."""
    recipe, seed = MetaRuleRecipe(**manifest.config), manifest.seed
    torch.manual_seed(seed)
    network = ByteTransformer(recipe.network)
    held_out = held_out_windows(rules, recipe.held_out_share, seed)
    objective: Objective[ByteTransformer] = (
        WholeSumObjective(recipe, seed)
        if recipe.whole_sum_digits
        else RuleObjective([r for r in rules if r.window not in held_out], recipe, seed)
    )
    manifest.curve = train(
        network,
        objective,
        recipe.training,
        seed=seed,
        state_folder=state_folder,
        activity=f"Training {manifest.model_id}",
    )
    network.cpu()
    certificate = None if recipe.whole_sum_digits else certify(network, held_out)
    if certificate and not certificate.objection(certificate.weights_hash):
        manifest.system = CERTIFIED
    manifest.metrics = {
        "parameters": sum(parameter.numel() for parameter in network.parameters()),
        "training_seconds": manifest.curve[-1].seconds,
    }
    return StoredModel(manifest, network, certificate)


def certify(network: ByteTransformer, held_out: Collection[str] = ()) -> Certificate:
    """Check every window. One counts as right only if decoding it, as inference does, agrees."""
    records = rule_records()
    margins = network.margins(**encode((r.window, r.output) for r in records)).tolist()
    promising = [r.window for r, margin in zip(records, margins, strict=True) if margin > 0]
    decoded = dict(zip(promising, rewriter(network)(promising), strict=True))
    groups: dict[tuple[str, bool], list[tuple[bool, float]]] = {}
    for (family, window, output), margin in zip(records, margins, strict=True):
        outcome = (decoded.get(window) == output, margin)
        groups.setdefault((family, window in held_out), []).append(outcome)
    checks = [
        FamilyCheck(
            family=family,
            held_out=is_held_out,
            windows=len(outcomes),
            correct=sum(is_right for is_right, _ in outcomes),
            min_margin=round(min(margin for _, margin in outcomes), 3),
        )
        for (family, is_held_out), outcomes in sorted(groups.items())
    ]
    if all(check.correct == check.windows for check in checks):
        checks += _check_worked_steps(network, round(min(margins), 3))
    return Certificate(rule_set=RULE_SET, weights_hash=weights_hash(network), checks=checks)


def _check_worked_steps(network: ByteTransformer, margin: float) -> list[FamilyCheck]:
    steps = [record for record in all_records() if record.family.startswith(WORKED)]
    results = RefeedFormatter(rewriter(network)).run_all(step.window for step in steps)
    right = Counter(
        own.family for own, got in zip(steps, results, strict=True) if got == own.output
    )
    return [
        FamilyCheck(family=name, held_out=False, windows=n, correct=right[name], min_margin=margin)
        for name, n in sorted(Counter(step.family for step in steps).items())
    ]
