"""The reservations by which the controller keeps nodes, and tells Slurm where a job is to run."""

import hashlib
import os

from ..record import PREFIX, Order
from .commands import scontrol
from .listing import Line, SlurmJob

# IGNORE_JOBS takes nodes that are still busy. OVERLAP lets an order use a job's spares, and a
# node that a later reservation has: the planner has seen that the job ends before then.
_FLAGS = "Flags=IGNORE_JOBS,OVERLAP,NO_HOLD_JOBS_AFTER_END"
_SPARES_MINUTES = 60


def reserve_for(order: Order, job: SlurmJob) -> None:
    """A job is killed when its reservation ends, so this one ends only once it has no job."""
    user = str(job.number("user_id"))
    _create(order.name, user, order.nodes, "Duration=infinite", f"{_FLAGS},PURGE_COMP=10:00")


def name_for_spares(job: str, nodes: set[str]) -> str:
    """Other nodes make another reservation."""
    return f"{PREFIX}spares-{job}-{hashlib.sha256(str(sorted(nodes)).encode()).hexdigest()[:8]}"


def reserve_spares(name: str, nodes: set[str], present: Line | None, now: int) -> None:
    """It is renewed while the controller runs, and ends by itself otherwise."""
    if present is None:
        _create(name, str(os.getuid()), nodes, f"Duration={_SPARES_MINUTES}", _FLAGS)
    elif int(present["EndTime"]) - now < _SPARES_MINUTES * 30:
        scontrol("update", f"ReservationName={name}", f"EndTime=now+{_SPARES_MINUTES}minutes")


def delete(name: str) -> None:
    scontrol("delete", f"ReservationName={name}")


def _create(name: str, user: str, nodes: set[str], *more: str) -> None:
    where = (f"Users={user}", f"Nodes={','.join(sorted(nodes))}", "StartTime=now")
    scontrol("create", "reservation", f"ReservationName={name}", *where, *more)
