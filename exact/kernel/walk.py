"""Listing a game from its start. The proof says which of its positions a branch leads to, and
that is checked."""

from collections.abc import Hashable, Iterator
from functools import cache
from math import inf
from typing import Any, NamedTuple

from teachcert.exact.budget import Budget
from teachcert.exact.kernel.rules import Answer, Rules
from teachcert.exact.terms.events import Event
from teachcert.exact.terms.game import Game
from teachcert.exact.terms.proof import Branch, Position, Proof, ProofRejected

END, CUT = -1, -2
"""Where a run ends, and where the proof cuts it off."""


class Transition(NamedTuple):
    low: Any
    high: Any
    event: Event
    target: int


class Walk:
    def __init__(self, game: Game, proof: Proof, budget: Budget) -> None:
        self.game, self.proof, self.budget, minds = game, proof, budget, proof.minds
        require((minds.model, minds.task) == (game.model, game.task), "it is about another game")
        self.rules, self._symmetric = Rules(game, minds, budget.poll), game.symmetric
        self.listed: dict[int, dict[int, list[Transition]]] = {}
        """For a position and the place of an answer there, its transitions."""
        self.position: Any = cache(proof.position)  # so that the proof cannot change its mind
        self.answers = cache(lambda number: list(self.rules.answers(self.position(number))))
        self._description = cache(self.rules.description)
        self._alike: set[Hashable] = set()
        proof.begin(self.rules.start, self._all_branches)
        require(self.position(0) is self.rules.start, "it leaves out the first position")

    def transitions(self) -> Iterator[Transition]:
        return (
            one for answers in self.listed.values() for some in answers.values() for one in some
        )

    def list_all(self) -> None:
        reached, seen = [0], {0, END, CUT}
        for number in reached:  # which grows meanwhile
            for place in range(len(self.answers(number))):
                for one in self.list_answer(number, place):
                    if one.target not in seen:
                        seen.add(one.target)
                        reached.append(one.target)

    def list_answer(self, number: int, place: int) -> list[Transition]:
        listed = self.listed.setdefault(number, {})
        if place not in listed:
            branches = self._branches(self.position(number), self.answers(number)[place])
            listed[place] = [
                Transition(one.low, one.high, one.event, self._target(number, one))
                for one in branches
            ]
        return listed[place]

    def _branches(self, position: Position, answer: Answer) -> list[Branch]:
        return self.rules.branches(position, answer, inf)

    def _all_branches(self, position: Position) -> list[Branch]:
        answers = self.rules.answers(position)
        return [one for answer in answers for one in self._branches(position, answer)]

    def _target(self, number: int, branch: Branch) -> int:
        if branch.then is None:
            return END
        target, names = self.proof.find(number, branch)
        require(target >= 0, "a position has no number")
        if (named := self.position(target)) is None:
            return CUT
        if named is not branch.then and (key := (branch.then, names, named)) not in self._alike:
            require(self._symmetric, "it takes one position for another")
            examples = list(range(self.game.task.m))
            require(sorted(names or examples) == examples, "a renaming is no permutation")
            renamed = self.rules.description(branch.then, names)
            require(renamed == self._description(named, None), "a renaming does not fit")
            self._alike.add(key)
        return target


def require(condition: bool, flaw: str) -> None:
    if not condition:
        raise ProofRejected(flaw)
