"""Making room, and rolling maintenance."""

import threading
from contextlib import suppress

import pytest
from control_plane import wait_until
from machines import CLIQUE, job, rack_of
from rackfit.controller.host import HostError
from sites import (
    BUDGETS,
    JOBS,
    LEASE,
    PODS,
    REPLICA_SETS,
    are_in_racks,
    is_gated,
    mounting,
    plain_pod,
)

R0 = ["r0-01", "r0-02", "r0-03", "r0-04"]


def kill_after_every_write(site, controller, is_done, meanwhile=lambda: None):
    """Returns how often it was killed."""
    kills = 0
    has_written = threading.Event()

    def kill():
        controller.process.kill()
        has_written.set()

    controller.proxy.after_write = kill
    controller.proxy.before = lambda method, _: method != "GET" and has_written.is_set() and 503
    while not is_done():
        has_written.clear()
        controller.start()
        wait_until(lambda: has_written.is_set() or is_done(), "it writes")
        controller.process.kill()
        controller.process.wait()
        kills += 1
        site.delete(LEASE)  # Or the next would wait for it to run out.
        meanwhile()
    return kills


@pytest.mark.core
def test_room_is_made_though_it_is_killed_after_every_write_and_a_rival_waits(site):
    site.fragment()
    others = site.uids("dear") + site.uids("pinned")
    site.machines.submit(job("large", 4, slice_size=4))

    def send_rival():
        if {*R0} <= site.taints().keys() and not site.api.find(f"{PODS}/rival"):
            site.api.write("POST", PODS, plain_pod("rival", nodeSelector={CLIQUE: "fabric0.0"}))

    def is_done():
        runs = len(site.machines.nodes_of("large") + site.machines.nodes_of("cheap")) == 6
        return runs and not site.record()["orders"] and not site.taints()

    assert kill_after_every_write(site, site.controller(), is_done, send_rival) >= 20
    assert site.machines.nodes_of("large") == R0
    assert are_in_racks(site.machines.nodes_of("cheap"), 2)
    assert site.uids("dear") + site.uids("pinned") == others
    assert site.failures("cheap") == 0
    assert "nodeName" not in site.api.get(f"{PODS}/rival")["spec"]
    assert "rackfit/stopped" not in str(site.items(JOBS))


@pytest.mark.core
def test_a_disruption_budget_declines_a_step_and_it_plans_again(site):
    site.fragment()
    spec = {"minAvailable": 1, "selector": {"matchLabels": {"job-name": "cheap"}}}
    site.api.write("POST", BUDGETS, {"metadata": {"name": "half"}, "spec": spec})
    wait_until(lambda: site.items(BUDGETS)[0]["status"]["disruptionsAllowed"] == 1, "it counts")
    cheap = site.uids("cheap")
    controller = site.controller().start()
    assert {*map(rack_of, site.start("large", 4))} == {"r1"}
    site.await_running("dear", 1)
    assert site.uids("cheap") == cheap
    assert "the disruption budget half" in controller.decisions("withdraw")[0]["reason"]
    wait_until(lambda: not site.taints(), "no taint is left")
    wait_until(lambda: controller.metric("rackfit_moves_total") == 1, "the move is counted")


def test_a_job_that_somebody_else_resumes_is_not_fought_over(site):
    """As Kueue does with one that it has admitted."""
    site.fragment()
    controller = site.controller()

    def answer_as_if_resumed(method, path):
        if method == "PATCH" and path.endswith("/jobs/cheap") and not controller.resumed:
            controller.resumed = True
            marked = {"metadata": {"annotations": {"rackfit/stopped": "true"}}}
            site.api.write("PATCH", path, marked)

    controller.resumed, controller.proxy.before = False, answer_as_if_resumed
    cheap = site.uids("cheap")
    controller.start()
    assert {*map(rack_of, site.start("large", 4))} == {"r1"}
    assert "somebody else has resumed" in controller.decisions("withdraw")[0]["reason"]
    assert site.uids("cheap") == cheap
    wait_until(lambda: "rackfit/stopped" not in str(site.items(JOBS)), "no mark is left")


def test_nobody_is_stopped_for_room_that_a_rival_has_taken(site):
    site.fragment()
    cheap = site.uids("cheap")
    controller = site.controller()

    def send_rival(method, path):
        if method == "PATCH" and "/nodes/" in path and not site.api.find(f"{PODS}/rival"):
            site.api.write("POST", PODS, plain_pod("rival", nodeName="r0-04"))

    controller.proxy.before = send_rival
    controller.start()
    assert {*map(rack_of, site.start("large", 4))} == {"r1"}
    assert site.uids("cheap") == cheap


def test_a_grace_period_is_waited_out_and_a_plan_that_is_given_up_leaves_nothing(site):
    site.fragment()
    site.machines.stalled.update(R0)
    controller = site.controller("--patience=3").start()
    site.machines.submit(job("large", 4, slice_size=4))
    site.await_running("cheap", 0)
    for _ in range(3):
        controller.await_rounds()
    assert all(map(is_gated, site.machines.pods("large")))
    assert len(site.machines.pods("cheap")) == 2
    assert not controller.decisions("withdraw")

    site.delete(f"{JOBS}/large")
    controller.await_decision("withdraw", "it has ended")
    site.machines.stalled.clear()
    assert are_in_racks(site.await_running("cheap", 2), 2)
    wait_until(lambda: not site.taints(), "no taint is left")
    assert site.failures("cheap") == 0


def test_only_a_job_that_says_so_and_would_come_back_is_moved(site):
    controller = site.controller().start()
    controller.await_rounds()
    site.start("silent", 1, on=["r0-01"])
    for name, node, labels in (
        ("bare", "r1-01", {"rackfit/managed": "true"}),
        ("out", "r2-01", {}),
    ):
        pod = plain_pod(name, nodeSelector={CLIQUE: f"fabric0.{node[1]}"})
        pod["metadata"] |= {"labels": labels, "annotations": {"rackfit/movable": "true"}}
        site.api.write("POST", PODS, pod)
    wait_until(
        lambda: [it["status"]["phase"] for it in site.machines.pods()] == ["Running"] * 3, "all run"
    )
    site.machines.submit(job("large", 4, slice_size=4))
    site.await_event("no move helps")
    controller.await_decision("pin", "nothing would make its pods anew")


def test_it_waits_for_a_job_that_is_about_to_end(site):
    controller = site.controller("--restart=7200").start()
    controller.await_rounds()
    site.start("pinned", 2, on=["r1-01", "r2-01"], slice_size=0)
    short = job("short", 2, slice_size=2, movable="true")
    short["spec"]["template"]["spec"] |= {"activeDeadlineSeconds": 300}
    site.cordon(["r1-02", "r1-03", "r2-02", "r2-03", "r0-04"])
    site.machines.submit(short)
    assert {*site.await_running("short", 2)} < {*R0}
    site.cordon(["r1-02", "r1-03", "r2-02", "r2-03", "r0-04"], is_closed=False)
    site.await_no_orders()
    site.machines.submit(job("large", 4, slice_size=4))
    site.await_event("waiting loses less than moving")
    controller.await_rounds()  # The queue knows when a pod was made only to the second.

    # The rack's free nodes are kept for it, but for a job that will have ended by then.
    site.machines.run(job("fills-the-rest", 6))
    site.machines.submit(job("endless", 1))
    controller.await_decision("wait", "default/endless")
    brief = job("brief", 1)
    brief["spec"]["template"]["spec"] |= {"activeDeadlineSeconds": 5}
    site.machines.run(brief)
    site.delete(f"{JOBS}/short")
    site.delete(f"{JOBS}/brief")
    assert site.await_running("large", 4) == R0


@pytest.mark.parametrize("loses_its_pod", [False, True])
def test_the_time_limit_of_a_job_counts_while_it_starts(site, loses_its_pod):
    controller = site.controller().start()
    controller.await_rounds()
    busy = site.start("pinned", 8, slice_size=4)
    free = site.nodes() - {*busy}
    site.machines.stalled.update(free)
    timed = job("timed", 1)
    timed["spec"]["template"]["spec"] |= {"activeDeadlineSeconds": 300}
    site.machines.submit(timed)
    controller.await_decision("place", "default/timed")
    site.machines.submit(job("large", 4, slice_size=4))
    controller.await_rounds()
    if loses_its_pod:
        site.machines.set_phase(*site.machines.pods("timed"), "Failed")
    site.machines.submit(job("endless", 1))
    controller.await_rounds()
    assert "default/endless" not in [it["job"] for it in controller.decisions("place")]

    site.machines.stalled.clear()
    site.delete(f"{JOBS}/timed")
    assert {*site.await_running("large", 4)} == free


def test_pods_that_have_no_job_are_evicted(site):
    controller = site.controller().start()
    controller.await_rounds()
    site.start("pinned", 2, on=["r1-01", "r2-01"], slice_size=0)
    template = job("serve", 1, movable="true")["spec"]["template"]
    template["spec"]["restartPolicy"] = "Always"
    template["metadata"]["labels"] |= {"job-name": "", "app": "serve"}
    closed = ["r1-02", "r1-03", "r1-04", "r2-02", "r2-03", "r2-04", "r0-04"]
    site.cordon(closed)
    spec = {"replicas": 2, "selector": {"matchLabels": {"app": "serve"}}, "template": template}
    site.api.write("POST", REPLICA_SETS, {"metadata": {"name": "serve"}, "spec": spec})
    site.await_running("", 2)
    site.cordon(closed, is_closed=False)
    assert site.start("large", 4) == R0
    site.await_running("", 2)
    assert sum(path.endswith("/eviction") for _, path in controller.proxy.writes) == 2


JOB_SETS = "/apis/jobset.x-k8s.io/v1alpha2/namespaces/default/jobsets"
DEFINITION = {
    "metadata": {"name": "jobsets.jobset.x-k8s.io", "annotations": {}},
    "spec": {
        "group": "jobset.x-k8s.io",
        "scope": "Namespaced",
        "names": {"plural": "jobsets", "kind": "JobSet"},
        "versions": [
            {
                "name": "v1alpha2",
                "served": True,
                "storage": True,
                "schema": {
                    "openAPIV3Schema": {
                        "type": "object",
                        "x-kubernetes-preserve-unknown-fields": True,
                    }
                },
            }
        ],
    },
}


def test_a_job_set_written_for_kueue_is_placed_and_moved_whole(site):
    """The test plays the part of JobSet's own controller."""
    site.api.write("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", DEFINITION)
    wait_until(
        lambda: site.api.find(JOB_SETS) and site.api.find("/apis/jobset.x-k8s.io"), "it is served"
    )
    controller = site.controller().start()
    controller.await_rounds()
    site.start("pinned", 3, on=["r1-01", "r1-02", "r2-01"], slice_size=0)
    closed = ["r0-03", "r0-04", "r2-02", "r2-03", "r2-04"]
    site.cordon(closed)
    spec = {"replicatedJobs": [{"name": "workers", "replicas": 2}]}
    kind = {"apiVersion": "jobset.x-k8s.io/v1alpha2", "kind": "JobSet"}
    made = site.api.write("POST", JOB_SETS, kind | {"metadata": {"name": "set"}, "spec": spec})
    owner = kind | {"name": "set", "uid": made["metadata"]["uid"], "controller": True}
    for index in range(2):
        child = job(f"set-{index}", 2, movable="true")
        labels = {"jobset-name": "set", "replicatedjob-name": "workers", "job-index": str(index)}
        labels = {f"jobset.sigs.k8s.io/{key}": value for key, value in labels.items()}
        child["metadata"] |= {"labels": labels, "ownerReferences": [owner]}
        pods = child["spec"]["template"]["metadata"]
        pods["labels"] |= labels
        pods["annotations"]["kueue.x-k8s.io/podset-slice-required-topology"] = CLIQUE
        site.machines.submit(child)
        if index == 0:
            site.await_event("not all the Jobs of its JobSet exist")
    assert are_in_racks(site.await_running("set-0", 2) + site.await_running("set-1", 2), 2)
    site.cordon(closed, is_closed=False)

    def large_runs():
        suspend = site.api.get(f"{JOB_SETS}/set")["spec"].get("suspend", False)
        for index in range(2):
            with suppress(HostError):
                site.api.write("PATCH", f"{JOBS}/set-{index}", {"spec": {"suspend": suspend}})
        return sum(len(site.machines.nodes_of(it)) for it in ("large", "set-0", "set-1")) == 8

    site.machines.submit(job("large", 4, slice_size=4))
    wait_until(large_runs, "all run")
    assert site.machines.nodes_of("large") == R0
    assert are_in_racks(site.machines.nodes_of("set-0") + site.machines.nodes_of("set-1"), 2)
    assert not [path for _, path in controller.proxy.writes if "/jobs/" in path]
    site.delete(JOB_SETS)


def hook_that(site, script):
    hook = site.folder / "hook"
    hook.write_text(
        f"#!/bin/sh\ncd {site.folder}\nexport KUBECONFIG={site.plane.kubeconfig} HOME=.\n{script}\n"
    )
    hook.chmod(0o700)
    return f"--hook={hook}"


def test_maintenance_gives_the_hook_each_rack_empty_though_it_is_killed_after_every_write(site):
    first = site.controller().start()
    site.start("one", 3, movable="true")
    site.start("two", 2, movable="true")
    site.await_no_orders()
    first.stop()
    hook = hook_that(
        site,
        "rack=$1; shift; for n; do kubectl get pods -oname --field-selector=spec.nodeName=$n; "
        'done >>pods; echo "$rack" >>racks',
    )
    controller = site.controller("--maintain=firmware", hook)

    def is_done():
        runs = len(site.machines.nodes_of("one") + site.machines.nodes_of("two")) == 5
        has_ended = not (site.record()["maintenance"] or {"waiting": 1})["waiting"]
        return runs and has_ended and not site.taints()

    kill_after_every_write(site, controller, is_done)
    assert len({*(site.folder / "racks").read_text().split()}) == 3
    assert (site.folder / "pods").read_text() == ""
    assert are_in_racks(site.machines.nodes_of("one"), 3)
    assert site.failures("one") == site.failures("two") == 0


@pytest.mark.core
def test_a_rack_stays_closed_until_its_hook_succeeds_and_a_pinned_job_is_waited_for(site):
    first = site.controller().start()
    site.start("pinned", 2)
    first.stop()
    hook = hook_that(site, 'test -e mended && echo "$@" >>racks')
    controller = site.controller("--maintain=firmware", "--at-once=2", "--patience=2", hook).start()
    controller.await_decision("hook", "'status': 1")
    assert {*map(rack_of, site.taints())} == {"r1", "r2"}
    (site.folder / "mended").touch()
    controller.await_decision("wait", "pinned job")
    wait_until(lambda: not site.taints(), "the racks are open")
    site.delete(f"{JOBS}/pinned")
    wait_until(lambda: not site.record()["maintenance"]["waiting"], "all are done")
    lines = (site.folder / "racks").read_text().splitlines()
    assert (len(lines), lines[-1]) == (3, "fabric0/0 " + " ".join(R0))


def test_nobody_moves_for_a_job_until_its_volume_exists_and_then_room_is_made_beside_it(site):
    site.fragment()
    controller = site.controller().start()
    site.machines.submit(mounting("corpus", job("train", 4, slice_size=4)))
    site.await_event("its volume claim 'corpus' does not exist")
    controller.await_rounds()
    assert not controller.decisions("make_room")
    dear_rack = [node.replace("r0", "r1") for node in R0]
    site.claim("corpus", dear_rack)
    assert sorted(site.await_running("train", 4)) == dear_rack
    assert not controller.decisions("withdraw")


def test_a_job_is_not_moved_away_from_its_volume(site):
    controller = site.controller().start()
    site.claim("weights", R0)
    site.machines.submit(mounting("weights", job("cheap", 2, slice_size=2, movable="true")))
    site.await_running("cheap", 2)
    pods = site.uids("cheap")
    site.start("dear", 1, on=["r1-01"], movable="true", cost=50)
    site.start("pinned", 2, on=["r2-01", "r2-02"])
    assert {*map(rack_of, site.start("train", 4))} == {"r1"}
    assert site.uids("cheap") == pods
    assert not controller.decisions("withdraw")
