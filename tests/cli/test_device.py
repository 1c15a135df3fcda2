"""Campaigns on the GPU's back end, which `--device torch-cpu` runs without one."""

import os

import h5py
import pytest
from test_resume import running, wait_for

MIXED = """
system = { preset = "soft", contact = "bonded" }
conditions.v0 = [2, 4, 6]
[sweep]
seed = { from = 1, to = 4 }
[[sweep.case]]
task = "train"
train = { recipe = "published", width = 8, times = 30, epochs = 30 }
[[sweep.case]]
task = "train"
[[sweep.case]]
task = "identify"
synthetic = { noise = 0.001, samples = 60 }
identify = { method = "two-phase", width = 8, depth = 2, warm_up = 40, rounds = 1, epochs = 10 }
uncertainty.bootstrap = 20
"""
LONG = """
task = "train"
system = { preset = "soft", contact = "bonded" }
train = { recipe = "published", width = 8, times = 20, precision = "double", epochs = 5000 }
sweep.seed = [1, 2, 3]
"""
TORCH = ("--device", "torch-cpu")


def placement(hailpinn, name="study"):
    with h5py.File(hailpinn.folder / f"{name}.h5") as file:
        return list(zip(file["placement/device"].asstr(), file["placement/batch"], strict=True))


@pytest.mark.parametrize("ranks", [None, 2])
def test_batches_give_what_the_fused_kernels_give_and_are_recorded(hailpinn, ranks):
    fused = hailpinn.study(MIXED, "--device", "cpu", name="fused", status=1)
    batched = hailpinn.study(MIXED, *TORCH, ranks=ranks, status=1)
    for ours, theirs in zip(batched, fused, strict=True):
        if ours["task"] == "train":
            assert ours["relative_l2"] == pytest.approx(theirs["relative_l2"], rel=1e-3)
        else:
            for field in ("estimate", "bootstrap_low"):
                expected = theirs["terms"]["u2"][field]
                assert ours["terms"]["u2"][field] == pytest.approx(expected, rel=1e-2)
    shared = ("torch-cpu", 4 // (ranks or 1))
    assert placement(hailpinn) == 4 * [shared, ("cpu", 1), shared]
    assert placement(hailpinn, "fused") == 12 * [("cpu", 1)]


def test_a_batch_goes_on_from_its_checkpoints(hailpinn):
    whole = hailpinn.study(LONG, *TORCH, name="whole")
    folder = hailpinn.folder / "study.h5.checkpoints"
    with running(hailpinn, LONG, *TORCH, "--checkpoint-every=0.01") as job:
        wait_for(lambda: len(list(folder.glob("*.state"))) == 3)
        job.terminate()
        assert job.wait(120) == 75
    resumed = hailpinn.study(LONG, *TORCH)
    assert [run["relative_l2"] for run in resumed] == [run["relative_l2"] for run in whole]


def test_cuda_without_a_gpu_is_refused_but_auto_goes_on(hailpinn):
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    hailpinn.write("study.toml", LONG)
    assert "GPU" in hailpinn("run", "study.toml", "--device", "cuda", status=2, env=hidden).stderr
    many = ("train.width=64", "train.times=200", "train.epochs=1", "sweep.seed={from=1,to=12}")
    hailpinn.study(LONG, *(f"--set={setting}" for setting in many), env=hidden, status=1)
    assert placement(hailpinn) == 12 * [("cpu", 1)]


def test_a_run_that_fails_leaves_its_batch_alone(hailpinn):
    study = LONG.replace("sweep.seed = [1, 2, 3]", "sweep.system.terms.u4 = [2e12, -1e20, 3e12]")
    runs = hailpinn.study(study, *TORCH, "--set", "train.epochs=20", status=1)
    assert [run["status"] for run in runs] == ["not_converged", "failed", "not_converged"]
