"""One start of a user's code, and how far the evidence lets the checker go with it."""

from collections import ChainMap
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from enum import IntEnum
from typing import Any, NoReturn, TypeVar

from teachcert.reference import InputError
from teachcert.reference.procedures.teacher import Procedure
from teachcert.usercode.evidence.memory import Memory
from teachcert.usercode.evidence.origins import is_our_class
from teachcert.usercode.evidence.plain import ATOMS, NotPlain, Reader
from teachcert.usercode.evidence.randomness import (
    cannot_draw,
    global_generators_untouched,
    no_entropy,
    outside_randomness,
    require_no_system_source,
)
from teachcert.usercode.evidence.source import Source

Value = TypeVar("Value")

_BUILT_IN = {*ATOMS, tuple, frozenset}


class Way(IntEnum):
    """Each is slower than the one before, and needs less."""

    LOCAL = 0
    """By value, and it has touched no example but the errors offered."""
    VALUE = 1
    """Its states are plain data, and nothing outside them changes. Equal states are merged."""
    HISTORY = 2
    """Nothing outside it changes. Each run is played from the start, and nothing is merged."""
    RELOADED = 3
    """As by history, on code that is loaded afresh for each run."""


class StartOver(BaseException):
    """A subject has fallen back to a slower way, so all that was found out about it is void."""


def until_settled(work: Callable[[], Value]) -> Value:
    """Do the work again for as long as a subject falls back, which each does thrice at most."""
    while True:
        try:
            return work()
        except StartOver:
            continue


class Subject:
    """`begin(maker)` gives the first state. `given` is what else it hands to the user's code."""

    def __init__(
        self, source: Source, begin: Callable[[Callable[..., Any]], Any], given: Any = ()
    ) -> None:
        self.source, self.role, self._begin = source, source.role, begin
        self.way, self.reason = Way.LOCAL, ""
        self.found: dict[Hashable, Any] = {}
        """For what others have found out, which is dropped when it falls back."""
        self.sets_globals = self._on_one_load = False
        self._given = Memory({"an argument": given})
        self._own: Memory | None = None
        if reason := source.doubt(self._given):
            source.refuse(reason)
        self._prepare()

    @property
    def by_value(self) -> bool:
        return self.way <= Way.VALUE

    @property
    def is_users(self) -> bool:
        """Whether asking it runs a user's code."""
        return not self.is_ours

    @property
    def is_made_by_us(self) -> bool:
        """Not only its classes are ours, but the values in its fields too."""
        return self.is_ours and not self._outside.functions

    @property
    def has_memory(self) -> bool:
        """Whether it keeps anything outside its states, or may."""
        return self.way is Way.RELOADED or self.sets_globals

    def start(self) -> Any:
        """A new first state."""
        afresh = self.way is Way.RELOADED and not self._on_one_load
        return self._begin(self.source.reloaded(self.reason) if afresh else self._maker)

    @contextmanager
    def on_one_load(self) -> Iterator[None]:
        """For a block whose runs follow one another as in one process, memory and all."""
        self._maker, self._on_one_load = self.source.reloaded(self.reason), True
        self.found.pop("live", None)
        try:
            yield
        finally:
            self._on_one_load = False
            self.found.pop("live", None)

    def key(self, state: Any, reader: Reader | None = None) -> Any:
        """Equal for two states only if they are alike in every way."""
        try:
            return (reader or self._reader).key(state)
        except NotPlain as found:
            self.fall_back(Way.HISTORY, f"its state holds {found}, which is no plain data")

    def starts_like(self, other: "Subject") -> bool:
        """Whether the two are known to be one teacher. What cannot be read is like nothing."""
        plain = all(one.by_value and not one.has_memory for one in (self, other))
        same_code = self._maker is other._maker
        return plain and same_code and self.key(self.first) == other.key(other.first)

    def reader(self, *, ordered: bool = True) -> Reader:
        by_identity = any(memory.by_identity for memory in self._memories)
        watched = ChainMap(*(memory.objects for memory in self._memories))
        return Reader(watched, by_identity=by_identity and ordered, ordered=ordered)

    def require_unchanged(self) -> None:
        """To be called after each call of the user's code."""
        if self.is_ours:
            return
        self._require_arguments_unchanged()
        if self.way < Way.RELOADED and (name := self._outside.change()):
            self.fall_back(Way.RELOADED, f"it changes `{name}`")
        if self._own and (name := self._own.change()):
            self.fall_back(Way.HISTORY, f"it changes `{name}` in place")

    def _require_arguments_unchanged(self) -> None:
        if name := self._given.change():
            if name in self._given.generators:
                raise outside_randomness(self.role, ", from a generator that it was given")
            self.source.refuse(f"it changes `{name}`")

    @contextmanager
    def closely(self) -> Iterator[None]:
        """For one call that a proof rests on: checks beyond `require_unchanged`, which are slow."""
        if self.is_ours:
            yield
            return
        self._empty_caches()
        with nullcontext() if self._cannot_draw else no_entropy(self.role):
            yield
        self._require_plain_caches()
        if self.way < Way.RELOADED and (name := self._unnamed.change()):
            self.fall_back(Way.RELOADED, f"it changes `{name}`")

    def _empty_caches(self) -> None:
        for memory in filter(None, (self._outside, self._own)):
            for cache in memory.caches:
                cache.empty()

    @contextmanager
    def watched(self) -> Iterator[None]:
        """For a block of many calls: the checks that are too slow to make after each."""
        with ExitStack() as stack:
            if not self.is_ours:
                stack.enter_context(global_generators_untouched(self.role))
            try:
                yield
            except InputError:  # which may come of a cache that one run left to another
                self._require_plain_caches()
                raise
        self._require_plain_caches()

    def _require_plain_caches(self) -> None:
        if self.way < Way.RELOADED and (reason := self.source.doubt(self._outside)):
            self.fall_back(Way.RELOADED, reason)
        if self._own and (reason := self.source.doubt(self._own)):
            self.fall_back(Way.HISTORY, reason)

    def fall_back(self, way: Way, reason: str = "") -> NoReturn:
        self.way, self.reason = max(way, self.way), reason
        self.found.clear()
        if way > Way.VALUE:
            self._prepare()
        raise StartOver

    def _prepare(self) -> None:
        source = self.source
        self._outside, self._own = source.memory(), None
        self._maker, self.is_ours, self._cannot_draw = source.maker, False, False
        if self.way < Way.RELOADED and (reason := source.doubt(self._outside)):
            self.way, self.reason = Way.RELOADED, reason
        if self.way is Way.RELOADED:
            self._maker = source.reloaded(self.reason)
        self._empty_caches()
        with ExitStack() as stack:
            if self._outside.functions:
                stack.enter_context(global_generators_untouched(self.role))
                stack.enter_context(no_entropy(self.role))
            self.first = self._begin(self._maker)
        if self.way < Way.RELOADED and (name := self._outside.change()):
            self._keep_this_load(f"its start changes `{name}`")
        if self.way < Way.RELOADED and (reason := source.doubt(self._outside)):
            self.way, self.reason = Way.RELOADED, reason
            self._prepare()
            return
        self._require_arguments_unchanged()
        self._unnamed = source.unnamed(self._outside)
        own = Memory({"self": self.first}, ChainMap(self._outside.objects, self._given.objects))
        require_no_system_source(
            [*self._outside.objects.values(), *own.objects.values()], self.role
        )
        if own.generators:
            raise outside_randomness(self.role, f", from `{own.generators[0]}`")
        if self.by_value and type(self.first) is Procedure:
            self.way, self.reason = Way.HISTORY, "it is a procedure"
        if self.by_value:
            self._go_by_value(own)

    def _keep_this_load(self, reason: str) -> None:
        """What a start puts in a global is no memory of a run, if no other start comes here."""
        self.source.reloaded(reason)
        self.sets_globals, self._outside = True, Memory({self.role: self._maker})
        if not self.by_value or self.source.doubt(self._outside):
            self.way, self.reason = Way.RELOADED, reason

    def _go_by_value(self, own: Memory) -> None:
        self._memories = [self._outside, self._given, own]
        self._reader = self.reader()
        try:
            # What it was started with may stand for itself, but the state as a whole may not.
            if self._reader.key(self.first) == (type(self.first), id(self.first)):
                raise NotPlain(f"a {type(self.first).__name__} that is no frozen dataclass")
            if reason := self.source.doubt(own):
                raise NotPlain(reason.removeprefix("it can reach ").partition(", which")[0])
        except NotPlain as found:
            self.way, self.reason = Way.HISTORY, f"its state is or holds {found}"
            if self.sets_globals:
                self.way = Way.RELOADED
            return
        self._own = own
        reached = (one for memory in self._memories for one in memory.objects.values())
        self._cannot_draw = cannot_draw(reached)
        kinds = self._reader.kinds - _BUILT_IN
        ours = is_our_class(type(self.first)) and all(map(is_our_class, kinds))
        self.is_ours = ours and not self._reader.held
        if any(memory.by_identity for memory in self._memories) and not self.is_ours:
            self.way = Way.VALUE
