"""The result of comparing a draw that may stand for Python's float or for NumPy's."""

import operator
from collections.abc import Callable
from functools import partialmethod
from numbers import Number
from typing import Any, NoReturn

import numpy as np

from teachcert.reference.procedures.loop import Loop


class Truth:
    """Python's bool or NumPy's. It does only what both do alike: `~` and a sum of two differ."""

    __slots__ = "_loop", "_value"

    def __init__(self, loop: Loop, value: bool) -> None:
        self._loop, self._value = loop, value

    def __bool__(self) -> bool:
        return self._value

    def __int__(self) -> int:
        return int(self._value)

    def __float__(self) -> float:
        return float(self._value)

    def _joined(self, other: Any, operation: Callable[[Any, Any], Any]) -> Any:
        truth = isinstance(other, Truth | bool | np.bool_)
        if truth and operation not in (operator.add, operator.mul):
            return Truth(self._loop, operation(self._value, bool(other)))
        if truth or not isinstance(other, Number):
            self._refuse()
        return operation(self._value, other)

    def _refuse(self, *_: Any) -> NoReturn:
        self._loop.refuse(
            "a continuous draw has been put into an array, so its comparison may be Python's bool "
            "or NumPy's, which differ in this use. Write bool(…) around the comparison."
        )

    __invert__ = __index__ = __hash__ = __sub__ = __rsub__ = __repr__ = _refuse


for _name in "and", "or", "xor", "add", "mul", "eq", "ne":
    _method = partialmethod(Truth._joined, operation=getattr(operator, f"__{_name}__"))
    setattr(Truth, f"__{_name}__", _method)
    setattr(Truth, f"__r{_name}__", _method)
