"""The teachers that Lean's theorems speak of reply as Python's do, after every history."""

import json
from fractions import Fraction

import pytest
from checks.paper.broken import BROKEN
from checks.paper.ports import AgnoPort, BasePort, CloseAgnoPort, ClosePort, ErrPort, ThresholdPort
from lean.laws import difference, read_table
from lean.project import lean

from teachcert.reference import Setting
from teachcert.reference.teachers.agno import agno
from teachcert.reference.teachers.base import base
from teachcert.reference.teachers.close import close, close_agno
from teachcert.reference.teachers.err import err
from teachcert.reference.teachers.residual import residual
from teachcert.reference.teachers.threshold import threshold


def printed(commands):
    source = "import Teachcert.Teachers.Printing\nopen Teachcert.Teachers\n"
    return lean(source + "".join(f"#eval {command}\n" for command in commands)).splitlines()


def tables(*commands):
    return [read_table(line) for line in printed(commands)]


def test_base(built):
    # N = 1, 2, 3 give r = 1, 4, 7. With ω = 1 some answers fail at once, and 5 is above m.
    cases = [(m, m, N) for m in (1, 2, 3, 4) for N in (1, 2, 3)] + [(4, 1, 2), (4, 3, 2), (3, 5, 2)]
    found = tables(*(f"printBase {m} {omega} (baseDraws {N})" for m, omega, N in cases))
    for (m, omega, N), table in zip(cases, found, strict=True):
        assert len(next(iter(table.values()))) == 2**m
        assert all(then in table for rows in table.values() for then in successors(rows))
        assert difference(base(Setting(m, N), omega=omega), table) is None, (m, omega, N)


def successors(rows):
    return {then for _, law in rows.values() for *_, then in law if then}


def test_agno(built):
    cases = [(2, 2, 2, 3), (3, 3, 4, 2), (3, 1, 5, 3), (4, 4, 2, 0)]
    found = tables(*(f"printAgno {m} {omega} {N0} {last}" for m, omega, N0, last in cases))
    for (m, omega, N0, _), table in zip(cases, found, strict=True):
        assert difference(agno(Setting(m, 1), N0=N0, omega=omega), table) is None, (m, omega, N0)


def test_threshold(built):
    cases = [(1, 1, 2), (3, 3, 2), (3, 1, 3), (3, 5, 7), (4, 4, 3)]
    teachers = [threshold(Setting(m, N), omega=omega) for m, omega, N in cases]
    pairs = list(zip(cases, teachers, strict=True))
    found = tables(*(f"printThreshold {m} {omega} ({one.q})" for (m, omega, _), one in pairs))
    for (case, teacher), table in zip(pairs, found, strict=True):
        assert difference(teacher, table) is None, case


def test_err(built):
    # Four errors open a third bucket. One round shows that, where all of them would take long.
    four = (
        "printReplies (err 4) 4 (fun s => (buckets 4).map (s · |>.1)) fun s S _ =>"
        " S = [] ∧ errRestarts 4 (s · |>.1) ≤ 1"
    )
    found = tables("printErr 1 2", "printErr 2 2", "printErr 3 1", four)
    for m, table in enumerate(found, 1):
        assert difference(err(Setting(m, 1)), table) is None, m


def test_close_agno(built):
    cases = [(2, 0, 1, 2, 2), (3, 1, 5, 4, 1), (3, 1, 3, 1, 1)]
    found = tables(*("printCloseAgno " + " ".join(map(str, case)) for case in cases))
    for (m, a, b, N0, _), table in zip(cases, found, strict=True):
        assert difference(close_agno(Setting(m, 1), Fraction(a, b), N0), table) is None, (m, a, N0)


def close_difference(teacher, found, **options):
    """A_close must be A_base with ω = err₁, whatever the first answer."""
    for errors, table in enumerate(found, 1):
        if history := difference(teacher, table, first=errors, **options):
            return history
    return None


def close_tables(m, a, b, N):
    return tables(*(f"printBase {m} {omega} (closeDraws {a} {b} {N})" for omega in range(1, m + 1)))


@pytest.mark.parametrize(("m", "a", "b", "N"), [(3, 0, 1, 2), (3, 1, 5, 3)])
def test_close(built, m, a, b, N):
    teacher = close(Setting(m, N), alpha=Fraction(a, b))
    assert close_difference(teacher, close_tables(m, a, b, N)) is None


@pytest.mark.parametrize(
    ("m", "r", "k"), [(2, None, None), (3, 1, None), (3, 3, 1), (3, 2, 0), (4, 1, None)]
)
def test_residual(built, m, r, k):
    told = "none" if k is None else f"(some {k})"
    (table,) = tables(f"printResidual {m} {r or f'(residualDraws {m} 3)'} {told}")
    assert difference(residual(Setting(m, 3), r=r, k=k), table) is None


def test_the_residual_tie_tells_apart_r_and_k(built):
    (table,) = tables("printResidual 3 2 (some 1)")
    for r, k in [(3, 1), (2, None), (2, 2)]:
        assert difference(residual(Setting(3, 3), r=r, k=k), table, doublings=False)


class Recorder:
    """A `chance` that notes how many draws are asked for."""

    def draws(self, law, times):
        self.times = times
        return frozenset()


def test_the_default_numbers_of_draws(built):
    sizes = [*range(1, 20), 255, 256, 257, 10**6]
    makers = {
        "baseDraws": base,
        "residualDraws 2": residual,
        "closeDraws 0 1": close,
        "closeDraws 2 7": lambda setting: close(setting, alpha=Fraction(2, 7)),
        "(4 * 2 ^ phaseReaching ·)": lambda setting: agno(setting, N0=setting.N),
        "phaseDraws 2 7 ∘ phaseReaching": lambda s: close_agno(s, Fraction(2, 7), N0=s.N),
    }
    lines = printed(f"IO.println ({sizes}.map ({name}))" for name in makers)
    for maker, line in zip(makers.values(), lines, strict=True):
        for N, r in zip(sizes, json.loads(line), strict=True):
            maker(Setting(2, N)).respond(frozenset({0, 1}), chance := Recorder())
            assert chance.times == r


def variants(port):
    """The broken forms of a port. A subclass that is itself a port is another teacher."""
    return [
        broken
        for broken in BROKEN
        if next(kind for kind in broken.__mro__ if kind.__name__.endswith("Port")) is port
    ]


def test_the_tie_breaks_for_each_broken_base(built):
    # Floats first go wrong at six errors, where one round is enough to show it.
    six = "printReplies (base 6 4) 6 (List.range 6).map fun _ S B => S = [] ∧ B.length = 6"
    found = dict(zip((3, 4, 6), tables("printBase 3 3 4", "printBase 4 4 4", six), strict=True))

    def differs(kind):
        return any(difference(kind.start(Setting(m, 2)), found[m], doublings=False) for m in found)

    assert not differs(BasePort)
    assert len(variants(BasePort)) >= 13
    assert [kind for kind in variants(BasePort) if not differs(kind)] == []


@pytest.mark.parametrize(
    ("port", "m", "command", "broken"),
    [
        (AgnoPort, 2, "printAgno 2 2 4 2", 4),
        (ErrPort, 2, "printErr 2 1", 4),
        (CloseAgnoPort, 3, "printCloseAgno 3 0 1 4 2", 3),
        (ThresholdPort, 2, "printThreshold 2 2 (1 / 2)", 3),  # (1/2)² = δ/N
    ],
)
def test_the_tie_breaks_for_each_broken_teacher(built, port, m, command, broken):
    (table,) = tables(command)
    assert difference(port.start(Setting(m, 2)), table) is None
    assert len(variants(port)) >= broken
    for kind in variants(port):
        assert difference(kind.start(Setting(m, 2)), table, doublings=False), kind


def test_the_tie_breaks_for_each_broken_close(built):
    found, alpha = close_tables(3, 1, 4, 2), Fraction(1, 4)
    assert close_difference(ClosePort.start(Setting(3, 2), alpha), found) is None
    assert len(variants(ClosePort)) >= 4
    for kind in variants(ClosePort):
        assert close_difference(kind.start(Setting(3, 2), alpha), found, doublings=False), kind
