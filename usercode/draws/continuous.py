"""Continuous draws as ideal real numbers, of which only comparisons reveal anything.

A count that has no largest value waits in the same way, so that `count > 2` has two outcomes.
"""

import operator
import sys
from collections.abc import Callable
from fractions import Fraction
from functools import partialmethod
from math import inf
from typing import Any, NoReturn

import numpy as np
from gmpy2 import mpq, mpz

from teachcert.reference.arithmetic.numbers import fraction
from teachcert.reference.procedures.loop import Loop
from teachcert.usercode.draws.replay import LoggedLoop
from teachcert.usercode.draws.samples import made
from teachcert.usercode.draws.variables import COUNTS, EXPONENTIAL, UNIFORM, Law, Line, Variable

Operation = Callable[..., Any]

_NUMBERS = {bool, int, float, Fraction, mpq, mpz, *(np.dtype(c).type for c in "?bhilqBHILQfd")}
_IN_NUMPY = {float: np.float64, int: np.int64}
_IN_PYTHON = {np.float64: float, np.int64: int}


def standard(loop: LoggedLoop, law: Law) -> Any:
    """A new draw: a stand-in, or in a replay a number."""
    drawn = loop.draw(Variable, law)
    if type(drawn) is not Variable:
        return drawn
    return Real(Line(drawn, law), int if law[0] in COUNTS else float)


def _refuse(loop: Loop, use: str) -> NoReturn:
    loop.refuse(
        f"a continuous draw is {use}. It can be stored, shifted, scaled, rounded and compared, and "
        "a fresh uniform draw can go into np.log or be raised to a power, but nothing else."
    )


class Real:
    """It stands for a number of the type `kind`: the `line`, or given a sign, ±e^line."""

    __slots__ = "_kind", "_line", "_sign"
    __lt__: Operation
    __gt__: Operation

    def __init__(self, line: Line, kind: Any, sign: int = 0) -> None:
        self._line, self._kind, self._sign = line, kind, sign

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        # `Fraction` would convert a float, where it lets any other type compare itself.
        return Real if sys._getframe(1).f_globals.get("__name__") == "fractions" else self._kind

    @property
    def _loop(self) -> Any:
        return self._line.variable.loop

    def _revealed(self, use: str) -> Any:
        """The value of a count. A continuous draw has none to give."""
        line = self._line
        if line.law[0] not in COUNTS:
            _refuse(self._loop, use)
        self._loop.outcomes = 1
        count = Line(line.variable, line.law).floor()
        return self._kind(fraction(line.shift + line.scale * count))

    def _otherwise(self, *others: Any, _name: str, _use: str) -> Any:
        return getattr(self._revealed(_use), f"__{_name}__")(*others)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(self._kind, name):
            raise AttributeError(name)
        if name == "ndim":
            return 0
        return getattr(self._revealed(f"used in `{name}`"), name)

    def __copy__(self, *_: Any) -> "Real":
        return self

    __deepcopy__ = __pos__ = __copy__

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        return _applied(self._loop, ufunc, method, inputs, options)

    def __neg__(self) -> Any:
        return Real(self._line, self._kind, -self._sign) if self._sign else self * -1

    def __rsub__(self, other: Any) -> Any:
        return (-self)._linear(other, operator.add)

    def __floordiv__(self, other: Any) -> Any:
        if type(other) in (np.ndarray, Reals):
            return NotImplemented
        return type(_example(self) // _example(other))((self / other).__floor__())

    def __floor__(self) -> int:
        if self._sign or self._line.law[0] in COUNTS:
            return int(self._revealed("rounded after a power") // 1)
        self._loop.begin_comparison()
        return self._line.floor()

    def __ceil__(self) -> int:
        return -int((-self).__floor__())

    def __int__(self) -> int:
        return self.__ceil__() if self < 0 else self.__floor__()

    __trunc__ = __int__

    def __round__(self, digits: Any = None) -> Any:
        if digits is not None or self._line.law[0] in COUNTS:
            return round(self._revealed("rounded to digits"), digits)
        return (self + 0.5).__floor__()

    def __bool__(self) -> bool:
        return bool(self._compared(0, operator.ne))

    def __pow__(self, other: Any) -> Any:
        if type(other) in (np.ndarray, Reals):
            return NotImplemented
        if self._line.law != UNIFORM or type(other) is Real or not self._exact(other) > 0:
            return self._revealed("raised to a power") ** other
        kind, line = type(_example(self) * other), self._log()._line
        return kind(0) if other == inf else Real(line.times(self._exact(other)), kind, sign=1)

    def _log(self) -> Any:
        line, (name, flipped) = self._line, self._line.law
        if line.law == UNIFORM and (line.scale, line.shift) in ((1, 0), (-1, 1)):
            law, scale = (EXPONENTIAL[0], bool(line.shift)), -1
        elif name == EXPONENTIAL[0] and (line.scale, line.shift, self._sign) == (1, 0, 0):
            law, scale = ("logarithm", flipped), 1
        else:
            return np.log(self._revealed("put into a logarithm or a power once it is scaled"))
        return Real(Line(line.variable, law, mpq(scale)), self._kind)

    def _linear(self, other: Any, operation: Operation) -> Any:
        if type(other) in (np.ndarray, Reals, list, tuple):
            return NotImplemented  # an array takes over, and a list asks for an index
        line, adds = self._line, operation in (operator.add, operator.sub)
        if type(other) is Real and not (adds and self._is_like(other) and not other._sign):
            return operation(self._revealed("added to another, or scaled by another"), other)
        if self._sign:
            _refuse(self._loop, "shifted or scaled after a power")
        if type(other) is Real:
            scale, shift = other._line.scale, other._line.shift
        elif abs(number := self._exact(other)) == inf or not (adds or number):
            divides = not adds and (number or operation is operator.truediv)
            side = int(self > 0) - int(self < 0) if divides else 1
            return operation(self._kind(side), other)
        else:
            scale, shift = 0 if adds else number, number
        kind = type(operation(_example(self), _example(other)))
        scale, shift = operation(line.scale, scale), operation(line.shift, shift)
        if not scale:
            return kind(fraction(shift))
        return Real(Line(line.variable, line.law, scale, shift), kind)

    __add__ = __radd__ = partialmethod(_linear, operation=operator.add)
    __mul__ = __rmul__ = partialmethod(_linear, operation=operator.mul)
    __sub__ = partialmethod(_linear, operation=operator.sub)
    __truediv__ = partialmethod(_linear, operation=operator.truediv)

    def _compared(self, other: Any, relation: Operation) -> Any:
        equality = relation in (operator.eq, operator.ne)
        if type(other) not in _NUMBERS and (
            type(other) in (np.ndarray, Reals)
            or _compares_by_label(other)
            or (equality and (other is None or type(other) is str))
        ):
            return NotImplemented
        self._loop.begin_comparison()
        if type(other) is not Real:
            answer = self._against(self._exact(other), relation)
        elif self._sign != other._sign:
            _refuse(self._loop, "compared with a power of one")
        else:
            mine, theirs = (x._line.times(x._sign or 1) for x in (self, other))
            if self._is_like(other):
                answer = relation(Real(mine, float) - Real(theirs, float), 0)
            elif mine.law[0] in COUNTS:
                answer = relation(self._revealed(""), other)
            elif theirs.law[0] in COUNTS:
                answer = relation(self, other._revealed(""))
            elif equality:
                answer = relation is operator.ne  # equality has probability 0
            else:
                answer = relation(0, 1) == mine.precedes(theirs, relation(1, 0))
        return type(relation(_example(self), _example(other)))(answer)

    def _against(self, x: Any, relation: Operation) -> Any:
        line, is_count = self._line, self._line.law[0] in COUNTS
        if self._sign and 0 < self._sign * x < 1:
            _refuse(self._loop, "raised to a power, and then compared with a number")
        if self._sign or abs(x) == inf:
            return relation(self._sign / 2, x)
        if relation in (operator.eq, operator.ne):
            equal = is_count and not line.is_below(x) and not line.times(-1).is_below(-x)
            return equal == (relation is operator.eq)
        if is_count and relation in (operator.gt, operator.le):
            return line.times(-1).is_below(-x) == relation(1, 0)
        return line.is_below(x) == relation(0, 1)

    def _is_like(self, other: "Real") -> bool:
        same = self._line.variable.itself() is other._line.variable.itself()
        if same and self._line.law != other._line.law:
            _refuse(self._loop, "combined with its own logarithm")
        return same

    def _exact(self, other: Any) -> Any:
        """A number at its exact value, or an infinity."""
        if type(other) not in _NUMBERS:
            _refuse(self._loop, f"combined with a {type(other).__name__}")
        if other != other:  # NumPy sorts objects by comparing them, and floats otherwise
            _refuse(self._loop, "combined with a NaN")
        other = other.item() if isinstance(other, np.generic) else other
        return other if abs(other) == inf else mpq(other)


_OTHERWISE = {
    "turned into a float, as in math.log or an array of floats": "float",
    "used as an index or a key, or stored in a set": "index hash",
    "turned into text, or pickled": "str repr format reduce_ex",
    "used in arithmetic that is not linear": "abs mod rmod rpow rtruediv rfloordiv",
}
for _use, _names in _OTHERWISE.items():
    for _name in _names.split():
        setattr(Real, f"__{_name}__", partialmethod(Real._otherwise, _name=_name, _use=_use))


def _example(value: Any) -> Any:
    """A number of the type that a value has, or stands for."""
    return (value._kind if type(value) is Real else type(value))(1)


def _compares_by_label(value: Any) -> bool:
    """Such an operand is left to make the comparison, which it does on the bare array it holds."""
    homes = [("pandas", "Series"), ("pandas", "DataFrame")]
    homes += [("numpy.ma", "MaskedArray"), ("numpy.ma.core", "MaskedConstant")]
    return any(type(value) is getattr(sys.modules.get(home), name, None) for home, name in homes)


def converted(item: Any, kind: Any) -> Any:
    return Real(item._line, kind, item._sign) if type(item) is Real else kind(item)


_RELATIONS = {
    **{np.less: operator.lt, np.less_equal: operator.le, np.equal: operator.eq},
    **{np.greater: operator.gt, np.greater_equal: operator.ge, np.not_equal: operator.ne},
}
_UFUNCS: dict[Any, Operation] = {
    **_RELATIONS,
    **{np.add: operator.add, np.subtract: operator.sub, np.negative: operator.neg},
    **{np.multiply: operator.mul, np.true_divide: operator.truediv, np.positive: operator.pos},
    **{np.floor_divide: operator.floordiv, np.power: operator.pow, np.minimum: min},
    **{np.maximum: max, np.log: Real._log, np.log1p: lambda x: np.log(1 + x)},
    **{np.floor: lambda x: x // 1, np.ceil: lambda x: -(-x // 1), np.sqrt: lambda x: x**0.5},
}
_FUNCTIONS = {
    *(np.where, np.take, np.delete, np.append, np.concatenate, np.stack, np.copy, np.flip),
    *(np.reshape, np.ravel, np.transpose, np.shape, np.size, np.ndim, np.searchsorted),
    *(np.sort, np.argsort, np.lexsort, np.argmin, np.argmax, np.min, np.max, np.squeeze),
    *(np.nonzero, np.flatnonzero, np.count_nonzero),
}
"""They only move elements about or compare them, so they treat objects as they treat floats."""
_LIKE = {np.zeros_like, np.ones_like, np.full_like, np.empty_like}


class Reals(np.ndarray[Any, Any]):
    """An array of objects that stands for one of numbers of the type `kind`."""

    loop: Any
    kind: Any

    def __array_finalize__(self, source: Any) -> None:
        if isinstance(source, Reals):
            self.loop, self.kind = source.loop, source.kind

    def __deepcopy__(self, _: Any) -> "Reals":
        return self.copy()

    def __setitem__(self, key: Any, value: Any) -> None:
        stored = _stored(self.loop, np.array(_bare(self.loop, value), object), self.kind)
        super().__setitem__(key, stored if stored.ndim else stored[()])

    def fill(self, value: Any) -> None:
        self[...] = value

    def sort(self, *arguments: Any, **options: Any) -> None:
        self[...] = np.sort(self, *arguments, **options)

    def item(self, *place: Any) -> Any:
        return converted(super().item(*place), _IN_PYTHON.get(self.kind, float))

    def tolist(self) -> Any:
        kind = _IN_PYTHON.get(self.kind, float)
        return _stored(self.loop, np.array(self), kind).tolist()

    def _method(self, *arguments: Any, _name: str, **options: Any) -> Any:
        if _name not in _METHODS:
            _refuse(self.loop, f"used in `{_name}`")
        method = getattr(np.asarray(self), _name)
        return reals(self.loop, method(*_bare(self.loop, arguments), **options))

    def _compared(self, other: Any, ufunc: Any) -> Any:
        return NotImplemented if _compares_by_label(other) else ufunc(self, other)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        return _applied(self.loop, ufunc, method, inputs, options)

    def __array_function__(self, function: Any, _: Any, arguments: Any, options: Any) -> Any:
        if function in _LIKE and arguments:
            return function(np.empty(self.shape, self.kind), *arguments[1:], **options)
        if function not in _FUNCTIONS:
            _refuse(self.loop, f"used in `{function.__name__}`")
        if function is np.sort and self.ndim == 1 and {*map(type, self)} == {Real}:
            first, *others = (x._line for x in self)
            if not any(x._sign for x in self) and (lines := first.sort(others)):
                return reals(self.loop, np.fromiter((Real(x, self.kind) for x in lines), object))
        options = {name: _bare(self.loop, value) for name, value in options.items()}
        return reals(self.loop, function(*_bare(self.loop, arguments), **options))


_METHODS = {"astype", *(function.__name__ for function in _FUNCTIONS)}
for _name, _method in vars(np.ndarray).items():
    if callable(_method) and _name[0] != "_" and _name not in {*vars(Reals), "copy", "flatten"}:
        setattr(Reals, _name, partialmethod(Reals._method, _name=_name))
del Reals.view  # which makes no new elements
for _ufunc, _op in _RELATIONS.items():
    setattr(Real, f"__{_op.__name__}__", partialmethod(Real._compared, relation=_op))
    setattr(Reals, f"__{_op.__name__}__", partialmethod(Reals._compared, ufunc=_ufunc))


def reals(loop: Any, result: Any) -> Any:
    """An array of objects as `Reals`, or as numbers if it holds no draw. All else as it is."""
    if type(result) is not np.ndarray or result.dtype != object:
        return result
    kinds = {_IN_NUMPY.get(x._kind, x._kind) for x in result.flat if type(x) is Real}
    if not kinds:
        return np.array([*result.flat]).reshape(result.shape)
    floats = any(type(x) in (float, np.float64) for x in result.flat)
    kind = np.int64 if kinds == {np.int64} and not floats else np.float64
    guarded = _stored(loop, result, kind).view(Reals)
    guarded.loop, guarded.kind = loop, kind
    return guarded


def _stored(loop: Any, array: Any, kind: Any) -> Any:
    """The array, with each element made the `kind` of number that NumPy would keep."""
    for place, item in enumerate(array.flat):
        if type(item) is not Real and (type(item) not in _NUMBERS or item != item):
            loop.refuse(f"an array of continuous draws cannot hold {item!r}. Mask it with np.inf.")
        cut_off = kind is np.int64 and type(item) is Real and item._kind not in (int, np.int64)
        array.flat[place] = converted(int(item) if cut_off else item, kind)
    return array


def _bare(loop: Any, value: Any) -> Any:
    """An operand of NumPy's, with plain arrays of objects for draws. Its type must be listed."""
    if type(value) in (list, tuple):
        return type(value)(_bare(loop, item) for item in value)
    if type(value) is Real:
        box = np.empty((), object)
        box[()] = converted(value, _IN_NUMPY.get(value._kind, value._kind))
        return box
    if type(value := made(value)) is Reals:
        return np.asarray(value)
    plain = type(value) in (np.ndarray, range, slice, str, type, type(None), *_NUMBERS)
    if not (plain or isinstance(value, np.dtype)):
        _refuse(loop, f"combined with a {type(value).__name__}")
    return value


def _applied(loop: Any, ufunc: Any, method: str, inputs: Any, options: Any) -> Any:
    out = options.pop("out", ())
    if ufunc not in _UFUNCS or method not in ("__call__", "outer") or options:
        _refuse(loop, f"used in `{ufunc.__name__}`")
    if any(type(array) is not Reals for array in out):
        _refuse(loop, "put into an array of floats")

    def one(*items: Any) -> Any:
        return (_UFUNCS[ufunc] if Real in map(type, items) else ufunc)(*items)

    loop.begin_comparison()
    before, loop.elementwise = loop.elementwise, True
    try:
        result = getattr(np.frompyfunc(one, ufunc.nin, 1), method)(*_bare(loop, inputs))
    finally:
        loop.elementwise = before
    if out:
        out[0][...] = result
        return out[0]
    is_test = ufunc in _RELATIONS and type(result) is np.ndarray
    return result.astype(bool) if is_test else reals(loop, result)
