"""`--remove`: rounds with nothing to keep, until nothing of the controller's is left."""

import time
from collections.abc import Callable

from ..host import HostError
from ..record import Record
from . import checkpoint, drains, reservations, steering
from .commands import tolerate
from .listing import Listing
from .site import Site

_LIMIT = 120  # Seconds, beyond the grace period.


def remove(site: Site, old: Record, save: Callable[[Record], None], *, apply: bool) -> list[str]:
    """It needs no topology and no rules, so it works when those are at fault."""
    listing = Listing.fetch()
    begun = old.maintenance.begun if old.maintenance else []
    unfit = drains.drained(listing).intersection(node for rack in begun for node in rack)
    lines = _what_is_left(listing, site, old, unfit)
    if not apply:
        return lines

    drains.hand_over(unfit)
    record = Record(notes=old.notes)
    save(record)
    deadline = time.monotonic() + site.grace + _LIMIT
    while left := _what_is_left(listing := Listing.fetch(), site, record, set()):
        if time.monotonic() > deadline:
            raise HostError(f"it could not {left[0]}")
        for job in listing.jobs.values():
            note = record.note(job.id)
            tolerate(checkpoint.follow_up, job, note, site, has_order=False)
            tolerate(steering.let_go, job, note, lambda: save(record), for_good=True)
        for name in listing.own_reservations:
            tolerate(reservations.delete, name)
        drains.keep_drained(listing, unfit & drains.drained(listing))
        time.sleep(1)
    save(Record())
    return lines


def _what_is_left(listing: Listing, site: Site, record: Record, unfit: set[str]) -> list[str]:
    lines = []
    for job in listing.jobs.values():
        note = record.notes.get(job.id, {})
        if job.is_directed and not job.is_finished:
            lines.append(f"take job {job.id} out of its reservation")
        if steering.is_held_by_controller(job, note):
            lines.append(f"release job {job.id}")
        if job.is_pending and note.get("required_nodes") not in (None, job.text("required_nodes")):
            lines.append(f"put back the list of nodes of job {job.id}")
        if checkpoint.end_of_grace(job, note, site):
            lines.append(f"requeue job {job.id} if it exits on its signal")
    return [
        *lines,
        *(f"delete the reservation {name}" for name in listing.own_reservations),
        *(f"undrain {node}" for node in sorted(drains.drained(listing) - unfit)),
        *(f"leave {node} drained, since its hook has not succeeded" for node in sorted(unfit)),
    ]
