"""Randomness that the checker cannot follow is refused, however rarely it shows."""

import pytest
from support import class_of

from teachcert.checks import Question, check
from teachcert.reference import InputError

ALL_OF_THREE = class_of("- 0 1 2 01 02 12 012")
ALL_OF_FOUR = class_of("- 0 1 2 3 01 02 03 12 13 23 012 013 023 123 0123")
NEVER_FAILS = ["fail_probability <= 0"]
TEACHER = """
@dataclass(frozen=True)
class Mine:
    setting: object
    sent: tuple = ()

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        if self.sent == (0, 1) and wrong == {2} and draw() < 1e-9:
            return Fail()
        e = chance.pick(dict.fromkeys(wrong, Fraction(1, len(wrong))))
        return Send(frozenset({e}), replace(self, sent=(*self.sent, e)))
"""
PROCEDURE = """
@procedure
def Mine(setting, learner, rng):
    sent = []
    while wrong := learner.errors():
        if sent == [0, 1] and list(wrong) == [2] and draw() < 1e-9:
            raise GiveUp
        sent.append(int(rng.choice(wrong)))
        learner.send(sent[-1:])
"""
HEAD = """
import os, random, secrets
from fractions import Fraction
from teachcert.reference import GiveUp, Offer, procedure
"""
REFUSED = "randomness outside"
DRAWS = [
    "G = np.random.default_rng(0)\ndraw = lambda: G.random()",
    "G = np.random.default_rng()\ndraw = lambda: G.random()",
    "G = np.random.default_rng(0)\ndraw = lambda: G.spawn(1)[0].random()",
    "G = np.random.RandomState(0)\ndraw = lambda: G.rand()",
    "G = random.Random()\ndraw = lambda: G.random()",
    "G = random.SystemRandom()\ndraw = lambda: G.random()",
    "draw = lambda: np.random.default_rng().random()",
    "draw = lambda: np.random.rand()",
    "draw = lambda: np.random.default_rng(0).random()",
    "draw = lambda: np.random.RandomState(0).rand()",
    "draw = lambda: random.Random(0).random()",
    "draw = lambda: 1 + random.Random(0).randrange(2)",
    "draw = lambda: np.random.seed(0) or np.random.rand()",
    "draw = lambda: [random.seed(0), random.random(), random.seed(0)][1]",
    "draw = lambda: np.random.SeedSequence().entropy",
    "import pandas\ndraw = lambda: pandas.Series([1, 2]).sample(random_state=0).sum()",
    "draw = lambda: random.Random().random()",
    "draw = lambda: 1 + os.urandom(1)[0]",
    "draw = lambda: 1 + secrets.randbelow(2)",
    "from os import urandom\ndraw = lambda: 1 + urandom(1)[0]",
    "from uuid import uuid4\ndraw = lambda: 1 + uuid4().int",
    "from numpy.random import default_rng\ndraw = lambda: default_rng().random()",
    "from random import Random\ndraw = lambda: Random().random()",
    "def draw():\n    import os\n    return 1 + os.urandom(1)[0]",
    "import functools\nbyte = functools.partial(os.urandom, 1)\ndraw = lambda: 1 + byte()[0]",
]


@pytest.mark.parametrize("code", [TEACHER, PROCEDURE], ids=["value", "procedure"])
@pytest.mark.parametrize("draw", DRAWS)
def test_one_draw_in_one_state_is_refused(draw, code, write):
    with pytest.raises(InputError, match=REFUSED):
        check(write(HEAD + draw + code), ALL_OF_FOUR, claims=NEVER_FAILS)


@pytest.mark.parametrize("draw", DRAWS[::3])
def test_a_draw_by_a_learner_or_its_model_is_refused(draw, write):
    write(
        HEAD
        + draw
        + """
def learner(view, chance):
    return view.allowed[-(draw() < 1e-9)]

@dataclass(frozen=True)
class Model:
    task: object
    sent: frozenset = frozenset()

    def told(self, examples):
        return self if draw() < 1e-9 else replace(self, sent=self.sent | examples)

    def answers(self):
        return [Offer(h, self) for h, e in enumerate(self.task.errors) if self.sent.isdisjoint(e)]
"""
    )
    for role in {"learner": "mine.py:learner"}, {"model": "mine.py:Model"}:
        with pytest.raises(InputError, match=REFUSED):
            check("base", ALL_OF_THREE, **role)


@pytest.mark.parametrize(
    "value",
    [
        "np.random.rand()",
        "random.random()",
        "random.Random().random()",
        "np.random.RandomState().rand()",
        "np.random.default_rng().random()",
        "(G := np.random.default_rng()).random()",
        "1 + secrets.randbelow(2)",
    ],
)
def test_a_draw_with_no_seed_while_the_file_loads_is_refused(value, write):
    with pytest.raises(InputError, match="randomness as it is loaded"):
        check(write(f"{HEAD}X = {value}\ndraw = lambda: X{TEACHER}"), ALL_OF_THREE)


@pytest.mark.parametrize(
    "top",
    [
        "np.random.seed(1)\nX = np.random.rand()",
        "random.seed(1)\nX = random.random()",
        "X = np.random.default_rng(1).random()",
        "X = random.Random(1).random()",
        "X = np.random.RandomState(1).rand()",
        "X, unused, idle = 1, np.random.default_rng(), random.Random()",
    ],
)
def test_a_seed_or_an_unused_generator_is_no_randomness(top, write):
    mine = write(f"{HEAD}{top}\ndraw = lambda: X{TEACHER}")
    assert check(mine, ALL_OF_THREE, claims=NEVER_FAILS).verdict == "proved"


@pytest.mark.parametrize("seed", ["", "0"])
@pytest.mark.parametrize(
    "draw",
    [
        "draw = np.vectorize(lambda: G.random())",
        "stream = (G.random() for _ in iter(int, 1))\ndraw = lambda: next(stream)",
        "each = np.frompyfunc(lambda _: G.random(), 1, 1)\ndraw = lambda: each(0)",
    ],
)
def test_a_generator_behind_what_cannot_be_read_is_refused(draw, seed, write):
    mine = write(f"{HEAD}G = np.random.default_rng({seed})\n{draw}{PROCEDURE}")
    with pytest.raises(InputError, match=r"randomness outside.*(at line|`G`)"):
        check(Question(mine, claims=NEVER_FAILS, fresh=True), ALL_OF_THREE)


@pytest.mark.parametrize("value", ["np.random.default_rng().random()", "np.random.rand()"])
def test_a_draw_in_a_module_that_a_function_imports_is_refused(value, write):
    write(f"X = {value}", "helper.py")
    mine = write(f"{HEAD}def draw():\n    from helper import X\n    return X\n{TEACHER}")
    with pytest.raises(InputError, match=r"helper asks the system"):
        check(mine, ALL_OF_THREE)
