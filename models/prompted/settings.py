"""How a language model is named and prompted. Imports no model and no client."""

import math
import os
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from finreason.core.errors import InputError

Style = Literal["direct", "cot", "program"]
Context = Literal["page", "retrieved"]

LOCAL, SERVED = "llm:", "openai:"
MAX_SHOTS, MAX_SAMPLES, MAX_CONCURRENCY = 32, 64, 256
DEFAULT_CONCURRENCY, DEFAULT_MAX_TOKENS = 8, 1024
SAMPLING_TEMPERATURE = 0.7

_HOSTED = "https://api.openai.com/v1"
_MAX_NAME = 300


def is_language_model(model: str | None) -> bool:
    return model is not None and model.startswith((LOCAL, SERVED))


@dataclass(frozen=True)
class Prompting:
    """All that can change a language model's answers, and so makes its id."""

    model: str  # `llm:NAME` or `openai:NAME`
    style: Style = "program"
    shots: int = 0
    samples: int = 1
    context: Context = "page"
    max_tokens: int | None = DEFAULT_MAX_TOKENS  # None: the model's own limit

    def __post_init__(self) -> None:
        if not is_language_model(self.model):
            raise InputError("Name a language model as llm:NAME or openai:NAME.")
        if not (self.name.strip() and self.name.isprintable() and len(self.name) <= _MAX_NAME):
            raise InputError(
                f"Put the model's name after the colon, in up to {_MAX_NAME} printable characters, "
                "as in openai:gpt-4o-mini or llm:HuggingFaceTB/SmolLM2-360M-Instruct."
            )

    @property
    def name(self) -> str:
        return self.model.partition(":")[2]

    @property
    def temperature(self) -> float:
        return SAMPLING_TEMPERATURE if self.samples > 1 else 0.0

    def model_id(self, reads: str) -> str:
        """`reads` is a context, `arithmetic`, or `facts` for a whole report's."""
        is_usual = self.max_tokens in (None, DEFAULT_MAX_TOKENS)
        tokens = [] if is_usual else [f"tokens{self.max_tokens}"]
        parts = [self.style, f"shots{self.shots}", f"samples{self.samples}", *tokens, reads]
        return f"{self.model}@{'-'.join(parts)}"


@dataclass(frozen=True)
class Service:
    """What changes a run's speed and cost, but none of its answers."""

    concurrency: int = DEFAULT_CONCURRENCY
    input_price: float | None = None  # of a million tokens
    output_price: float | None = None

    def __post_init__(self) -> None:
        if (self.input_price is None) != (self.output_price is None):
            raise InputError("A cost needs both --input-price and --output-price.")
        if not math.isfinite((self.input_price or 0) + (self.output_price or 0)):
            raise InputError("A price is a number, such as 0.15 for a million tokens.")

    def cost(self, prompt_tokens: int | None, reply_tokens: int | None) -> float | None:
        if self.input_price is None or self.output_price is None:
            return None
        if prompt_tokens is None or reply_tokens is None:
            return None
        return (prompt_tokens * self.input_price + reply_tokens * self.output_price) / 1e6


def server_connection() -> tuple[str, str]:
    """The URL and the key. They come from the environment alone, so that no run stores them."""
    url, key = (os.environ.get(f"OPENAI_{name}", "").strip() for name in ("BASE_URL", "API_KEY"))
    if not (url or key):
        raise InputError(
            "An openai: model needs OPENAI_API_KEY, or OPENAI_BASE_URL for a server of your own."
        )
    if not (key.isascii() and key.isprintable()):
        raise InputError("OPENAI_API_KEY holds a character that no key can. Set it again.")
    if url and not _is_http(url):
        raise InputError("OPENAI_BASE_URL must be a URL such as http://127.0.0.1:8000/v1.")
    return url or _HOSTED, key


def _is_http(url: str) -> bool:
    try:
        parts = urlsplit(url)
        is_sound = url.isprintable() and parts.port != 0
    except ValueError:
        return False
    return is_sound and parts.scheme in ("http", "https") and bool(parts.hostname)
