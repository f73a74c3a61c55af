"""Memory outside the teacher: fresh code's verdict, or a refusal that names the variable."""

import sys
from dataclasses import dataclass
from textwrap import dedent
from types import ModuleType

import pandas as pd
import pytest
from exact.evidence.conftest import IMPORTS
from support import class_of, cli

from teachcert.checks import check, run
from teachcert.checks.sweeps import sweep
from teachcert.reference import Accept, Send, TeacherError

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
def test_a_file_gets_the_verdict_of_fresh_code(memo, in_helper, write):
    write(MEMOS[memo], "memo.py")
    mine = write(("from memo import may_send" if in_helper else dedent(MEMOS[memo])) + TIRED)
    result = check(mine, ALL_OF_THREE, claims=["fail_probability <= 0"]).results[0]
    assert (result.verdict, result.fail_probability.low) == ("violated", 1)
    assert memo in result.by_history


@pytest.mark.parametrize("memo", MEMOS)
def test_code_that_cannot_be_loaded_again_is_refused_each_time(memo, notebook):
    mine = notebook(MEMOS[memo], TIRED).Mine
    for _ in range(2):  # by the second, its memory no longer changes
        with pytest.raises(TeacherError, match=f"hidden state.*{memo}"):
            check(mine, ALL_OF_THREE)
    with pytest.raises(TeacherError, match=memo):
        sweep(mine, 2)
    with pytest.raises(TeacherError, match=memo):
        run(mine, ALL_OF_THREE, runs=3)


def test_nothing_of_the_users_is_rewritten(notebook):
    main = notebook(MEMOS["seen"], TIRED)
    before, methods = dict(vars(main)), dict(vars(main.Mine))
    main.seen["mine"] = 1
    with pytest.raises(TeacherError, match="`seen`"):
        check(main.Mine, ALL_OF_THREE)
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
    with pytest.raises(TeacherError, match="`seen`"):
        check(notebook(MEMOS["seen"], TIRED).Mine, ALL_OF_THREE)
    main = notebook("def may_send(wrong, budget): return True")
    assert check(main.Mine, ALL_OF_THREE).verdict == "proved"


def test_an_unreadable_global_that_it_does_use_is_named(notebook):
    main = notebook("def may_send(wrong, budget): return len(frame)", TIRED)
    with pytest.raises(TeacherError, match="`frame`, a DataFrame"):
        check(main.Mine, ALL_OF_THREE)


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
    result = check(mine, ALL_OF_THREE).results[0]
    assert (result.fail_probability.low, "keys of type Key" in result.by_history) == (1, True)


def test_a_refusal_shows_the_step_and_both_replies(write):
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
    said = " ".join(result.stderr.split())
    assert result.exit_code == 2
    for words in "Offered the errors [0]", "first sent [0]", "again it sent []", "`Mine.seen`":
        assert words in said


def test_a_mutable_parameter_is_watched_too():
    @dataclass(frozen=True)
    class Logs:
        setting: object
        log: list

        def respond(self, wrong, chance):
            self.log.append(wrong)
            return Send(wrong, self) if wrong else Accept()

    with pytest.raises(TeacherError, match="changes `an argument`"):
        check(Logs, ALL_OF_THREE, parameters={"log": []})
