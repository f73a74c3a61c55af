"""A pruner against every memoryless learner: all that it can keep, and the most that it can ask."""

from collections.abc import Callable, Hashable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise
from numbers import Integral
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from teachcert.exact.budget import Budget, LimitReached
from teachcert.reference import TeacherError
from teachcert.reference.errors import Blame
from teachcert.reference.pruning import Ask, Brief, Keep
from teachcert.usercode.answering import not_repeatable
from teachcert.usercode.evidence.history import History
from teachcert.usercode.evidence.source import Source
from teachcert.usercode.evidence.subject import Subject, Way, until_settled

Matrix = NDArray[np.integer[Any]]

Dialogue = tuple[int, ...]
"""A learner's answers, as rows of the matrix. They fix the whole run, since a pruner is pure."""


@dataclass(frozen=True)
class Prunings:
    """What was found. All of it can happen; it is all that can only if there is no `limit`."""

    kept: Mapping[frozenset[int], Dialogue]
    """Each set that the pruner can keep, with a shortest way there."""
    longest: Dialogue
    """The run with the most queries or, if `endless`, one that comes back to an earlier state."""
    endless: bool
    limit: str | None


def legal_answers(matrix: Matrix, query: Mapping[int, int]) -> list[int]:
    """The rows with the fewest errors on the labelled examples of `query`."""
    errors = (matrix[:, list(query)] != np.array(list(query.values()))).sum(axis=1)
    return np.flatnonzero(errors == errors.min()).tolist()


def explore_pruner(
    maker: Callable[[Brief], Any], brief: Brief, matrix: Matrix, budget: Budget
) -> Prunings:
    """Give `maker(brief)` every legal answer in every state. `matrix` has a row per hypothesis."""
    subject = Subject(Source.of("pruner", maker), lambda one: _pruner(_guarded(one, brief)), brief)

    def attempt() -> tuple[_Search, str | None]:
        search = _Search(subject, brief, matrix, budget)
        with subject.watched():
            try:
                with budget.alarm():
                    search.explore()
            except LimitReached as reached:
                return search, str(reached)
        return search, None

    search, limit = until_settled(attempt)
    graph = search.graph
    endless = not nx.is_directed_acyclic_graph(graph)
    if endless:
        loop = nx.find_cycle(graph, 0)
        path = nx.shortest_path(graph, 0, loop[0][0]) + [edge[1] for edge in loop]
    else:
        path = nx.dag_longest_path(graph)
    kept = {examples: search.dialogue_to(state) for examples, state in search.kept.items()}
    return Prunings(kept, search.answers_along(path), endless, limit)


class _Search:
    """Breadth first. States are numbered as they are met, and an edge is one query's answer."""

    def __init__(self, subject: Subject, brief: Brief, matrix: Matrix, budget: Budget) -> None:
        self.subject, self.brief, self.matrix, self.budget = subject, brief, matrix, budget
        self.graph: nx.DiGraph[int] = nx.DiGraph()
        self.kept: dict[frozenset[int], int] = {}
        self._states: list[tuple[Any, Hashable]] = []
        self._numbers: dict[Hashable, int] = {}
        self._labels = cache(lambda row: tuple(matrix[row].tolist()))

    def explore(self) -> None:
        subject = self.subject
        self._number(subject.first if subject.by_value else History(subject))
        for number, state in enumerate(self._states):  # grows meanwhile
            self.budget.count(number + 1)
            move = self._call(state, self._move)
            if not subject.is_ours and (again := self._call(state, self._move)) != move:
                raise not_repeatable("pruner", "In one state", *map(_text, (move, again)))
            if isinstance(move, Keep):
                self.kept.setdefault(frozenset(map(int, move.examples)), number)
            for answer in legal_answers(self.matrix, move.query) if isinstance(move, Ask) else ():
                self.budget.poll()
                step = partial(self._step, self._labels(answer))
                then = (
                    self._call(state, step)
                    if subject.by_value
                    else History(subject, state[0], step)
                )
                self.graph.add_edge(number, self._number(then), answer=answer)

    def dialogue_to(self, state: int) -> Dialogue:
        return self.answers_along(nx.shortest_path(self.graph, 0, state))

    def answers_along(self, path: Sequence[int]) -> Dialogue:
        return tuple(self.graph.edges[edge]["answer"] for edge in pairwise(path))

    def _move(self, pruner: Any) -> Ask | Keep:
        return _lawful(_guarded(pruner.move), self.brief)

    def _step(self, labels: tuple[int, ...], pruner: Any) -> Any:
        if not self.subject.by_value:  # its move may be what prepares it to hear
            self._move(pruner)
        return _pruner(_guarded(pruner.hear, labels))

    def _call(self, state: tuple[Any, Hashable], call: Callable[[Any], Any]) -> Any:
        subject, (pruner, key) = self.subject, state
        try:
            with subject.closely():
                return call(pruner if subject.by_value else pruner.live())
        finally:
            subject.require_unchanged()
            if not subject.is_ours and self._key(pruner) != key:
                subject.fall_back(Way.HISTORY, "it changes its own state in place")

    def _key(self, state: Any) -> Any:
        plain = self.subject.by_value and not self.subject.is_ours
        return self.subject.key(state) if plain else state

    def _number(self, state: Any) -> int:
        if (key := self._key(state)) not in self._numbers:
            self._numbers[key] = len(self._states)
            self.graph.add_node(len(self._states))
            self._states.append((state, key))
        return self._numbers[key]


def _pruner(state: Any) -> Any:
    if isinstance(state, type) or not (hasattr(state, "move") and hasattr(state, "hear")):
        raise TeacherError(f"{state!r} is no pruner: that has the methods move and hear")
    return state


def _text(move: Ask | Keep) -> str:
    return f"moved {move!r}"


def _guarded(function: Callable[..., Any], *arguments: object) -> Any:
    with Blame("the pruner raised"):
        return function(*arguments)


def _lawful(move: object, brief: Brief) -> Ask | Keep:
    if isinstance(move, Ask) and isinstance(move.query, Mapping):
        if not _all_below(move.query.keys(), len(brief.truth)):
            raise TeacherError(f"a query's examples must be from 0 to {len(brief.truth) - 1}")
        if not _all_below(move.query.values(), brief.labels):
            raise TeacherError(f"a query's labels must be from 0 to {brief.labels - 1}")
        return move
    if isinstance(move, Keep) and isinstance(move.examples, Set):
        if strangers := set(move.examples).difference(brief.examples):
            raise TeacherError(f"the pruner kept {strangers.pop()!r}, which it was not given")
        return move
    raise TeacherError(f"the pruner's move is {move!r}, not Ask(dict) or Keep(frozenset)")


def _all_below(numbers: Any, bound: int) -> bool:
    kinds = set(map(type, numbers))
    if bool in kinds or not all(issubclass(kind, Integral) for kind in kinds):
        return False
    return bool(min(numbers, default=0) >= 0 and max(numbers, default=0) < bound)
