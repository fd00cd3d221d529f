"""What Slurm's jobs mean to the loop: which is next, which may move, and under what rules."""

import math
from collections import Counter

from ...answers import Json
from ..host import Job, Phase
from ..record import PREFIX, Record
from .listing import Listing, SlurmJob
from .opt_in import has_opted_in, options_of
from .site import Site

HELD_BY_OWNER = "JobHeldUser"
BAD_CONSTRAINTS = "BadConstraints"  # It has a priority of 0, like a job that is held.

_FOR_NODES = ("Resources", "ReqNodeNotAvail")
_FOR_ITS_TURN = ("None", "Priority", "Reservation", "BeginTime", "Cleaning", "Prolog")


def waits_for_nodes(job: SlurmJob) -> bool:
    """Slurm gives this reason only once limits, dependencies and licences have let the job pass."""
    return job.reason.startswith(_FOR_NODES)


def is_barred(job: SlurmJob, note: Json) -> str:
    """Why a pending job is not the controller's to start, if it is not."""
    if not job.is_held:
        is_eligible = waits_for_nodes(job) or job.reason in _FOR_ITS_TURN
        return "" if is_eligible else f"Slurm holds it back: {job.reason}"
    if job.reason == BAD_CONSTRAINTS or (job.reason == HELD_BY_OWNER and has_opted_in(job)):
        return ""
    if note.get("requeued_held") and job.text("state_description").endswith("in held state"):
        return ""
    return (
        "its owner has held it" if job.reason == HELD_BY_OWNER else "an administrator has held it"
    )


def as_submitted(job: SlurmJob) -> Json:
    """For the library's reader, without what the controller has set or will replace."""
    fields = job.fields
    if job.reservation.startswith(PREFIX):
        fields = fields | {"resv_name": ""}
    return fields | {"required_nodes": ""} if has_opted_in(job) else fields


def heads_of_queue(listing: Listing) -> set[str]:
    """The first eligible job of each partition, if only nodes are what it lacks."""
    eligible = (it for it in listing.jobs.values() if it.is_pending and not it.is_held)
    heads, seen = set(), set[str]()
    for job in sorted(eligible, key=lambda it: (-it.number("priority"), int(it.id))):
        if waits_for_nodes(job) or job.reason == "Priority":
            if waits_for_nodes(job) and not seen.issuperset(job.partitions):
                heads.add(job.id)
            seen.update(job.partitions)
    return heads


class JobReader:
    def __init__(self, listing: Listing, site: Site, record: Record, now: int) -> None:
        self._listing = listing
        self._site = site
        self._record = record
        self._now = now
        self._heads = heads_of_queue(listing)

    def read(self, job: SlurmJob) -> Job:
        seen = Job(job.id, _phase_of(job), job.nodes, job.number("submit_time"), job.restarts)
        cause = self._out_of_reach(job)
        if job.is_pending:
            # One that its owner has released is Slurm's to place, unless it is to run again.
            seen.is_steered = has_opted_in(job) and (job.is_held or job.restarts > 0)
            seen.is_next = job.id in self._heads
            seen.hindrance = cause or self._hindrance(job, is_steered=seen.is_steered)
        elif job.nodes:
            seen.pinned = cause or _cannot_restart(job)
            seen.last_move = job.number("start_time") if job.restarts else None
        if seen.phase is Phase.ENDED and was_ended_by_signal(job, self._record):
            seen.phase = Phase.LEAVING
        return seen

    def _hindrance(self, job: SlurmJob, *, is_steered: bool) -> str:
        if job.text("array_task_string"):
            return "it is an array"
        is_early = job.number("eligible_time") > self._now and not job.restarts
        if is_steered and (job.text("dependency") or is_early):
            return "it may not begin yet"
        return is_barred(job, self._record.notes.get(job.id, {}))

    def _out_of_reach(self, job: SlurmJob) -> str:
        """Why it can be given no reservation of the controller's."""
        if job.number("het_job_id"):
            return "it is a part of a heterogeneous job"
        if job.reservation and not job.reservation.startswith(PREFIX):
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


def was_ended_by_signal(job: SlurmJob, record: Record) -> bool:
    """Whether it has exited on being told to checkpoint, and so is still to be requeued."""
    note = record.notes.get(job.id, {})
    has_exited = job.is_finished and bool(job.states & {"COMPLETED", "FAILED"})
    return has_exited and "signalled" in note and note["run"] == job.restarts


def rules_of(job: SlurmJob, read: Json, racks: list[str], block: int | None) -> Json:
    """The rules that the reader cannot know. Raises ValueError.

    `racks` has the rack of each of its nodes, and `block` is the size of Slurm's blocks, if any.
    """
    size, known = read["nodes"], read.get("slice", 1)
    rules = {key: value for key, value in options_of(job).items() if key != "signal"}
    if block and known == 1 and size > block and "segment_size" not in job.fields:
        rules.setdefault("slice", _likely_segment(size, racks, block))
    elif has_opted_in(job) and known == 1:
        rules.setdefault("slice", size)
    if "slice" in rules and size % rules["slice"]:
        raise ValueError(f"its {size} nodes are not a whole number of slices")
    if block and known > 1 and "slice" in rules:
        if known % rules["slice"] and rules["slice"] % known:
            raise ValueError(f"Slurm keeps each {known} of its nodes in one block")
        rules["slice"] = max(known, rules["slice"])
    if block and rules.get("spread") and size <= block and "segment_size" not in job.fields:
        raise ValueError("Slurm keeps it in one block, so it cannot be spread")
    return rules


def _likely_segment(size: int, racks: list[str], block: int) -> int:
    """Slurm 24.11 does not show `--segment`. Slices of this size suit any that the job can have.

    For a job that waits it is a guess: the largest that takes no more blocks than the job needs.
    """
    if racks:
        return math.gcd(*Counter(racks).values())
    fewest = math.ceil(size / block)
    sizes = (each for each in range(block, 0, -1) if size % each == 0)
    return next(each for each in sizes if math.ceil(size / (block - block % each)) == fewest)


def _phase_of(job: SlurmJob) -> Phase:
    if job.is_pending:
        return Phase.WAITING
    if job.is_finished:
        return Phase.ENDED
    return Phase.LEAVING if job.is_leaving else Phase.RUNNING


def _cannot_restart(job: SlurmJob) -> str:
    if not job.fields.get("batch_flag"):
        return "it is interactive"
    if not job.fields.get("requeue"):
        return "it may not be requeued"
    return "it is suspended" if "SUSPENDED" in job.states else ""
