"""The planners. None changes its cluster."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, Unpack

from .answers import Answer, Json, Refusal, insist
from .cluster import UNNAMED, Cluster
from .keywords import Domain, Job, JobAndSearch, Nodes, Rung, Search
from .values import Placement, Plan, RepairPlan

Policy = Literal["default", "best_fit", "end_together", "first_fit", "most_free"]


def place(
    cluster: Cluster,
    *,
    now: int | None = None,
    hold: str | None = None,
    policy: Policy | None = None,
    order: Sequence[str] | None = None,
    budget: int | None = None,
    **job: Unpack[Job],
) -> Placement | Refusal:
    """Finds nodes for a job or a gang whenever there are any, on the fewest blocks and racks."""
    options = _given(now=now, hold=hold)
    search = _given(policy=policy, order=order, budget=budget)
    answer = cluster.ask("place", job=_named(job), describe=True, **options, **search)
    if isinstance(answer, Refusal):
        return answer
    return Placement(answer.job, answer.get("span", {}), answer.get("optimal", True), options)


def place_batch(
    cluster: Cluster,
    jobs: Mapping[str, Job],
    *,
    values: Mapping[str, int] | None = None,
    now: int | None = None,
    budget: int | None = None,
) -> dict[str, Placement]:
    """The most valuable of the jobs that fit together. By default a job is worth its nodes."""
    worth = values or {}
    listed = [{**job, "id": name, "value": worth.get(name)} for name, job in jobs.items()]
    trial = cluster.copy()
    insist(trial.ask("batch", jobs=listed, now=now, budget=budget, commit=True))
    options = _given(now=now)
    placed = trial.jobs
    return {name: Placement(placed[name].job, options=options) for name in jobs if name in placed}


def earliest(cluster: Cluster, *, now: int, **job: Unpack[Job]) -> Answer:
    """When the job can start, as `["from"]`, and its `placement` then; or a `Refusal`."""
    return cluster.ask("earliest", job=_named(job), now=now)


def plan_defrag(
    cluster: Cluster,
    *,
    jobs: Mapping[str, Job] | None = None,
    drain: Iterable[Domain] | None = None,
    drain_nodes: Nodes | None = None,
    consolidate: int | None = None,
    may_wait: bool = False,
    restart_time: int | None = None,
    **keys: Unpack[JobAndSearch],
) -> Plan | Refusal:
    """The cheapest moves that make room for a job or several, empty nodes, or gain slices.

    With `may_wait` and `now`, the refusal `wait` says `until` when waiting loses less.
    """
    job, search = _split(keys)
    where = _given(domains=drain, nodes=drain_nodes)
    answer = cluster.ask(
        "defrag",
        job=_named(job) if job else None,
        jobs=None if jobs is None else [{**each, "id": name} for name, each in jobs.items()],
        drain=where or None,
        consolidate=consolidate,
        may_wait=may_wait,
        restart=restart_time,
        describe=True,
        **search,
    )
    return answer if isinstance(answer, Refusal) else Plan.of(answer)


def plan_repair(
    cluster: Cluster,
    failed: Nodes | None = None,
    *,
    jobs: Iterable[str] | None = None,
    rungs: Iterable[Rung] | None = None,
    **search: Unpack[Search],
) -> RepairPlan:
    """What `Cluster.repair` would do. With no failure, `jobs` says which damaged ones to mend."""
    keys = _given(failed=failed, jobs=jobs, rungs=rungs)
    return RepairPlan.of(insist(cluster.ask("repair", describe=True, **keys, **search)))


def why(cluster: Cluster, **keys: Unpack[JobAndSearch]) -> Answer:
    """Why a job does not fit, and what waiting, moving, evicting or a smaller job would do."""
    job, search = _split(keys)
    return insist(cluster.ask("why", job=_named(job), **search))


def _given(**keys: object) -> Json:
    return {key: value for key, value in keys.items() if value is not None}


def _named(job: Mapping[str, object]) -> Json:
    return {"id": UNNAMED, **job}


def _split(keys: Mapping[str, object]) -> tuple[Json, Json]:
    search = {key: keys[key] for key in keys.keys() & Search.__optional_keys__}
    return {key: value for key, value in keys.items() if key not in search}, search
