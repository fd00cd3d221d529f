"""Asks the library what to do, and writes that in the record as orders."""

from typing import cast

from .._core import InvalidError
from ..answers import Json, Refusal
from ..keywords import Job as JobKeys
from ..keywords import JobAndSearch
from ..planners import place, plan_defrag
from ..values import Placement, roles_in
from .host import Job, Phase
from .maintenance import close_wave, plan_wave
from .mending import bring_back, fill_vacancies
from .record import new_name
from .round import Round, listed
from .spares import restore_spares

_MOST_SEARCHES = 3  # For room, in one round. Each may take a second.


def decide(it: Round) -> None:
    """Failures come first, then maintenance, then the queue in its own order."""
    listing = it.view.cluster.ask("list")
    jobs = it.view.jobs
    running = {job["id"]: Placement(job) for job in listing.jobs if job["id"] in jobs}
    for order in it.record.orders:
        it.withhold(order.nodes - it.view.nodes_given(order))
    close_wave(it)
    restore_spares(it, running)
    for name, placed in running.items():
        _set_movability(it, jobs[name], placed)

    waiting = [(jobs[job["id"]], job) for job in listing.queue if job["id"] in jobs]
    damaged = [(jobs[name], placed) for name, placed in running.items() if jobs[name].vacancies]
    for job, placed in damaged:
        if _is_due(it, job):
            with it.alone(job.id):
                fill_vacancies(it, job, placed)
    due = [(job, _wanted(job, read)) for job, read in waiting if _is_due(it, job)]
    for job, wanted in due:
        if job.id in it.record.kept:
            with it.alone(job.id):
                bring_back(it, job, wanted)
    plan_wave(it)
    _start_in_order(it, [each for each in due if not it.record.order_for(each[0].id)])


def _start_in_order(it: Round, due: list[tuple[Job, Json]]) -> None:
    blocked = 0
    for job, wanted in due:
        if len(it.record.orders) >= it.settings.max_starts:
            it.explain(job.id, "too many jobs are starting")
            continue
        with it.alone(job.id):
            refusal = _start(it, job, wanted)
            if refusal is None:
                continue
            blocked += refusal.status == "blocked"
            may_move = it.settings.max_moves and not it.has_plan and blocked <= _MOST_SEARCHES
            if refusal.status == "blocked" and may_move:
                _make_room(it, job, wanted, refusal)
            else:
                it.explain(job.id, str(refusal))
            if refusal.status == "blocked" and blocked == 1:
                _hold_earliest_room(it, job, wanted)


def _unsupported_rule(job: Json) -> str:
    """One that is malformed, or that the library cannot express."""
    rules = (role.get("selector", {}).get("unsupported") for role in roles_in(job))
    return next(filter(None, rules), "")


def _set_movability(it: Round, job: Job, placed: Placement) -> None:
    if job.phase is Phase.RUNNING and (cause := job.pinned or _unsupported_rule(placed.job)):
        it.audit.add("pin", job=job.id, reason=cause)
    if not placed.job.get("movable"):
        return
    last_move = it.record.moved.get(job.id, job.last_move)
    is_busy = it.record.order_for(job.id) or it.is_paused(job.id) or job.phase is not Phase.RUNNING
    if is_busy or job.pinned or job.hindrance:
        it.view.cluster.set_terms(job.id, movable=False)
    elif last_move is not None:
        it.view.cluster.set_terms(job.id, last_move={"time": last_move, "cost": 0})


def _is_due(it: Round, job: Job) -> bool:
    if not (job.is_steered or job.is_next) or it.record.order_for(job.id):
        return False
    if job.hindrance:
        it.explain(job.id, job.hindrance)
    elif it.is_paused(job.id):
        it.reasons.setdefault(job.id, "it pauses, since its last order could not be met")
    return not job.hindrance and not it.is_paused(job.id)


def _wanted(job: Job, read: Json) -> Json:
    return {key: value for key, value in read.items() if key != "reason"} | job.rules


def _start(it: Round, job: Job, wanted: Json) -> Refusal | None:
    if rule := _unsupported_rule(wanted):
        raise InvalidError(rule)
    cluster = it.view.cluster
    with it.metrics.planning.labels("place").time():
        placed = place(cluster, now=it.view.now, **cast(JobKeys, wanted))
    if isinstance(placed, Refusal):
        return placed
    cluster.commit(job.id, placed, movable=False)
    if job.is_steered:
        order = it.give_order(job.id, placed)
        it.audit.add("place", job=job.id, nodes=listed(order.nodes), spares=placed.spares)
    return None


def _hold_earliest_room(it: Round, job: Job, wanted: Json) -> None:
    """If time limits say when a job will fit, those behind it may not delay that."""
    if job.is_steered and not wanted.get("hold") and not it.record.order_for(job.id):
        keys = {key: value for key, value in wanted.items() if key != "hold"}
        later = it.once_started()
        later.ask("earliest", job=keys, now=it.view.now, commit=True)
        for hold in later.ask("list").holds:
            if hold["name"] == job.id:
                it.view.cluster.ask("hold", **hold)


def _make_room(it: Round, job: Job, wanted: Json, refusal: Refusal) -> None:
    settings = it.settings
    limits = {"moves": settings.max_moves, "cooldown": settings.cooldown}
    keys = cast(JobAndSearch, wanted | {"limits": limits, "now": it.view.now})
    with it.metrics.planning.labels("defrag").time():
        plan = plan_defrag(it.once_left(), may_wait=True, restart_time=settings.restart, **keys)
    if isinstance(plan, Refusal):
        advice = "waiting loses less than moving" if plan.status == "wait" else "no move helps"
        it.explain(job.id, f"{refusal}; {advice}")
    elif not plan.steps:
        it.explain(job.id, f"{refusal}; it fits once the jobs that are ending have gone")
    else:
        name = new_name()
        moves = it.order_moves(plan.steps, name)
        (placed,) = plan.placements
        order = it.give_order(job.id, placed, plan=name)
        it.withhold(order.footprint)
        it.reasons[job.id] = f"room is being made for it: {', '.join(moves)} will move"
        it.audit.add(
            "make_room", job=job.id, nodes=listed(order.nodes), moves=moves, cost=plan.cost
        )
