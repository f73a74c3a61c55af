"""The part of a game that the kernel has listed: all of it, or a sample.

The budget is counted in branches, so that no report depends on the clock.
"""

from collections.abc import Hashable
from functools import cache
from math import inf
from random import Random
from typing import Any, NamedTuple

from teachcert.exact.budget import Budget
from teachcert.exact.kernel.chance import TooManyBranches
from teachcert.exact.kernel.rules import Answer, Rules
from teachcert.exact.terms.events import Event
from teachcert.exact.terms.game import Game
from teachcert.exact.terms.proof import Branch, Position, Proof, ProofRejected

END, CUT = -1, -2
"""Where a run ends, and where the proof cuts it off."""
ITEMS = 256
"""A branch costs one more for each so many hypotheses and examples that it handles."""
TRIES = 4
"""The answers that a sample tries at a position, before it takes the smallest."""


class Transition(NamedTuple):
    low: Any
    high: Any
    event: Event
    target: int


class Walk:
    def __init__(self, game: Game, proof: Proof, budget: Budget) -> None:
        self.rules, self._proof = Rules(game, proof.minds, budget.poll), proof
        self._symmetric, self._budget = game.symmetric, budget
        self.listed: dict[int, dict[int, list[Transition]]] = {}
        """For a position and the place of an answer there, its transitions."""
        self.left: float = inf
        self.random = Random(0)
        self.answers, self._smallest = cache(self._answers), cache(self._with_fewest_errors)
        self._branches: dict[tuple[Position, int], list[Branch]] = {}
        self._description = cache(self.rules.description)
        self._alike: set[Hashable] = set()
        self._named = cache(proof.position)  # so that the proof cannot change its mind
        minds = self.rules.minds
        require((minds.model, minds.task) == (game.model, game.task), "it is about another game")
        proof.begin(self.rules.start, self._all_branches)
        require(self._named(0) is self.rules.start, "it leaves out the first position")

    def list_all(self, branches: float) -> bool:
        """Whether the whole game was listed within so many branches."""
        self.left, reached, seen = branches, [0], {0, END, CUT}
        for number in reached:  # which grows meanwhile
            for place in range(len(self.answers(number))):
                if (transitions := self.list_answer(number, place, self.left)) is None:
                    return False
                for target in dict.fromkeys(one.target for one in transitions):
                    if target not in seen:
                        seen.add(target)
                        reached.append(target)
        return True

    def list_some(self, branches: float) -> None:
        """Random runs, in which every branch is as likely as any other."""
        self.left, number = branches, 0
        while self.left > 0:
            self.left -= 1 + (count := len(self.answers(number))) // ITEMS
            places = [self.random.randrange(count) for _ in range(TRIES)]
            places.append(self._smallest(number))
            found = (self.list_answer(number, place, branches / 4) for place in places)
            onward = [one.target for one in next(filter(None, found), []) if one.target >= 0]
            number = self.random.choice(onward) if onward else 0

    def list_answer(self, number: int, place: int, most: float) -> list[Transition] | None:
        """Its transitions, or None if they cost more than `most`, or than is left."""
        if place not in self.listed.setdefault(number, {}):
            position, answer = self._position(number), self.answers(number)[place]
            each = 1 + (self.rules.size(position) + len(self._errors(answer))) // ITEMS
            if (allowed := min(most, self.left) / each / max(len(answer), 1)) < 1:
                return None
            try:
                branches = self._branches.pop((position, place), None)
                branches = branches or self.rules.branches(position, answer, allowed)
            except TooManyBranches:
                if allowed == inf:
                    raise
                self.left -= each * max(1, allowed / 4)
                return None
            self.left -= each * len(branches)
            self.listed[number][place] = [
                Transition(one.low, one.high, one.event, self._target(number, one))
                for one in branches
            ]
        return self.listed[number][place]

    def _target(self, number: int, branch: Branch) -> int:
        """The proof says which of its positions a branch leads to, and that is checked."""
        if branch.then is None:
            return END
        target, names = self._proof.find(number, branch)
        if (listed := self._named(target)) is None:
            return CUT
        if listed is not branch.then and (key := (branch.then, names, listed)) not in self._alike:
            require(self._symmetric, "it takes one position for another")
            examples = list(range(self.rules.task.m))
            require(sorted(names or examples) == examples, "a renaming is no permutation")
            renamed = self.rules.description(branch.then, names)
            require(renamed == self._description(listed, None), "a renaming does not fit")
            self._alike.add(key)
        require(target >= 0, "a position has no number")
        return target

    def _position(self, number: int) -> Position:
        position = self._named(number)
        assert position is not None
        return position

    def _answers(self, number: int) -> list[Answer]:
        return list(self.rules.answers(self._position(number)))

    def _with_fewest_errors(self, number: int) -> int:
        sizes = [len(self._errors(answer)) or inf for answer in self.answers(number)]
        return sizes.index(min(sizes))

    def _errors(self, answer: Answer) -> tuple[int, ...]:
        errors = self.rules.task.errors
        return max((errors[h] for offer in answer for h in offer.offered), key=len, default=())

    def _all_branches(self, position: Position) -> list[Branch]:
        for place, answer in enumerate(answers := list(self.rules.answers(position))):
            self._branches[position, place] = self.rules.branches(position, answer)
        return [one for place in range(len(answers)) for one in self._branches[position, place]]


def require(condition: bool, flaw: str) -> None:
    if not condition:
        raise ProofRejected(flaw)
