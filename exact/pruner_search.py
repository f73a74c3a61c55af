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
from teachcert.exact.explorer import purity
from teachcert.reference import InputError, TeacherError
from teachcert.reference.pruning import Ask, Brief, Keep, Prune
from teachcert.reference.replies import own_traceback

Matrix = NDArray[np.integer[Any]]

_OPENINGS = 8  # states that each get a turn to come first, with a pruner's caches emptied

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
    search = _Search(brief, matrix, budget)
    limit = None
    try:
        with search.table.undoing(), budget.alarm(), purity.global_generators_untouched():
            search.explore(maker)
    except LimitReached as reached:
        limit = str(reached)
    except TeacherError as error:
        if str(error) != purity.OUTSIDE_RANDOMNESS:
            raise
        raise TeacherError("the pruner uses randomness, which the checker cannot follow") from None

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

    def __init__(self, brief: Brief, matrix: Matrix, budget: Budget) -> None:
        self.brief, self.matrix, self.budget = brief, matrix, budget
        self.graph: nx.DiGraph[int] = nx.DiGraph()
        self.kept: dict[frozenset[int], int] = {}
        self._states: list[Any] = []
        self._numbers: dict[Hashable, int] = {}
        self.table = purity.StateTable()
        self._labels = cache(lambda row: tuple(matrix[row].tolist()))

    def explore(self, maker: Callable[[Brief], Any]) -> None:
        self._number(_guarded(maker, self.brief))
        replies = []
        for number, state in enumerate(self._states):  # grows meanwhile
            self.budget.count(number + 1)
            move, successors = reply = self._reply(state)
            if isinstance(move, Keep):
                self.kept.setdefault(frozenset(map(int, move.examples)), number)
            for answer, successor in successors.items():
                self.graph.add_edge(number, successor, answer=answer)
            if type(state) is not Prune:
                replies.append((state, reply))
        if self.table.kinds:
            with purity.repeating(self.table.kinds):
                repeats = self._number(_guarded(maker, self.brief)) == 0 and all(
                    self._reply(state) == reply for state, reply in replies
                )
            if not repeats:
                raise TeacherError("the pruner has hidden state: one state acted in two ways")
            orders = (replies[i:] + replies[:i] for i in range(min(len(replies), _OPENINGS)))
            self.table.require_only_caches(
                (self._reply(state) == reply for state, reply in order)
                for order in [replies[::-1], *orders]
            )

    def dialogue_to(self, state: int) -> Dialogue:
        return self.answers_along(nx.shortest_path(self.graph, 0, state))

    def answers_along(self, path: Sequence[int]) -> Dialogue:
        return tuple(self.graph.edges[edge]["answer"] for edge in pairwise(path))

    def _reply(self, state: Any) -> tuple[Ask | Keep, dict[int, int]]:
        """The state's move, and the state that follows each legal answer."""
        held = None if type(state) is Prune else self.table.hold(state)
        self.table.note_globals()
        move = _lawful(_guarded(state.move), self.brief)
        successors = {}
        for answer in legal_answers(self.matrix, move.query) if isinstance(move, Ask) else ():
            self.budget.poll()
            successors[answer] = self._number(_guarded(state.hear, self._labels(answer)))
            if held:
                held.require_unchanged()
        if held:
            held.require_unchanged()
        return move, successors

    def _number(self, state: Any) -> int:
        if isinstance(state, type) or not (hasattr(state, "move") and hasattr(state, "hear")):
            raise TeacherError(f"{state!r} is no pruner: that has the methods move and hear")
        _guarded(partial(hash, state))
        key = state if type(state) is Prune else self.table.hold(state)
        if key not in self._numbers:
            self._numbers[key] = len(self._states)
            self.graph.add_node(len(self._states))
            self._states.append(state)
        return self._numbers[key]


def _guarded(function: Callable[..., Any], *arguments: object) -> Any:
    try:
        return function(*arguments)
    except (InputError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        raise TeacherError(f"the pruner raised:\n{own_traceback(error)}") from error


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
