"""One start of a user's code, and how far the evidence lets the checker go with it."""

from collections import ChainMap
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, nullcontext
from enum import IntEnum
from typing import Any, NoReturn, TypeVar

from teachcert.reference.errors import NoEvidence
from teachcert.reference.procedures.teacher import Procedure
from teachcert.usercode.evidence import numeric
from teachcert.usercode.evidence.hashing import seed_dependence
from teachcert.usercode.evidence.memory import Memory
from teachcert.usercode.evidence.origins import is_our_class
from teachcert.usercode.evidence.outside import SYSTEM_SOURCES, Alone, outside_randomness
from teachcert.usercode.evidence.plain import ATOMS, NotPlain, Reader
from teachcert.usercode.evidence.source import Source, changed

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
    """As by history, on code that is loaded afresh for each run. Only a `fresh` source may."""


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
        self.doubt: str | None = None
        """Why nothing can be proved of it. Each call then raises `NoEvidence`."""
        self._settings: numeric.Settings = source.settings
        self._given = Memory({"an argument": given})
        self._prepare()

    @property
    def by_value(self) -> bool:
        return self.way <= Way.VALUE

    @property
    def by_frames(self) -> bool:
        """Whether it is a procedure whose states are read from its variables."""
        return self.by_value and type(self.first) is Procedure

    @property
    def is_users(self) -> bool:
        """Whether asking it runs a user's code."""
        return not self.is_ours

    @property
    def is_made_by_us(self) -> bool:
        """Not only its classes are ours, but the values in its fields too."""
        return self.is_ours and not self.source.memory.functions

    def start(self) -> Any:
        """A new first state."""
        if self.way is not Way.RELOADED:
            return self._begin(self.source.maker)
        numeric.put_in_force(self.source.settings)
        loader = None if self.doubt else self.source.loader
        return self._begin(loader.load() if loader else self.source.maker)

    def key(self, state: Any, reader: Reader | None = None) -> Any:
        """Equal for two states only if they are alike in every way."""
        if type(self.first) is Procedure:  # there is one state for each key
            return state
        try:
            return (reader or self._reader).key(state)
        except NotPlain as found:
            self.fall_back(Way.HISTORY, f"its state holds {found}, which is no plain data")

    def starts_like(self, other: "Subject") -> bool:
        """Whether the two are known to be one teacher. What cannot be read is like nothing."""
        plain = all(one.by_value and not one.by_frames for one in (self, other))
        same_code = self.source.maker is other.source.maker
        return plain and same_code and self.key(self.first) == other.key(other.first)

    def reader(self, *, ordered: bool = True) -> Reader:
        by_identity = any(memory.by_identity for memory in self._memories)
        watched = ChainMap(*(memory.objects for memory in self._memories))
        return Reader(watched, by_identity=by_identity and ordered, ordered=ordered)

    def require_unchanged(self) -> None:
        """To be called after each call of the user's code."""
        if self.is_ours:
            return
        if self.doubt:
            raise NoEvidence(self.doubt)
        if name := changed(self._given, self.role):
            self.doubt = f"the {self.role} changes {name}, which the next lesson would get too"
            self.fall_back(Way.RELOADED, f"it changes {name}")
        if self.way < Way.RELOADED and (reason := self.source.keeps()):
            self.fall_back(Way.RELOADED, reason)
        if self.way is Way.HISTORY or self.by_frames:
            for cache in (one for memory in self._memories for one in memory.caches):
                if cache.gives_mutable:
                    self.fall_back(Way.RELOADED, f"it may keep and change what `{cache.name}` gave")
        if self._own and (name := changed(self._own, self.role)):
            self.fall_back(Way.HISTORY, f"it changes `{name}` in place")
        if self._own and (reason := self._own.doubt()):
            self.fall_back(Way.HISTORY, reason)

    @contextmanager
    def closely(self) -> Iterator[None]:
        """For one call of the user's code. It is much cheaper inside `watched`."""
        if self.is_ours:
            yield
            return
        if self.doubt:
            raise NoEvidence(self.doubt)
        with self._apart():
            yield

    @contextmanager
    def _apart(self) -> Iterator[None]:
        """With its caches empty, under its own numeric settings, and with no draws or threads."""
        for memory in filter(None, (self.source.memory, self._own)):
            for cache in memory.caches:
                cache.empty()
        if (ours := numeric.settings()) != (before := self._settings):
            numeric.put_in_force(before)
        try:
            with Alone(self.role):
                yield
        finally:
            self._settings = after = numeric.settings()
            if after != ours:
                numeric.put_in_force(ours)
            if after != before and self.way < Way.RELOADED:
                name = next(name for name in after if after[name] != before[name])
                self.source.lasting = f"it changes `{name}`"

    @contextmanager
    def watched(self) -> Iterator[None]:
        """For a block of many calls: the checks that are too slow to make after each."""
        if self.is_ours:
            yield
            return
        ours = numeric.settings()
        try:
            with Alone(self.role, listens=False):
                yield
        finally:
            numeric.put_in_force(ours)

    def fall_back(self, way: Way, reason: str = "") -> NoReturn:
        self.way, self.reason = max(way, self.way), reason
        self.found.clear()
        if way > Way.VALUE:
            self._prepare()
        raise StartOver

    def _prepare(self) -> None:
        source, self.is_ours = self.source, False
        self._own: Memory | None = None
        if reason := self._given.doubt():  # no new load would renew that
            self.doubt = f"the {self.role} may remember one lesson in the next: {reason}"
        if reason := reason or source.keeps():
            self.way, self.reason = Way.RELOADED, reason
        if self.way is Way.RELOADED:
            self.doubt = self.doubt or source.why_no_proof(self.reason)
        self._settings = source.settings
        with self._apart() if source.memory.functions else nullcontext():
            self.first = self.start()
        if self.way < Way.RELOADED and source.keeps():
            return self._prepare()
        own = Memory({"self": self.first}, ChainMap(source.memory.objects, self._given.objects))
        self._memories = [source.memory, self._given, own]
        # A hook sees no call to one that the code has held from before.
        if any(id(one) in memory.objects for one in SYSTEM_SOURCES for memory in self._memories):
            raise outside_randomness(self.role, ", from os.urandom")
        if self.by_value:
            self._go_by_value(own)
        if not (self.doubt or self.is_made_by_us) and (place := seed_dependence(self._memories)):
            self.is_ours = False
            self.doubt = (
                f"the {self.role} may turn on Python's hash seed: at {place}, it can see the order "
                "of a set that may hold text or objects. Put sorted() around the set"
            )
            self.way, self.reason = max(self.way, Way.HISTORY), "it may turn on the hash seed"

    def _go_by_value(self, own: Memory) -> None:
        self._reader = self.reader()
        try:
            # What it was started with may stand for itself, but the state as a whole may not.
            key = self._reader.key(self.first)
            if key == (type(self.first), id(self.first)) and not self.by_frames:
                raise NotPlain(f"a {type(self.first).__name__} that is no frozen dataclass")
            if own.unreadable:
                raise NotPlain(own.unreadable[0])
        except NotPlain as found:
            self.way, self.reason = Way.HISTORY, f"its state is or holds {found}"
            return
        self._own = own
        kinds = self._reader.kinds - _BUILT_IN
        ours = is_our_class(type(self.first)) and all(map(is_our_class, kinds))
        self.is_ours = ours and not self._reader.held
        if any(memory.by_identity for memory in self._memories) and not self.is_ours:
            self.way = max(self.way, Way.VALUE)
