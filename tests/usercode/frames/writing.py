"""Procedures from text, and their values by state and by history."""

from textwrap import dedent, indent
from unittest.mock import patch

from support import class_of

from teachcert.checks import check
from teachcert.usercode.evidence.plain import NotPlain
from teachcert.usercode.frames.stack import Stack

HEAD = """\
import collections, contextlib, decimal, functools, itertools, random
import numpy as np
from teachcert.reference import GiveUp, procedure

class Box:
    def __init__(self, value):
        self.value = value

    def tell(self, learner):
        learner.send([])
        return self.value

def pause(learner):
    learner.send([])
    return 0
"""


def written(folder, body, rng="np.random.Generator"):
    path = folder / f"mine{len(list(folder.iterdir()))}.py"
    head = f"{HEAD}\n@procedure(rng={rng})\ndef teach(setting, learner, rng):\n"
    path.write_text(head + indent(dedent(body).strip(), "    ") + "\n")
    return f"{path}:teach"


def checked(teacher, errors="0", **options):
    return check(teacher, class_of(errors), target="target", **options).results[0]


def checked_by_history(teacher, errors="0", **options):
    with patch.object(Stack, "key", side_effect=NotPlain("anything")):
        return checked(teacher, errors, **options)


def values(result):
    worst = result.fail_probability, result.expected_examples, result.max_examples
    return [(w.low, w.high) for w in (*worst, result.max_rounds, *result.figures.values())]
