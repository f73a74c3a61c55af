import pytest
from support import EXAMPLES, cli, cli_json

pytest.importorskip("teachcert.experiments", exc_type=ImportError)


def test_the_ratio_grows_for_the_ordered_learner_and_not_for_the_smooth_one(tmp_path):
    command = ["separation", "--depth", 5, "--runs", 12]
    report = cli_json(*command, "--plot", tmp_path / "plot.svg")

    def means(*pair):
        rows = (one for level in report["depths"] for one in level["sampled"])
        return [one["mean"] for one in rows if (one["teacher"], one["learner"]) == pair]

    assert [level["m"] for level in report["depths"]] == [3, 5, 9, 17, 33]
    assert [level["best"] for level in report["depths"]] == ["1/1", "4/3", "5/3", "2/1", "7/3"]
    ordered = means("base", "ordered")
    assert ordered == sorted(set(ordered))
    assert ordered[-1] > 7 / 3
    assert means("close", "near") == pytest.approx([1 / 3] * 5)
    assert means("rand", "uniform")[-1] < 2 < means("close", "far")[-1]
    assert "A_close, smooth from near" in (tmp_path / "plot.svg").read_text()


def test_a_seed_fixes_the_table():
    command = ["separation", EXAMPLES / "cover.hgr", "--depth", 3, "--runs", 3]
    assert cli(*command).output == cli(*command).output != cli(*command, "--seed", 1).output


@pytest.mark.parametrize("bad", [["--plot", "plot.txt"], ["--depth", 30], ["--depth", 1]])
def test_bad_usage_is_refused_before_any_work(bad):
    assert cli("separation", EXAMPLES / "cover.hgr", *bad).exit_code == 2
