"""Slurm's commands: what they say of jobs, and those that change one. None uses a shell."""

import logging
import os
import re
import secrets
import shlex
import subprocess
from dataclasses import dataclass
from functools import lru_cache

log = logging.getLogger(__name__)

# The variables by which a user's profile would filter or reshape what squeue and scontrol print.
_PREFERENCES = ("SQUEUE_", "SCONTROL_")
_FIELDS = (
    *("JobID", "JobArrayID", "UserName", "Comment", "State", "Reason", "PriorityLong"),
    *("NumNodes", "NodeList", "ReqNodes", "Partition", "Feature", "Dependency", "Reservation"),
    *("Requeue", "BatchFlag", "RestartCnt", "EligibleTime", "StartTime"),
)


class CommandError(Exception):
    """A command could not be run, or it failed."""


@dataclass(frozen=True)
class Job:
    id: str
    is_plain: bool  # Neither a part of an array nor of a heterogeneous job.
    state: str
    reason: str
    is_held: bool
    size: int
    nodes: tuple[str, ...]
    required_nodes: tuple[str, ...]
    user: str
    partitions: tuple[str, ...]
    features: str
    dependency: str
    reservation: str
    can_requeue: bool
    restarts: int
    eligible_at: int  # Seconds since the epoch, or 0.
    started_at: int
    comment: str


def run(*command: str, stdin: str = "") -> str:
    """What a command prints."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith(_PREFERENCES)}
    try:
        done = subprocess.run(
            command,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=environment | {"SLURM_TIME_FORMAT": "%s"},
            timeout=120,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as fault:
        raise CommandError(f"{command[0]}: {fault}") from fault
    if done.returncode != 0:
        raise CommandError(f"{shlex.join(command)}: {(done.stderr or done.stdout).strip()}")
    return done.stdout


@lru_cache(maxsize=1 << 16)
def expand(hostlist: str) -> tuple[str, ...]:
    if "[" not in hostlist:
        return tuple(filter(None, hostlist.split(",")))
    return tuple(run("scontrol", "show", "hostnames", "--", hostlist).split())


def read_jobs() -> dict[str, Job]:
    """The jobs that wait or run, oldest first."""
    # A comment may hold bars and newlines, but not a separator that is drawn after it was written.
    separator = "|" + secrets.token_hex(8)
    columns = ",".join(f"{name}:{separator}" for name in _FIELDS)
    text = run("squeue", "--all", "--noheader", "--noconvert", "--sort=i", f"--Format={columns}")
    cells = ["" if cell == "(null)" else cell for cell in text.split(separator)[:-1]]
    width = len(_FIELDS)
    if len(cells) % width != 0:
        raise CommandError("squeue did not print the columns that were asked for")
    rows = (cells[at : at + width] for at in range(0, len(cells), width))
    jobs = (_to_job(dict(zip(_FIELDS, row, strict=True))) for row in rows)
    return {job.id: job for job in jobs}


def _to_job(row: dict[str, str]) -> Job:
    def number(name: str) -> int:
        return int(row[name]) if row[name].isdecimal() else 0

    return Job(
        id=row["JobID"].strip(),
        is_plain=row["JobArrayID"].isdecimal(),
        state=row["State"],
        reason=row["Reason"],
        is_held=number("PriorityLong") == 0,
        size=number("NumNodes"),
        nodes=expand(row["NodeList"]),
        required_nodes=expand(row["ReqNodes"]),
        user=row["UserName"],
        partitions=tuple(row["Partition"].split(",")),
        features=row["Feature"],
        dependency=row["Dependency"],
        reservation=row["Reservation"],
        can_requeue=number("Requeue") == 1 and number("BatchFlag") > 0,
        restarts=number("RestartCnt"),
        eligible_at=number("EligibleTime"),
        started_at=number("StartTime"),
        comment=row["Comment"],
    )


def read_exclusions() -> dict[str, str]:
    """The hostlist that each job excludes, if it has one. `--Format` has no such column."""
    rows = map(str.split, run("squeue", "--all", "--noheader", "--format=%A %x").splitlines())
    return {row[0]: ",".join(row[1:]) for row in rows if len(row) > 1}


def read_nodes() -> str:
    return run("scontrol", "--all", "--oneliner", "show", "nodes")


def read_reservations() -> dict[str, int]:
    """When each reservation ends. One that has ended stays listed for a while."""
    text = run("scontrol", "--oneliner", "show", "reservations")
    found = re.findall(r"^ReservationName=(\S+) .*?\bEndTime=(\d+)", text, re.MULTILINE)
    return {name: int(end) for name, end in found}


@dataclass(frozen=True)
class Operator:
    """Makes every change to Slurm. In a dry run it only says what it would do."""

    is_dry: bool

    def direct(self, job: Job, nodes: list[str], reservation: str) -> None:
        """Slurm adds nodes to a list that is shorter than the job, so the size is fixed too."""
        self._scontrol(
            "update",
            f"JobId={job.id}",
            f"ReqNodeList={','.join(nodes)}",
            f"NumNodes={len(nodes)}-{len(nodes)}",
            *([f"ReservationName={reservation}"] if reservation or job.reservation else []),
        )

    def release(self, job: Job) -> None:
        self._scontrol("release", job.id)

    def hold(self, job: Job) -> None:
        """As if its owner had."""
        self._scontrol("uhold", job.id)

    def requeue(self, job: Job) -> None:
        """Stops it, and holds it. Without Incomplete, one that has just ended would run again."""
        self._scontrol("requeuehold", "Incomplete", job.id)

    def reserve(self, name: str, user: str, nodes: list[str], minutes: int) -> None:
        """IGNORE_JOBS takes nodes that are still busy, and FLEX lets the job outlast it."""
        self._scontrol(
            "create",
            "reservation",
            f"ReservationName={name}",
            f"Users={user}",
            f"Nodes={','.join(nodes)}",
            "StartTime=now",
            f"Duration={minutes}",
            "Flags=IGNORE_JOBS,FLEX,NO_HOLD_JOBS_AFTER_END",
        )

    def end_reservation(self, name: str) -> None:
        """Slurm will not delete one that a job has named, nor end one in its first second."""
        self._scontrol("update", f"ReservationName={name}", "EndTime=now+1")

    def _scontrol(self, *arguments: str) -> None:
        command = ("scontrol", *arguments)
        log.info("%s %s", "would run:" if self.is_dry else "running:", shlex.join(command))
        if not self.is_dry:
            run(*command)
