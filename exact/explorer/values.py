"""Each quantity as a maximum on a graph, or on its product with what a run must remember."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from math import inf
from typing import Any

import numpy as np

from teachcert.exact.budget import Budget, Limits
from teachcert.exact.explorer.expectation import Reward
from teachcert.exact.explorer.graph import Graph
from teachcert.exact.explorer.maxima import Endless, Maximum, Mean, Total, Witness, whole
from teachcert.exact.explorer.search import Search
from teachcert.exact.terms.proof import Fact
from teachcert.exact.terms.quantities import Cut, Most, Peak, Probability, Quantity, Tail, amount_of
from teachcert.reference.arithmetic.numbers import fraction

MAX_LISTED = 16
"""Up to so many errors in one answer, a tail of the examples is found by listing the sets drawn."""


class Values:
    def __init__(self, graph: Graph, budget: Budget) -> None:
        self.graph, self.budget = graph, budget
        self._task = graph.plans.positions.game.task
        self._maxima: dict[Fact, tuple[bool, Maximum]] = {}
        self._capped: dict[int | None, Graph] = {None: graph}

    def bound(self, fact: Fact) -> Any:
        """The most that a first answer is worth."""
        quantity = fact.quantity
        if (plain := self._plain_tail(fact)) is not None:
            return plain
        if fact.from_below and not self.is_attained(fact):
            return 0
        maximum = self.maximum(fact)
        if quantity.opening is None:
            return maximum.value(maximum.graph.start, fact.from_below)
        return max(map(maximum.worth, maximum.graph.opening_actions(quantity.opening)), default=0)

    def is_attained(self, fact: Fact) -> bool:
        """A tail is only bounded from above, if edges have only their greatest counts."""
        return not (self._needs_counts(fact.quantity) and self._with_counts is self.graph)

    def maximum(self, fact: Fact) -> Maximum:
        """Whatever its opening."""
        quantity = fact.quantity
        is_mean = not isinstance(quantity, Most | Peak)
        every_first = isinstance(quantity, Tail) or (is_mean and quantity.opening is not None)
        upper = not fact.from_below or self.graph.plans.is_exact
        key = Fact(replace(quantity, opening=None), fact.cap, not upper)
        if key not in self._maxima or every_first > self._maxima[key][0]:
            graph = self.product(key.quantity, fact.cap, self.budget)
            maximum = self._solved(graph, key.quantity, upper, every_first, self.budget)
            self._maxima[key] = every_first, maximum
        return self._maxima[key][1]

    def witness(self, fact: Fact) -> Callable[[], Witness]:
        quantity, plain = fact.quantity, self._plain_tail(fact) is not None
        if isinstance(quantity, Tail) and (plain or not self.is_attained(fact)):
            quantity = Most(quantity.amount, opening=quantity.opening)
        maximum = self.maximum(Fact(quantity, fact.cap, True))
        if quantity.opening is None:
            return maximum.witness

        def for_that_opening() -> Witness:
            graph, endless = maximum.graph.opening_with(quantity.opening), Limits(seconds=inf)
            return self._solved(graph, quantity, False, False, Budget(endless)).witness()

        return for_that_opening

    def product(
        self, quantity: Quantity, cap: int | None, budget: Budget, exact: bool = True
    ) -> Graph:
        """For a tail, the nodes that have passed its threshold have no actions, and are `passed`.

        Unless it is to be `exact`, each edge counts the most examples that it can send.
        """
        if not isinstance(quantity, Tail):
            if cap not in self._capped:
                self._capped[cap] = self.graph.product(cap, None, 1, budget)
            return self._capped[cap]
        graph = self._with_counts if exact and self._needs_counts(quantity) else self.graph
        gains, unit = whole([amount_of(event, quantity.amount) for event in graph.events])
        above = quantity.above * unit
        enough = int(-(-above // 1) if quantity.or_equal else above // 1 + 1)
        product = graph.product(cap, np.array(gains, object), enough, budget)
        product.unit = unit
        return product

    def _solved(
        self, graph: Graph, quantity: Quantity, upper: bool, every_first: bool, budget: Budget
    ) -> Maximum:
        events, nowhere = graph.events, np.zeros(graph.size, bool)
        match quantity:
            case Most(amount):
                return Total(graph, [amount_of(e, amount) for e in events], False, budget.poll)
            case Peak(measure):
                amounts = [max(0, amount_of(event, measure)) for event in events]
                return Total(graph, amounts, True, budget.poll)
            case Probability("endless"):
                return Endless(graph, upper, every_first, budget.poll)
            case Probability():
                reward = Reward([quantity.happens(e, self._task.k) for e in events], nowhere)
            case Cut() | Tail():
                prizes = graph.unexplored if isinstance(quantity, Cut) else graph.passed
                reward = Reward([0] * len(events), prizes)
            case _:
                reward = Reward(None, nowhere)
        return Mean(graph, reward, upper, every_first, budget.poll)

    def _plain_tail(self, fact: Fact) -> int | None:
        """The value of a tail whose threshold is passed by every run, or by none."""
        if not isinstance(tail := fact.quantity, Tail):
            return None
        most = self.bound(Fact(Most(tail.amount, opening=tail.opening), fact.cap))
        if tail.exceeded_by(0) or (most != inf and not tail.exceeded_by(fraction(most))):
            return int(tail.exceeded_by(0))
        return None

    def _needs_counts(self, quantity: Quantity) -> bool:
        if not (isinstance(quantity, Tail) and self.graph.plans.hides_counts):
            return False
        return quantity.amount == "examples" or not isinstance(quantity.amount, str)

    @cached_property
    def _with_counts(self) -> Graph:
        """The same nodes with an edge for each set drawn, if there are not too many of those."""
        if max(map(len, self._task.errors)) > MAX_LISTED:
            return self.graph
        positions = self.graph.plans.positions
        search = Search(positions, by_blocks=False)
        positions.budget = self.budget
        with positions.game.watched(self.budget):
            search.expand(self.graph.nodes)
        return search.graph()
