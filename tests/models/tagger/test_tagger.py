import numpy as np
import pytest
import torch
from transformers import BertConfig, BertModel

from finreason.models.rmmanr.encoder import save_random_encoder
from finreason.models.tagger.encoder import SCALE, Encoder
from finreason.models.tagger.tagger import Token, WordTagger, likeliest_taggings
from finreason.models.tagger.training import TaggedQuestion, fit_tagger


def bert(vocabulary):
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "num_attention_heads": 2, "intermediate_size": 96}
    return BertModel(
        BertConfig(vocab_size=vocabulary, num_hidden_layers=2, initializer_range=0.2, **sizes)
    ).eval()


def test_the_encoder_agrees_with_the_librarys():
    network, pieces = bert(50), [2, 17, 31, 9, 3]
    stored = {name: own.numpy() for name, own in network.state_dict().items()}
    stored["embeddings.word_embeddings.weight" + SCALE] = np.ones((50, 1), np.float32)
    states = Encoder(stored).states(pieces, np.zeros((5, 64), np.float32))
    assert states == pytest.approx(network(torch.tensor([pieces]))[0][0].detach().numpy(), abs=5e-3)


def test_it_learns_tags_and_operations(tmp_path):
    def tokens(text):
        return tuple(Token(own, ()) for own in text.split())

    save_random_encoder(["the sales rose"], start := tmp_path / "start")
    bert(100).save_pretrained(start)
    taught = [
        TaggedQuestion(tokens("the sales"), "OB", [False]),
        TaggedQuestion(tokens("sales rose"), "BO", [True]),
    ]
    fit_tagger([taught * 4] * 60, str(start), tmp_path, 0)
    for words, tags, [operation] in taught:
        scores = WordTagger(tmp_path).scores(words)
        assert likeliest_taggings(scores.tags, ["OBI"] * 2, 1)[0].tags == tags
        assert (scores.operations[0] > 0) == operation
    assert len(WordTagger(tmp_path).scores(tokens("sales " * 600)).tags) == 600


def test_taggings_keep_to_what_is_allowed_and_a_name_always_begins():
    scores = np.log([[0.6, 0.1, 0.3, 1e-9, 1e-9], [0.2, 0.1, 0.7, 1e-9, 1e-9]])
    every = dict(likeliest_taggings(scores, ["OBI", "OBI"], 9))
    assert [*every] == ["OB", "BI", "OO", "BO", "BB"]
    assert np.exp([*every.values()]) == pytest.approx([0.48, 0.28, 0.12, 0.08, 0.04])
    assert likeliest_taggings(scores, ["B", "O"], 9)[0].tags == "BO"
