"""A sweep's table and plot show each claim where it comes closest to its bound."""

from fractions import Fraction
from pathlib import Path

import pytest
from support import cli

from teachcert.checks import drawing
from teachcert.checks.sweeps import sweep

ONE_MISTAKE = f"{Path(__file__).parent / 'sweep_teachers.py'}:OneMistake"
CLAIM = "expected_examples <= 2*TS"


@pytest.fixture
def drawn(monkeypatch, tmp_path):
    pytest.importorskip("matplotlib")
    monkeypatch.chdir(tmp_path)
    figures = []
    monkeypatch.setattr(drawing, "save", lambda figure, path: figures.append(figure))
    return figures


def test_the_table_has_the_tightest_class_and_not_the_costliest():
    row = sweep(ONE_MISTAKE, 3, claims=[CLAIM]).rows()[-1]
    assert (row["worst"].low, row["bound"].low) == (2, 2)  # all subsets have 3, under a bound of 6
    assert row["tightest_on"] == "{} {0} {0,1} {0,2} {0,1,2}"


def test_so_has_the_plot_beside_the_maximum(drawn):
    options = "--claim", CLAIM, "--maximize", "max_examples/TS", "--plot", "a.png"
    cli("sweep", "--teacher", ONE_MISTAKE, "--examples", 3, *options)
    maxima, *_, claim = drawn[0].axes
    assert list(maxima.lines[0].get_ydata()) == [1, 2, 3]
    assert list(claim.lines[1].get_ydata()) == [1, Fraction(3, 2), 2]
    assert "tightest at m = 3: {} {0} {0,1}" in claim.get_title()


def test_the_plot_marks_a_violation(drawn):
    options = "--claim", "max_examples <= TS + 1", "--plot", "a.png"
    cli("sweep", "--teacher", "base", "--examples", 3, *options)
    bound, worst, *_, cross = drawn[0].axes[-1].lines
    assert (list(worst.get_ydata()), list(bound.get_ydata())) == ([1, 2, 3], [2, 2, 2])
    assert (cross.get_label(), list(cross.get_xdata())) == ("violated", [3])
