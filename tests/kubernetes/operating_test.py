"""Reports, leaders, faults of the API server, and leaving a cluster."""

import itertools
import signal
import subprocess
from pathlib import Path

import pytest
from control_plane import CHART, ControlPlane, wait_until
from machines import Machines, job
from sites import JOBS, LEASE, RECORD, are_in_racks, is_gated


@pytest.mark.core
def test_it_only_reports_unless_told_to_apply(site):
    site.fragment()
    site.machines.submit(job("large", 4, slice_size=4))
    controller = site.controller()
    controller.command.remove("--apply")
    controller.start().await_decision("make_room", "default/cheap")
    controller.await_rounds()
    assert controller.proxy.writes == []
    assert [line["applied"] for line in controller.decisions("make_room")] == [False]
    assert controller.metric("rackfit_waiting_jobs") == 1


def test_the_chart_grants_no_write_and_gates_no_pod_unless_it_applies(plane):
    rendered = plane.run("helm", "template", CHART)
    for word in ("patch", "create", "update", "delete", "--apply", "MutatingAdmissionPolicy"):
        assert word not in rendered
    assert "--address=127.0.0.1" in rendered
    for mistake in ("aply=true", "image.tag=2.0.0", "apply=no"):
        with pytest.raises(OSError, match="schema"):
            plane.run("helm", "template", CHART, f"--set={mistake}")
    assert '{"pool":"cpu"}' in plane.run("helm", "template", CHART, "--set=nodeSelector.pool=cpu")
    maintenance = ("--set=maintenance.name=firmware", "--set=maintenance.hook=exit 0")
    manifests = plane.run("helm", "template", CHART, "--namespace=default", *maintenance)
    assert "configmap/rackfit-hook" in plane.run(
        "kubectl", "apply", "--dry-run=server", "-f-", given=manifests
    )


@pytest.mark.core
def test_a_second_replica_takes_over_and_the_old_leader_stops_acting(site):
    first = site.controller("--lease=4").start()
    wait_until(lambda: first.metric("rackfit_leader"), "the first leads")
    second = site.controller("--lease=4").start()
    site.start("before", 2)
    site.await_no_orders()
    assert (second.metric("rackfit_leader"), second.proxy.writes) == (0, [])

    first.process.send_signal(signal.SIGSTOP)
    try:
        wait_until(lambda: second.metric("rackfit_leader"), "the second leads")
        site.machines.submit(job("after", 4, slice_size=4))
        written = len(first.proxy.writes)
    finally:
        first.process.send_signal(signal.SIGCONT)
    assert are_in_racks(site.await_running("after", 4), 4)
    wait_until(lambda: not first.metric("rackfit_leader"), "the first knows")
    assert len(first.proxy.writes) == written


def test_a_leader_that_cannot_renew_its_lease_writes_nothing(site):
    controller = site.controller("--lease=3").start()
    controller.await_rounds()
    controller.proxy.before = lambda _, path: "/leases" in path and 500
    wait_until(lambda: not controller.metric("rackfit_leader"), "it steps down")
    site.machines.submit(job("train", 2))
    wait_until(lambda: len(site.machines.pods("train")) == 2, "the pods exist")
    assert controller.proxy.writes == []
    controller.proxy.before = lambda *_: None
    site.await_running("train", 2)


@pytest.mark.core
def test_it_copes_with_conflicts_throttling_and_lost_versions_in_a_paged_list(empty_site):
    site = empty_site
    site.machines.add_racks(30, 18)
    site.cordon([f"r{rack}-01" for rack in range(30) if rack != 9])  # r9 is on the second page.
    controller = site.controller()
    spoilt, codes = {}, itertools.cycle([409, 429])

    def spoil_once(method, path):
        kind = (method, path.partition("?")[0], "watch" in path, "continue" in path)
        if kind in spoilt or "/leases" in path or (method == "GET" and "?" not in path):
            return None
        spoilt[kind] = next(codes) if method != "GET" else 410 if any(kind[2:]) else 429
        return spoilt[kind]

    controller.proxy.before = spoil_once
    controller.start()
    assert site.start("train", 18) == [f"r9-{slot:02}" for slot in range(1, 19)]
    assert spoilt[("GET", "/api/v1/nodes", False, True)] == 410
    assert {*spoilt.values()} == {409, 410, 429}


def test_a_plan_goes_on_after_the_api_server_has_restarted(site):
    site.fragment()
    controller = site.controller().start()
    site.machines.stalled.add("r0-01")
    site.machines.submit(job("large", 4, slice_size=4))
    site.await_running("cheap", 0)
    site.plane.stop("kube-apiserver")
    wait_until(lambda: controller.metric("rackfit_failed_rounds_total"), "it has noticed")
    assert controller.page("/healthz") == "ok\n"
    site.plane.start_api_server()
    site.machines.stalled.clear()
    site.plane.await_gate()
    wait_until(lambda: site.api.get(f"{JOBS}/large")["status"].get("ready") == 4, "the job runs")
    wait_until(
        lambda: site.api.get(f"{JOBS}/cheap")["status"].get("ready") == 2, "so does the other"
    )
    assert controller.process.poll() is None
    assert len(controller.decisions("make_room")) == 1
    assert not controller.decisions("place")
    controller.log.write_text("")  # A server that is starting forbids what it later allows.


@pytest.mark.core
def test_one_command_removes_all_that_it_has_put_on_the_cluster(site):
    site.fragment()
    controller = site.controller("--lease=2").start()
    site.machines.stalled.add("r0-01")
    site.machines.submit(job("large", 4, slice_size=4))
    site.await_running("cheap", 0)
    config = f"--kubeconfig={site.plane.kubeconfig}"
    remove = ["rackfit-controller", "kubernetes", config, "--lease=2", "--remove"]
    refused = subprocess.run([*remove, "--apply"], capture_output=True, text=True, check=False)
    assert (refused.returncode, "stop it first" in refused.stderr) == (1, True)
    controller.stop()
    assert "would untaint r0-01" in subprocess.check_output(remove, text=True)
    assert site.taints()

    subprocess.run([*remove, "--apply"], check=True)
    assert (site.taints(), site.api.find(RECORD), site.api.find(LEASE)) == ({}, None, None)
    assert not any(it["spec"]["suspend"] for it in site.items(JOBS))
    assert not any(map(is_gated, site.machines.pods("large")))
    assert "rackfit/order" not in str(site.machines.pods("pinned"))


def test_a_record_that_is_damaged_is_refused_and_left_as_it_is(site):
    damaged = {"metadata": {"name": "rackfit-controller"}, "data": {"record": "{}"}}
    site.api.write("POST", RECORD.rpartition("/")[0], damaged)
    controller = site.controller("--once").start()
    assert controller.process.wait() == 1
    assert "is not a record" in controller.log.read_text()
    assert controller.proxy.writes == []


def test_the_commands_of_the_manual_run(tmp_path):
    """On a cluster of their own, since they uninstall the chart."""
    with ControlPlane(tmp_path) as plane:
        Machines(plane.kubeconfig).add_racks(2, 18)
        assert "job.batch/train created" in plane.run(
            Path(__file__).resolve().with_name("manual.sh")
        )
        assert "rackfit" not in plane.run("kubectl", "get", "clusterroles,leases", "-A", "-oname")
