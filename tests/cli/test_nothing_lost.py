"""Files of the user's, and what the user put into ours, outlive every command."""

import fcntl
import resource
import signal
import stat

import h5py
import numpy as np
import pytest
import xarray as xr
from test_resume import ENDLESS, SPEEDS, computed, files_of, run, running, wait_for

TRAINED = 'task = "train"\nsystem.preset = "soft"\nsweep.seed = {}\n'


def text(_hailpinn, path):
    path.write_text("t,u\n0,0\n1,1\n")


def measurement(_hailpinn, path):
    with h5py.File(path, "w") as file:
        file["u"] = np.arange(9.0)


def newer(hailpinn, path):
    run(hailpinn, SPEEDS.format([2]), "-o", path)
    with h5py.File(path, "a") as file:
        file.attrs["format_version"] += 1


def cut(hailpinn, path):
    run(hailpinn, SPEEDS.format([2]), "-o", path)
    path.write_bytes(path.read_bytes()[:3000])


@pytest.mark.parametrize("make", [text, measurement, newer, cut])
def test_only_results_that_can_be_read_are_replaced(hailpinn, make):
    run(hailpinn, SPEEDS.format([2]), "-o", "part.h5")
    path = hailpinn.folder / "precious"
    make(hailpinn, path)
    before, files = path.read_bytes(), files_of(hailpinn)
    for command in (["run", "study.toml"], ["merge", "part.h5"]):
        for words in ([], ["--overwrite"]):
            error = hailpinn(*command, "-o", "precious", *words, status=2).stderr
            assert "precious" in error and "--overwrite" not in error
    assert path.read_bytes() == before and files_of(hailpinn) == files


def add_to(path):
    with h5py.File(path, "a") as file:
        file.attrs["operator"] = "night shift"
        file["notes"] = "cracked"
        file["lab/depth"] = [1.0, 2.0, 3.0]
        file["lab/hour"] = [8, 9, 10]
        file["lab/hour"].make_scale()
        file["lab/depth"].dims[0].attach_scale(file["lab/hour"])
        file["lab/depth"].attrs["units"] = "mm"
        file["runs/status"].attrs["checked"] = [1, 2]
        file["model/mine"] = np.eye(2)
        file["shortcut"] = h5py.SoftLink("/lab/depth")
        file["elsewhere"] = h5py.ExternalLink("absent.h5", "/x")


def assert_kept(path):
    with h5py.File(path) as file:
        assert file.attrs["operator"] == "night shift" and file["notes"][()] == b"cracked"
        assert file["shortcut"][:].tolist() == [1, 2, 3]
        assert file["lab/depth"].attrs["units"] == "mm"
        assert file["lab/depth"].dims[0][0][:].tolist() == [8, 9, 10]
        assert file["runs/status"].attrs["checked"].tolist() == [1, 2]
        assert file["model/mine"][:].tolist() == [[1, 0], [0, 1]]
        assert file.get("elsewhere", getlink=True).filename == "absent.h5"


def test_what_a_user_added_outlives_every_rewrite(hailpinn):
    path = hailpinn.folder / "study.h5"
    run(hailpinn, TRAINED.format([1]))
    add_to(path)
    assert computed(run(hailpinn, TRAINED.format([1, 2]))) == [1]
    assert_kept(path)
    run(hailpinn, TRAINED.format([3]), "--overwrite")
    assert_kept(path)
    hailpinn("run", "study.toml", "-o", "part.h5")
    hailpinn("merge", "part.h5", "-o", "study.h5")
    assert_kept(path)
    assert "/notes" in hailpinn("inspect", "study.h5").stdout
    hailpinn("predict", "study.h5", "--v0", 5)
    hailpinn("report", "study.h5")


def test_an_addition_yields_its_name_to_a_result(hailpinn):
    path = hailpinn.folder / "study.h5"
    run(hailpinn, SPEEDS.format([2]))
    with h5py.File(path, "a") as file:
        file["runs/error_estimate"] = [7.0]
    run(hailpinn, SPEEDS.format([2]) + 'sweep.task = ["simulate", "train"]')
    with h5py.File(path) as file:
        assert file["runs/error_estimate.user"][:].tolist() == [7]
        assert len(file["runs/error_estimate"]) == 2


def test_a_group_that_xarray_appended_is_kept(hailpinn):
    path = hailpinn.folder / "study.h5"
    run(hailpinn, SPEEDS.format([2]))
    mine = xr.Dataset({"depth": ("hour", [1.0, 2.0])}, {"hour": [8, 9]})
    mine.to_netcdf(path, mode="a", group="lab", engine="h5netcdf")
    run(hailpinn, SPEEDS.format([2, 3]))
    assert xr.load_dataset(path, group="lab", engine="h5netcdf").identical(mine)
    assert xr.load_dataset(path, group="runs", engine="h5netcdf").sizes["run"] == 2


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o440])
def test_files_keep_their_mode(hailpinn, mode):
    run(hailpinn, SPEEDS.format([2]))
    hailpinn("report", "study.h5")
    paths = [hailpinn.folder / name for name in ("study.h5", "study.html")]
    for path in paths:
        path.chmod(mode)
    run(hailpinn, SPEEDS.format([2, 3]))
    hailpinn("report", "study.h5")
    assert [stat.S_IMODE(path.stat().st_mode) for path in paths] == [mode, mode]


def test_a_report_that_cannot_be_written_leaves_the_old_one(hailpinn):
    def small_quota():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    run(hailpinn, SPEEDS.format([2]))
    hailpinn("report", "study.h5")
    page = hailpinn.folder / "study.html"
    before, files = page.read_bytes(), files_of(hailpinn)
    assert "study.html" in hailpinn("report", "study.h5", preexec_fn=small_quota, status=2).stderr
    assert page.read_bytes() == before and files_of(hailpinn) == files


def test_the_journal_has_the_kind_of_lock_that_spans_a_cluster(hailpinn):
    journal = hailpinn.folder / "study.h5.journal"
    with running(hailpinn, ENDLESS):
        wait_for(lambda: journal.exists() and journal.stat().st_size > 0)
        with journal.open("ab") as file, pytest.raises(BlockingIOError):
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
