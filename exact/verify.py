"""Check a certificate of optimality, with integers and the standard library alone.

    python -I verify.py CLASS CERTIFICATE

docs/certificates.md defines the format. Nothing here searches, and nothing here trusts the solver.
"""

import csv
import json
import sys
from collections.abc import Collection, Iterator, Sequence
from typing import Any

Row = tuple[Collection[int], int]  # S must hold at least this many of these distinct examples


class Rejected(Exception):
    """The certificate does not prove what it says."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Rejected(reason)


def items(value: Any) -> list[Any]:
    require(type(value) is list, "expected a list")
    return list(value)


def integers(value: Any) -> list[int]:
    require(type(value) is list and set(map(type, value)) <= {int}, "expected a list of integers")
    return list(value)


def example_set(value: Any, known: set[int]) -> set[int]:
    require(all(e in known for e in integers(value)), "an example is in no row")
    require(len(set(value)) == len(value), "a list repeats an example")
    return set(value)


def covers(errors: Sequence[Collection[int]], problem: str) -> list[list[Row]]:
    """The definitions: S solves `problem` when it satisfies every row of one of these lists."""
    k = min(map(len, errors))
    if problem == "ts":
        return [[(wrong, k + 1 if len(wrong) > k else 0) for wrong in errors]]
    if problem == "cs":
        return [[(wrong, min(len(wrong), k + 1)) for wrong in errors]]
    require(problem == "opt", "unknown problem")
    # Some best hypothesis must beat all the others, and sending its own errors never helps it.
    best = dict.fromkeys(frozenset(wrong) for wrong in errors if len(wrong) == k)
    return [[(set(wrong) - own, int(len(wrong) > k)) for wrong in errors] for own in best]


def check_lemma(rows: dict[int, Row], known: set[int], lemma: Row, tree: Any) -> None:
    """Check that every S that satisfies `rows` has at least `least` examples in `among`."""
    among, least = lemma
    some: list[list[int]] = []  # the groups that S meets, on the path to this node
    path: list[list[int]] = []  # those, and the groups that S avoids
    meets: dict[int, bool] = {}  # for each example of a group on the path, which kind it is in
    closed = False
    for kind, *rest in tree:
        numbers = integers(rest)
        require(not closed and numbers, "a node is empty or follows the end of its tree")
        if kind == "split":
            require(meets.keys().isdisjoint(example_set(numbers, known)), "a path splits twice")
            some.append(numbers)
            path.append(numbers)
            meets.update(dict.fromkeys(numbers, True))
            continue
        scale, weights = numbers[0], numbers[2::2]
        require(kind == "leaf" and min([scale, *weights]) >= 0, "not a split or a leaf")
        # scale·|S ∩ among| ≥ bound + the sum over S of slack, where slack = cost − load.
        bound, load = 0, {e: 0 for group in some for e in group}
        for row, weight in zip(numbers[1::2], weights, strict=True):
            examples, demand = rows[row]
            bound += weight * demand
            for e in examples:
                load[e] = load.get(e, 0) + weight
        slack = {e: (scale if e in among else 0) - w for e, w in load.items()}
        # At worst, S takes each negative slack that it may, and the least slack of each group.
        bound += sum(s for e, s in slack.items() if s < 0 and meets.get(e, True))
        bound += sum(max(0, min(map(slack.__getitem__, group))) for group in some)
        require(bound > scale * (least - 1), "a leaf's bound is too weak")
        while path and not meets[path[-1][0]]:  # both cases of this split are done
            for e in path.pop():
                del meets[e]
        if path:
            meets.update(dict.fromkeys(some.pop(), False))
        closed = not path
    require(closed, "a tree is cut short")


def check_optimum(options: Sequence[Sequence[Row]], examples: Any, proofs: Any) -> int:
    """Check that `examples` satisfies one list of rows and no smaller set does. Give its size."""
    known = set[int]().union(*(r for rows in options for r, _ in rows))
    chosen = example_set(examples, known)
    works = (all(len(chosen.intersection(r)) >= d for r, d in rows) for rows in options)
    require(any(works), "the set does not teach")
    for given, lemmas in zip(options, items(proofs), strict=True):
        rows, least = dict(enumerate(given)), 0
        for number, lemma in enumerate(items(lemmas), 1):
            among = known if lemma["among"] is None else example_set(lemma["among"], known)
            [least] = integers([lemma["at_least"]])
            check_lemma(rows, known, (among, least), lemma["tree"])
            rows[-number] = among, least
        require(least >= len(chosen), "the proof stops short of the size of the set")
    return len(chosen)


def verify(labels: dict[str, set[tuple[int, Any]]], certificate: Any) -> Iterator[dict[str, Any]]:
    """Yield each statement once it is checked. A hypothesis is its (example, label) pairs."""
    try:
        require(certificate["format"] == "teachcert-certificate", "not a certificate")
        require(integers([certificate["version"]]) == [1], "this verifier reads version 1 only")
        require(certificate["statements"], "the certificate states nothing")
        for s in items(certificate["statements"]):
            require(s["target"] in labels, "the class has no such target")
            require(type(s["without_target"]) is bool, "without_target must be true or false")
            errors = [{e for e, _ in h ^ labels[s["target"]]} for h in labels.values()]
            errors = [wrong for wrong in errors if wrong or not s["without_target"]]
            size = check_optimum(covers(errors, s["problem"]), s["examples"], s["proofs"])
            require(integers([s["size"]]) == [size], "the set is not of the stated size")
            yield {key: s[key] for key in ("target", "without_target", "problem", "size")}
    except (LookupError, TypeError, ValueError) as error:
        raise Rejected(f"malformed certificate ({type(error).__name__})") from error


def read_plain_class(path: str) -> dict[str, set[tuple[int, Any]]]:
    """An `.hgr` file, or a CSV file with a header and names. Labels are compared as text."""
    with open(path, encoding="utf-8-sig", newline="") as file:
        if path.endswith(".hgr"):
            head, *sets = (line.split() for line in file if line.strip() and line[0] != "c")
            require(len(sets) == int(head[3]), "the class has the wrong number of sets")
            named = {f"h{i}": {(int(e) - 1, 1) for e in s} for i, s in enumerate(sets, 1)}
            return {**named, "target": set()}
        head, *rows = filter(None, csv.reader(file))
    table = {row[0]: set(enumerate(row[1:])) for row in rows if len(row) == len(head)}
    require(len(table) == len(rows), "the class repeats a name, or has a row of the wrong length")
    return table


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("Usage: python -I verify.py CLASS CERTIFICATE")
    try:
        with open(sys.argv[2], encoding="utf-8-sig") as source:
            statements = list(verify(read_plain_class(sys.argv[1]), json.load(source)))
    except (Rejected, OSError, LookupError, ValueError, RecursionError, csv.Error) as reason:
        sys.exit(f"NOT VERIFIED: {reason}")
    for statement in statements:
        print("verified:", json.dumps(statement))
