"""`import teachcert` offers the manual's names, and loads nothing until one is used."""

import subprocess
import sys

import numpy as np
import pytest
from support import EXAMPLES, cli_json

import teachcert

WARMUTH = EXAMPLES / "warmuth.csv"
SINGLETONS = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
TEACHER = """
import teachcert

@teachcert.procedure
def teach(setting, learner, rng):
    while wrong := learner.errors():
        if teachcert.clg(len(wrong)) > setting.m:
            raise teachcert.GiveUp
        learner.send(wrong[:1])
"""


def python(program):
    return subprocess.check_output([sys.executable, "-c", program], text=True)


def test_the_import_loads_nothing_else():
    loaded = "[m for m in sys.modules if m.startswith(('teachcert', 'numpy'))]"
    assert python(f"import sys, teachcert; print({loaded})") == "['teachcert']\n"


def test_every_name_is_there_and_no_other():
    assert all(getattr(teachcert, name) for name in teachcert.__all__)
    assert {*teachcert.reference.__all__} - {*dir(teachcert)} == {"Run", "SeededChance"}
    assert teachcert.check is teachcert.checks.check
    with pytest.raises(AttributeError, match="chek"):
        _ = teachcert.chek


def test_a_name_that_is_first_used_in_a_lesson_is_no_memory(tmp_path):
    (tmp_path / "mine.py").write_text(TEACHER)
    asked = f"{str(tmp_path / 'mine.py:teach')!r}, {SINGLETONS}"
    assert python(f"import teachcert; print(teachcert.check({asked}).verdict)") == "proved\n"


@pytest.mark.parametrize("form", ["list", "array", "frame", "sparse"])
def test_a_matrix_serves_as_a_class(form):
    cls, target = SINGLETONS if form == "list" else np.array(SINGLETONS), "h1"
    if form == "frame":
        cls, target = pytest.importorskip("pandas").DataFrame(cls, list("abcd")), "a"
    elif form == "sparse":
        cls = pytest.importorskip("scipy.sparse").csr_array(cls)
    assert teachcert.check("base", cls, target=target).results[0].ts == 3
    assert teachcert.run("base", cls, target=target, runs=1).results[0].ts == 3
    assert teachcert.solve(cls).histogram == {1: 3, 3: 1}
    assert teachcert.solve(cls, target=target).histogram == {3: 1}
    assert teachcert.dimensions(cls).td.value == 3


@pytest.mark.parametrize("cls", [None, 3, [0, 1], [{0}, {1}], {"a": [0]}])
def test_what_is_no_class_is_refused(cls):
    with pytest.raises(teachcert.InputError, match="expected a matrix"):
        teachcert.solve(cls)


def test_a_report_is_the_same_from_python_and_from_the_command():
    printed = cli_json("check", WARMUTH, "--teacher", "base", "--target", "b00011")
    del printed["class"]
    assert teachcert.check("base", WARMUTH, target="b00011").to_dict() == printed


def test_a_proof_about_no_rival_is_vacuous():
    (alone,) = teachcert.check("base", [[0, 1]]).results
    assert (alone.verdict, alone.vacuous) == ("proved", True)
    assert all(claim.vacuous for claim in alone.claims)
    assert not teachcert.check("base", [[0], [1]]).results[0].vacuous
