"""Makes a trained system the one in the package: python -m finreason.models.shipping CHECKPOINT"""

import shutil
import sys
from pathlib import Path

from finreason.models.checkpoint import MANIFEST, Manifest, open_checkpoint, saving_checkpoint
from finreason.models.weights import WEIGHTS, quantise


def ship(source: Path, destination: Path) -> Manifest:
    """Copy a checkpoint with its weights quantised, under an id that marks it as shipped."""
    original = open_checkpoint(source)
    model_id = f"{original.system}-shipped-{original.model_hash[:6]}"
    manifest = original.model_copy(update={"model_id": model_id})
    with saving_checkpoint(destination, manifest) as staging:
        shutil.copytree(
            source, staging, dirs_exist_ok=True, ignore=shutil.ignore_patterns(MANIFEST)
        )
        for path in staging.rglob(WEIGHTS):
            quantise(path)
    return manifest


if __name__ == "__main__":
    print(ship(Path(sys.argv[1]), Path(__file__).with_name("shipped")).model_id)
