"""Counterexamples: shrunk, told, stored, replayed, and turned into tests and pictures."""

from teachcert.checks.counterexamples.counterexample import Counterexample as Counterexample
from teachcert.checks.counterexamples.files import read_counterexample as read_counterexample
from teachcert.checks.counterexamples.files import write_counterexample as write_counterexample
from teachcert.checks.counterexamples.graphviz import counterexample_dot as counterexample_dot
from teachcert.checks.counterexamples.graphviz import strategy_dot as strategy_dot
from teachcert.checks.counterexamples.regression import pytest_source as pytest_source
from teachcert.checks.counterexamples.replaying import Replay as Replay
from teachcert.checks.counterexamples.replaying import replay as replay
from teachcert.checks.counterexamples.shrinking import counterexample_in as counterexample_in
from teachcert.checks.counterexamples.shrinking import shrunk as shrunk
