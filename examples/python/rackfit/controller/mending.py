"""Jobs that have lost a node: a running one with a vacant rank, or one that waits to run again."""

from ..answers import Json, RefusedError
from ..keywords import Rung
from ..planners import plan_repair
from ..values import Placement, RepairPlan, roles_in
from .host import Job
from .record import new_name, nodes_kept
from .round import Round, listed

_SHAPE = ("nodes", "slice", "spares", "portion", "selector")


def fill_vacancies(it: Round, job: Job, before: Placement) -> None:
    """No other rank changes, unless the slice must leave its rack and the job may restart."""
    plan = _plan(it, job)
    if not plan.repairs:
        return
    (repair,) = plan.repairs
    if not repair:
        it.explain(job.id, f"it cannot be mended: {repair.message}")
        return
    stops = any(
        old in it.view.in_service and old != new
        for was, now in zip(before.roles, repair.placement.roles, strict=True)
        for old, new in zip(was.ranks, now.ranks, strict=True)
    )
    if stops and not job.may_restart:
        it.explain(job.id, "its rack has no node left for it, and the job is not movable")
        return
    _order(it, job, plan, stops=stops, only=None if stops else job.vacancies)


def bring_back(it: Round, job: Job, wanted: Json) -> None:
    """Orders a job that has spares onto its old nodes, with those that it has lost replaced.

    It gives no order if the job must be placed afresh.
    """
    cluster = it.view.cluster
    kept = it.record.kept.pop(job.id)
    cluster.uncordon(nodes_kept(kept) & it.view.paths.keys(), reason=job.id)
    shapes = [[[role.get(key) for key in _SHAPE] for role in roles_in(j)] for j in (kept, wanted)]
    allowed = it.view.paths.keys() - (set(wanted.get("avoid", [])) & {*Placement(kept).nodes})
    if shapes[0] != shapes[1] or not nodes_kept(kept) <= allowed:
        return

    uses = {
        node["name"]: node["use"] for node in cluster.ask("nodes", nodes=nodes_kept(kept)).nodes
    }
    for role in roles_in(kept):
        usable = {"free", "tainted", *(["part_used"] if "portion" in role else [])}
        role["placement"] = [n if n and uses[n] in usable else None for n in role["placement"]]
        role["spare_nodes"] = [n for n in role.get("spare_nodes", []) if uses[n] in usable]
        role.pop("gpus", None)
    try:
        cluster.adopt(job.id, Placement(kept))
    except RefusedError:
        return
    plan = _plan(it, job)
    cluster.release(job.id)
    if all(plan.repairs):
        _order(it, job, plan, target=Placement(kept))


def _plan(it: Round, job: Job) -> RepairPlan:
    rungs: list[Rung] = ["spare", "rack", "reclaim", "move"]
    with it.metrics.planning.labels("repair").time():
        plan = plan_repair(it.view.cluster, jobs=[job.id], rungs=rungs, now=it.view.now)
        if any(it.is_paused(each) or each not in it.view.jobs for each in plan.reclaimed_from):
            rungs.remove("reclaim")
            plan = plan_repair(it.view.cluster, jobs=[job.id], rungs=rungs, now=it.view.now)
    return plan


def _order(
    it: Round,
    job: Job,
    plan: RepairPlan,
    *,
    target: Placement | None = None,
    stops: bool = False,
    only: set[tuple[int, int]] | None = None,
) -> None:
    target = plan.repairs[0].placement if plan.repairs else target
    name = new_name() if stops or plan.reclaimed_from else ""
    for borrower in plan.reclaimed_from:
        if not it.record.order_for(borrower):
            it.give_order(borrower, None, stops=True, plan=name)
    order = it.give_order(job.id, target, stops=stops, plan=name, only=only)
    it.withhold(order.footprint)
    rungs = sorted({each["by"] for repair in plan.repairs for each in repair.slices})
    it.audit.add(
        "mend", job=job.id, nodes=listed(order.nodes), by=rungs, evicts=plan.reclaimed_from
    )
