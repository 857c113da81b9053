"""The cells of the paper's ablation tables."""

from typing import Any

from finreason.models.profiles import TrainingOptions

_VARIANTS = ("baseline", "rmnr", "manr", "rmmanr")


def ablation_cells(options: TrainingOptions, seeds: int = 2) -> list[TrainingOptions]:
    """Each variant at every seed; then, at one seed, recall placement, heads, and no additions.

    Recall on neither is the baseline, recall on both is `rmnr`, and four heads is `manr`.
    """
    cells: list[dict[str, Any]] = [
        *({"variant": name, "seed": options.seed + n} for n in range(seeds) for name in _VARIANTS),
        *({"variant": "rmnr", "recall": recall} for recall in ("operators", "operands")),
        *({"variant": "manr", "heads": heads} for heads in (1, 2, 8)),
        {"variant": "rmmanr", "additions": False},
    ]
    published = {"heads": 4, "recall": "both"}
    return [options.model_copy(update=published | cell) for cell in cells]
