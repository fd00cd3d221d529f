"""How a job opts in, as with `--comment=rackfit:slice=4,movable`, and what it then asks for."""

import re

from rackfit_client import Json
from slurm import Job

RESERVATION_PREFIX = "rackfit-"


class UnsupportedError(Exception):
    """The job has opted in, but it cannot be placed for certain."""


def has_opted_in(job: Job) -> bool:
    return job.comment == "rackfit" or job.comment.startswith("rackfit:")


def exclusion_tag(job_id: str) -> str:
    return f"excluded-by={job_id}"


def describe(job: Job) -> Json:
    """The job as rackfit takes it, without its placement. Raises UnsupportedError."""
    if not job.is_plain:
        raise UnsupportedError("it is an array, or heterogeneous")
    if job.reservation and not job.reservation.startswith(RESERVATION_PREFIX):
        raise UnsupportedError("it has a reservation of its own")
    if not re.fullmatch(r"[\w.&-]*", job.features):
        raise UnsupportedError("its constraint is more than features joined by &")
    described: Json = {
        "id": job.id,
        "nodes": job.size,
        "slice": job.size,
        "owner": job.user,
        "selector": {
            "all_of": [f"feature={name}" for name in job.features.split("&") if name],
            # The nodes of a job lie in one partition, so of several the first is taken.
            "any_of": [f"partition={job.partitions[0]}"],
            "none_of": [exclusion_tag(job.id)],
        },
    }
    for option in filter(None, job.comment.removeprefix("rackfit")[1:].split(",")):
        if option in ("movable", "spread"):
            described[option] = True
        elif count := re.fullmatch(r"(slice=(?!0)|cost=)([0-9]{1,9})", option):
            described[count[1][:-1]] = int(count[2])
        else:
            raise UnsupportedError(f"{option!r} is not slice=N, spread, movable or cost=N")
    if job.size == 0 or job.size % described["slice"] != 0:
        raise UnsupportedError(f"its {job.size} nodes are not a whole number of slices")
    return described
