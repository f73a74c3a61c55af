"""No variable that is called dead is read when Python itself runs random code."""

import ast
import random
import re
from contextlib import suppress
from itertools import count
from textwrap import indent

import pytest

from teachcert.usercode.frames.liveness import live_after

EXPRESSIONS = [
    *("V", "V", "M", "M", "(V := E)", "(E and E)", "(E or E)", "(E if E else E)", "(E < E < E)"),
    *("(not E)", "(E + E)", "f(E, k=E)", "(E, E)[E % 2]", "f(*[E], **{'k': E})", "1 // E"),
    *("f([0 for V in [V]])", "(lambda V=V: 0)()", "f({E: E})"),
]
SIMPLE = ["V = E", "V = E", "V, V = E, E", "V += E", "V: int = E", "E", "del V", "assert E"]
JUMPS = ["break", "continue", "raise ValueError(E)"]
COMPOUND = [
    *(
        "if E:\nB",
        "if E:\nB\nelse:\nB",
        "while next(fuel, 0) and E:\nB",
        "while next(fuel, 0) and E:\nB\nelse:\nB",
    ),
    *("for V in range(E % 3):\nB", "for V in range(E % 3):\nB\nelse:\nB", "try:\nB\nfinally:\nB"),
    *("try:\nB\nexcept Exception:\nB\nelse:\nB", "with suppress(Exception):\nB"),
    "match E:\n case 0:\n  V = E\n case V:\n  break",
]


def text(rng, pattern, marks, depth=0):
    def part(letter):
        if letter == "V":
            return rng.choice("abc")
        if letter == "M":
            return f"mark({next(marks)})"
        if letter == "E":
            return text(rng, rng.choice(EXPRESSIONS[: 4 if depth > 3 else None]), marks, depth + 2)
        kinds = SIMPLE + JUMPS + COMPOUND * (depth < 3)
        lines = (text(rng, rng.choice(kinds), marks, depth + 1) for _ in range(rng.randint(1, 3)))
        return indent("\n".join(lines), " ")

    return re.sub(r"\b[VMEB]\b", lambda found: part(found[0]), pattern)


class Variables(dict):
    """Notes the marks that are passed, and what is read after each before it is written."""

    def __init__(self, rng):
        super().__init__(a=0, b=1, c=2)
        self.rng, self.written, self.read = rng, [], set()

    def mark(self, number):
        self.written.append((number, set()))
        return self.rng.randrange(3)

    def __getitem__(self, name):
        if name in "abc":
            self.read.update((mark, name) for mark, names in self.written if name not in names)
        return super().__getitem__(name)

    def __setitem__(self, name, value):
        for _, names in self.written:
            names.add(name)
        super().__setitem__(name, value)


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_whatever_is_read_was_live():
    dead = read = 0
    for seed in range(1500):
        rng = random.Random(seed)
        body = text(rng, "for _ in 1, 2:\nB\nf(V)", count())
        function = ast.parse(f"def teach():\n{indent(body, ' ')}").body[0]
        live = {
            node.args[0].value: names
            for node, names in live_after(function).items()
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "mark"
        }
        code = compile(body, "", "exec")
        for _ in range(4):
            variables = Variables(rng)
            given = {"mark": variables.mark, "f": lambda *_, **__: 1, "fuel": iter([1] * 6)}
            with suppress(ValueError, ZeroDivisionError, AssertionError, NameError):
                exec(code, given | {"suppress": suppress}, variables)
            for mark, name in variables.read:
                assert name in live.get(mark, "abc"), f"{name} after mark({mark}) in\n{body}"
            read += len(variables.read)
        dead += sum(len({*"abc"} - names) for names in live.values())
    assert min(dead, read) > 1000
