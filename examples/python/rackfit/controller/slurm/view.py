"""One look at Slurm, and how each step of an order is taken there.

A job is steered by a reservation of its nodes alone. That works with and without blocks, and it is
the one change that Slurm lets the controller take back from a job that runs.
"""

import logging
import re
import time
from collections import Counter
from collections.abc import Callable

from ..._core import InvalidError
from ...answers import Json
from ...cluster import Cluster
from ..host import DeclinedError, HostError, Job, Phase, View
from ..record import PREFIX, Order, Record
from ..spares import nodes_kept
from . import reservations
from .commands import change, scontrol
from .jobs import (
    BAD_CONSTRAINTS,
    JobReader,
    as_submitted,
    is_barred,
    rules_of,
    was_ended_by_signal,
)
from .listing import Listing, SlurmJob
from .opt_in import has_opted_in, options_of
from .site import Site

log = logging.getLogger(__name__)

DRAIN_REASON = "rackfit maintenance"


class SlurmView(View):
    linger = 60  # A job that ends stays listed for minutes, so one that is missing is in doubt.

    def __init__(
        self, listing: Listing, site: Site, record: Record, save: Callable[[Record], None]
    ) -> None:
        self._listing = listing
        self._site = site
        self._save = save
        now = int(time.time())
        live = [as_submitted(job) for job in listing.jobs.values() if not job.is_finished]
        sources = listing.sources(live) + ([site.rules] if site.rules else [])
        try:
            cluster, read = Cluster.read_quietly(*sources, topology=site.topology)
        except InvalidError as fault:
            raise HostError(str(fault)) from fault
        reader = JobReader(listing, site, record, now)
        jobs = [reader.read(job) for job in listing.jobs.values()]
        state = cluster.state()
        jobs += [_unlisted(job, listing) for job in state["jobs"] if job["id"] not in listing.jobs]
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
        if job.reservation and not job.reservation.startswith(PREFIX):
            return "it has been given another reservation"
        if not job.is_pending:
            return "" if job.restarts < order.restarts else "it has started elsewhere"
        if job.reason == BAD_CONSTRAINTS and job.reservation == order.name:
            return "" if job.text("required_nodes") else "Slurm refuses its nodes"
        return is_barred(job, self.record.notes.get(job.id, {}))

    def objection(self, orders: list[Order]) -> tuple[Order, str] | None:
        causes = ((order, self.jobs[order.job].pinned) for order in orders)
        return next((each for each in causes if each[1]), None)

    def withdraw(self, order: Order) -> None:
        """A job that Slurm holds back would otherwise be given the same order at once."""
        job = self._listing.jobs.get(order.job)
        if job and job.is_pending and self.obstacle(order):
            self.record.withdrawn[job.id] = order.deadline

    def keep(self) -> bool:
        present = self._listing.own_reservations
        spares = {
            reservations.name_for_spares(job, nodes): nodes
            for job, kept in self.record.kept.items()
            if (nodes := nodes_kept(kept) & self.paths.keys())
        }
        for name, nodes in spares.items():
            _tolerate(reservations.reserve_spares, name, nodes, present.get(name), self.now)
        wanted = {order.name for order in self.record.orders}
        for name in sorted(present.keys() - wanted - spares.keys()):
            _tolerate(reservations.delete, name)
        are_kept = all(self._is_directed(order) for order in self.record.orders if order.plan)
        return self._drain(self.record.closed) and are_kept

    def stop(self, order: Order) -> None:
        job = self._listing.jobs[order.job]
        note = self.record.note(job.id)
        if not job.is_running:
            return
        if note.get("run") != job.restarts or not note["signalled"]:
            # The signal may end the job, which must then still be requeued.
            note.update(run=job.restarts, signalled=0)
            self._save(self.record)
            batch, _, name = options_of(job).get("signal", self._site.signal).rpartition(":")
            change("scancel", f"--signal={name}", *(["--batch"] if batch else []), job.handle)
            note["signalled"] = int(time.time()) + 1
            order.deadline += self._site.grace
        elif self.now >= note["signalled"] + self._site.grace:
            # Without Incomplete, one that has just been cancelled would run again.
            scontrol("requeue", "Incomplete", job.handle)

    def start(self, order: Order) -> None:
        """A job that is to move gets its reservation while it runs, and so is requeued into it."""
        job = self._listing.jobs[order.job]
        if order.name not in self._listing.reservations:
            reservations.reserve_for(order, job)
        if not (job.is_pending or job.is_running):
            return
        changes = [] if job.reservation == order.name else [f"ReservationName={order.name}"]
        if job.is_pending and has_opted_in(job) and (nodes := job.text("required_nodes")):
            self.record.note(job.id).setdefault("required_nodes", nodes)
            self._save(self.record)
            changes.append("ReqNodeList=")
        if changes:
            scontrol("update", f"JobId={job.handle}", *changes)
        if job.is_pending and job.is_held:
            scontrol("release", job.handle)

    def let_go(self) -> None:
        for job in self._listing.jobs.values():
            _tolerate(self._let_go_of, job)
        for name in self.record.notes.keys() - self.jobs.keys():
            del self.record.notes[name]

    def tell(self, reasons: dict[str, str]) -> None:
        """The audit log has them. A comment on the job would be one more change to put back."""

    def _add_rules(self, state: Json) -> None:
        racks = Counter("/".join(path) for path in self.paths.values())
        block = max(racks.values()) if state.get("slurm_blocks") else None
        planned = {name for name, it in self._listing.nodes.items() if "PLANNED" in it["State"]}
        for read in state["jobs"] + state.get("queue", []):
            job, seen = self._listing.jobs.get(read["id"]), self.jobs[read["id"]]
            if not job or seen.pinned or seen.hindrance or "roles" in read:
                continue
            try:
                where = ["/".join(self.paths[node]) for node in job.nodes & self.paths.keys()]
                rules = rules_of(job, read, where, block)
                if job.is_pending:
                    seen.rules = rules
                elif rules:
                    self._set_rules(read, rules)
            except ValueError as fault:
                seen.hindrance, seen.pinned = str(fault), str(fault)
            # Slurm's backfill is saving those for a job that comes before this one.
            if seen.is_steered and planned and job.id not in self.record.kept:
                seen.rules["avoid"] = sorted(planned.union(read.get("avoid", [])) & set(self.paths))

    def _set_rules(self, read: Json, rules: Json) -> None:
        """Slurm lists nodes by name, and slices need them rack by rack."""
        ranks = sorted(read["placement"], key=lambda node: self.paths[node])
        self.cluster.ask("commit", job=read | rules | {"placement": ranks}, adopt=True)

    def _is_directed(self, order: Order) -> bool:
        job = self._listing.jobs.get(order.job)
        is_between_runs = job is None or job.is_leaving or job.is_finished
        has_it = is_between_runs or (job is not None and job.reservation == order.name)
        return has_it and order.name in self._listing.reservations

    def _drain(self, wave: set[str]) -> bool:
        """A node with another reason is someone else's. True if the wave was closed already."""
        nodes = self._listing.nodes
        own = {
            name for name, it in nodes.items() if re.search(f" Reason={DRAIN_REASON} \\[", it.line)
        }
        if done := own - wave:
            _tolerate(scontrol, "update", f"NodeName={','.join(sorted(done))}", "State=UNDRAIN")
        still_open = {name for name in wave & nodes.keys() if " Reason=" not in nodes[name].line}
        if still_open:
            names = f"NodeName={','.join(sorted(still_open))}"
            _tolerate(scontrol, "update", names, "State=DRAIN", f"Reason={DRAIN_REASON}")
        return not still_open

    def _let_go_of(self, job: SlurmJob) -> None:
        note = self.record.notes.get(job.id, {})
        if was_ended_by_signal(job, self.record):
            scontrol("requeue", job.handle)
            return
        order = self.record.order_for(job.id)
        is_in_grace = self.now < note.get("signalled", 0) + self._site.grace + self.linger
        if "run" in note and (note["run"] != job.restarts or not (order or is_in_grace)):
            del note["run"], note["signalled"]
        if order or not (job.is_pending or job.is_running):
            return
        is_ours = job.reservation.startswith(PREFIX)
        is_steered = job.is_pending and has_opted_in(job) and (is_ours or job.restarts > 0)
        # Slurm would start it anywhere, with its slices across racks.
        if is_steered and not job.is_held and job.id not in self.record.kept:
            scontrol("uhold", job.handle)
        changes = ["ReservationName="] if is_ours else []
        if job.is_pending and note.get("required_nodes", job.text("required_nodes")) != job.text(
            "required_nodes"
        ):
            changes.append(f"ReqNodeList={note['required_nodes']}")
        if changes:
            scontrol("update", f"JobId={job.handle}", *changes)
        note.pop("required_nodes", None)
        if job.is_running:
            note.pop("requeued_held", None)


def _unlisted(job: Json, listing: Listing) -> Job:
    """The reader's job for nodes that are busy with no job that is listed, as in an epilog."""
    nodes = {node for role in job.get("roles", [job]) for node in role["placement"]}
    is_leaving = all("COMPLETING" in listing.nodes[node]["State"] for node in nodes)
    return Job(job["id"], Phase.LEAVING if is_leaving else Phase.RUNNING, nodes)


def _tolerate(action: Callable[..., None], *arguments: object) -> None:
    """One change that Slurm refuses must not hold the others up. The next round tries it again."""
    try:
        action(*arguments)
    except DeclinedError as fault:
        log.warning("%s", fault)
