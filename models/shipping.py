"""Makes a trained system the one in the package: python -m finreason.models.shipping CHECKPOINT"""

import shutil
import sys
from pathlib import Path

from finreason.models.checkpoint import MANIFEST, Manifest, open_checkpoint, saving_checkpoint
from finreason.models.families import SHIPPED, kind_of_system
from finreason.models.weights import WEIGHTS, quantise


def ship(source: Path, destination: Path) -> Manifest:
    """Copy a checkpoint with its weights quantised, under an id that marks it as shipped."""
    original = open_checkpoint(source)
    model_id = f"{original.model_id.partition('-')[0]}-shipped-{original.model_hash[:6]}"
    manifest = original.model_copy(update={"model_id": model_id})
    with saving_checkpoint(destination, manifest) as staging:
        shutil.copytree(
            source, staging, dirs_exist_ok=True, ignore=shutil.ignore_patterns(MANIFEST)
        )
        # A certificate names the weights' hash, so MetaRuleGPT's stay as they are.
        for path in staging.glob(f"*/{WEIGHTS}"):
            quantise(path)
    return manifest


if __name__ == "__main__":
    checkpoint = Path(sys.argv[1])
    place = SHIPPED[kind_of_system(open_checkpoint(checkpoint).system)]
    print(ship(checkpoint, place).model_id)
