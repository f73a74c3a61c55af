"""The finished jobs of a sweep, kept in a file so that it can resume.

It is one JSON object with `format`, `version`, the question's keys (see `Assignment.to_resume`),
`teachcert_version`, `teacher_source` (digests of our code and the user's) and `pieces`. That maps
each job's digest to a checksum and a finding, whose form is private to the release. The checksum
catches damage, not forgery. A job that a limit left unknown is not kept.
"""

import json
import time
from collections.abc import Callable, Mapping
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from teachcert import checks, exact, reference
from teachcert.checks.stored import AnyPath, plain, read_document, typed
from teachcert.checks.sweeps.assignment import Finding
from teachcert.checks.sweeps.fingerprint import NoFingerprint
from teachcert.reference import InputError
from teachcert.reference.formats.output import write_text

FORMAT, VERSION = "teachcert-sweep", 1
SECONDS_BETWEEN_SAVES = 2

Kind = TypeVar("Kind", bound=Finding)


class Journal:
    """Without a path, it keeps nothing.

    A file for another `question` is refused. One that other `code` has made is begun again, and
    so is any if there is no telling. A job is done again unless its finding `suffices`.
    """

    def __init__(
        self,
        path: AnyPath | None,
        question: Mapping[str, Any],
        code: str | NoFingerprint = "",
        suffices: Callable[[Any], bool] = lambda finding: True,
    ) -> None:
        self._suffices = suffices
        self._path, self._saved_at = path, time.monotonic()
        self._findings: dict[str, Any] = {}
        self._unsaved = False
        self.note: str | None = None
        """Why the file's findings are not believed, if they are not."""
        if path is None:
            return
        source = _ours() + (code if isinstance(code, str) else "unknown")
        made_by = {"teachcert_version": version("teachcert"), "teacher_source": source}
        self._head = {"format": FORMAT, "version": VERSION, **question, **made_by}
        if not Path(path).exists():
            self._unsaved = True
            self.save()  # a path that cannot be written is best found before the work
            return
        document = read_document(path, FORMAT, VERSION)
        if differing := [key for key, value in question.items() if document.get(key) != value]:
            raise InputError(
                f"{path} is from another sweep, which differs in its "
                f"{differing[0].replace('_', ' ')}: delete it, or name another file"
            )
        findings = typed(document.get("pieces"), dict[str, Any], path)
        if isinstance(code, str) and all(
            document.get(key) == value for key, value in made_by.items()
        ):
            self._findings = findings
        elif findings:
            same_release = str(document.get("teacher_source")).startswith(_ours())
            changed = "your code has changed since" if isinstance(code, str) else code
            why = changed if same_release else "another release made it"
            self.note = f"What {path} held was done again, because {why}."

    def recall(self, job: object, kind: type[Kind]) -> Kind | None:
        if self._path is None or (key := _digest(repr(job).encode())) not in self._findings:
            return None
        entry = self._findings[key]
        # A finding with a part missing would read as one in which nothing went wrong.
        if not isinstance(entry, list) or len(entry) != 2 or entry[0] != _seal(key, entry[1]):
            raise InputError(f"{self._path} is damaged: delete it, or name another file")
        found = typed(entry[1], kind, self._path)
        return found if self._suffices(found) else None

    def keep(self, job: object, finding: Finding) -> None:
        if self._path is not None and finding.final:
            key, data = _digest(repr(job).encode()), plain(finding)
            self._findings[key] = [_seal(key, data), data]
            self._unsaved = True
            if time.monotonic() > self._saved_at + SECONDS_BETWEEN_SAVES:
                self.save()

    def save(self) -> None:
        if self._path is not None and self._unsaved:
            write_text(self._path, json.dumps({**self._head, "pieces": self._findings}) + "\n")
            self._saved_at, self._unsaved = time.monotonic(), False


@cache
def _ours() -> str:
    """Of our own source, which can change between two releases' numbers."""
    folders = (Path(str(package.__file__)).parent for package in (reference, exact, checks))
    files = (file for folder in folders for file in sorted(folder.rglob("*.py")))
    return _digest(b"\0".join(file.read_bytes() for file in files))


def _seal(key: str, data: object) -> str:
    return _digest(json.dumps([key, data], sort_keys=True).encode())


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:32]
