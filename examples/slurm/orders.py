"""Carrying the journal's orders out.

Each action is chosen from what Slurm shows now, never from what was done before, so a controller
that was killed between any two of them goes on from there.

Slurm cannot move a running job; it stops it, and starts it minutes later. So all the moves of a
plan begin together, with no waves: Slurm keeps each job waiting until its new nodes are empty, and
a reservation keeps other jobs off them meanwhile.
"""

import logging
import math
from collections.abc import Callable
from dataclasses import dataclass

from journal import Journal, Order
from live_state import LiveState
from opt_in import has_opted_in
from slurm import CommandError, Job, Operator

log = logging.getLogger(__name__)

HELD_BY_OWNER = "JobHeldUser"
HELD_BY_REQUEUE = "job requeued in held state"


def is_held_by_others(job: Job, is_our_requeue: bool) -> bool:
    """Whether it is under a hold that is not the controller's to release."""
    releasable = (HELD_BY_OWNER, HELD_BY_REQUEUE) if is_our_requeue else (HELD_BY_OWNER,)
    return job.is_held and job.reason not in releasable


@dataclass
class Dispatcher:
    live: LiveState
    journal: Journal
    save: Callable[[], None]
    operator: Operator
    patience: int

    def review(self) -> None:
        """Closes the orders that are met, and withdraws those that no longer can be."""
        for order in list(self.journal.orders):
            job = self.live.jobs.get(order.job)
            if self._is_met(order, job) or (job is None and order.is_move):
                log.info("job %s has %s", order.job, "started" if job else "ended")
                self._close([order])
        for order in list(self.journal.orders):
            if order in self.journal.orders and (cause := self._obstacle(order)):
                self._withdraw(order, cause, pause=self.live.now >= order.deadline)

    def advance(self) -> None:
        """Takes the next action for each order. Nobody is stopped until every node is reserved."""
        for act, orders in (
            (self._reserve, self.journal.plan),
            (self._pursue, self.journal.orders),
        ):
            for order in list(orders):
                try:
                    if order in self.journal.orders:
                        act(order, self.live.jobs[order.job])
                except CommandError as fault:
                    self._withdraw(order, str(fault), pause=True)

    @staticmethod
    def _is_met(order: Order, job: Job | None) -> bool:
        if job is None or job.state != "RUNNING":
            return False
        return set(job.nodes) == set(order.nodes) and job.restarts >= order.restarts

    def _obstacle(self, order: Order) -> str:
        """Why the order cannot be met, if it cannot."""
        job = self.live.jobs.get(order.job)
        if job is None or not has_opted_in(job):
            return "it has ended, or opted out"
        if job.state == "PENDING" and is_held_by_others(job, job.restarts == order.restarts):
            return "someone else has held it"
        is_old_run = job.state == "RUNNING" and job.restarts < order.restarts
        if job.state not in ("PENDING", "CONFIGURING", "COMPLETING") and not is_old_run:
            return f"it is {job.state.lower()} on {','.join(job.nodes)}"
        if self.live.out_of_service.intersection(order.nodes):
            return "one of its nodes is out of service"
        if others := self.live.tenants(order.nodes) - {each.job for each in self.journal.orders}:
            return f"job {min(others)} has taken its nodes"
        return "it has not started in time" if self.live.now >= order.deadline else ""

    def _reserve(self, order: Order, job: Job) -> None:
        if order.reservation not in self.live.reservations:
            minutes = math.ceil((order.deadline - self.live.now) / 60)
            self.operator.reserve(order.reservation, job.user, order.nodes, minutes)
            self.live.reservations[order.reservation] = order.deadline

    def _pursue(self, order: Order, job: Job) -> None:
        if job.state == "RUNNING":
            self.operator.requeue(job)
        elif job.state == "PENDING":
            if set(job.required_nodes) != set(order.nodes) or job.reservation != order.reservation:
                self.operator.direct(job, order.nodes, order.reservation)
            if job.is_held:
                self.operator.release(job)

    def _withdraw(self, order: Order, cause: str, pause: bool) -> None:
        """Gives up the order, and the rest of its plan. Their jobs wait to be placed afresh."""
        log.warning("withdrawing the order for job %s: %s", order.job, cause)
        orders = self.journal.plan if order.reservation else [order]
        for each in orders:
            is_paused = pause and each is order
            self.journal.withdrawn[each.job] = self.live.now + (self.patience if is_paused else 0)
        self._close(orders)

    def _close(self, orders: list[Order]) -> None:
        for order in orders:
            if self.live.reservations.get(order.reservation, 0) > self.live.now + 1:
                self.operator.end_reservation(order.reservation)
        self.journal.orders = [each for each in self.journal.orders if each not in orders]
        self.save()
