"""That no valid problem can reach a window outside the rules, shown for all of them at once.

Runs of digits are reduced to one symbol, which stands for any run. Each bracket then has finitely
many shapes, and finitely many shapes of result, which are followed until no new one appears.
"""

import re
from collections import defaultdict
from itertools import product

import pytest

from finreason.rules.arithmetic.records import RELATION_TESTS, rule_records
from finreason.rules.arithmetic.refeed import RefeedFormatter
from finreason.rules.arithmetic.verigate import NAMES
from finreason.rules.arithmetic.worked_steps import WORKED, all_records

RUN = "0"
VALUES = {sign + RUN + rest for sign in ("", "M") for rest in ("", "D0", "Q0")}
INNERMOST = re.compile(r"\[[^][{}«»]*]|{[^][{}«»]*}|«[^][{}«»]*»")


def shape(state):
    return re.sub(r"\d+", RUN, state)


def windows_of(bracket):
    """Each window that a bracket of this shape can give, with what its names stand for."""
    pieces = re.split(r"([0A-Z]+)" if bracket[0] == "«" else "(0)", bracket)
    runs, shows_digits = pieces[1::2], bracket[0] == "["
    options = [product((RUN, ""), "0123456789") if shows_digits else [(run, "")] for run in runs]
    for choice in product(*options):
        pieces[1::2] = [name + shown for name, (_, shown) in zip(NAMES, choice, strict=False)]
        named = {ord(name): hidden for name, (hidden, _) in zip(NAMES, choice, strict=False)}
        yield "".join(pieces), named


class Reach:
    def __init__(self, table):
        self.table, self.missing = table, set()
        self.replies, self.results = {}, defaultdict(set)

    def endings(self, state):
        """The shapes that a state can end in, as far as is known yet."""
        if not (found := INNERMOST.search(state)):
            return {state}
        self.learn(found[0])
        before, after = state[: found.start()], state[found.end() :]
        spliced = {shape(before + result + after) for result in self.results[found[0]]}
        return set().union(*map(self.endings, spliced))

    def learn(self, bracket):
        if bracket not in self.replies:
            windows = list(windows_of(bracket))
            self.missing |= {window for window, _ in windows} - self.table.keys()
            replies = (self.table.get(window, "!").translate(named) for window, named in windows)
            self.replies[bracket] = {shape(reply) for reply in replies if reply[:1] != "!"}

    def settle(self, states):
        known = None
        while known != (known := (len(self.replies), sum(map(len, self.results.values())))):
            endings = set().union(*map(self.endings, states))
            for bracket, replies in list(self.replies.items()):
                for reply in replies:
                    # A reply that reopens or closes a bracket is precedence, checked apart.
                    if reply.count("«") == reply.count("»"):
                        self.results[bracket] |= self.endings(reply)
        return endings


def operations():
    pairs = list(product(VALUES, VALUES))
    worked = [form.format(a, b) for a, b in pairs for form in ("{{{}+{}}}", "{{{}*{}}}")]
    signs = [f"{{{symbol}{value}}}" for value in VALUES for symbol in "-/"]
    powers = [f"«{a}^{b}»" for a, b in pairs]
    return ["{0}", "{0.}", "{.0}", "{0.0}", *worked, *signs, *powers]


def test_every_operation_on_any_values_stays_inside_the_rules_and_gives_a_value(table):
    reach = Reach(table)
    assert reach.settle(operations()) == VALUES
    relations = [f"«{a}{r}{b}»" for a, r, b in product(VALUES, RELATION_TESTS, VALUES)]
    assert reach.settle(relations) == {"YES", "NO"}
    # A cross product only deals its words out to three brackets of the second kind.
    written = [f"{{{value}={places}}}" for value in VALUES for places in "E0"]
    written += ["«{}*{}-{}*{}={}»".format(*words) for words in product(*[VALUES] * 4, "E0")]
    assert reach.settle(written) == {"0", "-0", "0.0", "-0.0"}
    assert reach.missing == set()


def test_precedence_has_a_rule_for_all_that_the_syntax_allows(table):
    for waiting in ("", "(", "~", "a+", "a-", "a*", "a/"):
        name = "b" if waiting.startswith("a") else "a"
        unbalanced = {"": ")", "(": "$"}.get(waiting)
        arrivals = ["(", "~", *(name + symbol for symbol in "+-*/)$" if symbol != unbalanced)]
        assert {f"«{waiting}{arrival}»" for arrival in arrivals} <= table.keys()


@pytest.mark.parametrize("window", ["[a9+b9']", "{@_a}", "{Ma,b,c}"])
def test_the_proof_notices_a_missing_rule(table, window):
    reach = Reach({own: reply for own, reply in table.items() if own != window})
    reach.settle(operations())
    assert reach.missing == {window}


def test_there_are_twenty_thousand_different_records(table):
    assert len({record.window for record in all_records()}) == len(all_records()) == 20_000
    assert len(table) == len(rule_records())


def test_the_rules_take_each_worked_step_to_its_result_in_two_to_ten_rewrites(table):
    formatter = RefeedFormatter(lambda windows: [table[window] for window in windows])
    for step in (record for record in all_records() if record.family.startswith(WORKED)):
        trace = []
        assert formatter.run(step.window, trace) == step.output
        assert 2 <= len(trace) <= 10
