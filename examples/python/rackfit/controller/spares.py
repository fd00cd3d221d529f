"""Hot spares. The host does not know them, so each round puts them back into the state."""

from ..answers import Json
from ..values import Placement, roles_in
from .host import Phase
from .record import nodes_kept
from .round import Round, listed


def restore_spares(it: Round, running: dict[str, Placement]) -> None:
    """Gives each job the spares that it had, as far as those are still fit, and tops them up.

    The nodes and spares of a job that is between two runs are cordoned in the job's name.
    """
    view, record = it.view, it.record
    wanting = {job for job, placed in running.items() if placed.wants_spares}
    settled = {
        job
        for job in wanting
        if view.jobs[job].phase is Phase.RUNNING and not record.order_for(job)
    }
    for job in wanting - settled:
        view.cluster.set_terms(job, spares=0)
    for job in record.kept.keys() - settled:
        it.withhold(nodes_kept(record.kept[job]), reason=job)
    if not settled:
        return

    fit = view.in_service.difference(record.closed, *(order.nodes for order in record.orders))
    for placed in running.values():
        if not any(role.get("borrow") for role in roles_in(placed.job)):
            fit.difference_update(placed.nodes)
    for job in sorted(settled & record.kept.keys()):
        placed, kept = running[job], record.kept[job]
        if set(placed.nodes) <= nodes_kept(kept):
            for role, old in zip(roles_in(placed.job), roles_in(kept), strict=False):
                role["spare_nodes"] = [node for node in old.get("spare_nodes", []) if node in fit]
            fit.difference_update(placed.spares)
            with it.alone(job):
                view.cluster.adopt(job, placed)
    for added in view.cluster.restore().spares:
        it.audit.add("spare", job=added["id"], nodes=listed({added["node"]}))
    topped_up = view.cluster.jobs
    for job in settled:
        record.kept[job] = _with_old_ranks(topped_up[job], record.kept.get(job))


def _with_old_ranks(placed: Placement, kept: Json | None) -> Json:
    """A job that restarts loses its ranks one by one, and is to come back on all of them."""
    if kept is None or not set(placed.nodes) < set(Placement(kept).nodes):
        return placed.job
    for role, old in zip(placed.roles, roles_in(kept), strict=False):
        old["spare_nodes"] = [node for node in role.spares if node not in old["placement"]]
    return kept
