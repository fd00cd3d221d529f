"""How a job is sent to its nodes, and how that is taken back.

A job is steered by a reservation of its nodes alone. That works with and without blocks, and it is
the one change that Slurm lets the controller take back from a job that runs.

The job's note has the `required_nodes` that it had, the order for which it was `released`, and
whether the controller has `held` it, or that of 1.0 has `requeued_held` it.
"""

from collections.abc import Callable

from ...answers import Json
from ..record import Order
from .commands import scontrol
from .listing import SlurmJob
from .opt_in import has_opted_in
from .queue import BAD_CONSTRAINTS, why_barred


def direct(job: SlurmJob, note: Json, order: Order, save: Callable[[], None]) -> None:
    """A job that is to move gets its reservation while it runs, and so is requeued into it."""
    changes = [] if job.reservation == order.name else [f"ReservationName={order.name}"]
    if job.is_pending and has_opted_in(job) and (nodes := job.text("required_nodes")):
        note.setdefault("required_nodes", nodes)
        save()
        changes.append("ReqNodeList=")
    if changes:
        _update(job, *changes)
    if job.is_pending and job.is_held:
        scontrol("release", job.handle)
    if job.is_pending:
        note["released"] = order.name
        note.pop("requeued_held", None)


def is_refused(job: SlurmJob, note: Json, order: Order) -> bool:
    """Whether `BadConstraints` is Slurm's answer to this order, and not to something earlier."""
    return job.reason == BAD_CONSTRAINTS and note.get("released") == order.name


def let_go(job: SlurmJob, note: Json, save: Callable[[], None], *, for_good: bool) -> None:
    """Puts back what was changed on a job that has no order. `for_good`: none will follow."""
    if not job.is_pending:
        if job.is_directed and not job.is_finished:
            _update(job, "ReservationName=")
        if not job.is_leaving:
            for key in ("required_nodes", "released", "offered", "held", "requeued_held"):
                note.pop(key, None)
        return

    has_run = job.restarts > 0
    # Slurm would start it anywhere, with its slices across racks.
    holds = has_opted_in(job) and (not for_good if has_run else job.is_directed)
    is_rejected = job.reason == BAD_CONSTRAINTS and (job.is_directed or "released" in note)
    if holds and (is_rejected or not job.is_held):
        note["held"] = has_run
        save()
        scontrol("uhold", job.handle)
    changes = ["ReservationName="] if job.is_directed else []
    if note.get("required_nodes") not in (None, job.text("required_nodes")):
        changes.append(f"ReqNodeList={note['required_nodes']}")
    if changes:
        _update(job, *changes)
    if (is_rejected and not holds) or (for_good and is_held_by_controller(job, note)):
        scontrol("release", job.handle)
    for key in ("required_nodes", "released"):
        note.pop(key, None)


def is_held_by_controller(job: SlurmJob, note: Json) -> bool:
    was_running = job.restarts > 0 and (note.get("held") or note.get("requeued_held"))
    return bool(was_running) and job.is_pending and job.is_held and not why_barred(job, note)


def _update(job: SlurmJob, *changes: str) -> None:
    scontrol("update", f"JobId={job.handle}", *changes)
