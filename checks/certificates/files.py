"""The two formats, for `check` and for `sweep`. Reading one runs no code, and believes nothing."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from hashlib import sha256
from typing import Any, Literal, NamedTuple, TypeVar

import msgspec

from teachcert.checks.certificates.games import Count, GameProof, Part, Stored
from teachcert.checks.stored import AnyPath, Parameter, rational
from teachcert.exact.certificate import (
    OF_A_CHECK,
    OF_A_SWEEP,
    OF_OPTIMA,
    check_size,
    read_certificate,
)
from teachcert.exact.terms.game import Game, SymmetryUse
from teachcert.exact.terms.proof import Proof
from teachcert.reference import InputError, Task
from teachcert.reference.arithmetic.numbers import exact_text
from teachcert.reference.formats.output import write_text

VERSION = 2

WayName = Literal["local", "value", "history", "reloaded"]
Prover = Callable[[Game], tuple[Game, Proof]]
"""Given a game, a proof of it, with the game whose states that proof speaks of."""


class StoredOptimum(Part, frozen=True):
    examples: list[Count]
    proofs: list[Any] | None
    """None if the lower bound is a solver's word."""


class Submission(NamedTuple):
    """All that is put before the verifier for one class and target."""

    digest: str
    ways: Mapping[str, WayName]
    game: Prover
    like: Prover | None
    optima: Mapping[str, StoredOptimum]


class ClassProof(Part, frozen=True):
    digest: str
    ways: dict[str, WayName]
    game: GameProof
    like: GameProof | None = None
    optima: Mapping[str, StoredOptimum] = msgspec.field(default_factory=dict)

    def submission(self) -> Submission:
        like = partial(_stored, self.like) if self.like else None
        return Submission(self.digest, self.ways, partial(_stored, self.game), like, self.optima)


def _stored(proof: GameProof, game: Game) -> tuple[Game, Proof]:
    return game, Stored(proof, game.minds())


class Asked(Part, frozen=True):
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
    fresh: bool = False


class _Certificate(Part, frozen=True):
    format: str
    version: int
    asked: Asked
    proves: list[str]


class CheckCertificate(_Certificate, frozen=True):
    targets: dict[str, ClassProof | None]
    """None for a target that sees the same error sets as another."""


class SweptClass(Part, frozen=True):
    N: int
    error_sets: tuple[tuple[Count, ...], ...]
    proof: ClassProof


class SizeProof(Part, frozen=True):
    method: Literal["enumeration", "bounding"]
    classes: list[SweptClass]


class SweepCertificate(_Certificate, frozen=True):
    sizes: list[SizeProof]


class _EarlierProof(msgspec.Struct):
    digest: str
    ways: dict[str, WayName]


class _EarlierSize(msgspec.Struct):
    method: Literal["enumeration", "bounding"]
    classes: list[_EarlierProof | None]


class _Earlier(_Certificate, frozen=True):
    """Version 1, whose values went by a numbering of positions. Only its question is read."""

    targets: dict[str, _EarlierProof | None] = msgspec.field(default_factory=dict)
    sizes: tuple[_EarlierSize, ...] = ()

    def migrated(self, is_of_a_check: bool) -> Any:
        proofs = [*self.targets.values(), *(one for size in self.sizes for one in size.classes)]
        fresh = any("reloaded" in one.ways.values() for one in proofs if one)
        head = self.format, 1, msgspec.structs.replace(self.asked, fresh=fresh), self.proves
        if not is_of_a_check:
            return SweepCertificate(*head, [SizeProof(size.method, []) for size in self.sizes])
        empty, targets = GameProof(), self.targets.items()
        digests = {n: ClassProof(one.digest, {}, empty) if one else None for n, one in targets}
        return CheckCertificate(*head, digests)


class _Head(msgspec.Struct):
    format: Any = None
    version: Any = None


Certificate = TypeVar("Certificate", CheckCertificate, SweepCertificate)

_HOW_TO_VERIFY = {
    OF_OPTIMA: "it certifies optima: give a class, and no teacher",
    OF_A_CHECK: "it was made by `check`: give its class too",
    OF_A_SWEEP: "it was made by `sweep`: give no class",
}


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
        if head.version not in (1, VERSION):
            raise InputError(f"{source} is not of version 1 or 2: a later teachcert may read it")
        form: Any = kind if head.version == VERSION else _Earlier
        stored = msgspec.json.decode(data, type=form, dec_hook=lambda _, text: rational(text))
        return stored if form is kind else stored.migrated(kind is CheckCertificate)  # type: ignore[no-any-return]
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
