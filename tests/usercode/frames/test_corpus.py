"""Random procedures have the same values by state as by history."""

import os
import random

import pytest
from usercode.frames.writing import checked, checked_by_history, values, written

from teachcert.reference import Ordered
from teachcert.usercode.frames import states

START = """\
a = b = c = 0
p, q, box, seen = [0, 0], [0, 0], Box(0), set()
w = np.zeros(3, int); v = w[1:].copy(); d = {}
def bump(by):
    nonlocal c
    c = (c + by) % 3
def tell(x, y):
    learner.send(learner.errors()[:x % 2])
    return y
"""
NUMBERS = (
    "a",
    "b",
    "c",
    "p[0]",
    "q[1]",
    "box.value",
    "int(v[0])",
    "int(w[1])",
    "len(seen)",
    "0",
    "1",
)
SIMPLE = [
    *("a = {n}", "b = {n}", "a = (a + {n}) % 3", "a, b = b, {n}", "bump({n})", "p[0] = {n}"),
    *("q[1] = {n}", "p = q", "q = list(p)", "p.reverse()", "box.value = {n}", "box = Box({n})"),
    *("v = w[1:]", "v = w[:2]", "v = v.copy()", "w[1] = {n}", "v[0] = {n}", "seen.add({n})"),
    *("d[{n}] = {n}", "a = sum(d.values()) % 3", "b = sum(a * x for x in p) % 3"),
    *("b = {n} and (a := {n})", "learner.report(score={n})", "a = [a + b for a in q][0] % 3"),
]
DRAWS = [
    *("a = int(rng.integers(2))", "b += int(rng.integers(2))", "p[0] = int(rng.choice(3))"),
    *("bump(int(rng.random() < 0.25))", "rng.shuffle(q)", "box.value = int(rng.binomial(1, 0.5))"),
]
SENDS = [
    *("learner.send([])", "learner.send(learner.errors()[:1])", "a = tell({n}, {n})"),
    *("b = a + box.tell(learner)", "b += tell(a, {n})"),
]
HEADS = [
    *("if {n} > {n}:", "if {n}:", "for a in range({n} % 2 + 1):", "for b in p:", "for _ in v:"),
    *("for a, b in enumerate(q):", "try:"),
]


def statements(rng, count, depth=0, looping=False):
    def filled(text):
        return (
            "".join(part + rng.choice(NUMBERS) for part in text.split("{n}")[:-1])
            + (text.rpartition("{n}")[2])
        )

    for _ in range(count):
        kind = rng.choices([SIMPLE, DRAWS, SENDS, HEADS], [8, 3, 3, 3 * (depth < 1)])[0]
        yield (line := filled(rng.choice(kind)))
        if kind is HEADS:
            inner = list(statements(rng, 2, depth + 1))
            jump = {"for": ["if {n}: break", "if {n}: continue"], "try": ["1 // {n}"]}
            inner.insert(rng.randrange(3), filled(rng.choice(jump.get(line[:3], ["pass"]))))
            yield from (f"    {one}" for one in inner)
            if line == "try:" or rng.random() < 0.3:
                yield "except ZeroDivisionError:" if line == "try:" else "else:"
                yield f"    {filled(rng.choice(SIMPLE))}"


def program(rng):
    lines = [rng.choice(DRAWS), *statements(rng, 4), "learner.send([])", *statements(rng, 4)]
    if sum(("rng" in line) * (1 + line.startswith(" ")) for line in lines) not in (2, 3, 4):
        return program(rng)
    x, y, z = rng.sample(NUMBERS[:-2], 3)
    lines += [f"learner.report(score={x} + 4 * {y})", f"if ({x} + {y} + {z}) % 2: raise GiveUp"]
    return START + "\n".join(lines)


@pytest.mark.parametrize("first", range(0, int(os.environ.get("TEACHCERT_CORPUS", 40)), 20))
def test_by_state_equals_by_history(tmp_path, monkeypatch, first):
    merged = 0
    for seed in range(first, first + 20):
        monkeypatch.setattr(states, "MANY_OUTCOMES", 32 if seed % 2 else 1)
        teacher = written(tmp_path, text := program(random.Random(seed)))
        by_state = checked(teacher, "0 1", model=Ordered())
        by_history = checked_by_history(teacher, "0 1", model=Ordered())
        assert by_state.by_history is None and by_history.by_history, text
        assert values(by_state) == values(by_history), text
        merged += by_state.states < by_history.states
    assert merged >= 5
