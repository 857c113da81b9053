"""A MetaRuleGPT checkpoint: the weights, and the certificate that names their hash."""

import hashlib
from functools import partial
from pathlib import Path
from typing import NamedTuple

import safetensors.torch

from finreason.core.errors import CheckpointError
from finreason.models.checkpoint import Manifest, open_checkpoint, saving_checkpoint
from finreason.models.metarule.certificate import CERTIFICATE, WEIGHTS, Certificate
from finreason.models.metarule.config import NetworkConfig
from finreason.models.metarule.transformer import ByteTransformer
from finreason.rules.arithmetic.refeed import Rewriter

MAX_REWRITE_BYTES = 60


class StoredModel(NamedTuple):
    manifest: Manifest
    network: ByteTransformer
    certificate: Certificate | None  # the whole-sum control knows no windows, and has none

    @property
    def rewrite(self) -> Rewriter:
        return rewriter(self.network)

    def require_certified(self) -> None:
        objection = (
            self.certificate.objection(self.manifest.files[WEIGHTS])
            if self.certificate
            else "it has no certificate"
        )
        if objection:
            raise CheckpointError(
                f"{self.manifest.model_id} is not certified: {objection}. Use another model, "
                "or train one with the quick profile."
            )


def rewriter(network: ByteTransformer) -> Rewriter:
    return partial(network.complete, max_bytes=MAX_REWRITE_BYTES)


def weights_hash(network: ByteTransformer) -> str:
    """The SHA-256 that the file of these weights has."""
    return hashlib.sha256(_serialised(network)).hexdigest()


def save_model(folder: Path, model: StoredModel) -> None:
    with saving_checkpoint(folder, model.manifest) as staging:
        (staging / WEIGHTS).write_bytes(_serialised(model.network))
        if model.certificate:
            (staging / CERTIFICATE).write_text(model.certificate.model_dump_json(indent=2) + "\n")


def load_model(folder: Path) -> StoredModel:
    """On the CPU, where a network this small answers soonest."""
    manifest = open_checkpoint(folder)
    network = ByteTransformer(NetworkConfig(**manifest.config["network"]))
    network.load_state_dict(safetensors.torch.load_file(folder / WEIGHTS))
    certificate = None
    if CERTIFICATE in manifest.files:
        certificate = Certificate.model_validate_json((folder / CERTIFICATE).read_bytes())
    return StoredModel(manifest, network.eval(), certificate)


def _serialised(network: ByteTransformer) -> bytes:
    return safetensors.torch.save(network.state_dict())
