"""Exact values on cycles among the states."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from gmpy2 import mpq

from teachcert.exact.explorer.graph import Move, generations


def best_in_component(
    moves: Mapping[int, Sequence[Move]], leaving: Callable[[Move], Any], poll: Callable[[], None]
) -> tuple[dict[int, Any], dict[int, Move]]:
    """Policy iteration on some nodes, given what each move earns by leaving them.

    A node changes its move only for a strict gain, so values never fall. The last policy's values
    solve Bellman's equations, and the optimum is their least solution, so the two are equal.
    """
    options = {
        node: [(move, leaving(move), _staying(move, moves)) for move in moves[node]]
        for node in moves
    }
    chosen = {node: options[node][0] for node in moves}
    while True:
        values = solve_linear({node: option[1:] for node, option in chosen.items()}, poll)
        improved = False
        for node in moves:
            best = values[node]
            for option in options[node]:
                value = option[1] + sum(p * values[target] for target, p in option[2].items())
                if value > best:
                    best, chosen[node], improved = value, option, True
        if not improved:
            return values, {node: option[0] for node, option in chosen.items()}


def _staying(move: Move, inside: Mapping[int, object]) -> dict[int, Any]:
    row: dict[int, Any] = {}
    for weight, target in zip(move.weights, move.targets, strict=True):
        if target in inside:
            row[target] = row.get(target, 0) + mpq(weight, move.total)
    return row


def solve_linear(
    equations: Mapping[int, tuple[Any, dict[int, Any]]], poll: Callable[[], None]
) -> dict[int, Any]:
    """The least solution of x[u] = constant + Σ p·x[v], by eliminating one node at a time."""
    constant = {node: equation[0] for node, equation in equations.items()}
    rows = {node: dict(equation[1]) for node, equation in equations.items()}
    users = defaultdict(set)
    for node, row in rows.items():
        for target in row:
            users[target].add(node)
    parts = generations({node: set(row) for node, row in rows.items()})
    order = [node for generation in parts for part in generation for node in part][::-1]
    eliminated = set()
    for node in order:
        poll()
        eliminated.add(node)
        row = rows[node]
        # A node that returns to itself for certain earns nothing, so its constant is 0 already.
        if (escape := 1 - row.pop(node, mpq(0))) not in (0, 1):
            constant[node] /= escape
            rows[node] = row = {target: p / escape for target, p in row.items()}
        for user in users[node] - eliminated:
            share = rows[user].pop(node)
            constant[user] += share * constant[node]
            for target, p in row.items():
                rows[user][target] = rows[user].get(target, 0) + share * p
                users[target].add(user)
    values: dict[int, Any] = {}
    for node in reversed(order):
        values[node] = constant[node] + sum(p * values[target] for target, p in rows[node].items())
    return values
