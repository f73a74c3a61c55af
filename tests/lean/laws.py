"""A Python teacher's exact law of replies, and its comparison with one that Lean printed."""

import json
from collections import defaultdict
from fractions import Fraction
from functools import cache
from itertools import combinations

from teachcert.reference import Again, Send


def exact(p):
    return Fraction(int(p.numerator), int(p.denominator))


def subsets(items):
    return [frozenset(some) for n in range(len(items) + 1) for some in combinations(items, n)]


@cache
def law_of_draws(law, times):
    """By inclusion and exclusion, where Lean adds one draw at a time."""
    p = dict(law)
    within = {X: (1 - sum(p[e] for e in p if e not in X)) ** times for X in subsets(p)}
    return {X: sum((-1) ** len(X - Y) * within[Y] for Y in subsets(X)) for X in within}


class Undecided(Exception):
    """A teacher asked for one more answer than the script has. Its argument is that one's law."""


class Script:
    """A `chance` that gives the listed answers."""

    def __init__(self, answers):
        self.answers = list(answers)

    def pick(self, law):
        if not self.answers:
            raise Undecided(law)
        return self.answers.pop(0)

    def coin(self, p):
        return self.pick({True: p, False: 1 - p})

    def draws(self, law, times):
        return self.pick(law_of_draws(tuple((e, exact(p)) for e, p in law.items()), times))


def replies(teacher, wrong, answers=(), probability=Fraction(1)):
    try:
        return [(probability, teacher.respond(wrong, Script(answers)))]
    except Undecided as undecided:
        return [
            found
            for answer, p in undecided.args[0].items()
            if p
            for found in replies(teacher, wrong, (*answers, answer), probability * exact(p))
        ]


def read_table(line):
    """What `printReplies` printed, as state → offer → (doublings, replies). The start is first."""
    table = defaultdict(dict)
    for state, offer, doublings, law in json.loads(line):
        table[state][frozenset(offer)] = doublings, law
    return dict(table)


def difference(teacher, table, *, first=None, doublings=True):
    """A history after which the laws differ, or None. `first` is the size of the first offer."""
    waiting, seen = [(teacher, next(iter(table)), ())], set()
    while waiting:
        teacher, state, history = waiting.pop()
        for offer, (count, rows) in table.get(state, {}).items():
            if not history and first not in (None, len(offer)):
                continue
            expected = {(kind, frozenset(X)): (Fraction(p), then) for p, kind, X, then in rows}
            assert len(expected) == len(rows)
            law, later = defaultdict(int), []
            for p, reply in replies(teacher, offer):
                seen_as = type(reply).__name__.lower(), getattr(reply, "examples", frozenset())
                law[seen_as] += p
                if doublings and reply.figures["doublings"] != count:
                    return (*history, offer)
                if isinstance(reply, Send | Again):
                    later.append((reply.then, seen_as))
            if law != {reply: p for reply, (p, _) in expected.items()}:
                return (*history, offer)
            for then, reply in later:
                if (pair := (then, expected[reply][1])) not in seen:
                    seen.add(pair)
                    waiting.append((*pair, (*history, offer, reply)))
    return None
