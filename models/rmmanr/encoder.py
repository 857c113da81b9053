"""Gets an encoder and its tokenizer: any from Hugging Face, or a tiny random one."""

import logging
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from torch import nn
from transformers import AutoConfig, AutoModel, AutoTokenizer, BertConfig, PreTrainedModel

from finreason.core.errors import InputError, UnavailableError
from finreason.models.rmmanr.config import RANDOM_ENCODER, RmmanrConfig

_TOKENIZER = "tokenizer.json"
_RANDOM_VOCABULARY = 2000

logger = logging.getLogger(__name__)


def new_encoder(config: RmmanrConfig, texts: Iterable[str]) -> tuple[PreTrainedModel, Tokenizer]:
    """The encoder that training starts from. `texts` give the random one its vocabulary."""
    transformers.logging.set_verbosity_error()  # it would list the layers that we leave out
    transformers.logging.disable_progress_bar()
    if config.encoder == RANDOM_ENCODER:
        return _random_encoder(texts)
    try:
        shape = AutoConfig.from_pretrained(config.encoder, trust_remote_code=False)
        if config.encoder_layers and config.encoder_layers < shape.num_hidden_layers:
            logger.info(
                "Keeping %d of the encoder's %d layers. `train --encoder-layers` changes that.",
                config.encoder_layers,
                shape.num_hidden_layers,
            )
            shape.num_hidden_layers = config.encoder_layers
        tokenizer = AutoTokenizer.from_pretrained(config.encoder, trust_remote_code=False)
        encoder = AutoModel.from_pretrained(
            config.encoder,
            config=shape,
            trust_remote_code=False,
            use_safetensors=True,
            dtype="float32",
        )
    except (OSError, ValueError) as error:
        if Path(config.encoder).exists() or isinstance(error, ValueError):
            raise InputError(
                f"{config.encoder} is not a usable encoder. It needs a config.json, a tokenizer "
                f"and safetensors weights, and no code of its own. ({str(error).splitlines()[0]})"
            ) from error
        raise UnavailableError(
            f"Could not get {config.encoder}: the Hugging Face hub cannot be reached, or has no "
            "such model. Pass --encoder with a local folder, or use --profile smoke, which "
            "downloads nothing."
        ) from error
    return _without_pooler(encoder), tokenizer.backend_tokenizer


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
    encoder = AutoModel.from_config(AutoConfig.from_pretrained(folder, trust_remote_code=False))
    return _without_pooler(encoder), Tokenizer.from_file(str(folder / _TOKENIZER))


def _without_pooler(encoder: PreTrainedModel) -> PreTrainedModel:
    if getattr(encoder, "pooler", None) is not None:
        encoder.pooler = None  # type: ignore[assignment]
    return encoder
