"""Dataclasses to and from the JSON files that users keep. A rational is the text `p/q`."""

import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from math import isfinite
from typing import Any, TypeVar, cast

import gmpy2
import msgspec
import numpy as np

from teachcert.checks.learner_models import is_model_name
from teachcert.checks.paper.catalog import TEACHERS
from teachcert.checks.question import Question, name_of
from teachcert.reference import InputError
from teachcert.reference.arithmetic.numbers import exact_text, fraction
from teachcert.reference.formats.files import naming, read_bytes
from teachcert.reference.formats.limits import Limit
from teachcert.reference.learners import LEARNERS
from teachcert.reference.models import Custom, LearnerModel
from teachcert.usercode.loading import is_file_reference

Value = TypeVar("Value")
AnyPath = str | os.PathLike[str]

BYTES = Limit(200_000_000, "bytes")


@dataclass(frozen=True)
class _Ratio:
    ratio: Fraction


Parameter = bool | int | float | str | _Ratio


def stored_parameter(name: str, value: object) -> Parameter:
    if isinstance(value, np.integer):
        value = int(value)
    if type(value) is float and isfinite(value):  # JSON keeps its point, and every digit
        return value
    if type(value) in (bool, str) or (type(value) is int and value.bit_length() < 10_000):
        return cast(Parameter, value)
    if type(value) not in (int, Fraction, gmpy2.mpz, gmpy2.mpq):
        raise InputError(f"the parameter {name} cannot be stored: it is no number or text")
    return _Ratio(fraction(value))


def parameter_from(stored: Parameter) -> Any:
    return stored.ratio if isinstance(stored, _Ratio) else stored


def stored_name(code: object) -> str:
    """Ours in lower case. That of a user's object is one that none of ours could have."""
    if isinstance(code, str):
        return code if is_file_reference(code) and not is_model_name(code) else code.lower()
    if isinstance(code, LearnerModel) and not isinstance(code, Custom):
        return str(code)
    ours = {name: entry.maker for name, entry in TEACHERS.items()} | dict(LEARNERS)
    return next((name for name in ours if ours[name] is code), f"<{name_of(code)}>")


def stored_question(question: Question) -> dict[str, Any]:
    """Its code by name, its parameters, and those of its claims that are text."""
    roles = "teacher", "claims_of", "like", "model", "learner"
    code = {role: getattr(question, role) for role in roles}
    return {
        **{role: None if one is None else stored_name(one) for role, one in code.items()},
        "parameters": {name: stored_parameter(name, x) for name, x in question.parameters.items()},
        "claims": [claim for claim in question.claims if isinstance(claim, str)],
    }


def named_again(stored: Any, path: AnyPath, **given: Any) -> dict[str, Any]:
    """The teacher and the other code of a stored question: what is `given`, or else ours.

    A teacher that takes the place of a reference teacher is held to that one's claims.
    """
    known: dict[str, Callable[[str], bool]] = {
        **dict.fromkeys(["teacher", "claims_of", "like"], TEACHERS.__contains__),
        "model": is_model_name,
        "learner": LEARNERS.__contains__,
    }
    code = {role: given[role] or getattr(stored, role) for role in known}
    for role, name in code.items():
        if not (given[role] or name is None or (name == name.lower() and known[role](name))):
            option = role.replace("_", "-")
            raise InputError(
                f"{path} was made with --{option} {' '.join(name[:200].split())}. A stored file "
                f"never chooses code to run: name it with --{option} FILE.py:NAME."
            )
    if not code["claims_of"] and stored.teacher.lower() in TEACHERS:
        code["claims_of"] = stored.teacher.lower()
    return code


def plain(value: object) -> Any:
    """`value` as dicts, lists, text and integers."""
    return msgspec.to_builtins(value, enc_hook=exact_text)


def typed(data: object, kind: type[Value], path: AnyPath) -> Value:
    """The inverse of `plain`, with every type checked."""
    try:
        return msgspec.convert(data, kind, dec_hook=lambda _, text: rational(text))
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(f"{path} is damaged: {error}") from error


def rational(text: object) -> Fraction:
    if not isinstance(text, str) or not re.fullmatch(r"-?[0-9]+/[1-9][0-9]*", text):
        raise ValueError("expected a rational such as 1/4")
    return fraction(gmpy2.mpq(text))


def read_document(path: AnyPath, format_name: str, version: int) -> dict[str, Any]:
    """A JSON object that names this format, in a version up to this one."""
    with naming(path):
        content = read_bytes(os.fspath(path), BYTES)
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a {format_name} file, nor JSON: {error}") from error
    if not isinstance(document, dict) or document.get("format") != format_name:
        raise InputError(f"{path} is not a {format_name} file")
    if document.get("version") not in range(1, version + 1):
        raise InputError(f"{path} is not of version {version}: a later teachcert may read it")
    return document
