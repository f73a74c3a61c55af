"""Counterexamples: shrunk, told, stored, replayed, and turned into tests and pictures."""

from teachcert.checks.counterexamples.counterexample import Counterexample
from teachcert.checks.counterexamples.files import read_counterexample, write_counterexample
from teachcert.checks.counterexamples.graphviz import counterexample_dot, strategy_dot
from teachcert.checks.counterexamples.regression import pytest_source
from teachcert.checks.counterexamples.replaying import Replay, replay
from teachcert.checks.counterexamples.shrinking import counterexample_in, shrunk

__all__ = [
    "Counterexample",
    "Replay",
    "counterexample_dot",
    "counterexample_in",
    "pytest_source",
    "read_counterexample",
    "replay",
    "shrunk",
    "strategy_dot",
    "write_counterexample",
]
