"""VIPR export, judged by a reader written from the format's specification, version 1.0."""

import random
from collections import Counter
from fractions import Fraction
from math import ceil

import pytest
from support import cli, task_of

from teachcert.exact.optima import teaching_size
from teachcert.exact.vipr import write_vipr
from teachcert.reference import HypothesisClass

SIGN = {"G": 1, "L": -1}


def check_vipr(text):
    """The optimum that a file proves, and its constraints. Raises AssertionError if it fails."""
    words = iter([w for line in text.splitlines() if line[:1] != "%" for w in line.split()])

    def expect(*keywords):
        assert [next(words) for _ in keywords] == list(keywords)

    def number():
        word = next(words)
        assert str(Fraction(word)) == word, "not in lowest terms"
        return Fraction(word)

    def vector():
        if (count := next(words)) == "OBJ":
            return objective
        terms = {int(next(words)): number() for _ in range(int(count))}
        assert len(terms) == int(count)
        return terms

    def constraint():
        next(words)
        return SIGN[next(words)], number(), vector()

    def dominates(one, other):
        sign, side, terms = one
        if not terms and sign * side > 0:
            return True
        return (sign, terms) == (other[0], other[2]) and sign * (side - other[1]) >= 0

    expect("VER", "1.0", "VAR")
    variables = [next(words) for _ in range(int(next(words)))]
    expect("INT", str(len(variables)), *map(str, range(len(variables))))
    expect("OBJ", "min")
    objective = vector()
    expect("CON")
    count, _ = int(next(words)), next(words)
    known = [constraint() for _ in range(count)]
    expect("RTP", "range")
    low, high = number(), number()
    expect("SOL", "1", "best")
    solution = vector()
    for sign, side, terms in known:
        assert sign * (sum(a * solution.get(j, 0) for j, a in terms.items()) - side) >= 0
    assert sum(a * solution.get(j, 0) for j, a in objective.items()) <= high == low
    assumed = [set() for _ in known]
    expect("DER")
    for _ in range(int(next(words))):
        new = constraint()
        expect("{")
        reason = next(words)
        if reason == "asm":
            assumed.append({len(known)})
        elif reason == "rnd":
            multipliers, total, side = vector(), Counter(), 0
            for i, factor in multipliers.items():
                assert i >= 0
                assert factor * known[i][0] >= 0
                side += factor * known[i][1]
                total.update({j: factor * a for j, a in known[i][2].items()})
            assert all(a.denominator == 1 for a in total.values())
            assert dominates((1, ceil(side), {j: a for j, a in total.items() if a}), new)
            assumed.append(set().union(*(assumed[i] for i in multipliers)))
        else:
            assert reason == "uns"
            first, one, second, other = (int(next(words)) for _ in range(4))
            assert dominates(known[first], new)
            assert dominates(known[second], new)
            below, above = sorted([known[one], known[other]], key=lambda c: c[0])
            assert (below[0], above) == (-1, (1, below[1] + 1, below[2]))
            assert all(a.denominator == 1 for a in [below[1], *below[2].values()])
            assumed.append(assumed[first] - {one} | assumed[second] - {other})
        expect("}", "-1")
        known.append(new)
    assert next(words, None) is None
    assert not assumed[-1]
    assert dominates(known[-1], (1, low, objective))
    return low, known[:count]


def exported(task, path, engine="auto"):
    found = teaching_size(task, engine=engine, certify=True)
    write_vipr(path, task, found)
    return found.size, path.read_text()


@pytest.mark.parametrize("engine", ["search", "lp"])
@pytest.mark.parametrize("seed", range(12))
def test_an_export_states_the_problem_and_proves_its_optimum(seed, engine, tmp_path):
    rng = random.Random(seed)
    rows = [rng.sample(range(at, at + 13), 3) for at in (0, 13) for _ in range(25)]
    rows = [row + [e + 30 for e in row if e % 3 == 0] for row in rows] + [[26], [26, 27]]
    task = HypothesisClass.from_error_sets(rows, 60).task(without_target=seed % 3 == 0)
    size, text = exported(task, tmp_path / "proof.vipr", engine)
    proved, constraints = check_vipr(text)
    assert proved == size
    assert constraints == [
        *((1, 0, {e: 1}) for e in range(60)),
        *((-1, 1, {e: 1}) for e in range(60)),
        *((1, task.k + 1, dict.fromkeys(w, 1)) for w in task.errors if len(w) > task.k),
    ]


def test_a_class_of_the_target_alone(tmp_path):
    assert check_vipr(exported(task_of("-"), tmp_path / "proof.vipr")[1])[0] == 0


@pytest.mark.parametrize(("old", "new"), [("1/2", "1/3"), ("1/2", "2/4"), ("G 2 OBJ", "G 3 OBJ")])
def test_the_reader_can_fail(old, new, tmp_path):
    _, text = exported(task_of("- 01 12 02"), tmp_path / "proof.vipr")
    assert check_vipr(text)[0] == 2
    with pytest.raises(AssertionError):
        check_vipr(text.replace(old, new))


def test_the_command_exports_one_target(tmp_path):
    table, path = "h,x,y\na,0,0\nb,0,1\nc,1,0\n", tmp_path / "proof.vipr"
    assert cli("solve", "-", "--vipr", path, stdin=table).exit_code == 2
    assert cli("solve", "-", "--vipr", path, "--target", "a", stdin=table).exit_code == 0
    assert check_vipr(path.read_text())[0] == 2
