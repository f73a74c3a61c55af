"""Pruning: Section 4 and Proposition 1.

From a set X it keeps a subset with the same consistent hypotheses, from which no example can be
dropped, in at most |X|·(|Y|−1) queries. The result is minimal, which need not be minimum.

Its learner is memoryless: it answers each labelled set with a hypothesis that has the fewest errors
on that set. Since a query may carry false labels, pruners have a protocol of their own. Like a
teacher, a pruner is an immutable, hashable value, so that the checker can try every answer on it.

Departure from the text: once one label shows that an example is needed, the others are not asked.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, Self

Labels = Sequence[int]
"""A hypothesis: its label for each example, as a position in the class's list of labels."""


@dataclass(frozen=True)
class Brief:
    """All that a pruner is told. It never sees the class."""

    examples: tuple[int, ...]
    """The set to prune, in the order to try it."""
    truth: tuple[int, ...] = field(hash=False)  # long, and the same in every state
    """The target's labels."""
    labels: int
    """|Y|: labels are numbered from 0."""


@dataclass(frozen=True)
class Ask:
    """Ask the learner about these examples with these labels, true or not."""

    query: Mapping[int, int]


@dataclass(frozen=True)
class Keep:
    """Stop, with this subset."""

    examples: frozenset[int]


class Pruner(Protocol):
    """Both methods are pure functions."""

    def move(self) -> Ask | Keep:
        """What to do now."""

    def hear(self, answer: Labels) -> "Pruner":
        """The state after the learner has answered the query of `move`."""


@dataclass(frozen=True)
class Prune:
    """The paper's pruner. Start it as `Prune(brief)`."""

    brief: Brief
    decided: int = 0
    kept: tuple[int, ...] = ()
    labels_tried: int = 0

    def move(self) -> Ask | Keep:
        X, truth, Y = self.brief.examples, self.brief.truth, self.brief.labels
        if self.decided == len(X) or Y == 1:
            return Keep(frozenset(self.kept))
        e, *undecided = X[self.decided :]
        y = (truth[e] + 1 + self.labels_tried) % Y
        return Ask({**{other: truth[other] for other in (*self.kept, *undecided)}, e: y})

    def hear(self, answer: Labels) -> Self:
        asked = self.move()
        assert isinstance(asked, Ask)
        if all(answer[e] == y for e, y in asked.query.items()):
            return self.decide(keep=True)
        if self.labels_tried + 1 == self.brief.labels - 1:
            return self.decide(keep=False)
        return replace(self, labels_tried=self.labels_tried + 1)

    def decide(self, keep: bool) -> Self:
        """Go on to the next example."""
        kept = (*self.kept, self.brief.examples[self.decided]) if keep else self.kept
        return replace(self, decided=self.decided + 1, kept=kept, labels_tried=0)


def play_pruner(
    pruner: Pruner, learner: Callable[[Mapping[int, int]], Labels]
) -> tuple[frozenset[int], int]:
    """What `pruner` keeps against one learner, and how many queries it made."""
    queries = 0
    while isinstance(move := pruner.move(), Ask):
        pruner, queries = pruner.hear(learner(move.query)), queries + 1
    return move.examples, queries
