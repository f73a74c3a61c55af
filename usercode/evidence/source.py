"""A user's class or function, as it was before any run."""

from collections.abc import Callable
from typing import Any, NoReturn, Protocol

from teachcert.reference import LearnerError, TeacherError
from teachcert.usercode.evidence.memory import Memory
from teachcert.usercode.evidence.origins import replaced_part_of_ours
from teachcert.usercode.evidence.randomness import outside_randomness, unobserved

_spoilt: dict[frozenset[int], tuple[str, object]] = {}
"""Code that has changed its memory in this process. A later check would find it settled."""


class Loader(Protocol):
    def load(self) -> Callable[..., Any]:
        """The class or function, from modules that have just been run and that nothing shares."""

    def owns(self, namespace: dict[str, Any]) -> bool:
        """Whether these are the globals of a module that `load` runs anew."""


class Source:
    """Code with a `loader` can start afresh. Any other is refused once it has a memory."""

    def __init__(
        self,
        role: str,
        maker: Callable[..., Any] | None = None,
        loader: Loader | None = None,
        fresh: bool = False,
    ) -> None:
        self.role, self.loader, self.fresh = role, loader, fresh
        self.maker: Callable[..., Any] = loader.load() if loader else maker  # type: ignore[assignment]
        self._memory: Memory | None = None

    @staticmethod
    def of(role: str, maker: Callable[..., Any]) -> "Source":
        return maker if isinstance(maker, Source) else Source(role, maker)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        """Start it with no evidence."""
        return self.maker(*arguments, **keywords)

    def memory(self) -> Memory:
        """That of `maker`, which is loaded anew if a run has changed it."""
        if self._memory and (name := self._memory.change()):
            self.maker, self._memory = self.reloaded(f"it changes `{name}`"), None
        if self._memory is None:
            if part := replaced_part_of_ours():
                raise TeacherError(
                    f"`{part}` has been replaced by other code, and what is known of teachcert's "
                    "own no longer holds. Write a subclass or a function of your own instead."
                )
            self._memory = Memory({getattr(self.maker, "__name__", self.role): self.maker})
            if spoilt := _spoilt.get(self._identity()):
                self.refuse(spoilt[0])
        return self._memory

    def unnamed(self, memory: Memory) -> Memory:
        """The rest of a file's globals, which its code could reach without naming them."""
        own = {id(n): n for n in memory.namespaces if self.loader and self.loader.owns(n)}
        return Memory.of_globals(own.values(), beside=memory.objects)

    def doubt(self, memory: Memory) -> str | None:
        """Why a change in `memory` could go unseen."""
        if memory.unreadable:
            return f"it can reach {memory.unreadable[0]}, which cannot be watched"
        for cache in memory.caches:
            if fault := cache.fault():
                return f"the cache of `{cache.name}` holds {fault}"
        return None

    def reloaded(self, reason: str) -> Callable[..., Any]:
        """The code as it was first loaded, or a refusal for that reason."""
        memory = self._memory
        assert memory is not None
        hidden = self.unnamed(memory).generators if memory.unreadable else []
        if generators := [*memory.generators, *hidden]:  # what is unreadable may lead to any
            raise outside_randomness(self.role, f", from `{generators[0]}`")
        if self.loader is None:
            if memory.change():
                _spoilt[self._identity()] = reason, memory.objects
            self.refuse(reason)
        strangers = (n for n in memory.namespaces if "__file__" in n and not self.loader.owns(n))
        if beyond := [*memory.escapes, *(f"`{n['__name__']}`" for n in strangers)]:
            self.refuse(f"it can reach {beyond[0]}, which cannot be loaded afresh")
        with unobserved():
            return self.loader.load()

    def refuse(self, reason: str) -> NoReturn:
        remedy = "Keep its state in its fields, and a cache of plain data in functools.cache"
        if self.loader is None and self.role != "pruner":
            remedy += "; or name it as FILE.py:NAME, so that it can be loaded afresh for each run"
        error = LearnerError if self.role.startswith("learner") else TeacherError
        raise error(f"the {self.role} has hidden state: {reason}. {remedy}.")

    def _identity(self) -> frozenset[int]:
        """Of this very code, and not of equal code that has been run anew."""
        assert self._memory is not None
        return frozenset(map(id, self._memory.functions))
