"""An explored game in DRN, the explicit format of the Storm model checker.

The labels are `fail`, `wrong` (it accepted a hypothesis that is not best), `end` (the run is over)
and `unexplored`. The reward `examples` counts new examples.
"""

from collections import Counter
from collections.abc import Iterator

from gmpy2 import mpq

from teachcert.exact.explorer.exploration import Exploration
from teachcert.exact.explorer.positions import END
from teachcert.exact.terms.quantities import Probability

QUERIES = 'Pmax=? [F "fail"]', 'Rmax=? [F ("end" | "unexplored")]'
"""For P(FAIL) and the mean of examples. A run that was cut off never ends, so it must count too."""

_ENDINGS = Probability("fail"), Probability("wrong")


def drn_lines(exploration: Exploration) -> Iterator[str]:
    graph, k = exploration.graph, exploration.task.k
    # These come last. Storm only knows a label that some state has, so each is always there.
    labels = {graph.size: "fail end", graph.size + 1: "wrong end", graph.size + 2: "unexplored"}
    final = [
        next((graph.size + i for i, ending in enumerate(_ENDINGS) if ending.happens(event, k)), END)
        for event in graph.events
    ]
    size = graph.size + len(labels)
    choices = len(graph.edges) + size - len(graph.nodes)
    yield from ["@type: MDP", "@parameters", "", "@reward_models", "examples"]
    yield from ["@nr_states", str(size), "@nr_choices", str(choices), "@model"]
    labels |= {END: "end", graph.start: "init"}
    for node in range(size):
        yield f"state {node} [0] {labels.get(node, '')}".rstrip()
        actions = graph.actions_at(node) if node < graph.size else ()
        if not actions:
            stays = node == END or node >= graph.size
            yield from ["\taction 0 [0]", f"\t\t{node if stays else size - 1} : 1"]
        for number, move in enumerate(map(graph.move, actions)):
            row: Counter[int] = Counter()
            for weight, event, target in zip(move.weights, move.events, move.targets, strict=True):
                row[final[event] if target == END else target] += weight
            yield f"\taction {number} [{mpq(move.examples, move.total)}]"
            yield from (f"\t\t{target} : {mpq(row[target], move.total)}" for target in sorted(row))
