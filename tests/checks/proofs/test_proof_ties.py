"""An obligation is about the code only if real runs meet its assumptions.

Each observer plays the product's teachers and yields, for an obligation, the values that its
variables take on a real step. Where a teacher loops within a round, the observer retraces the loop
and checks that it ends at the teacher's own weights and figures.
"""

from collections import Counter, defaultdict
from dataclasses import replace
from fractions import Fraction
from functools import cache
from random import Random
from statistics import mean

import pytest
import z3

from teachcert.checks.proofs import OBLIGATIONS
from teachcert.checks.proofs.obligation import pow2
from teachcert.exact.game import solve_game
from teachcert.exact.optima import certifying_size, teaching_size
from teachcert.reference import Accept, HypothesisClass, Send, Setting, Smooth, WorstCase, clg, play
from teachcert.reference.learners import first, stubborn
from teachcert.reference.teachers import base, close, nonrealizable, residual
from teachcert.reference.tree import Tree

SEEDS = range(60)


def random_class(seed, labels=2):
    random = Random(seed)
    m, density = random.randint(2, 14), random.uniform(0.1, 0.8)
    rows = [
        [random.randrange(1, labels) * (random.random() < density) for _ in range(m)]
        for _ in range(random.randint(2, 16))
    ]
    return HypothesisClass.from_array([[0] * m, [1] * m, *rows])


def random_task(seed, labels=2, without_target=False):
    cls = random_class(seed, labels)
    return cls.task(cls.names[0], without_target=without_target)


class Script:
    """Gives a run's answers of chance again, and notes the law of the draws."""

    def __init__(self, tosses):
        self.answers, self.law, self.times = (toss.answer for toss in tosses), {}, 0

    def coin(self, p):
        return next(self.answers)

    def draws(self, law, times):
        self.law, self.times = law, times
        return next(self.answers)


def rounds_of(teacher, task, seed, model=None):
    sent = frozenset()
    for step in play(teacher, task, stubborn, seed, model=model).steps:
        (h,), script = step.offered, Script(step.tosses)
        reply = teacher.respond(task.wrong(h), script)
        yield teacher, h, sent, script, reply
        if isinstance(reply, Send):
            teacher, sent = reply.then, sent | reply.examples


def in_units(weights, examples, one):
    """The proofs count weights in whole units, of which `one` make a weight of 1."""
    assert all((w * one).denominator == 1 for w in weights.of(examples).values())
    return {e: int(w * one) for e, w in weights.of(examples).items()}


def doublings_of(inner, wrong, reply, times):
    """Yields each example's units before each doubling, and then counts that doubling."""
    units = in_units(inner.W, wrong, 2 * inner.omega)
    for _ in range(reply.figures["doublings"]):
        yield units
        units = {e: 2 * u for e, u in units.items()}
        times.update(wrong)
    if isinstance(reply, Send):
        then = getattr(reply.then, "inner", reply.then)
        if then is not reply.then:  # `residual` gives no weight to what it has sent
            units |= dict.fromkeys(reply.examples, 0)
        assert in_units(then.W, wrong, 2 * inner.omega) == units


def observe_base(seed, start=lambda m: base.base(Setting(m, 2))):
    task = random_task(seed)
    best, g = set(teaching_size(task).examples), clg(task.m)
    times, done, products = Counter(), 0, dict.fromkeys(range(len(task.errors)), Fraction(1))
    alpha = Fraction(1, 2 + seed)

    def phi(p):
        return 1 if p <= alpha else alpha / p

    for teacher, h, sent, script, reply in rounds_of(start(task.m), task, seed):
        if not (wrong := task.wrong(h)):
            return
        member, one = min(best & wrong), 2 * teacher.omega
        for units in doublings_of(teacher, wrong, reply, times):
            for e in wrong:
                counts = {"times": times[e], "units": units[e], "total_units": sum(units.values())}
                yield "doubling-one-weight", {"omega": teacher.omega, "g": g, **counts}
            others = sum(times[e] for e in best - {member})
            yield "doubling-invariant", {
                "TS": len(best), "L": 1 + g, "doublings": done, "times": times[member],
                "others": others, "others_next": others + len(best & wrong) - 1,
            }  # fmt: skip
            done += 1
        before, added = (
            Fraction(sum(in_units(teacher.W, wrong, one).values()), one),
            reply.figures["weight"],
        )
        values = {
            "before": before,
            "after": before + added,
            "doublings": reply.figures["doublings"],
        }
        yield "round-adds-less-than-2", values
        yield "round-needs-two-doublings", values
        yield "round-draws", {**values, "r": teacher.r}
        halve = 2 if added > 1 else 1
        assert (script.times, sum(script.law.values())) == (halve * teacher.r, added / halve)
        for rival, p in products.items():
            if not sent & task.wrong(rival):
                z = (1 - sum(script.law.get(e, 0) for e in task.errors[rival])) ** script.times
                now = {"alpha": alpha, "p": p, "phi": phi(p)}
                yield "supermartingale-step", {**now, "z": z, "phi_next": phi(p * z)}
                yield "supermartingale-ends", now
                products[rival] = p * z


def observe_close(seed, model=None):
    cls, alpha = random_class(seed, labels=2 + seed % 2), Fraction(seed % 5, 10)
    task, last = cls.task(cls.names[0]), None
    rows = [cls.matrix()[cls.names.index(name)].tolist() for name in task.names]
    truth = cls.matrix()[0].tolist()
    start = replace(close.close(Setting(task.m, 2), alpha), r=3)
    for teacher, h, sent, _, reply in rounds_of(start, task, seed, model or Smooth(alpha)):
        new, old = task.wrong(h), frozenset() if last is None else task.wrong(last)
        weights = (
            in_units(teacher.base.W, range(task.m), 2 * teacher.base.omega) if teacher.base else {}
        )
        err1 = teacher.base.omega if teacher.base else len(new)
        if last is None:
            old_units = 0
        counts = {"alpha": alpha, "old": len(old), "new": len(new), "shared": len(old & new)}
        if last is not None:
            for labels in zip(truth, rows[last], rows[h], strict=True):
                names = ("true_label", "old_label", "new_label")
                yield "distance-one-example", dict(zip(names, labels, strict=True))
            consistent = [g for g in range(len(rows)) if not sent & task.wrong(g)]
            yield "lemma-4a", {
                **counts, "distance": task.distance(last, h),
                "differ": sum(rows[last][e] != rows[h][e] for e in old & new),
                "nearest": min(task.distance(last, g) for g in consistent),
            }  # fmt: skip
            yield "lemma-4b", {**counts, "err1": err1, "old_units": old_units}
        before = sum(weights.get(e, 1) for e in new)
        if new:
            units = before + 2 * err1 * reply.figures["weight"]
            gain = {"new_units": units, "gain": Fraction(units - len(new), 2 * err1)}
            for name in ("inequality-3", "inequality-3-sharper"):
                yield name, {**counts, **gain, "err1": err1, "old_units": old_units}
        last, old_units = h, before


def observe_figure_5(seed, optimum=certifying_size):
    task = random_task(seed, without_target=True)
    m, k, g, best = task.m, task.k, clg(task.m), set(optimum(task).examples)
    of_best, moves = min(map(frozenset, task.errors), key=len), Counter()
    start = nonrealizable.nonrealizable(Setting(m, 2), rate=2 + seed % 9)
    for number, (teacher, h, sent, _, reply) in enumerate(rounds_of(start, task, seed)):
        wrong = task.wrong(h)
        now = {"k": k, "kappa": len(teacher.sent.among(wrong)), "errors": len(wrong)}
        yield "kappa-at-most-k", {**now, "best_on_sent": len(of_best & sent)}
        if isinstance(reply, Accept):
            yield "accepts-only-the-best", now
            return
        if isinstance(reply, Send):
            rest = set(task.errors) - {task.errors[h]}
            others = [
                sum(min(k + 1, len(s.intersection(b))) for b in rest)
                for s in (sent, sent | reply.examples)
            ]
            yield "rounds-invariant", {
                **now, "n": task.n, "rounds": number,
                "kappa_next": len(reply.then.sent.among(wrong)),
                "others": others[0], "others_next": others[1],
            }  # fmt: skip
        yield "cover-demand", {**now, "in_C": len(best & wrong)}
        W = Counter(in_units(teacher.W, range(m), m))
        total_before = W.total()
        while (short := sum(W[e] for e in wrong)) < (now["kappa"] + 1) * m:
            # Asked for one unit more than it has, the product's `cover` takes exactly one step.
            weights = {e: Fraction(W[e], m) for e in wrong}
            raised = nonrealizable.cover(weights, Fraction(short + 1, m), m)
            after = {e: int(w * m) for e, w in raised.items()}
            moved = {e for e in wrong if after[e] != W[e]}
            for e in wrong:
                yield "cover-one-weight", {"m": m, "w": W[e], "w_next": after[e]}
                if e in moved:
                    yield "cover-moves", {"m": m, "g": g, "w": W[e], "moves": moves[e]}
            units = {
                "total": W.total(), "added": sum(after.values()) - short,
                "rest": sum(W[e] for e in wrong if W[e] < m),
                "started": len(+W), "starting": sum(not W[e] for e in wrong),
            }  # fmt: skip
            yield "cover-invariant", {
                **now, **{name: Fraction(value, m) for name, value in units.items()},
                "CS": len(best), "L": 1 + g, "full": sum(W[e] == m for e in wrong),
                "moves": sum(moves[e] for e in best), "moving": len(moved & best),
            }  # fmt: skip
            moves.update(moved)
            W = Counter({**W, **after})
        assert Fraction(W.total() - total_before, m) == reply.figures["weight"]
        assert not isinstance(reply, Send) or in_units(reply.then.W, range(m), m) == W


def observe_residual(seed):
    task = random_task(seed, without_target=True)
    best, g, level = set(certifying_size(task).examples), clg(task.m), None
    start = residual.residual(Setting(task.m, 2), r=2 + seed % 4)
    for teacher, h, sent, _, reply in rounds_of(start, task, seed):
        wrong, inner = task.wrong(h), teacher.inner
        if not (unsent := wrong - sent):
            return
        if (kappa := len(wrong & sent)) != level:
            level, times, done, inner = kappa, Counter(), 0, start.inner
        now = {"k": task.k, "kappa": kappa, "unsent_in_C": len(best & unsent)}
        yield "residual-overlap", {**now, "errors": len(wrong), "in_C": len(best & wrong)}
        for _ in doublings_of(inner, unsent, reply, times):
            counts = {"doublings": done, "times": sum(times[e] for e in best)}
            yield "residual-invariant", {**now, **counts, "CS": len(best), "L": 1 + g}
            done += 1


def observe_tree(seed):
    if seed > 5:
        return
    random = Random(seed)
    tree = Tree.of([random.sample(range(3), random.randint(1, 2)) for _ in range(6)], 3)
    tasks = {leaf: tree.leaf_class(leaf).task() for leaf in tree.leaves}
    c = teaching_size(tasks[tree.leaves[0]]).size - 1
    solved = solve_game(list(tasks.values()))
    teacher = solved.expected_teacher if seed % 2 else solved.worst_case_teacher
    runs = {leaf: play(teacher, task, first) for leaf, task in tasks.items()}

    def under(node, examples):
        return sum(tree.example(j, s) in examples for j in tree.under(node) for s in range(3))

    for node in range(1, tree.leaves.start):
        run = runs[tree.under(node)[0]]
        ours = {"near", *(f"node{node >> up}" for up in range(node.bit_length()))}
        steps = (s for s in run.steps if run.task.names[s.offered[0]].split("_")[0] in ours)
        sent = {e for step in steps for e in step.examples}
        for name, combine in (("tree-worst-case", max), ("tree-expected", mean)):
            here, below_left, below_right = (
                combine(Fraction(under(v, runs[j].sent)) for j in tree.under(v))
                for v in (node, 2 * node, 2 * node + 1)
            )
            yield name, {
                "c": c, "half": -(-c // 2), "levels": tree.depth - node.bit_length(),
                "left": under(2 * node, sent), "right": under(2 * node + 1, sent),
                "here": here, "below_left": below_left, "below_right": below_right,
            }  # fmt: skip


def observed(*observers):
    found = defaultdict(set)
    for observer in observers:
        for seed in SEEDS:
            for name, values in observer(seed):
                found[name].add(tuple(values.items()))
    return found


def breaches(name, observations):
    """The observations at which the obligation's own formulas are not true."""
    obligation = OBLIGATIONS[name]
    formula, power = z3.And(*obligation.assumptions, obligation.goal), z3.IntVal(0)
    for i in range(8):
        power = z3.If(z3.Var(0, z3.IntSort()) == i, 2**i, power)
    formula = z3.substitute_funs(formula, (pow2(0).decl(), power))
    variables = {str(variable): variable for variable in z3.z3util.get_vars(formula)}
    for values in map(dict, sorted(observations)):
        pairs = [(v, v.sort().cast(str(values[word]))) for word, v in variables.items()]
        if not z3.is_true(z3.simplify(z3.substitute(formula, *pairs))):
            yield values


@cache
def real_runs():
    return observed(observe_base, observe_close, observe_figure_5, observe_residual, observe_tree)


@pytest.mark.parametrize("name", OBLIGATIONS)
def test_real_runs_meet_the_assumptions(name):
    assert len(real_runs()[name]) >= 3
    assert list(breaches(name, real_runs()[name])) == []


class Eager(base.Base):
    """Doubles until the weights sum to 2."""

    def respond(self, wrong, chance):
        halved = self.W.updated({e: self.W[e] / 2 for e in wrong})
        reply = base.Base(self.omega, self.r, halved).respond(wrong, chance)
        if isinstance(reply, Send):
            W = self.W.updated({e: 2 * reply.then.W[e] for e in wrong})
            return replace(reply, then=replace(self, W=W))
        return reply


@pytest.mark.parametrize(
    ("name", "observer"),
    [
        ("lemma-4a", lambda seed: observe_close(seed, WorstCase())),
        ("cover-demand", lambda seed: observe_figure_5(seed, teaching_size)),
        (
            "doubling-one-weight",
            lambda seed: observe_base(seed, lambda m: Eager(m, 4, base.initial_weights(m))),
        ),
    ],
)
def test_the_tie_breaks_for_another_learner_optimum_or_teacher(name, observer):
    steps = (values for seed in SEEDS for seen, values in observer(seed) if seen == name)
    assert any(any(breaches(name, [tuple(values.items())])) for values in steps)
