"""The tree and the ordered learner that Appendix D's theorems speak of are the Python ones."""

import json
from dataclasses import dataclass

import pytest
from lean.project import lean
from support import cli

from teachcert.reference import Accept, Send, play, read_class
from teachcert.reference.learners import first

pytestmark = pytest.mark.usefixtures("built")

# The number of sets, and for each item the sets that hold it.
INSTANCES = [
    (1, [[0]]),
    (2, [[0], [0], [1], [1]]),
    (3, [[0], [1], [2]]),
    (4, [[0, 3], [0, 1], [1, 2], [2, 3]]),
    (5, [[4], [0, 2], [2], [0, 2, 4], [1, 2]]),
]
PRINTER = """
import Teachcert.Checkers
open Teachcert Tree

def middle : Teacher
  | wrong :: _ => (wrong.drop (wrong.length / 2)).take 1
  | [] => []

def report (T : Tree) : IO Unit := IO.println <| (List.range T.leaves).map fun leaf =>
  let cls := T.leafClass leaf
  let counts := [T.extra + 1, T.cost middle (fun _ => cls.length) leaf]
  [cls, [counts, (play middle cls cls.length).2]]
"""


@dataclass(frozen=True)
class Middle:
    def respond(self, wrong, chance):
        return Send(frozenset({sorted(wrong)[len(wrong) // 2]}), self) if wrong else Accept()


def python_leaf(tmp_path, sets, items, depth, leaf):
    cover, path = tmp_path / "cover.hgr", tmp_path / "leaf.hgr"
    lines = (" ".join(str(s + 1) for s in item) + "\n" for item in items)
    cover.write_text(f"p hs {sets} {len(items)}\n" + "".join(lines))
    done = cli("make", "lower-bound", cover, "--depth", depth, "--leaf", leaf)
    assert done.exit_code == 0, done.output
    path.write_text(done.stdout)
    head, *rows = (line.split() for line in done.stdout.splitlines() if line[0] != "c")
    run = play(Middle(), read_class(path).task(), first)
    return [[int(e) - 1 for e in row] for row in rows] + [[]], int(head[2]), set(run.sent)


def test_each_leaf_has_the_same_class_in_the_same_order_and_the_same_run(tmp_path):
    trees = [
        (sets, items, depth)
        for sets, items in INSTANCES
        for depth in range(1, 5)
        if len(items) <= 2**depth
    ]
    source = PRINTER + "".join(f"#eval report ⟨{s}, {items}, {d}⟩\n" for s, items, d in trees)
    for tree, line in zip(trees, lean(source).splitlines(), strict=True):
        nodes = range(2 ** (tree[2] - 1), 2 ** tree[2])
        for node, (cls, ((m, cost), sent)) in zip(nodes, json.loads(line), strict=True):
            assert (cls, m, set(sent)) == python_leaf(tmp_path, *tree, node)
            assert cost == len(set(sent))
