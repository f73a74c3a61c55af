"""The finished pieces of a sweep, kept in a file so that it can resume."""

import json
import time
from hashlib import sha256
from importlib.machinery import PathFinder
from importlib.metadata import version
from modulefinder import ModuleFinder
from pathlib import Path
from typing import Any

from teachcert.checks import loading
from teachcert.checks.stored import AnyPath, plain, read_document, typed
from teachcert.checks.sweeps.assignment import Assignment, Finding, Found
from teachcert.reference import InputError, teachers
from teachcert.reference.formats.output import write_text

FORMAT, VERSION = "teachcert-sweep", 1
SECONDS_BETWEEN_SAVES = 2


class Journal:
    """Without a path, it keeps nothing."""

    def __init__(self, path: AnyPath | None, assignment: Assignment) -> None:
        self._path, self._saved_at = path, time.monotonic()
        self._pieces: dict[str, Any] = {}
        self._unsaved = False
        if path is None:
            return
        self._subject = _subject(assignment)
        if Path(path).exists():
            document = read_document(path, FORMAT, VERSION)
            if differing := [k for k, v in self._subject.items() if document.get(k) != v]:
                raise InputError(
                    f"{path} is from another sweep, which differs in its "
                    f"{differing[0].replace('_', ' ')}: delete it, or name another file"
                )
            self._pieces = typed(document.get("pieces"), dict[str, Any], path)
        else:
            self._unsaved = True
            self.save()  # a path that cannot be written is best found before the work

    def recall(self, piece: object, kind: type[Found]) -> Found | None:
        if self._path is None or (key := _digest(repr(piece).encode())) not in self._pieces:
            return None
        entry = self._pieces[key]
        # A finding with a part missing would read as one in which nothing went wrong.
        if not isinstance(entry, list) or len(entry) != 2 or entry[0] != _seal(key, entry[1]):
            raise InputError(f"{self._path} is damaged: delete it, or name another file")
        return typed(entry[1], kind, self._path)

    def keep(self, piece: object, finding: Finding) -> None:
        if self._path is not None and finding.final:
            key, data = _digest(repr(piece).encode()), plain(finding)
            self._pieces[key] = [_seal(key, data), data]
            self._unsaved = True
            if time.monotonic() > self._saved_at + SECONDS_BETWEEN_SAVES:
                self.save()

    def save(self) -> None:
        if self._path is not None and self._unsaved:
            document = {"format": FORMAT, "version": VERSION, **self._subject}
            write_text(self._path, json.dumps({**document, "pieces": self._pieces}) + "\n")
            self._saved_at, self._unsaved = time.monotonic(), False


def _subject(assignment: Assignment) -> dict[str, Any]:
    """All that a piece's finding depends on, besides the piece."""
    question = assignment.question
    if not all(isinstance(part, str) for part in (question.teacher, *question.claims)):
        raise InputError(
            "to resume, give the teacher as a name or FILE.py:NAME, and claims as text"
        )
    return {
        "teacher": question.teacher,
        "parameters": {name: repr(value) for name, value in question.parameters.items()},
        "claims": [*question.claims],
        "borrowed_claims": question.claims_of,
        "reference_to_conform_to": question.like,
        "learner_model": question.model and str(question.model),
        "use_of_the_target": not assignment.without_target,
        "teachcert_version": version("teachcert"),
        "teacher_source": _digest(b"\0".join(_sources(str(question.teacher)))),
    }


def _sources(teacher: str) -> list[bytes]:
    """The reference teachers, a user's file, and what that imports from its own folder."""
    files = sorted(Path(teachers.__file__).parent.glob("*.py"))
    if loading.is_file_reference(teacher):
        path = Path(teacher.rpartition(":")[0]).resolve()
        finder = _Finder([str(path.parent)])
        finder.run_script(str(path))  # it only reads the imports
        found = (getattr(module, "__file__", None) for module in finder.modules.values())
        files += sorted(map(Path, filter(None, found)))
    return [file.read_bytes() for file in files]


class _Finder(ModuleFinder):
    """It also enters a folder without `__init__.py`, as `import` does."""

    def import_module(self, partname: str, fqname: str, parent: Any) -> Any:
        spec = PathFinder.find_spec(partname, (parent.__path__ or []) if parent else self.path)
        if spec is None or spec.origin:
            return super().import_module(partname, fqname, parent)
        module: Any = self.add_module(fqname)
        module.__path__ = list(spec.submodule_search_locations or ())
        return module


def _seal(key: str, data: object) -> str:
    return _digest(json.dumps([key, data], sort_keys=True).encode())


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:32]
