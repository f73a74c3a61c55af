"""Results leave the terminal: as a frame, a file, a notebook's table and a picture."""

import csv
import sys
from fractions import Fraction
from math import inf

import pytest
from support import EXAMPLES, class_of, cli

from teachcert.checks import check, plots, run
from teachcert.checks.compare import compare
from teachcert.checks.sweeps import sweep
from teachcert.exact.explorer import Limits, Worst
from teachcert.exact.solving import solve_class
from teachcert.reference import HypothesisClass, InputError
from teachcert.reference.formats.frames import Figure, Tabular

CUBE = EXAMPLES / "powerset_3.csv"
ODD = HypothesisClass.from_array([[0], [1]], ["=1+1", "<b>$x$"], ["e"])
MAKERS = {
    "check": lambda: check("base", ODD),
    "run": lambda: run("base", ODD, runs=3),
    "sweep": lambda: sweep("agno", 1),
    "compare": lambda: compare(ODD, ["base", "rand"]),
    "solve": lambda: solve_class(ODD),
}


def read(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("name", MAKERS)
def test_a_frame_has_plain_columns_and_matches_the_file(name, tmp_path):
    pandas = pytest.importorskip("pandas")
    found = MAKERS[name]()
    frame = found.to_frame()
    found.to_csv(tmp_path / "a.csv")
    again = pandas.read_csv(tmp_path / "a.csv")
    assert (list(again), len(again)) == (list(frame), len(frame))
    for column in frame.select_dtypes("number"):
        assert list(again[column].dropna()) == pytest.approx(list(frame[column].dropna()))
    cells = [cell for cell in frame.to_numpy().flat if not pandas.isna(cell)]
    assert set(map(type, cells)) <= {str, int, float, bool}
    assert not any(column.endswith("_exact") for column in found.to_frame(exact=False))
    assert r"\begin{tabular}" in frame.to_latex(escape=True)


@pytest.mark.parametrize("name", MAKERS)
def test_a_notebook_gets_a_table_and_a_repr_is_one_line(name):
    found = MAKERS[name]()
    html = found._repr_html_()
    assert html.count("<tr>") == 1 + len(found.rows()) and "<b>" not in html
    assert len(repr(found)) < 200 and "\n" not in repr(found)


def test_the_parts_of_a_report_have_short_reprs_too():
    (result,) = check("base", CUBE, target="empty", claims=["max_examples <= 1"]).results
    parts = result, result.claims[-1], result.claims[-1].run, Worst(Fraction(1, 3**99999), inf)
    assert all(len(repr(part)) < 200 for part in parts)
    assert "violated" in repr(result) and "violated" in repr(result.claims[-1])


def test_exact_values_stay_exact_and_names_stay_text(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    report = check("base", class_of("- 0 1"), parameters={"N": 2})
    report.to_csv(tmp_path / "a.csv")
    row = next(row for row in read(tmp_path / "a.csv") if row["claim"] == "fail_probability")
    assert (row["worst_exact"], float(row["worst"])) == ("511/65536", 511 / 65536)
    low, high = map(Fraction, row["bound_exact"].split(".."))  # 2·e^−2
    assert Fraction("0.270670566") < low < high < Fraction("0.270670567")
    solve_class(ODD).to_csv(tmp_path / "b.csv")
    assert [(r["target"], r["teaching_set"]) for r in read(tmp_path / "b.csv")] == [
        ("'=1+1", "e=0"),
        ("<b>$x$", "e=1"),
    ]
    with pytest.raises(InputError, match="needs pandas"):
        report.to_frame()


def test_what_a_limit_left_open_has_only_its_range(tmp_path):
    check("base", CUBE, target="empty", limits=Limits(states=3)).to_csv(tmp_path / "a.csv")
    row = read(tmp_path / "a.csv")[0]
    assert (row["max_rounds"], row["max_rounds_exact"].endswith("..inf")) == ("", True)


def test_numbers_beyond_a_float(tmp_path):
    class Extreme(Tabular):
        def rows(self):
            return [{"x": Figure.of(x)} for x in (10**5000, Fraction(1, 10**5000), inf, None)]

        def summary(self):
            return ""

    Extreme().to_csv(tmp_path / "a.csv")
    rows = read(tmp_path / "a.csv")
    assert [row["x"] for row in rows] == ["inf", "0.0", "inf", ""]
    assert rows[1]["x_exact"] == "1/1" + "0" * 5000


@pytest.mark.parametrize(
    ("command", "column", "value"),
    [
        (["check", CUBE, "--teacher", "base"], "max_examples", "3"),
        (["run", CUBE, "--teacher", "base", "--runs", 2], "runs", "2"),
        (["sweep", "--teacher", "base", "--examples", 1], "fail_probability_exact", "1/16"),
        (["compare", CUBE, "--teacher", "base"], "examples_bound", "108"),
        (["solve", CUBE], "ts", "3"),
    ],
)
def test_each_command_writes_its_table(command, column, value, tmp_path):
    assert cli(*command, "--csv", tmp_path / "a.csv").exit_code == 0
    assert {row[column] for row in read(tmp_path / "a.csv")} == {value}
    refused = cli(*command, "--csv", tmp_path / "no" / "a.csv")
    assert (refused.exit_code, refused.stdout) == (2, "")


@pytest.fixture
def drawn(monkeypatch):
    pytest.importorskip("matplotlib")
    figures = []
    monkeypatch.setattr(plots, "save", lambda figure, path: figures.append(figure))
    return figures


def test_a_runs_plot_counts_every_run_beside_TS(drawn):
    cli("run", CUBE, "--target", "empty", "--teacher", "base", "--set", "N=1", "--plot", "a.png")
    (axes,) = drawn[0].axes
    assert sum(bar.get_height() for bar in axes.patches) == 100
    assert "runs that failed" in axes.get_legend_handles_labels()[1]
    assert axes.lines[0].get_xdata()[0] == 3


def test_a_plot_is_written_or_refused_before_the_work(tmp_path, monkeypatch):
    pytest.importorskip("matplotlib")
    plots.plot_runs(run("base", ODD, runs=2), tmp_path / "a.svg", r"$\nonsense$")
    assert "<svg" in (tmp_path / "a.svg").read_text()
    command = "sweep", "--teacher", "base", "--examples", 64, "--plot"
    assert "end the name in" in cli(*command, tmp_path / "a.doc").stderr
    monkeypatch.setattr("teachcert.checks.drawing.find_spec", lambda name: None)
    assert "needs Matplotlib" in cli(*command, tmp_path / "a.png").stderr
