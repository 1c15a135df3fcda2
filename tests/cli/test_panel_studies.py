"""Studies of a panel: their keys, lists, maps, sweeps, results files and reports."""

import io
import re
from base64 import b64decode
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from PIL import Image

SHOT = """task = "simulate"
[system]
preset = "ice"
[conditions]
diameter = 0.04
v0 = 25
duration = 1e-3
[panel]
preset = "glass-backsheet"
size = [0.4, 0.3]
deflection = "small"
"""
SENSOR = '[[sensor]]\nname = "G <1>"\nkind = "strain_y"\nat = [0.2, 0.15]\n'


def shoot(hailpinn, *settings, text=SHOT, **options):
    words = [word for each in settings for word in ("--set", each)]
    return hailpinn.study(text, "--overwrite", *words, **options)


def test_only_the_normal_part_of_the_speed_counts(hailpinn):
    (slanted,) = shoot(hailpinn, "conditions.v0=50", "conditions.angle=60")
    assert slanted["peak_stress"] == pytest.approx(shoot(hailpinn)[0]["peak_stress"], rel=1e-5)


def test_a_law_of_a_whole_panel_is_not_softened_again(hailpinn):
    alone = 'task = "simulate"\nsystem.preset = "soft"\nconditions.v0 = 6\n'
    on_panel = alone + 'panel = { preset = "glass-glass", size = [0.4, 0.3] }\n'
    force = shoot(hailpinn, text=alone)[0]["peak_force"]
    (run,) = shoot(hailpinn, text=on_panel)
    assert run["peak_force"] == pytest.approx(force, rel=0.01)
    assert "holds the give" in run["message"]
    assert shoot(hailpinn, "panel.law_of=contact", text=on_panel)[0]["peak_force"] < 0.97 * force


@pytest.mark.parametrize("tau", [1e-9, 2e-4])
def test_a_law_with_a_state_acts_on_a_rigid_panel_as_on_a_wall(hailpinn, tau):
    wall = f"""task = "simulate"
conditions.v0 = 10
[system]
preset = "standard-linear-solid"
mass = 0.01
parameters = {{ k = 1e5, k1 = {20 / tau}, tau = {tau} }}
"""
    block = "layers = [{ thickness = 0.2, young = 2e12, poisson = 0.3, density = 2e4 }]"
    (expected,) = shoot(hailpinn, text=wall)
    (run,) = shoot(
        hailpinn, "conditions.duration=2e-3", text=f"{wall}[panel]\nsize = [2, 2]\n{block}"
    )
    for name in ("peak_force", "contact_time", "restitution"):
        assert run[name] == pytest.approx(expected[name], rel=0.02), name


def test_cold_plies_act_as_one(hailpinn):
    text = SHOT.replace("glass-backsheet", "glass-glass") + 'layers.1.material = "pvb"\n'
    cold, hot = shoot(
        hailpinn, "sweep.panel.temperature=[-40, 80]", "panel.edges=simply-supported", text=text
    )
    rate = np.pi / 2 * (1 / 0.4**2 + 1 / 0.3**2) * np.sqrt(70e9 / 12 / (1 - 0.22**2) / 11.07)
    assert cold["frequencies"][0] == pytest.approx(rate * (5e-3**3 - 1e-3**3) ** 0.5, rel=0.02)
    assert hot["frequencies"][0] < 0.6 * cold["frequencies"][0]
    assert hot["peak_deflection"] > 1.3 * cold["peak_deflection"]


def test_lists_of_stones_and_points_give_each_shot(hailpinn):
    (all_shots,) = shoot(
        hailpinn, "conditions.v0=[15, 25]", "conditions.at=[[0.1, 0.1], [0.3, 0.1]]"
    )
    assert (all_shots["v0"], all_shots["x"]) == ([15, 15, 25, 25], [0.1, 0.3] * 2)
    (last,) = shoot(hailpinn, "conditions.at=[0.3, 0.1]")
    assert all_shots["peak_stress"][3] == pytest.approx(last["peak_stress"], rel=0.005)
    assert all_shots["worst"]["x"][3] == pytest.approx(last["worst"]["x"], abs=0.005)


def test_a_map_is_the_same_on_two_ranks_and_is_drawn(hailpinn):
    (alone,) = shoot(hailpinn, "conditions.at=map")
    (shared,) = shoot(hailpinn, "conditions.at=map", name="two", ranks=2)
    assert alone["peak_stress"] == shared["peak_stress"]
    with h5py.File(hailpinn.folder / "two.h5") as file:
        x, values = file["map/x"][0], file["map/peak_stress"][0, 0]
    assert np.diff(x)[0] < np.diff(x).max()
    assert np.array_equal(values, values[::-1, ::-1])
    hailpinn("report", "two.h5")
    assert 'id="panel-map-0"' in (hailpinn.folder / "two.html").read_text()


def test_swept_layers_replace_the_list_and_the_resolved_study_repeats_them(hailpinn):
    def layers(*thicknesses):
        names = ("tempered-glass", "eva", "tempered-glass")
        pairs = zip(names, thicknesses, strict=False)
        return "[" + ", ".join(f'{{ material = "{n}", thickness = {h} }}' for n, h in pairs) + "]"

    double, single = layers(2e-3, 1e-3, 2e-3), layers(4e-3)
    text = f'{SHOT}layers = {double}\n{SENSOR}[sweep]\n"panel.layers" = [{single}, {double}]'
    runs = shoot(hailpinn, text=text)
    assert [len(run["faces"]) for run in runs] == [2, 4]
    with h5py.File(hailpinn.folder / "study.h5") as file:
        resolved = file["study/resolved"].asstr()[()]
    again = shoot(hailpinn, text=str(np.ravel(resolved)[0]), name="again")
    assert [run["sensors"] for run in again] == [run["sensors"] for run in runs]
    assert "2 already finished" in hailpinn("run", "study.toml").stderr


def test_the_report_has_the_stress_the_wave_and_files_for_paraview(hailpinn):
    (run,) = shoot(hailpinn, "conditions.at=[0.1, 0.2]", text=SHOT + SENSOR)
    hailpinn("report", "study.h5", "--export", "out", "--format", "vtk")
    page = (hailpinn.folder / "study.html").read_text()
    assert 'id="panel-stress-0"' in page
    assert "G &lt;1&gt;" in page
    assert (
        Image.open(io.BytesIO(b64decode(re.search('image/gif;base64,([^"]*)', page)[1]))).n_frames
        > 15
    )
    grid = ElementTree.parse(hailpinn.folder / "out/panel-0-stress.vtr")
    arrays = {
        each.get("Name"): np.array(each.text.split(), float) for each in grid.iter("DataArray")
    }
    stress = arrays["peak_stress_layer1_back"].reshape(len(arrays["y"]), len(arrays["x"]))
    row, column = np.unravel_index(stress.argmax(), stress.shape)
    assert (arrays["x"][column], arrays["y"][row]) == pytest.approx((0.1, 0.2), abs=0.005)
    assert stress.max() == pytest.approx(run["peak_stress"], rel=0.01)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("conditions.at=[0.5, 0.1]", "off the panel"),
        ("conditions.at=[0.1]", "must be a pair"),
        ("conditions.at=middle", "or map"),
        ("conditions.duration=1e4", "too large to solve"),
        ("panel.size=[1700, 1100]", "from 0.005 to 20"),
        ("panel.layers.0.thickness=3.2", "panel.layers.0.thickness must be"),
        ("panel.layers.0.thickness=0.1", "8 times"),
        ("panel.layers=[{ thickness = 1e-3 }]", "panel.layers.0.young is missing"),
        ('panel.layers=[{ material = "glass", thickness = 1e-3 }]', "did you mean"),
        ('panel.layers=["eva"]', "list of tables"),
        ("panel.layers.1.prony=[[0.6, 1], [0.5, 2]]", "add up to 1.1"),
        ("panel.layers.0.prony=[0.5, 1]", "stiffest layer"),
        ('panel.edges=["free", "clamped"]', "or four"),
        ("panel.frame.mounts=[0.1, 0.1]", "on no framed edge"),
        ("panel.clamps=[{ at = [0.1, 0], size = [0.5, 0.01] }]", "larger than the panel"),
        ('sensor=[{ kind = "velocity", at = [0.1, 0.1], layer = 4 }]', "from 1 to 3"),
        ('sensor=[{ kind = "velocity", at = [0.1, 0.1], name = "a.b" }]', "no dot"),
        ("load.duration=1e-3", "cannot be given with a [load]"),
        ("system.contact=bonded", "unilateral"),
        ("task=train", "takes no panel"),
    ],
)
def test_an_impossible_panel_is_refused(hailpinn, setting, message):
    done = hailpinn("run", hailpinn.write("bad.toml", SHOT), "--set", setting, status=2)
    assert message in done.stderr


def test_a_sensor_needs_a_panel(hailpinn):
    study = hailpinn.write("bad.toml", SHOT.split("[panel]", maxsplit=1)[0] + SENSOR)
    assert "needs a [panel]" in hailpinn("run", study, status=2).stderr
