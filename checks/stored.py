"""Dataclasses to and from the JSON files that users keep. A rational is the text `p/q`."""

import json
import os
import re
from fractions import Fraction
from typing import Any, TypeVar

import gmpy2
import msgspec

from teachcert.reference import InputError
from teachcert.reference.arithmetic.numbers import exact_text, fraction
from teachcert.reference.formats.files import read_bytes
from teachcert.reference.formats.limits import Limit

Value = TypeVar("Value")
AnyPath = str | os.PathLike[str]

BYTES = Limit(200_000_000, "bytes")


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
    try:
        content = read_bytes(os.fspath(path), BYTES)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a {format_name} file, nor JSON: {error}") from error
    if not isinstance(document, dict) or document.get("format") != format_name:
        raise InputError(f"{path} is not a {format_name} file")
    if document.get("version") not in range(1, version + 1):
        raise InputError(f"{path} is not of version {version}: a later teachcert may read it")
    return document
