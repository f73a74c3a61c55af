"""`check --certificate` and `verify`: what is proved comes back, and nothing else does."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from fractions import Fraction

import pytest
from checks.paper.broken import BROKEN
from checks.paper.ports import PORTS
from checks.paper.trials import TRIALS, checked, reference_of, violated
from hypothesis import given, settings
from hypothesis import strategies as st
from support import EXAMPLES, ROOT, class_of, cli, cli_json

from teachcert.checks import Bound, Claim, ProofRejected, check, verify
from teachcert.checks.claims.context import Context
from teachcert.checks.paper.catalog import TEACHERS
from teachcert.exact.budget import LimitReached
from teachcert.exact.explorer import Most, Probability
from teachcert.exact.optimum import Optimum
from teachcert.reference import InputError, Smooth
from teachcert.reference.formats.files import parse_class

OWN = f"{ROOT / 'tests' / 'checks' / 'certificates' / 'own_code.py'}:"
WARMUTH, POWERSET = EXAMPLES / "warmuth.csv", EXAMPLES / "powerset_3.csv"
SMALL = class_of("- 0 12 01")
ONE_RIVAL = class_of("- 0")
CODE = "claims_of", "like", "model", "learner"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "proof.json"


def round_trip(path, teacher, cls, **options):
    report = check(teacher, cls, certificate=path, **options)
    assert report.verdict == "proved"
    own = {key: options[key] for key in CODE if ".py:" in str(options.get(key))}
    verified = verify(cls, path, teacher, **own)
    for found, again in zip(report.results, verified.results, strict=True):
        assert (found.target, found.ts, found.left_out) == (again.target, again.ts, again.left_out)
        for one, other in zip(found.claims, again.claims, strict=True):
            assert (one.name, "proved", one.epsilon) == (other.name, other.verdict, other.epsilon)
            if one.bound and one.bound.quantity.opening is None:
                assert (
                    one.worst.uncut
                    <= other.worst.uncut
                    <= one.worst.uncut * (1 + Fraction(1, 10**6))
                )
    return json.loads(path.read_text())


def edit(path, change):
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document))


def proof_in(document):
    return next(iter(document["targets"].values()))


def first_value(document):
    return proof_in(document)["game"]["facts"]["fail_probability"]["values"]["0"]


@pytest.mark.parametrize("teacher", TEACHERS)
def test_each_reference_teacher(teacher, path):
    round_trip(path, teacher, class_of("- 0 01"))


@pytest.mark.parametrize(
    ("teacher", "options", "ways"),
    [
        ("base", {"parameters": {"N": 16}, "claims": ["P(examples > TS) < 1"]}, {}),
        ("base", {"claims": ["max_examples >= TS", "fail_probability > 0"]}, {}),
        ("base", {"symmetry": "off", "model": "ordered"}, {}),
        ("close", {"parameters": {"alpha": Fraction(1, 4)}, "model": Smooth(Fraction(1, 4))}, {}),
        ("nonrealizable", {"without_target": True, "claims": ["max_examples <= 9*OPT"]}, {}),
        ("base", {"model": OWN + "Sticky"}, {"model": "local"}),
        (OWN + "OneMistake", {"model": OWN + "Forgetful"}, {"model": "history"}),
        (OWN + "OneMistake", {"learner": OWN + "most_wrong"}, None),
        (OWN + "OneMistake", {"learner": "first"}, {}),
        (
            OWN + "OneMistake",
            {"claims_of": OWN + "CLAIMS", "parameters": {"slip": Fraction(1, 9)}},
            {},
        ),
        (OWN + "OneMistake", {"like": OWN + "Logs", "fresh": True}, {"like": "reloaded"}),
        (OWN + "Dithers", {}, {}),
        (OWN + "Peeks", {}, {"teacher": "value"}),
        (OWN + "Mutable", {}, {"teacher": "history"}),
        (OWN + "Logs", {"fresh": True}, {"teacher": "reloaded"}),
        (f"{EXAMPLES / 'doubler_mended.py'}:Doubler", {"claims_of": "base", "like": "base"}, None),
        (f"{EXAMPLES / 'base_loop.py'}:teach", {"claims_of": "base"}, None),
    ],
    ids=lambda value: str(value).rpartition(".py:")[2][:40],
)
def test_each_kind_of_question(teacher, options, ways, path):
    document = round_trip(
        path, teacher, ONE_RIVAL if "Logs" in f"{teacher}{options}" else SMALL, **options
    )
    assert ways is None or proof_in(document)["ways"] == {"teacher": "local", **ways}


def test_targets_that_see_the_same_error_sets_share_a_proof(path):
    assert sum(map(bool, round_trip(path, "base", POWERSET)["targets"].values())) == 1
    cls = parse_class("hypothesis,x,y\na,0,0\nb,1,0\nc,1,1\n")
    document = round_trip(path, "base", cls)
    edit(path, lambda d: d["targets"].update({list(document["targets"])[1]: None}))
    with pytest.raises(ProofRejected, match="has no proof"):
        verify(cls, path)


def test_workers_change_no_byte(path, tmp_path):
    cls = parse_class("hypothesis,x,y\na,0,0\nb,1,0\nc,1,1\n")
    check("base", cls, certificate=path)
    with ThreadPoolExecutor(1) as executor:
        check("base", cls, certificate=tmp_path / "shared.json", executor=executor)
    assert (tmp_path / "shared.json").read_bytes() == path.read_bytes()


def test_values_are_rounded_up_only_where_the_claim_has_slack(path):
    for teacher in "base", OWN + "Dithers":
        exact = check(teacher, SMALL).results[0].fail_probability.high
        stored = Fraction(first_value(round_trip(path, teacher, SMALL)))
        has_loops = teacher != "base"  # which are solved exactly
        assert exact == stored if has_loops else exact < stored and stored.numerator < 2**53
        tight = Claim("tight", "", "", lambda c, p=exact: [Bound(Probability("fail"), p)])
        check(teacher, SMALL, claims=[tight], certificate=path)
        assert (
            verify(SMALL, path, teacher, claims=[tight]).results[0].claim("tight").worst.high
            == exact
        )


def test_numbers_of_more_than_4300_digits(path):
    options = {"parameters": {"N": 2**2000}, "claims": ["fail_probability > 0"]}
    document = round_trip(path, "base", class_of("- 0", 3), **options)
    assert len(first_value(document).partition("/")[2]) > 4300


def test_epsilon_is_printed_and_may_not_be_large(path):
    arguments = "-", "--teacher", "agno", "--set", "N0=2"
    hgr = "p hs 2 2\n1\n1 2\n"
    cli("check", *arguments, "--certificate", path, stdin=hgr)
    assert "except with probability" in cli("verify", *arguments, path, stdin=hgr).stdout

    def cut_early(document):  # a true proof about the one round that it keeps
        proof_in(document)["game"] = {"facts": {"cut_probability": {"values": {"0": 1}}}}

    check(OWN + "OneMistake", ONE_RIVAL, certificate=path)
    edit(path, cut_early)
    with pytest.raises(ProofRejected, match="leaves out runs of probability 1"):
        verify(ONE_RIVAL, path, OWN + "OneMistake")


@pytest.mark.parametrize(
    "change",
    [
        lambda document: document["asked"].update(parameters={"N": 2**4095, "omega": 2**4095 + 1}),
        lambda document: proof_in(document)["game"]["facts"].update(
            cut_probability={"values": dict.fromkeys("012", "1/" + "7" * 100_000)}
        ),
    ],
    ids=["many long draws", "a tiny epsilon"],
)
def test_long_numbers_do_not_keep_the_verifier_from_an_answer(change, path):
    check("base", cls := class_of("- 01 12"), certificate=path)
    edit(path, change)
    with suppress(LimitReached):
        assert verify(cls, path).verdict == "proved"


def test_a_condition_is_for_the_verifier_to_accept(path, monkeypatch):
    teacher = ["--teacher", OWN + "OneMistake"]
    cli("check", POWERSET, *teacher, "--symmetry", "on", "--certificate", path)
    assert cli("verify", POWERSET, path, *teacher).exit_code == 3
    accepted = cli("verify", POWERSET, path, *teacher, "--conditional")
    assert "if the teacher is as symmetric as it declares" in accepted.stdout.splitlines()[-1]

    monkeypatch.setattr(Context, "solved", lambda *_: Optimum((0, 1, 2), 3, False))
    cli("check", POWERSET, "--teacher", "base", "--certificate", path)
    refused = cli("verify", POWERSET, path)
    assert refused.exit_code == 3
    assert "only if TS = 3, as a solver says" in refused.stderr
    assert "if TS = 3, as a solver says" in cli("verify", POWERSET, path, "--conditional").stdout


def test_a_larger_optimum_would_loosen_the_bounds(path):
    check("base", SMALL, certificate=path)
    edit(path, lambda document: proof_in(document)["optima"]["TS"].update(examples=[0, 1, 2]))
    with pytest.raises(ProofRejected, match="in the proof of TS"):
        verify(SMALL, path)


@pytest.mark.parametrize("teacher", ["Peeks", "Mutable", "Logs"])
def test_the_kernel_gathers_the_evidence_for_a_shortcut_itself(teacher, path):
    check(OWN + teacher, cls := class_of("- 1"), certificate=path, fresh=teacher == "Logs")
    edit(path, lambda document: proof_in(document)["ways"].update(teacher="local"))
    with pytest.raises(ProofRejected, match="a shortcut that this teacher does not allow"):
        verify(cls, path, OWN + teacher)


def test_a_teacher_with_coins_of_its_own_is_refused(path):
    check(OWN + "OneMistake", SMALL, certificate=path)
    with pytest.raises(InputError, match="random"):
        verify(SMALL, path, OWN + "Gambles")


@pytest.mark.parametrize("role", ["teacher", *CODE])
def test_a_file_never_chooses_code_to_run(role, path, tmp_path):
    (trap := tmp_path / "trap.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\n")
    check("base", SMALL, certificate=path)
    edit(path, lambda document: document["asked"].update({role: f"{trap}:X"}))
    with pytest.raises(InputError, match=f"name it with --{role.replace('_', '-')}"):
        verify(SMALL, path)
    assert not (tmp_path / "ran").exists()


def test_code_that_was_given_in_python_is_given_again(path):
    def base(setting):
        return PORTS["base"].start(setting)

    few = Claim("few", "", "", lambda c: [Bound(Most("examples"), 3)])
    check(base, SMALL, claims=[few], certificate=path)
    with pytest.raises(InputError, match="name it with --teacher"):
        verify(SMALL, path)
    with pytest.raises(ProofRejected, match="it states few"):
        verify(SMALL, path, base)
    assert verify(SMALL, path, base, claims=[few]).verdict == "proved"


def test_nothing_is_written_unless_all_is_proved(path):
    for status, option in (
        (1, "--claim=max_examples < 1"),
        (3, "--max-states=2"),
        (2, "--claim=max_examples <= 9*VCD"),
    ):
        result = cli("check", POWERSET, "--teacher", "base", option, "--certificate", path)
        assert (result.exit_code, path.exists()) == (status, False)
        assert status == 2 or "nothing was written" in result.stdout
    assert cli("check", POWERSET, "--teacher", "base", "--certificate", POWERSET).exit_code == 2


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    path = tmp_path_factory.mktemp("stored") / "proof.json"
    assert cli("check", POWERSET, "--teacher", "base", "--certificate", path).exit_code == 0
    return path


def test_it_prints_what_was_proved_in_numbers(stored):
    printed = cli("verify", POWERSET, stored, "--teacher", "base").stdout
    assert printed.endswith("proved for 8 of 8 targets. Claims: 6 proved, 1 vacuous (examples).\n")
    assert re.search(r"^doublings +most doublings +9 +9\b", printed, re.MULTILINE)
    found = cli_json("verify", POWERSET, stored)
    assert (found["verdict"], found["teacher"], len(found["results"])) == ("verified", "base", 8)
    assert (
        cli("verify", POWERSET, "-", "--teacher", "base", stdin=stored.read_text()).exit_code == 0
    )


@pytest.mark.parametrize(
    ("arguments", "status", "told"),
    [
        ([WARMUTH], 1, "another class"),
        ([POWERSET, "--teacher", "agno"], 1, "the teacher base, not agno"),
        ([POWERSET, "--teacher", OWN + "OneMistake"], 1, "Rejected"),
        ([POWERSET, "--set", "N=2"], 1, "Rejected"),
        ([POWERSET, "--without-target"], 1, "with its target"),
        ([POWERSET, "--like", "base"], 1, "does not prove like"),
        ([POWERSET, "--claim", "max_examples <= 2"], 1, "bounds max_examples by 3"),
        ([POWERSET, "--claim", "max_rounds <= 9"], 1, "an answer is worth more"),
        ([POWERSET, "--claim", "max_examples <= VCD"], 1, "no certificate proves VCD"),
        ([POWERSET, "--claim", "max_examples <= 3"], 0, "Verified"),
        ([POWERSET, "--time-limit", "1e-9"], 3, "time limit"),
        ([POWERSET, "--jobs", "2"], 2, "sweep"),
        ([], 2, "give its class too"),
    ],
)
def test_a_mismatch_is_told(arguments, status, told, stored):
    result = cli("verify", *arguments, stored)
    assert result.exit_code == status
    assert told in result.output
    assert ("Verified" in result.output) == (status == 0)


def test_another_class_with_the_same_names_or_another_target(path):
    check("base", SMALL, certificate=path)
    with pytest.raises(ProofRejected, match="another class"):
        verify(class_of("- 0 12 02"), path)
    check("base", POWERSET, target="empty", certificate=path)
    assert cli("verify", POWERSET, path, "--target", "empty").exit_code == 0
    assert cli("verify", POWERSET, path, "--target", "s1").exit_code == 1


@pytest.mark.parametrize(
    ("damage", "told"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: text[:-3], "cut short"),
        (lambda text: "", "cut short"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: text.replace('"version":2', '"version":3'), "a later teachcert"),
        (lambda text: text.replace("teachcert-check-", "teachcert-"), "no teacher"),
        (lambda text: text.replace('"after":0', '"after":0.0'), "damaged"),
        (lambda text: text.replace('"after":0', '"after":-1'), "damaged"),
        (lambda text: text.replace('"after":0', '"later":0,"after":0'), "damaged"),
        *(
            (lambda text, bad=bad: text.replace('"values":{', f'"values":{{"99":{bad},'), "damaged")
            for bad in (-1, 0.5, '"1/0"', '"-1/2"', '"1"', "9" * 5000, f'"1/{"7" * 2**19}"')
        ),
        (lambda text: text + "[]" * 2**22, "too large"),
    ],
)
def test_a_bad_file_is_refused(damage, told, stored, path):
    path.write_text(damage(stored.read_text()))
    result = cli("verify", POWERSET, path, "--teacher", "base")
    assert result.exit_code == 2
    assert told in result.stderr


@pytest.mark.parametrize("reference", PORTS)
def test_no_certificate_holds_for_a_broken_teacher_that_violates_its_claims(reference, path):
    """It is that of the sound teacher, from which each broken one differs in one place."""
    port, rejected = PORTS[reference].start, set()
    for text, parameters in TRIALS[reference]:
        options = {"parameters": parameters, "claims_of": reference}
        assert checked(port, text, certificate=path, **options).verdict == "proved"
        for teacher in (one for one in BROKEN if reference_of(one) == reference):
            try:
                verify(class_of(text), path, teacher.start)
            except ProofRejected:
                rejected.add(teacher)
            else:
                assert not violated(checked(teacher.start, text, **options))
    assert rejected


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def mutated(value, number):
    if isinstance(value, str) and re.fullmatch("[0-9]+/[0-9]+", value):
        top, bottom = value.split("/")
        return f"{int(top) * number // 8}/{bottom}"
    if type(value) is int:
        return [value - 1, value + 1, value * number // 8, 0][number % 4]
    others = [None, True, 0, [], {}, "value", "history", "on", "ordered", "base", [0], "1/2"]
    return others[number % len(others)]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    path = tmp_path_factory.mktemp("small") / "proof.json"
    claims = ["expected_examples >= 2", "P(examples > 2) < 1", "max_rounds <= TS + 2"]
    check("base", SMALL, parameters={"N": 4}, claims=claims, certificate=path)
    return path, path.read_text()


@settings(max_examples=200)
@given(st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 15)), min_size=1, max_size=2))
def test_a_mutated_certificate_is_rejected_or_still_true(small, changes):
    path, document = small[0], json.loads(small[1])
    for place, number in changes:
        spots = list(places(document))
        node, key = spots[place % len(spots)]
        if number == 15:
            del node[key]
        else:
            node[key] = mutated(node[key], number)
    path.write_text(json.dumps(document))
    try:
        verified = verify(SMALL, path, "base")
    except (ProofRejected, InputError, LimitReached):
        return
    (said,) = verified.results
    (truth,) = check(verified.question, SMALL, without_target=verified.without_target).results
    assert said.ts == truth.ts
    for claim in said.claims:
        assert (real := truth.claim(claim.name)).verdict == "proved"
        assert claim.worst is None or claim.worst.high >= real.worst.low


LOADED = """
import sys
from teachcert.cli.main import main
for arguments in sys.argv[1:]:
    try:
        main(["verify", *arguments.split("|")])
    except SystemExit as stop:
        assert stop.code == 0, arguments
print(*sys.modules)
"""


def test_verifying_loads_no_explorer_and_no_solver(tmp_path):
    own = ["--teacher", f"{EXAMPLES / 'doubler_mended.py'}:Doubler"]
    files = [tmp_path / name for name in "abcd"]
    cli(
        "check",
        POWERSET,
        "--teacher",
        "nonrealizable",
        "--without-target",
        "--certificate",
        files[0],
    )
    cli("check", POWERSET, *own, "--claims-of=base", "--like=base", "--certificate", files[1])
    cli("sweep", "--teacher=base", "--examples=2", "--method=bounding", "--certificate", files[2])
    cli("sweep", *own, "--examples=2", "--certificate", files[3])
    runs = [POWERSET, files[0]], [POWERSET, files[1], *own], [files[2]], [files[3], *own]
    command = [sys.executable, "-c", LOADED, *("|".join(map(str, run)) for run in runs)]
    printed = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    loaded = printed.splitlines()[-1].split()
    assert "teachcert.exact.kernel" in loaded
    ours = [f"teachcert.exact.{name}" for name in ("explorer", "cover", "optima", "dimensions")]
    assert {*ours, "highspy", "pysat", "z3", "networkx"}.intersection(loaded) == set()
