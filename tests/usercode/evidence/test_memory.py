"""Memory outside the teacher: "unknown" with the variable's name, or fresh code's verdict."""

import sys
from dataclasses import dataclass
from textwrap import dedent
from types import ModuleType

import pandas as pd
import pytest
from support import class_of, cli
from usercode.evidence.conftest import IMPORTS

from teachcert import Bound, Claim, Most, TeacherError
from teachcert.checks import Question, check, run
from teachcert.checks.sweeps import sweep
from teachcert.reference import Accept, Send

ALL_OF_THREE = class_of("- 0 1 2 01 02 12 012")
TIRED = """
@dataclass(frozen=True)
class Mine:
    setting: object
    budget: int = 2

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        if not may_send(wrong, self.budget):
            return Fail()
        return Send(frozenset({min(wrong)}), replace(self, budget=self.budget - 1))
"""
# Each forgets the budget in its key, so the first run to ask decides for all later ones.
MEMOS = {
    "seen": """
        seen = {}
        def may_send(wrong, budget):
            return seen.setdefault(wrong, budget > 0)
    """,
    "TABLE": """
        TABLE = np.full(1 << 18, -1)
        def may_send(wrong, budget):
            key = sum(1 << e for e in wrong)
            if TABLE[key] < 0:
                TABLE[key] = budget > 0
            return TABLE[key]
    """,
    "default or an attribute of may_send": """
        def may_send(wrong, budget, seen={}):
            return seen.setdefault(wrong, budget > 0)
    """,
    "Memo.seen": """
        class Memo:
            seen = {}
        def may_send(wrong, budget):
            return Memo.seen.setdefault(wrong, budget > 0)
    """,
    "known": """
        def memo():
            known = {}
            return lambda wrong, budget: known.setdefault(wrong, budget > 0)
        may_send = memo()
    """,
    "answers_to": """
        @functools.cache
        def answers_to(wrong):
            return {}
        def may_send(wrong, budget):
            return answers_to(wrong).setdefault(0, budget > 0)
    """,
}


def why_unknown(teacher, **options):
    result = check(teacher, ALL_OF_THREE, **options).results[0]
    assert {result.verdict, *(claim.verdict for claim in result.claims)} == {"unknown"}
    return result.limit


def first_lesson(teacher):
    question = Question(teacher, claims=["fail_probability <= 0"], fresh=True)
    return check(question, ALL_OF_THREE).results[0]


@pytest.fixture
def notebook(monkeypatch):
    """Runs cells in a `__main__` that has no file, beside what else a notebook holds."""
    main = ModuleType("__main__")
    monkeypatch.setitem(sys.modules, "__main__", main)
    vars(main).update(frame=pd.DataFrame({"a": [1]}), rows=iter([1]), Out={1: sys.stdout})

    def run_cells(*cells):
        for cell in IMPORTS, *cells:
            exec(compile(dedent(cell), "<cell>", "exec"), vars(main))
        return main

    return run_cells


@pytest.mark.parametrize("in_helper", [False, True])
@pytest.mark.parametrize("memo", MEMOS)
def test_a_file_gets_a_verdict_on_its_first_lesson_only(memo, in_helper, write):
    write(MEMOS[memo], "memo.py")
    mine = write(("from memo import may_send" if in_helper else dedent(MEMOS[memo])) + TIRED)
    assert memo in why_unknown(mine)
    result = first_lesson(mine)
    assert (result.verdict, result.fail_probability.low) == ("violated", 1)
    assert memo in result.by_history


@pytest.mark.parametrize("memo", MEMOS)
def test_code_that_cannot_be_loaded_again_is_unknown_each_time(memo, notebook):
    mine = notebook(MEMOS[memo], TIRED).Mine
    for _ in range(2):  # by the second, its memory no longer changes
        assert memo in why_unknown(mine)
    assert "FILE.py:NAME" in why_unknown(Question(mine, fresh=True))
    assert sweep(mine, 2).verdict == "unknown"


def test_nothing_of_the_users_is_rewritten(notebook):
    main = notebook(MEMOS["seen"], TIRED)
    before, methods = dict(vars(main)), dict(vars(main.Mine))
    main.seen["mine"] = 1
    assert "`seen`" in why_unknown(main.Mine)
    for now, then in (vars(main), before), (vars(main.Mine), methods):
        assert {k: id(v) for k, v in now.items()} == {k: id(v) for k, v in then.items()}
    assert main.seen.pop("mine") == 1
    assert list(main.seen.values()) == [True]  # what its own one call put there


def test_a_notebooks_other_globals_do_not_matter(notebook):
    main = notebook("LEAST = [0]\ndef may_send(wrong, budget): return budget > LEAST[0]", TIRED)
    result = check(main.Mine, ALL_OF_THREE).results[0]
    assert (result.fail_probability.low, result.by_history) == (1, None)
    main.LEAST[0] = -1  # between two checks, the user may change anything
    assert check(main.Mine, ALL_OF_THREE).verdict == "proved"
    assert run(main.Mine, ALL_OF_THREE, runs=5).verdict == "consistent"
    assert sweep(main.Mine, 2).verdict == "proved"


def test_a_cell_that_is_mended_and_run_again_is_checked_again(notebook):
    assert "`seen`" in why_unknown(notebook(MEMOS["seen"], TIRED).Mine)
    main = notebook("def may_send(wrong, budget): return True")
    assert check(main.Mine, ALL_OF_THREE).verdict == "proved"


def test_an_unreadable_global_that_it_does_use_is_named(notebook):
    main = notebook("def may_send(wrong, budget): return rows", TIRED)
    assert "`rows`, a list_iterator" in why_unknown(main.Mine)


def test_a_data_frame_may_be_read_but_not_written(notebook):
    main = notebook("def may_send(wrong, budget): return frame['a'].sum() + len(frame.T)", TIRED)
    assert check(main.Mine, ALL_OF_THREE).verdict == "proved"
    notebook("def may_send(wrong, budget):\n frame.loc[0, 'a'] += 1\n return True")
    assert "`frame`" in why_unknown(main.Mine)


@pytest.mark.parametrize("cache", ["cache", "lru_cache(2)", "lru_cache(None, typed=True)"])
def test_a_cache_of_plain_data_is_no_memory(cache, notebook):
    main = notebook(f"@functools.{cache}\ndef may_send(wrong, budget): return budget > 0", TIRED)
    for _ in range(2):
        result = check(main.Mine, ALL_OF_THREE).results[0]
        assert (result.fail_probability.low, result.by_history) == (1, None)


def test_a_cache_under_keys_that_hide_a_field_is_memory(write):
    mine = write(
        dedent("""
        @dataclass(frozen=True)
        class Key:
            wrong: frozenset
            budget: int = field(compare=False)

        @functools.cache
        def decide(key):
            return key.budget > 0

        def may_send(wrong, budget):
            return decide(Key(wrong, budget))
        """)
        + TIRED
    )
    result = first_lesson(mine)
    assert (result.fail_probability.low, "keys of type Key" in result.by_history) == (1, True)


def test_the_command_names_the_variable_and_the_narrower_question(write):
    mine = write("""
        @dataclass(frozen=True)
        class Mine:
            setting: object
            seen = set()

            def respond(self, wrong, chance):
                new = wrong - self.seen
                self.seen.update(new)
                return Send(new, self) if wrong else Accept()
    """)
    result = cli("check", "-", "--teacher", mine, stdin="p hs 1 1\n1\n")
    said = " ".join(result.output.split())
    assert result.exit_code == 3
    for words in "`Mine.seen`", "--fresh":
        assert words in said


def test_a_mutable_parameter_is_watched_too():
    @dataclass(frozen=True)
    class Logs:
        setting: object
        log: list

        def respond(self, wrong, chance):
            self.log.append(wrong)
            return Send(wrong, self) if wrong else Accept()

    assert "changes an argument" in why_unknown(Logs, parameters={"log": []})


@pytest.mark.parametrize("made", ["[1, 1]", "{0: 1}", "np.ones(2)", "[1, {2: [3]}]"])
def test_a_cache_may_give_a_table_that_is_only_read(made, write):
    head = f"@functools.cache\ndef table(): return {made}\ndef may_send(wrong, budget):\n"
    assert check(write(head + " return table()[0]" + TIRED), ALL_OF_THREE).verdict == "proved"
    spends = " table()[0] += 1\n return table()[0] < 1000"
    assert "the cache of `table`" in why_unknown(write(head + spends + TIRED))


def test_a_cached_list_that_a_state_keeps_is_memory(write):
    mine = write("""
        @functools.cache
        def table(): return [0]
        class Mine:
            def __init__(self, setting): self.used = table()
            def respond(self, wrong, chance):
                self.used[0] += 1
                return Fail() if self.used[0] > 999 else Send(wrong, self) if wrong else Accept()
    """)
    assert "what `table` gave" in why_unknown(mine)


def test_a_getter_is_no_memory(write):
    head = "import operator\nKEY = operator.itemgetter(0)\n"
    mine = write(head + "def may_send(wrong, budget): return KEY([True])" + TIRED)
    assert check(mine, ALL_OF_THREE).verdict == "proved"


def test_a_claim_may_use_up_its_list_of_rivals():
    def bounds(c):
        left, count = c.rivals, 0
        while left:
            left.pop()
            count += 1
        return [Bound(Most("rounds"), count + 1)]

    claims = [Claim(name, "", "", bounds) for name in "ab"]
    assert check("base", ALL_OF_THREE, claims=claims).verdict == "proved"


def test_single_dispatch_is_watched_through(write):
    head = "seen = []\n@functools.singledispatch\ndef may_send(wrong, budget): return False\n"
    head += "@may_send.register(frozenset)\ndef _(wrong, budget): return "
    assert check(write(head + "True" + TIRED), ALL_OF_THREE).verdict == "proved"
    assert "`seen`" in why_unknown(write(head + "not seen.append(1)" + TIRED))


def test_a_chance_that_was_kept_is_refused(write):
    mine = write("""
        class Mine:
            def __init__(self, setting): self.chance = None
            def respond(self, wrong, chance):
                self.chance = self.chance or chance
                if not wrong: return Accept()
                new = self.chance is chance
                return Send(wrong, self) if new or self.chance.coin(Fraction(1, 2)) else Fail()
    """)
    with pytest.raises(TeacherError, match="not repeatable"):
        check(mine, ALL_OF_THREE)


def test_a_named_tuple_is_no_memory(write):
    head = "import typing\nclass Pair(typing.NamedTuple):\n sends: bool\n"
    mine = write(head + "def may_send(wrong, budget): return Pair(True).sends" + TIRED)
    assert check(mine, ALL_OF_THREE).verdict == "proved"
