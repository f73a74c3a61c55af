"""Wherever a teacher keeps its state, `check` agrees with runs played on freshly loaded code."""

# ruff: noqa: E501 (a table is easier to read with one row to a line)

import sys
from pathlib import Path
from random import Random
from runpy import run_path
from types import ModuleType

import pytest
from enumeration import Afresh, figures, figures_in, random_rows, rows_of
from support import with_rows

from teachcert.checks import Question, check
from teachcert.reference import Setting

# Each holds a number n from 0 to 2: how to make it, and how to read it from x.
OBJECTS = {
    "int": ("n", "x"),
    "equal numbers": ("[1, 1.0, True][n]", "[int, float, bool].index(type(x))"),
    "equal rationals": ("[1, Fraction(1), mpq(1)][n]", "[int, Fraction, mpq].index(type(x))"),
    "zeros": ("[0, 0.0, -0.0][n]", "['0', '0.0', '-0.0'].index(repr(x))"),
    "complex zeros": ("complex(-0.0 * n if n else 0, -0.0 if n > 1 else 0)", "repr(x).count('-')"),
    "decimal zeros": ("Decimal(0).scaleb(n)", "x.as_tuple().exponent"),
    "numpy widths": ("[np.int8, np.int16, np.int32][n](1)", "[1, 2, 4].index(x.itemsize)"),
    "empty ranges": ("range(n, n)", "x.start"),
    "set order": ("frozenset([8 * n, 0, 8, 16])", "next(iter(x)) // 8"),
    "nested equals": ("((frozenset({[1, 1.0, True][n]}),),)", "' 1 1.0 True'.split().index(str(*x[0][0]))"),
    "tuple kinds": ("[tuple, One._make, Other._make][n]([0])", "[tuple, One, Other].index(type(x))"),
    "sharing": ("(lambda xs: (*xs, xs[n]))([tuple([0]) for _ in 'abc'])", "[y is x[3] for y in x].index(True)"),
    "ids": ("(lambda xs: (*xs, xs[n]))([tuple([0]) for _ in 'abc'])", "list(map(id, x)).index(id(x[3]))"),
    "sentinels": ("SENTINELS[n]", "SENTINELS.index(x)"),
    "enum": ("Colour(n)", "x.value"),
    "flags": ("Bits(n + 1)", "x.value - 1"),
    "compare=False": ("Blind(n)", "x.n"),
    "a false __eq__": ("Agreeable(n)", "x.n"),
    "no field": ("tagged(Empty(), n)", "x.n"),
    "a slot": ("tagged(Slotted(), n)", "x.n"),
    "on an int": ("tagged(Int(), n)", "x.n"),
    "on a str": ("tagged(Str(), n)", "x.n"),
    "on a tuple": ("tagged(Tuple(), n)", "x.n"),
    "on a frozenset": ("tagged(Frozenset(), n)", "x.n"),
    "on a named tuple": ("tagged(Named(0), n)", "x.n"),
    "in a Decimal": ("Count(n)", "int(x)"),
    "hashable array": ("np.array([n]).view(Hashable)", "int(x[0])"),
    "array": ("np.array([n])", "int(x[0])"),
    "array.array": ("array.array('b', [n])", "x[0]"),
    "list": ("[0] * n", "len(x)"),
    "dict order": ("dict.fromkeys([n, 0, 1, 2])", "next(iter(x))"),
    "deque's bound": ("collections.deque(maxlen=n)", "x.maxlen"),
    "bytearray": ("bytearray(n)", "len(x)"),
    "namespace": ("types.SimpleNamespace(n=n)", "x.n"),
    "mapping proxy": ("types.MappingProxyType({0: n})", "x[0]"),
    "closure": ("lambda: n", "x()"),
    "default argument": ("lambda n=n: n", "x()"),
    "partial": ("functools.partial(int, n)", "x()"),
    "bound method": ("(n,).__getitem__", "x(0)"),
    "iterator": ("itertools.repeat(n)", "next(x)"),
    "class": ("type('Made', (), {'n': n})", "x.n"),
    "exception": ("Exception(n)", "x.args[0]"),
    "time zone": ("datetime.timezone(datetime.timedelta(0), str(n))", "int(x.tzname(None))"),
    "path": ("pathlib.PurePath(str(n))", "int(x.name)"),
    "pattern": ("re.compile(str(n))", "int(x.pattern)"),
    "slice": ("slice(n)", "x.stop"),
    "StringIO": ("io.StringIO(str(n))", "int(x.getvalue())"),
    "Weights' default": ("Weights([1, 1.0, True][n])", "[int, float, bool].index(type(x[0]))"),
    "Weights' entry": ("Weights(1).updated({0: [1, 1.0, True][n]})", "[int, float, bool].index(type(x[0]))"),
    "Weights' far entry": ("Weights().updated({99: n})", "x[99]"),
}  # fmt: skip

# Where it is kept: what to define, how to get it, and how to put `new` there.
PLACES = {
    "field": ("", "self.kept", "self = replace(self, kept=new)"),
    "attribute": ("", "getattr(self, 'n', self.kept)", "self = tagged(copy.copy(self), new)"),
    "in place": ("", "self.kept", "object.__setattr__(self, 'kept', new)"),
    "list field": ("", "self.box[0]", "self.box[0] = new"),
    "global": ("kept = pack(0)", "globals()['kept']", "globals()['kept'] = new"),
    "global statement": ("kept = pack(0)\ndef get(): return kept\ndef put(x):\n global kept\n kept = x", "get()", "put(new)"),
    "global list": ("box = [pack(0)]", "box[-1]", "box.append(new)"),
    "nested dict": ("box = ({'a': {}},)", "box[0]['a'].get(0, self.kept)", "box[0]['a'][0] = new"),
    "class attribute": ("", "getattr(Mine, 'n', self.kept)", "Mine.n = new"),
    "type(self)": ("", "getattr(type(self), 'n', self.kept)", "type(self).n = new"),
    "function attribute": ("pack.n = pack(0)", "pack.n", "pack.n = new"),
    "default argument": ("def box(own=[pack(0)]): return own", "box()[0]", "box()[0] = new"),
    "closure": ("def cell(x):\n def put(y):\n  nonlocal x\n  x = y\n return put, lambda: x\nput, get = cell(pack(0))", "get()", "put(new)"),
    "cached list": ("@functools.cache\ndef box(): return [pack(0)]", "box()[0]", "box()[0] = new"),
    "bounded cache": ("@functools.lru_cache(8)\ndef box(): return [pack(0)]", "box()[0]", "box()[0] = new"),
    "cached_property": ("class Lazy:\n @functools.cached_property\n def n(self): return pack(0)\nbox = Lazy()", "box.n", "box.n = new"),
    "enum member": ("", "getattr(Colour.A, 'n', self.kept)", "Colour.A.n = new"),
    "object array": ("box = np.empty(1, object)\nbox[0] = [pack(0)]", "box[0][0]", "box[0] = [new]"),
    "thread local": ("box = threading.local()", "getattr(box, 'n', self.kept)", "box.n = new"),
    "queue": ("box = queue.LifoQueue()\nbox.put(pack(0))", "box.queue[-1]", "box.put(new)"),
    "helper": ("import helper", "getattr(helper, 'n', self.kept)", "helper.n = new"),
    "helper's list": ("from helper import box", "(box or [self.kept])[-1]", "box.append(new)"),
    "late import": ("def box():\n import helper\n return helper.box", "(box() or [self.kept])[-1]", "box().append(new)"),
    "annotations": ("", "Empty.__annotations__.get('n', self.kept)", "Empty.__annotations__['n'] = new"),
    "cache's size": ("@functools.cache\ndef box(n): pass", "pack(box.cache_info().currsize % 3)", "box(wrong)"),
    "field's metadata": ("from dataclasses import fields\n@dataclass\nclass Box: x: int = field(metadata={0: [pack(0)]})", "fields(Box)[0].metadata[0][0]", "fields(Box)[0].metadata[0][0] = new"),
    "docstring": ("", "pack(int(pack.__doc__ or 0))", "pack.__doc__ = str(unpack(new))"),
    "singledispatch": ("get = functools.singledispatch(lambda x: pack(0))", "get(0)", "get.register(int, lambda x: new)"),
    "exception's args": ("box = Exception(pack(0))", "box.args[0]", "box.args = (new,)"),
    "default factory": ("box = collections.defaultdict(lambda: pack(0))", "box.default_factory()", "box.default_factory = lambda: new"),
}  # fmt: skip

# A module has only those that it names, since some teachers are loaded anew for each run.
DEFINITIONS = {
    "Named": "class Named(collections.namedtuple('Base', 'x')): pass",
    "One": "One = collections.namedtuple('One', 'x')",
    "Other": "Other = collections.namedtuple('Other', 'x')",
    "Colour": "Colour = enum.Enum('Colour', 'A B C', start=0)",
    "Bits": "Bits = enum.Flag('Bits', 'A B')",
    "SENTINELS": "SENTINELS = object(), object(), object()",
    "Count": "class Count(Decimal): pass",
    "Slotted": "class Slotted: __slots__ = ('n',)",
    "Hashable": "class Hashable(np.ndarray):\n def __hash__(self): return hash(self.tobytes())\n"
    " def __eq__(self, other): return self.tobytes() == other.tobytes()",
    "Empty": "@dataclass(frozen=True)\nclass Empty: pass",
    "Blind": "@dataclass(frozen=True)\nclass Blind: n: int = field(compare=False)",
    "Agreeable": "@dataclass(frozen=True)\nclass Agreeable:\n n: int\n"
    " def __eq__(self, other): return True\n def __hash__(self): return 0",
    "tagged": "def tagged(x, n):\n object.__setattr__(x, 'n', n)\n return x",
    **{k.title(): f"class {k.title()}({k}): pass" for k in ("int", "str", "tuple", "frozenset")},
}
IMPORTS = """
import array, collections, datetime, enum, io, itertools, pathlib, queue, re, threading, types
from decimal import Decimal
from gmpy2 import mpq
from teachcert.reference import Weights
"""
TEACHER = """
def pack(n): return {pack}
def unpack(x): return {unpack}
{define}

@dataclass(frozen=True)
class Mine:
    setting: object
    kept: object = field(default_factory=lambda: pack(0))
    {box}

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        n = unpack({get})
        if chance.coin(Fraction({fails}[n], 4)):
            return Fail()
        new = pack((n + {steps}[len(wrong) - 1]) % 3)
        {put}
        return Send(frozenset({{min(wrong)}}), self, {{"held": n}})
"""


def module_text(kind, place, fails, steps):
    (pack, unpack), (define, get, put) = OBJECTS[kind], PLACES[place]
    box = "box: list = field(default_factory=lambda: [pack(0)])" * ("self.box" in get)
    teacher = TEACHER.format(**locals())
    return "\n".join([IMPORTS, *(v for k, v in DEFINITIONS.items() if k in teacher), teacher])


def on_fresh_code(rows):
    code = compile(Path("mine.py").read_text(), "mine.py", "exec")

    def start():
        sys.modules["helper"] = helper = ModuleType("helper")
        sys.modules["mine"] = mine = ModuleType("mine")
        helper.box = []
        exec(code, vars(mine))
        return mine.Mine(Setting(len(rows[0]), len(rows)))

    try:
        return figures(Afresh(start), rows)
    finally:
        del sys.modules["helper"], sys.modules["mine"]


def assert_agrees(write, rows, *how):
    write("box = []", "helper.py")
    mine = write(module_text(*how))
    report = check(Question(mine, claims=["max_rounds <= 0"], fresh=True), **with_rows(rows))
    assert figures_in(report.results[0]) == on_fresh_code(rows), (rows, how)


# Sending 0 after either of two answers leaves the same hypotheses, and two different states.
TELLING = rows_of("- 0 01 2", 3), (0, 1, 2), (1, 2, 0)


@pytest.mark.parametrize("kind", OBJECTS)
def test_each_kind_of_object(kind, write):
    assert_agrees(write, TELLING[0], kind, "field", *TELLING[1:])


@pytest.mark.parametrize("place", PLACES)
def test_each_place(place, write):
    assert_agrees(write, TELLING[0], "int", place, *TELLING[1:])
    outlives = place not in ("field", "attribute", "in place", "list field")
    verdict = check("mine.py:Mine", **with_rows(TELLING[0])).verdict
    assert verdict == ("unknown" if outlives else "proved")


@pytest.mark.parametrize("seed", range(12))
def test_any_object_in_any_place(seed, write):
    rng = Random(seed)
    kind, place = rng.choice(list(OBJECTS)), rng.choice(list(PLACES))
    fails, steps = rng.sample(range(4), 3), rng.sample(range(3), 3)
    assert_agrees(write, random_rows(rng, 3, most=3), kind, place, fails, steps)


def test_merging_equal_states_would_give_other_values_here(write):
    write(module_text("equal numbers", "field", *TELLING[1:]))
    merged = run_path("mine.py")["Mine"](Setting(3, 4))
    assert figures(merged, TELLING[0]) != on_fresh_code(TELLING[0])
