"""The settings by which libraries compute. They belong to the process, and so outlive a lesson."""

import decimal
from operator import attrgetter
from typing import Any

import gmpy2
import numpy as np

Settings = dict[str, Any]

SETTERS = frozenset({"seterr", "seterrcall", "setcontext", "set_context"})
"""In a procedure they act on a context of its own, where no comparison would see them."""

_DECIMAL = "prec", "rounding", "Emin", "Emax", "clamp"
_GMP = "precision", "round", "emin", "emax", "subnormalize", "rational_division", "trap_divzero"
_of_decimal, _of_gmp = attrgetter(*_DECIMAL), attrgetter(*_GMP)


def settings() -> Settings:
    """Each is under the name by which a user knows it."""
    context = decimal.getcontext()
    return {
        "decimal.getcontext()": (_of_decimal(context), context.traps.copy()),
        "gmpy2.get_context()": _of_gmp(gmpy2.get_context()),
        "np.geterr()": np.geterr(),
    }


def put_in_force(wanted: Settings) -> None:
    (decimals, traps), gmp, errors = wanted.values()
    for name, value in [*zip(_DECIMAL, decimals, strict=True), ("traps", traps)]:
        setattr(decimal.getcontext(), name, value)
    for name, value in zip(_GMP, gmp, strict=True):
        setattr(gmpy2.get_context(), name, value)
    np.seterr(**errors)
