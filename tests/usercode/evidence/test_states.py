"""Teachers whose states a careless checker would merge, keep apart or misjudge."""

import copy
from dataclasses import dataclass, replace
from decimal import Decimal, getcontext
from fractions import Fraction
from functools import cached_property

import numpy as np
import pandas as pd
import pytest
from support import EXAMPLES, class_of, cli, cli_json

from teachcert.checks import check, run
from teachcert.checks.sweeps import sweep
from teachcert.reference import Accept, Again, Fail, HypothesisClass, InputError, Send, WorstCase

ALL_OF_THREE = class_of("- 0 1 2 01 02 12 012")
ON_THREE = "check", EXAMPLES / "powerset_3.csv", "--target", "empty"


def never_fails(teacher):
    return check(teacher, ALL_OF_THREE, claims=["fail_probability <= 0"]).results[0]


def lowest(wrong, then, **figures):
    return Send(frozenset({min(wrong)}), then, figures) if wrong else Accept()


class Hashable(np.ndarray):
    def __hash__(self):
        return hash(self.tobytes())

    def __eq__(self, other):
        return self.tobytes() == other.tobytes()


class Count(Decimal):
    pass


def in_array(n):
    return np.array([n]).view(Hashable)


OPAQUE = {
    "Hashable": (in_array, lambda x: int(x[0])),
    "Count": (Count, int),
    "Interval": (lambda n: pd.Interval(0, n), lambda x: x.right),
}


@pytest.mark.parametrize("kind", OPAQUE)
def test_a_count_in_the_compiled_part_of_an_object(kind):
    pack, unpack = OPAQUE[kind]

    @dataclass(frozen=True)
    class Tired:
        used: object

        def respond(self, wrong, chance):
            used = unpack(self.used)
            return Fail() if wrong and used == 2 else lowest(wrong, Tired(pack(used + 1)))

    result = never_fails(lambda setting: Tired(pack(0)))
    assert (result.verdict, result.fail_probability.low) == ("violated", 1)
    assert f"a {kind}" in result.by_history.replace("an ", "a ")


def test_states_that_cannot_be_read_form_no_loop():
    @dataclass(frozen=True)
    class Scan:
        at: object

        def respond(self, wrong, chance):
            e = int(self.at[0])
            if wrong and e not in wrong:
                return Again(Scan(in_array(e + 1)))
            return lowest(wrong, Scan(in_array(0)))

    result = never_fails(lambda setting: Scan(in_array(0)))
    assert (result.verdict, result.epsilon, result.max_examples.high) == ("proved", 0, 3)


def test_a_cached_property_that_is_set_like_a_field():
    class Lazy:
        def __init__(self, setting):
            self.m = setting.m

        @cached_property
        def budget(self):
            return self.m - 1

        def __eq__(self, other):
            return self.budget == other.budget

        def __hash__(self):
            return self.budget

        def respond(self, wrong, chance):
            then = copy.copy(self)
            then.budget = self.budget - 1
            return Fail() if wrong and not self.budget else lowest(wrong, then)

    assert never_fails(Lazy).fail_probability.low == 1


def test_a_class_that_each_start_defines_anew():
    def make(setting):
        @dataclass(frozen=True)
        class Local:
            def respond(self, wrong, chance):
                return lowest(wrong, self)

        return Local()

    assert (never_fails(make).verdict, never_fails(make).by_history) == ("proved", None)
    assert run(make, ALL_OF_THREE, runs=5).verdict == "consistent"
    assert sweep(make, 2).verdict == "proved"


PADS = """
@dataclass(frozen=True)
class Pads:
    m: int
    kept: object

    def respond(self, wrong, chance):
        extra = range(self.m if {get} >= 4 else 0)
        return Send(frozenset({{min(wrong), *extra}}), self) if wrong else Accept()

def Mine(setting):
    {keep}
    return Pads(setting.m, kept)
"""
WHERE_N_IS = {
    "nowhere": ("kept = 0", "0"),
    "an array": ("kept = np.array([setting.N])", "self.kept[0]"),
    "a closure": ("kept = lambda: setting.N", "self.kept()"),
    "a type": ("kept = 4.0 if setting.N >= 4 else 4", "self.kept * isinstance(self.kept, float)"),
}


@pytest.mark.parametrize("place", WHERE_N_IS)
def test_no_span_of_N_joins_teachers_that_differ(place, write):
    keep, get = WHERE_N_IS[place]
    mine, claims = write(PADS.format(keep=keep, get=get)), ["max_examples <= n - 1"]
    holds_for_4 = place == "nowhere"
    assert check(mine, class_of("- 1"), claims=claims).verdict == "proved"
    checked = check(mine, class_of("- 1"), claims=claims, parameters={"N": 4})
    assert checked.verdict == ("proved" if holds_for_4 else "violated")
    swept = sweep(mine, 2, claims=claims, method="bounding")
    assert (swept.verdict, swept.every_N) == ("proved", holds_for_4)


@dataclass(frozen=True)
class Higher:
    """Sends every mistake, but in round 1, of two mistakes only the higher."""

    setting: object
    first: bool = True

    def respond(self, wrong, chance):
        if self.first and len(wrong) == 2:
            wrong = frozenset({max(wrong)})
        return Send(wrong, replace(self, first=False)) if wrong else Accept()

    def renamed(self, new):
        return self


def test_a_false_renamed_is_not_believed():
    # It sends 2 for {1, 2}, then both of {0, 1}, then the five others. TS is 6.
    cls = HypothesisClass.from_error_sets([[0, 1], [1, 2], *([e] for e in range(3, 8))], 8)
    result = check(Higher, cls, claims=["max_examples <= TS + 1"]).results[0]
    assert (result.verdict, result.ts, result.max_examples.low) == ("violated", 6, 8)


@dataclass(frozen=True)
class Late:
    """Sends every mistake, and from round 2 on only the lowest."""

    setting: object
    saving: bool = False

    def respond(self, wrong, chance):
        if self.saving or not wrong:
            return lowest(wrong, self)
        return Send(wrong, replace(self, saving=True))

    def renamed(self, new):
        return self


def test_a_renamed_that_turns_false_late_hides_no_class():
    claims = ["max_rounds <= TS + 1"]
    assert check(Late, class_of("- 0 12 1"), claims=claims).verdict == "proved"
    assert check(Late, class_of("- 0 12 2"), claims=claims).verdict == "violated"
    assert sweep(Late, 3, claims=claims).verdict == "violated"
    assert sweep(Late, 3, claims=claims, method="bounding").verdict == "unknown"


EVERY_MISTAKE = """
@dataclass(frozen=True)
class Mine:
    setting: object
    kept: object = field(default_factory={kept})

    def respond(self, wrong, chance):
        return Send(wrong, replace(self, kept=copy.copy(self.kept)), {{"growth": 2}}) if wrong else Accept()

    def renamed(self, new):
        return self
"""  # noqa: E501


@pytest.mark.parametrize("command", [ON_THREE, ("sweep", "--examples", 2)], ids=["check", "sweep"])
def test_a_word_on_symmetry_makes_the_verdict_conditional(command, write):
    command = *command, "--teacher", write(EVERY_MISTAKE.format(kept="tuple"))
    condition = "if the teacher is as symmetric as it declares"
    plain = cli(*command).output
    assert "proved" in plain and condition not in plain and "Assumed" not in plain
    assert condition in " ".join(cli(*command, "--symmetry", "on").output.split("\n\n")[-1].split())
    assert condition in cli(*command, "--symmetry", "on", "--json").output


@pytest.mark.parametrize("command", [ON_THREE, ("sweep", "--examples", 2)], ids=["check", "sweep"])
def test_the_report_says_which_way_it_went_and_why(command, write):
    def printed(kept):
        result = cli(*command, "--teacher", write(EVERY_MISTAKE.format(kept=kept)))
        assert result.exit_code == 0
        return " ".join(result.output.split())

    assert "by history" not in printed("tuple")
    assert all(words in printed("list") for words in ("by history", "a list", "frozen dataclass"))


def test_a_figure_may_be_named_growth(write):
    mine = write(EVERY_MISTAKE.format(kept="tuple"))
    assert check(mine, ALL_OF_THREE).results[0].figures["growth"].high == 6
    assert check(mine, ALL_OF_THREE, claims=["max_growth <= 5"]).verdict == "violated"
    assert "growth" in cli(*ON_THREE, "--teacher", mine).output


def test_a_subclass_of_one_of_our_models_is_refused():
    class Nearest(WorstCase):
        def offers(self, mind):
            return super().offers(mind)[:1]

    class Names(Late):
        learner_model = Nearest()

    with pytest.raises(InputError, match="Nearest is not one that the checker knows"):
        check(Names, ALL_OF_THREE)
    with pytest.raises(InputError, match="Nearest is not one that the checker knows"):
        check(Late, ALL_OF_THREE, model=Nearest())


GIVES_UP = """
@dataclass(frozen=True)
class Mine:
    setting: object
    p: Fraction = Fraction(1)

    def respond(self, wrong, chance):
        if wrong and chance.coin(self.p):
            return Fail()
        return Send(wrong, self) if wrong else Accept()
"""


def test_a_teacher_must_teach(write):
    mine = write(GIVES_UP)
    assert check(mine, ALL_OF_THREE).results[0].claim("succeeds").verdict == "violated"
    swept = sweep(mine, 3, claims=["max_examples <= TS"])
    assert (swept.verdict, swept.counterexample.claim) == ("violated", "succeeds")
    rarely = check(mine, ALL_OF_THREE, parameters={"p": Fraction(999, 1000)}).results[0]
    assert (rarely.verdict, rarely.fail_probability.low) == ("proved", 1 - Fraction(1, 10**9))
    compared = cli("compare", *ON_THREE[1:], "--teacher", mine, "--teacher", "base")
    assert (compared.exit_code, "FAIL" in compared.output) == (1, True)


@pytest.mark.parametrize(
    ("p", "verdict", "status"), [("1", "unknown", 3), ("1/2", "consistent", 0)]
)
def test_samples_with_no_accepted_run_leave_that_unknown(p, verdict, status, write):
    command = "run", *ON_THREE[1:], "--teacher", write(GIVES_UP), "--set", f"p={p}"
    claims = cli_json(*command, status=status)["results"][0]["claims"]
    assert {claim["name"]: claim["verdict"] for claim in claims}["succeeds"] == verdict


@dataclass(frozen=True)
class NeverEqual:
    def __eq__(self, other):
        return False

    __hash__ = object.__hash__


@pytest.mark.parametrize(
    "make",
    [
        lambda: float("nan"),
        lambda: np.float64("nan"),
        lambda: np.float32("nan"),
        lambda: complex("nan"),
        lambda: np.complex128("nan"),
        lambda: Decimal("nan"),
        NeverEqual,
    ],
)
def test_a_value_that_is_unequal_to_itself_is_not_merged_with_its_copy(make):
    @dataclass(frozen=True)
    class Drift:
        setting: object
        pair: tuple = ((), ())

        def respond(self, wrong, chance):
            if self.pair[0] != self.pair[1]:
                return Fail()
            one = (make(),)
            pair = one, one if chance.coin(Fraction(1, 2)) else (make(),)
            return lowest(wrong, replace(self, pair=pair))

    # Each of three rounds makes two copies with probability 1/2.
    assert never_fails(Drift).fail_probability.low == Fraction(7, 8)


def test_a_factory_may_define_its_class_and_read_decimals_precision():
    def make(setting):
        @dataclass(frozen=True)
        class Tired:
            left: int

            def respond(self, wrong, chance):
                if wrong and not self.left:
                    return Fail()
                return lowest(wrong, replace(self, left=self.left - 1))

        return Tired(min(2, getcontext().prec))

    result = never_fails(make)
    assert (result.fail_probability.low, result.by_history) == (1, None)
