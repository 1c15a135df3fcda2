"""`hailpinn report` and the Python loader, on files that the program writes."""

import base64
import csv
import io
import json
import re
import statistics
import xml.etree.ElementTree as ElementTree
from html.parser import HTMLParser

import h5py
import numpy as np
import pytest
from conftest import ROOT

from hailpinn import Report, load

SIMULATE = 'task = "simulate"\nsystem.preset = "soft"\n'
SYNTHETIC = """
task = "identify"
system.preset = "soft"
conditions.v0 = [1, 6]
synthetic = { noise = 0.002, samples = 60, channels = ["displacement"] }
"""


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text, self.files, self.images = [], "", {}, []
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags.append(tag)
        assert not any(name.startswith("on") for name in attributes)
        address = attributes.get("href") or attributes.get("src") or "#"
        assert address.startswith(("#", "data:")), "the page must need no other file"
        content = base64.b64decode(address.partition("base64,")[2])
        if address.startswith("data:image/svg") and tag == "img":
            self.images.append(" ".join(ElementTree.fromstring(content).itertext()))
        if "download" in attributes:
            assert attributes["download"] not in self.files
            self.files[attributes["download"]] = content

    def handle_data(self, data):
        self.text += data

    def table(self, name):
        return list(csv.DictReader(io.StringIO(self.files[f"{name}.csv"].decode())))


def report(hailpinn, *words, name="study"):
    done = hailpinn("report", f"{name}.h5", *words)
    assert done.stderr == f"report in {name}.html\n"
    return Page(hailpinn.folder / f"{name}.html")


def test_the_demo_gives_every_figure_and_table_in_every_format(hailpinn):
    runs = hailpinn.study(
        (ROOT / "inputs/demo.toml").read_text().replace('"records/', f'"{ROOT}/inputs/records/'),
        "--set",
        "uncertainty.profile=true",
    )
    page = report(hailpinn, "--export", "out")
    figures = {name.removesuffix(".pdf") for name in page.files if name.endswith(".pdf")}
    assert figures >= {
        *(f"train-{each}" for each in ("curves", "error-time", "error-speed", "history")),
        *(f"identify-4-{each}" for each in ("displacement", "force-curve", "history")),
        *(f"identify-4-{each}" for each in ("profiles", "bootstrap", "pairs")),
        "train-sweep-cost",
        "campaign-timeline",
    }
    exported = {path.name: path.read_bytes() for path in (hailpinn.folder / "out").iterdir()}
    fields = {name for name in exported if name.endswith((".vtr", ".pvd"))}
    assert {"panel-5-stress.vtr", "panel-5-wave.pvd"} <= fields
    linked = {name for name in page.files if not name.endswith((".toml", ".sh"))}
    assert set(exported) - fields == linked
    for name in figures:
        assert page.files[f"{name}.pdf"].startswith(b"%PDF")
        assert exported[f"{name}.pdf"].startswith(b"%PDF")
        assert exported[f"{name}.png"].startswith(b"\x89PNG")
    assert re.search(r"Time \(ms\).*Displacement \(mm\)", page.images[1], re.DOTALL)
    assert "All 6 runs are ok" in page.text and "stand-ins" in page.text
    assert "Needs attention" not in page.text
    errors = [float(row["Error"]) for row in page.table("train-errors")]
    assert errors == [run["relative_l2"] for run in runs[:4]]
    for row in page.table("identify-coefficients"):
        term = runs[4]["terms"][row["Term"]]
        assert float(row["Estimate"]) == term["estimate"]
        assert float(row["95 % interval, high"]) == term["high"]

    # The study that the page offers gives the same results.
    again = hailpinn.study(page.files["resolved.toml"].decode(), name="again")
    assert again[4]["terms"] == runs[4]["terms"]


def test_bias_and_coverage_are_those_of_the_runs(hailpinn):
    runs = hailpinn.study(
        SYNTHETIC
        + "output.points = 0\n"
        + '[sweep]\nseed = { from = 1, to = 30 }\n"synthetic.correlation" = [0, 0.9]\n'
        + '"uncertainty.correlated" = [false]'
    )
    with load(hailpinn.folder / "study.h5") as results:
        made = Report(results)
    table = made.tables["identify-uncertainty"].frame()
    assert len(table) == 8
    for _, row in table.iterrows():
        correlation = row["synthetic.correlation"]
        own = [
            r["terms"][row["Term"]]
            for r in runs
            if r["settings"]["synthetic.correlation"] == correlation
        ]
        bias = statistics.fmean(100 * (t["estimate"] / t["truth"] - 1) for t in own)
        held = statistics.fmean(100 * (t["low"] <= t["truth"] <= t["high"]) for t in own)
        assert [row["Bias [%]"], row["Coverage [%]"]] == pytest.approx([bias, held])
    assert "too seldom in “correlation = 0.9”." in " ".join(made.sections[0].problems)


def test_a_heat_map_holds_the_median_of_each_cell(hailpinn):
    runs = hailpinn.study(
        'task = "train"\nsystem.preset = "soft"\nsystem.contact = "bonded"\nconditions.v0 = 6\n'
        'train = { recipe = "published", epochs = 20 }\n[sweep]\nseed = [1, 2, 3]\n'
        '"train.width" = [8, 4, 6]\n"train.depth" = [1, 2]',
        status=1,
    )
    with load(hailpinn.folder / "study.h5") as results:
        figures = Report(results).figures
        cells = figures["train-sweep-map"].draw().axes[0].collections[0].get_array()
        lines = figures["train-sweep-keys"].draw().axes[0].lines
    errors = np.reshape([run["relative_l2"] for run in runs], (3, 3, 2))
    medians = np.median(errors, axis=0)[[1, 2, 0]].T
    assert np.array_equal(cells, medians)
    assert np.array_equal([line.get_ydata() for line in lines], medians)


def test_failures_come_first_and_text_stays_text(hailpinn):
    names = ["</td><script>x</script>", "$\\frac{ & {{7*7}}", "=1+1 \x01 雹", "_" + "w" * 5000]
    cases = [
        '{ name = "<img src=x onerror=y>", system.contact = "bonded", conditions.duration = 1 }'
    ]
    cases += [f"{{ name = {json.dumps(each)} }}" for each in names]
    name = "<b> $(x) 'é"
    study = f"# <h1>title\n{SIMULATE}sweep.case = [{', '.join(cases)}]"
    hailpinn.study(study, name=name, status=1)
    page = report(hailpinn, name=name)
    assert [page.tags.count(tag) for tag in ("script", "h1", "b")] == [1, 1, 0]
    failure = "Run 0 (<img src=x onerror=y>) failed: the law runs away"
    assert (
        page.text.index("4 of 5 runs are ok") < page.text.index(failure) < page.text.index("Peak")
    )
    for each in names[:2]:
        assert each in page.text and any(each in image for image in page.images)
    assert page.table("campaign-runs")[3]["case"] == "'" + names[2]
    assert page.files["repeat.sh"].endswith(b"""-o './<b> $(x) '"'"'\xc3\xa9-again.h5'\n""")


def test_a_file_with_nothing_to_draw(hailpinn):
    hailpinn.study(SIMULATE + 'system.contact = "bonded"\nconditions.duration = 1', status=1)
    assert "Run 0 failed: the law runs away" in report(hailpinn).text
    hailpinn.study(SIMULATE + "sweep.seed = [1, 2, 3]", "--shard", "1/2", name="part")
    assert "this file has 1 of its 3 runs" in report(hailpinn, name="part").text


def test_a_figure_that_cannot_be_drawn_costs_only_itself(hailpinn):
    hailpinn.study(SIMULATE)
    with h5py.File(hailpinn.folder / "study.h5", "r+") as file:
        del file["curves/v"]
    assert "simulate-v could not be made" in hailpinn("report", "study.h5", status=1).stderr
    page = Page(hailpinn.folder / "study.html")
    assert "simulate-v could not be made" in page.text and len(page.images) == 2


def test_unknown_tasks_groups_and_columns_and_missing_values(hailpinn):
    hailpinn.study(
        SYNTHETIC + 'sweep.task = ["identify", "train", "simulate"]',
        "--set",
        "uncertainty.bootstrap=5",
    )
    with h5py.File(hailpinn.folder / "study.h5", "r+") as file:
        file["runs/task"][2] = "../future"
        file["novel/thing"] = [1, 2]
        file["placement/slot"] = [7, 8, 9]
        file["placement/slot"].dims[0].attach_scale(file["placement/run"])
        for name in "curves/u", "force_curve/low", "runs/terms.u.sd", "history/loss":
            file[name][...] = np.nan
        for name in "runs/terms.u2.high", "lists/test_l2", "runs/speedup", "force_curve/high":
            file[name][...] = np.inf
    page = report(hailpinn)
    assert [row["Slot"] for row in page.table("campaign-runs")] == ["7", "8", "9"]
    assert float(page.table("---future-results")[0]["peak_force [N]"]) > 0
    assert not re.search(r"\bnan\b", page.text, re.IGNORECASE)


def test_a_large_sweep_gives_a_small_page(hailpinn):
    runs = hailpinn.study(
        SIMULATE + "output.points = 0\n[sweep.sample]\ncount = 5000\n"
        '"conditions.v0" = { from = 1, to = 30 }\n"system.terms.v" = { from = 0, to = 500 }'
    )
    page = report(hailpinn, "--export", "out", "--format", "csv")
    assert (hailpinn.folder / "study.html").stat().st_size < 1e6
    assert "simulate-sweep-map.pdf" in page.files and len(page.table("simulate-results")) == 200
    with open(hailpinn.folder / "out/simulate-results.csv") as file:
        forces = [float(row["Peak force [N]"]) for row in csv.DictReader(file)]
    assert forces == [run["peak_force"] for run in runs]


def test_the_loader_gives_each_run_its_own_arrays_units_and_settings(hailpinn):
    runs = hailpinn.study("""
        task = "simulate"
        [sweep]
        paired = { "output.points" = [5, 9], seed = [3, 4] }
        case = [
          { name = "a", system.preset = "soft", conditions.v0 = [2, 6] },
          { name = "b", system.terms.u = 4, conditions = { u0 = 1, duration = 2 } },
        ]""")
    with load(hailpinn.folder / "study.h5") as results:
        assert list(results.runs["settings.case"]) == ["a", "b", "a", "b"]
        assert list(results.lists("peak_force")[2]) == runs[2]["peak_force"]
        assert results.settings(1).items() >= {("seed", 3), ("system.terms.u", 4)}
        assert results.settings(2).items() >= {("seed", 4), ("system.preset", "soft")}
        curves = results.arrays("curves", 1)
        assert curves.sizes == {"speed": 1, "point": 5}
        assert curves["u"].values == pytest.approx(np.cos(2 * curves["t"].values))
        assert (curves["force"].units, results.units("curves/force", 0)) == ("N/kg", "N")
        assert not results.arrays("fits", 0)
        assert list(Report(results).tables["simulate-results"].frame()["in"][1:3]) == ["N", "N/kg"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["absent.h5"], "absent.h5: no such file"),
        (["study.toml"], "study.toml: not a results file"),
        (["cut.h5"], "cut.h5: not a results file"),
        (["newer.h5"], "format version 2 needs a newer"),
        (["study.h5", "-o", "study.h5"], "must end in .html"),
        (["study.h5", "-o", "absent/a.html"], "does not exist"),
        (["study.h5", "--run", "7"], "holds no run 7"),
        (["study.h5", "--exprot", "x"], "unrecognized arguments"),
    ],
)
def test_bad_input(hailpinn, words, message):
    hailpinn.study(SIMULATE)
    whole = (hailpinn.folder / "study.h5").read_bytes()
    (hailpinn.folder / "cut.h5").write_bytes(whole[:5000])
    (hailpinn.folder / "newer.h5").write_bytes(whole)
    with h5py.File(hailpinn.folder / "newer.h5", "r+") as file:
        file.attrs["format_version"] = 2
    # Python must not look for its modules in the user's folder.
    hailpinn.write("numpy.py", "raise SystemExit(9)")
    assert message in hailpinn("report", *words, status=2, env={}).stderr
    assert (hailpinn.folder / "study.h5").read_bytes() == whole
    assert not list(hailpinn.folder.glob("*.html"))
