"""Spares, and nodes that fail."""

import pytest
from control_plane import wait_until
from machines import job, rack_of
from sites import JOBS, PODS, are_in_racks, is_gated, plain_pod


def replaced(site, name, failed):
    """The nodes of the job once it is whole again."""
    count = len(site.machines.pods(name))
    site.fail(failed)

    def is_whole():
        nodes = site.machines.nodes_of(name)
        return len(nodes) == count and failed not in nodes

    wait_until(is_whole, f"{name} is mended")
    return site.machines.nodes_of(name)


@pytest.mark.core
def test_the_new_pod_gets_the_spare_from_its_borrower_and_no_other_rank_changes(site):
    controller = site.controller().start()
    before = site.start("train", 9, slice_size=3, spares=1)
    uids = site.uids("train")
    wait_until(lambda: len(site.taints()) == 3, "the spares are kept")
    spares = {rack_of(node): node for node in site.taints()}
    site.api.write("POST", PODS, plain_pod("other"))
    site.machines.submit(job("plain", 1))
    assert {*site.start("borrower", 3, slice_size=0, borrow="true")} == {*spares.values()}

    after = replaced(site, "train", before[4])
    assert after == [*before[:4], spares[rack_of(before[4])], *before[5:]]
    assert {*uids} - {*site.uids("train")} == {uids[4]}
    assert controller.decisions("mend")[0]["evicts"] == ["default/borrower"]
    assert site.failures("borrower") == 0
    assert "nodeName" not in site.api.get(f"{PODS}/other")["spec"]
    assert all(map(is_gated, site.machines.pods("plain")))

    site.delete(f"{JOBS}/train")
    wait_until(lambda: not site.taints(), "the spares are let go")


def test_a_job_without_indexes_keeps_its_slices(site):
    site.controller().start()
    plain = job("train", 6, slice_size=3, spares=1)
    plain["spec"]["completionMode"] = "NonIndexed"
    site.machines.submit(plain)
    before = site.await_running("train", 6)
    after = replaced(site, "train", min(before))
    assert are_in_racks(sorted(after), 3)
    assert {*map(rack_of, after)} == {*map(rack_of, before)}


def test_a_job_that_restarts_whole_comes_back_on_its_nodes_and_the_spare(site):
    controller = site.controller().start()
    site.start("filler", 4)
    before = site.start("train", 3, spares=1)
    site.await_no_orders()
    (spare,) = site.taints()
    site.delete(f"{JOBS}/filler")
    site.machines.set_ready(before[1], is_ready=False)
    controller.await_rounds()
    for is_suspended in (True, False):
        site.api.write("PATCH", f"{JOBS}/train", {"spec": {"suspend": is_suspended}})
        nodes = site.await_running("train", 0 if is_suspended else 3)
    assert nodes == [before[0], spare, before[2]]


def test_a_job_keeps_its_nodes_and_spares_while_it_backs_off_with_no_pod(site):
    site.controller().start()
    before = site.start("train", 3, spares=1)
    site.await_no_orders()
    for pod in site.machines.pods("train"):
        site.machines.set_phase(pod, "Failed")
    wait_until(lambda: len(site.taints()) == 4, "its nodes are kept")
    assert not {*site.start("other", 2)} & site.taints().keys()
    assert site.await_running("train", 3) == before


def test_the_pod_that_is_left_of_a_slice_runs_again_after_the_rest_have_succeeded(site):
    site.controller().start()
    before = site.start("train", 6, slice_size=3)
    site.await_no_orders()
    site.machines.set_phase(site.machines.pods("train")[0], "Succeeded")
    site.await_running("train", 5)
    assert rack_of(replaced(site, "train", before[5])[-1]) == rack_of(before[5])

    *others, last = site.machines.pods("train")
    for pod in others:
        site.machines.set_phase(pod, "Succeeded")
    site.machines.set_phase(last, "Failed")
    site.await_running("train", 0)
    site.await_running("train", 1)


@pytest.mark.parametrize("movable", ["true", "false"])
def test_a_slice_leaves_a_rack_that_has_no_node_left_only_if_the_job_is_movable(site, movable):
    site.controller().start()
    before = site.start("train", 4, movable=movable)
    if movable == "true":
        after = replaced(site, "train", before[0])
        assert are_in_racks(after, 4)
        assert site.failures("train") == 1
        return
    site.fail(before[0])
    site.await_event("the job is not movable")
    assert site.machines.nodes_of("train") == before[1:]
    site.machines.set_ready(before[0], is_ready=True)
    assert site.await_running("train", 4) == before


def test_a_new_pod_that_does_not_start_is_made_anew_alone(site):
    controller = site.controller("--patience=6").start()
    before = site.start("train", 2)
    site.await_no_orders()
    sound = site.uids("train")[1]
    site.machines.stalled.update(["r0-03", "r0-04"])
    site.fail(before[0])
    controller.await_decision("withdraw", "not started in time")
    wait_until(lambda: "deletionTimestamp" in str(site.machines.pods("train")), "it is deleted")
    site.machines.stalled.clear()
    assert are_in_racks(site.await_running("train", 2), 2)
    assert site.uids("train")[1] == sound
    assert site.failures("train") == 1
