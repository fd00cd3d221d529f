"""What Slurm's reasons say of the jobs that wait."""

from ...answers import Json
from .listing import Listing, SlurmJob, expand
from .opt_in import has_opted_in

BAD_CONSTRAINTS = "BadConstraints"  # It has a priority of 0, like a job that is held.

# Slurm gives these only once limits, dependencies and licences have let the job pass.
_FOR_NODES = ("Resources", "ReqNodeNotAvail")
_FOR_ITS_TURN = ("None", "Priority", "Reservation", "BeginTime", "Cleaning", "Prolog")
# A job that is requeued keeps the cause of its end until the scheduler next looks at it.
_OF_ITS_LAST_RUN = (
    *("NonZeroExitCode", "RaisedSignal", "OutOfMemory", "TimeLimit", "InactiveLimit"),
    *("NodeDown", "JobLaunchFailure", "SystemFailure"),
)


def heads_of_queue(listing: Listing) -> set[str]:
    """The jobs that lack only nodes, and that Slurm keeps no other job's turn before."""

    def turn(job: SlurmJob) -> tuple[int, ...]:
        known = (listing.partitions[name] for name in job.partitions if name in listing.partitions)
        tier = max((int(each["PriorityTier"] or 0) for each in known), default=0)
        return -tier, -job.number("priority"), job.number("submit_time"), int(job.id)

    nodes = {name: set(expand(each["Nodes"])) for name, each in listing.partitions.items()}
    sharing = {name: {other for other in nodes if nodes[name] & nodes[other]} for name in nodes}
    waiting = (job for job in listing.jobs.values() if job.is_pending and not job.is_held)
    heads, taken = set(), set[str]()
    for job in sorted(waiting, key=turn):
        if job.reason in _FOR_NODES and not taken.issuperset(job.partitions):
            heads.add(job.id)
        # Slurm goes past a job that needs closed nodes, which it describes, or has a reservation.
        is_passed = job.text("state_description") or job.has_own_reservation
        if job.reason in ("Resources", "Priority") and not is_passed:
            taken.update(*(sharing.get(name, {name}) for name in job.partitions))
    return heads


def why_barred(job: SlurmJob, note: Json) -> str:
    """Why a pending job is not the controller's to start, if it is not."""
    if not job.is_held:
        is_stale = job.restarts > 0 and job.reason in _OF_ITS_LAST_RUN
        is_eligible = is_stale or job.reason in _FOR_NODES + _FOR_ITS_TURN
        return "" if is_eligible else f"Slurm holds it back: {job.reason}"
    if job.reason == BAD_CONSTRAINTS:
        return ""
    if job.reason != "JobHeldUser":
        return "an administrator has held it"
    # `requeuehold` and a failed launch give the owner's reason too, with a description.
    if job.text("state_description"):
        return "" if note.get("requeued_held") else "it was requeued and held"
    return "" if has_opted_in(job) else "its owner has held it"
