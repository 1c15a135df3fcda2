import os
import re
import resource
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import h5py
import numpy as np
import pytest
from conftest import PROGRAM, ROOT
from test_campaign import MIXED, contents

SPEEDS = 'task = "simulate"\nsystem.preset = "soft"\nsweep.conditions.v0 = {}\n'
# Run 0 is quick, and the others never end.
ENDLESS = """task = "train"
system.preset = "soft"
train = { optimiser = "adam", epochs = 100_000_000 }
sweep.case = [{ task = "simulate" }, { seed = 2 }, { seed = 3 }]
"""


def computed(done):
    return sorted(int(run) for run in re.findall(r"^run (\d+) \w+", done.stderr, re.MULTILINE))


def run(hailpinn, text, *words, **options):
    return hailpinn("run", hailpinn.write("study.toml", text), "--verbose", *words, **options)


def assert_same(hailpinn, *names):
    first, second = (contents(hailpinn.folder / name) for name in names)
    np.testing.assert_equal(first, second)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def files_of(hailpinn):
    return sorted(path.name for path in hailpinn.folder.iterdir())


@contextmanager
def running(hailpinn, text, *words, **options):
    command = hailpinn.command("run", hailpinn.write("study.toml", text), *words, **options)
    job = subprocess.Popen(command, cwd=hailpinn.folder, stderr=subprocess.PIPE, text=True)
    with job:
        try:
            yield job
        finally:
            job.terminate()


def test_a_wider_sweep_needs_only_the_file_and_runs_only_what_is_new(hailpinn):
    run(hailpinn, MIXED, "--set", "sweep.seed=[3, 2]", status=1)
    assert files_of(hailpinn) == ["study.h5", "study.toml"]
    assert "12 already finished" in run(hailpinn, MIXED, "--dry-run").stdout
    wider = run(hailpinn, MIXED, "--json", status=1, ranks=2)
    assert computed(wider) == [*range(6), *range(18, 24)]
    again = run(hailpinn, MIXED, "--json", status=1)
    assert computed(again) == [] and again.stdout == wider.stdout
    run(hailpinn, MIXED, "-o", "unbroken.h5", status=1)
    assert_same(hailpinn, "study.h5", "unbroken.h5")


def test_a_file_that_lacks_a_column_is_refused(hailpinn):
    study = 'task = "train"\nsystem.preset = "soft"\ntrain.tolerance = 1e-16'
    run(hailpinn, study, status=1)
    with h5py.File(hailpinn.folder / "study.h5", "a") as file:
        del file["placement/device"]
    assert "placement/device" in run(hailpinn, study, status=2).stderr


def test_a_default_that_becomes_swept_is_reused(hailpinn):
    run(hailpinn, SPEEDS.format([2]))
    assert computed(run(hailpinn, SPEEDS.format([2]) + "sweep.seed = [0, 1]")) == [0]


def test_a_narrower_sweep_would_lose_runs(hailpinn):
    run(hailpinn, SPEEDS.format([2, 3, 4]))
    assert "2 of its 3 runs would be lost" in run(hailpinn, SPEEDS.format([3, 5]), status=2).stderr
    assert computed(run(hailpinn, SPEEDS.format([3, 5]), "--overwrite")) == [1]


def test_only_the_runs_of_a_changed_file_are_computed_again(hailpinn):
    study = """task = "simulate"
        system.preset = "duffing"
        sweep.load.file = ["a.csv", "b.csv"]"""
    for name in ("a.csv", "b.csv"):
        hailpinn.write(name, "t,F\n0,0\n1,1\n2,0\n")
    run(hailpinn, study)
    hailpinn.write("b.csv", "t,F\n0,0\n1,2\n2,0\n")
    assert "other records" in run(hailpinn, study, status=2).stderr
    assert computed(run(hailpinn, study, "--overwrite")) == [1]


@pytest.mark.parametrize(
    ("number", "ranks"),
    [(signal.SIGTERM, None), (signal.SIGINT, None), (signal.SIGUSR1, None), (signal.SIGUSR1, 3)],
)
def test_a_signal_saves_the_runs_and_the_training(hailpinn, number, ranks):
    folder = hailpinn.folder / "study.h5.checkpoints"
    with running(hailpinn, ENDLESS, "--checkpoint-every=0.1", "--verbose", ranks=ranks) as job:
        assert next(line for line in job.stderr if line.startswith("run 0")) == "run 0 ok\n"
        wait_for(lambda: len(list(folder.glob("*.state"))) == (2 if ranks else 1))
        job.send_signal(number)
        assert job.wait(120) == 75 and "1 of 3 runs saved" in job.stderr.read()
    assert "1 runs: 1 ok" in hailpinn("inspect", "study.h5").stdout


def test_a_running_campaign_can_be_read_but_not_run_twice(hailpinn):
    with running(hailpinn, ENDLESS) as job:
        wait_for((hailpinn.folder / "study.h5").exists)
        with h5py.File(hailpinn.folder / "study.h5") as file:
            assert list(file["runs/run"]) == [0] and file.attrs["study_runs"] == 3
        assert "another job" in run(hailpinn, ENDLESS, "--overwrite", status=2).stderr
        assert job.poll() is None and "study.h5.journal" in files_of(hailpinn)


def test_no_run_waits_behind_one_that_never_ends(hailpinn):
    """Whichever rank has it, and though it comes in the midst of cheap runs."""
    cases = [f"{{ task = 'simulate', seed = {seed} }}" for seed in range(600)]
    cases[300] = "{ seed = 1 }"
    study = ENDLESS[: ENDLESS.index("sweep")] + f"sweep.case = [{', '.join(cases)}]"

    def saved():
        with h5py.File(hailpinn.folder / "study.h5") as file:
            return len(file["runs/run"])

    with running(hailpinn, study, ranks=2):
        wait_for(lambda: (hailpinn.folder / "study.h5").exists() and saved() == 599)


def resume_until_done(hailpinn, study, seconds):
    """Returns how many jobs were stopped. Each gets a little longer, so that some job ends it."""
    command = hailpinn.command("run", hailpinn.write("study.toml", study), "--wall-time")
    for stops in range(100):
        limit = str(seconds * 1.1**stops)
        done = subprocess.run(
            [*command, limit], cwd=hailpinn.folder, capture_output=True, text=True
        )
        if done.returncode != 75:
            assert done.returncode == 0, done.stderr
            return stops
    pytest.fail("the campaign does not end")


LONG = {
    "adam": ENDLESS.replace("100_000_000", "20_000"),
    "bootstrap": """task = "identify"
        system.preset = "soft"
        conditions.v0 = [2, 6]
        synthetic.noise = 0.01
        uncertainty.bootstrap = 6000""",
}


@pytest.mark.parametrize("study", LONG.values(), ids=LONG)
def test_a_run_in_many_sittings_equals_an_unbroken_one(hailpinn, study):
    seconds = sum(run["seconds"] for run in hailpinn.study(study, name="unbroken"))
    assert resume_until_done(hailpinn, study, seconds / 20) > 0
    assert_same(hailpinn, "study.h5", "unbroken.h5")
    assert files_of(hailpinn) == ["study.h5", "study.toml", "unbroken.h5", "unbroken.toml"]


def test_kill_9_loses_no_finished_run():
    trial = [sys.executable, "-B", ROOT / "bench/campaign.py", "kills=6"]
    done = subprocess.run(
        trial, env=os.environ | {"HAILPINN": str(PROGRAM)}, capture_output=True, text=True
    )
    assert done.returncode == 0 and "6 kills" in done.stdout, done.stderr


@pytest.mark.parametrize(
    ("most_bytes", "file"),
    [(30_000, "h5.journal"), *((size, "h5") for size in range(80_000, 180_000, 30_000))],
)
def test_a_full_disk_harms_nothing(hailpinn, most_bytes, file):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))

    run(hailpinn, SPEEDS.format(list(range(1, 13))))
    before = (hailpinn.folder / "study.h5").read_bytes()
    wider = SPEEDS.format(list(range(1, 19)))
    full = run(hailpinn, wider, status=75, preexec_fn=limit)
    assert f"study.{file}: cannot write" in full.stderr and "File too large" in full.stderr
    assert (hailpinn.folder / "study.h5").read_bytes() == before
    assert computed(full) + computed(run(hailpinn, wider)) == list(range(12, 18))
    run(hailpinn, wider, "-o", "unbroken.h5")
    assert_same(hailpinn, "study.h5", "unbroken.h5")


def test_a_time_limit_fails_a_run_which_can_then_be_rerun(hailpinn):
    quick, *slow = hailpinn.study(ENDLESS, "--time-limit", "0.5", status=1, ranks=2)
    assert quick["status"] == "ok"
    assert all(run["status"] == "failed" and "--time-limit" in run["message"] for run in slow)
    assert computed(run(hailpinn, ENDLESS, status=1)) == []
    assert computed(run(hailpinn, ENDLESS, "--rerun-failed", "--time-limit=0.01", status=1)) == [
        1,
        2,
    ]


def test_fail_fast_ends_the_work_of_other_ranks(hailpinn):
    study = """task = "train"
        system = { preset = "soft", contact = "bonded" }
        train = { optimiser = "adam", epochs = 100_000_000 }
        data.samples = 5
        sweep.conditions.duration = [1e-4, 1]"""  # the first never ends, and the second runs away
    [failed] = hailpinn.study(study, "--fail-fast", status=1, ranks=2)
    assert (failed["run"], failed["status"]) == (1, "failed")


def test_shards_merge_into_the_file_of_one_job(hailpinn):
    for shard in range(3):
        hailpinn.study(MIXED, f"--shard={shard}/3", name=f"part{shard}", status=int(shard == 2))
    assert "16 of 24" in hailpinn("merge", "part0.h5", "part2.h5", "-oall.h5", status=75).stderr
    hailpinn("merge", "part1.h5", "-o", "all.h5", status=1)
    run(hailpinn, MIXED, status=1)
    assert_same(hailpinn, "all.h5", "study.h5")
    hailpinn.study(SPEEDS.format([2]), name="other")
    assert "another study" in hailpinn("merge", "all.h5", "other.h5", "-ox.h5", status=2).stderr
    assert "would be lost" in hailpinn("merge", "all.h5", "-o", "other.h5", status=2).stderr


@pytest.mark.parametrize("option", ["--wall-time=0", "--time-limit=5x", "--shard=3/3"])
def test_a_bad_option_is_refused_once(hailpinn, option):
    assert run(hailpinn, ENDLESS, option, status=2, ranks=2).stderr.count("must be") == 1


def test_a_merge_keeps_the_names_of_cases_with_equal_settings(hailpinn):
    study = SPEEDS.format([2]) + 'sweep.case = [{ name = "a" }, { name = "b" }]'
    for shard in range(2):
        hailpinn.study(study, f"--shard={shard}/2", name=f"part{shard}")
    hailpinn("merge", "part0.h5", "part1.h5", "-o", "all.h5")
    assert list(contents(hailpinn.folder / "all.h5")["runs/settings.case"]) == [b"a", b"b"]
