"""The bounding argument against brute force, and each of its conditions."""

from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations
from pathlib import Path

import pytest
from support import class_of, cli_json

from teachcert.checks import Bound, Claim, Question, check
from teachcert.checks.checker import Checker
from teachcert.checks.claims.context import Context
from teachcert.checks.paper.catalog import TEACHERS, entry_made_by
from teachcert.checks.sweeps import families, sweep, verify_sweep
from teachcert.checks.sweeps.assignment import Assignment
from teachcert.checks.sweeps.cases import Case, by_case
from teachcert.checks.sweeps.families import every_family, task_of
from teachcert.exact.explorer import Limits, Most
from teachcert.exact.kernel.chance import law_of
from teachcert.reference import Setting, Task
from teachcert.reference.task import mask_of, members
from teachcert.reference.teachers.base import base
from teachcert.reference.teachers.threshold import threshold
from teachcert.usercode.states import States

MINE = f"{Path(__file__).parent / 'sweep_teachers.py'}:"
BEYOND_UPPER_BOUNDS = "expected_examples + fail_probability <= max_examples + 1/2"
"""True of A_base, but it needs max_examples from below."""


def bounded(teacher, *claims, examples=3, **options):
    return sweep(teacher, examples, claims=claims, method="bounding", **options)


def test_theorem_1_for_every_class_and_every_N():
    answer = cli_json("sweep", "--teacher", "base", "--examples", 5)
    assert (answer["verdict"], answer["method"], answer["every_N"]) == ("proved", "bounding", True)
    assert answer["classes"] == 2 + 2**3 + 2**7 + 2**15 + 2**31
    # With a rival, r·TS·L(ω) is at least 4·L(m), which no five examples can exceed.
    assert [claim["name"] for claim in answer["claims"] if claim["vacuous"]] == ["examples"]


CLAIMS = [
    "max_examples <= n - 1",
    "max_examples <= n - 2",
    "max_examples <= TS",
    "max_examples <= m",
    "max_examples <= 2*TS",
    "max_rounds <= n",
    "max_rounds <= 2*n - 1",
    "max_rounds <= 2*TS + 1",
    "expected_examples <= 2*TS",
    "fail_probability <= (n - 1)/10",
    "fail_probability <= 1/N",
    "fail_probability <= 1/N**2",
    "P(rounds > 2*TS) <= 1/2",
    "max_examples >= TS",
    "max_examples != 2",
    "max_examples + max_rounds <= 2*n",
    "max_examples <= max_rounds + 1",
    "max_examples <= (n - 5)**2 + 2",
    "n + 1 > N",
]


@pytest.mark.parametrize("teacher", ["base", "Declared", "lowest", "dawdler", "flaky", "Counts"])
def test_whatever_bounding_proves_holds_on_each_class(teacher):
    teacher = teacher if teacher == "base" else MINE + teacher
    proved = bounded(teacher, *CLAIMS).sizes[-1].tallies.keys()
    checker, failing = Checker(Question(teacher, claims=CLAIMS)), set()
    symmetric = teacher.endswith(("base", "Declared"))
    for family in every_family(3, without_target=False, up_to_renaming=symmetric):
        claims = checker.check(task_of(family, 3)).claims
        failing |= {claim.name for claim in claims if claim.verdict != "proved"}
    assert len(proved) > 3 and len(failing) > 3
    assert not proved & failing


@pytest.mark.parametrize(("m", "N_is_set"), [(3, False), (3, True), (4, False)])
def test_every_class_is_in_a_case_that_tells_its_own_numbers(m, N_is_set):
    context = Assignment(Question("base")).started(m, 1)[1]

    def numbers(case, c):
        cases.add((len(c.rivals) + 1, c.TS, c.most_errors, c.setting.N))

    whole = Case.of_all(m, (1, 2**m), not N_is_set)
    cases = set()
    by_case(whole, context, numbers)
    choices = [sum(1 << e for e in T) for t in range(m + 1) for T in combinations(range(m), t)]
    for family in every_family(m, without_target=False, up_to_renaming=True):
        TS = next(T for T in choices if all(T & b for b in family[1:])).bit_count()
        n, most_errors = len(family), max(map(int.bit_count, family))
        assert all((n, TS, most_errors, N) in cases for N in range(1 if N_is_set else n, 2**m + 1))


def test_it_is_not_used_without_the_target():
    def fails(text):
        options = {"without_target": True, "parameters": {"rate": 1}}
        return check("nonrealizable", class_of(text), **options).results[0].fail_probability.low

    assert fails("012") > fails("012 0")
    swept = bounded("nonrealizable", without_target=True)
    assert swept.verdict == "unknown"
    assert "needs the target" in swept.sizes[0].undecided["correct"]


def test_it_is_not_used_for_learners_that_more_hypotheses_can_hinder():
    for teacher in "close", "rand":
        assert "worst-case learner" in bounded(teacher, examples=1).sizes[0].undecided["correct"]


def test_one_teaching_set_stands_for_all_only_under_symmetry():
    claim = "max_examples <= TS + 100*(TS - 1)**2"  # it bites only where TS = 1
    assert check(MINE + "lowest", class_of("- 0 01 02 012"), claims=[claim]).verdict == "proved"
    for teacher in "lowest", "FirstMistake":
        assert bounded(MINE + teacher, claim).verdicts[claim] == "unknown"
        assert sweep(MINE + teacher, 5, claims=[claim]).counterexample.error_sets == [
            [],
            [1],
            [0, 1],
        ]


def test_wrong_answers_are_capped_only_if_each_is_ruled_out():
    claim = "max_rounds <= n"
    assert bounded(MINE + "OneMistake", claim).verdict == "proved"
    assert bounded(MINE + "dawdler", claim).verdicts[claim] == "unknown"
    assert sweep(MINE + "dawdler", 5, claims=[claim]).counterexample.error_sets == [[], [0]]


@pytest.mark.parametrize("m", [1, 2, 3, 4])
def test_the_listed_classes_are_those_that_enumeration_finds(m):
    def orbit(family):
        return min(
            sorted(mask_of(new[e] for e in members(mask)) for mask in family)
            for new in permutations(range(m))
        )

    every = families.every_family(m, without_target=False, up_to_renaming=True)
    for n in range(1, families.MAX_LISTED + 1):
        listed = families.small_families(m, n)
        assert sorted(map(orbit, listed)) == sorted(orbit(one) for one in every if len(one) == n)
        for family in listed:
            sets = (T for T in range(1 << m) if all(mask & T for mask in family if mask))
            assert families.small_TS(family) == min(map(int.bit_count, sets))


def test_listing_is_exact_where_a_cap_is_too_generous(monkeypatch):
    def verdict(bound):
        claim = f"fail_probability <= {bound} + (n - 3)**2"  # it bites only where n = 3
        return bounded("base", claim, examples=4, parameters={"N": 2}).verdicts[claim]

    checker = Checker(Question("base", {"N": 2}))
    worst = max(
        checker.check(families.task_of(family, m)).fail_probability.high
        for m in (2, 3, 4)
        for family in families.every_family(m, without_target=False, up_to_renaming=True)
        if len(family) == 3
    )
    assert (verdict(worst), verdict(worst - Fraction(1, 10**9))) == ("proved", "unknown")
    monkeypatch.setattr(families, "MAX_LISTED", 0)
    assert verdict(worst) == "unknown"


def test_a_bounding_class_that_fails_is_no_counterexample():
    # With N = 2 this teacher accepts a wrong answer on all subsets, which N does not bound.
    too_small = check(MINE + "Counts", class_of("- 0 1 01"), parameters={"N": 2})
    assert too_small.verdict == "violated"
    assert bounded(MINE + "Counts").verdict == "proved"

    claim = BEYOND_UPPER_BOUNDS
    assert bounded("base", claim).verdicts[claim] == "unknown"
    swept = sweep(MINE + "flaky", 3, claims=[claim], method="auto")
    assert swept.verdict == "proved"


def test_what_bounding_leaves_open_is_enumerated_and_then_searched(monkeypatch):
    monkeypatch.setattr("teachcert.checks.sweeps.families.MAX_ENUMERATED", 2)
    monkeypatch.setattr("teachcert.checks.sweeps.methods.QUICKLY_ENUMERATED", 0)
    claim = BEYOND_UPPER_BOUNDS
    swept = sweep("base", 3, claims=[claim], samples=3)
    assert [size.method for size in swept.sizes] == ["bounding", "bounding", "random"]
    assert [bool(size.enumerated) for size in swept.sizes] == [True, True, False]
    assert (swept.verdict, swept.verdicts[claim]) == ("unknown", "unknown")
    assert swept.verdicts["doublings"] == "proved"


def test_a_teacher_may_refuse_a_bounding_class_larger_than_its_N():
    swept = bounded(MINE + "Counts", parameters={"strict": True})
    assert swept.verdict == "unknown"
    assert "more hypotheses than N" in swept.sizes[-1].undecided["correct"]


def test_the_search_finds_what_only_five_examples_show():
    swept = sweep(MINE + "FailsOnFive", 6, samples=1, parameters={"N": 32})
    assert [size.verdict for size in swept.sizes] == [*["proved"] * 4, "violated"]
    assert swept.counterexample.error_sets == [[], [0, 1, 2, 3, 4]]


def test_every_N_is_claimed_only_where_it_was_proved():
    assert bounded("base").every_N
    only_by_default = bounded("base", "N <= n")
    assert (only_by_default.verdict, only_by_default.every_N) == ("proved", False)
    assert not bounded("base", parameters={"N": 8}).every_N


def test_a_set_N_is_held_for_larger_classes_too():
    assert bounded(MINE + "Counts", parameters={"N": 2}).verdict == "unknown"
    assert sweep(MINE + "Counts", 5, parameters={"N": 2}).verdict == "violated"


def test_N_in_a_global_keeps_teachers_apart():
    assert bounded(MINE + "reads_global").verdicts["correct"] == "unknown"


def test_a_precondition_on_errors_narrows_the_bounding_class():
    swept = bounded("base", parameters={"omega": 1})
    assert swept.verdicts["fail_probability"] == "proved"
    assert swept.tallies["fail_probability"].left_out


def test_a_claim_that_looks_at_the_class_stays_open():
    def bounds(c):
        return [Bound(Most("examples"), 0 if (1,) in c.rivals else 9)]

    swept = bounded("base", Claim("mine", "mine", "here", bounds), examples=2)
    assert "depends on more" in swept.sizes[-1].undecided["mine"]


def test_conformance_is_bounded_too():
    assert bounded("base", like="base").verdict == "proved"
    assert bounded("base", like="agno", examples=1).verdicts["like"] == "unknown"


@pytest.mark.parametrize("maker", [base, threshold])
def test_teachers_that_share_their_possible_runs_do(maker):
    m = 5

    @cache
    def runs(N):
        """Every reply along every run, in a hash, without the probabilities."""

        @cache
        def onward(state, sent):
            offers = (b for b in (1, 3, 6, 15, 24, 31) if not b & sent)
            return hash(
                frozenset(
                    (b, one.reply, mask_of(one.examples), one.figures)
                    + ((onward(one.then, sent | mask_of(one.examples)),) if one.then else ())
                    for b in offers
                    for _, _, one in law_of(states, state, (members(b),), {}, lambda: None)
                )
            )

        states = States.of(Question(maker).subject(Setting(m, N)), m, whole=True)
        return onward(states.start, 0)

    def told(N):
        return entry_made_by(maker).possible_runs(maker(Setting(m, N)), m)

    for one, other in combinations((2, 3, 32), 2):
        assert (told(one) == told(other)) == (runs(one) == runs(other))


def test_chains_that_were_cut_prove_no_strict_bound():
    claim = "P(examples >= 1) < 1"  # false: A_agno never gives up
    assert bounded("agno", claim, examples=1).verdicts[claim] == "unknown"


@pytest.mark.parametrize(
    ("teacher", "claim"),
    [
        ("base", "max_examples <= 2*TS + n//6"),
        (MINE + "lowest", "max_examples <= TS + 1"),
        (MINE + "OneMistake", "expected_examples < 2*TS + 1/n"),
        (MINE + "flaky", "fail_probability <= n/20"),
        (MINE + "flaky", "max_examples <= n - TS"),
        (MINE + "Counts", "max_rounds <= 2*TS + 1"),
    ],
)
def test_enumerating_only_what_is_open_changes_no_verdict(teacher, claim, monkeypatch):
    def outcome(method):
        swept = sweep(teacher, 3, claims=[claim], method=method)
        found = swept.counterexample
        return swept.verdicts, found and (found.size, found.error_sets)

    monkeypatch.setattr("teachcert.checks.sweeps.methods.QUICKLY_ENUMERATED", 0)
    assert outcome("auto") == outcome("enumeration")


def test_only_the_open_classes_are_enumerated(tmp_path):
    claim = "max_examples >= 1 - (n - 2)**2"  # upper bounds cannot show it, but only for n = 2
    swept = sweep(MINE + "OneMistake", 4, claims=[claim], certificate=tmp_path / "proof.json")
    for found in swept, verify_sweep(tmp_path / "proof.json", MINE + "OneMistake"):
        assert (found.verdict, found.classes) == ("proved", 2 + 2**3 + 2**7 + 2**15)
        assert [size.enumerated for size in found.sizes] == [1, 3, 7, 15]


@pytest.mark.parametrize("m", [1, 2, 3, 4])
def test_a_case_has_a_member_for_the_numbers_of_each_class(m):
    def numbers(family):
        return len(family), families.small_TS(family), max(map(int.bit_count, family))

    made = [family for family, _ in Case.of_all(m, (9, 9), False).members(1)]
    every = every_family(m, without_target=False, up_to_renaming=True)
    assert sorted(map(numbers, made)) == sorted(set(map(numbers, every)))


def few(is_real):
    """A claim that a real class of five examples breaks, if it can tell that the class is real."""
    return Claim(
        "few", "", "", lambda c: [Bound(Most("examples"), 0 if c.m == 5 and is_real(c) else 99)]
    )


def swallows(c):
    try:
        return len(c.rivals * 2) >= 0
    except BaseException:
        return False


@pytest.mark.parametrize(
    "is_real",
    [
        lambda c: isinstance(c.task, Task),
        lambda c: type(c.task) is Task,
        lambda c: type(c.rivals) is list and c.TS == 2 and c.setting.N == 7,
        lambda c: isinstance(c, Context) and type(c.task).__name__ == "Task",
        lambda c: hasattr(c.task, "errors"),
        lambda c: "Task" in repr(c.task),
        lambda c: c.task == c.task and c.task is c.task and isinstance(c.rivals, list),
        swallows,
    ],
)
def test_a_bound_that_tells_the_stand_in_from_a_class_is_not_proved(is_real):
    swept = bounded(MINE + "Declared", few(is_real), examples=5)
    assert [size.verdict for size in swept.sizes] == [*["proved"] * 4, "unknown"]


def test_a_sweep_says_how_much_the_kernel_confirmed(tmp_path):
    options = {"limits": Limits(branches=100), "resume": tmp_path / "state.json"}
    assert bounded("base", examples=1, **options).confirmed == "whole"
    assert bounded("base", examples=4, **options).confirmed == "part"
    assert bounded("base", examples=4, confirm="whole", **options).confirmed == "whole"
    assert bounded("close").confirmed == "none"


def test_the_search_then_finds_the_class_that_breaks_it():
    swept = sweep(MINE + "Declared", 5, claims=[few(lambda c: type(c.task) is Task)], samples=3)
    assert (swept.verdict, swept.counterexample.task.m) == ("violated", 5)


def test_the_papers_claims_are_the_same_on_real_classes():
    """As Python claims of a user's, each bound is also evaluated on classes of its case."""
    copies = [replace(claim, name=f"my {claim.name}") for claim in TEACHERS["base"].claims]
    assert bounded("base", *copies, examples=4).verdict == "proved"
