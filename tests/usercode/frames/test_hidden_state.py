"""Two runs that differ in one hidden way must not merge.

A coin makes the difference, the procedure waits, and then it gives up on one side only. So the
chance of FAIL is 1/2, and a wrong merge would make it 0 or 1.
"""

import itertools
from fractions import Fraction

import numpy as np
import pytest
from usercode.frames.writing import checked, written

from teachcert.reference import TeacherError
from teachcert.usercode.frames import states, values

COIN, WAIT = "rng.integers(2)", "learner.send([])"

READ = {
    "alias": "a = [0]; b = a if COIN else [0]; WAIT; a[0] = 1; bad = b[0]",
    "alias inside": "a = [[]] * 2 if COIN else [[], []]; WAIT; a[0].append(1); bad = a[1]",
    "cycle": "a, b = [], []; a.append(a if COIN else b); b.append(b); WAIT; a += [1]; "
    "bad = len(a[0]) - 1",
    "view": "a = np.zeros(2); b = a[:] if COIN else a.copy(); WAIT; a += 1; bad = b[0]",
    "offset": "a = np.zeros(2); b = a[COIN:][:1]; WAIT; a[0] = 1; bad = b[0]",
    "stride": "a = np.zeros((2, 2)); b = a.T if COIN else a[:]; WAIT; a[0, 1] = 1; bad = b[0, 1]",
    "dtype": "a = np.zeros(1, int if COIN else float); WAIT; a[0] = 0.5; bad = a[0]",
    "objects": "a = []; b = np.empty(1, object); b[0] = a if COIN else []; WAIT; a += [1]; "
    "bad = b[0]",
    "type": "a = 1 if COIN else 1.0; WAIT; bad = type(a) is int",
    "zero": "a = 0.0 if COIN else -0.0; WAIT; bad = str(a)[0] == '-'",
    "identity": "a = int('999'); b = a if COIN else int('999'); WAIT; bad = a is b",
    "dict order": "a = {0: 0, 1: 0} if COIN else {1: 0, 0: 0}; WAIT; bad = next(iter(a))",
    "default": "a = collections.defaultdict(int if COIN else list); WAIT; bad = a[0] == 0",
    "deque": "a = collections.deque([], 1 if COIN else 2); WAIT; a += [1, 1]; bad = len(a) - 1",
    "set order": "a = set([0, 8] if COIN else [8, 0]); WAIT; bad = next(iter(a))",
    "set pop": "a = {3}; a.pop() if COIN else a.remove(3); a.update([1, 5]); WAIT; "
    "bad = a.pop() == 1",
    "field": "a = Box(COIN); WAIT; bad = a.value",
    "field of a box": "a = Box(0); b = a if COIN else Box(0); WAIT; a.value = 1; bad = b.value",
    "method's object": "bad = Box(COIN).value; a = Box(bad); bad = a.tell(learner)",
    "bound method": "a = []; f = (a if COIN else []).append; WAIT; f(1); bad = a",
    "on the learner": "learner.mark = COIN; WAIT; bad = learner.mark",
    "on the generator": "rng.mark = COIN; WAIT; bad = rng.mark",
    "closure": "a = COIN; f = lambda: a; WAIT; bad = f()",
    "later closure": "a = COIN; WAIT; bad = (lambda: a)()",
    "default argument": "f = lambda a=COIN: a; WAIT; bad = f()",
    "whose cell": "a = 0; f = [lambda: a, (lambda a: lambda: a)(0)][COIN]; WAIT; a = 1; bad = f()",
    "comprehension": "a = [COIN]; WAIT; bad = [a for a in a][0]",
    "iterator": "a = iter([0, 1]); COIN and next(a); WAIT; bad = next(a)",
    "list of a loop": "for a in [0, COIN]:\n WAIT\nbad = a",
    "place in a list": "a = [0, 0]; b = COIN; bad = 1\nfor c in a:\n if b:\n  b = 0; continue\n"
    " WAIT; bad = 1 - bad",
    "end of a range": "for a in range(1 + COIN):\n WAIT\nbad = a",
    "enumerate": "for a, b in enumerate([0, 0], COIN):\n WAIT\nbad = a - 1",
    "zip": "for a, b in zip(np.zeros(2), reversed([COIN, 0])):\n WAIT\nbad = b",
    "outer loop": "for a in (0, COIN):\n for b in range(1):\n  WAIT\nbad = a",
    "left operand": "a = COIN; bad = a + pause(learner)",
    "augmented": "bad = COIN; bad += pause(learner)",
    "earlier argument": "a = COIN; bad = max(a, pause(learner))",
    "later argument": "a = COIN; bad = max(pause(learner), a)",
    "not overwritten": "bad = COIN; WAIT; setting.m or (bad := 0)",
    "empty loop": "bad = COIN; WAIT\nfor bad in []:\n pass",
    "break": "bad = COIN\nwhile True:\n WAIT; break\nelse:\n bad = 0",
    "next turn": "a, b = 0, COIN\nfor _ in range(2):\n bad = a; WAIT; a = b",
    "handler": "bad = COIN\ntry:\n WAIT; bad = 1 // 0\nexcept ZeroDivisionError:\n pass",
    "left by break": "a = COIN; WAIT\nwhile True:\n try:\n  break\n finally:\n  bad = a",
    "swallowed": "bad = COIN; WAIT\nwith contextlib.suppress(ZeroDivisionError):\n bad = 1 // 0",
    "unbound": "if COIN:\n a = 0\nWAIT\ntry:\n bad = a\nexcept NameError:\n bad = 1",
    "kept draw": "a = rng.random(); a < 0.5; WAIT; bad = a < 0.5",
    "one draw twice": "a = rng.random(); b = a if COIN else rng.random(); WAIT; "
    "bad = a < 0.5 and b > 0.5 or a > 0.5 and b > 0.5",
}
NOT_READ = {
    "generator": ("a = (x for x in [COIN]); WAIT; bad = next(a)", "generator, in `a`"),
    "loop on a generator": ("for bad in (x for x in [0, COIN]):\n WAIT", "in `for`"),
    "running generator": (
        "def f(a):\n WAIT\n yield a\nfor bad in f(COIN):\n pass",
        "half done",
    ),
    "half done": ("bad = COIN + pause(learner)", "half done"),
    "walrus": ("a = COIN; bad = a + ((a := 0) or pause(learner))", "earlier value of `a`"),
    "nonlocal": ("a = COIN\ndef f():\n nonlocal a; a = 0; WAIT\n return 0\nbad = a + f()", "`a`"),
    "field waits": (
        "a = Box(COIN)\ndef f():\n a.value = 0\n return pause(learner)\nbad = a.value + f()",
        "`a.value`",
    ),
    "item waits": ("a = [0, 0]; a[COIN] += 1 + pause(learner); bad = a[0]", "half done"),
    "value waits": ("a = [0]; a[pause(learner)] = COIN; bad = a[0]", "half done"),
    "in a comprehension": ("bad = [a or pause(learner) for a in [COIN, 0]][0]", "`bad = [a or"),
    "through C": ("bad = max([COIN, 0], key=lambda _: pause(learner))", "through other code"),
    "with": ("with contextlib.suppress(*[OSError] * COIN) as a:\n WAIT\nbad = COIN", "`with`"),
    "finally": (
        "def f():\n try:\n  return COIN\n finally:\n  WAIT\nbad = f()",
        "`finally`",
    ),
    "locals": ("a = COIN; WAIT; bad = locals()['a']", "`locals`"),
    "partial": ("f = functools.partial(int, COIN); WAIT; bad = f()", "partial, in `f`"),
    "dropped later": (
        "bad = []\ndef f(a):\n try:\n  yield\n finally:\n  a and bad.append(1)\n"
        "g = f(COIN); next(g); WAIT; g = None",
        "dropped",
    ),
}


def result_of(folder, body):
    body = body.replace("COIN", COIN).replace("WAIT", WAIT)
    return checked(written(folder, f"{body}\nif bad:\n raise GiveUp\nlearner.send([0])"))


@pytest.mark.parametrize("name", READ)
def test_what_is_read_keeps_the_runs_apart(tmp_path, name):
    result = result_of(tmp_path, READ[name])
    assert result.by_history is None
    assert result.fail_probability.low == result.fail_probability.high == Fraction(1, 2)


@pytest.mark.parametrize("name", NOT_READ)
def test_what_cannot_be_read_goes_by_history_and_is_named(tmp_path, name):
    body, named = NOT_READ[name]
    result = result_of(tmp_path, body)
    assert named in result.by_history
    assert result.fail_probability.low == result.fail_probability.high == Fraction(1, 2)


def test_these_tests_would_see_a_wrong_merge(tmp_path, monkeypatch):
    monkeypatch.setitem(values._PARTS, type(iter(range(0))), lambda iterator: (None, ()))
    monkeypatch.setattr(states, "MAX_WAITING", 0)
    assert result_of(tmp_path, READ["end of a range"]).fail_probability.low in (0, 1)


def test_a_variable_that_holds_garbage_goes_by_history(tmp_path, monkeypatch):
    garbage = itertools.count()
    monkeypatch.setitem(values._PARTS, np.ndarray, lambda array: (next(garbage), ()))
    result = result_of(tmp_path, "a = np.empty(1); WAIT; a[0] = COIN; bad = a[0]")
    assert "differs between runs" in result.by_history
    assert result.fail_probability.low == result.fail_probability.high == Fraction(1, 2)


@pytest.mark.parametrize("side", ["rng.integers(2)", "not rng.integers(2)"])
def test_merging_does_not_hide_what_rounding_does(tmp_path, side):
    body = f"""
    best = 1 if {side} else int(np.argmax(1e17 + rng.random(2)))  # the noise is lost
    learner.send([])
    if best == 0:
        raise GiveUp
    """
    with pytest.raises(TeacherError, match="real draws do not confirm"):
        checked(written(tmp_path, body))
