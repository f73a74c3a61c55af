"""When two cells hold the same label. A slip here would silently change TS."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teachcert.reference.errors import InputError
from teachcert.reference.formats import limits
from teachcert.reference.formats.names import quoted

Codes = NDArray[np.integer[Any]]

EMPTY_CELL = "the cell is empty; every label is needed, so write 0 if a blank means no"

_NUMBER = re.compile(r"[-+−]?(\d{1,400}(\.\d{0,400})?|\.\d{1,400})([eE][-+]?\d{1,4})?")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_MISSING = re.compile(r"[-+]?nan|#?n/a|<na>|#(div/0!|value!|ref!|name\?|num!|null!)", re.IGNORECASE)
_MISSING_AMONG_NUMBERS = {"na", "null"}


def is_number(text: str) -> bool:
    """Whether `text` is a decimal number."""
    return _NUMBER.fullmatch(text) is not None


def label_of(text: str) -> str:
    """The one spelling of a label: `1`, `1.0` and `1e0` all give `1`. Nothing is rounded."""
    if not is_number(text):
        return text
    value = Decimal(text.replace("−", "-"))
    if not value:
        return "0"
    digits, e, exponent = format(value, "f" if abs(value.adjusted()) < 30 else "e").partition("e")
    return (digits.rstrip("0").rstrip(".") if "." in digits else digits) + e + exponent


def used(cells: Codes) -> list[int]:
    """The different values in an array of small numbers, in increasing order."""
    seen = np.zeros(cells.max(initial=0) + 1, bool)
    seen[cells] = True
    return seen.nonzero()[0].tolist()


def encode(
    texts: Sequence[str], cells: Codes, place: Callable[[int, int], str]
) -> tuple[list[str], Codes, list[str]]:
    """The labels, a matrix of positions among them, and notes on what looks like a slip.

    `cells` holds positions in `texts`, and `place` says where a row and column stand.
    """
    spellings = used(cells)
    limits.LABELS.check(len(spellings))
    label_at = {at: label_of(texts[at]) for at in spellings}
    numbers = sorted(filter(is_number, set(label_at.values())), key=Decimal)
    words = sorted(set(label_at.values()).difference(numbers))
    code_of = {label: code for code, label in enumerate(numbers + words)}
    recode = np.zeros(len(texts), np.min_scalar_type(len(code_of) - 1))
    recode[spellings] = [code_of[label] for label in label_at.values()]
    codes = np.ascontiguousarray(recode[cells])

    def first(label: str) -> str:
        return place(*divmod(int((codes == code_of[label]).argmax()), codes.shape[1]))

    for word in words:
        if not word:
            raise InputError(f"{first(word)}: {EMPTY_CELL}")
        alone = bool(numbers) and len(words) == 1
        if _MISSING.fullmatch(word) or (alone and word.casefold() in _MISSING_AMONG_NUMBERS):
            raise InputError(f"{first(word)}: {quoted(word)} is a missing value, not a label")
    _refuse_lookalikes(numbers + words, first)
    if any(is_number(word.replace(",", ".")) for word in words):
        for at, label in label_at.items():
            if _THOUSANDS.fullmatch(texts[at]) and label != texts[at]:
                where = place(*divmod(int((cells == at).argmax()), cells.shape[1]))
                raise InputError(
                    f"{where}: beside decimal commas, the point in {quoted(texts[at])} may group "
                    "thousands: write the number without it"
                )

    notes = []
    if numbers and words:
        notes.append(
            f"Labels mix numbers and text: {quoted(words[0])} ({first(words[0])}) "
            "counts as a label of its own."
        )
    for at, label in label_at.items():
        if re.fullmatch(r"0\d+", texts[at]) and len(code_of) < len(spellings):
            notes.append(f"Labels are compared as numbers, so {quoted(texts[at])} is {label}.")
            break
    return numbers + words, codes, notes


def _refuse_lookalikes(labels: Sequence[str], first: Callable[[str], str]) -> None:
    """They may be one label or two, and only the user knows."""
    seen: dict[str, str] = {}
    for label in labels:
        visible = "".join(c for c in label if unicodedata.category(c) != "Cf")
        look = " ".join(visible.casefold().split())
        if is_number(pointed := look.replace(",", ".")):
            look = label_of(pointed)
        if (other := seen.setdefault(look, label)) != label:
            same_letters = label.casefold() == other.casefold()
            cause = "case" if same_letters else "spacing, a decimal comma or an unseen character"
            raise InputError(
                f"the labels {quoted(other)} ({first(other)}) and {quoted(label)} ({first(label)}) "
                f"differ only in {cause}: spell them alike, or clearly apart"
            )
