"""`growth`, and `separation`, which is a preset of it."""

import csv
from dataclasses import dataclass
from fractions import Fraction

import pytest
from support import EXAMPLES, cli, cli_json, values

from teachcert.checks import check, plots
from teachcert.checks.growth import growth
from teachcert.exact.budget import Limits
from teachcert.reference import Accept, Fail, InputError, Send, families

SAMPLED = Limits(states=1)


@dataclass(frozen=True)
class Lowest:
    setting: object

    def respond(self, wrong, chance):
        return Send(frozenset({min(wrong)}), self) if wrong else Accept()


class OneMistake(Lowest):
    def respond(self, wrong, chance):
        law = {e: Fraction(1, len(wrong)) for e in wrong}
        return Send(frozenset({chance.pick(law)}), self) if wrong else Accept()


def ends(row):
    return tuple(Fraction(row["expected_examples"][end]) for end in ("low", "high"))


def test_a_row_for_each_size_and_teacher():
    rows = cli_json("growth", "chain", "--sizes", "8,2", "--teacher=base", "--teacher=rand")["rows"]
    keys = "size", "m", "n", "ts", "teacher", "method"
    assert [tuple(map(row.get, keys)) for row in rows] == [
        (size, size, n, 1, teacher, "exact")
        for size, n in [(2, 3), (8, 5)]
        for teacher in ("base", "rand")
    ]
    low, high = ends(rows[2])
    assert low == high == pytest.approx(4.65784963431)


def test_the_rows_of_wide_chains_are_exact():
    expected = {row["class"]: row for row in values("wide")}
    for row in cli_json("growth", "chain", "--sizes", "128,1024", "--teacher", "base")["rows"]:
        known = expected[f"chain {row['size']}"]
        assert ends(row) == (pytest.approx(float(known["expected_examples"]), rel=1e-11),) * 2
        assert (row["method"], row["max_examples"]) == ("exact", int(known["max_examples"]))
        assert row["examples_bound"]["low"] == f"{known['bound']}/1"


def test_past_the_limit_the_interval_holds_the_exact_mean():
    # Each round sends the shared example with probability 1/3, and there are `size` rivals.
    found = growth(lambda k: families.sunflower(k, 2), [2, 3, 5], OneMistake, limits=SAMPLED)
    for row in found.to_dict()["rows"]:
        low, high = ends(row)
        assert low < 3 * (1 - Fraction(2, 3) ** row["size"]) < high < low + 1
        assert row["method"] == "sampled"
    assert found.verdict == "consistent"


def test_the_table_says_which_rows_are_sampled_and_why(tmp_path):
    command = "growth", "chain", "--sizes", "1,16", "--max-states", 3, "--csv", tmp_path / "a.csv"
    text = cli(*command).stdout
    assert all(words in text for words in ("exact", " ± ", "At size 16, base is sampled: "))
    assert text == cli(*command).stdout != cli(*command, "--seed", 1).stdout
    cli(*command)
    exact, sampled = csv.DictReader((tmp_path / "a.csv").read_text().splitlines())
    assert (exact["method"], exact["mean_error"], sampled["method"]) == ("exact", "", "sampled")
    assert f"± {float(sampled['mean_error']):.3f}" in text


@pytest.mark.parametrize("limits", [Limits(), SAMPLED])
def test_a_class_counts_with_its_costliest_target(limits):
    def family(m):
        return families.singletons(m, with_empty=True)

    def reversed_family(m):
        return type(family(m)).from_array(family(m).matrix()[::-1], family(m).names[::-1])

    for make in family, reversed_family:
        (row,) = growth(make, [4], Lowest, limits=limits).rows()
        assert (row["target"], row["ts"], row["expected_examples"].shown) == ("empty", 4, 4)
    assert growth(family, [4], Lowest, target="s1", limits=limits).rows()[0]["ts"] == 1


def test_a_tree_counts_with_the_mean_over_its_leaves():
    # It aims at the first leaf, which takes 3 examples, and wastes two at each turn to the right.
    (exact,) = growth("lower-bound", [4], Lowest).to_dict()["rows"]
    assert (ends(exact), exact["max_examples"], exact["best_expected"]) == ((6, 6), 9, "6/1")
    (sampled,) = growth("lower-bound", [4], Lowest, limits=SAMPLED).to_dict()["rows"]
    assert set(sampled["examples"]) == {3, 5, 7, 9}
    (base,) = cli_json("growth", "lower-bound", "--sizes", 3)["rows"]
    assert (base["n"], *ends(base)) == (8, *[pytest.approx(8.96656108271)] * 2)


@pytest.mark.parametrize(
    ("family", "m", "n"),
    [
        ("sunflower", 5, 3),
        ("sunflower 3 SIZE", 7, 4),
        ("singletons --with-empty", 2, 3),
        ("planted 9 --hypotheses SIZE --errors 2 --ts 1", 9, 3),
        (f"lower-bound {EXAMPLES / 'cover.hgr'}", 5, 6),
        ("FILE:mine", 4, 4),
    ],
)
def test_the_ways_to_name_a_family(family, m, n, tmp_path):
    path = tmp_path / "own.py"
    path.write_text(
        "from teachcert.reference import families\nmine = lambda k: families.chain(2*k)"
    )
    (row,) = cli_json("growth", family.replace("FILE", str(path)), "--sizes", 2)["rows"]
    assert (row["m"], row["n"]) == (m, n)


def test_a_learner_is_checked_if_it_can_be_and_else_sampled():
    first, stubborn = (
        growth("chain", [4], learner=name).points[0] for name in ("first", "stubborn")
    )
    (result,) = check("base", families.chain(4), model="ordered").results
    assert first.found.expected_examples.low == result.expected_examples.low
    assert stubborn.found.learner == "stubborn"


def test_a_violated_claim_and_a_teacher_that_does_not_teach():
    result = cli("growth", "chain", "--sizes", "1,2,4", "--claim", "max_examples <= 2")
    assert result.exit_code == 1
    assert "At size 4, base: max_examples <= 2 is violated" in result.stdout

    class GivesUp(Lowest):
        def respond(self, wrong, chance):
            return Fail()

    assert growth("chain", [2], GivesUp).rows()[0]["expected_examples"].shown is None


@pytest.mark.parametrize(
    "arguments",
    [
        ["nothing", "--sizes", 2],
        ["warmuth", "--sizes", 2],
        ["sunflower 3", "--sizes", 2],
        ["chain", "--sizes", "2,x"],
        ["chain", "--sizes", ""],
        ["chain", "--sizes", 0],
        ["powerset", "--sizes", "2,99"],
        ["chain", "--sizes", 2, "--plot", "plot.txt"],
        ["chain", "--sizes", 2, "--target", "nobody"],
        ["lower-bound", "--sizes", 2, "--without-target"],
    ],
)
def test_bad_usage_gets_one_line(arguments):
    result = cli("growth", *arguments)
    assert (result.exit_code, len(result.output.splitlines())) == (2, 1)


@pytest.mark.parametrize("family", ["nothing", "_cube", "comb", lambda size: 1 / 0])
def test_a_bad_family_in_python(family):
    with pytest.raises(InputError):
        growth(family, [2])


def test_the_plot_shows_the_means_the_longest_runs_and_the_bound(monkeypatch):
    pytest.importorskip("matplotlib")
    drawn = []
    monkeypatch.setattr(plots, "save", lambda figure, path: drawn.extend(figure.axes))
    plots.plot_growth(growth("chain", [8, 128]), "plot.pdf")
    means, mosts = ({tuple(line.get_ydata()) for line in axes.lines} for axes in drawn)
    assert pytest.approx((4.65784963431, 12.8647501987)) in list(means)
    assert {(8, 55), (104,), (1, 1)} <= mosts  # the bound at m = 8 is vacuous
    low, high = drawn[1].get_ylim()
    assert 0.5 < low < 1 and 104 < high < 200


def test_the_count_grows_for_the_ordered_learner_and_not_for_the_smooth_one(tmp_path):
    pytest.importorskip("matplotlib")
    rows = cli_json("separation", "--depth", 4, "--runs", 12, "--plot", tmp_path / "a.svg")["rows"]

    def column(pair, value=lambda row: sum(ends(row)) / 2):
        return [value(row) for row in rows if row["teacher"] == pair]

    assert column("base/ordered", lambda row: (row["m"], row["best_expected"])) == [
        (3, "3/1"),
        (5, "4/1"),
        (9, "5/1"),
        (17, "6/1"),
    ]
    ordered = column("base/ordered")
    assert ordered == sorted(set(ordered)) and ordered[-1] > 6
    assert column("close/near") == pytest.approx([1] * 4, abs=0.01)
    assert column("rand/uniform")[-1] < 6 and column("close/far")[-1] > 3
    assert "close/near" in (tmp_path / "a.svg").read_text()


@pytest.mark.parametrize("bad", [["--plot", "plot.txt"], ["--depth", 30], ["--depth", 1]])
def test_separation_refuses_bad_usage_before_any_work(bad):
    assert cli("separation", EXAMPLES / "cover.hgr", *bad).exit_code == 2
