"""What every command does around its one call of the library."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Any, NoReturn

from teachcert.cli.status import status_of
from teachcert.cli.terminal import counted, listed, progress, say, show_json, source_name
from teachcert.exact.budget import Budget, Limits
from teachcert.reference import HypothesisClass, read_class
from teachcert.reference.formats.records import plain

if TYPE_CHECKING:
    from teachcert.checks import Question

_OF_A_QUESTION = "teacher", "parameters", "claims", "claims_of", "like", "model", "fresh"
_LIMITS = {"states": "max_states", "seconds": "time_limit", "megabytes": "max_memory"}


class Invocation:
    """A command's options. Each method pops those that it uses, and the rest are the library's."""

    def __init__(self, options: dict[str, Any]) -> None:
        self._options, self._csv = options, options.pop("csv", None)
        self.as_json: bool = options.pop("as_json", False)
        self._read: tuple[str, HypothesisClass] | None = None

    def read_class(self) -> HypothesisClass:
        path = self._options.pop("path")
        self._read = path, read_class(path, transpose=self._options.pop("transpose"))
        return self._read[1]

    def say_what_was_read(self) -> None:
        """The lines that open a report for people. They are printed once."""
        if self.as_json or not self._read:
            return
        (path, cls), self._read = self._read, None
        say(
            f"Read {source_name(path)}: {counted(len(cls.names), 'hypothesis', 'hypotheses')}, "
            f"{counted(len(cls.examples), 'example')}, {counted(len(cls.labels), 'label')} "
            f"({listed(cls.labels)}), {counted(cls.duplicates, 'duplicate')}."
        )
        for note in cls.notes:
            say(f"Note: {note}")

    def limits(self) -> Limits:
        given = {field: self._options.pop(option, None) for field, option in _LIMITS.items()}
        return Limits(**{field: value for field, value in given.items() if value})

    def question(self, limits: Limits | None = None, *, sampled: bool = False) -> "Question":
        """This runs the user's files, for no longer than any `limits` allow."""
        from teachcert.checks import Question

        fields = {name: self._options.pop(name) for name in _OF_A_QUESTION if name in self._options}
        learner = self._options.pop("one_learner", None)
        with redirect_stdout(sys.stderr), Budget(limits).last_resort() if limits else ExitStack():
            return Question(**fields, learner=learner, sampled=sampled)

    @contextmanager
    def working(self) -> Iterator[dict[str, Any]]:
        """Gives the remaining options, with `progress` and, for `--jobs`, an `executor`.

        What a user's code prints goes to standard error, so that it cannot spoil the JSON.
        """
        options, more = self._options, dict[str, Any]()
        with redirect_stdout(sys.stderr), ExitStack() as stack:
            if "scheduler" in options:
                from teachcert.checks.parallel import workers

                pool = workers(options.pop("jobs"), options.pop("scheduler"))
                more["executor"] = stack.enter_context(pool)
            yield {**options, **more, "progress": stack.enter_context(progress())}

    def finish(
        self, found: Any, show: Callable[[], object], status: int | None = None, **keys: object
    ) -> NoReturn:
        """Write the table, `show` what was found or print it with further `keys`, and exit."""
        if self._csv is not None:
            found.to_csv(self._csv)
        if self.as_json:
            keys = plain(found) | keys
            show_json({"class": self._read[1], **keys} if self._read else keys)
        else:
            self.say_what_was_read()
            show()
        sys.exit(status_of(found.verdict) if status is None else status)
