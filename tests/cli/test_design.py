"""Predicted error bars, and the choice of speeds."""

import itertools

import numpy as np
import pytest

SOFT = """
task = "design"
system.preset = "soft"
conditions.v0 = { from = 0.5, to = 23 }
synthetic.noise = 0.01
identify.method = "shooting"
"""


def part(run, name):
    return np.array([term[name] for term in run["terms"].values()])


@pytest.mark.parametrize(
    ("speeds", "words", "bound"),
    [
        ("[2, 3, 4, 6]", [], [3.2, 3.4, 7.5, 12.6]),
        ("6", [], [70, 71, 139, 207]),
        ("[2, 3, 4, 6]", ["--set=synthetic.known_start=false"], [7, 7, 14, 22]),
    ],
)
def test_bars_are_the_cramer_rao_bounds_of_an_independent_solver(hailpinn, speeds, words, bound):
    (run,) = hailpinn.study(SOFT + f"design.compare = {speeds}", *words)
    assert 100 * part(run, "compared_relative_sd") == pytest.approx(bound, rel=0.07)


def test_the_proposal_beats_a_well_spread_plan_in_every_coefficient(hailpinn):
    (run,) = hailpinn.study(SOFT + "design.compare = [0.5, 2, 6, 23]")
    assert len(run["v0"]) == 4
    assert 0.5 <= min(run["v0"]) <= max(run["v0"]) <= 23
    assert (part(run, "sd") <= part(run, "compared_sd")).all()


@pytest.mark.parametrize("criterion", ["mean", "worst", "volume"])
def test_no_plan_from_a_list_beats_the_proposal(hailpinn, criterion):
    speeds = [1, 3, 7, 12, 20]
    plans = [list(plan) for plan in itertools.combinations_with_replacement(speeds, 3)]
    study = f'{SOFT}design = {{ shots = 3, criterion = "{criterion}" }}\n'
    runs = hailpinn.study(
        f'{study}sweep."design.compare" = {plans}', f"--set=conditions.v0={speeds}"
    )
    assert runs[0]["criterion"] == pytest.approx(min(run["compared_criterion"] for run in runs))


@pytest.mark.parametrize(
    "words",
    [
        ["synthetic.correlation=0.7", "system.terms.v=300"],
        ["synthetic.lead_in=0.2", "synthetic.known_start=false", "synthetic.known_offsets=false"],
        ["synthetic.channels=force", "synthetic.noise_floor.force=0.5", "synthetic.rate=1e5"],
    ],
)
def test_monte_carlo_agrees(hailpinn, words):
    (run,) = hailpinn.study(SOFT + "design.trials = 400", *(f"--set={word}" for word in words))
    assert run["trials_failed"] == 0
    assert part(run, "monte_carlo_sd") == pytest.approx(part(run, "sd"), rel=0.15)


def test_earlier_shots_count(hailpinn):
    hailpinn.study(SOFT, "--set=task=identify", "--set=conditions.v0=[2, 3, 4, 6]", name="fit")
    study = SOFT.replace('preset = "soft"', 'from = "fit.h5"')
    (after,) = hailpinn.study(study + "design = { shots = 1, earlier = true }")
    (whole,) = hailpinn.study(study + f"design.compare = {[2, 3, 4, 6, *after['v0']]}", name="all")
    assert part(after, "sd") == pytest.approx(part(whole, "compared_sd"), rel=0.1)


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("synthetic.noise=0", "must be above 0 for a design"),
        ("conditions.v0={from=0,to=3}", "above 0 for an impact"),
        ("design.compare=-1", "above 0 for an impact"),
        ("system.unknown=['u', 'potential']", "none that is learned"),
        ("design.earlier=true", "needs system.from"),
    ],
)
def test_bad_input(hailpinn, word, message):
    file = hailpinn.write("bad.toml", SOFT)
    assert message in hailpinn("run", file, "--set", word, status=2).stderr
