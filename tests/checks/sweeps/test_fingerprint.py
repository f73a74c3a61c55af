"""What a resume file holds is believed only of the very same code, data and parameters."""

import decimal
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import EXAMPLES

from teachcert.checks.sweeps import dispatch, sweep

TEACHER = """
import enum, functools, json, math, os, re, runpy
from collections import deque, namedtuple
from dataclasses import dataclass, field
from pathlib import Path
import numpy as np
from teachcert.reference import Accept, Fail, Send
{start}
@dataclass(frozen=True)
class Mine:
    setting: object
    policy: object = None

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        return Fail() if len(wrong) == {quits_at} else Send(wrong, self)
"""
READ = "int(Path('limit.txt').read_text())"
# What the file does on import, and where it then finds the number of errors at which it fails.
AT_IMPORT = {
    "runpy": ("limit = runpy.run_path('rule.py')['limit']", "limit()"),
    "exec": ("exec(Path('rule.py').read_text())", "limit()"),
    "file": (f"LIMIT = {READ}", "LIMIT"),
    "environment": ("LIMIT = int(os.environ['LIMIT'])", "LIMIT"),
    "array": ("LIMIT = np.loadtxt('limit.txt', ndmin=1)", "LIMIT[0]"),
    "nested": (f"LIMIT = {{'a': (deque([{READ}]), {{'x', 'y', 'z'}})}}", "LIMIT['a'][0][0]"),
    "default": (f"@functools.cache\ndef limit(n={READ}): return n", "limit()"),
    "closure": (f"limit = (lambda n: lambda: n)({READ})", "limit()"),
    "int": (f"class Limit(int): pass\nLIMIT = Limit({READ})", "LIMIT"),
    "enum": (f"class Limit(enum.Enum):\n    MOST = {READ}", "Limit.MOST.value"),
    "namedtuple": (f"LIMIT = namedtuple('Limit', 'most')({READ})", "LIMIT.most"),
    "builtin": (f"pick = math.ceil if {READ} == 3 else math.floor", "pick(2.5)"),
    "ufunc": (f"pick = np.ceil if {READ} == 3 else np.floor", "pick(2.5)"),
    "setting": (f"import decimal\ndecimal.getcontext().prec = {READ}", "decimal.getcontext().prec"),
    "pattern": (f"LIMIT = re.compile(str({READ}))", "int(LIMIT.pattern)"),
}
IN_A_RUN = {
    "open": ("", "int(open('limit.txt').read())"),
    "path": ("FILE = Path('limit.txt')", "int(FILE.read_text())"),
    "environment": ("", "int(os.environ['LIMIT'])"),
    "module": ("", "np.loadtxt('limit.txt')"),
    "submodule": ("import numpy.lib.npyio as io", "int(io.DataSource().open('limit.txt').read())"),
    "numpy": ("from numpy import loadtxt as table", "table('limit.txt')"),
}
ASKED = {"claims": ["fail_probability <= 0"], "resume": "state.json"}


@pytest.fixture
def set_limit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def set_limit(limit):
        Path("limit.txt").write_text(str(limit))
        Path("rule.py").write_text(f"def limit(): return {limit}")
        monkeypatch.setenv("LIMIT", str(limit))

    set_limit(3)
    with decimal.localcontext():
        yield set_limit


def write(start, quits_at):
    Path("mine.py").write_text(TEACHER.format(start=start, quits_at=quits_at))
    return "mine.py:Mine"


@pytest.mark.parametrize("place", AT_IMPORT)
def test_what_is_read_on_import_must_be_the_same(place, set_limit, monkeypatch):
    mine = write(*AT_IMPORT[place])
    assert sweep(mine, 2, **ASKED).verdict == "proved"
    with monkeypatch.context() as patch:
        patch.setattr(dispatch, "_run", lambda *_: pytest.fail("it was done again"))
        assert sweep(mine, 2, **ASKED).verdict == "proved"
    set_limit(2)
    again = sweep(mine, 2, **ASKED)
    assert again.verdict == "violated"
    assert "your code has changed" in again.notes[0]


@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.parametrize("place", IN_A_RUN)
def test_what_is_read_in_a_run_is_never_the_same(place, set_limit):
    mine = write(*IN_A_RUN[place])
    assert sweep(mine, 2, **ASKED).verdict == "proved"
    set_limit(2)
    again = sweep(mine, 2, **ASKED)
    assert again.verdict == "violated"
    assert "done again, because your code uses" in again.notes[0]


@pytest.mark.parametrize("as_class", [False, True])
def test_a_parameter_that_is_code_is_compared_as_code(as_class, set_limit):
    def swept(limit):
        class Policy:
            def __new__(cls):
                return limit

        policy = Policy if as_class else lambda: limit
        return sweep(write("", "self.policy()"), 2, parameters={"policy": policy}, **ASKED)

    assert swept(3).verdict == "proved"
    again = swept(2)
    assert again.verdict == "violated"
    assert "your code has changed" in again.notes[0]


def test_plain_parameters_resume(set_limit, monkeypatch):
    mine, parameters = write("", "self.policy['a'][0]"), {"policy": {"a": (3, 0.5, None)}}
    sweep(mine, 2, parameters=parameters, **ASKED)
    monkeypatch.setattr(dispatch, "_run", lambda *_: pytest.fail("it was done again"))
    assert sweep(mine, 2, parameters=parameters, **ASKED).verdict == "proved"


OTHERS = f"""
from dataclasses import dataclass
from pathlib import Path
from teachcert.reference import Offer
LIMIT = {READ}
CLAIMS = [f"max_examples <= {{LIMIT}}"]

def learner(view, chance):
    return view.allowed[LIMIT % len(view.allowed)]

@dataclass(frozen=True)
class Model:
    task: object
    sent: frozenset = frozenset()

    def told(self, examples):
        return Model(self.task, self.sent | examples)

    def answers(self):
        legal = [h for h, wrong in enumerate(self.task.errors) if self.sent.isdisjoint(wrong)]
        return [Offer(h, self) for h in legal[:LIMIT]]
"""


@pytest.mark.parametrize(
    "other",
    [
        {"like": "mine.py:Mine"},
        {"claims_of": "others.py:CLAIMS"},
        {"learner": "others.py:learner"},
        {"model": "others.py:Model"},
    ],
    ids=lambda other: next(iter(other)),
)
def test_all_other_code_is_held_to_the_same(other, set_limit):
    write(*AT_IMPORT["file"])
    Path("others.py").write_text(OTHERS)

    def is_done_again():
        return "done again" in " ".join(sweep("base", 1, resume="state.json", **other).notes)

    assert [is_done_again(), is_done_again()] == [False, False]
    set_limit(2)
    assert is_done_again()


@pytest.mark.parametrize("teacher", ["mine.py:Mine", f"{EXAMPLES}/doubler_mended.py:Doubler"])
def test_another_process_resumes(teacher, set_limit):
    write(*AT_IMPORT["nested"])
    program = (
        "from teachcert.checks.sweeps import sweep\n"
        f"print(sweep({teacher!r}, 1, resume='state.json').notes)"
    )
    for seed in "12":
        environment = {**os.environ, "PYTHONHASHSEED": seed}
        assert subprocess.check_output([sys.executable, "-c", program], env=environment) == b"[]\n"
