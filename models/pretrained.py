"""The one way in which a Hugging Face model's weights are loaded."""

from typing import Any

# A config.json can name native code on the hub for either.
OWN_KERNELS = {"attn_implementation": None, "experts_implementation": None}


def load_pretrained(loader: Any, name: str, config: Any, **settings: Any) -> Any:
    """Nothing but weights is fetched. `loader` is a class such as `AutoModel`."""
    return loader.from_pretrained(
        name,
        config=config,
        use_safetensors=True,
        trust_remote_code=False,
        # On CUDA, transformers would otherwise download unpinned native code, and fail offline.
        use_kernels=False,
        **OWN_KERNELS,
        **settings,
    )
