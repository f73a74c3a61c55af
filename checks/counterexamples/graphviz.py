"""A learner's strategy in Graphviz's DOT language."""

from collections.abc import Sequence

from teachcert.checks.counterexamples.counterexample import Counterexample
from teachcert.checks.counterexamples.words import (
    answer_text,
    names_of,
    offer_text,
    probability_text,
    reply_text,
)
from teachcert.exact.explorer import Strategy
from teachcert.reference import Task
from teachcert.reference.formats.names import printable
from teachcert.reference.runs import Step
from teachcert.reference.task import members

MAX_LABEL = 400


def strategy_dot(strategy: Strategy, title: str = "") -> str:
    """A box for each situation with the learner's answer, and an arrow for each reply."""
    task, lines, endings = strategy.task, [], set()
    for number, situation in enumerate(strategy.situations):
        sent = f"sent: {names_of(task, members(situation.sent))}"
        lines.append(f"s{number} [label={_label(sent, answer_text(task, situation))}]")
        by_lot = len({outcome.step.offered for outcome in situation.outcomes}) > 1
        for probability, step, then in situation.outcomes:
            target = f"s{then}"
            if then is None:
                endings.add(target := _ending(task, step))
            offer = [offer_text(task, step)] if by_lot else []
            label = _label(*offer, reply_text(task, step), probability_text(probability))
            lines.append(f"s{number} -> {target} [label={label}]")
    for ending in sorted(endings):
        colour = "darkgreen" if ending == "accept" else "red"
        lines.append(f"{ending} [shape=oval, color={colour}]")
    return _graph(title, lines)


def counterexample_dot(counterexample: Counterexample) -> str:
    """Its learner. A failure of conformance has only a history, which is drawn as a chain."""
    verdict, task = counterexample.verdict, counterexample.task
    title = f"A learner that breaks {verdict.name}"
    if verdict.strategy:
        return strategy_dot(verdict.strategy, title)
    steps, lines = verdict.run.steps if verdict.run else (), []
    for number, step in enumerate(steps):
        lines.append(f"s{number} [label={_label(offer_text(task, step))}]")
        lines.append(f"s{number} -> s{number + 1} [label={_label(reply_text(task, step))}]")
    return _graph(title, [*lines, f"s{len(steps)} [color=red, label={_label(verdict.detail)}]"])


def _ending(task: Task, step: Step) -> str:
    if step.reply == "fail":
        return "FAIL"
    return "wrong" if any(len(task.errors[h]) > task.k for h in step.offered) else "accept"


def _graph(title: str, statements: Sequence[str]) -> str:
    head = [f"graph [label={_label(title)}, labelloc=t]", "node [shape=box]"]
    return "digraph learner {\n" + "".join(f"  {s};\n" for s in [*head, *statements]) + "}\n"


def _label(*lines: str) -> str:
    """Graphviz reads escapes such as \\N and entities such as &lt; even between quotes."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    cut = (line[:MAX_LABEL] + "..." * (len(line) > MAX_LABEL) for line in map(printable, lines))
    return '"' + "\\n".join(line.translate(escapes) for line in cut) + '"'
