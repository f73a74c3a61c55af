"""No verdict turns on the hash seed, and code that only holds text pays nothing for that."""

# ruff: noqa: E501 (a table is easier to read with one row to a line)

import runpy
import sys
from dataclasses import dataclass

import pytest
from support import class_of

from teachcert.checks import Bound, Claim, check
from teachcert.exact.explorer import Most
from teachcert.reference import Accept, Send

CLASS = class_of("- 01 0")
HEAD = """
import collections, enum, json, numpy as np
from teachcert.reference import procedure
NAMES, OPTIONS = ["a", "b"], {"rule": "least", "step": 1}
Side = enum.Enum("Side", "LEFT RIGHT")
class Node:
    def __init__(self, e): self.e = e
def labelled(wrong): return {NAMES[e] for e in wrong}
def first(items): return next(iter(items))
def fill(into, wrong): into.update(NAMES[e] for e in wrong)
def distinct(names): return list(set(names))
ORDER, RANK = distinct(NAMES), {}
for rank, known in enumerate({"a", "b"}): RANK[known] = rank
SORTED = sorted({"a", "b"})
RULES = {first, labelled}
@dataclass(frozen=True)
class Named:
    e: int
    kind: str = "x"

@procedure
def Mine(setting, learner, rng, mode="x"):
    while wrong := learner.errors():
"""
TABLE = "import pandas as pd; T = pd.DataFrame({'step': NAMES, 'cost': [1, 1]}); "
TURNS_ON_IT = [
    "g = {}; g.setdefault(0, set()).add(NAMES[wrong[0]]); e = wrong[-(list(g[0])[0] == 'a')]",
    "g = collections.defaultdict(set); b = g[0]; b.add(mode); e = wrong[-(list(g[0])[0] == 'a')]",
    "g = [set()]\nfor b in sorted(g): b.update(NAMES)\ne = wrong[-(list(g[0])[0] == 'a')]",
    "_, best = max({0: labelled(wrong)}.items()); e = wrong[-(best.pop() == 'a')]",
    "def head(*pools): return list(pools[0])[0]\ne = wrong[-(head(labelled(wrong)) == 'a')]",
    "class Index:\n def __getitem__(self, k): return labelled(k)\ne = wrong[-(list(Index()[wrong])[0] == 'a')]",
    TABLE + "e = wrong[-(first(set(T.groupby('step').cost.mean().to_dict())) == 'a')]",
    TABLE + "e = wrong[-(first(set(T['step'])) == 'a')]",
    TABLE + "e = wrong[-(T.groupby('cost').agg({'step': set}).explode('step')['step'].iloc[0] == 'a')]",
    "def copy(): return 0\ne = NAMES.index(min([*set(NAMES.copy())][:1])) + copy()",
    TABLE + "e = wrong[-(first(set((T.set_index('step') > 0).index)) == 'a')]",
    "any(learner.send([NAMES.index(name)]) for name in labelled(wrong)); continue",
    "queue = []; queue += labelled(wrong); e = NAMES.index(min(queue[:1]))",
    "queue = []; queue[:] = labelled(wrong); e = NAMES.index(min(queue[:1]))",
    "e = NAMES.index(min([collections.deque(iterable=labelled(wrong))[0]]))",
    "e = int({np.binary_repr(x, 2) for x in wrong}.pop(), 2)",
    "e = json.loads({json.JSONEncoder().encode(x) for x in wrong}.pop())",
    "left = OPTIONS.keys(); e = wrong[-(first(left - {}.copy()) == 'rule')]",
    "e = NAMES.index(min(sorted({frozenset({NAMES[x]}) for x in wrong})[0]))",
    "parts = [frozenset({NAMES[x]}) for x in wrong]; e = NAMES.index(min(min(set(parts))))",
    "parts = set()\nfor x in wrong: parts.add(frozenset(labelled([x])))\ne = NAMES.index(min(min(parts)))",
    "names = {f'x{e}' for e in wrong}; e = int(next(iter(names))[1:])",
    "e = int(list(set(map(str, wrong)))[0])",
    "e = NAMES.index(labelled(wrong).pop())",
    "e = NAMES.index(first(labelled(wrong)))",
    "e = NAMES.index(max(labelled(wrong), key=len))",
    "e = NAMES.index([*labelled(wrong)][0])",
    "def step(): return 1, labelled(wrong)\n_, left = step(); e = NAMES.index(first(left))",
    "name, *_ = labelled(wrong); e = NAMES.index(name)",
    "seen = set(); fill(seen, wrong); e = NAMES.index([x for x in seen][0])",
    "seen = set()\nfor x in wrong: seen.add((mode, x))\nfor _, e in seen: break",
    "e = first({NAMES[x]: x for x in wrong}.keys() & NAMES) == 'b'; e = wrong[-e]",
    "e = wrong[-(first({Side.LEFT, Side.RIGHT}) == Side.LEFT)]",
    "e = first({Node(x) for x in wrong}).e",
    "e = min(wrong, key=lambda x: hash(str(x)))",
    "groups = collections.defaultdict(set)\nfor x in wrong: groups[0].add(NAMES[x])\ne = NAMES.index(first(groups[0]))",
    "groups = [labelled(wrong)]\nfor group in groups:\n for name in group: e = NAMES.index(name)",
    "groups = {0: labelled(wrong)}\ne = NAMES.index([x for group in groups.values() for x in group][0])",
    "e = wrong[-(ORDER[0] == 'a')]",
    "e = min(wrong, key=lambda x: RANK[NAMES[x]])",
    "e = first({Named(x) for x in wrong}).e",
    "e = wrong[-(first({first, labelled}) == first)]",
    "e = wrong[-(first(RULES) == first)]",
    "e = NAMES.index(first(first(map(set, [[NAMES[x] for x in wrong]]))))",
    "e = int(min(map(str, wrong), key=hash))",
    "make = set; e = NAMES.index(first(make(NAMES[x] for x in wrong)))",
    "import networkx as nx; G = nx.Graph(); G.add_edge('a', 'b'); e = wrong[-(first(first(nx.connected_components(G))) == 'a')]",
    *["e = wrong[-(first({None, 1}) is None)]"] * (sys.version_info < (3, 12)),
]  # fmt: skip
DOES_NOT = [
    TABLE + "e = first({int(x) for x in wrong if T.cost[x] > 0})",
    "e = min(NAMES.index(name) for name in labelled(wrong))",
    "e = int({np.int64(np.abs(x)) for x in wrong}.pop())",
    "for key, _ in OPTIONS.items(): e = wrong[0]",
    "groups = {0: labelled(wrong)}; e = NAMES.index(min(groups[0]))",
    "e = None\nfor e in wrong: pass\nlearner.send({e}); continue",
    "e = int(first(set(np.array(wrong).astype('int64'))))",
    "e = wrong[0]\nif e < 0: raise ValueError(', '.join(labelled(wrong)))",
    "left: set = set(wrong); e = first(left) if isinstance(left, (set, frozenset)) and str(mode)[0] else 0",
    "e = wrong[-(SORTED[0] == 'a')]",
    "e = first(set(wrong) - labelled(wrong))",
    "e = NAMES.index(sorted(labelled(wrong))[0])",
    "e = NAMES.index(min(labelled(wrong)))",
    "e = wrong[0] if 'a' in labelled(wrong) and mode in {'x', 'y'} else wrong[len(labelled(wrong)) - 1]",
    "for e in set(wrong): print(f'{mode} {e}')",
    "left = {x + OPTIONS['step'] - 1 for x in wrong if OPTIONS['rule'] == 'least'}; e = first(left)",
    "weights = np.ones(setting.m, dtype='float64'); e = first({int(np.argmax(weights)) + wrong[0]})",
    "e = wrong[any(name == 'c' for name in labelled(wrong))]",
    "def step(): return {*wrong}, {'figure': 1}\nleft, figures = step(); e = first(left)",
    "e = first({wrong[0] * OPTIONS.get('step', 1)})",
    "for name in sorted(labelled(wrong)): e = NAMES.index(name)",
]  # fmt: skip


def result(body, write):
    lines = [*body.split("\n"), "learner.send([e])"]
    return check(write(HEAD + "".join(f"        {line}\n" for line in lines)), CLASS).results[0]


@pytest.mark.parametrize("body", TURNS_ON_IT)
def test_code_that_sees_the_order_of_text_is_unknown(body, write):
    found = result(body, write)
    assert (found.verdict, "hash seed: at line" in found.limit) == ("unknown", True)


@pytest.mark.parametrize("body", DOES_NOT)
def test_code_that_does_not_is_proved(body, write):
    assert result(body, write).verdict == "proved"


WITHOUT_SOURCE = """
from dataclasses import dataclass
from teachcert.reference import Accept, Send

@dataclass(frozen=True)
class Mine:
    "A docstring is no text in play."
    setting: object

    def respond(self, wrong, chance):
        import math
        return Send(frozenset({}), self, {{"steps": 1}}) if wrong else Accept()
"""


@pytest.mark.parametrize(
    ("sent", "verdict"),
    [
        ("{min(wrong)}", "proved"),
        ("e for e in wrong if math.isfinite(e)", "proved"),
        ("{int(next(iter({f'{e}' for e in wrong})))}", "unknown"),
        ("{int(next(iter(set(map(str, wrong)))))}", "unknown"),
    ],
)
def test_code_with_no_source(sent, verdict):
    exec(WITHOUT_SOURCE.format(sent), namespace := {})
    found = check(namespace["Mine"], CLASS).results[0]
    assert (found.verdict, found.by_history) == (verdict, None)


def test_code_that_pytest_has_rewritten_is_explored_by_value():
    @dataclass(frozen=True)
    class Asserts:
        setting: object

        def respond(self, wrong, chance):
            assert wrong is not None, "no errors were given"
            return Send(frozenset(e for e in wrong), self) if wrong else Accept()

    found = check(Asserts, CLASS).results[0]
    assert (found.verdict, found.by_history) == ("proved", None)


def test_a_set_that_is_sent_holds_examples(write):
    mine = write("""
        RULES = {"least": lambda wrong: [min(wrong)]}
        @dataclass(frozen=True)
        class Mine:
            setting: object
            last: tuple = ()
            def respond(self, wrong, chance):
                if not wrong: return Accept()
                chosen = frozenset(RULES["".join(RULES)](wrong))
                return Send(chosen, replace(self, last=tuple(chosen)))
    """)
    assert check(mine, CLASS).verdict == "proved"


USES_ORDER = """
from teachcert.reference import procedure
@procedure
def Mine(setting, learner, rng):
    while wrong := learner.errors():
        learner.send([wrong[-({}[0] == "a")]])
"""
ORDERS = pytest.mark.parametrize(("order", "verdict"), [("list", "unknown"), ("sorted", "proved")])


@ORDERS
@pytest.mark.parametrize(
    ("head", "name"),
    [
        ("from helper import ORDER", "ORDER"),
        ("from helper import *", "ORDER"),
        ("from helper import LATE", "LATE"),
        ("import helper", "helper.ORDER"),
        ("from package import AGAIN as MINE", "MINE"),
        ("from helper import distinct as once\nMINE = once('ab')", "MINE"),
        ("from helper import fill\nMINE = []\nfill(MINE)", "MINE"),
    ],
)
def test_a_global_that_another_module_made(head, name, order, verdict, write):
    helper = f"""
        LETTERS, UNUSED = "ab", 0
        OTHER = list({{"c", "d"}})
        ORDER = {order}(set(LETTERS))
        LATE = []
        def start(): LATE.extend({order}(set(LETTERS)))
        start()
        def distinct(items): return {order}(set(items))
        def fill(into): into += {order}(set(LETTERS))
    """
    write(helper, "helper.py")
    write("from .inner import AGAIN", "package/__init__.py")
    write("import helper\nAGAIN = helper.ORDER", "package/inner.py")
    assert check(write(head + USES_ORDER.format(name)), CLASS).verdict == verdict


@ORDERS
def test_a_global_that_a_script_made(order, verdict, write, tmp_path):
    main = f'if __name__ == "__main__":\n    ORDER = {order}({{"a", "b"}})\n    found = ask(Mine)'
    write(USES_ORDER.format("ORDER") + main)
    given = {"ask": lambda teacher: check(teacher, CLASS).verdict}
    assert runpy.run_path(str(tmp_path / "mine.py"), given, "__main__")["found"] == verdict


@pytest.mark.parametrize(("tag", "verdict"), [("'x'", "unknown"), ("0", "proved")])
def test_a_set_of_states(tag, verdict, write):
    mine = write(f"""
        @dataclass(frozen=True)
        class Mine:
            setting: object
            tag: object = {tag}
            e: int = 0
            def respond(self, wrong, chance):
                if not wrong: return Accept()
                then = next(iter({{replace(self, e=e) for e in wrong}}))
                return Send(frozenset([then.e]), then)
    """)
    assert check(mine, CLASS).verdict == verdict


def test_a_claim_that_sees_the_order_of_names():
    def bounds(c):
        return Bound(Most("examples"), 9 + len(next(iter(set(c.task.names)))))

    assert check("base", CLASS, claims=[Claim("a", "b", "c", bounds)]).verdict == "unknown"
