"""`run` plays code that no proof could follow, and a seed repeats it."""

import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pytest
from support import EXAMPLES, class_of, cli, cli_json

from teachcert.checks import run
from teachcert.checks.audit import audit
from teachcert.checks.compare import compare
from teachcert.reference import Accept, GiveUp, Send, procedure

RING = class_of("01 12 02")
WARMUTH = EXAMPLES / "warmuth.csv", "--target", "b00011"


@procedure
def on_numpys_global(setting, learner, rng):
    while wrong := learner.errors():
        if np.random.uniform() < 0.25:
            raise GiveUp
        learner.send(np.random.permutation(wrong)[:1])


@procedure
def on_pythons_global(setting, learner, rng):
    while wrong := learner.errors():
        if random.randrange(4) == 0:
            raise GiveUp
        learner.send(random.sample(wrong, 1))


@procedure
def on_any_method(setting, learner, rng):
    while wrong := learner.errors():
        if rng.standard_cauchy() > 1:
            raise GiveUp
        learner.send([wrong[np.sin(rng.gamma(2, size=len(wrong))).argmin()]])


@procedure(rng=np.random.RandomState)
def on_sorted_uniforms(setting, learner, rng):
    while wrong := learner.errors():
        least, _ = np.sort(rng.rand(2))
        if least > 0.5:
            raise GiveUp
        learner.send([wrong[int(2 * least * len(wrong))]])


QUITTERS = [on_numpys_global, on_pythons_global, on_any_method, on_sorted_uniforms]
"""Each gives up in one round of four, and takes two rounds on `RING`."""


def sample_of(teacher, **options):
    return run(teacher, RING, **options).results[0]


@pytest.mark.parametrize("teacher", QUITTERS)
def test_real_generators_give_the_real_law(teacher):
    claims = ["fail_probability <= 7/16", "fail_probability <= 1/4"]
    sample = sample_of(teacher, runs=500, claims=claims)
    assert [sample.claim(text).verdict for text in claims] == ["consistent", "violated"]
    assert sample.mean_examples.low < 3 / 4 + 9 / 16 < sample.mean_examples.high
    assert sample.repeatable


@pytest.mark.parametrize("teacher", QUITTERS)
def test_a_seed_repeats_it_and_the_callers_generators_are_put_back(teacher):
    first = sample_of(teacher, runs=20).runs
    random.seed(1), np.random.seed(1)
    with ThreadPoolExecutor(2) as executor:
        assert sample_of(teacher, runs=20, executor=executor).runs == first
    assert sample_of(teacher, runs=20, seed=1).runs != first
    assert random.random() == random.Random(1).random()
    assert np.random.rand() == np.random.RandomState(1).rand()


SOURCE = """
import numpy as np
from teachcert.reference import GiveUp, procedure

scores, own, lessons = np.random.rand(5), np.random.default_rng(0), []

@procedure
def drawn_at_load(setting, learner, rng):
    while wrong := learner.errors():
        learner.send([e for e in wrong if np.random.rand() < max(scores[e], 0.3)])

@procedure
def own_generator(setting, learner, rng):
    while wrong := learner.errors():
        learner.send([own.choice(wrong)])

@procedure
def tires(setting, learner, rng):
    lessons.append(None)
    while wrong := learner.errors():
        if len(lessons) > 30:
            raise GiveUp
        learner.send(wrong)
"""


@pytest.mark.parametrize("name", ["drawn_at_load", "own_generator", "tires"])
def test_jobs_change_nothing_whatever_the_file_keeps(name, tmp_path):
    (tmp_path / "mine.py").write_text(SOURCE)
    command = "run", *WARMUTH, "--teacher", f"{tmp_path / 'mine.py'}:{name}", "--runs", 40
    report = cli_json(*command, "--log", tmp_path / "runs.jsonl")
    assert report == cli_json(*command, "--jobs", 2)
    (result,) = report["results"]
    assert result["repeatable"] == (name == "drawn_at_load")
    assert ("has memory" in cli(*command).stdout) != result["repeatable"]
    assert result["endings"].count("fail") == (10 if name == "tires" else 0)
    assert audit(WARMUTH[0], tmp_path / "runs.jsonl").results[0].examples == result["examples"]


def test_a_generator_that_seeds_itself_is_played_and_reported():
    @procedure
    def unseeded(setting, learner, rng):
        while wrong := learner.errors():
            learner.send([np.random.default_rng().choice(wrong)])

    (sample,) = run(unseeded, class_of("0123456789"), runs=20).results
    assert (sample.verdict, sample.repeatable) == ("consistent", False)


def test_the_adversary_rehearses_no_teacher_that_it_would_change():
    @dataclass(frozen=True)
    class Counting:
        asked: list

        def respond(self, wrong, chance):
            self.asked.append(wrong)
            return Send(wrong, self, {"asked": len(self.asked)}) if wrong else Accept()

    sample = sample_of(lambda setting: Counting([]), learner="adversary", runs=3)
    assert {one.total("asked") for one in sample.runs} == {1}
    assert sample_of(on_any_method, learner="adversary", runs=20).verdict == "consistent"


def test_compare_samples_what_check_refuses_and_says_why():
    (found,) = compare(RING, ["base", on_numpys_global], runs=20)
    assert [row["method"] for row in found.rows()] == ["exact", "sampled"]
    assert "random" in found.teachers["on_numpys_global"].why_sampled
