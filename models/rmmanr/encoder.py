"""Gets an encoder and its tokenizer: any from Hugging Face, or a tiny random one."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import transformers
from huggingface_hub import try_to_load_from_cache
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from torch import nn
from transformers import (
    AutoConfig,
    AutoModel,
    AutoTokenizer,
    BertConfig,
    PretrainedConfig,
    PreTrainedModel,
)

from finreason.core.errors import InputError, UnavailableError
from finreason.models.pretrained import OWN_KERNELS, load_pretrained
from finreason.models.rmmanr.config import RANDOM_ENCODER, RmmanrConfig, revision_of

_TOKENIZER = "tokenizer.json"
_RANDOM_VOCABULARY = 2000

logger = logging.getLogger(__name__)


def new_encoder(config: RmmanrConfig, texts: Iterable[str]) -> tuple[PreTrainedModel, Tokenizer]:
    """The encoder that training starts from. `texts` give the random one its vocabulary."""
    if config.encoder == RANDOM_ENCODER:
        return _random_encoder(texts)
    shape, tokenizer = encoder_shape(config)
    if config.encoder_layers is not None:
        logger.info(
            "Keeping %d of the encoder's layers. `train --encoder-layers` changes that.",
            shape.num_hidden_layers,
        )
    with _fetching(config.encoder) as source:
        encoder, loading = load_pretrained(
            AutoModel,
            config.encoder,
            shape,
            revision=source["revision"],
            dtype="float32",
            output_loading_info=True,
        )
    if missing := sorted(name for name in loading["missing_keys"] if "pooler" not in name):
        raise InputError(
            f"{config.encoder} lacks {len(missing)} of its weights, such as {missing[0]}. "
            "Download or save it again."
        )
    return _without_pooler(encoder), tokenizer.backend_tokenizer


def encoder_shape(config: RmmanrConfig) -> tuple[PretrainedConfig, Any]:
    """A pretrained encoder's settings and tokenizer, without its weights."""
    with _fetching(config.encoder) as source:
        shape = AutoConfig.from_pretrained(config.encoder, **source)
        tokenizer = AutoTokenizer.from_pretrained(config.encoder, **source)
    if config.encoder_layers is not None and config.encoder_layers < shape.num_hidden_layers:
        shape.num_hidden_layers = config.encoder_layers
    return shape, tokenizer


def fetched_revision(encoder: str) -> str | None:
    """The hub's commit that `new_encoder` used; None for a folder or the random encoder."""
    if encoder == RANDOM_ENCODER or Path(encoder).exists():
        return None
    cached = try_to_load_from_cache(encoder, "config.json", revision=revision_of(encoder))
    return Path(cached).parent.name if isinstance(cached, str) else None


@contextmanager
def _fetching(encoder: str) -> Iterator[dict[str, Any]]:
    transformers.logging.set_verbosity_error()  # it would list the layers that we leave out
    transformers.logging.disable_progress_bar()
    try:
        yield {"revision": revision_of(encoder), "trust_remote_code": False}
    except (OSError, ValueError) as error:
        if Path(encoder).exists() or isinstance(error, ValueError):
            raise InputError(
                f"{encoder} is not a usable encoder. It needs a config.json, a tokenizer "
                f"and safetensors weights, and no code of its own. ({str(error).splitlines()[0]})"
            ) from error
        raise UnavailableError(
            f"Could not get {encoder}: the Hugging Face hub cannot be reached, or has no "
            "such model. Pass --encoder with a local folder, or use --profile smoke, which "
            "downloads nothing."
        ) from error


def _random_encoder(texts: Iterable[str]) -> tuple[PreTrainedModel, Tokenizer]:
    splitter = pre_tokenizers.BertPreTokenizer()
    counts = Counter(word for text in texts for word, _ in splitter.pre_tokenize_str(text.lower()))
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *dict(counts.most_common(_RANDOM_VOCABULARY))]
    tokenizer = Tokenizer(models.WordLevel({word: i for i, word in enumerate(words)}, "[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), splitter
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    shape = BertConfig(
        vocab_size=len(words),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=64,
    )
    return _without_pooler(AutoModel.from_config(shape)), tokenizer


def save_random_encoder(texts: Iterable[str], folder: Path) -> None:
    """A tiny one that loads as a pretrained one does."""
    encoder, tokenizer = _random_encoder(texts)
    encoder.save_pretrained(folder)
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)


def prepare_for_training(encoder: PreTrainedModel, config: RmmanrConfig) -> None:
    encoder.get_input_embeddings().requires_grad_(not config.freeze_word_embeddings)
    for module in encoder.modules():
        if isinstance(module, nn.Dropout):
            module.p = config.encoder_dropout


def save_encoder_shape(encoder: PreTrainedModel, tokenizer: Tokenizer, folder: Path) -> None:
    encoder.config.save_pretrained(folder)
    tokenizer.save(str(folder / _TOKENIZER))


def load_encoder_shape(folder: Path) -> tuple[PreTrainedModel, Tokenizer]:
    """An encoder waiting for its weights."""
    shape = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    encoder = AutoModel.from_config(shape, **OWN_KERNELS)
    return _without_pooler(encoder), Tokenizer.from_file(str(folder / _TOKENIZER))


def _without_pooler(encoder: PreTrainedModel) -> PreTrainedModel:
    if getattr(encoder, "pooler", None) is not None:
        encoder.pooler = None
    return encoder
