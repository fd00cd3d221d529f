"""The state of a cluster, and every change to it."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from os import PathLike
from typing import Self, Unpack

from ._core import InvalidError, Session, expand_hostlist
from .answers import Answer, Json, ask, insist
from .execution import Execution
from .keywords import Capacity, Domain, Job, Nodes, Rung, Search, Terms
from .topology import Topology
from .values import Placement, Plan, RepairPlan

UNNAMED = "(unnamed)"


@dataclass(frozen=True)
class Text:
    """A source that is in memory, such as what `sinfo` has printed."""

    text: str
    name: str = "text"
    """For messages."""
    host: str = ""
    """The node that a report of `nvidia-smi` came from."""


Source = str | PathLike[str] | Text


class Cluster:
    """Jobs, holds and the health of nodes. A change that is refused raises RefusedError."""

    def __init__(self, topology: Topology) -> None:
        self.__setstate__(topology.state)

    @classmethod
    def from_state(cls, state: Json) -> Self:
        """From the content of a state file."""
        cluster = cls.__new__(cls)
        cluster.__setstate__(state)
        return cluster

    @classmethod
    def read(
        cls,
        *sources: Source,
        topology: str | None = None,
        levels: Sequence[str] | None = None,
        nvlink_level: str | None = None,
    ) -> Self:
        """From files, folders and texts in any known format. What is odd gets a Python warning."""
        cluster, answer = cls.read_quietly(
            *sources, topology=topology, levels=levels, nvlink_level=nvlink_level
        )
        _warn(answer)
        return cluster

    @classmethod
    def read_quietly(cls, *sources: Source, **options: object) -> tuple[Self, Answer]:
        """As `read`, and gives the `warnings` and any `pod_groups` as data."""
        cluster = cls.__new__(cls)
        cluster._session = Session()
        return cluster, cluster.ask("load", sources=_listed(sources), **options)

    def follow(self, *sources: Source, **options: object) -> Answer:
        """Brings the cluster up to date with newer listings, and says what has changed."""
        answer = self.ask("load", sources=_listed(sources), follow=True, **options)
        _warn(answer)
        return Answer(answer.changes)

    def ask(self, op: str, /, **keys: object) -> Answer:
        """Sends any message of `rackfit serve`. The answer may be a `Refusal`."""
        return ask(self._session, op, keys)

    def state(self) -> Json:
        """The content of its state file."""
        return dict(self.ask("snapshot").cluster)

    def save(self, path: str | PathLike[str]) -> None:
        """Replaces the file atomically. `read` opens it."""
        self._session.save(path)

    def copy(self) -> Self:
        twin = type(self).__new__(type(self))
        twin._session = self._session.copy()
        return twin

    __copy__ = copy
    __getstate__ = state

    def __setstate__(self, state: Json) -> None:
        self._session = Session()
        self.ask("load", cluster=state)

    def __repr__(self) -> str:
        shown = self.show()
        return f"<Cluster of {shown.nodes} nodes, {shown.free} free, with {shown.jobs} jobs>"

    @property
    def topology(self) -> Topology:
        return Topology.of_state(self.state())

    @property
    def jobs(self) -> dict[str, Placement]:
        return {job["id"]: Placement(job) for job in self.ask("list").jobs}

    @property
    def queue(self) -> dict[str, Json]:
        """The jobs that waited when the cluster was read, the next to start first."""
        return {job["id"]: job for job in self.ask("list").queue}

    @property
    def plans(self) -> dict[str, Execution]:
        """Those under way."""
        return {each["name"]: Execution(self.ask, each["name"]) for each in self.ask("list").plans}

    def show(self, slices: Iterable[int] | None = None) -> Answer:
        """Counts the nodes by use, and the slices of these sizes that fit."""
        return self.ask("show", slices=slices)

    def health(self) -> Answer:
        return self.ask("health")

    def commit(self, job: str, placed: Placement | Plan, **terms: Unpack[Terms]) -> None:
        """Starts a job on its placement, or makes all the moves of its plan and then starts it."""
        if isinstance(placed, Plan):
            self._change("commit", plan=_with_arrival(placed, {"id": job, **terms}))
        else:
            described = insist(placed).job | {"id": job, **terms}
            self._change("commit", job=described, **placed.options)

    def adopt(self, job: str, placed: Placement | Nodes, **rules: Unpack[Job]) -> None:
        """Records a job that runs already, as it is, in place of any that has its name."""
        if isinstance(placed, Placement):
            described = placed.job
        else:
            nodes = expand_hostlist(placed) if isinstance(placed, str) else list(insist(placed))
            described = {"nodes": len(nodes), "placement": nodes}
        self._change("commit", job=described | {**rules, "id": job}, adopt=True)

    def grow(self, job: str, extra: int, *, role: int = 0, now: int | None = None) -> Answer:
        """Gives a running job more nodes, and returns the role's `placement`; or a `Refusal`."""
        return self.ask("grow", id=job, extra=extra, role=role, now=now, commit=True)

    def release(self, job: str, nodes: Nodes | None = None) -> bool:
        """Ends a job, or takes some nodes from it. False if there was no such job."""
        return bool(self._change("release", id=job, nodes=nodes).found)

    def set_terms(self, job: str, **changes: Unpack[Job]) -> list[Json]:
        """Edits a running job; None removes a rule. Returns the slices that break the new rules."""
        return list(self._change("set_terms", **{**changes, "id": job}).damaged)

    def apply(self, plan: Plan) -> None:
        """Makes all the moves of a plan at once."""
        if _is_unnamed(plan):
            raise InvalidError("the plan's job has no id: give it one, or use commit")
        self._change("commit", plan=plan.saved)

    def take(self, plan: Plan, name: str) -> Execution:
        """Begins to carry a plan out. A waiting job that was given no `id` gets the plan's name."""
        saved = _with_arrival(plan, {"id": name}) if _is_unnamed(plan) else plan.saved
        self._change("commit", plan=saved, take=name)
        return Execution(self.ask, name)

    def repair(
        self,
        failed: Nodes | None = None,
        *,
        rungs: Iterable[Rung] | None = None,
        **search: Unpack[Search],
    ) -> RepairPlan:
        """Marks the nodes down and mends their jobs; with none, it mends every damaged job."""
        return RepairPlan.of(
            self._change("repair", failed=failed, rungs=rungs, commit=True, describe=True, **search)
        )

    def restore(self, nodes: Nodes = ()) -> Answer:
        """Puts nodes back in service, and gives jobs the spares that they lack."""
        return self._change("restore", nodes=nodes)

    def reserve(self, per_rack: int) -> None:
        """Keeps so many nodes of each rack idle, for repairs."""
        self._change("reserve", reserve=per_rack)

    def cordon(
        self, nodes: Nodes = (), *, domains: Iterable[Domain] = (), reason: str | None = None
    ) -> None:
        self._change("cordon", nodes=nodes, domains=domains, reason=reason)

    def uncordon(
        self, nodes: Nodes = (), *, domains: Iterable[Domain] = (), reason: str | None = None
    ) -> None:
        self._change("uncordon", nodes=nodes, domains=domains, reason=reason)

    def tag(
        self, tag: str, nodes: Nodes = (), *, domains: Iterable[Domain] = (), remove: bool = False
    ) -> None:
        self._change("tag", tag=tag, nodes=nodes, domains=domains, remove=remove)

    def hold(
        self,
        name: str,
        nodes: Nodes = (),
        *,
        domains: Iterable[Domain] = (),
        start: int | None = None,
        until: int | None = None,
        owner: str | None = None,
    ) -> None:
        period = {"from": start, "until": until}
        self._change("hold", name=name, nodes=nodes, domains=domains, owner=owner, **period)

    def release_hold(self, name: str) -> bool:
        return bool(self._change("release_hold", name=name).released)

    def equip(self, nodes: Nodes | None = None, **has: Unpack[Capacity]) -> None:
        """Says what nodes, by default all, have to share."""
        self._change("equip", nodes=nodes, **has)

    def carry(self, topology: Topology) -> Answer:
        """Moves the cluster onto a new topology, and lists the slices that this damages."""
        return self._change("carry", to=topology.state, commit=True)

    def _change(self, op: str, /, **keys: object) -> Answer:
        return insist(self.ask(op, **keys))


def _listed(sources: Iterable[Source]) -> list[Json]:
    return [asdict(each) if isinstance(each, Text) else {"path": each} for each in sources]


def _warn(answer: Answer) -> None:
    for warning in answer.warnings:
        warnings.warn(warning, stacklevel=3)


def _is_unnamed(plan: Plan) -> bool:
    return [job["id"] for job in insist(plan).saved.get("arrivals", [])] == [UNNAMED]


def _with_arrival(plan: Plan, changes: Json) -> Json:
    arrivals = plan.saved.get("arrivals", [])
    if len(arrivals) != 1:
        raise InvalidError("the plan is not for one job: use apply")
    return plan.saved | {"arrivals": [arrivals[0] | changes]}
