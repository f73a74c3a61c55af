from dataclasses import dataclass, replace
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import EXAMPLES, cli, cli_json, values

from teachcert.checks import lower_bound as module
from teachcert.checks.lower_bound import closed_forms, exact_count, lower_bound
from teachcert.checks.paper.catalog import TEACHERS
from teachcert.checks.question import Question
from teachcert.exact.explorer import Limits
from teachcert.exact.game import solve_game
from teachcert.exact.optima import Optimum, smallest_cover, teaching_size
from teachcert.reference import Again, Fail, InputError, Send
from teachcert.reference.tree import Tree

COVER = EXAMPLES / "cover.hgr"
TREES = [row for row in values("wide") if row["class"].startswith("lower-bound")]


def holders_of(row):
    sets = row["sets"].split()
    return [
        [s for s, items in enumerate(sets) if str(t) in items] for t in range(int(row["items"]))
    ]


def tree_of(row):
    return Tree.of(holders_of(row), len(row["sets"].split()))


def exactly(value):
    text = "{}/{}".format(*Fraction(value).as_integer_ratio())
    return {"low": text, "high": text}


@pytest.mark.parametrize("row", values("lower_bound"), ids=lambda row: row["sets"])
def test_the_table_of_values(row):
    lines = [" ".join(str(s + 1) for s in item) for item in holders_of(row)]
    text = "\n".join([f"p hs {len(row['sets'].split())} {row['items']}", *lines])
    report = cli_json("lower-bound", "-", "--no-reference", stdin=text)
    assert report["game_solved"]
    assert report["certified"]
    for key in ("m", "ts", "best_worst_case"):
        assert report[key] == int(row[key])
    assert report["best_expected"] == exactly(row["best_expected"])


@pytest.mark.parametrize("row", TREES, ids=lambda row: row["class"])
def test_base_is_counted_exactly_on_wide_trees(row, monkeypatch):
    monkeypatch.setattr(module, "MAX_GAME_SIZE", 0)
    tree = Tree.of([[0], [1]], 2, depth=int(row["class"].split()[1]))
    count = lower_bound(tree, ["base"], time_limit=600).teachers["base"]
    assert count.expected_examples.low == pytest.approx(float(row["expected_examples"]), rel=1e-11)
    assert count.untaught_probability.high == pytest.approx(
        float(row["fail_probability"]), rel=1e-11, abs=0
    )
    assert count.most.high == int(row["max_examples"])


@pytest.mark.parametrize("name", TEACHERS)
def test_one_leaf_stands_for_all_only_where_they_agree(name):
    tree, question = Tree.of([[0], [0, 1], [2]], 3), Question(name)
    teacher = question.start(question.setting(tree.leaf_task(2)))
    everywhere = exact_count(teacher, tree, Limits()).expected_examples
    shortly = lower_bound(tree, [name], time_limit=600).teachers[name].expected_examples
    assert shortly.low == pytest.approx(everywhere.low, abs=1e-11)


def test_the_construction_is_appendix_ds():
    # Three items, padded to four. Set 1 holds items 1 and 2, and set 2 holds items 2 and 3.
    cls = Tree.of([[0], [0, 1], [1]], 2).leaf_class(3)
    named = {h: [cls.examples[e] for e in b] for h, b in zip(cls.names, cls.errors, strict=True)}
    assert list(named)[:2] + list(named)[-2:] == ["near", "node1_item1", "node3_item4", "target"]
    assert named["near"] == ["extra"]
    assert named["node1_item1"] == ["leaf2_set1", "leaf3_set1"]
    assert named["node3_item2"] == ["leaf3_set1", "leaf3_set2"]
    assert named["node3_item4"] == named["node3_item3"] == ["leaf3_set2"]


@given(st.lists(st.sets(st.integers(0, 3), min_size=1, max_size=2), min_size=1, max_size=8))
@settings(max_examples=30)
def test_the_closed_forms_are_the_games_values_on_every_instance(holders):
    tree, c = Tree.of(holders, 4), smallest_cover(holders).size
    tasks = [tree.leaf_class(leaf).task() for leaf in tree.leaves]
    assert {teaching_size(task).size for task in tasks} == {c + 1}
    game = solve_game(tasks)
    assert (game.worst_case, game.expected) == closed_forms(c, tree.depth)


@dataclass(frozen=True)
class Persistent:
    """Starts its teacher again after each FAIL."""

    start: object
    now: object

    def respond(self, wrong, chance):
        reply = self.now.respond(wrong, chance)
        if isinstance(reply, Fail):
            return Again(replace(self, now=self.start))
        if isinstance(reply, Send):
            return replace(reply, then=replace(self, now=reply.then))
        return reply


@pytest.mark.parametrize("name", TEACHERS)
def test_no_reference_teacher_continued_after_fail_beats_the_game(name):
    for row in (row for row in values("lower_bound") if int(row["m"]) <= 5):
        tree, question = tree_of(row), Question(name)
        teacher = question.source(question.setting(tree.leaf_class(tree.leaves[0]).task()))
        count = exact_count(teacher, tree, Limits())
        if count.untaught_probability.low:
            count = exact_count(Persistent(teacher, teacher), tree, Limits())
        assert count.untaught_probability.low == 0
        assert count.untaught_probability.high < 1e-12
        # Chains of restarts are cut off, so the mean is known to within 1e-12.
        assert count.expected_examples.high >= Fraction(row["best_expected"])
        assert count.expected_examples.high - count.expected_examples.low < 1e-12
        assert count.most.low >= int(row["best_worst_case"])


def test_a_teacher_that_may_fail_does_undercut_the_game():
    found = lower_bound(Tree.of([[0], [1]], 2, depth=2), ["close"])
    count = found.teachers["close"]
    assert count.untaught_probability.low == 1
    assert count.expected_examples.high < found.game.expected


def test_the_solved_teacher_has_the_games_value_under_the_explorer():
    tree = Tree.of([[0], [1], [2]], 3)
    game = lower_bound(tree, []).game
    count = exact_count(game.expected_teacher, tree, Limits())
    assert (
        count.expected_examples.low,
        count.expected_examples.high,
        count.untaught_probability.high,
    ) == (5.5, 5.5, 0)


OWN = """
from dataclasses import dataclass
from teachcert.reference import Accept, Send

@dataclass(frozen=True)
class Lowest:
    setting: object
    gives_up: bool = False

    def respond(self, wrong, chance):
        print("thinking")
        return Send(frozenset({min(wrong)}), self) if wrong and not self.gives_up else Accept()
"""


@pytest.mark.parametrize("states", [300, 1])
def test_a_users_teacher_is_counted_exactly_or_by_sampling(tmp_path, states):
    (tmp_path / "own.py").write_text(OWN)
    command = ["lower-bound", COVER, "--depth", 4, "--no-reference", "--max-states", states]
    command += ["--teacher", f"{tmp_path / 'own.py'}:Lowest", "--runs", 60]
    report = cli_json(*command)
    assert (report["m"], report["best_worst_case"], report["best_expected"]) == (17, 6, exactly(6))
    # It aims at the leftmost leaf, and so wastes both examples at each of three turns to the right.
    (count,), (gave_up,) = (
        report["teachers"],
        cli_json(*command, "--set", "gives_up=true")["teachers"],
    )
    if states > 1:
        assert (count["expected_examples"], count["max_examples"]) == (exactly(6), 9)
        assert gave_up["untaught_probability"] == exactly(1)
    else:
        assert (count["method"], set(count["examples"])) == ("sampled", {3, 5, 7, 9})
        assert (count["untaught_runs"], gave_up["untaught_runs"]) == (0, 60)


def test_a_game_that_is_too_large_gives_the_closed_forms_and_says_so():
    command = [
        "lower-bound",
        COVER,
        "--depth",
        12,
        "--no-reference",
        "--teacher",
        "rand",
        "--runs",
        2,
    ]
    assert "too large to solve" in cli(*command).output
    report = cli_json(*command, status=3)
    assert report["verdict"] == "unknown"
    assert (report["game_solved"], report["best_worst_case"]) == (False, 14)
    assert report["teachers"][0]["method"] == "sampled"


def test_a_wrong_closed_form_is_a_violation(monkeypatch):
    monkeypatch.setattr(module, "closed_forms", lambda c, depth: (5, Fraction(4)))
    assert cli("lower-bound", COVER, "--no-reference").exit_code == 1


def test_an_unsolved_cover_is_undecided(monkeypatch):
    monkeypatch.setattr(module, "smallest_cover", lambda *_, **__: Optimum((0, 1), 1, False))
    monkeypatch.setattr(module, "MAX_GAME_SIZE", 0)
    report = cli_json("lower-bound", COVER, "--no-reference", status=3)
    assert (report["c"], report["best_worst_case"]) == (None, None)
    assert report["best_expected"] == {"low": "5/2", "high": "4/1"}


@pytest.mark.parametrize(
    "arguments",
    [
        [EXAMPLES / "warmuth.csv"],
        [COVER, "--depth", 1],
        [COVER, "--depth", 10**9],
        [COVER, "--teacher", "nobody"],
        [COVER, "--set", "nothing=1"],
    ],
)
def test_bad_input_is_one_line(arguments):
    result = cli("lower-bound", *arguments)
    assert (result.exit_code, len(result.output.splitlines())) == (2, 1)


@pytest.mark.parametrize("holders", [[], [[0], []], [[2]]])
def test_an_instance_without_a_cover_is_refused(holders):
    with pytest.raises(InputError):
        Tree.of(holders, 2)


def test_a_probability_that_is_only_known_to_be_tiny_is_not_shown_as_0():
    output = cli(
        "lower-bound", COVER, "--max-states", 20_000, "--runs", 1, "--time-limit", 600
    ).output
    [row] = [line for line in output.splitlines() if line.startswith("agno ")]
    assert "exact" in row and "≤" in row
