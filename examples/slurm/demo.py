"""Runs one workload on Slurm alone, and beside rackfit-controller. Start it with `demo.sh`."""

import argparse
import math
import os
import statistics
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from local_slurm import LocalSlurm, run
from workload import RACK_SIZE, RACKS, SCRIPT, SEGMENT, STARTUP, Job, draw

RULES = "job_rules: [{name: small, movable: true}]\n"
LIMIT = 500  # Seconds for one run.
# A move loses a job its startup, and the seconds for which Slurm defers a job that is requeued.
FLAGS = ("--every=1", "--signal=B:USR1", "--grace=5", f"--restart={STARTUP + 8}", "--cooldown=60")


@dataclass(frozen=True)
class Outcome:
    job: Job
    submitted: float
    runs: list[tuple[float, float]]
    restarts: int
    has_finished: bool

    @property
    def wait(self) -> float:
        return self.runs[0][0] - self.submitted

    @property
    def end(self) -> float:
        return self.runs[-1][1]


def submit(job: Job, script: Path, record: Path) -> str:
    record.with_suffix(".left").write_text(str(job.work * 1000))
    kind = ["--job-name=large", f"--segment={SEGMENT}"] if job.is_large else ["--job-name=small"]
    size = (f"--nodes={job.nodes}", f"--time={math.ceil((job.work + 10) / 60)}", "--exclusive")
    return run("sbatch", "--parsable", "--output=/dev/null", *kind, *size, str(script), str(record))


def outcome_of(job: Job, number: str, submitted: float, record: Path) -> Outcome:
    def times(suffix: str) -> list[float]:
        path = record.with_suffix(suffix)
        return [int(each) / 1000 for each in path.read_text().split()] if path.exists() else []

    listed = ("squeue", "--noheader", "--states=all", f"--jobs={number}")
    state, restarts = run(*listed, "--Format=State,RestartCnt").split()
    is_done = state == "COMPLETED" and record.with_suffix(".left").read_text().strip() == "0"
    runs = list(zip(times(".starts"), times(".ends"), strict=False))
    return Outcome(job, submitted, runs, int(restarts), is_done)


def play(jobs: list[Job], has_controller: bool, port: int) -> list[Outcome]:
    with ExitStack() as stack:
        slurm = LocalSlurm(RACKS, RACK_SIZE, f"MinJobAge={2 * LIMIT}\n", port)
        os.chdir(stack.enter_context(slurm).folder)
        script = slurm.folder / "job.sh"
        script.write_text(SCRIPT)
        if has_controller:
            Path("rules.yaml").write_text(RULES)
            files = ("--rules=rules.yaml", "--journal=journal.json", "--audit=audit.jsonl")
            command = ("rackfit-controller", "slurm", "--apply", *files, *FLAGS)
            log = stack.enter_context(Path("controller.log").open("w"))
            controller = stack.enter_context(subprocess.Popen(command, stderr=log))
            stack.callback(controller.terminate)

        began, submitted = time.time(), []
        for index, job in enumerate(jobs):
            time.sleep(max(began + job.arrival - time.time(), 0))
            record, now = slurm.folder / f"job-{index}", time.time()
            submitted.append((job, submit(job, script, record), now, record))
        # A job that has exited on its signal is out of the queue until the controller's next round.
        idle_since = time.time()
        while time.time() < min(idle_since + 5, began + LIMIT):
            time.sleep(1)
            idle_since = time.time() if run("squeue", "--noheader") else idle_since
        if has_controller and controller.poll() is not None:
            raise OSError(f"the controller has ended:\n{Path('controller.log').read_text()}")
        return [outcome_of(*each) for each in submitted]


def figures(outcomes: list[Outcome]) -> dict[str, float]:
    large = [each for each in outcomes if each.job.is_large]
    small = [each for each in outcomes if not each.job.is_large]
    rows = {
        f"wait of large job {at} ({each.job.nodes} nodes), s": each.wait
        for at, each in enumerate(large, 1)
    }
    if large:
        rows["mean wait of large jobs, s"] = statistics.mean(each.wait for each in large)
    if small:
        stays = (each.end - each.submitted for each in small)
        rows["mean time to finish a small job, s"] = statistics.mean(stays)
    used = (each.job.nodes * (end - start) for each in outcomes for start, end in each.runs)
    return rows | {
        "time to finish all, s": max(each.end for each in outcomes) - outcomes[0].submitted,
        "node-seconds used": sum(used),
        "restarts": sum(each.restarts for each in outcomes),
    }


def main() -> int:
    parser = argparse.ArgumentParser(prog="demo.sh", description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="that of the workload (default 1)")
    jobs = draw(parser.parse_args().seed)
    print(f"{len(jobs)} jobs on {len(RACKS)} blocks of {RACK_SIZE} nodes", flush=True)
    # Side by side, the two clusters feel the same load on this machine.
    with ProcessPoolExecutor(2) as pool:
        both = list(pool.map(play, (jobs, jobs), (False, True), (7000, 8000)))
    unfinished = [sum(not each.has_finished for each in outcomes) for outcomes in both]
    if any(unfinished):
        print("Unfinished jobs: {} alone, {} with rackfit".format(*unfinished), file=sys.stderr)
        return 1
    alone, beside = map(figures, both)
    print(f"{'':36}{'Slurm alone':>12}{'with rackfit':>14}")
    for name in alone:
        print(f"{name:36}{alone[name]:12.0f}{beside[name]:14.0f}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
