"""Between runs, which go by the numbers of a task, and logs, which go by names."""

import inspect
from collections.abc import Hashable, Sequence

from teachcert.checks.claims.context import Context
from teachcert.checks.findings import Report
from teachcert.checks.paper.catalog import TEACHERS
from teachcert.checks.question import Question
from teachcert.checks.sampled.running import Sample
from teachcert.checks.stored import AnyPath
from teachcert.reference import HypothesisClass, InputError, LearnerError, Run
from teachcert.reference.arithmetic.numbers import fraction, is_exact
from teachcert.reference.classes import ErrorSets
from teachcert.reference.formats.log import Header, LoggedRun, LoggedStep, log_lines
from teachcert.reference.formats.names import quoted
from teachcert.reference.formats.output import write_text
from teachcert.reference.play import Classroom
from teachcert.reference.runs import Step


def write_log(
    path: AnyPath, report: Report[Sample], question: Question, planned: int | None = None
) -> None:
    """Record the runs of `run`, with what `audit` needs in order to judge them alike."""
    runs = [run for sample in report.results for run in sample.runs]
    entry = question.borrowed
    taken = {"N", *(inspect.signature(entry.maker).parameters if entry else question.parameters)}
    header = Header(
        runs[0].task.k > 0,
        next((name for name, known in TEACHERS.items() if known is entry), None),
        {
            name: fraction(value)
            for name, value in question.parameters.items()
            if name in taken and is_exact(value) and value >= 0
        },
        str(report.results[0].model),
    )
    write_text(path, "".join(log_lines(header, runs, planned)))


class Resolver:
    """Turns a log's names into a task's numbers, and holds its learner to the model."""

    def __init__(self, cls: HypothesisClass, context: Context) -> None:
        self.context = context
        task = context.task
        rows: Sequence[Hashable]
        rows = cls.errors if isinstance(cls, ErrorSets) else [r.tobytes() for r in cls.matrix()]
        row_of = dict(zip(cls.names, rows, strict=True))
        # A task keeps one of several equal hypotheses, and a log may name any of them.
        numbers = {row_of[name]: h for h, name in enumerate(task.names)}
        self._hypotheses = {name: numbers.get(row) for name, row in row_of.items()}
        self._examples = {name: e for e, name in enumerate(task.examples)}

    def run(self, source: str, logged: LoggedRun) -> Run:
        task, model = self.context.task, self.context.model
        lesson, steps = Classroom(task, model), list[Step]()
        line = logged.last_line
        try:
            for one in logged.steps:
                line, step = one.line, self._step(one)
                if not steps or steps[-1].reply != "again":
                    self._require_allowed(step, one, lesson.allowed())
                    lesson.give(list(map(lesson.offer_of, step.offered)))
                elif step.offered != steps[-1].offered:
                    raise InputError('after "again", the same hypothesis must be "offered"')
                steps.append(step)
                lesson.hear(step)
            line = logged.last_line
            if logged.ending == "exhausted" and (allowed := lesson.allowed()):
                raise LearnerError(
                    f"the learner is at fault: it stopped, but a {model} learner could still "
                    f"offer {task.names[allowed[0]]}"
                )
        except InputError as error:
            raise type(error)(f"{source}: line {line}: {error}") from None
        return Run(task, tuple(steps), logged.ending)

    def _step(self, logged: LoggedStep) -> Step:
        task = self.context.task
        offered = []
        for name in logged.offered:
            if name not in self._hypotheses:
                raise _unknown("hypothesis", name, task.names)
            if (h := self._hypotheses[name]) is None:
                raise LearnerError(
                    f"the learner is at fault: it offered {name}, but the class lacks the target"
                )
            offered.append(h)
        for name in logged.sent:
            if name not in self._examples:
                raise _unknown("example", name, task.examples)
        examples = tuple(sorted({self._examples[name] for name in logged.sent}))
        batch = tuple(sorted(offered, key=lambda h: (task.errors[h], h)))
        return Step(batch, logged.reply, examples, logged.figures)

    def _require_allowed(self, step: Step, logged: LoggedStep, allowed: Sequence[int]) -> None:
        if illegal := set(step.offered).difference(allowed):
            name = next(name for name in logged.offered if self._hypotheses[name] in illegal)
            names = self.context.task.names
            instead = f"could have offered {names[allowed[0]]}" if allowed else "had to stop"
            raise LearnerError(
                f"the learner is at fault: it offered {name}, which a {self.context.model} learner "
                f"may not. It {instead}."
            )


def _unknown(kind: str, name: str, names: Sequence[str]) -> InputError:
    return InputError(
        f"the class has no {kind} named {quoted(name)}: its names run from {quoted(names[0])} "
        f"to {quoted(names[-1])}"
    )
