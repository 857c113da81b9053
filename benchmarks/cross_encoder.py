"""What a fine-tuned cross-encoder adds to the ranker: python benchmarks/cross_encoder.py FOLDS.json

FOLDS.json is from `ranker_folds.py`, so the wrong answers are those that a ranker really gives to
questions that it has not seen. The encoder learns from two folds, the third chooses its weight
beside the ranker, and dev is scored at that weight. With `--weight` it learns from all three.
"""

import argparse
import json
import time
from pathlib import Path
from random import Random

import numpy as np
import torch
from ranker_folds import champion_records, first_is_right, is_written, summary
from torch import nn
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel, AutoTokenizer

JUDGED, BATCH, QUESTION_TOKENS, PHRASE_TOKENS = 5, 16, 48, 48
WEIGHTS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1, 1.5)
HEADS = ("by itself", "as a correction")
ABSENT = -1e4


class CrossEncoder(nn.Module):
    """A question and its phrases share a sequence, in which each phrase sees only the question.

    One head learns to choose by itself, and the other to correct the ranker's scores.
    """

    def __init__(self, name):
        super().__init__()
        self.encoder = AutoModel.from_pretrained(name, use_safetensors=True).eval()  # no dropout
        self.encoder.embeddings.word_embeddings.requires_grad_(False)
        self.heads = nn.Linear(self.encoder.config.hidden_size, len(HEADS))
        nn.init.normal_(self.heads.weight, std=0.01)

    def forward(self, batch):
        tokens, positions, owners = batch["tokens"], batch["positions"], batch["owners"]
        sees = (owners[:, None] == owners[..., None]) | (owners[:, None] == 0)
        mask = torch.where(sees[:, None], 0, ABSENT).bfloat16()
        with torch.autocast("cpu", torch.bfloat16):
            hidden = self.encoder.embeddings(
                input_ids=tokens, token_type_ids=(owners > 0).long(), position_ids=positions
            )
            for layer in self.encoder.encoder.layer:
                own = layer.attention.self
                query, key, value = (
                    part(hidden).unflatten(2, (own.num_attention_heads, -1)).transpose(1, 2)
                    for part in (own.query, own.key, own.value)
                )
                # Written out, since the fused kernel's backward pass is slow on a CPU.
                seen = (query * query.shape[3] ** -0.5 @ key.mT + mask).softmax(3) @ value
                hidden = layer.attention.output(seen.transpose(1, 2).flatten(2), hidden)
                hidden = layer.output(layer.intermediate(hidden), hidden)
        members = (owners[:, None] == torch.arange(1, JUDGED + 1)[:, None]).float()
        means = members @ hidden.float() / members.sum(2, keepdim=True).clamp(min=1)
        return self.heads(means).masked_fill(~members.any(2, keepdim=True), ABSENT)


def encoded(record, tokenizer, teaching):
    kept = list(range(len(record["right"])))[:JUDGED]
    if teaching and not any(record["right"][:JUDGED]):
        kept[-1] = record["right"].index(True)
    tokens = tokenizer(record["question"], truncation=True, max_length=QUESTION_TOKENS).input_ids
    asked = len(tokens)
    positions, owners = list(range(asked)), [0] * asked
    for owner, at in enumerate(kept, 1):
        phrase = tokenizer(record["phrases"][at], truncation=True, max_length=PHRASE_TOKENS)
        own = phrase.input_ids[1:]
        tokens += own
        positions += range(asked, asked + len(own))
        owners += [owner] * len(own)
    missing = JUDGED - len(kept)
    return {
        "tokens": tokens,
        "positions": positions,
        "owners": owners,
        "ranker": [record["scores"][at] for at in kept] + [ABSENT] * missing,
        "right": [record["right"][at] for at in kept] + [False] * missing,
    }


def collated(items):
    batch = {
        name: pad_sequence([torch.tensor(own[name]) for own in items], True, -(name == "owners"))
        for name in items[0]
    }
    for name in ("tokens", "positions", "owners"):  # each new shape compiles its own kernels
        batch[name] = pad(batch[name], (0, -batch[name].shape[1] % 8), value=-(name == "owners"))
    return batch


def batches(items, random):
    """Of like lengths, to save padding."""
    order = sorted(items, key=lambda own: len(own["tokens"]) * random.uniform(0.9, 1.1))
    cut = [order[at : at + BATCH] for at in range(0, len(order), BATCH)]
    return random.sample(cut, len(cut))


def loss_of(scores, batch):
    both = torch.stack([scores[..., 0], scores[..., 1] + batch["ranker"]])
    right = (both.softmax(2) * batch["right"]).sum(2)
    return -(right + 0.02).log().mean()  # the floor keeps wrong labels from counting much


@torch.inference_mode()
def judged(model, items):
    order = np.argsort([len(own["tokens"]) for own in items])
    cut = (order[at : at + BATCH] for at in range(0, len(order), BATCH))
    scores = torch.cat([model(collated([items[at] for at in own])) for own in cut])
    return scores.numpy()[np.argsort(order)]


def hits(items, scores, weight, ranker_weight=1):
    total = ranker_weight * np.array([own["ranker"] for own in items]) + weight * scores
    return [own["right"][best] for own, best in zip(items, total.argmax(1), strict=True)]


def report(model, parts, weight):
    scores = {title: judged(model, items) for title, (_, items) in parts.items()}
    for title, (records, items) in parts.items():
        print(f"  {title}, ranker: {summary(records, [*map(first_is_right, records)])}")
        print(f"  {title}, encoder: {summary(records, hits(items, scores[title][..., 0], 1, 0))}")
    for head, name in enumerate(HEADS):
        chosen = weight or max(
            WEIGHTS, key=lambda w: sum(hits(parts["fold"][1], scores["fold"][..., head], w))
        )
        for title, (records, items) in parts.items():
            both = hits(items, scores[title][..., head], chosen)
            found = summary(records, both, [*map(first_is_right, records)])
            print(f"  {title}, both, trained {name}, weight {chosen}: {found}", flush=True)
    return scores


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folds", type=Path)
    parser.add_argument("--encoder", default="cross-encoder/ms-marco-MiniLM-L6-v2")
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--rate", type=float, default=1e-4)
    parser.add_argument("--weight", type=float)
    parser.add_argument("--out", type=Path, help="a folder for its weights and scores")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    records = json.loads(arguments.folds.read_text())
    tokenizer = AutoTokenizer.from_pretrained(arguments.encoder)
    held = {"dev": "dev"} if arguments.weight else {"fold": 0, "dev": "dev"}
    parts = {}
    for title, fold in held.items():
        part = [own for own in records if own["fold"] == fold and not is_written(own)]
        parts[title] = part, [encoded(own, tokenizer, False) for own in part]
    champions = list(champion_records())
    parts["dev by the champion"] = champions, [encoded(own, tokenizer, False) for own in champions]
    taught = [own for own in records if own["fold"] not in held.values() and any(own["right"])]
    items = [encoded(own, tokenizer, True) for own in taught]
    random, model = Random(0), CrossEncoder(arguments.encoder)
    plan = [batch for _ in range(arguments.epochs) for batch in batches(items, random)]
    learned = [own for own in model.parameters() if own.requires_grad]
    optimiser = torch.optim.AdamW(learned, arguments.rate, weight_decay=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (0.08 * len(plan)), 1 - step / len(plan))
    )
    started, losses = time.monotonic(), []
    for step, batch in enumerate(map(collated, plan), 1):
        loss = loss_of(model(batch), batch)
        loss.backward()
        nn.utils.clip_grad_norm_(learned, 1)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if step % 50 == 0 or step == len(plan):
            seconds = time.monotonic() - started
            print(f"{step}/{len(plan)}: {np.mean(losses[-50:]):.3f}, {seconds:.0f} s", flush=True)
    print(f"Trained on {len(items)} questions")
    scores = report(model, parts, arguments.weight)
    if arguments.out:
        arguments.out.mkdir(parents=True, exist_ok=True)
        np.savez(arguments.out / "scores.npz", **scores)
        torch.save(model.state_dict(), arguments.out / "weights.pt")


if __name__ == "__main__":
    main()
