"""A second checker, written from docs/verdict-certificates.md, and the samples of version 1."""

import hashlib
import json
from dataclasses import dataclass, replace
from fractions import Fraction as F
from itertools import combinations, product

import pytest
from support import EXAMPLES, ROOT, class_of

from teachcert.checks import check, verify
from teachcert.checks.sweeps import verify_sweep
from teachcert.reference import Accept, Again, Fail, Send, Setting

STORED = ROOT / "tests" / "stored"


@dataclass(frozen=True)
class Mixed:
    """Each branch leads to a state of its own, so that any other order would show."""

    setting: Setting
    mood: int = 1
    thought: bool = False

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        if not self.thought:
            mood = chance.pick({3: F(1, 3), 2: F(2, 3)}) if chance.coin(F(1, 2)) else self.mood
            return Again(replace(self, mood=mood, thought=True))
        law = {e: F(1, self.mood + len(wrong)) for e in sorted(wrong, reverse=True)}
        seen = chance.draws(law, 2)
        return Send(seen, replace(self, thought=False)) if seen else Fail()


class Script:
    """Raises the options of the first call that it has no answer to."""

    class Options(Exception):
        pass

    def __init__(self, answers):
        self.answers = iter(answers)

    def pick(self, law):
        for answer in self.answers:
            return answer
        raise Script.Options({answer: p for answer, p in law.items() if p})

    def coin(self, p):
        return self.pick({True: p, False: 1 - p})

    def draws(self, law, times):
        def within(items):
            return (1 - sum(law.values()) + sum(map(law.get, items))) ** times

        def exactly(seen):
            parts = (part for size in range(len(seen) + 1) for part in combinations(seen, size))
            return sum((-1) ** (len(seen) - len(part)) * within(part) for part in parts)

        rows = product([0, 1], repeat=len(law))
        sets = [frozenset(e for e, bit in zip(law, row, strict=True) if bit) for row in rows]
        return self.pick({seen: exactly(seen) for seen in sets})


def branches(teacher, wrong, answers=(), p=1):
    try:
        yield p, teacher.respond(wrong, Script(answers))
    except Script.Options as options:
        for answer, q in options.args[0].items():
            yield from branches(teacher, wrong, (*answers, answer), p * q)


def game_of(teacher, errors, m, order):
    """For each node and answer, the branches: probability, reply, new examples, next node."""
    positions, moves = [None], {}

    def node(state, sent, pending):
        in_play = set().union(*(wrong for wrong in errors if not wrong & sent))
        position = state, sent | (frozenset(range(m)) - in_play), pending
        positions.extend([position] * (position not in positions))
        return positions.index(position)

    def edge(p, reply, sent, wrong):
        if isinstance(reply, Send):
            return (
                p,
                reply,
                len(reply.examples - sent),
                node(reply.then, sent | reply.examples, None),
            )
        return p, reply, 0, node(reply.then, sent, wrong) if isinstance(reply, Again) else 0

    node(teacher, frozenset(), None)
    for number in order:
        state, sent, pending = positions[number]
        answers = [pending] if pending else [wrong for wrong in errors if not wrong & sent]
        moves[number] = [
            [edge(*b, sent, wrong) for b in branches(state, wrong)] for wrong in answers
        ]
    assert len(positions) == len(order) + 1
    return moves


def with_examples_counted(moves, threshold):
    pairs, paired = [(0, 0), (1, 0)], {}

    def node(pair):
        pairs.extend([pair] * (pair not in pairs))
        return pairs.index(pair)

    for number, (old, total) in enumerate(pairs):
        if total <= threshold:
            paired[number] = [
                [(p, reply, new, node((then, total + new))) for p, reply, new, then in move]
                for move in moves.get(old, ())
            ]
    return paired, set(range(len(pairs))) - paired.keys()


def bound(moves, fact, gain, mean=True, prizes=()):
    scale, *values = (int(str(x), 0) for x in [fact["scale"], *fact["values"]])
    values = [F(value, scale) for value in values]

    def worth(move):
        worths = [(p, gain(reply, new) + values[then]) for p, reply, new, then in move]
        return sum(p * w for p, w in worths) if mean else max(w for _, w in worths)

    assert all(values[node] >= 1 for node in prizes)
    assert all(values[node] >= worth(move) for node in moves for move in moves[node])
    return max(map(worth, moves[1]))


def test_the_manual_is_enough_to_write_a_checker(tmp_path):
    cls, path = class_of("- 01 12 3", 5), tmp_path / "proof.json"
    claims = ["max_examples <= 4", "expected_examples <= 3", "P(examples > 2) < 1/2"]
    (found,) = check(Mixed, cls, claims=claims, certificate=path).results
    proof, errors = json.loads(path.read_text())["targets"]["target"], cls.task().errors
    text = json.dumps([5, errors]).replace(" ", "")
    assert hashlib.sha256(text.encode()).hexdigest().startswith(proof["digest"])
    order, facts = proof["game"]["order"], proof["game"]["facts"]
    moves = game_of(Mixed(Setting(5, 4)), list(map(frozenset, errors)), 5, order)
    assert len(moves) == proof["game"]["positions"]
    paired, prizes = with_examples_counted(moves, 2)
    bounds = {
        "succeeds": bound(moves, facts["fail_probability"], lambda r, _: isinstance(r, Fail)),
        "terminates": bound(moves, facts["endless_probability"], lambda *_: 0),
        claims[0]: bound(moves, facts["max_examples"], lambda _, new: new, mean=False),
        claims[1]: bound(moves, facts["expected_examples"], lambda _, new: new),
        claims[2]: bound(paired, facts["P(examples > 2/1)"], lambda *_: 0, prizes=prizes),
    }
    for name, value in bounds.items():
        assert 0 <= value - found.claim(name).worst.high < F(1, 10**6)
    ranks = facts["endless_probability"]["ranks"]
    assert all(min(ranks[e[3]] for e in move) < ranks[u] for u in moves for move in moves[u])


DOUBLER = f"{EXAMPLES / 'doubler_mended.py'}:Doubler"


@pytest.mark.parametrize(
    ("name", "teacher"), [("base", None), ("agno", None), ("doubler", DOUBLER)]
)
def test_a_check_certificate_of_version_1_verifies(name, teacher):
    path = STORED / f"check-certificate-1-{name}.json"
    assert verify(STORED / "check-certificate-1.hgr", path, teacher).verdict == "proved"


@pytest.mark.parametrize(("method", "m"), [("bounding", 4), ("enumeration", 2)])
def test_a_sweep_certificate_of_version_1_verifies(method, m):
    swept = verify_sweep(STORED / f"sweep-certificate-1-{method}.json")
    assert (swept.verdict, len(swept.sizes)) == ("proved", m)
