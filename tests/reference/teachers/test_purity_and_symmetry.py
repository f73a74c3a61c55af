"""What the checker takes for granted of the reference teachers, in every state on a few examples.

Any error set is offered at any time, so the states are those of every class and every learner.
"""

from collections import Counter
from dataclasses import dataclass, fields, is_dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import combinations, combinations_with_replacement

import pytest
from enumeration import kind, outcomes

from teachcert.checks.paper.catalog import TEACHERS
from teachcert.reference import Accept, Send, Setting, Weights

# Parameters that leave coins in doubt, and how many examples. Phases never end, so two are walked.
CASES = {
    "base": ({}, 4),
    "threshold": ({"rate": 1}, 3),
    "close": ({"alpha": Fraction(1, 4)}, 3),
    "agno": ({"N0": 2}, 3),
    "close-agno": ({"N0": 2}, 3),
    "err": ({}, 3),
    "nonrealizable": ({"rate": 1}, 3),
    "nonrealizable, told k": ({"rate": 1, "k": 1}, 3),
    "nonrealizable-agno": ({"rate": 1}, 3),
    "residual": ({"r": 2}, 3),
    "residual, told k": ({"r": 2, "k": 1}, 3),
}


def error_sets(m):
    return [frozenset(s) for size in range(m + 1) for s in combinations(range(m), size)]


def with_weights(value, change):
    """The same state, with each `Weights` in it changed."""
    if isinstance(value, Weights):
        return change(value)
    if isinstance(value, tuple):
        return tuple(with_weights(item, change) for item in value)
    if is_dataclass(value):
        parts = {f.name: with_weights(getattr(value, f.name), change) for f in fields(value)}
        return replace(value, **parts)
    return value


def moved(weights, new):
    """Each entry under its new name. That of no example, at -1, is the default."""
    return Weights(weights[-1]).updated({name: weights[e] for e, name in enumerate(new)})


class Fenced(Weights):
    """Lets nothing but the errors offered be read or written."""

    def __init__(self, weights, wrong):
        self.weights, self.wrong = weights, wrong

    def of(self, examples):
        entries = self.weights.of(examples)
        assert self.wrong.issuperset(entries), "it reads another example"
        return entries

    def __getitem__(self, example):
        return self.of([example])[example]

    def updated(self, entries):
        assert self.wrong.issuperset(entries), "it writes another example"
        return Fenced(self.weights.updated(entries), self.wrong)


def contents(value):
    """All that a state holds, down to its numbers."""
    if isinstance(value, tuple):
        return tuple(map(contents, value))
    return contents(tuple(vars(value).items())) if hasattr(value, "__dict__") else repr(value)


def law_of(state, wrong):
    fenced = with_weights(state, lambda weights: Fenced(weights, wrong))
    before, law = contents(fenced), Counter()
    for p, reply in outcomes(lambda chance: fenced.respond(wrong, chance)):
        sent = getattr(reply, "examples", frozenset())
        assert sent <= wrong, "it sends another example"
        then = with_weights(getattr(reply, "then", None), lambda w: getattr(w, "weights", w))
        law[kind(reply), sent, then, tuple(sorted(reply.figures.items()))] += p
    assert contents(fenced) == before, "it changes itself"
    return law


def walk(start, m):
    """The law in each state that is reached before a second `Again`, on each error set."""
    laws, todo = {}, [(start, 0)]
    seen = set(todo)
    for state, agains in todo:
        for wrong in error_sets(m):
            if (state, wrong) not in laws:
                laws[state, wrong] = law_of(state, wrong)
            for does, _, then, _ in laws[state, wrong]:
                after = then, agains + (does == "again")
                if then is not None and after[1] < 2 and after not in seen:
                    seen.add(after)
                    todo.append(after)
    return laws


def assert_pure_and_symmetric(start, m):
    laws, examples = walk(start, m), range(m)
    for state, wrong in list(laws)[::-7]:
        assert law_of(state, wrong) == laws[state, wrong], "it remembers another call"
    # A swap and a rotation generate every renaming. Only the entries of `Weights` are renamed.
    for new in (1, 0, *examples[2:]), (*examples[1:], 0):

        @cache
        def renamed(state, new=new):
            image = with_weights(state, lambda weights: moved(weights, new))
            assert state is None or state.renamed(new) == image, "it has other state to rename"
            return image

        def image(some, new=new):
            return frozenset(new[e] for e in some)

        assert renamed(start) == start, "it starts askew"
        for (state, wrong), law in laws.items():
            expected = {(a, image(b), renamed(c), d): p for (a, b, c, d), p in law.items()}
            assert laws.get((renamed(state), image(wrong))) == expected, "it tells examples apart"


def test_every_reference_teacher_is_here():
    assert {name.split(",")[0] for name in CASES} | {"rand"} == TEACHERS.keys()


@pytest.mark.parametrize("name", CASES)
def test_it_is_pure_and_symmetric_and_touches_only_the_errors(name):
    parameters, m = CASES[name]
    assert_pure_and_symmetric(TEACHERS[name.split(",")[0]].maker(Setting(m, 2), **parameters), m)


def test_rand_is_pure_and_sends_an_error():
    state, calls = TEACHERS["rand"].maker(Setting(3, 2)), []
    while state.batch_size <= 4:
        before = contents(state)
        for batch in combinations_with_replacement(error_sets(3), state.batch_size):
            calls.append((state, batch, reply := state.respond_to_batch(batch, None)))
            assert getattr(reply, "examples", set()) <= frozenset().union(*batch)
        assert contents(state) == before
        state = reply.then
    assert all(state.respond_to_batch(batch, None) == reply for state, batch, reply in calls[::-1])
    assert not hasattr(state, "renamed")


@dataclass(frozen=True)
class Faulty:
    fault: str
    W: Weights = Weights()
    sent: frozenset = frozenset()

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        then = replace(self, W=self.W.updated(dict.fromkeys(wrong, 1)))
        match self.fault:
            case "reads another example":
                self.W[0]
            case "writes another example":
                self.W.updated({0: 1})
            case "sends another example":
                wrong |= {0}
            case "changes itself":
                object.__setattr__(self, "sent", wrong)
            case "has other state to rename":
                then = replace(then, sent=wrong)
            case "tells examples apart" if sum(self.W.of(wrong).values()) == 3:
                wrong = frozenset({min(wrong)})
        return Send(wrong, then)

    def renamed(self, new):
        return Faulty(self.fault, self.W.renamed(new), frozenset(new[e] for e in self.sent))


@pytest.mark.parametrize(
    "fault",
    [
        *(f"{verb} another example" for verb in ("reads", "writes", "sends")),
        *("changes itself", "has other state to rename", "tells examples apart"),
    ],
)
def test_each_fault_would_be_seen(fault):
    assert_pure_and_symmetric(Faulty("none"), 2)
    with pytest.raises(AssertionError, match=fault):
        assert_pure_and_symmetric(Faulty(fault), 3)
