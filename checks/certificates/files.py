"""The two formats, for `check` and for `sweep`. Reading one runs no code, and believes nothing."""

import json
from collections.abc import Mapping, Sequence
from hashlib import sha256
from math import inf
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

import msgspec

from teachcert.checks.stored import AnyPath, Parameter, rational
from teachcert.exact.certificate import (
    OF_A_CHECK,
    OF_A_SWEEP,
    OF_OPTIMA,
    check_size,
    read_certificate,
)
from teachcert.exact.kernel import Fact, Numbers, Proof, ProofRejected
from teachcert.exact.terms.game import SymmetryUse
from teachcert.exact.terms.quantities import Peak, Tail
from teachcert.reference import InputError, Task
from teachcert.reference.arithmetic.numbers import exact_text
from teachcert.reference.formats.output import write_text

VERSION = 1
MAX_HEX_DIGITS = 1 << 18
"""Dividing longer numbers would take so long that no time limit could be kept."""

Hex = Annotated[str, msgspec.Meta(pattern=r"\A0x[0-9a-f]+\Z", max_length=MAX_HEX_DIGITS)]
Count = Annotated[int, msgspec.Meta(ge=0, lt=1 << 53)]
WayName = Literal["local", "value", "history", "reloaded"]


class _Part(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class StoredNumbers(_Part, frozen=True):
    scale: Count | Hex
    values: list[Count | Hex | None]
    """None is infinity."""
    ranks: list[Count] = []

    @staticmethod
    def of(numbers: Numbers) -> "StoredNumbers":
        values, scale, ranks = numbers
        stored = [None if value == inf else _stored(value) for value in values]
        return StoredNumbers(_stored(scale), stored, list(ranks))

    def numbers(self) -> Numbers:
        values = [inf if value is None else _integer(value) for value in self.values]
        return Numbers(values, _integer(self.scale), self.ranks)


class GameProof(_Part, frozen=True):
    """A `Proof` for the kernel."""

    positions: Count
    order: list[Count]
    facts: dict[str, StoredNumbers]

    @property
    def size(self) -> int:
        return self.positions + 1

    def numbers(self, fact: Fact) -> Numbers:
        if (name := name_of_fact(fact)) not in self.facts:
            raise ProofRejected(f"it has no numbers for {name}")
        return self.facts[name].numbers()


class StoredOptimum(_Part, frozen=True):
    examples: list[Count]
    proofs: list[Any] | None
    """None if the lower bound is a solver's word."""


class Submission(NamedTuple):
    """All that is put before the verifier for one class and target."""

    digest: str
    ways: Mapping[str, WayName]
    game: Proof
    like: Proof | None
    optima: Mapping[str, StoredOptimum]


class ClassProof(_Part, frozen=True):
    digest: str
    ways: dict[str, WayName]
    game: GameProof
    like: GameProof | None = None
    optima: dict[str, StoredOptimum] = {}

    def submission(self) -> Submission:
        return Submission(self.digest, self.ways, self.game, self.like, self.optima)


class Asked(_Part, frozen=True):
    """Code is only named: a file that is mentioned here is never opened."""

    teacher: str
    parameters: dict[str, Parameter]
    claims: list[str]
    claims_of: str | None
    like: str | None
    model: str | None
    learner: str | None
    symmetry: SymmetryUse
    without_target: bool


class _Certificate(_Part, frozen=True):
    format: str
    version: int
    asked: Asked
    proves: list[str]


class CheckCertificate(_Certificate, frozen=True):
    targets: dict[str, ClassProof | None]
    """None for a target that sees the same error sets as another."""


class SizeProof(_Part, frozen=True):
    method: Literal["enumeration", "bounding"]
    classes: list[ClassProof | None]
    """In the order of the sweep's plan. None for a bounding class that settled nothing."""


class SweepCertificate(_Certificate, frozen=True):
    sizes: list[SizeProof]


class _Head(msgspec.Struct):
    format: Any = None
    version: Any = None


Certificate = TypeVar("Certificate", CheckCertificate, SweepCertificate)

_HOW_TO_VERIFY = {
    OF_OPTIMA: "it certifies optima: give a class, and no teacher",
    OF_A_CHECK: "it was made by `check`: give its class too",
    OF_A_SWEEP: "it was made by `sweep`: give no class",
}


def name_of_fact(fact: Fact) -> str:
    quantity, cap, from_below = fact
    name = str(quantity)
    if isinstance(quantity, Tail):
        name = f"P({quantity.amount} >{'=' * quantity.or_equal} {exact_text(quantity.above)})"
    elif isinstance(quantity, Peak):
        name = f"peak({name})"
    return name + (f", cap {cap}" if cap is not None else "") + ", from below" * from_below


def digest_of(task: Task) -> str:
    """It only spares the work on another class, and proves nothing."""
    return sha256(json.dumps([task.m, task.errors], separators=(",", ":")).encode()).hexdigest()[
        :16
    ]


def read(path: AnyPath, kind: type[Certificate]) -> Certificate:
    """Refuses, with an `InputError`, any file that is not whole."""
    data, source = read_certificate(path), "standard input" if path == "-" else path
    data = data.removeprefix(b"\xef\xbb\xbf")
    try:
        head = msgspec.json.decode(data, type=_Head)
        if head.format != (OF_A_CHECK if kind is CheckCertificate else OF_A_SWEEP):
            how = _HOW_TO_VERIFY.get(str(head.format), "it is no certificate of teachcert's")
            raise InputError(f"cannot verify {source}, since {how}")
        if head.version != VERSION:
            raise InputError(f"{source} is not of version {VERSION}: a later teachcert may read it")
        return msgspec.json.decode(data, type=kind, dec_hook=lambda _, text: rational(text))
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{source} is damaged or cut short: {str(error)[:200]}") from error


def write_check(
    path: AnyPath, asked: Asked, proves: Sequence[str], targets: dict[str, ClassProof | None]
) -> None:
    """Targets that share a proof have it written once."""
    first = {id(proof): name for name, proof in reversed(targets.items())}
    once = {name: proof if first[id(proof)] == name else None for name, proof in targets.items()}
    _write(path, CheckCertificate(OF_A_CHECK, VERSION, asked, list(proves), once))


def write_sweep(path: AnyPath, asked: Asked, proves: Sequence[str], sizes: list[SizeProof]) -> None:
    _write(path, SweepCertificate(OF_A_SWEEP, VERSION, asked, list(proves), sizes))


def _write(path: AnyPath, certificate: _Certificate) -> None:
    data = msgspec.json.encode(certificate, enc_hook=exact_text) + b"\n"
    check_size(data)
    write_text(path, data.decode())


def _stored(value: Any) -> int | str:
    """Other languages lose digits of a longer JSON number, and Python refuses a very long one."""
    if value.bit_length() > 4 * (MAX_HEX_DIGITS - 2):
        raise InputError("the proof needs numbers that are too long for a certificate")
    return int(value) if value < 1 << 53 else hex(value)


def _integer(value: int | str) -> int:
    return int(value, 16) if isinstance(value, str) else value
