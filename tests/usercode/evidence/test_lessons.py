"""What lies outside a lesson: installed packages, threads, numeric settings and claims."""

import decimal
import json
import os
import random
import sys
import threading
from pathlib import Path

import gmpy2
import numpy as np
import pytest
from support import class_of, cli, cli_json

from teachcert.checks import Bound, Claim, Question, check
from teachcert.checks.question import FIRST_LESSON
from teachcert.checks.sweeps import sweep
from teachcert.exact.explorer import Most
from teachcert.reference import TeacherError
from teachcert.usercode.evidence.outside import Alone

CLASS = class_of("- 012")
NEVER_FAILS = ["fail_probability <= 0"]
VALUE = """
@dataclass(frozen=True)
class Mine:
    setting: object

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        return Fail() if gives_up() else Send(frozenset({min(wrong)}), self)
"""
PROCEDURE = """
from teachcert.reference import GiveUp, procedure

@procedure
def Mine(setting, learner, rng):
    while wrong := learner.errors():
        if gives_up():
            raise GiveUp
        learner.send(wrong[:1])
"""
both_forms = pytest.mark.parametrize("form", [VALUE, PROCEDURE], ids=["value", "procedure"])
BUDGET = """
used = 0
def gives_up():
    global used
    used += 1
    return used > 1000
"""


def result(teacher, **options):
    return check(Question(teacher, claims=NEVER_FAILS, **options), CLASS).results[0]


@both_forms
def test_a_budget_that_is_never_reset_is_proved_only_of_the_first_lesson(form, write):
    mine = write(BUDGET + form)
    assert (result(mine).verdict, "`used`" in result(mine).limit) == ("unknown", True)
    assert result(mine, fresh=True).verdict == "proved"


def test_every_report_says_that_it_is_only_about_the_first_lesson(write):
    Path("class.hgr").write_text("p hs 1 1\n1\n")
    teacher = "--teacher", write(BUDGET + VALUE)
    checking = "check", "class.hgr", *teacher, "--fresh", "--certificate", "check.json"
    sweeping = "sweep", "--examples", 2, *teacher, "--fresh", "--certificate", "sweep.json"
    verifying = ("verify", "class.hgr", "check.json", *teacher), ("verify", "sweep.json", *teacher)
    for command in checking, sweeping, *verifying:
        assert FIRST_LESSON in " ".join(cli(*command).output.split("\n\n")[-1].split())
        assert cli_json(*command)["fresh"] is True
    stored = json.loads(Path("check.json").read_text())
    assert stored["asked"].pop("fresh") is True
    Path("check.json").write_text(json.dumps(stored))
    assert cli(*verifying[0]).exit_code in (1, 3)


@pytest.fixture
def install(write, tmp_path, monkeypatch):
    """Puts a package where an installer would, under a name that no other test has."""
    name = f"package_{tmp_path.name.lower()}"

    def install(text):
        write(text, f"site-packages/{name}/__init__.py")
        monkeypatch.syspath_prepend("site-packages")
        return name

    yield install
    sys.modules.pop(name, None)


@pytest.mark.parametrize(
    "use", ["from {0} import gives_up", "import {0}\ngives_up = lambda: {0}.gives_up()"]
)
def test_an_installed_package_is_watched_like_the_users_own(use, install, write):
    mine = write(use.format(install(BUDGET.replace("1000", "1"))) + VALUE)
    for _ in range(2):
        assert (result(mine).verdict, "used`" in result(mine).limit) == ("unknown", True)
        assert result(mine, fresh=True).verdict == "proved"


def test_a_teacher_can_be_named_by_its_module(install, write):
    found = result(install("gives_up = lambda: False" + VALUE) + ":Mine")
    assert (found.verdict, found.by_history) == ("proved", None)
    write("gives_up = lambda: True" + VALUE, "lab/teachers.py")
    assert result("lab.teachers:Mine").verdict == "violated"
    for name, words in ("lab.none:Mine", "No module named"), ("lab.teachers:X", "defines gives_up"):
        failed = cli("check", "-", "--teacher", name, stdin="p hs 1 1\n1\n")
        assert (failed.exit_code, words in failed.output) == (2, True)


def test_a_fitted_model_is_no_memory_and_no_randomness(write):
    pytest.importorskip("sklearn")
    rule = """
from sklearn.linear_model import LogisticRegression
fit = lambda: LogisticRegression().fit([[0], [1]], [0, 1])
MODEL = fit()
gives_up = lambda: MODEL.predict([[0]])[0] != fit().predict([[0]])[0]
"""
    assert result(write(rule + VALUE)).verdict == "proved"


def test_what_a_helper_imports_for_other_work_does_not_matter(write):
    write("import rich.console\nout = rich.console.Console()\nLIMIT = 0", "helper.py")
    assert (
        result(write("import helper\ngives_up = lambda: helper.LIMIT" + VALUE)).verdict == "proved"
    )


@both_forms
@pytest.mark.parametrize("work", ["np.random.default_rng().random", "lambda: 1"])
def test_a_thread_is_refused(work, form, write):
    rule = f"""
from concurrent.futures import ThreadPoolExecutor
def gives_up():
    with ThreadPoolExecutor(1) as pool:
        return pool.submit({work}).result() < 1e-9
"""
    with pytest.raises(TeacherError, match="starts a thread, at line 11"):
        result(write(rule + form))


@both_forms
@pytest.mark.parametrize(
    "made",
    [
        "np.random.RandomState(0)",
        "np.random.default_rng()",
        "random.Random()",
        "IDLE",
        "[np.random.seed(0), random.seed(0)]",
    ],
)
def test_a_generator_that_is_never_drawn_from_is_fine(made, form, write):
    rule = f"import random\nIDLE = np.random.default_rng(0)\ngives_up = lambda: not {made}"
    assert result(write(rule + form)).verdict == "proved"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("make", [np.random.default_rng, np.random.RandomState, random.Random])
def test_every_method_that_moves_a_generator_is_noticed(make):
    moved = 0
    for name in (name for name in dir(make(0)) if name[0] != "_" and name != "seed"):
        for arguments in (), (3,), (3, 4), (3, 0.5), ([1, 2, 3],), (3, [0.5, 0.5]), (3, 4, 5):
            try:
                getattr(real := make(0), name)(*arguments)
            except Exception:
                continue
            if real.random() != make(0).random():
                moved += 1
                with pytest.raises(TeacherError, match="randomness outside"), Alone("teacher"):
                    getattr(make(0), name)(*arguments)
    assert moved > 20


def test_a_check_leaves_the_libraries_as_they_were(write):
    def now():
        hooked = os.urandom, threading.Thread.start, random.Random.random, random.Random.seed
        return hooked, random.getstate(), np.random.get_state()[1].tobytes()

    before = now()
    with pytest.raises(TeacherError):
        result(write("gives_up = lambda: np.random.rand() < 0" + VALUE))
    assert now() == before


SETTINGS = {
    "decimal.getcontext()": "decimal.getcontext().prec = 3 + setting.N",
    "gmpy2.get_context()": "gmpy2.get_context().precision = 3 + setting.N",
    "seterr": "np.seterr(divide='raise')",
}


@pytest.mark.parametrize("name", SETTINGS)
def test_a_numeric_setting_outlives_a_lesson(name, write):
    start = f"def start(setting):\n    {SETTINGS[name]}\n    return Mine(setting)"
    write(f"import decimal, gmpy2\ngives_up = lambda: False{VALUE}{start}")
    before = decimal.getcontext().prec, gmpy2.get_context().precision, np.geterr()
    assert name in result("mine.py:start").limit
    assert sweep("mine.py:start", 3, claims=NEVER_FAILS).verdict == "unknown"
    assert result("mine.py:start", fresh=True).verdict == "proved"
    assert (decimal.getcontext().prec, gmpy2.get_context().precision, np.geterr()) == before


@both_forms
@pytest.mark.parametrize("name", SETTINGS)
def test_a_numeric_setting_that_a_reply_changes_does_too(name, form, write):
    rule = f"import decimal, gmpy2\ndef gives_up():\n    {SETTINGS[name].replace('setting.N', '1')}"
    assert name in result(write(rule + form)).limit


@pytest.mark.parametrize(("N", "verdict"), [(3, "proved"), (6, "violated")])
def test_a_fresh_lesson_runs_under_the_precision_that_it_has_set(N, verdict, write):
    write(f"""
from decimal import Decimal, getcontext
gives_up = lambda: Decimal(2) / 3 < Decimal("0.66667")
{VALUE}
def start(setting):
    getcontext().prec = setting.N
    return Mine(setting)
""")
    assert result("mine.py:start", parameters={"N": N}, fresh=True).verdict == verdict


@both_forms
def test_a_setting_for_one_block_is_no_memory(form, write):
    rule = """
import decimal
def gives_up():
    with decimal.localcontext(prec=2), np.errstate(divide="ignore"):
        return decimal.Decimal(1) / 3 > decimal.Decimal("0.33")
"""
    assert result(write(rule + form)).verdict == "proved"


def test_a_claim_that_remembers_is_unknown():
    first = {}

    def bounds(context):
        return [Bound(Most("examples"), first.setdefault("m", context.m))]

    for _ in range(2):
        found = check("base", CLASS, claims=[Claim("few", "", "", bounds)]).results[0].claim("few")
        assert (found.verdict, "`first`" in found.detail) == ("unknown", True)


@both_forms
def test_an_exception_of_any_kind_is_the_teachers_fault(form, write):
    for kind in "GeneratorExit", "BaseException", "SystemExit":
        with pytest.raises(TeacherError, match="the teacher raised") as caught:
            result(write(f"def gives_up():\n    raise {kind}('now')" + form))
        assert caught.value.gist == f"the teacher raised: {kind}: now"


def test_a_fresh_teacher_and_learner_that_may_share_a_memory_get_no_proof(write):
    teacher = write(
        """
        from teachcert import procedure
        seen = []
        @procedure
        def Mine(setting, learner, rng):
            while wrong := learner.errors():
                seen.append(wrong[0])
                learner.send(wrong[:1])
        def spiteful(view, chance):
            return view.allowed[0 if seen or not view.sent else -1]
        """
    )
    cls = class_of("0 1 -")
    assert check(teacher, cls, fresh=True, learner="first").verdict == "proved"
    (result,) = check(teacher, cls, fresh=True, learner="mine.py:spiteful").results
    assert (result.verdict, "the same globals" in result.limit) == ("unknown", True)
