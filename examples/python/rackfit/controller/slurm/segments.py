"""The `--segment` of a job, which Slurm 24.11 does not show.

For a waiting job that spans blocks it is guessed. Nobody is stopped on a guess until Slurm's
backfill has forecast a start on the reserved nodes, which it does only if they suit the job.

The job's note counts its `wrong_guesses`, and has when the present one was `offered`.
"""

import math
from collections import Counter

from ...answers import Json
from ..record import Order
from .listing import SlurmJob, expand

_BACKFILL = 75  # Seconds in which backfill has looked at a job. By default it runs every 30.


def of_running(racks: list[str]) -> int:
    """Slices of this size suit any segment that a job in these racks can have."""
    return math.gcd(*Counter(racks).values())


def guesses(size: int, block: int) -> list[int]:
    """Sizes of slice, of which one suits the job whatever it has asked for.

    The first takes the fewest blocks, as Slurm demands of a job that has no segments.
    """

    def blocks(each: int) -> int:
        return math.ceil(size / (block - block % each))

    sizes = sorted((each for each in range(block, 0, -1) if size % each == 0), key=blocks)
    largest = (each for each in sizes[1:] if sum(other % each == 0 for other in sizes) == 1)
    return [sizes[0], *largest]


def is_confirmed(job: SlurmJob, note: Json, order: Order, now: int) -> bool:
    """A forecast outlives a change to the job, and names nodes only within `bf_window`."""
    if planned := expand(job.text("scheduled_nodes")):
        return order.nodes.issuperset(planned)
    return bool(job.number("start_time")) and _has_been_judged(note, now)


def is_refuted(job: SlurmJob, note: Json, order: Order, now: int) -> bool:
    return _has_been_judged(note, now) and not is_confirmed(job, note, order, now)


def _has_been_judged(note: Json, now: int) -> bool:
    return bool(now >= note.get("offered", now) + _BACKFILL)
