"""The shipped studies of inputs/decide, and their part of the report."""

import shutil

import pytest
from conftest import ROOT

from hailpinn import Report, load

TRAIN = 'task = "train"\nsystem = { from = "baselines.h5", run = 0 }\nconditions.v0 = [20, 26]'


def report(hailpinn, name, *words):
    if not (hailpinn.folder / "baselines.h5").exists():
        shutil.copytree(ROOT / "inputs/decide", hailpinn.folder, dirs_exist_ok=True)
        hailpinn("run", "baselines.toml")
    hailpinn("run", f"{name}.toml", *(f"--set={word}" for word in words))
    made = Report(load(hailpinn.folder / f"{name}.h5"))
    made.html()
    assert made.faults == []
    return made


def drawn_text(figure):
    return figure.render(["svg"])["svg"].decode()


def test_hail_is_marked_in_the_table_and_the_plot(hailpinn):
    made = report(hailpinn, "hail", "hail.speed=iec")
    table = made.tables["simulate-outcomes"].frame()
    assert table["Range"].tolist() == ["BEYOND"] * 2 + ["measured"] + ["BEYOND"] * 3
    assert table["Peak force over limit, %"].tolist() == [0, 0, 0, 0, 100, 100]
    assert "beyond the measured range" in drawn_text(made.figures["simulate-0-outcomes"])
    assert "not measured" in drawn_text(made.figures["simulate-range"])


def test_a_surrogate_is_marked_too(hailpinn):
    hailpinn.write("train.toml", TRAIN + "\ntest.v0 = [21, 25]")
    table = report(hailpinn, "train").tables["train-outcomes"].frame()
    assert table["Range"].tolist() == ["measured", "BEYOND"]


def test_design(hailpinn):
    bars = report(hailpinn, "design").tables["design-bars"].frame()
    assert (bars["Proposed, %"] < bars["Compared plan, %"]).all()
    checked = report(hailpinn, "design-check", "design.trials=10").tables["design-bars"].frame()
    assert checked["Monte Carlo, %"].notna().all()


def test_assessment(hailpinn):
    made = report(hailpinn, "assess")
    table = made.tables["assess-verdicts"].frame()
    assert table["Substrate"].tolist() == ["soft", "soft", "medium", "hard", "none of these"]
    assert table["Verdict"].tolist() == ["healthy", "degraded", "changed", "degraded", "unknown"]
    assert "first exit" in drawn_text(made.figures["assess-corridor-velocity"])


@pytest.mark.parametrize(
    ("word", "verdicts"),
    [("assess.fit=all", 100), ("assess.together=true", 1), ("assess.fit=none", 0)],
)
def test_triage(hailpinn, word, verdicts):
    made = report(hailpinn, "triage", "synthetic.copies=20", word)
    features = made.tables["assess-features"].frame()
    assert len(features) == 100
    assert set(features["Record"][:10]) == {f"synthetic {10 * i}" for i in range(1, 11)}
    assert getattr(made.tables.get("assess-verdicts"), "size", 0) == verdicts
    assert "assess-0-triage" in made.figures
