"""Brings the record up to date: it closes the orders that are met, and those that cannot be."""

from .host import Phase
from .record import Order
from .round import Round, listed


def review(it: Round) -> None:
    ended = _ended_jobs(it)
    for order in list(it.record.orders):
        if it.view.is_met(order) or (order.job in ended and (order.stops or not order.plan)):
            _close(it, order, has_ended=order.job in ended)
    for order in it.record.orders:
        # Nobody is late for waiting out a grace period.
        leaving = [*it.view.tenants(order.nodes), it.view.jobs.get(order.job)]
        if grace := max((job.leaves_by for job in leaving if job), default=0):
            order.deadline = max(order.deadline, grace + it.settings.patience)
    # A withdrawal may leave a job where another order counted on its going.
    while found := _first_obstacle(it, ended):
        order, cause, pause = found
        it.withdraw(order, cause, pause=pause)

    record, now = it.record, it.view.now
    record.kept = {job: kept for job, kept in record.kept.items() if job not in ended}
    record.withdrawn = {job: until for job, until in record.withdrawn.items() if until > now}
    record.moved = {job: at for job, at in record.moved.items() if at + it.settings.cooldown > now}


def _ended_jobs(it: Round) -> set[str]:
    record, view = it.record, it.view
    named = {order.job for order in record.orders} | record.kept.keys()
    record.missing = {job: record.missing.get(job, view.now) for job in named - view.jobs.keys()}
    ended = {job for job, since in record.missing.items() if since + view.linger <= view.now}
    return ended | {job.id for job in view.jobs.values() if job.phase is Phase.ENDED}


def _close(it: Round, order: Order, *, has_ended: bool) -> None:
    it.record.orders.remove(order)
    it.audit.add("close", job=order.job, reason="it has ended" if has_ended else "it is met")
    if has_ended:
        return
    if order.stops:
        it.record.moved[order.job] = it.view.now
        it.metrics.moves.inc()
    elif (job := it.view.jobs.get(order.job)) and job.submitted:
        it.metrics.waits.observe(max(it.view.now - job.submitted, 0))


def _first_obstacle(it: Round, ended: set[str]) -> tuple[Order, str, bool] | None:
    """An order, why it cannot be met, and whether its job must pause before it gets another."""
    view = it.view
    for order in it.record.orders:
        if order.job in ended:
            return order, "it has ended", False
        if closed := order.nodes - view.in_service:
            return order, f"{listed(closed)} is out of service", False
        for job in view.tenants(order.nodes - view.nodes_given(order)):
            own = it.record.order_for(job.id)
            leaves = job.phase is Phase.LEAVING or (own and own.stops)
            if not leaves and job.id not in (order.job, *order.beside):
                return order, f"job {job.id} has taken its nodes", False
        if cause := view.obstacle(order):
            return order, cause, False
        if view.now >= order.deadline:
            return order, "it has not started in time", True
    return None
