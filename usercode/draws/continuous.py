"""Continuous draws as ideal real numbers, of which only comparisons reveal anything."""

import operator
import sys
from collections.abc import Callable
from functools import partial, partialmethod
from math import inf, isfinite, isnan
from numbers import Number
from typing import Any, NoReturn

import numpy as np
from gmpy2 import mpq

from teachcert.reference.arithmetic.numbers import fraction, is_exact
from teachcert.reference.procedures.loop import Loop
from teachcert.usercode.draws.truths import Truth
from teachcert.usercode.draws.variables import Variable

ALLOWED = "It can be stored, shifted, scaled and compared with numbers, and nothing else"


class Real:
    """shift + scale·variable, with scale ≠ 0. It stands for a float, or for NumPy's if `numpy`.

    That is None once it is in an array: the same object then stands for both.
    """

    __slots__ = "_numpy", "_scale", "_shift", "_variable"

    def __init__(self, variable: Variable, scale: Any, shift: Any, numpy: bool | None) -> None:
        self._variable, self._scale, self._shift, self._numpy = variable, scale, shift, numpy

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        # `Fraction` would convert a float, where it lets any other type compare itself.
        if sys._getframe(1).f_globals.get("__name__") == "fractions":
            return Real
        return float if self._numpy is False else np.float64

    def refuse(self, *_: Any, use: str) -> NoReturn:
        self._variable.loop.refuse(f"a continuous draw is {use}. {ALLOWED}.")

    def __getattr__(self, name: str) -> NoReturn:
        if name == "__array_struct__":  # NumPy is putting it into an array
            self._numpy = None
        if name.startswith("_"):
            raise AttributeError(name)
        self.refuse(use=f"used in `{name}`")

    def __copy__(self, *_: Any) -> "Real":
        return self

    __deepcopy__ = __pos__ = __copy__

    def __neg__(self) -> Any:
        return self * -1

    def __sub__(self, other: Any) -> Any:
        return self._plus(other, -1)

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __add__(self, other: Any) -> Any:
        return self._plus(other, 1)

    def __mul__(self, other: Any) -> Any:
        return self._times(other, operator.mul)

    def __truediv__(self, other: Any) -> Any:
        return self._times(other, operator.truediv)

    __radd__, __rmul__ = __add__, __mul__

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        return _applied(self._variable.loop, ufunc, method, inputs, options)

    def _plus(self, other: Any, sign: int) -> Any:
        if _is_array(other):
            return (np.add if sign > 0 else np.subtract)(self, other)
        if type(other) is Real:
            if other._variable is not self._variable:
                self.refuse(use="added to another, or taken from one")
            scale, shift = other._scale, other._shift
        elif (number := self._number(other)) is None:
            return sign * other
        else:
            scale, shift = 0, number
        return self._with(other, self._scale + sign * scale, self._shift + sign * shift)

    def _times(self, other: Any, operation: Callable[[Any, Any], Any]) -> Any:
        if _is_array(other):
            return operation(_boxed(self._variable.loop, self), other)
        factor = None if type(other) is Real else self._number(other)
        if factor is None or (operation is operator.truediv and not factor):
            self.refuse(use="scaled by another, or by a number that is not finite")
        return self._with(other, operation(self._scale, factor), operation(self._shift, factor))

    def _with(self, other: Any, scale: Any, shift: Any) -> Any:
        numpy = self._is_numpy_with(other)
        if scale:
            return Real(self._variable, scale, shift, numpy)
        return _as_float(fraction(shift), numpy)

    def _is_numpy_with(self, other: Any) -> bool | None:
        both = self._numpy, other._numpy if type(other) is Real else isinstance(other, np.generic)
        return True in both or (None if None in both else False)

    def _compared(self, other: Any, relation: Callable[[Any, Any], Any]) -> Any:
        if _is_array(other):
            return relation(_boxed(self._variable.loop, self), other)
        if relation in (operator.eq, operator.ne) and (other is None or type(other) is str):
            return NotImplemented
        if type(other) is Real and other._variable is self._variable:
            answer = relation(self - other, 0)
        elif type(other) is not Real and self._number(other) is None:
            answer = relation(0.0, other)
        elif relation in (operator.eq, operator.ne):
            answer = relation is operator.ne  # equality has probability 0
        else:
            answer = relation(0, 1) == self._is_below(other)
        if (numpy := self._is_numpy_with(other)) is None:
            return Truth(self._variable.loop, bool(answer))
        return (np.bool_ if numpy else bool)(answer)

    def _is_below(self, other: Any) -> bool:
        if type(other) is not Real:
            if not self._variable.loop.elementwise:
                self._variable.loop.outcomes = 1
            below = self._variable.is_below((self._number(other) - self._shift) / self._scale)
            return below == bool(self._scale > 0)
        (low, high), (other_low, other_high) = self._range(), other._range()
        if low < other_high and other_low < high:
            self._variable.loop.refuse(
                "two continuous draws are compared with each other, which cannot be followed "
                "exactly. For a random order, use rng.permutation, rng.shuffle or rng.choice."
            )
        return bool(high <= other_low)

    def _range(self) -> list[Any]:
        ends = self._variable.low, self._variable.high
        far = inf if self._scale > 0 else -inf
        return sorted(far if x is inf else self._shift + self._scale * x for x in ends)

    def _number(self, other: Any) -> Any:
        """The exact value of a number, or None for an infinity."""
        if isinstance(other, np.generic):
            other = other.item()
        if isinstance(other, float):
            if isnan(other):  # NumPy sorts objects by comparing them, and floats otherwise
                self.refuse(use="combined with a NaN")
            return mpq(other) if isfinite(other) else None
        if not is_exact(other):
            self.refuse(use=f"combined with a {type(other).__name__}")
        return mpq(int(other.numerator), int(other.denominator))


_COMPARISONS = "lt", "le", "gt", "ge", "eq", "ne"
_REFUSED = {
    "turned into a float, as in math.log or an array of floats": "float complex",
    "turned into an integer": "int index round floor ceil trunc floordiv rfloordiv",
    "turned into text": "str repr format",
    "used as a truth value": "bool",
    "used as a key or stored in a set": "hash",
    "pickled": "reduce reduce_ex",
    "used in arithmetic that is not linear": "abs pow rpow mod rmod divmod rdivmod rtruediv",
}
for _name in _COMPARISONS:
    setattr(Real, f"__{_name}__", partialmethod(Real._compared, relation=getattr(operator, _name)))
for _use, _names in _REFUSED.items():
    for _name in _names.split():
        setattr(Real, f"__{_name}__", partialmethod(Real.refuse, use=_use))

_COMPARING = np.less, np.less_equal, np.greater, np.greater_equal, np.equal, np.not_equal
_UFUNCS = {*_COMPARING, np.add, np.subtract, np.multiply, np.true_divide, np.negative, np.positive}
_FUNCTIONS = {
    *(np.where, np.take, np.delete, np.append, np.concatenate, np.stack, np.copy, np.flip),
    *(np.reshape, np.ravel, np.transpose, np.shape, np.size, np.ndim, np.searchsorted),
    *(np.sort, np.argsort, np.argmin, np.argmax),
}
"""They only move elements about or compare them, so they treat objects as they treat floats."""
_JOINING = {np.where, np.append, np.concatenate, np.stack}
_LIKE = {np.zeros_like, np.ones_like, np.full_like, np.empty_like}


class Reals(np.ndarray[Any, Any]):
    """An array of objects that stands for one of floats, and refuses where the two could differ."""

    loop: Loop

    def __array_finalize__(self, source: Any) -> None:
        if isinstance(source, Reals):
            self.loop = source.loop

    def __deepcopy__(self, _: Any) -> "Reals":
        return self.copy()

    def __getitem__(self, key: Any) -> Any:
        item = super().__getitem__(key)
        return item if type(item) is Reals else _as_float(item, numpy=True)

    def __setitem__(self, key: Any, value: Any) -> None:
        items = _boxed(self.loop, value) if type(value) is Real else value
        stored = _as_stored(self.loop, np.array(items, object), not self.loop.made_objects)
        super().__setitem__(key, stored if stored.ndim else stored[()])

    def fill(self, value: Any) -> None:
        self[...] = value

    def item(self, *place: Any) -> Any:
        return _as_float(super().item(*place), numpy=False)

    def _unsupported(self, *_: Any, _name: str, **__: Any) -> NoReturn:
        self.loop.refuse(f"a continuous draw is used in `{_name}`. {ALLOWED}.")

    def tolist(self) -> Any:
        return np.frompyfunc(partial(_as_float, numpy=False), 1, 1)(np.asarray(self)).tolist()

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        return _applied(self.loop, ufunc, method, inputs, options)

    def __array_function__(self, function: Any, _: Any, arguments: Any, options: Any) -> Any:
        if function in _LIKE and arguments:
            return function(np.empty(self.shape), *arguments[1:], **options)
        if function not in _FUNCTIONS:
            self.loop.refuse(f"a continuous draw is used in `{function.__name__}`. {ALLOWED}.")
        self.loop.made_objects |= function in _JOINING and not all(map(_is_floats, arguments))
        result = super().__array_function__(function, (np.ndarray,), arguments, options)
        return reals(self.loop, result)


_METHODS = {"copy", "flatten", "squeeze", "view", *(f.__name__ for f in _FUNCTIONS), *vars(Reals)}
for _name, _method in vars(np.ndarray).items():
    if callable(_method) and _name[0] != "_" and _name not in _METHODS:
        setattr(Reals, _name, partialmethod(Reals._unsupported, _name=_name))


def _as_stored(loop: Loop, array: Any, surely_floats: bool = False) -> Any:
    """The array, with each number in it made the float that NumPy would keep.

    An array of floats rounds a Fraction, and one that a Fraction has gone into keeps it exact.
    """
    items = array.flat
    for place, item in enumerate(array.flat):
        if type(item) is Real:
            if item._numpy is not None:
                items[place] = _as_float(item, numpy=None)
        elif not (isinstance(item, Number | np.bool_) and item == item):
            loop.refuse(f"an array of continuous draws cannot hold {item!r}. Mask it with np.inf.")
        elif not (surely_floats or isinstance(item, int | float | np.generic)):
            loop.refuse(f"an array of continuous draws may round {item!r} or not: write float(…).")
        else:
            items[place] = float(item)  # type: ignore[arg-type]
    return array


def reals(loop: Loop, result: Any) -> Any:
    """`result`, guarded if it is an array of objects."""
    if type(result) is Real:
        return _as_float(result, numpy=True)
    if isinstance(result, np.ndarray) and result.dtype == object:
        _as_stored(loop, np.asarray(result))
        result = result.view(Reals)
        result.loop = loop
    return result


def _is_floats(value: Any) -> bool:
    """Whether it can join an array of floats and leave it one."""
    if isinstance(value, list | tuple):
        return all(map(_is_floats, value))
    return type(value) in (Real, Reals) or np.asarray(value).dtype != object


def _is_array(value: object) -> bool:
    return isinstance(value, np.ndarray)


def _as_float(item: Any, numpy: bool | None) -> Any:
    if type(item) is Real:
        return Real(item._variable, item._scale, item._shift, numpy)
    return float(item) if numpy is False else np.float64(item)


def _boxed(loop: Loop, value: Real) -> Any:
    box = np.empty((), object)
    box[()] = _as_float(value, numpy=None)
    return reals(loop, box)


def _applied(loop: Loop, ufunc: Any, method: str, inputs: Any, options: Any) -> Any:
    out = options.get("out", ())
    if ufunc not in _UFUNCS or method not in ("__call__", "outer") or {*options} - {"out"}:
        loop.refuse(f"a continuous draw is used in `{ufunc.__name__}`. {ALLOWED}.")
    if any(type(array) is not Reals for array in out):
        loop.refuse(f"a continuous draw is put into an array of floats. {ALLOWED}.")
    plain = [np.asarray(_boxed(loop, x) if type(x) is Real else x) for x in inputs]
    loop.made_objects |= ufunc not in _COMPARING and not all(map(_is_floats, inputs))
    loop.outcomes, loop.elementwise = 1, True
    try:
        result = getattr(ufunc, method)(*plain, **({"out": np.asarray(out[0])} if out else {}))
    finally:
        loop.elementwise = False
    guarded = reals(loop, result)
    return out[0] if out else guarded
