"""One look at Slurm, and which step of each order is taken there."""

import time
from collections import Counter
from collections.abc import Callable

from ..._core import InvalidError
from ...answers import Json, RefusedError
from ...cluster import Cluster
from ..host import HostError, Job, Phase, View
from ..record import Order, Record, nodes_kept
from . import checkpoint, drains, reservations, segments, steering
from .commands import tolerate
from .jobs import JobReader
from .listing import Listing, expand, fetch_topology
from .queue import why_barred
from .rules import as_submitted, guesses_for, rules_of
from .site import Site


class SlurmView(View):
    linger = 60  # A job that ends stays listed for minutes, so one that is missing is in doubt.

    def __init__(
        self, listing: Listing, site: Site, record: Record, save: Callable[[], None]
    ) -> None:
        self._listing = listing
        self._site = site
        self._save = save
        self._guesses: dict[str, int] = {}  # For jobs whose segments are in doubt: how many.
        now = int(time.time())
        live = [as_submitted(job) for job in listing.jobs.values() if not job.is_finished]
        topology = site.topology_file or fetch_topology()
        sources = [topology, *listing.sources(live), *filter(None, [site.rules])]
        try:
            cluster, read = Cluster.read_quietly(*sources, topology=site.topology)
        except InvalidError as fault:
            raise HostError(str(fault)) from fault
        reader = JobReader(listing, site, record, now)
        jobs = [reader.read(job) for job in listing.jobs.values()]
        state = cluster.state()
        unlisted = (job for job in state["jobs"] if job["id"] not in listing.jobs)
        jobs += [_unlisted(job, listing, record) for job in unlisted]
        super().__init__(now, record, cluster, jobs, read.warnings)
        self._add_rules(state)

    def is_met(self, order: Order) -> bool:
        job = self._listing.jobs.get(order.job)
        if not job or not job.is_running:
            return False
        return job.restarts >= order.restarts and job.nodes <= order.nodes

    def has_begun(self, order: Order) -> bool:
        job = self._listing.jobs.get(order.job)
        return bool(order.stops and job and job.restarts >= order.restarts)

    def nodes_given(self, order: Order) -> set[str]:
        return set()

    def obstacle(self, order: Order) -> str:
        job = self._listing.jobs.get(order.job)
        if job is None or job.is_leaving or job.is_finished:
            return ""
        if job.has_own_reservation:
            return "it has been given another reservation"
        if not job.is_pending:
            return "" if job.restarts < order.restarts else "it has started elsewhere"
        note = self.record.notes.get(job.id, {})
        if steering.is_refused(job, note, order):
            return "Slurm refuses its nodes"
        if self._is_guessed(order) and segments.is_refuted(job, note, order, self.now):
            return "Slurm forecasts no start on its nodes, which may not suit its segments"
        return why_barred(job, note)

    def objection(self, orders: list[Order]) -> tuple[Order, str] | None:
        causes = ((order, self.jobs[order.job].pinned) for order in orders)
        return next((each for each in causes if each[1]), None)

    def withdraw(self, order: Order) -> None:
        """A job that Slurm holds back would otherwise be given the same order at once."""
        job = self._listing.jobs.get(order.job)
        if not job or not job.is_pending:
            return
        note = self.record.note(job.id)
        if self.obstacle(order):
            self.record.withdrawn[job.id] = order.deadline
        if self._is_guessed(order) and segments.is_refuted(job, note, order, self.now):
            note["wrong_guesses"] = note.get("wrong_guesses", 0) + 1
            if note["wrong_guesses"] % self._guesses[job.id]:
                self.record.withdrawn[job.id] = self.now + 1  # The next round has the next guess.
        note.pop("offered", None)

    def keep(self) -> bool:
        present = self._listing.own_reservations
        spares = {
            reservations.name_for_spares(job, nodes): nodes
            for job, kept in self.record.kept.items()
            if (nodes := nodes_kept(kept) & self.paths.keys())
        }
        for name, nodes in spares.items():
            tolerate(reservations.reserve_spares, name, nodes, present.get(name), self.now)
        wanted = {order.name for order in self.record.orders}
        # An old reservation keeps its nodes until the order that has them now is reserved too.
        bare = {node for it in self.record.orders if it.name not in present for node in it.nodes}
        for name in sorted(present.keys() - wanted - spares.keys()):
            if bare.isdisjoint(expand(present[name]["Nodes"])):
                tolerate(reservations.delete, name)
        are_kept = all(self._is_directed(order) for order in self.record.orders if order.plan)
        return drains.keep_drained(self._listing, self.record.closed) and are_kept

    def stop(self, order: Order) -> None:
        job = self._listing.jobs[order.job]
        if job.is_running:
            checkpoint.stop(job, self.record.note(job.id), self._site, self._save)

    def start(self, order: Order) -> None:
        job = self._listing.jobs[order.job]
        if order.name not in self._listing.reservations:
            reservations.reserve_for(order, job)
        if job.is_pending or job.is_running:
            steering.direct(job, self.record.note(job.id), order, self._save)
        if self._is_guessed(order):
            self.record.note(job.id).setdefault("offered", int(time.time()))

    def let_go(self) -> None:
        ordered = {order.job for order in self.record.orders}
        for job in self._listing.jobs.values():
            note = self.record.note(job.id)
            tolerate(checkpoint.follow_up, job, note, self._site, has_order=job.id in ordered)
            if job.id not in ordered:
                tolerate(steering.let_go, job, note, self._save, for_good=False)
        # A listing that is wholly empty is in doubt, and a note that is kept does no harm.
        for name in self.record.notes.keys() - self.jobs.keys() - ordered if self.jobs else ():
            del self.record.notes[name]

    def tell(self, reasons: dict[str, str]) -> None:
        """The audit log has them. A comment on the job would be one more change to put back."""

    def _add_rules(self, state: Json) -> None:
        racks = Counter("/".join(path) for path in self.paths.values())
        block = max(racks.values()) if state.get("slurm_blocks") else None
        planned = {name for name, it in self._listing.nodes.items() if "PLANNED" in it.states}
        for read in state["jobs"] + state.get("queue", []):
            job, seen = self._listing.jobs.get(read["id"]), self.jobs[read["id"]]
            if not job or seen.pinned or seen.hindrance or "roles" in read:
                continue
            try:
                where = ["/".join(self.paths[node]) for node in job.nodes & self.paths.keys()]
                wrong = self.record.notes.get(job.id, {}).get("wrong_guesses", 0)
                rules = rules_of(job, read, where, block, wrong)
                if len(guesses := guesses_for(job, read, block)) > 1:
                    self._guesses[job.id] = len(guesses)
                if job.is_pending:
                    seen.rules = rules
                elif rules:
                    self._set_rules(read, rules)
            except (InvalidError, RefusedError, ValueError) as fault:
                seen.hindrance, seen.pinned = str(fault), str(fault)
            # Slurm's backfill is saving those for a job that comes before this one.
            if seen.is_steered and planned and job.id not in self.record.kept:
                seen.rules["avoid"] = sorted(planned.union(read.get("avoid", [])) & set(self.paths))

    def _set_rules(self, read: Json, rules: Json) -> None:
        """Slurm lists nodes by name, and slices need them rack by rack."""
        ranks = sorted(read["placement"], key=lambda node: self.paths[node])
        self.cluster.ask("commit", job=read | rules | {"placement": ranks}, adopt=True)

    def _is_guessed(self, order: Order) -> bool:
        return order.job in self._guesses and not order.stops

    def _is_directed(self, order: Order) -> bool:
        job = self._listing.jobs.get(order.job)
        if order.name not in self._listing.reservations:
            return False
        if job is None or job.is_leaving or job.is_finished:
            return True
        note = self.record.notes.get(job.id, {})
        is_sure = not self._is_guessed(order) or segments.is_confirmed(job, note, order, self.now)
        return is_sure and job.reservation == order.name


def _unlisted(job: Json, listing: Listing, record: Record) -> Job:
    """The reader's job for nodes that are busy with no job that is listed.

    They are in an epilog, or their job has left between two queries, as one does for an order.
    """
    nodes = {node for role in job.get("roles", [job]) for node in role["placement"]}
    is_ordered = any(nodes & order.nodes for order in record.orders)
    is_leaving = is_ordered or all("COMPLETING" in listing.nodes[node].states for node in nodes)
    return Job(job["id"], Phase.LEAVING if is_leaving else Phase.RUNNING, nodes)
