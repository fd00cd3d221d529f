"""Gates, gangs and ranks."""

import json

import pytest
from control_plane import wait_until
from machines import CLIQUE, job, rack_of
from sites import (
    CLAIMS,
    JOBS,
    PODS,
    REPLICA_SETS,
    are_in_racks,
    claim_for,
    is_gated,
    mounting,
    plain_pod,
)


def grouped_pod(name, index, total, gpus=4):
    pod = plain_pod(f"{name}-{index}", gpus)
    pod["metadata"]["labels"] = {"rackfit/managed": "true", "kueue.x-k8s.io/pod-group-name": name}
    pod["metadata"]["annotations"] = {
        "kueue.x-k8s.io/pod-group-total-count": str(total),
        "kueue.x-k8s.io/podset-required-topology": CLIQUE,
    }
    return pod


@pytest.mark.core
def test_each_slice_of_a_job_lies_in_a_rack_and_other_pods_are_left_alone(site):
    site.api.write(
        "POST", PODS, plain_pod("other", nodeSelector={"kubernetes.io/hostname": "r0-01"})
    )
    wait_until(
        lambda: [it["status"]["phase"] for it in site.machines.pods()] == ["Running"], "it runs"
    )
    controller = site.controller().start()
    nodes = site.start("train", 9, slice_size=3)
    assert are_in_racks(nodes, 3)
    assert len({*nodes, "r0-01"}) == 10
    site.await_no_orders()
    assert not [path for _, path in controller.proxy.writes if "other" in path or "nodes" in path]
    assert controller.page("/healthz") == "ok\n"
    wait_until(lambda: controller.metric("rackfit_wait_seconds_count") == 1, "the wait is counted")
    assert controller.metric('rackfit_stranded_nodes{size="2"}') == 2
    assert controller.metric('rackfit_plan_seconds_count{kind="place"}') == 1
    assert [line["job"] for line in controller.decisions("place")] == ["default/train"]


@pytest.mark.core
def test_a_gang_waits_for_its_last_pod_which_may_take_no_gpu(site):
    site.controller().start()
    for index in range(2):
        site.api.write("POST", PODS, grouped_pod("gang", index, 3))
    site.await_event("not all of its 3 pods exist")
    assert all(map(is_gated, site.machines.pods()))
    site.api.write("POST", PODS, grouped_pod("gang", 2, 3, gpus=0))
    wait_until(
        lambda: [it["status"]["phase"] for it in site.machines.pods()] == ["Running"] * 3, "all run"
    )
    assert are_in_racks([pod["spec"]["nodeName"] for pod in site.machines.pods()[:2]], 2)


def test_no_pod_of_a_gang_is_released_until_all_fit(site):
    site.controller().start()
    site.start("first", 6, slice_size=3)
    site.machines.submit(job("second", 8, slice_size=4))
    site.await_event("1 of 2 slices fit")
    assert all(map(is_gated, site.machines.pods("second")))
    site.delete(f"{JOBS}/first")
    assert are_in_racks(site.await_running("second", 8), 4)


@pytest.mark.core
@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("rackfit/spares", "two", "rackfit/spares is 'two'"),
        ("rackfit/moveable", "true", "'rackfit/moveable' is none of"),
        ("kueue.x-k8s.io/podset-slice-size", "3", "the number of its pods, 2,"),
        ("kueue.x-k8s.io/podset-required-topology", "no/such\nlabel", "is no level"),
    ],
)
def test_a_malformed_annotation_gets_an_event_and_stops_nothing_else(site, key, value, cause):
    site.controller().start()
    bad = job("bad", 2, slice_size=2)
    bad["spec"]["template"]["metadata"]["annotations"][key] = value
    site.machines.submit(bad)
    site.start("good", 4)
    (event, *_) = site.await_event(cause)
    assert event["type"] == "Warning"
    assert event["involvedObject"]["name"].startswith("bad-")
    assert all(map(is_gated, site.machines.pods("bad")))


def test_an_annotation_that_is_spoilt_on_a_running_job_stops_nothing_else(site):
    controller = site.controller().start()
    site.start("spoilt", 2, spares=1, movable="true")
    for value in ("two", "-1", "4000000000", "9"):
        for key in ("rackfit/spares", "rackfit/rank", "kueue.x-k8s.io/podset-slice-size"):
            for pod in site.machines.pods("spoilt"):
                change = {"metadata": {"annotations": {key: value}}}
                site.api.write("PATCH", f"{PODS}/{pod['metadata']['name']}", change)
            controller.await_rounds()
    site.start("good", 4)


@pytest.mark.core
def test_a_gang_is_withdrawn_whole_if_one_pod_does_not_start_in_time(site):
    site.machines.stalled.add("r0-02")
    controller = site.controller("--patience=6").start()
    site.machines.submit(job("train", 3, slice_size=3, spares=1))
    site.await_running("train", 2)
    old = site.uids("train")
    controller.await_decision("withdraw", "not started in time")
    site.await_running("train", 0)
    site.machines.stalled.clear()
    nodes = site.await_running("train", 3)
    assert are_in_racks(nodes, 3)
    assert "r0-02" not in nodes
    assert not {*old} & {*site.uids("train")}
    assert site.failures("train") == 0


def test_a_gang_that_the_scheduler_refuses_is_told_why_and_not_tried_again_at_once(site):
    controller = site.controller().start()
    no_disks = {
        "metadata": {"name": "local"},
        "provisioner": "kubernetes.io/no-provisioner",
        "volumeBindingMode": "WaitForFirstConsumer",
    }
    site.api.write("POST", "/apis/storage.k8s.io/v1/storageclasses", no_disks)
    site.api.write("POST", CLAIMS, claim_for("scratch", storageClassName="local"))
    site.machines.submit(mounting("scratch", job("train", 3, slice_size=3, spares=1)))
    site.await_event("didn't find available persistent volumes")
    controller.await_decision("withdraw", "persistent volumes")
    wait_until(lambda: [*map(is_gated, site.machines.pods())] == [True] * 3, "it is gated anew")
    controller.await_rounds()
    assert len(controller.decisions("place") + controller.decisions("mend")) == 1
    assert site.failures("train") == 0


def test_a_gang_starts_elsewhere_if_a_rival_takes_a_node_before_it_is_bound(site):
    controller = site.controller()

    def send_rival(method, path):
        if method == "PATCH" and "/pods/" in path and not site.api.find(f"{PODS}/rival"):
            site.api.write("POST", PODS, plain_pod("rival", nodeName="r0-03"))

    controller.proxy.before = send_rival
    controller.start()
    nodes = site.start("train", 4)
    assert {*map(rack_of, nodes)} == {"r1"}
    assert "default/rival has taken its nodes" in controller.decisions("withdraw")[0]["reason"]
    assert site.failures("train") == 0


def test_pods_that_take_parts_of_nodes_are_packed(site):
    site.controller().start()
    nodes = [node for name in "abc" for node in site.start(name, 4, gpus=1)]
    nodes += site.start("halves", 8, gpus=2)
    assert len({*nodes}) == 7
    site.check_gpus()


def test_the_pods_of_a_replica_set_are_placed_as_it_grows(site):
    site.controller().start()
    template = job("serve", 1)["spec"]["template"]
    template["spec"]["restartPolicy"] = "Always"
    template["metadata"]["labels"]["job-name"] = ""
    selector = {"matchLabels": {"rackfit/managed": "true"}}
    spec = {"replicas": 2, "selector": selector, "template": template}
    site.api.write("POST", REPLICA_SETS, {"metadata": {"name": "serve"}, "spec": spec})
    before = site.await_running("", 2)
    site.api.write("PATCH", f"{REPLICA_SETS}/serve", {"spec": {"replicas": 7}})
    assert {*before} < {*site.await_running("", 7)}
    site.check_gpus()


def test_a_label_on_a_namespace_opts_its_pods_in(site):
    labelled = {"metadata": {"name": "team", "labels": {"rackfit/managed": "true"}}}
    site.api.write("POST", "/api/v1/namespaces", labelled)
    wait_until(
        lambda: site.api.find("/api/v1/namespaces/team/serviceaccounts/default"), "it is ready"
    )

    def is_gated_in(space, *flags):
        trial = ("run", "p", "--image=none", f"--namespace={space}", "--dry-run=server", "-ojson")
        return is_gated(json.loads(site.plane.run("kubectl", *trial, *flags)))

    assert is_gated_in("team")
    assert is_gated_in("team", "--labels=rackfit/managed=true")
    assert not is_gated_in("team", "--labels=rackfit/managed=false")
    assert not is_gated_in("default")


def test_only_so_many_jobs_start_at_once(site):
    controller = site.controller("--max-starts=2").start()
    site.machines.stalled.update(site.nodes())
    for name in "abc":
        site.machines.submit(job(name, 1))
    controller.await_decision("wait", "too many jobs are starting")
    assert len(controller.decisions("place")) == 2

    site.machines.stalled.clear()
    for name in "abc":
        site.await_running(name, 1)
