"""Asking a teacher for its reply, and holding the reply to the protocol."""

from collections.abc import Mapping, Sequence, Set
from numbers import Integral
from typing import Any

from teachcert.reference.chance.laws import require_exact
from teachcert.reference.errors import Blame, TeacherError
from teachcert.reference.protocol import Accept, Again, Chance, Fail, Reply, Send, Teacher

MAX_BATCH = 1 << 20
TEACHERS_FAULT = Blame("the teacher raised")


def final_reply(teacher: Teacher, wrong: frozenset[int], chance: Chance) -> Accept | Fail | Send:
    """The reply that ends the round, after every `Again`."""
    while isinstance(reply := teacher.respond(wrong, chance), Again):
        teacher = reply.then
    return reply


def takes_batches(teacher: object) -> bool:
    """Whether `teacher` follows the batch protocol."""
    return hasattr(teacher, "respond_to_batch")


def batch_size(teacher: Any) -> int:
    """How many hypotheses `teacher` wants this round."""
    if not takes_batches(teacher):
        return 1
    with TEACHERS_FAULT:
        size = teacher.batch_size
    if not isinstance(size, int) or not 1 <= size <= MAX_BATCH:
        raise TeacherError(f"batch_size must be an integer from 1 to {MAX_BATCH}, not {size!r}")
    return size


def checked_reply(teacher: Any, offer: Sequence[frozenset[int]], chance: Chance, m: int) -> Reply:
    """The teacher's reply to one hypothesis or a batch. Anything unlawful is a `TeacherError`."""
    with TEACHERS_FAULT:
        if takes_batches(teacher):
            reply = teacher.respond_to_batch(tuple(offer), chance)
        else:
            reply = teacher.respond(offer[0], chance)
    if not isinstance(reply, Reply):
        raise TeacherError(f"the teacher returned {reply!r}, not Accept(), Fail(), Send or Again")
    _check_figures(reply.figures)
    if isinstance(reply, Send):
        _check_examples(reply.examples, m)
    if isinstance(reply, Send | Again):
        check_teacher(reply.then)
        if takes_batches(reply.then) != takes_batches(teacher):
            raise TeacherError(
                "a teacher cannot switch between single hypotheses and batches: give every state "
                "respond_to_batch, with batch_size = 1 where it wants one hypothesis"
            )
    return reply


def check_teacher(teacher: object) -> None:
    """Refuse what cannot be a teacher's state."""
    if isinstance(teacher, type) or not (hasattr(teacher, "respond") or takes_batches(teacher)):
        raise TeacherError(f"{teacher!r} is no teacher: that is an object with a respond method")


def _check_examples(examples: object, m: int) -> None:
    if not isinstance(examples, Set):
        raise TeacherError(f"Send needs a frozenset of examples, not {examples!r}")
    for e in examples:
        if isinstance(e, bool) or not isinstance(e, int | Integral) or not 0 <= int(e) < m:
            raise TeacherError(
                f"the teacher sent {e!r}, which is out of range: examples are the integers "
                f"from 0 to {m - 1}"
            )


def _check_figures(figures: object) -> None:
    if not isinstance(figures, Mapping):
        raise TeacherError(f"figures map names to amounts, but these are {figures!r}")
    for name, amount in figures.items():
        if not isinstance(name, str) or not name.isidentifier() or name in ("examples", "rounds"):
            raise TeacherError(f"a figure needs an identifier of its own as name, not {name!r}")
        require_exact(amount, f"the figure {name}")
        if amount < 0:
            raise TeacherError(f"the figure {name} is {amount}, but figures cannot be negative")
