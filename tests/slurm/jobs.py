"""What users and administrators do in these tests, and what they see."""

import re
import subprocess
import tempfile
from pathlib import Path

import pytest
from local_slurm import has_blocks, run, wait_until

needs_blocks = pytest.mark.skipif(not has_blocks(), reason="this Slurm has no blocks")

RECORDS = Path(tempfile.mkdtemp())
RECORDS.chmod(0o777)
SLEEP = "sleep 900 & wait; wait"


def submit(size, *options, user="nobody", trap=":", body=SLEEP, whole=True):
    """Each run of the job adds its nodes to a file. It runs `trap` on the signal USR1."""
    script = f"F={RECORDS}/$SLURM_JOB_ID; trap '{trap}' USR1; echo $SLURM_JOB_NODELIST >>$F; {body}"
    sbatch = ("sbatch", "--parsable", "--output=/dev/null", f"--nodes={size}")
    return run(*sbatch, *["--exclusive"] * whole, *options, f"--wrap={script}", user=user)


def steered(size, comment="rackfit", *options, **more):
    return submit(size, "--hold", f"--comment={comment}", *options, **more)


def start(nodes, *options, **more):
    """Runs a job there. It is given no list of nodes, since that would pin it."""
    reserve("start", nodes, "Flags=IGNORE_JOBS,OVERLAP")
    job = submit(len(expand(nodes)), "--reservation=start", *options, **more)
    wait_until(lambda: runs(job), f"job {job} runs")
    scontrol("update", f"JobId={job}", "ReservationName=")
    scontrol("delete", "ReservationName=start")
    return job


def fragment(*options, **more):
    """Seven nodes are free, but no rack is. Of the two that can be cleared, a costs less."""
    cheap = start("a[1-2]", "--job-name=cheap", *options, **more)
    return cheap, start("b1", "--job-name=dear"), start("c[1-2]")


def submit_large(*options):
    """A job for one whole rack, as a user submits it who has never heard of rackfit."""
    return submit(4, "--job-name=large", *options, *([] if has_blocks() else ["--switches=1@5:00"]))


def blocked(*options):
    job = submit_large(*options)
    wait_for(job, "Reason", "Resources")
    return job


def scontrol(*arguments):
    return run("scontrol", *arguments)


def reserve(name, nodes, *more):
    when = ("StartTime=now", "Duration=60")
    scontrol("create", f"ReservationName={name}", "Users=nobody", f"Nodes={nodes}", *when, *more)


def expand(nodes):
    return scontrol("show", "hostnames", nodes).split() if nodes else []


def show(job, column):
    text = run("squeue", "--noheader", "--states=all", f"--jobs={job}", f"--Format={column}:")
    return text.replace("(null)", "")


def wait_for(job, column, value):
    wait_until(lambda: show(job, column) == value, f"the {column} of job {job} is {value}")


def runs(job):
    record = RECORDS / job
    return record.read_text().split() if record.exists() else []


def nodes_of(job):
    return run("squeue", "--noheader", "--states=running", f"--jobs={job}", "--format=%N")


def racks_of(job):
    return "".join(node[0] for node in expand(nodes_of(job)))


def reservations():
    """The nodes of each, by name."""
    listed = scontrol("--oneliner", "show", "reservations")
    return dict(re.findall(r"ReservationName=(\S+) .* Nodes=(\S+)", listed))


def closed_nodes():
    """The reason of each."""
    lines = run("sinfo", "--noheader", "--Node", "--states=down,drain", "--format=%N %E")
    return dict(line.split(" ", 1) for line in lines.splitlines())


def clear(slurm):
    for user in ("nobody", "root"):
        run("scancel", "--quiet", "--full", "--signal=KILL", f"--user={user}")
        run("scancel", "--quiet", f"--user={user}")
    wait_until(lambda: not run("squeue", "--noheader"), "the jobs have ended")
    for name in reservations():  # Slurm may have purged it since.
        subprocess.run(["scontrol", "delete", f"ReservationName={name}"], check=False)
    if closed := closed_nodes():
        scontrol("update", f"NodeName={','.join(closed)}", "State=RESUME")
    wait_until(slurm.is_idle, "the nodes are idle")
    for record in RECORDS.iterdir():
        record.unlink()
