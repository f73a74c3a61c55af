"""Named classes at any size. A seed gives the same class on every machine.

Each checks the limits of size before it builds anything. Its docstring is its command's help.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, product
from math import comb, floor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teachcert.reference.arithmetic.numbers import clg
from teachcert.reference.chance.stream import Numbers, Stream
from teachcert.reference.classes import TARGET, ErrorSets, HypothesisClass, Table
from teachcert.reference.errors import InputError
from teachcert.reference.formats import limits
from teachcert.reference.formats.files import read_class
from teachcert.reference.formats.names import numbered
from teachcert.reference.tree import Tree

Share = Fraction | float
APPENDIX_F_PERCENTS = (2, 4, 6, 8, 10)

# Integer weights this large give every threshold function of 1, 2, … variables.
_LARGEST_WEIGHT = (1, 1, 2, 3, 5)


def named(name: str) -> Callable[..., HypothesisClass]:
    """The family that `teachcert make` calls so."""
    found: Any = globals().get({"random": "random_class"}.get(name, name.replace("-", "_")))
    returns = getattr(found, "__annotations__", {}).get("return")
    if name.startswith("_") or returns not in (Table, ErrorSets):
        raise InputError(f"there is no family {name!r}: `teachcert make --help` lists them")
    return found  # type: ignore[no-any-return]


def powerset(m: int) -> Table:
    """Every subset of m examples. `s1_3` is {x1, x3}."""
    return subsets(m, m)


def subsets(m: int, at_most: int) -> Table:
    """The subsets of m examples that have at most `at_most` members, smallest first."""
    _positive(m=m)
    sizes, count = range(min(at_most, m) + 1), 0
    for size in sizes:
        count += comb(m, size)
        limits.check_table(count, m)
    return _sets([s for size in sizes for s in combinations(range(m), size)], m)


def singletons(m: int, *, with_empty: bool = False) -> Table:
    """The subsets with one member."""
    _positive(m=m)
    limits.check_table(m + with_empty, m)
    return subsets(m, 1) if with_empty else _sets([(e,) for e in range(m)], m)


def thresholds(m: int) -> Table:
    """`tk` is positive on the first k examples, for k from 0 to m."""
    _positive(m=m)
    limits.check_table(m + 1, m)
    return _binary([f"t{k}" for k in range(m + 1)], np.tri(m + 1, m, -1, bool))


def intervals(m: int, *, with_empty: bool = False) -> Table:
    """The non-empty intervals of m points on a line."""
    _positive(m=m)
    limits.check_table(comb(m + 1, 2) + with_empty, m)
    spans, inside = _spans(m)
    names = [f"i{span}" for span in spans]
    if with_empty:
        return _binary(["empty", *names], np.pad(inside, ((1, 0), (0, 0))))
    return _binary(names, inside)


def rectangles(rows: int, columns: int) -> Table:
    """The non-empty axis-parallel rectangles of a grid, whose points run row by row."""
    _positive(rows=rows, columns=columns)
    limits.check_table(comb(rows + 1, 2) * comb(columns + 1, 2), rows * columns)
    (row_spans, in_rows), (column_spans, in_columns) = _spans(rows), _spans(columns)
    names = [f"r{r}_c{c}" for r in row_spans for c in column_spans]
    return _binary(names, np.kron(in_rows, in_columns))


def monomials(variables: int, *, monotone: bool = False, with_contradiction: bool = False) -> Table:
    """The conjunctions of literals on every Boolean input.

    The inputs are in binary counting order, v1 being the highest bit. `v1_nv3` is v1 and not
    v3, and `top` is empty.
    """
    _positive(variables=variables)
    limits.check_table(_power(2 if monotone else 3, variables), _power(2, variables))
    names, rows = _conjunctions(_cube(variables), monotone)
    if with_contradiction:
        return _binary([*names, "contradiction"], np.pad(rows, ((0, 1), (0, 0))))
    return _binary(names, rows)


def parities(variables: int) -> Table:
    """The linear functions over GF(2), without their negations."""
    _positive(variables=variables)
    limits.check_table(_power(2, variables), _power(2, variables))
    inputs = np.arange(2**variables, dtype=np.uint16)
    names = [f"p{mask:0{variables}b}" for mask in inputs]
    return _binary(names, np.bitwise_count(inputs[:, None] & inputs) & 1)


def boolean_thresholds(variables: int) -> Table:
    """The linearly separable labellings of the cube on up to 5 variables, constants included."""
    _positive(variables=variables)
    limits.Limit(len(_LARGEST_WEIGHT), "variables for threshold functions").check(variables)
    largest = _LARGEST_WEIGHT[variables - 1]
    weights = np.array(list(product(range(-largest, largest + 1), repeat=variables)))
    sums = (weights @ _cube(variables).T).astype(np.int8)
    place_values = 1 << np.arange(2**variables)[::-1]
    cuts = range(-largest * variables, largest * variables + 2)
    found = {f for cut in cuts for f in ((sums >= cut) @ place_values).tolist()}
    return _spelled(f"{f:0{2**variables}b}" for f in found)


def addressing(n: int) -> Table:
    """n singletons, followed by examples that spell each hypothesis's index in binary."""
    _positive(n=n)
    limits.check_table(n, n + clg(n))
    return _binary(numbered("a", n), np.hstack((np.eye(n, dtype=bool), _cube(clg(n))[:n])))


def warmuth() -> Table:
    """The rotations of 00011 and 01011: Warmuth's class, whose RTD exceeds its VC dimension."""
    return _spelled(word[at:] + word[:at] for word in ("00011", "01011") for at in range(5))


def random_class(hypotheses: int, m: int, *, labels: int = 2, seed: int = 0) -> Table:
    """Each label is drawn uniformly and independently, so hypotheses may repeat."""
    _positive(hypotheses=hypotheses, m=m, labels=labels)
    limits.check_table(hypotheses, m)
    limits.LABELS.check(labels)
    drawn = Stream(seed).below(labels, hypotheses * m)
    return HypothesisClass.from_array(drawn.reshape(hypotheses, m))


def conjunctions(variables: int, m: int, *, seed: int = 0) -> Table:
    """The non-empty monotone conjunctions, on m uniform inputs. Long ones tend to coincide."""
    _positive(variables=variables, m=m)
    limits.check_table(_power(2, variables) - 1, m)
    points = Stream(seed).below(2, m * variables).reshape(m, variables) == 1
    names, rows = _conjunctions(points, monotone=True)
    return _binary(names[1:], rows[1:])


def planted(
    m: int = 200_000, hypotheses: int = 200, errors: int = 2_000, ts: int = 3, *, seed: int = 0
) -> ErrorSets:
    """The target and `hypotheses` random error sets of `errors` examples, with TS exactly `ts`.

    Each set holds one of `ts` planted examples, so those teach the target. And `ts` of the sets
    are disjoint, so no fewer examples do. The class's note names both.
    """
    _positive(m=m, hypotheses=hypotheses, errors=errors, ts=ts)
    _check_error_sets(m, hypotheses, hypotheses * errors)
    if ts > hypotheses or ts * errors > m:
        raise InputError(
            f"TS = {ts} needs at least {ts} hypotheses, and {ts * errors:,} examples "
            f"for {ts} disjoint sets of {errors:,} errors"
        )
    stream = Stream(seed)
    disjoint = stream.subset(m, ts * errors)[stream.order(ts * errors)].reshape(ts, errors)
    teaching_set = disjoint[:, 0]
    others = np.delete(np.arange(m), teaching_set)
    sets = list(disjoint) + [
        np.append(others[stream.subset(m - ts, errors - 1)], teaching_set[h % ts])
        for h in range(ts, hypotheses)
    ]
    order = stream.order(hypotheses).tolist()
    cls = _error_sets((np.sort(sets[h]).tolist() for h in order), m)
    examples = ", ".join(cls.examples[e] for e in sorted(teaching_set))
    rivals = ", ".join(cls.names[at] for at, h in enumerate(order) if h < ts)
    note = f"TS = {ts}: the examples {{{examples}}} meet every set, and {{{rivals}}} are disjoint."
    return replace(cls, notes=[note])


def chain(m: int) -> ErrorSets:
    """Rivals that are wrong on the first m examples, the first ⌊m/2⌋, and so on down to one."""
    _positive(m=m)
    sizes = [m >> halvings for halvings in range(m.bit_length())]
    _check_error_sets(m, len(sizes), sum(sizes))
    examples = tuple(range(m))
    return _error_sets((examples[:size] for size in sizes), m)


def sunflower(rivals: int, petal: int) -> ErrorSets:
    """Each rival is wrong on the first example, and on `petal` examples of its own."""
    _positive(rivals=rivals, petal=petal)
    m = 1 + rivals * petal
    _check_error_sets(m, rivals, rivals * (1 + petal))
    return _error_sets(((0, *range(start, start + petal)) for start in range(1, m, petal)), m)


def appendix_f_errors(
    m: int, alpha: Share, beta: Share, *, group: int = 6_000, seed: int = 0
) -> Iterator[Numbers]:
    """Appendix F's 5·`group` wrong hypotheses, one sorted array of errors at a time.

    The groups are wrong on 2, 4, 6, 8 and 10% of the examples. The first α·m examples are
    difficult, and a share β of each hypothesis's errors falls among those. Every count is rounded,
    halves up. The target is not among the arrays.
    """
    _positive(m=m, group=group)
    limits.EXAMPLES.check(m)
    if not (0 <= alpha <= 1 and 0 <= beta <= 1):
        raise InputError("alpha and beta are shares, from 0 to 1")
    # By way of its text, the float 0.1 means one tenth.
    difficult = _rounded(Fraction(str(alpha)) * m)
    counts = [(errors, _rounded(Fraction(str(beta)) * errors)) for errors in _appendix_f_sizes(m)]
    for errors, hard in counts:
        if not errors:
            raise InputError("Appendix F's classes need m of at least 25, for 2% to be an error")
        if hard > difficult or errors - hard > m - difficult:
            raise InputError(
                f"{hard:,} difficult and {errors - hard:,} other errors do not fit in "
                f"{difficult:,} difficult and {m - difficult:,} other examples"
            )
    stream = Stream(seed)
    return (
        np.concatenate(
            (
                stream.subset(difficult, hard),
                difficult + stream.subset(m - difficult, errors - hard),
            )
        )
        for errors, hard in counts
        for _ in range(group)
    )


def appendix_f(
    m: int, alpha: Share = 0.0, beta: Share = 0.0, *, group: int = 6_000, seed: int = 0
) -> ErrorSets:
    """A class of the paper's pruning experiment, in its Appendix F.

    It has the target, and five groups that are wrong on 2, 4, 6, 8 and 10% of the m examples.
    """
    errors = appendix_f_errors(m, alpha, beta, group=group, seed=seed)
    _check_error_sets(m, len(APPENDIX_F_PERCENTS) * group, group * sum(_appendix_f_sizes(m)))
    return _error_sets((wrong.tolist() for wrong in errors), m)


def lower_bound(cover: str, leaf: int | None = None, depth: int | None = None) -> ErrorSets:
    """A leaf's class in the paper's Appendix D.

    Each line of `cover`, an .hgr file, lists the sets that hold one item. As CSV, the class keeps
    its names.
    """
    tree = Tree.from_cover(read_class(cover), depth)
    return tree.leaf_class(tree.leaves[0] if leaf is None else leaf)


def _appendix_f_sizes(m: int) -> list[int]:
    return [_rounded(Fraction(percent * m, 100)) for percent in APPENDIX_F_PERCENTS]


def _rounded(x: Fraction) -> int:
    return floor(x + Fraction(1, 2))


def _positive(**sizes: int) -> None:
    for name, size in sizes.items():
        if size < 1:
            raise InputError(f"{name} must be at least 1")


def _power(base: int, exponent: int) -> int:
    """The power, or a smaller one that is still past every limit."""
    return int(base ** min(exponent, 64))


def _check_error_sets(m: int, hypotheses: int, errors: int) -> None:
    limits.EXAMPLES.check(m)
    limits.HYPOTHESES.check(hypotheses)
    limits.ERRORS.check(errors)


def _error_sets(sets: Iterable[Sequence[int]], m: int) -> ErrorSets:
    """With the names that they would have in an `.hgr` file."""
    errors = [tuple(wrong) for wrong in sets]
    return ErrorSets([*numbered("h", len(errors)), TARGET], numbered("", m), (*errors, ()))


def _binary(names: Sequence[str], rows: NDArray[Any]) -> Table:
    limits.check_table(*rows.shape)
    return Table(names, numbered("x", rows.shape[1]), ("0", "1"), rows.astype(np.uint8))


def _sets(sets: Sequence[tuple[int, ...]], m: int) -> Table:
    rows = np.zeros((len(sets), m), bool)
    for row, members in zip(rows, sets, strict=True):
        row[list(members)] = True
    return _binary(["s" + "_".join(str(e + 1) for e in s) if s else "empty" for s in sets], rows)


def _spelled(words: Iterable[str]) -> Table:
    ordered = sorted(words)
    return _binary([f"b{word}" for word in ordered], np.array(list(map(list, ordered))) == "1")


def _spans(m: int) -> tuple[list[str], NDArray[np.bool_]]:
    """The name of each interval, and the points inside it."""
    ends = np.array(list(combinations_with_replacement(range(m), 2)))
    inside = (ends[:, :1] <= np.arange(m)) & (np.arange(m) <= ends[:, 1:])
    return [f"{low + 1}_{high + 1}" for low, high in ends.tolist()], inside


def _cube(variables: int) -> NDArray[np.bool_]:
    return np.array(list(product((False, True), repeat=variables)), bool)


def _conjunctions(points: NDArray[np.bool_], monotone: bool) -> tuple[list[str], NDArray[np.bool_]]:
    """Each conjunction's name and its value on each point, the empty one first."""
    names, rows = [""], np.ones((1, len(points)), bool)
    for v in reversed(range(points.shape[1])):
        literals = {f"v{v + 1}": points[:, v]}
        if not monotone:
            literals[f"nv{v + 1}"] = ~points[:, v]
        names += [f"{literal}_{rest}" for literal in literals for rest in names]
        rows = np.vstack([rows, *(rows & holds for holds in literals.values())])
    return [name.rstrip("_") or "top" for name in names], rows
