"""The job scripts on a real one-node SLURM. Outside it, one test starts it and runs the others."""

import os
import pty
import shutil
import subprocess
import sys

import pytest
import test_paper
from conftest import PROGRAM, ROOT
from test_campaign import MIXED
from test_resume import assert_same, wait_for

INSIDE = "HAILPINN_TEST_SLURM"
JOBS = ROOT / "jobs"
# Spaces, quotes and a dollar must stay text on their way through the scripts.
ODD = "it's a $tudy"
TRAINING = """task = "train"
system.preset = "soft"
train = { optimiser = "adam", epochs = 60_000 }
sweep.seed = [1, 2]
"""


def slurm(hailpinn, *words, check=True):
    settings = {
        "HAILPINN": str(PROGRAM),
        "HAILPINN_HOME": str(ROOT),
        "OMPI_MCA_pml": "ob1",
        "OMPI_MCA_btl": "self,sm",
    }
    return subprocess.run(
        words,
        cwd=hailpinn.folder,
        env=os.environ | settings,
        capture_output=True,
        text=True,
        check=check,
        timeout=120,
    )


def shown(hailpinn, job):
    return slurm(hailpinn, "scontrol", "show", "job", job).stdout


def ended(hailpinn, job):
    wait_for(lambda: not slurm(hailpinn, "squeue", "--noheader").stdout)
    return shown(hailpinn, job)


class TestInside:
    __test__ = INSIDE in os.environ

    def test_a_warned_job_requeues_itself_and_ends_as_an_unbroken_one(self, hailpinn):
        study = hailpinn.write(f"{ODD}.toml", TRAINING)
        script = [JOBS / "cpu.sbatch", study, "--checkpoint-every=0.05"]
        job = slurm(hailpinn, "sbatch", "--parsable", "--ntasks=2", *script).stdout.strip()
        wait_for(lambda: list(hailpinn.folder.glob("*.checkpoints/*.state")))
        slurm(hailpinn, "scancel", "--batch", "--signal=USR1", job)  # as at the time limit
        wait_for(lambda: "JobState=PENDING" in shown(hailpinn, job))
        # SLURM holds it for two minutes, and fails it if it starts in the second that it ended.
        slurm(hailpinn, "scontrol", "update", f"JobId={job}", "StartTime=now+3")
        state = ended(hailpinn, job)
        assert "JobState=COMPLETED" in state and "Restarts=1" in state
        log = (hailpinn.folder / f"slurm-{job}.out").read_text()
        assert "stopped by a signal" in log and log.count("2 runs on 2 ranks") == 2
        hailpinn("run", study, "-o", "unbroken.h5", ranks=2)
        assert_same(hailpinn, f"{ODD}.h5", "unbroken.h5")

    def test_an_array_is_merged(self, hailpinn):
        study = hailpinn.write(f"{ODD}.toml", MIXED)
        _, merge = slurm(hailpinn, JOBS / "submit-array", "3", study, f"{ODD}.h5").stdout.split()
        assert "ExitCode=1:0" in ended(hailpinn, merge)  # some runs of this study fail
        hailpinn("run", study, "-o", "unbroken.h5", status=1)
        assert_same(hailpinn, f"{ODD}.h5", "unbroken.h5")

    def test_the_papers_study_is_submitted_by_one_command(self, hailpinn):
        settings = [f"HAILPINN={test_paper.without_reports(hailpinn)}", "RANKS=1"]
        done = slurm(hailpinn, "env", *settings, test_paper.RUN, "--slurm", ODD, *test_paper.SHORT)
        assert "ExitCode=0:0" in ended(hailpinn, done.stdout.split()[-1])
        test_paper.check_folder(hailpinn.folder / ODD)

    def test_the_gpu_script_asks_for_cuda(self, hailpinn):
        study = hailpinn.write("study.toml", MIXED)
        sizes = ["--cpus-per-task=1", "--gpus-per-node=0"]
        job = slurm(
            hailpinn, "sbatch", "--parsable", *sizes, JOBS / "gpu.sbatch", study
        ).stdout.strip()
        assert "ExitCode=2:0" in ended(hailpinn, job)
        assert "--device cuda" in (hailpinn.folder / f"slurm-{job}.out").read_text()

    @pytest.mark.parametrize("mpi", ["none", "pmi2"])
    def test_tasks_that_each_believe_they_are_alone_are_refused(self, hailpinn, mpi):
        study = hailpinn.write("study.toml", MIXED)
        done = slurm(hailpinn, "srun", "-n2", f"--mpi={mpi}", PROGRAM, "run", study, check=False)
        assert done.returncode == 2 and "srun --mpi=pmix" in done.stderr
        assert not list(hailpinn.folder.glob("*.h5*"))

    @pytest.mark.parametrize("mpi", ["none", "pmix"])
    def test_a_command_typed_in_the_shell_of_a_step_is_one_process(self, hailpinn, mpi):
        study = hailpinn.write("study.toml", MIXED)
        keyboard, terminal = pty.openpty()
        os.write(keyboard, f"'{PROGRAM}' run {study} 2>log; exit\n".encode())
        shell = ["srun", "-n2", f"--mpi={mpi}", "--pty", "bash", "--norc"]
        subprocess.run(shell, cwd=hailpinn.folder, stdin=terminal, stdout=terminal, timeout=60)
        assert "24 runs on 1 rank" in (hailpinn.folder / "log").read_text()
        assert (hailpinn.folder / "study.h5").exists()


@pytest.mark.skipif(INSIDE in os.environ, reason="SLURM is running")
@pytest.mark.skipif(
    os.geteuid() != 0 or not shutil.which("slurmctld"),
    reason="needs root, and SLURM from `scripts/slurm-local install`",
)
def test_on_a_one_node_slurm():
    tests = [sys.executable, "-B", "-m", "pytest", f"{__file__}::TestInside"]
    command = [ROOT / "scripts/slurm-local", "run", *tests]
    assert subprocess.run(command, env=os.environ | {INSIDE: "1"}).returncode == 0
