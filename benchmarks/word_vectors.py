"""Makes the finder's word vectors, which every trained finder inherits from the shipped one.

    python benchmarks/word_vectors.py label_tag.tsv.gz models/finder/shipped

Each word starts as MiniLM's vector of it. Then a printed label, as a weighted sum of its words,
is drawn towards the XBRL tag that its filer gave it, and away from other tags.
"""

import argparse
import csv
import gzip
from collections import Counter
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from finreason.models.finder.terms import terms_of
from finreason.models.finder.vectors import WordVectors
from finreason.rules.finance.wording import spelled_out

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH, EPOCHS, BATCH = 128, 2, 512
TRADE_WORDS = Path(__file__).parents[1] / "models/finder/equivalents.txt"


def encoded(words, tokenizer):
    model, rows = AutoModel.from_pretrained(ENCODER, use_kernels=False).eval(), []
    for start in range(0, len(words), BATCH):
        batch = tokenizer(words[start : start + BATCH], padding=True, return_tensors="pt")
        with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16):
            states = model(**batch).last_hidden_state.float()
        rows.append(functional.normalize((states * batch.attention_mask[..., None]).sum(1)))
    rows = torch.cat(rows)
    rows = rows - rows.mean(0)
    _, axes = torch.linalg.eigh(rows.T @ rows)
    return functional.normalize(rows @ axes[:, -WIDTH:])


def tuned(start, weights, pairs):
    shift = torch.zeros_like(start, requires_grad=True)
    optimizer = torch.optim.SparseAdam([shift], lr=1.5e-3)

    def phrases(side):
        words = torch.tensor([word for phrase in side for word in phrase])
        owner = torch.tensor([n for n, phrase in enumerate(side) for _ in phrase])
        rows = functional.normalize(start[words] + functional.embedding(words, shift, sparse=True))
        summed = torch.zeros(len(side), WIDTH).index_add(0, owner, rows * weights[words, None])
        return functional.normalize(summed)

    for _ in range(EPOCHS):
        for batch in torch.randperm(len(pairs)).split(BATCH):
            labels, tags = zip(*(pairs[index] for index in batch), strict=True)
            distinct = {tag: place for place, tag in enumerate(dict.fromkeys(tags))}
            scores = 20 * phrases(labels) @ phrases(list(distinct)).T
            optimizer.zero_grad()
            functional.cross_entropy(scores, torch.tensor([distinct[t] for t in tags])).backward()
            optimizer.step()
    return functional.normalize(start + shift.detach())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    with gzip.open(arguments.pairs, "rt", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    pairs = [(terms_of(row["label"]), terms_of(spelled_out(row["tag"]))) for row in rows]
    uses = Counter(term for label, _ in pairs for term in set(label))
    tokenizer = AutoTokenizer.from_pretrained(ENCODER)
    words = {
        term for word in tokenizer.vocab if word.isalpha() for term in terms_of(word) or [word]
    }
    words |= {term for term, count in uses.items() if count > 1}
    words |= {term for _, tag in pairs for term in tag}
    words |= {term for word in TRADE_WORDS.read_text().split() for term in terms_of(word)}
    words = sorted((w for w in words if w.isascii() and w.isalpha()), key=lambda w: (len(w), w))
    place = {word: index for index, word in enumerate(words)}
    rarity = np.log(len(pairs) / (np.array([uses[word] for word in words]) + 50))
    weights = torch.tensor(rarity / rarity.max(), dtype=torch.float32)
    known = [[tuple(place[t] for t in side if t in place) for side in pair] for pair in pairs]
    vectors = tuned(encoded(words, tokenizer), weights, [pair for pair in known if all(pair)])
    rounded = (127 * vectors / vectors.abs().amax(1, keepdim=True)).round().to(torch.int8)
    arguments.out.mkdir(parents=True, exist_ok=True)
    WordVectors(words, rounded.numpy(), weights.numpy()).save(arguments.out)


if __name__ == "__main__":
    main()
