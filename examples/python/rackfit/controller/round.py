"""What the parts of one round share, and the life of an order."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from .._core import InvalidError, compress_hostlist
from ..answers import RefusedError
from ..cluster import Cluster
from ..values import Placement, Step
from .audit import Audit
from .host import Job, Phase, View
from .metrics import Metrics
from .record import Order, Record
from .settings import Settings

_ORDERED = "an order"


def _as_numbered(name: str) -> str:
    """So that a2 comes before a10."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), name)


def listed(nodes: set[str]) -> str:
    """For people."""
    try:
        return compress_hostlist(sorted(nodes, key=_as_numbered))
    except InvalidError:
        return ",".join(sorted(nodes))


@dataclass
class Round:
    view: View
    settings: Settings
    audit: Audit
    metrics: Metrics
    reasons: dict[str, str] = field(default_factory=dict)
    """Why each job waits."""

    @property
    def record(self) -> Record:
        return self.view.record

    @property
    def has_plan(self) -> bool:
        return any(order.plan for order in self.record.orders)

    def is_paused(self, job: str) -> bool:
        return self.record.withdrawn.get(job, 0) > self.view.now

    def explain(self, job: str, reason: str) -> None:
        self.reasons[job] = reason
        self.audit.add("wait", job=job, reason=reason)

    @contextmanager
    def alone(self, job: str) -> Iterator[None]:
        """A job that the library rejects holds no other job up."""
        try:
            yield
        except (InvalidError, RefusedError) as fault:
            self.explain(job, f"invalid: {fault}")

    def withhold(self, nodes: set[str], reason: str = _ORDERED) -> None:
        """No later decision of this round may use these nodes."""
        if known := nodes & self.view.paths.keys():
            self.view.cluster.cordon(known, reason=reason)

    def once_left(self) -> Cluster:
        """The state as it will be when the jobs that are leaving have gone."""
        cluster = self.view.cluster.copy()
        for job in self.view.jobs.values():
            if job.phase is Phase.LEAVING:
                cluster.release(job.id)
        return cluster

    def once_started(self) -> Cluster:
        """As `once_left`, with the ordered jobs on their nodes, so that their time limits count."""
        cluster = self.once_left()
        for order in self.record.orders:
            if order.target:
                with suppress(InvalidError, RefusedError):  # Nodes that are in use stay withheld.
                    cluster.adopt(order.job, Placement(order.target))
                    for reason in (_ORDERED, order.job):
                        cluster.uncordon(order.footprint, reason=reason)
        return cluster

    def give_order(
        self,
        job: str,
        target: Placement | None,
        *,
        stops: bool = False,
        plan: str = "",
        only: set[tuple[int, int]] | None = None,
    ) -> Order:
        """With no target, the job is evicted. `only` has the roles and ranks that are concerned."""
        roles = [
            [
                node if only is None or (at, rank) in only else None
                for rank, node in enumerate(role.ranks)
            ]
            for at, role in enumerate(target.roles if target else [])
        ]
        order = Order(
            job,
            roles,
            deadline=self.view.now + self.settings.patience,
            stops=stops,
            restarts=self.view.jobs[job].restarts + stops,
            plan=plan,
            target=target.job if target else None,
        )
        staying = (each for each in self.view.tenants(order.nodes) if not self._is_stopping(each))
        order.beside = sorted(each.id for each in staying if each.id != job)
        for other in self.record.orders:
            if stops and job in other.beside and other.plan == plan:
                other.beside.remove(job)
            if other.nodes & order.nodes:
                other.beside.append(job)
                order.beside.append(other.job)
        self.record.orders.append(order)
        self.record.withdrawn.pop(job, None)
        self.record.kept.pop(job, None)
        if target and target.wants_spares:
            self.record.kept[job] = target.job
        return order

    def order_moves(self, steps: list[Step], plan: str) -> dict[str, str]:
        """Returns where each job goes.

        No host moves a running job: it stops the job, and starts it later. So the moves need no
        waves. They all begin together, and each job waits until its new nodes are empty.
        """
        moves = {}
        for step in steps:
            if step.kind != "stop":
                order = self.give_order(step.job, step.target, stops=True, plan=plan)
                self.withhold(order.footprint)
                moves[step.job] = listed(order.nodes)
        return moves

    def withdraw(self, order: Order, cause: str, *, pause: bool) -> None:
        """Gives an order up, and any of its plan that counted on it and has not begun."""
        orders = [order]
        if order.plan and not self.view.has_begun(order):
            rest = (each for each in self.record.orders if each.plan == order.plan)
            orders += [each for each in rest if each is not order and not self.view.has_begun(each)]
        for each in orders:
            self.view.withdraw(each)
            self.record.orders.remove(each)
            self.record.kept.pop(each.job, None)
        if pause:
            self.record.withdrawn[order.job] = self.view.now + self.settings.patience
        self.reasons[order.job] = f"its order is withdrawn: {cause}"
        self.audit.add("withdraw", job=order.job, reason=cause, others=[o.job for o in orders[1:]])
        self.metrics.withdrawals.inc(len(orders))

    def _is_stopping(self, job: Job) -> bool:
        order = self.record.order_for(job.id)
        return job.phase is Phase.LEAVING or bool(order and order.stops)
