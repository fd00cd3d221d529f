"""Plans, step by step and at once, and repair."""

import pytest
import rackfit
from rackfit import InvalidError, RefusedError, place, plan_defrag

WHOLE_RACK = ["a1", "a2", "a3", "a4"]


@pytest.fixture
def plan(fragmented):
    return plan_defrag(fragmented, nodes=4, slice=4)


def test_a_plan_is_data_until_it_is_committed(fragmented, plan):
    (step,) = plan.steps
    assert (step.kind, step.job, step.source.nodes) == ("move", "eval", ["a1", "a2"])
    assert (plan.cost, plan.lower_bound, plan.optimal) == (2, 2, True)
    assert fragmented.jobs["eval"].nodes == ["a1", "a2"]
    fragmented.commit("train", plan, priority=3)
    assert fragmented.jobs["eval"].nodes == step.target.nodes
    assert fragmented.jobs["train"].nodes == plan.placements[0].nodes == WHOLE_RACK
    assert fragmented.jobs["train"].job["priority"] == 3


def test_a_job_with_no_name_is_not_started(fragmented, plan):
    with pytest.raises(InvalidError, match="commit"):
        fragmented.apply(plan)


def test_limits_refuse_a_plan(fragmented):
    assert "budget" in str(plan_defrag(fragmented, nodes=4, slice=4, limits={"moves": 0}))


def test_a_failed_step_is_planned_again(fragmented, plan):
    execution = fragmented.take(plan, "train")
    assert not place(fragmented, nodes=1, avoid="b[1-4],c[1-4]")
    tried = []
    for step in execution.steps():
        execution.report(step, "done" if tried else "failed")
        tried.append(step.target.nodes)
    execution.finish()
    assert tried == [["b3", "b4"], ["c2", "c3"]]
    assert fragmented.jobs["train"].nodes == WHOLE_RACK
    assert fragmented.plans == {}


def test_a_plan_with_no_way_left_raises_and_is_abandoned(fragmented, plan):
    execution = fragmented.take(plan, "train")
    with pytest.raises(RefusedError):
        execution.finish()
    steps = execution.steps()
    execution.report(next(steps), "declined")
    with pytest.raises(RefusedError, match="blocked"):
        next(steps)
    assert execution.abandon() == []
    assert place(fragmented, nodes=7)


def test_a_step_that_is_not_reported_is_not_given_for_ever(fragmented, plan):
    steps = fragmented.take(plan, "train").steps()
    next(steps)
    with pytest.raises(InvalidError, match="report"):
        next(steps)


@pytest.mark.parametrize("way", ["apply", "take"])
def test_an_eviction_counts_against_a_window(fragmented, way):
    fragmented.set_terms("cache", movable=True)
    plan = plan_defrag(fragmented, drain=["a"], evict_only=True, evict_below=1, now=0)
    if way == "apply":
        fragmented.apply(plan)
    else:
        execution = fragmented.take(plan, "drain")
        execution.report(plan.steps[0])
        execution.finish()
    assert plan.drained == WHOLE_RACK
    hourly = {"moves": 1, "window": 3600}
    assert not plan_defrag(fragmented, drain=["c"], limits=hourly, now=3599)
    assert plan_defrag(fragmented, drain=["c"], limits=hourly, now=3600)


def test_room_is_made_for_a_gang_for_several_jobs_and_for_none(fragmented):
    halves = [{"nodes": 2}, {"nodes": 2}]
    (gang,) = plan_defrag(fragmented, roles=halves, within="rack").placements
    assert sorted(gang.nodes) == WHOLE_RACK
    assert plan_defrag(fragmented, consolidate=4).gained == 1
    fragmented.apply(plan_defrag(fragmented, jobs={"x": {"nodes": 4, "slice": 4}, "y": halves[0]}))
    assert (fragmented.jobs["x"].nodes, len(fragmented.jobs["y"].nodes)) == (WHOLE_RACK, 2)


def test_waiting_is_a_refusal_with_a_time(fragmented):
    fragmented.set_terms("eval", start=0, duration=1000)
    refusal = plan_defrag(fragmented, nodes=4, slice=4, may_wait=True, now=990)
    assert (refusal.status, refusal.until) == ("wait", 1000)
    found = rackfit.why(fragmented, nodes=4, slice=4, now=990)
    assert (found.fits, found.binding, found.waiting["from"]) == (False, "slice", 1000)


def test_a_spare_takes_the_failed_rank(empty):
    empty.commit("train", place(empty, nodes=3, slice=3, spares=1))
    planned = rackfit.plan_repair(empty, ["a2"])
    assert empty.health().down == []
    (repair,) = empty.repair("a2").repairs
    assert repair
    assert repair.slices == [{"slice": 0, "by": "spare"}]
    assert planned.repairs[0].placement.nodes == empty.jobs["train"].nodes == ["a1", "a4", "a3"]
    empty.restore("a2")
    assert empty.jobs["train"].spares == ["a2"]


def test_a_repair_that_fails_is_false_and_leaves_the_rank_damaged(empty):
    empty.commit("train", place(empty, nodes=12, slice=4))
    (repair,) = empty.repair(["b1"]).repairs
    assert not repair
    assert repair.slices == [{"slice": 1, "short_by": 1}]
    assert [each["id"] for each in empty.health().damaged] == ["train"]


def test_a_cluster_is_carried_to_new_racks(fragmented):
    carried = fragmented.carry(rackfit.Topology({rack: f"{rack}[1-4]" for rack in "abd"}))
    assert (carried.added[0], carried.removed[0]) == ("d1", "c1")
    assert fragmented.jobs["eval"].nodes == ["a1", "a2"]
