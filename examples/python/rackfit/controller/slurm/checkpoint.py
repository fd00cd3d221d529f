"""How a job is stopped: a signal, a grace period, and a requeue.

The job's note has the `run` that is signalled, counted in restarts; when it was `signalled`; and
whether the signal is known to have been `sent`.
"""

import time
from collections.abc import Callable

from ...answers import Json
from .commands import change, scontrol, tolerate
from .listing import SlurmJob
from .opt_in import options_of
from .site import Site

_SLACK = 30  # Seconds after its grace period in which a job's exit is still put down to the signal.


def stop(job: SlurmJob, note: Json, site: Site, save: Callable[[], None]) -> None:
    """Takes the next step for a running job. Raises DeclinedError."""
    if not site.grace:
        scontrol("requeue", "Incomplete", job.handle)  # Never one that has just been cancelled.
    elif not (_is_signalled(job, note) and note["sent"]):
        note.update(run=job.restarts, signalled=int(time.time()), sent=False)
        save()
        batch, _, name = options_of(job).get("signal", site.signal).rpartition(":")
        change("scancel", f"--signal={name}", *(["--batch"] if batch else []), job.handle)
        note.update(signalled=int(time.time()) + 1, sent=True)
    elif time.time() >= end_of_grace(job, note, site):
        # Slurm refuses if it has exited since the listing, and `follow_up` then sees to it.
        tolerate(scontrol, "requeue", "Incomplete", job.handle)


def end_of_grace(job: SlurmJob, note: Json, site: Site) -> int:
    """0 if it has had no signal."""
    return int(note["signalled"]) + site.grace if _is_signalled(job, note) else 0


def has_exited(job: SlurmJob, note: Json) -> bool:
    """Whether it has ended by itself since the signal, and so is still to be requeued."""
    has_ended = job.is_finished and bool(job.states & {"COMPLETED", "FAILED"})
    return has_ended and _is_signalled(job, note)


def follow_up(job: SlurmJob, note: Json, site: Site, *, has_order: bool) -> None:
    """A job that has had the signal may exit, even if its order has since been withdrawn."""
    if has_exited(job, note):
        scontrol("requeue", job.handle)
    elif "run" in note and not job.is_leaving:
        is_watched = has_order or time.time() < end_of_grace(job, note, site) + _SLACK
        if job.is_finished or not (is_watched and _is_signalled(job, note)):
            del note["run"], note["signalled"], note["sent"]


def _is_signalled(job: SlurmJob, note: Json) -> bool:
    return bool(note.get("run") == job.restarts)
