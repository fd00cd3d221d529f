"""What Slurm's jobs mean to the loop: which wait for it, and which may not move."""

import re

from ..host import Job, Phase
from ..record import Record
from . import checkpoint
from .listing import Listing, SlurmJob
from .opt_in import has_opted_in, options_of
from .queue import heads_of_queue, why_barred
from .site import Site


class JobReader:
    def __init__(self, listing: Listing, site: Site, record: Record, now: int) -> None:
        self._listing = listing
        self._site = site
        self._record = record
        self._now = now
        self._heads = heads_of_queue(listing)
        self._awaited = {
            key: job.id for job in listing.jobs.values() if job.is_pending for key in _awaits(job)
        }

    def read(self, job: SlurmJob) -> Job:
        note = self._record.notes.get(job.id, {})
        seen = Job(job.id, _phase_of(job), job.nodes, job.number("submit_time"), job.restarts)
        cause = self._out_of_reach(job)
        if job.is_pending:
            # One that its owner has released is Slurm's to place, unless it is to run again.
            seen.is_steered = has_opted_in(job) and (job.is_held or job.restarts > 0)
            seen.is_next = job.id in self._heads
            seen.hindrance = cause or self._is_early(job, seen) or why_barred(job, note)
        elif job.nodes:
            seen.pinned = cause or self._cannot_restart(job)
            seen.last_move = job.number("start_time") if job.restarts else None
            seen.leaves_by = checkpoint.end_of_grace(job, note, self._site)
        elif checkpoint.has_exited(job, note):
            seen.phase = Phase.LEAVING
        return seen

    def _is_early(self, job: SlurmJob, seen: Job) -> str:
        """A hold hides the reasons that Slurm would give."""
        is_deferred = job.number("eligible_time") > self._now and not job.restarts
        is_early = seen.is_steered and (job.text("dependency") or is_deferred)
        return "it may not begin yet" if is_early else ""

    def _out_of_reach(self, job: SlurmJob) -> str:
        """Why it can be given no reservation of the controller's."""
        if job.text("array_task_string"):
            return "it is an array"
        if job.number("het_job_id"):
            return "it is a part of a heterogeneous job"
        if job.has_own_reservation:
            return "it has a reservation of its own"
        for name in job.partitions:
            partition = self._listing.partitions.get(name)
            own = partition["Topology"] if partition else ""
            if own and own != (self._site.topology or "default"):
                return f"its partition has the topology {own}"
        try:
            options_of(job)
        except ValueError as fault:
            return str(fault)
        return ""

    def _cannot_restart(self, job: SlurmJob) -> str:
        if not job.fields.get("batch_flag"):
            return "it is interactive"
        if not job.fields.get("requeue"):
            return "it may not be requeued"
        if job.is_suspended:
            return "it is suspended"
        # If it exited on the signal, Slurm would take it for finished, and start the other job.
        keys = (job.id, job.handle.partition("_")[0], _singleton(job))
        other = next(filter(None, map(self._awaited.get, keys)), None)
        return f"job {other} depends on it" if other and self._site.grace else ""


def _awaits(job: SlurmJob) -> list[str]:
    dependency = job.text("dependency")
    numbers = re.findall(r":([0-9]+)", dependency)
    return [*numbers, _singleton(job)] if "singleton" in dependency else numbers


def _singleton(job: SlurmJob) -> str:
    return f"{job.number('user_id')}/{job.text('name')}"


def _phase_of(job: SlurmJob) -> Phase:
    if job.is_pending:
        return Phase.WAITING
    if job.is_finished:
        return Phase.ENDED
    return Phase.LEAVING if job.is_leaving else Phase.RUNNING
