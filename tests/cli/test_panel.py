"""The panel's physics, against closed forms, published values and other solvers."""

import h5py
import numpy as np
import pytest
from harness import toml_value
from panel_accuracy import Case
from scipy.special import j1

GLASS = {"young": 70e9, "poisson": 0.22, "density": 2500}
CORE = {"thickness": 1e-3, "young": 2.9e7, "poisson": 0.45, "density": 950}
PLY = {"thickness": 2e-3, **GLASS}
DOUBLE = {"size": [0.8, 0.6], "layers": [PLY, CORE, PLY], "patch_radius": 0.015}
PULSE = {"shape": "half-sine", "amplitude": 4000, "duration": 0.9e-3}
STEEL = {"young": 200e9, "poisson": 0.3, "density": 7810}
BALL_MASS = 7810 * np.pi / 6 * 0.02**3
HERTZ = 4 / 3 * 200e9 / (2 * 0.91) * 0.1


def simulate(hailpinn, *words, name="study", **tables):
    text = "\n".join(f"{key} = {toml_value(value)}" for key, value in tables.items())
    return hailpinn.study(f'task = "simulate"\n{text}', *words, name=name)[0]


def hertz_ball(mass=BALL_MASS, stiffness=HERTZ):
    return {"mass": mass, "terms": {"hertz": stiffness / mass}, "contact": "unilateral"}


def bending(layer):
    return layer["young"] * layer["thickness"] ** 3 / 12 / (1 - layer["poisson"] ** 2)


def test_a_ball_on_karas_plate(hailpinn):
    plate = {"size": [0.2, 0.2], "layers": [{"thickness": 8e-3, **STEEL}], "patch_radius": 1e-3}
    run = simulate(hailpinn, system=hertz_ball(), panel=plate, conditions={"v0": 1})
    # Between the thin plate and the solid, to 1 %.
    assert 0.99 * 1324 < run["peak_force"] < 1.01 * 1364
    assert 0.99 * 74.0e-6 < run["contact_time"] < 1.01 * 75.4e-6
    assert 0.99 * 0.657 < run["restitution"] < 1.01 * 0.663


@pytest.mark.parametrize(
    ("inelasticity", "restitution"), [(0.1, 0.8433), (0.25, 0.6577), (0.5, 0.4369), (1, 0.1841)]
)
def test_zeners_restitution(hailpinn, inelasticity, restitution):
    layer = {"thickness": 2e-3, **STEEL}
    mobility = 1 / (8 * np.sqrt(bending(layer) * 7810 * 2e-3))
    time = mobility * BALL_MASS / inelasticity
    run = simulate(
        hailpinn,
        system=hertz_ball(stiffness=BALL_MASS / time**2.5),
        panel={"size": [6, 6], "layers": [layer], "patch_radius": 2e-3, "deflection": "small"},
        conditions={"v0": 1, "duration": 5 * time},
    )
    assert run["restitution"] == pytest.approx(restitution, rel=0.01)


CORNERS = [{"at": [x, y], "size": [2e-4, 2e-4], "stiffness": 1e14} for x in (0, 1) for y in (0, 1)]


@pytest.mark.parametrize(
    ("support", "expected"),
    [
        ({"edges": "clamped"}, [35.985, 73.394, 73.394, 108.217]),
        ({"edges": "free"}, [13.468, 19.596, 24.270]),
        ({"clamps": CORNERS}, [7.111, 15.770, 15.770, 19.596]),
        ({"edges": ["clamped", "free", "free", "free"]}, [3.471, 8.507, 21.285]),
        ({"edges": "simply-supported"}, np.pi**2 * np.array([2, 5, 5, 8, 10, 10, 13, 13, 17, 17])),
        # A frame that neither bends nor twists is a clamp.
        ({"frame": {"bending": 1e9, "torsion": 1e9}, "clamps": CORNERS}, [35.985, 73.394]),
    ],
)
def test_frequencies_of_a_square(hailpinn, support, expected):
    layer = {"thickness": 1e-3, **STEEL}
    panel = {"size": [1, 1], "layers": [layer], "patch_radius": 0.05, **support}
    load = {**PULSE, "amplitude": 1, "duration": 0.02}
    run = simulate(hailpinn, panel=panel, load=load, conditions={"duration": 0.01})
    found = 2 * np.pi * np.array(run["frequencies"]) * np.sqrt(7.81 / bending(layer))
    assert found[: len(expected)] == pytest.approx(expected, rel=0.005)


def test_a_backing_raises_each_frequency_and_bears_a_slow_load(hailpinn):
    layer, backing = {"thickness": 3e-3, **GLASS}, 1e8
    panel = {"size": [0.8, 0.6], "layers": [layer], "patch_radius": 0.002, "deflection": "small"}
    panel |= {"backing": "soft", "edges": "simply-supported"}
    run = simulate(hailpinn, panel=panel, load={**PULSE, "amplitude": 100, "duration": 0.1})
    squares = np.sort([(m / 0.8) ** 2 + (n / 0.6) ** 2 for m in range(1, 9) for n in range(1, 9)])
    rates = np.sqrt((bending(layer) * (np.pi**2 * squares[:10]) ** 2 + backing) / 7.5)
    assert run["frequencies"] == pytest.approx(rates / 2 / np.pi, rel=1e-3)
    # Hertz's floating plate.
    assert run["peak_deflection"] == pytest.approx(
        100 / 8 / (backing * bending(layer)) ** 0.5, 0.02
    )


@pytest.mark.parametrize(
    ("deflection", "expected"),
    [("small", [6.410e-3, 4.175e-3, 4.863e-3]), ("large", [4.402e-3, 3.92e-3, 4.32e-3])],
)
def test_double_glass_agrees_with_solid_elements(hailpinn, deflection, expected):
    kinds = (("deflection", 1), ("strain_x", 1), ("strain_x", 3))
    run = simulate(
        hailpinn,
        panel={**DOUBLE, "deflection": deflection},
        load=PULSE,
        conditions={"duration": 1.2e-3},
        sensor=[{"kind": kind, "layer": layer, "at": [0.4, 0.3]} for kind, layer in kinds],
    )
    assert [each["peak"] for each in run["sensors"].values()] == pytest.approx(expected, rel=0.02)
    assert run["frequencies"][:4] == pytest.approx([50.52, 95.62, 126.58, 159.03], rel=2e-3)
    assert run["energy_error"] < 0.01
    assert run["worst"]["face"] == "layer3_back"
    assert (run["worst"]["x"], run["worst"]["y"]) == pytest.approx((0.4, 0.3), abs=0.005)


def test_a_viscoelastic_core_agrees_with_its_transform(hailpinn):
    """Navier's series for a sandwich, with the core's modulus at each Laplace variable."""
    prony, duration, at, probe = [[0.6, 1e-4], [0.35, 2e-3]], 8e-3, [0.3, 0.25], [0.5, 0.4]
    core = {**CORE, "young": 3e8, "prony": [[a, 10 * b] for a, b in prony], "wlf": [10, 11, 100]}
    run = simulate(
        hailpinn,
        panel={**DOUBLE, "layers": [PLY, core, PLY], "deflection": "small"},
        load=PULSE,
        conditions={"duration": duration, "at": at},
        sensor=[{"kind": kind, "at": probe} for kind in ("deflection", "velocity")],
        simulate={"tolerance": 0.005},
    )
    kx, ky = (
        np.pi * np.arange(1, 50)[:, None, None] / 0.8,
        np.pi * np.arange(1, 40)[:, None] / 0.6,
    )
    k, step, decay = np.hypot(kx, ky), 2e-5, 300
    s = decay + 2j * np.pi * np.fft.rfftfreq(1600, step)
    shear = 3e8 / 2.9 * (1 - sum(a / (1 + s * b) for a, b in prony)) / 1e-3
    faces = 70e9 * 2e-3 / (1 - 0.22**2) / 2
    stiffness = 2 * bending(PLY) + faces * 3e-3**2 / (1 + faces * k**2 / shear)
    shapes = np.prod([np.sin(kx * x) * np.sin(ky * y) for x, y in (at, probe)], axis=0) * 4 / 0.48
    rate = np.pi / 0.9e-3
    force = 4000 * rate * (1 + np.exp(-s * 0.9e-3)) / (s**2 + rate**2)
    transform = force * np.sum(
        shapes * 2 * j1(k * 0.015) / (k * 0.015) / (stiffness * k**4 + 10.95 * s**2), axis=(0, 1)
    )
    times = step * np.arange(1600)
    with h5py.File(hailpinn.folder / "study.h5") as file:
        t, signals = file["shots/t"][0, 0], file["shots/signal"][0, 0]
    for power in (0, 1):
        exact = np.interp(
            t, times, np.fft.irfft(s**power * transform) / step * np.exp(decay * times)
        )
        assert np.abs(signals[power] - exact).max() < (0.01, 0.03)[power] * np.abs(exact).max()
    assert run["energy_error"] < 0.01


@pytest.mark.parametrize("edges", ["clamped", "free", "frame"])
def test_what_an_elastic_ball_loses_the_panel_gains(hailpinn, edges):
    run = simulate(
        hailpinn,
        system=hertz_ball(0.05, 2e7),
        panel={**DOUBLE, "size": [0.4, 0.3], "edges": edges},
        conditions={"v0": 20, "at": [0.1, 0.12], "duration": 1.5e-3},
    )
    assert run["contacts"] == 1
    lost = 0.05 * 20**2 / 2 * (1 - run["restitution"] ** 2)
    assert run["panel_energy"] == pytest.approx(lost, rel=0.01)
    assert run["energy_error"] < 0.01


def test_a_turned_or_mirrored_panel_gives_the_same(hailpinn):
    def shoot(place, strain):
        panel = {"preset": "glass-glass", "size": place(0.6, 0.4, 1), "edges": "free"}
        panel["clamps"] = [{"at": place(x, y)} for x, y in ((0.1, 0), (0.45, 0), (0.2, 0.4))]
        run = simulate(
            hailpinn,
            "--overwrite",
            system={"preset": "ice"},
            panel=panel,
            conditions={"diameter": 0.05, "v0": 25, "at": place(0.15, 0.04), "duration": 2e-3},
            sensor=[{"kind": strain, "at": place(0.2, 0.1), "layer": 3}],
        )
        return run["peak_force"], run["peak_stress"], run["sensors"]["s1"]["peak"]

    first = shoot(lambda x, y, *_: [x, y], "strain_x")
    assert shoot(lambda x, y, *_: [y, x], "strain_y") == pytest.approx(first, rel=1e-3)
    mirrored = shoot(lambda x, y, size=0: [x if size else 0.6 - x, y], "strain_x")
    assert mirrored == pytest.approx(first, rel=0.01)


def test_a_quarter_gives_what_the_whole_does(hailpinn):
    def shoot(shift):
        run = simulate(
            hailpinn,
            "--overwrite",
            system={"preset": "ice"},
            panel={"preset": "glass-backsheet", "size": [0.6, 0.4]},
            conditions={"diameter": 0.055, "v0": 34, "at": [0.3 + shift, 0.2 + shift]},
        )
        return run["peak_force"], run["peak_deflection"], run["peak_stress"]

    assert shoot(1e-5) == pytest.approx(shoot(0), rel=0.015)


def test_a_heavy_striker_meets_the_panel_again(hailpinn):
    panel = {**DOUBLE, "size": [0.3, 0.3], "deflection": "small"}
    run = simulate(hailpinn, system=hertz_ball(1, 2e9), panel=panel, conditions={"v0": 0.5})
    assert run["contacts"] > 1


@pytest.mark.parametrize("seed", [0, 1, 6, 10])
def test_random_laminates_agree_with_3d_elasticity(shared, seed):
    case = Case(seed)
    peaks, run = case.ours(0.02)
    errors = np.abs(np.divide(peaks, case.reference(steps=500, most=800)) - 1)
    assert errors.max() < min(0.02, 2 * run["error_estimate"])
