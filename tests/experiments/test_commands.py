"""`teachcert experiment`, as a user runs it."""

import csv
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, cli, cli_json

from teachcert.experiments import paper, study
from teachcert.experiments.appendix_f import Pruning
from teachcert.experiments.store import load_run
from teachcert.experiments.tables import read_folder
from teachcert.experiments.trial import Trial

# Two far-apart clusters, so that a few rows teach them.
TABLE = "x,name,kind\n" + "".join(
    f"{i % 7 + 100 * (i % 2)},=A{i % 3},{'[/bold]' if i % 2 else 'b'}\n" for i in range(300)
)
QUICK = "--runs", 2, "--jobs", 1


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    Path("data/car.csv").write_text(TABLE)


def records(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def test_dataset_reports_and_writes_the_same_figures():
    outputs = "--csv", "f.csv", "--curves", "c.csv", "--save-rows", "r.csv", "--plot", "p.png"
    report = cli_json("experiment", "dataset", "data/car.csv", *QUICK, *outputs)
    assert list(report["agno"]) == list(report["nit"]) == ["90", "95", "99"]
    for row in records("f.csv"):
        assert float(row["mean"]) == round(report[row["teacher"]][row["level"]], 3)
    last = {(row["run"], row["teacher"]): int(row["sent"]) for row in records("c.csv")}
    assert report["nit"]["99"] == pytest.approx((last["1", "nit"] + last["2", "nit"]) / 6)
    saved = records("r.csv")
    assert len(saved) == min(last["1", "agno"], last["2", "agno"])
    assert all(row["name"].startswith("'=A") for row in saved)
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")


def test_lgbm_learns_from_standard_input():
    result = cli("experiment", "dataset", "-", "--learner", "lgbm", *QUICK, stdin=TABLE)
    assert "300 rows, 4 features" in result.output
    assert "2 classes ([/bold], b)" in result.output
    assert "lgbm gets 100.0%" in result.output


def test_validation_holds_rows_out_of_every_run():
    Path("ids.csv").write_text(
        "id,x,kind\n" + "".join(f"{i},{i % 7 + 100 * (i % 2)},{i % 2}\n" for i in range(200))
    )
    arguments = "experiment", "dataset", "ids.csv", *QUICK, "--trees", 3, "--results", "kept"
    assert cli_json(*arguments)["validation"] is None
    held = "--validation", 0.25
    scores = cli_json(*arguments, *held, "--save-rows", "r.csv", "--curves", "c.csv")["validation"]
    assert {row["rows"] for row in records("c.csv")} == {"150"}
    assert (scores["held_out_rows"], scores["subset_rows"]) == (50, len(records("r.csv")))
    assert scores["all_rows"] == scores["subset"] == 100
    assert "all rows 150 100.0%" in " ".join(cli(*arguments, *held).output.split())


def test_lightgbm_without_openmp_says_what_to_install(monkeypatch):
    class Broken:
        def __getattr__(self, name):
            raise OSError("Library not loaded: libomp.dylib")

    monkeypatch.setitem(sys.modules, "lightgbm", Broken())
    result = cli("experiment", "dataset", "data/car.csv", "--learner", "lgbm", *QUICK)
    assert (result.exit_code, "brew install libomp" in result.output) == (2, True)


def test_two_workers_give_what_one_gives():
    arguments = "experiment", "dataset", "data/car.csv", "--runs", 2, "--trees", 3, "--jobs"
    assert cli_json(*arguments, 2) == cli_json(*arguments, 1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["dataset", "none.csv"], "cannot read none.csv"),
        (["dataset", "data/car.csv", "--save-rows", "data/car.csv"], "uses that file"),
        (["dataset", "data/car.csv", "--csv", "no/f.csv"], "a folder that exists"),
        (["dataset", "data/car.csv", "--plot", "p.doc"], ".png"),
        (["dataset", "data/car.csv", "--runs", 10**9], "too large"),
        (["dataset", "data/car.csv", "--validation", 30], "0<x<1"),
        (["dataset", "data/car.csv", "--validation", 0.0001], "must hold out one of the 300"),
        (["tables", "."], "holds no .csv"),
        (["tables", "data", "--only", "bus"], "only car"),
        (["pruning", "--examples", 10**9], "too large"),
        (["pruning", "--examples", 3], "at least 25"),
    ],
)
def test_bad_input_is_refused_before_any_run(arguments, cause):
    result = cli("experiment", *arguments)
    assert (result.exit_code, cause in result.output) == (2, True)


def test_tables_go_on_after_a_stop_and_redo_what_changed(monkeypatch):
    done, real = [], study.run_trial

    def stopping(dataset, classifier, seed, run):
        done.append(run)
        if len(done) == 2:
            raise KeyboardInterrupt
        return real(dataset, classifier, seed, run)

    monkeypatch.setattr(study, "run_trial", stopping)
    arguments = "experiment", "tables", "data", "--learner", "forest", *QUICK
    assert cli(*arguments).exit_code == 130
    output = cli(*arguments).output
    assert done == [0, 1, 1]
    assert "* 24.0 ± 1.0" in " ".join(output.split())
    assert records("teachcert-results/tables.csv")[2]["paper_mean"] == "24.0"

    assert cli_json(*arguments, "--runs", 1)["shares"][0]["runs"] == 2
    Path("data/car.csv").write_text(TABLE + "3,c,b\n")
    cli(*arguments, "--runs", 1)
    assert done == [0, 1, 1, 0]

    for path in Path("teachcert-results/runs").iterdir():
        path.write_text('{"format": 1')
    assert "is damaged" in cli(*arguments).output


def test_avila_is_cut_to_the_papers_rows():
    Path("data/avila.csv").write_text("x,y\n" + "1,a\n2,b\n" * 6000)
    assert len(read_folder("data", ["avila"])["avila"]) == 10_430


def test_the_papers_tables_average_to_its_table_1():
    for learner, teachers in paper.TABLE_1.items():
        for teacher, (_, _, mean) in teachers.items():
            total = sum(paper.reported(name, learner, teacher).mean for name in paper.DATASETS)
            assert total / 12 == pytest.approx(mean, abs=0.06)


def test_pruning_runs_the_seven_settings_of_a_size():
    arguments = "experiment", "pruning", "--examples", 50, "--classes", 1, "--group", 4
    report = cli_json(*arguments, "--jobs", 1, "--results", "out")
    runs = report["classes"]
    assert (
        len({(run["alpha"], run["beta"]) for run in runs}) == 7 == len(records("out/pruning.csv"))
    )
    assert all(run["ts_low"] == run["ts_high"] <= run["kept"] <= run["sent"] for run in runs)
    mean = sum(100 - 100 * run["kept"] / run["sent"] for run in runs) / 7
    assert report["percent_pruned"] == pytest.approx(mean)
    assert f"{mean:.1f}%. The paper has 38%" in cli(*arguments, "--results", "out").output


def test_stored_runs_of_version_1_open():
    trial = load_run(ROOT / "tests/stored/trial-1.json", Trial)
    assert (trial.needed("agno", 99), trial.needed("nit", 99)) == (5, 6)
    assert load_run(ROOT / "tests/stored/pruning-1.json", Pruning).percent_pruned == 50


def test_without_the_extra_the_command_says_what_to_install():
    script = (
        "import sys; sys.modules['sklearn'] = None; from teachcert.cli.main import main; main()"
    )
    command = [sys.executable, "-c", script, "experiment", "dataset", "data/car.csv"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert result.returncode == 2
    assert 'need scikit-learn: run pip install ".[experiments]"' in result.stderr
