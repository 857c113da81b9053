"""A toy model: the commonest operator for the question's words, on the best row's figures."""

import json
import re
from collections import Counter, defaultdict

import finreason


def train(examples, folder, seed):
    votes = defaultdict(Counter)
    for example in examples:
        for word in example.question.text.lower().split():
            votes[word][example.gold.program.partition("(")[0]] += 1
    (folder / "votes.json").write_text(json.dumps(votes))


def load(folder):
    votes = json.loads((folder / "votes.json").read_text())

    def answer(question):
        words = question.text.lower().split()
        tally = sum((Counter(votes.get(word, {})) for word in words), Counter(subtract=1))
        [(operator, count)] = tally.most_common(1)
        rows = question.page.table[1:] or [("",)]
        row = max(rows, key=lambda row: len(set(row[0].lower().split()) & set(words)))
        figures = re.findall(r"-?[\d.]+", " ".join(row[1:]).replace(",", ""))
        return f"{operator}({', '.join(figures[:2])})", count / tally.total()

    return answer


family = finreason.ModelFamily(train=train, load=load)
