"""A user's class or function, and what it keeps from one lesson to the next."""

from collections.abc import Callable
from typing import Any

from teachcert.reference import TeacherError
from teachcert.usercode.evidence import numeric
from teachcert.usercode.evidence.memory import Memory
from teachcert.usercode.evidence.origins import (
    is_installed,
    is_library_module,
    is_library_name,
    replaced_part_of_ours,
)
from teachcert.usercode.evidence.outside import outside_randomness
from teachcert.usercode.evidence.uses import uses_of
from teachcert.usercode.loading import Program

_spoilt: dict[frozenset[int], tuple[str, object]] = {}
"""Code that has changed its memory in this process. A later check would find it settled."""


class Source:
    """Of `fresh` code only the first lesson counts. Only with a `loader` can it start afresh."""

    def __init__(
        self, role: str, maker: Any = None, loader: Program | None = None, fresh: bool = False
    ) -> None:
        self.role, self.loader, self.fresh = role, loader, fresh
        self.maker: Callable[..., Any] = loader.load() if loader else maker
        self.settings = numeric.settings()
        self.lasting = ""
        """What it was seen to keep, as in "it changes `count`"."""
        self.shares_globals = False
        """With the other player, who has a load of its own and so cannot see what this keeps."""
        self._memory: Memory | None = None

    @staticmethod
    def of(role: str, maker: Callable[..., Any]) -> "Source":
        return maker if isinstance(maker, Source) else Source(role, maker)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        """Start it with no evidence."""
        afresh = self.fresh and self.loader
        return (afresh.load() if afresh else self.maker)(*arguments, **keywords)

    @property
    def memory(self) -> Memory:
        """That of `maker`, as it was before any lesson."""
        if self._memory is None:
            if part := replaced_part_of_ours():
                raise TeacherError(
                    f"`{part}` has been replaced by other code, and what is known of teachcert's "
                    "own no longer holds. Write a subclass or a function of your own instead."
                )
            self._memory = Memory({getattr(self.maker, "__name__", self.role): self.maker})
            self.lasting = self.lasting or _spoilt.get(self._identity(), [""])[0]
        return self._memory

    @property
    def own_globals(self) -> set[tuple[str, str]]:
        """Those that it can reach, by file and name."""
        named = {name for name, value in self.memory.named() if not _is_librarys(value)}
        homes = (home for home in self.memory.namespaces if "__file__" in home)
        return {
            (home["__file__"], name)
            for home in homes
            for name in named & home.keys()
            if name[:2] != "__"
        }

    def mentions(self, word: str) -> bool:
        return any(word in uses_of(one.__code__).words for one in self.memory.functions)

    def keeps(self) -> str | None:
        """Why one lesson may leave its mark on the next."""
        memory = self.memory
        if not self.lasting and (name := changed(memory, self.role)):
            self.lasting = f"it changes `{name}`"
            if not self.loader:
                _spoilt[self._identity()] = self.lasting, memory.objects
            self._adopt_packages()
        return self.lasting or memory.doubt()

    def why_no_proof(self, reason: str) -> str | None:
        """For code that `keeps` something. None if each lesson can be played on a new load."""
        if escapes := self.memory.escapes:
            return f"the {self.role} can reach {escapes[0]}, which cannot be watched"
        shared = self._adopt_packages()
        if self.fresh and self.loader and not (shared or self.shares_globals):
            return None
        if self.shares_globals:
            remedy = "The teacher and the learner use the same globals, and would share that"
        elif shared:
            remedy = f"Nor can the module {shared[0]['__name__']} be loaded afresh"
        elif self.role in ("pruner", "claim"):
            remedy = "Let it change nothing outside itself"
        else:
            named = "" if self.loader else "name it as FILE.py:NAME and "
            remedy = f"Keep its state in its fields or local variables, or {named}ask with --fresh "
            remedy += "about the first lesson alone"
        return f"the {self.role} may remember one lesson in the next: {reason}. {remedy}"

    def _adopt_packages(self) -> list[dict[str, Any]]:
        """Gives the modules that a load would still share."""
        if not (loader := self.loader):
            return []
        shared = [n for n in self.memory.namespaces if "__file__" in n and not loader.owns(n)]
        for namespace in filter(is_installed, shared if not self.memory.escapes else ()):
            loader.adopt(namespace["__name__"].partition(".")[0])
        return [namespace for namespace in shared if not is_installed(namespace)]

    def _identity(self) -> frozenset[int]:
        """Of this very code, and not of equal code that has been run anew."""
        return frozenset(map(id, self.memory.functions))


def _is_librarys(value: object) -> bool:
    return is_library_module(value) or is_library_name(value)


def changed(memory: Memory, role: str) -> str | None:
    """The name of something that is no longer as it was. If that is a generator, it has drawn."""
    if (name := memory.change()) in memory.generators:
        raise outside_randomness(role, f", from `{name}`")
    return name
