"""One look at a Kubernetes cluster, and how each step of an order is taken there."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ..._core import InvalidError
from ...answers import Json
from ...cluster import Cluster
from ...values import Placement
from ..host import DeclinedError, HostError, Job, Phase, View
from ..record import Order, Record
from .budgets import Budgets
from .events import Events
from .kinds import POD
from .objects import Objects
from .pods import (
    Group,
    annotation,
    has_started,
    is_gated,
    is_suspended,
    node_of,
    order_of,
    owner_of,
    release,
    seconds_at,
    why_unschedulable,
)

log = logging.getLogger(__name__)

_UNSCHEDULABLE = 20  # Seconds. The scheduler tries a pod again within 10 of a change.
_AVOID = 600  # Seconds for which a job is kept off nodes where its pods did not start.


class KubernetesView(View):
    linger = 10  # For owners that are not watched: one that restarts has no pod for a moment.

    def __init__(self, objects: Objects, events: Events, record: Record, options: Json) -> None:
        self._objects = objects
        self._events = events
        try:
            cluster, read = Cluster.read_quietly(objects.listing(), **options)
        except InvalidError as fault:
            raise HostError(str(fault)) from fault
        groups = (Group.of(each, objects.pods) for each in read.get("pod_groups", []))
        self._groups = {group.id: group for group in groups}
        # A pod on a node that has failed may never finish terminating.
        self._down = set(cluster.health().down)
        now = int(time.time())
        jobs = [self._job_of(group, record, now) for group in self._groups.values()]
        for job in {*record.kept, *(order.job for order in record.orders)} - self._groups.keys():
            if objects.will_make_pods(job):
                jobs.append(Job(job, Phase.WAITING, hindrance="its pods are being made anew"))
            elif (order := record.order_for(job)) and not order.stops:
                jobs.append(Job(job, Phase.ENDED))
        super().__init__(now, record, cluster, jobs, read.warnings)

    def is_met(self, order: Order) -> bool:
        group = self._group(order.job)
        if not order.roles:
            return not group.before(order) and not self._still_ending(group)
        pods = group.under(order.name)
        return bool(pods) and not group.targets(order) and all(map(has_started, pods))

    def has_begun(self, order: Order) -> bool:
        group = self._group(order.job)
        if order.stops:
            return all(map(self._objects.is_stopped, group.before(order)))
        return bool(group.under(order.name))

    def nodes_given(self, order: Order) -> set[str]:
        return {node_of(pod) for pod in self._group(order.job).under(order.name)}

    def obstacle(self, order: Order) -> str:
        group, note = self._group(order.job), self.record.note(order.job)
        stuck = [pod for pod in group.under(order.name) if why_unschedulable(pod)]
        if not stuck:
            note.pop("unschedulable_since", None)
            is_whole = group.roles and order.roles and not group.hindrance and not order.stops
            return "its pods have changed" if is_whole and group.targets(order) is None else ""
        for job in self.tenants(map(node_of, stuck)):
            if job.id not in (order.job, *order.beside):
                return f"job {job.id} has taken its nodes"
        if self.now - note.setdefault("unschedulable_since", self.now) < _UNSCHEDULABLE:
            return ""
        return (
            f"the scheduler will not bind it to {node_of(stuck[0])}: {why_unschedulable(stuck[0])}"
        )

    def objection(self, orders: list[Order]) -> tuple[Order, str] | None:
        budgets = Budgets(self._objects.api)
        for order in orders:
            if name := budgets.charge(self._group(order.job).before(order)):
                return order, f"the disruption budget {name} does not allow it to stop"
        return None

    def withdraw(self, order: Order) -> None:
        """A pod cannot be given another node, so those that were released must be made anew."""
        group, note = self._group(order.job), self.record.note(order.job)
        note.pop("unschedulable_since", None)
        pods = group.under(order.name)
        if not pods or (len(group.pods) == 1 and not owner_of(pods[0])):
            return  # Nothing would make a lone pod anew, and it holds no gang back.
        note["recalled"] = order.name
        refused = [pod for pod in pods if why_unschedulable(pod)]
        stuck = {node_of(pod) for pod in refused or pods if not has_started(pod)}
        if self.now < order.deadline and self._has_rival(order, stuck):
            return
        # The fault may be the job's own, such as a lack of disks, and each try may move others.
        if len(refused) == len(pods) > 1 or (refused and "avoid" in note):
            self.record.withdrawn[order.job] = self.now + _AVOID
        note["avoid"] = sorted({*note.get("avoid", []), *stuck} - {""})
        note["avoid_until"] = self.now + _AVOID

    def keep(self) -> bool:
        present = self._objects.taints
        wanted: dict[str, str] = {}
        for job, kept in self.record.kept.items():
            is_away = job in self.jobs and not (self.jobs[job].nodes or self.record.order_for(job))
            nodes = Placement(kept).spares + (Placement(kept).nodes if is_away else [])
            wanted |= dict.fromkeys(nodes, "spare")
        for order in self.record.orders:
            # A spare stays kept until its new pod runs.
            wanted |= {node: present[node] for node in order.nodes & present.keys()}
            wanted |= dict.fromkeys(order.nodes if order.plan else (), "plan")
        wanted |= dict.fromkeys(self.record.closed, "maintenance")
        were_kept = wanted.keys() & self.paths.keys() <= present.keys()
        self._objects.set_taints(wanted)
        return were_kept

    def stop(self, order: Order) -> None:
        for pod in self._objects.suspend(self._group(order.job).before(order)):
            self._objects.evict(pod)

    def start(self, order: Order) -> None:
        group = self._group(order.job)
        has_old_run = order.stops and group.before(order)
        if self.jobs[order.job].hindrance or has_old_run or not self._is_clear(order):
            return
        targets = group.targets(order) or []
        changes = [(pod, release(pod, order.name, node, rank)) for pod, node, rank in targets]
        if targets or group.under(order.name):
            changes += [(pod, release(pod, order.name)) for pod in group.others if is_gated(pod)]
        self._objects.patch_all(POD, changes)

    def let_go(self) -> None:
        is_stopping = any(order.stops for order in self.record.orders)
        for workload in self._objects.stopped:
            pods = self._objects.pods_of(workload, "Pending", "Running", "Unknown")
            has_stopped = all(_is_ending(pod) and node_of(pod) in self._down for pod in pods)
            if has_stopped or not (is_suspended(workload) or is_stopping):
                with _tolerated():
                    self._objects.resume(workload)
        for job, note in self.record.notes.items():
            with _tolerated():
                self._recall(self._group(job), note)
            if note.get("avoid_until", self.now) < self.now:
                del note["avoid"], note["avoid_until"]
        for group in self._groups.values():
            is_free = not any(map(is_gated, group.ranks)) and not self.record.order_for(group.id)
            if is_free and not self.jobs[group.id].hindrance:
                gated = filter(is_gated, group.others)
                with _tolerated():
                    self._objects.patch_all(POD, [(pod, release(pod, "none")) for pod in gated])

    def tell(self, reasons: dict[str, str]) -> None:
        told = [
            (pod, reason)
            for job, reason in reasons.items()
            for pod in self._group(job).pods
            if is_gated(pod) or (order_of(pod) and not has_started(pod))
        ]
        self._events.tell(told, self.now)

    def _group(self, job: str) -> Group:
        return self._groups.get(job) or Group(job, [], [], [])

    def _still_ending(self, group: Group) -> bool:
        return any(node_of(pod) not in self._down for pod in group.ending)

    def _job_of(self, group: Group, record: Record, now: int) -> Job:
        pods, note = group.pods, record.notes.get(group.id, {})
        leaving = pods + group.ending
        job = Job(
            group.id,
            Phase.RUNNING,
            nodes={node_of(pod) for pod in group.ranks} - {""},
            submitted=max((seconds_at(pod, "creationTimestamp") for pod in pods), default=0),
            is_steered=any(map(is_gated, pods)),
            hindrance=group.hindrance,
            leaves_by=max(seconds_at(pod, "deletionTimestamp") for pod in leaving),
        )
        if not job.nodes:
            job.phase = Phase.WAITING
        elif all(map(_is_ending, group.ranks)):
            job.phase = Phase.LEAVING
            job.nodes -= self._down
        ranks = [
            (at, rank, pod) for at, it in enumerate(group.roles) for rank, pod in enumerate(it)
        ]
        job.vacancies = {(at, rank) for at, rank, pod in ranks if pod and is_gated(pod)}
        says_movable = [annotation(pod, "rackfit/movable") == "true" for pod in group.ranks]
        job.may_restart = all(says_movable) and all(map(owner_of, pods))
        if any(says_movable) and not all(map(owner_of, pods)):
            job.pinned = "nothing would make its pods anew"
        elif any(says_movable) and not all(order_of(pod) or is_gated(pod) for pod in pods):
            job.pinned, job.may_restart = "some of its pods have not opted in", False
        elif any(says_movable) and group.pinned:
            job.pinned, job.may_restart = group.pinned, False
        if group.under(note.get("recalled", "-")) or any(map(self._objects.is_stopped, pods)):
            job.hindrance = "it is being stopped, to start anew"
        elif job.phase is Phase.WAITING and self._still_ending(group):
            job.hindrance = "its old pods are terminating"
        if len(group.roles) == 1 and note.get("avoid_until", 0) >= now:
            job.rules = {"avoid": [it for it in note["avoid"] if it in self._objects.node_names]}
        return job

    def _has_rival(self, order: Order, nodes: set[str]) -> bool:
        return any(job.id not in (order.job, *order.beside) for job in self.tenants(nodes))

    def _is_clear(self, order: Order) -> bool:
        """Whether the jobs that were to leave its nodes have."""
        for job in self.tenants(order.nodes - self.nodes_given(order)):
            own = self.record.order_for(job.id)
            old = self._group(job.id).before(own) if own and own.stops else []
            if any(node_of(pod) in order.nodes for pod in old):
                return False
            if job.phase is Phase.LEAVING and job.id not in order.beside:
                return False
        return True

    def _recall(self, group: Group, note: Json) -> None:
        pods = group.under(note.get("recalled", "-"))
        if not pods:
            note.pop("recalled", None)
        elif len(pods) < len([pod for pod in group.pods if order_of(pod)]):
            # They were to fill vacancies, so the rest of the job runs on.
            unstarted = [pod for pod in pods if not has_started(pod)]
            for pod in unstarted:
                self._objects.delete_unstarted(pod)
            if not unstarted:
                del note["recalled"]
        else:
            for pod in self._objects.suspend(pods):
                self._objects.delete_unstarted(pod)


def _is_ending(pod: Json) -> bool:
    return "deletionTimestamp" in pod["metadata"]


@contextmanager
def _tolerated() -> Iterator[None]:
    """One object that the server will not change must not hold the others up."""
    try:
        yield
    except DeclinedError as fault:
        log.warning("%s", fault)
